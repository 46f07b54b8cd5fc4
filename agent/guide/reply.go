package guide

import (
	"encoding/json"
	"errors"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/oa/oa/agent/rewrite"
	"github.com/oa/oa/assets"
)

var errNoBlock = errors.New("that reply holds no finished code block")

// An editCheck asks one question about an excerpt, and judges the reply.
type editCheck struct {
	file, text string
	excerpt    rewrite.Excerpt
	query      rewrite.Query
	attempt
}

func (c editCheck) question(order string, fault error) Question {
	subject := c.file
	if !c.excerpt.Whole() {
		subject = "the part of " + c.file + " to change"
	}
	q := Question{
		Note:    correction(fault) + assets.Prompt(c.prompt, "subject", subject, "block", rewrite.Fence(c.file, c.excerpt.Text()), "task", order),
		Instead: c.instead, Activity: activity("Editing", c.file, fault), Temperature: c.temperature,
		// Room for the excerpt twice over, since models often show the old text first, and for an addition.
		MaxTokens: len(c.excerpt.Text()) + 300,
	}
	switch c.prompt {
	case asString:
		q.Schema = stringSchema("new_text")
	case asLine:
		q.Schema = encode(choiceSchema{"string", slices.Sorted(maps.Keys(c.excerpt.Removals()))})
	default:
		q.Enough = func(reply string) bool { _, err := c.edit(reply); return err == nil }
	}
	return q
}

// edit returns the edit of the first block that makes a sound one.
func (c editCheck) edit(reply string) (rewrite.Edit, error) {
	if line := ""; c.prompt == asLine && json.Unmarshal([]byte(reply), &line) == nil {
		if edit, ok := c.excerpt.Removals()[line]; ok {
			return edit, rewrite.Broken(c.file, c.text, edit.Result)
		}
	}
	blocks := fileBlocks(reply, c.file)
	if text, ok := stringOf(reply, "new_text"); ok && c.prompt == asString && len(blocks) == 0 {
		blocks = []string{text}
	}
	fault := errNoBlock
	for _, block := range blocks {
		edit, err := c.excerpt.Merge(block)
		if err == nil {
			err = rewrite.Broken(c.file, c.text, edit.Result)
		}
		if err == nil {
			err = c.query.Unmet(edit.Result)
		}
		if err == nil && c.strict {
			err = c.query.Suspect(edit)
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
