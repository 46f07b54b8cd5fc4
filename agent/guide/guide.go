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
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/oa/oa/agent/task"
	"github.com/oa/oa/agent/tool"
	"github.com/oa/oa/assets"
)

// A Question asks the model for one thing.
type Question struct {
	// Note is added to the conversation first. Activity tells the user what is going on.
	Note, Activity string
	// Instead, when set, is what the model is shown as its last reply from now on.
	// Shown a reply that was no use, a weak model gives it again.
	Instead string
	// Schema, when set, forces the reply's form, if the server can.
	Schema      json.RawMessage
	Temperature float64
	MaxTokens   int
	// Enough, when set, ends the reply early once it holds what is needed.
	Enough func(text string) bool
}

// A Conversation is the turn that a guide works in.
type Conversation interface {
	// Ask returns the model's reply, or "" when the output limit cut it off.
	Ask(q Question) (string, error)
	// Answer has the model answer the user in its own words.
	Answer(note string) (string, error)
	// Call runs a tool as the act of the last reply. If said is set, the history shows that in place of the reply.
	Call(name string, args json.RawMessage, said string) (tool.Result, error)
	Project
}

// A Project is what a guide may look at without a call. Paths are as the model would write them.
type Project interface {
	// Text returns a file's text, if the gate lets it be read.
	Text(path string) (string, error)
	// Locate returns the existing files that a name can mean.
	Locate(name string) []string
	// Files lists the project's files, up to some thousands.
	Files() []string
	// Recent returns the file that the conversation changed last, or "".
	Recent() string
	TestCommand() string
	// Tools returns the tools on offer that fit a query.
	Tools(query string) []*tool.Tool
	// Refusal says why the gate would refuse to change a file, or is nil.
	Refusal(path string) error
}

type guide struct {
	Conversation
	text  string
	order task.Task
	// report holds what has been done, a sentence for each.
	report []string
}

// Run carries out a task and returns the answer. While planning it only reads.
func Run(c Conversation, text string, planning bool) (string, error) {
	g := &guide{Conversation: c, text: text, order: task.Read(text)}
	existing, missing := g.sortNames()
	if planning {
		return g.explain(existing)
	}
	switch handled, err := g.change(existing, missing); {
	case err != nil:
		return "", g.failure(err)
	case handled && g.order.Runs && !g.order.Tests:
		return g.command()
	case handled && g.order.Asks:
		return g.answer()
	case handled:
		return strings.Join(g.report, "\n"), nil
	case g.order.Runs:
		return g.command()
	case g.order.Asks && len(existing) > 0:
		return g.explain(existing)
	}
	return g.choose(existing, missing)
}

// Edit gets one file changed through its plain text, for a model whose own edits keep failing.
func Edit(c Conversation, text, path string) error {
	return (&guide{Conversation: c, text: text, order: task.Read(text)}).edit(path, "")
}

// sortNames parts the task's names into those of existing files and the rest.
func (g *guide) sortNames() (existing, missing []string) {
	for _, name := range g.order.Names {
		place := g.order.Place(name)
		found := g.Locate(place)
		// "Create README.md" does not mean the one in docs/.
		if len(found) == 0 || g.order.Replaces && !slices.Contains(found, strings.TrimPrefix(place, "./")) {
			missing = append(missing, name)
		} else {
			existing = append(existing, name)
		}
	}
	return existing, missing
}

// change does what the wording settles about files, and reports whether it settled anything.
func (g *guide) change(existing, missing []string) (bool, error) {
	sources := slices.DeleteFunc(slices.Clone(existing), task.IsTest)
	switch o := g.order; {
	case o.Tests && !o.Creates && (o.Changes || !o.Asks && !o.Runs) && g.TestCommand() != "":
		return true, g.fixTests(sources)
	case !o.Changes:
		return false, nil
	case o.Replaces && len(o.Names) > 0:
		return true, each(o.Targets(o.Names), g.create)
	case len(missing) > 0 && (o.Creates || o.MayCreate && len(existing) == 0):
		return true, each(o.Targets(missing), g.create)
	case len(existing) > 0:
		return true, each(o.Targets(existing), g.editNamed)
	case len(missing) > 0:
		_, err := g.Text(missing[0])
		return err != nil, err
	}
	return false, nil
}

func each(names []string, do func(string) error) error {
	for _, name := range names {
		if err := do(name); err != nil {
			return err
		}
	}
	return nil
}

// A giveUp is a guide's own finding that the task cannot be done. Other errors are the turn's, and pass through.
type giveUp struct{ error }

func giveUpf(format string, args ...any) error { return giveUp{fmt.Errorf(format, args...)} }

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

// explain reads the files that the task names, and lets the model answer from them.
func (g *guide) explain(names []string) (string, error) {
	for _, name := range names {
		path := g.Locate(g.order.Place(name))[0]
		if _, err := g.Call("file_read", encode(g.readArgs(path)), "What is in "+path+"?"); err != nil {
			return "", err
		}
	}
	return g.answer()
}
