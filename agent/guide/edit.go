package guide

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/oa/oa/agent/rewrite"
	"github.com/oa/oa/assets"
)

// An attempt is one way of asking for an excerpt's new text. A weak model that is
// asked the same way again gives the same answer, so each differs.
type attempt struct {
	// reasons has the model say what is wrong before it writes, which is slower and more often right.
	reasons     bool
	temperature float64
	// excerpt picks from the best, the second best and so on, and view says how it is shown.
	excerpt int
	view    func(rewrite.Excerpt) rewrite.Excerpt
}

var attempts = []attempt{
	{false, 0, 0, nil},
	{true, 0, 0, rewrite.Excerpt.Narrow},
	{false, 0.5, 0, rewrite.Excerpt.Loosen},
	{true, 0.3, 1, nil},
	{true, 0.8, 0, nil},
}

var errNoBlock = errors.New("that reply holds no finished code block")

func (g *guide) editNamed(name string) error {
	found := g.Locate(g.order.Place(name))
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
		return giveUpf("%s is too long for this model to search, and no word of the task is in it; name the function, the text or the line to change", file)
	}
	var fault error
	for i, a := range attempts {
		excerpt := excerpts[a.excerpt%len(excerpts)]
		if a.view != nil {
			excerpt = a.view(excerpt)
		}
		if evidence != "" {
			a.reasons = i%2 == 0
		}
		check := editCheck{file, text, excerpt, query, i < 2}
		reply, err := g.Ask(editQuestion(a, check, strings.TrimSpace(evidence+"\n"+repeated(part)), fault))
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

func editQuestion(a attempt, check editCheck, order string, fault error) Question {
	subject := check.file
	if !check.excerpt.Whole() {
		subject = "the part of " + check.file + " to change"
	}
	// Told to keep all else, a weak model keeps a bug too; told of a bug, it rewrites what was right.
	prompt := "guide-edit"
	if check.query.Mends() && !isProse(check.file) {
		prompt = "guide-mend"
	}
	if a.reasons {
		prompt += "-again"
	}
	note := assets.Prompt(prompt, "subject", subject, "block", rewrite.Fence(check.file, check.excerpt.Text()), "task", order)
	return Question{
		Instead: instead(fault, "What exactly should change?"),
		Note:    correction(fault) + note, Activity: activity("Editing", check.file, fault), Temperature: a.temperature,
		// Room for the excerpt twice over, since models often show the old text first, and for an addition.
		MaxTokens: len(check.excerpt.Text()) + 400,
		Enough:    func(reply string) bool { _, err := check.edit(reply); return err == nil },
	}
}

func instead(fault error, question string) string {
	if fault == nil {
		return ""
	}
	return question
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

// An editCheck judges the replies to one question.
type editCheck struct {
	file, text string
	excerpt    rewrite.Excerpt
	query      rewrite.Query
	// strict holds the model to the task's literals. They may be misread, so later attempts do not.
	strict bool
}

// edit returns the edit of the first block that makes a sound one.
func (c editCheck) edit(reply string) (rewrite.Edit, error) {
	fault := errNoBlock
	for _, block := range fileBlocks(reply, c.file) {
		edit, err := c.excerpt.Merge(block)
		if err == nil {
			err = rewrite.Broken(c.file, c.text, edit.Result)
		}
		if err == nil && c.strict {
			err = c.query.Unmet(edit)
		}
		if err == nil {
			return edit, nil
		}
		fault = err
	}
	return rewrite.Edit{}, fault
}

// fileBlocks returns the blocks of a reply that can be a file's text, without the label that models put first.
func fileBlocks(reply, file string) []string {
	var texts []string
	for _, block := range rewrite.Blocks(reply) {
		commands := slices.Contains([]string{"bash", "sh", "shell", "console", "diff"}, block.Language)
		script := slices.Contains([]string{"bash", "zsh"}, rewrite.Language(file)) || strings.HasPrefix(block.Text, "#!")
		if commands && !script && (strings.Contains(block.Text, path.Base(file)) || block.Language == "diff") {
			continue
		}
		first, rest, _ := strings.Cut(block.Text, "\n")
		if label := strings.Trim(first, " :#/*"); label == file || label == path.Base(file) {
			if block.Text = strings.TrimLeft(rest, "\n"); block.Text == "" {
				continue
			}
		}
		texts = append(texts, block.Text)
	}
	return texts
}

// apply makes a change, and reports it in the tool's own words.
func (g *guide) apply(name string, args []byte, said string) error {
	result, err := g.Call(name, args, said)
	if err != nil {
		return err
	}
	if result.Failed {
		return giveUp{errors.New(result.Output)}
	}
	summary, _, _ := strings.Cut(result.Output, "\n")
	g.report = append(g.report, summary)
	return nil
}
