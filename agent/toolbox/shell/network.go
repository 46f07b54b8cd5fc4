package shell

import (
	"cmp"
	"context"
	"net/url"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/oa/oa/agent/exposure"
	"github.com/oa/oa/agent/policy"
	"github.com/oa/oa/agent/tool"
	"github.com/oa/oa/internal/netenv"
)

// These only choose the moment to ask. A command that they miss runs with no network, and the question follows its failure.
var networkCues = sync.OnceValue(func() (cues struct{ needs, client, request, loopback *regexp.Regexp }) {
	cues.needs = regexp.MustCompile(`^(?:(?:gh|ssh|scp|nc|ping|dig|psql|mysql|redis-cli)|git (?:-[Cc] \S* )*(?:clone|fetch|pull|push|ls-remote)|` +
		`(?:npm|pnpm|yarn|bun|pip3?|python3? -m pip|uv|uv pip|poetry|cargo|gem|bundle|composer) (?:i|ci|install|add|update|sync|fetch)|go (?:get|mod download)) `)
	cues.client = regexp.MustCompile(`\b(?:curl|wget)\s`)
	cues.request = regexp.MustCompile(`\b(?:fetch|urlopen|(?:requests|httpx|https?)\.(?:get|post))\(\\?["']https?://`)
	cues.loopback = regexp.MustCompile(`\b(?:localhost|127\.0\.0\.1|0\.0\.0\.0)\b|\[::1\]`)
	return cues
})

func runsOneOf(c policy.SimpleCommand, programs string) bool {
	return slices.Contains(strings.Fields(programs), c.Program)
}

// atWork leaves out a program that only tells of itself.
func atWork(script string) []policy.SimpleCommand {
	return slices.DeleteFunc(policy.SimpleCommands(script), func(c policy.SimpleCommand) bool {
		return slices.Contains(c.Args, "--version") || slices.Contains(c.Args, "--help")
	})
}

func fetches(c policy.SimpleCommand) bool {
	return runsOneOf(c, "curl wget lynx w3m") || c.Program == "" && networkCues().client.MatchString(c.Text) ||
		runsOneOf(c, "python python3 node deno bun") && networkCues().request.MatchString(c.Text)
}

func needsNetwork(script string) bool {
	return slices.ContainsFunc(atWork(script), func(c policy.SimpleCommand) bool {
		return fetches(c) || networkCues().needs.MatchString(c.Program+" "+strings.Join(c.Args, " ")+" ")
	})
}

// strangerIn names the source of a script that prints a page, a document or a mail.
func strangerIn(script string) string {
	for _, c := range atWork(script) {
		if source := sourceOf(c); source != "" {
			return source
		}
	}
	return ""
}

func sourceOf(c policy.SimpleCommand) string {
	switch {
	case fetches(c):
		for _, host := range exposure.HostsIn(c.Text) {
			if !netenv.Loopback((&url.URL{Host: host}).Hostname()) {
				return host
			}
		}
		// A server on this machine is the project's own.
		if networkCues().loopback.MatchString(c.Text) {
			return ""
		}
		return "the output of " + cmp.Or(c.Program, "a command")
	case runsOneOf(c, "gh pdftotext docx2txt antiword tesseract"):
		return "the output of " + c.Program
	case runsOneOf(c, "pandoc cat head tail less more strings"):
		for i, arg := range c.Args {
			document := slices.Contains([]string{".pdf", ".docx", ".odt", ".rtf", ".epub"}, strings.ToLower(filepath.Ext(arg)))
			if (document || exposure.IsMail(arg)) && (i == 0 || c.Args[i-1] != "-o") && !strings.HasPrefix(arg, "-") {
				return filepath.Base(arg)
			}
		}
	}
	return ""
}

// missedNetwork also reads the output of a command that seemed to succeed, if its errors went down a pipe.
func missedNetwork(command string, run *Run) bool {
	return (run.failed() || strings.Contains(command, "2>&1 |")) && mentions(run.Output[max(0, len(run.Output)-denialWindow):], "network is unreachable", "resolve host", "name resolution",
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
