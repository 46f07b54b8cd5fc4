// Package guide leads a model that is too weak to drive tools through a task,
// one small question at a time.
//
// Such a model copies whatever it sees: a list of tools or one call in JSON is
// enough to spoil its next code block. So it is shown neither until it needs
// them. What the task's wording settles is not asked at all, the rest is a
// forced choice, and a file's new text is a plain code block. Every act is
// still an ordinary call: recorded, gated and undoable. The closing report is
// built from the calls' results, not from the model's account.
package guide

import (
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/oa/oa/agent/task"
	"github.com/oa/oa/agent/tool"
	"github.com/oa/oa/assets"
	"github.com/oa/oa/internal/media"
)

// Done is what a task had achieved before it was interrupted.
type Done struct {
	// Files were changed, and Command is set if one ran.
	Files   []string
	Command bool
}

type guide struct {
	Conversation
	// text is the request as the model is reminded of it, and order what its wording says.
	text  string
	order task.Task
	done  Done
	// report holds what has been done, a sentence for each.
	report []string
}

func newGuide(c Conversation, request string) *guide {
	g := &guide{Conversation: c}
	g.takeUp(task.Read(request))
	return g
}

func (g *guide) takeUp(order task.Task) { g.text, g.order = order.Text, order }

// Run carries out what is left of a task, and returns the answer.
func Run(c Conversation, request string, done Done) (string, error) {
	g := newGuide(c, request)
	g.done = done
	request, err := g.tendMemory(request)
	switch {
	case err != nil:
		return "", g.failure(err)
	case len(g.report) > 0 && request == "":
		return g.report[0], nil
	}
	g.takeUp(task.Read(request))
	if answer, handled, err := g.keepTime(request); handled {
		return answer, err
	}
	if answer, handled, err := g.useWeb(request); handled {
		return answer, err
	}
	if moves := task.Moves(request); moves != nil {
		return g.makeMoves(moves)
	}
	if len(g.order.Names) == 0 && !g.order.AboutFiles && !g.order.Changes && task.OnDesktop(request) {
		return g.chooseOnDesktop()
	}
	whole, handled := g.order, false
	for _, order := range whole.Orders() {
		g.takeUp(order)
		changed, err := g.change()
		if err != nil {
			return "", g.failure(err)
		}
		handled = handled || changed
	}
	g.takeUp(whole)
	existing, missing := g.sortNames()
	switch {
	case whole.Begins && !handled && !done.Command && len(existing) == 0 && len(missing) > 0:
		return g.choose(nil, missing)
	case whole.Runs && !done.Command && (!handled || !whole.Tests):
		return g.command()
	case handled && !whole.Asks:
		return strings.Join(g.report, "\n"), nil
	case handled, done.Command, len(done.Files) > 0:
		return g.answer()
	case whole.Asks && len(existing) > 0:
		return g.explain(existing)
	case whole.Text != request && len(whole.Names) == 0:
		// The request is about what was piped in.
		return g.Answer("")
	case !whole.Changes && !whole.Creates && slices.ContainsFunc(task.Mentions(request), g.heard):
		return g.answer()
	case whole.Asks && g.hasNotes():
		return g.answerFromNotes()
	}
	return g.choose(existing, missing)
}

// heard reports whether a mention is a recording whose transcript came with the task.
func (g *guide) heard(mention string) bool {
	name := strings.TrimRight(mention, `.,;:!?)'"`)
	return media.IsRecording(name) && g.Noted("@"+name)
}

// Plan reads the files that a task names, and has the model answer with no change made.
func Plan(c Conversation, request string) (string, error) {
	g := newGuide(c, request)
	existing, _ := g.sortNames()
	if err := g.read(existing); err != nil {
		return "", err
	}
	return g.Answer(assets.Prompt("guide-plan"))
}

// Edit gets one file changed through its plain text, for a model whose own edits keep failing.
func Edit(c Conversation, request, path string) error { return newGuide(c, request).edit(path, "") }

// find returns the existing files that one of the task's names means. A folder that the user gave is not guessed away.
func (g *guide) find(name string) []string {
	place := strings.TrimPrefix(path.Clean(filepath.ToSlash(g.order.Place(name))), "./")
	return slices.DeleteFunc(g.Locate(place), func(found string) bool {
		if path.IsAbs(place) || strings.HasPrefix(place, "../") {
			return !strings.HasSuffix(place, "/"+found) && found != place
		}
		// "Create README.md" does not mean the one in docs/.
		return found != place && (g.order.NewFile || !strings.HasSuffix(strings.ToLower("/"+found), strings.ToLower("/"+place)))
	})
}

// sortNames parts the task's names into those of existing files and the rest.
func (g *guide) sortNames() (existing, missing []string) {
	for _, name := range g.order.Names {
		if len(g.find(name)) == 0 {
			missing = append(missing, name)
		} else {
			existing = append(existing, name)
		}
	}
	return existing, missing
}

// change does what one order's wording settles about files, and reports whether it settled anything.
func (g *guide) change() (bool, error) {
	existing, missing := g.sortNames()
	switch o := g.order; {
	case o.Tests && !o.Creates && (o.Changes || !o.Asks && !o.Runs) && g.TestCommand() != "":
		return true, g.fixTests(slices.DeleteFunc(existing, task.IsTest))
	case o.Absent && !o.Runs && len(existing) == 0 && len(missing) == 1:
		return true, g.each(missing, g.create)
	case !o.Changes:
		return false, nil
	case o.NewFile:
		return true, g.each(o.Targets(o.Names), g.create)
	case len(missing) > 0 && (o.Creates || o.MayCreate && len(existing) == 0):
		return true, g.each(o.Targets(o.Names), g.createOrEdit)
	case len(existing) > 0:
		return true, g.each(o.Targets(existing), g.editNamed)
	case len(missing) > 0 && !o.Edits:
		// The verb that was taken for a change belongs to what the file is to say.
		return true, g.each(o.Targets(missing), g.create)
	case len(missing) > 0:
		_, err := g.Text(missing[0])
		return err != nil, err
	}
	return false, nil
}

func (g *guide) createOrEdit(name string) error {
	if len(g.find(name)) > 0 {
		return g.editNamed(name)
	}
	return g.create(name)
}

// each works on the named files, except those that were changed before an interruption.
func (g *guide) each(names []string, do func(string) error) error {
	for _, name := range names {
		if slices.ContainsFunc(g.find(name), func(file string) bool { return slices.Contains(g.done.Files, file) }) {
			g.report = append(g.report, name+" was changed before the interruption.")
		} else if err := do(name); err != nil {
			return err
		}
	}
	return nil
}

// A giveUp is a guide's own finding that the task cannot be done. Other errors are the turn's, and pass through.
type giveUp struct{ error }

func giveUpf(format string, args ...any) error { return giveUp{fmt.Errorf(format, args...)} }

// insist is Call for a step that the task cannot do without, so its failure gives the task up.
func (g *guide) insist(name string, args []byte, said string) (tool.Result, error) {
	result, err := g.Call(name, args, said)
	if err == nil && result.Failed {
		err = giveUpf("%s", result.Output)
	}
	return result, err
}

// GaveUp reports whether an error only means that the model could not do it.
func GaveUp(err error) bool {
	_, ok := errors.AsType[giveUp](err)
	return ok
}

func (g *guide) failure(err error) error {
	if !GaveUp(err) {
		return err
	}
	return giveUpf("the task is not done: %s", strings.Join(append([]string{err.Error()}, g.report...), "\n"))
}

// maxRepeated is the longest task that is said again next to a question, where a weak model heeds it best.
const maxRepeated = 500

func repeated(text string) string {
	if len(text) > maxRepeated {
		return "Do what was asked above."
	}
	return text
}

func (g *guide) answer() (string, error) {
	return g.Answer(assets.Prompt("guide-answer", "task", repeated(g.text)))
}

// explain lets the model answer from the files that the task names.
func (g *guide) explain(names []string) (string, error) {
	if err := g.read(names); err != nil {
		return "", err
	}
	if slices.ContainsFunc(names, task.IsDocument) {
		// Told only to reply, the model recites the document.
		return g.Answer(assets.Prompt("guide-from-page", "task", repeated(g.text)))
	}
	return g.answer()
}

func (g *guide) read(names []string) error {
	for _, name := range names {
		file := append(g.find(name), name)[0]
		reader, args := "file_read", g.readArgs(file)
		if task.IsTable(file) {
			// Its summary has the counts and sums, which the model could not work out.
			reader, args = "read_structured_file", readArgs{Path: file}
		}
		if _, err := g.Call(reader, encode(args), "What is in "+file+"?"); err != nil {
			return err
		}
	}
	return nil
}
