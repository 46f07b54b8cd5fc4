package guide

import (
	"cmp"
	"encoding/json"
	"errors"
	"path"
	"strings"

	"github.com/oa/oa/agent/rewrite"
	"github.com/oa/oa/agent/task"
	"github.com/oa/oa/assets"
)

const newFileTokens = 1500

// create writes a new file. The model never sees a file that it replaces, so that takes the user's own word.
func (g *guide) create(name string) error {
	file := g.order.Place(name)
	if text, _ := g.Text(file); strings.TrimSpace(text) != "" && !g.order.Overwrites {
		return giveUpf("%s exists already; say what to change in it, or begin the task with \"Overwrite %s\"", file, file)
	}
	return g.write(file)
}

// write has the model write a whole file.
func (g *guide) write(file string) error {
	if err := g.Refusal(file); err != nil {
		return giveUp{err}
	}
	sources := g.sources(file)
	query := rewrite.NewQuery(g.text)
	var fault error
	temperatures := []float64{0, 0, 0.6, 0.9}
	for i, temperature := range temperatures {
		// Prose comes out cleanest as a forced string, and code as a code block. A retry takes the other way.
		check := newFileCheck{file, g.text, query, isPlain(file) == (i%2 == 0), i < 2}
		reply, err := g.Ask(g.newFileQuestion(check, sources, temperature, fault))
		if err != nil {
			return err
		}
		var content string
		if content, fault = check.content(reply); fault == nil {
			return g.apply("file_write", encode(writeArgs{file, content}), rewrite.Fence(file, content))
		}
	}
	return giveUpf("the model gave no usable text for %s in %d tries (the last time, %v), so nothing was written; "+
		"say more exactly what it should hold, or choose a larger model", file, len(temperatures), fault)
}

// isPlain reports whether a file holds words, a list or a table, not code.
func isPlain(file string) bool {
	name := path.Base(file)
	return separatorOf(file) != 0 || strings.HasPrefix(name, ".") && strings.Count(name, ".") == 1 || rewrite.Language(file) == "text" && !strings.HasSuffix(name, "file")
}

func isProse(file string) bool {
	language := rewrite.Language(file)
	return language == "text" || language == "markdown" || language == "rst"
}

// sources shows the short files that the task names beside the one to write.
func (g *guide) sources(file string) string {
	const maxSource = 3000
	var shown strings.Builder
	for _, name := range g.order.Names {
		found := g.Locate(name)
		if len(found) != 1 || found[0] == file {
			continue
		}
		if text, err := g.Text(found[0]); err == nil && len(text) <= maxSource {
			shown.WriteString("Here is " + found[0] + ":\n" + rewrite.Fence(found[0], text) + "\n\n")
		}
	}
	return shown.String()
}

func (g *guide) newFileQuestion(check newFileCheck, sources string, temperature float64, fault error) Question {
	q := Question{Activity: activity("Writing", check.file, fault), Temperature: temperature, MaxTokens: newFileTokens}
	prompt := "guide-create"
	switch {
	case check.asString && separatorOf(check.file) != 0:
		prompt, q.Schema = "guide-create-table", json.RawMessage(tableSchema)
	case check.asString:
		prompt, q.Schema = "guide-create-string", stringSchema("content")
	case rewrite.Language(check.file) != "markdown":
		// In Markdown, a closing fence may belong to the text.
		q.Enough = func(reply string) bool {
			_, err := check.content(reply)
			return err == nil && len(rewrite.Blocks(reply)) > 0
		}
	}
	if fault != nil {
		q.Instead = "What exactly should the file contain?"
		sources = correction(fault) + repeated(g.text) + "\n\n"
	}
	q.Note = sources + assets.Prompt(prompt, "file", check.file, "language", rewrite.Language(check.file))
	return q
}

// A newFileCheck judges the replies to one question.
type newFileCheck struct {
	file, order      string
	query            rewrite.Query
	asString, strict bool
}

func (c newFileCheck) content(reply string) (string, error) {
	texts := fileBlocks(reply, c.file)
	if separator := separatorOf(c.file); separator != 0 && c.asString && len(texts) == 0 {
		table, err := tableOf(reply, separator)
		if err != nil {
			return "", err
		}
		texts = []string{table}
	} else if content, ok := stringOf(reply, "content"); ok && c.asString && len(texts) == 0 {
		texts = []string{content}
	} else if len(texts) == 0 && path.Ext(c.file) == ".json" && json.Valid([]byte(reply)) {
		texts = []string{strings.TrimSpace(reply)}
	}
	fault := errNoBlock
	for _, text := range texts {
		text = c.tidy(text)
		if fault = cmp.Or(rewrite.Broken(c.file, "", text), c.unmet(text)); fault == nil {
			return text, nil
		}
	}
	return "", fault
}

func (c newFileCheck) unmet(text string) error {
	if text == "" && !c.query.WantsEmpty() {
		return errors.New("that text is empty")
	}
	if isPlain(c.file) && strings.HasPrefix(text, "['") {
		return errors.New("that text is a list in code, not one item a line")
	}
	if !c.strict && !isProse(c.file) {
		// A program can print a text without holding it whole.
		return nil
	}
	return c.query.Unmet(text)
}

// tidy mends what a weak model gets wrong by habit, and ends the last line.
func (c newFileCheck) tidy(text string) string {
	if text = strings.TrimRight(text, "\n"); text == "" {
		return ""
	}
	if path.Base(c.file) == "Makefile" {
		return strings.ReplaceAll(text, "\n    ", "\n\t") + "\n"
	}
	if strings.HasSuffix(c.file, "ignore") {
		return asPatterns(text, c.order) + "\n"
	}
	if !isProse(c.file) {
		return text + "\n"
	}
	for _, quote := range []string{`"`, `'`} {
		if strings.Count(text, quote) == 2 && strings.HasPrefix(text, quote) && strings.HasSuffix(text, quote) {
			text = text[1 : len(text)-1]
		}
	}
	return asDictated(text, c.order) + "\n"
}

// asPatterns makes *.bak of a line .bak, where the task speaks of ".bak files".
func asPatterns(text, order string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		if line != "" && line == path.Ext(line) && (strings.Contains(order, line+" files") || strings.Contains(order, "*"+line)) && len(task.Names(line)) == 0 {
			lines[i] = "*" + line
		}
	}
	return strings.Join(lines, "\n")
}

// asDictated returns a text that is copied from the task without the capital or the full stop that the model gave it.
func asDictated(text, order string) string {
	for _, copied := range []string{text, strings.TrimSuffix(text, ".")} {
		if strings.Contains(order, copied) {
			return copied
		}
		if at := strings.Index(strings.ToLower(order), strings.ToLower(copied)); at >= 0 && len(strings.ToLower(order)) == len(order) && at+len(copied) <= len(order) {
			return order[at : at+len(copied)]
		}
	}
	return text
}
