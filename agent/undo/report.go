package undo

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/oa/oa/agent/tool"
)

// A Report says what Undo or Redo did. Its paths are absolute.
type Report struct {
	Project string `json:"project"`
	Redo    bool   `json:"redo"`
	// Found is false when there was no turn to take back or put back.
	Found    bool     `json:"found"`
	Label    string   `json:"label,omitempty"`
	Restored []string `json:"restored,omitempty"`
	Removed  []string `json:"removed,omitempty"`
	// Conflicts lists what someone else has changed.
	Conflicts []Skipped `json:"conflicts,omitempty"`
	// Kept lists what was changed and stays so, mostly because there is no copy of it.
	Kept []Skipped `json:"kept,omitempty"`
	// Notes are sentences about the turn as a whole.
	Notes []string `json:"notes,omitempty"`
}

// Skipped is a path that was left as it is.
type Skipped struct {
	Path   string `json:"path"`
	Reason string `json:"reason"`
}

// note reports what of a record cannot be moved, and returns the changes that can.
func (r *Report) note(net record) (saved []change) {
	if net.Untracked {
		r.Notes = append(r.Notes, "The project is too large to track commands in full, so what they changed may remain. List generated folders in .gitignore.")
	}
	if net.Overlaps {
		r.Notes = append(r.Notes, "A command of another conversation ran at the same time, so some of its changes may be counted here.")
	}
	if net.Interrupted {
		r.Notes = append(r.Notes, "oa stopped during a command of this turn; the changes up to that moment are counted.")
	}
	named := map[string]bool{}
	for _, kept := range r.Kept {
		named[kept.Path] = true
	}
	for _, ch := range net.Changes {
		if k := max(ch.Before.Kind, ch.After.Kind); !k.opaque() {
			saved = append(saved, ch)
		} else if !named[ch.Path] {
			r.Kept = append(r.Kept, Skipped{ch.Path, k.reason()})
		}
	}
	return saved
}

// String is the report for the owner.
func (r Report) String() string {
	verb, past := "undo", "Undid "
	if r.Redo {
		verb, past = "redo", "Redid "
	}
	lines := []string{past + turnName(r.Label) + "."}
	if !r.Found {
		lines[0] = "Nothing to " + verb + "."
	} else if len(r.Restored)+len(r.Removed) == 0 {
		lines[0] = "No file was changed to " + verb + " " + turnName(r.Label) + "."
	}
	lines = append(lines, listing("restored", r.Restored, r.display)...)
	lines = append(lines, listing("removed", r.Removed, r.display)...)
	lines = append(lines, listing("left", slices.Concat(r.Conflicts, r.Kept), r.displaySkipped)...)
	return strings.Join(append(lines, r.Notes...), "\n")
}

func turnName(label string) string {
	if label == "" {
		return "the turn"
	}
	return strconv.Quote(strings.TrimSuffix(label, "."))
}

func listing[T any](verb string, items []T, display func(T) string) (lines []string) {
	const most = 20
	for _, item := range items[:min(len(items), most)] {
		lines = append(lines, fmt.Sprintf("  %-8s %s", verb, display(item)))
	}
	if len(items) > most {
		lines = append(lines, fmt.Sprintf("  %-8s %d more", verb, len(items)-most))
	}
	return lines
}

func (r Report) display(path string) string {
	if rel, err := filepath.Rel(r.Project, path); err == nil && tool.Within(r.Project, path) {
		path = filepath.ToSlash(rel)
	}
	if strings.ContainsFunc(path, unicode.IsControl) {
		return strconv.Quote(path)
	}
	return path
}

func (r Report) displaySkipped(s Skipped) string { return r.display(s.Path) + " (" + s.Reason + ")" }

// A ConflictError means that nothing was changed, because that would have
// overwritten someone else's work.
type ConflictError struct {
	Project, Label string
	Redo           bool
	Conflicts      []Skipped
}

func (e *ConflictError) Error() string {
	command := direction(e.Redo).command()
	files := listing("conflict", e.Conflicts, Report{Project: e.Project}.displaySkipped)
	return fmt.Sprintf("cannot %s %s, so nothing was changed:\n%s\nRun `%s rest` to leave these as they are and %s the rest.",
		command[1:], turnName(e.Label), strings.Join(files, "\n"), command, command[1:])
}
