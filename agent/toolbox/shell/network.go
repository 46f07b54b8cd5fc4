package shell

import (
	"context"
	"net/url"
	"regexp"
	"sync"

	"github.com/oa/oa/agent/tool"
	"github.com/oa/oa/internal/netenv"
)

// These only choose the moment to ask. A command that they miss runs with no network, and the question follows its failure.
var networkCues = sync.OnceValue(func() (cues struct{ needs, reads, address *regexp.Regexp }) {
	const start = `(?:^|[;&|(\n` + "`" + `]|\b(?:sudo|env|xargs|timeout \S+) )\s*(?:\S*/)?`
	cues.needs = regexp.MustCompile(start + `(?:(?:curl|wget|gh|ssh|scp|nc|ping|dig|psql|mysql|redis-cli)\s|git (?:clone|fetch|pull|push|ls-remote)\b|` +
		`(?:npm|pnpm|yarn|bun|pip3?|python3? -m pip|uv|uv pip|poetry|cargo|gem|bundle|composer) (?:i|ci|install|add|update|sync|fetch)\b|go (?:get|mod download)\b)`)
	cues.reads = regexp.MustCompile(start + `(curl|wget|lynx|w3m|gh|pdftotext|pandoc)\s`)
	cues.address = regexp.MustCompile(`https?://[^\s'"]+|\b(?:localhost|127\.0\.0\.1)\b`)
	return cues
})

func needsNetwork(command string) bool { return networkCues().needs.MatchString(command) }

// strangerIn names the source of a command that prints a page or a document. A server on this machine is the project's own.
func strangerIn(command string) string {
	program := networkCues().reads.FindStringSubmatch(command)
	if program == nil {
		return ""
	}
	addresses := networkCues().address.FindAllString(command, -1)
	for _, text := range addresses {
		if address, err := url.Parse(text); err == nil && address.Host != "" && !netenv.Loopback(address.Hostname()) {
			return address.Host
		}
	}
	if len(addresses) > 0 {
		return ""
	}
	return "the output of " + program[1]
}

func missedNetwork(run *Run) bool {
	return run.failed() && mentions(run.Output[max(0, len(run.Output)-denialWindow):], "network is unreachable", "resolve host", "name resolution",
		"connection refused", "econnrefused", "eai_again", "enotfound", "enetunreach", "no such host", "failed to connect", "name or service not known",
		"dial tcp", "socket: operation not permitted", "socket: permission denied", "[errno 13] permission denied\n", "unknownhostexception")
}

// askForNetwork follows a command that failed for want of one. It is not run again, since its first part may have worked.
func askForNetwork(ctx context.Context, env *tool.Env, command string) string {
	const cutOff = "This command ran with no network. "
	if _, err := tool.Permit(ctx, tool.Access{Command: command, Network: true}); err != nil {
		return cutOff + "The request for one was answered: " + err.Error()
	}
	if env.Offline() {
		return cutOff + "This work is not allowed one."
	}
	return cutOff + "The user has now allowed it; run the command again."
}
