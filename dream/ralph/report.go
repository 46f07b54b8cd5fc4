package ralph

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/charmbracelet/x/ansi"

	"github.com/oa/oa/agent/team/worktree"
	"github.com/oa/oa/dream/shift"
	"github.com/oa/oa/dream/trial"
)

// The report lists the last so many iterations, and the first so many files and flags.
const shownIterations, shownFiles = 20, 30

// report is written from what was seen. A model's words appear only as its notes.
func (p *loop) report(end shift.End) string {
	s := p.run.Shift()
	var b strings.Builder
	line := func(format string, args ...any) { fmt.Fprintf(&b, format+"\n", args...) }
	switch end.State {
	case shift.Running:
		line("# %s: running\n", s.Name())
	case shift.Done:
		line("# %s: done\n\nIt ended because %s.\n", s.Name(), end.Reason)
	default:
		line("# %s: not done\n\nIt ended because %s.\n", s.Name(), strings.TrimSuffix(end.Reason, "."))
	}
	line("- Task: %s", shift.OneLine(p.Task, 500))
	if p.command != p.Condition {
		line("- Condition: %s", shift.OneLine(p.Condition, 500))
	}
	if p.command != "" {
		line("- Command: %s", code(p.command))
	}
	switch {
	case p.branch != "":
		line("- Branch: %s; take it with %s", code(p.branch), code("git cherry-pick "+p.branch))
		fallthrough
	case p.Worktree && p.bench != nil && p.bench.Place.Dir != "":
		line("- Worktree: %s; your checkout is as it was", code(p.bench.Place.Dir))
	}
	if end.State != shift.Running {
		line("- Used: %s", s.Usage())
	}

	if flags := p.flags(); len(flags)+len(p.warnings) > 0 {
		line("\n## Check before you trust it\n")
		for _, warning := range p.warnings {
			line("- %s", warning)
		}
		list(&b, flags, func(flag string) string { return "Flagged: " + shift.OneLine(flag, 300) + "." })
	}
	if n := len(p.iterations); n > 0 {
		line("\n## Iterations\n")
		for i := max(0, n-shownIterations); i < n; i++ {
			it := p.iterations[i]
			line("%d. It %s; the command %s.", i+1, shift.OneLine(it.changed(), 400), verdict(it.exit))
			if note := shift.OneLine(it.note(), 300); note != "" {
				line("   Its own note, unchecked: %s", note)
			}
		}
		changes := slices.DeleteFunc(slices.Clone(p.iterations[n-1].Total), func(c worktree.Change) bool { return trial.IsLitter(c.Path) })
		if line("\n## Changes\n"); len(changes) == 0 {
			line("No file was changed, unless it is an ignored one.")
		}
		list(&b, changes, func(c worktree.Change) string {
			return fmt.Sprintf("%s %s, +%d -%d", code(c.Path), c.Status, c.Added, c.Removed)
		})
	}
	if output := strings.TrimSpace(p.last.Output); p.last.Status != 0 && output != "" {
		line("\n## The command's last output\n")
		for text := range strings.Lines(ends(output, 1500)) {
			line("    %s", printable(text))
		}
	}
	if end.State != shift.Running && end.State != shift.Done && p.command != "" {
		if line(""); p.unfinished {
			line("Iteration %d was not finished. Whatever it changed is still there, unverified.", len(p.iterations)+1)
		}
		line("`/ralph-resume` goes on from here.")
	}
	return b.String()
}

func list[T any](b *strings.Builder, items []T, word func(T) string) {
	for _, item := range items[:min(len(items), shownFiles)] {
		b.WriteString("- " + word(item) + "\n")
	}
	if len(items) > shownFiles {
		fmt.Fprintf(b, "- and %d more\n", len(items)-shownFiles)
	}
}

// code sets any text as Markdown code.
func code(text string) string {
	if text = shift.OneLine(text, 2000); !strings.Contains(text, "`") {
		return "`" + text + "`"
	}
	fence := "``"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	return fence + " " + text + " " + fence
}

// printable drops what would steer a terminal, and keeps the indentation.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if r != '\t' && unicode.IsControl(r) {
			return -1
		}
		return r
	}, ansi.Strip(text))
}
