package finalize

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/oa/oa/dream/shift"
)

// mostListed bounds the files that are shown of one branch.
const mostListed = 12

// Text says what was made, and how to take it.
func (r Result) Text() string {
	if len(r.Groups) == 0 {
		return ""
	}
	var b strings.Builder
	for _, g := range r.Groups {
		b.WriteString(cmp.Or(g.Patch, g.Branch))
		if g.Existed {
			b.WriteString(" (as before)")
		}
		b.WriteString("\n")
		for _, run := range g.Runs {
			fmt.Fprintf(&b, "  run: %s\n", shift.OneLine(run, 120))
		}
		for _, c := range g.Changes[:min(len(g.Changes), mostListed)] {
			fmt.Fprintf(&b, "  %s: %s (+%d -%d)\n", c.Status, shift.OneLine(c.Path, 200), c.Added, c.Removed)
		}
		if more := len(g.Changes) - mostListed; more > 0 {
			fmt.Fprintf(&b, "  and %d more\n", more)
		}
	}
	for _, run := range r.Dropped {
		fmt.Fprintf(&b, "Left out, since nothing of it remains to review: %s\n", shift.OneLine(run, 120))
	}
	b.WriteString("\nChecked: this is the whole result, without the experiment's own files.")
	if len(r.Groups) > 1 {
		b.WriteString(" No two parts change the same file, but each was measured with the runs before it in place: measure one again if you take it alone.")
	}
	switch first := r.Groups[0]; {
	case first.Patch != "":
		fmt.Fprintf(&b, "\nThis project has no git repository, so these are patches. To take one: git apply %s", first.Patch)
	case r.Uncommitted:
		fmt.Fprintf(&b, "\nThe experiment began with uncommitted work, which %s records below each branch. To take one, commit that work, and then: git cherry-pick %[1]s..%s",
			r.Start.Short(), first.Branch)
	default:
		fmt.Fprintf(&b, "\nTo take one: git merge %s", first.Branch)
	}
	return b.String()
}
