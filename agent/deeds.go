package agent

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/oa/oa/agent/history"
	"github.com/oa/oa/agent/task"
	"github.com/oa/oa/agent/tool"
)

// deeds is what a turn has really done, to hold the model's account against.
type deeds struct {
	changed []string
	// confirmed holds the files that a write found to have its content already.
	confirmed []string
	// commanded is set once a changing call other than a write has succeeded.
	commanded bool
	// failedWrites counts, by path, the writes that failed since the last one that worked. A refused write leaves 0.
	failedWrites map[string]int
	// writeFailed is set once any write has failed, also one whose arguments could not be read.
	writeFailed bool
	// unknown is set when a call before an interruption may or may not have changed something.
	unknown     bool
	falseClaims int
}

// recall returns what was done for the user's last message, for a turn that takes it up again.
func recall(entries []history.Entry) deeds {
	var d deeds
	for _, e := range slices.Backward(entries) {
		if e.Kind == history.Said {
			break
		}
		d.changed, d.unknown = append(d.changed, e.Changed...), d.unknown || e.Unknown
		d.commanded = d.commanded || e.Acted && len(e.Changed) == 0 || e.Acted && e.CallName == "shell"
	}
	return d
}

func (d *deeds) note(o Outcome) {
	d.changed = append(d.changed, o.Changed...)
	if o.call == nil {
		return
	}
	if o.call.Effect != tool.Write {
		d.commanded = d.commanded || o.call.Changes() && !o.Failed
		return
	}
	d.writeFailed = d.writeFailed || o.Failed
	if d.failedWrites == nil {
		d.failedWrites = map[string]int{}
	}
	for _, path := range o.call.Access.Writes {
		switch {
		case !o.Failed:
			delete(d.failedWrites, path)
			if len(o.Changed) == 0 {
				d.confirmed = append(d.confirmed, path)
			}
		case o.refused:
			d.failedWrites[path] = 0
		default:
			d.failedWrites[path]++
		}
	}
}

// contradiction returns the fact that an answer's claim of a change goes against, or "".
func (t *turn) contradiction(answer string) string {
	claims := task.Claims(answer)
	if len(claims) == 0 || t.conv.Planning() || t.deeds.unknown || t.Env.Sealed && !t.deeds.writeFailed {
		return ""
	}
	order := task.Read(t.task)
	if order.Describes && !t.deeds.writeFailed {
		// "Added a line to x" is then the text that was asked for.
		return ""
	}
	if order.Creates && len(t.deeds.confirmed) > 0 {
		// A file that was to be made and is there as asked counts as made. Writing a bug back as it was mends nothing.
		claims = slices.DeleteFunc(claims, func(claim task.Claim) bool {
			return !slices.ContainsFunc(claim.Names, func(name string) bool {
				path, _ := t.Env.Resolve(name)
				return !slices.Contains(t.deeds.confirmed, path)
			})
		})
	}
	// Where no change was asked for or tried, "x was renamed" tells of the past.
	expected := order.Changes && order.AboutFiles || t.deeds.writeFailed
	for _, claim := range claims {
		if !expected && (!claim.Own || len(claim.Names) == 0 || t.hasEarlierWork()) {
			continue
		}
		// Another file of the same sentence that did change is no excuse for this one.
		if at := slices.IndexFunc(claim.Names, t.writeFailed); at >= 0 {
			return claim.Names[at] + " was not changed"
		}
		if len(claim.Names) > 0 && !slices.ContainsFunc(claim.Names, t.touched) && (len(t.deeds.changed) == 0 || concerns(order, claim.Names[0])) {
			return claim.Names[0] + " was not changed"
		}
		// A command can change what the journal does not see: packages, a repository, ignored files.
		if len(t.deeds.changed) == 0 && len(claim.Names) == 0 && (!t.deeds.commanded || order.Changes && !order.Runs) {
			return "no file was changed"
		}
	}
	return ""
}

// concerns tells a file that the turn should have changed from one that a true claim only mentions.
func concerns(order task.Task, name string) bool {
	return slices.Contains(order.Names, name) && !task.IsTest(name)
}

// writeFailed reports whether this turn tried to change a file and never did.
func (t *turn) writeFailed(name string) bool {
	path, err := t.Env.Resolve(name)
	_, tried := t.deeds.failedWrites[path]
	return err == nil && tried && !t.touched(name)
}

// account is the answer of a model that finished without a word.
func (t *turn) account() string {
	const maxNamed = 10
	paths := slices.Compact(slices.Sorted(slices.Values(t.deeds.changed)))
	switch {
	case len(paths) == 0:
		return "Finished, with no file changed."
	case len(paths) > maxNamed:
		return fmt.Sprintf("Changed %d files.", len(paths))
	}
	for i, path := range paths {
		paths[i] = t.Env.Display(path)
	}
	return "Changed " + strings.Join(paths, ", ") + "."
}

// touched reports whether the file that a name stands for has changed in this turn.
func (t *turn) touched(name string) bool {
	suffix := string(filepath.Separator) + filepath.Base(name)
	if slices.ContainsFunc(t.deeds.changed, func(path string) bool { return strings.HasSuffix(path, suffix) }) {
		return true
	}
	path, err := t.Env.Resolve(name)
	if err != nil {
		return false
	}
	if slices.Contains(t.deeds.changed, path) {
		return true
	}
	info, err := os.Stat(path)
	return t.deeds.commanded && err == nil && info.ModTime().After(t.started)
}

// hasEarlierWork reports whether a changing call ran before this turn, which the model may now be recalling.
func (t *turn) hasEarlierWork() bool {
	return slices.ContainsFunc(t.conv.Entries()[:t.firstEntry], func(e history.Entry) bool {
		return e.Acted || e.Unknown
	})
}
