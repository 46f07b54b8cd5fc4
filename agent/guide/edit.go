package guide

import (
	"errors"
	"fmt"
	"strings"

	"github.com/oa/oa/agent/rewrite"
)

// An attempt is one way of asking for an excerpt's new text. A weak model that is
// asked the same way again gives the same answer, so each differs.
type attempt struct {
	// prompt is for a change, and mendPrompt for a bug. Told to keep all else, a
	// weak model keeps a bug too; told of a bug, it rewrites what was right.
	prompt, mendPrompt string
	// instead is what the model is shown in place of the reply before.
	instead     string
	temperature float64
	// excerpt picks from the best, the second best and so on, and view says how it is shown.
	excerpt int
	view    func(rewrite.Excerpt) rewrite.Excerpt
	// strict refuses an edit that only looks wrong. That may be misjudged, so the last attempts do not.
	strict bool
}

// These prompts force their reply, so that it cannot be anything else: a text for the file, or the line to delete.
const asString, asLine = "guide-edit-string", "guide-remove"

var attempts = []attempt{
	{"guide-edit", "guide-mend", "", 0, 0, nil, true},
	{"guide-edit-again", "guide-mend-again", "What exactly should change?", 0, 0, rewrite.Excerpt.Narrow, true},
	{asString, asString, "Which text is it?", 0, 0, rewrite.Excerpt.Narrow, true},
	{"guide-mend", "guide-edit", "Shall I write it as a code block?", 0.4, 1, rewrite.Excerpt.Loosen, false},
	{"guide-edit-again", "guide-mend-again", "May I see it once more?", 0.8, 0, rewrite.Excerpt.Loosen, false},
}

func (g *guide) editNamed(name string) error {
	found := g.find(name)
	if len(found) > 1 {
		return giveUpf("%s can mean %s; name the one to change", name, strings.Join(found, " or "))
	}
	return g.edit(found[0], "")
}

// edit has the model change a file. evidence is a failing test's output, if there is one.
func (g *guide) edit(file, evidence string) error {
	if err := g.Refusal(file); err != nil {
		return giveUp{err}
	}
	text, err := g.Text(file)
	if err != nil {
		return err
	}
	if strings.TrimSpace(text) == "" {
		return g.write(file)
	}
	for _, part := range rewrite.Parts(text, g.text) {
		if err := g.editPart(file, part, evidence); err != nil {
			return err
		}
	}
	return nil
}

func (g *guide) editPart(file, part, evidence string) error {
	text, err := g.Text(file)
	if err != nil {
		return err
	}
	query := rewrite.NewQuery(part)
	query.Hint(evidence, 1)
	excerpts := rewrite.Choose(text, query)
	if len(excerpts) == 0 {
		return giveUpf("%s is too long for this model to search, and the task points at no one place in it; name the function, the text or the line to change", file)
	}
	var fault error
	for i, a := range attempts {
		excerpt := excerpts[a.excerpt%len(excerpts)]
		if a.view != nil {
			excerpt = a.view(excerpt)
		}
		if query.Mends() && !isProse(file) {
			a.prompt = a.mendPrompt
		}
		if evidence != "" && i == 0 {
			// A test says what is wrong only to a model that first spells it out.
			a.prompt = "guide-mend-again"
		}
		if i == 1 && len(excerpt.Removals()) > 0 {
			a.prompt = asLine
		}
		check := editCheck{file, text, excerpt, query, a}
		reply, err := g.Ask(check.question(strings.TrimSpace(evidence+"\n"+repeated(part)), fault))
		if err != nil {
			return err
		}
		var edit rewrite.Edit
		if edit, fault = check.edit(reply); fault == nil {
			return g.apply("file_edit", encode(editArgs{file, edit.Old, edit.New}), "")
		}
	}
	return giveUpf("the model gave no usable text for %s in %d tries (the last time, %v), so the file is as it was; "+
		"say more exactly what to change, or choose a larger model", file, len(attempts), fault)
}

func correction(fault error) string {
	if fault == nil || errors.Is(fault, rewrite.ErrUnchanged) {
		return ""
	}
	return "Your last reply was not used: " + fault.Error() + ".\n\n"
}

func activity(verb, file string, fault error) string {
	if fault != nil {
		return fmt.Sprintf("%s %s again: %v.", verb, file, fault)
	}
	return verb + " " + file + "."
}

// apply makes a change, and reports it in the tool's own words.
func (g *guide) apply(name string, args []byte, said string) error {
	result, err := g.insist(name, args, said)
	if err != nil {
		return err
	}
	summary, _, _ := strings.Cut(result.Output, "\n")
	g.report = append(g.report, summary)
	return nil
}
