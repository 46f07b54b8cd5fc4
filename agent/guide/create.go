package guide

import (
	"encoding/json"
	"errors"
	"path"
	"strings"

	"github.com/oa/oa/agent/rewrite"
	"github.com/oa/oa/agent/task"
	"github.com/oa/oa/assets"
)

const (
	newFileTokens = 1500
	// askWhat stands in the place of a reply that was not used.
	askWhat = "What exactly should the file contain?"
	// triesForDoubts bounds what a doubt can cost, since it may be unfounded.
	triesForDoubts = 3
)

// A candidate is a usable text for a new file.
type candidate struct {
	text   string
	doubts []string
}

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
	if task.IsDocument(file) {
		return g.writeWorkbook(file)
	}
	sources := g.sources(file)
	query := rewrite.NewQuery(g.text)
	var fault error
	var doubted *candidate
	// Prose comes out cleanest as a forced string, and code as a code block.
	forced := isPlain(file)
	temperatures := []float64{0, 0, 0.6, 0.9}
	for i, temperature := range temperatures {
		check := newFileCheck{file, g.text, query, forced, i < 2}
		reply, err := g.Ask(g.newFileQuestion(check, sources, temperature, fault))
		if err != nil {
			return err
		}
		var content string
		if content, fault = check.content(reply); fault != nil {
			forced = !forced
			continue
		}
		c := candidate{content, doubts(file, g.text, content)}
		if doubted == nil || len(c.doubts) < len(doubted.doubts) {
			doubted = &c
		}
		if len(c.doubts) == 0 || i >= triesForDoubts-1 {
			break
		}
		fault, forced = errors.New("that text "+strings.Join(c.doubts, " and ")), isPlain(file) && !forced
	}
	if doubted != nil {
		return g.writeBest(file, *doubted)
	}
	return giveUpf("the model gave no usable text for %s in %d tries (the last time, %v), so nothing was written; "+
		"say more exactly what it should hold, or choose a larger model", file, len(temperatures), fault)
}

// writeBest tells the user of any doubt that is left.
func (g *guide) writeBest(file string, c candidate) error {
	err := g.apply("file_write", encode(writeArgs{file, c.text}), rewrite.Fence(file, c.text))
	if err == nil && len(c.doubts) > 0 {
		g.report = append(g.report, "Check "+file+": it "+strings.Join(c.doubts, " and ")+".")
	}
	return err
}

// isPlain reports whether a file holds words, a list or a table, not code.
func isPlain(file string) bool {
	name := path.Base(file)
	return rewrite.Separator(file) != 0 || strings.HasPrefix(name, ".") && strings.Count(name, ".") == 1 || rewrite.Language(file) == "text" && !strings.HasSuffix(name, "file")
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
	case check.asString && rewrite.Separator(check.file) != 0:
		prompt, q.Schema = "guide-create-table", json.RawMessage(tableSchema)
	case check.asString && isIgnoreFile(check.file):
		prompt, q.Schema = "guide-create-patterns", json.RawMessage(patternsSchema)
	case check.asString && isList(check.file, check.order):
		prompt, q.Schema = "guide-create-lines", json.RawMessage(linesSchema)
	case check.asString:
		prompt, q.Schema = "guide-create-string", stringSchema("content")
	case rewrite.Language(check.file) != "markdown":
		// In Markdown, a closing fence may belong to the text.
		q.Enough = func(reply string) bool {
			if inBlock(reply) || len(rewrite.Blocks(reply)) == 0 {
				return false
			}
			_, err := check.content(reply)
			return err == nil
		}
	}
	if fault != nil {
		q.Instead = askWhat
		sources = correction(fault) + repeated(g.text) + "\n\n"
	}
	q.Note = sources + assets.Prompt(prompt, "file", check.file, "language", rewrite.Language(check.file))
	return q
}
