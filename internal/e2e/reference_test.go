//go:build linux

package e2e

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/oa/oa/agent"
	"github.com/oa/oa/internal/api"
	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/daemon"
)

var update = flag.Bool("update", false, "rewrite docs/reference.md")

const regenerate = "go test ./internal/e2e -run TestReference -update"

func TestReferenceIsCurrent(t *testing.T) {
	w := newWorld(t)
	r := &reference{world: w}
	r.printf("# Reference\n\nEvery command, flag, slash command, setting and tool. This page is made from the program by\n`%s`.\n", regenerate)
	r.commands()
	r.slashCommands()
	r.settings()
	r.tools()
	const path = repository + "/docs/reference.md"
	if *update {
		w.must(os.WriteFile(path, []byte(r.page.String()), 0o644))
	}
	onDisk, _ := os.ReadFile(path)
	if string(onDisk) != r.page.String() {
		t.Errorf("docs/reference.md is out of date; regenerate it with: %s", regenerate)
	}
}

type reference struct {
	*world
	page strings.Builder
}

func (r *reference) printf(format string, args ...any) { fmt.Fprintf(&r.page, format, args...) }

func (r *reference) table(title, intro string, columns ...string) {
	r.printf("\n## %s\n\n%s\n\n| %s |\n|%s\n", title, intro, strings.Join(columns, " | "), strings.Repeat("---|", len(columns)))
}

func (r *reference) row(cells ...string) {
	for _, cell := range cells {
		r.printf("| %s ", strings.ReplaceAll(cell, "|", `\|`))
	}
	r.printf("|\n")
}

func code(text string) string {
	if text == "" {
		return ""
	}
	return "`" + text + "`"
}

// section returns the lines under a heading of a help text, each cut where its description begins.
func section(help, heading string, gap *regexp.Regexp) (rows [][]string) {
	_, rest, _ := strings.Cut(help, "\n"+heading+":\n")
	block, _, _ := strings.Cut(rest, "\n\n")
	for line := range strings.Lines(block) {
		rows = append(rows, append(gap.Split(strings.TrimSpace(line), 2), ""))
	}
	return rows
}

var oneSpace, twoSpaces = regexp.MustCompile(` +`), regexp.MustCompile(`  +`)

func (r *reference) commands() {
	help := r.oa("--help")
	r.table("Commands", "The exit status is 0 when done, 1 on failure, 2 for wrong usage or settings, 3 at a limit and 130 when interrupted.", "Command", "Does")
	r.row("`oa \"task\"`", "Do one task. The answer goes to stdout, progress to stderr; piped input is added to the task")
	r.row("`oa \"/command args\"`", "Run a [slash command](#slash-commands)")
	r.subcommands(nil, help)
	r.table("Flags", "Each flag but `-p`, `--image`, `--help` and `--version` has a variable: `OA_BACKEND_URL` for `--backend-url`.\n"+
		"`OA_HOME` moves oa's home (`~/.open-agents`), and `OA_CACHE` its models and engines.", "Flag", "Meaning")
	for _, f := range section(help, "Flags", twoSpaces) {
		r.row(code(f[0]), f[1])
	}
}

func (r *reference) subcommands(path []string, help string) {
	for _, sub := range section(help, "Available Commands", oneSpace) {
		path := append(path[:len(path):len(path)], sub[0])
		help := r.oa(append(path, "--help")...)
		if strings.Contains(help, "Available Commands") {
			r.subcommands(path, help)
		} else {
			r.row(code(strings.TrimSuffix(section(help, "Usage", twoSpaces)[0][0], " [flags]")), sub[1])
		}
		for _, f := range section(help, "Flags", twoSpaces) {
			if !strings.HasSuffix(f[0], "--help") && path[0] != "completion" {
				r.row(code("oa "+strings.Join(path, " ")+" "+f[0]), strings.ToUpper(f[1][:1])+f[1][1:])
			}
		}
	}
}

func (r *reference) slashCommands() {
	r.table("Slash commands", "Those that steer a task take the project's newest conversation that fits, or the one that `--session` names.", "Command", "Does")
	for line := range strings.Lines(r.oa("/help")) {
		usage, doc, _ := strings.Cut(strings.TrimSpace(r.oa("/help "+strings.Fields(line)[0])), "\n")
		r.row(code(usage), doc)
	}
}

func (r *reference) settings() {
	r.table("Settings", "Most have a variable: `OA_MAX_TURNS` for `maxTurns`. [Settings](settings.md) names the others, and explains the files and their order.",
		"Key", "Type", "Default", "A project may set it", "Meaning")
	values, err := config.NewLoader(daemon.Schema(), config.Home{Dir: r.home}).Load(config.Input{})
	r.must(err)
	scopes := map[config.Scope]string{config.Plain: "yes", config.Guarded: "once approved", config.HomeOnly: "no"}
	for _, item := range values.List() {
		r.row(code(item.Key), item.Type, code(item.Default), cmp.Or(scopes[item.Scope], string(item.Scope)), item.Doc)
	}
}

func (r *reference) tools() {
	r.table("Tools", "`oa tool NAME 'JSON'` runs one. The effect decides [who may call it](permissions.md); `?` marks an optional argument.",
		"Tool", "Group", "Effect", "Does")
	listing := decode[api.ToolResult](r.world, r.oa("tool", "--json"))
	for _, t := range decode[agent.ToolList](r.world, string(listing.Data)).Tools {
		r.row(code(t.Signature), string(t.Group), string(t.Effect), t.Doc)
	}
}
