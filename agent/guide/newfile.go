package guide

import (
	"cmp"
	"encoding/json"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/oa/oa/agent/rewrite"
)

// A newFileCheck judges the replies to one question.
type newFileCheck struct {
	file, order      string
	query            rewrite.Query
	asString, strict bool
}

func (c newFileCheck) content(reply string) (string, error) {
	texts, err := c.texts(reply)
	if err != nil {
		return "", err
	}
	fault := errNoBlock
	for _, text := range texts {
		text = tidy(c.file, c.order, text)
		if fault = cmp.Or(rewrite.Broken(c.file, "", text), c.unmet(text)); fault == nil {
			return text, nil
		}
	}
	return "", fault
}

// texts returns all in a reply that could be the file.
func (c newFileCheck) texts(reply string) ([]string, error) {
	if inBlock(reply) {
		// The model ended by itself with no closing fence, or with one for both a Markdown file and its last block.
		reply += "\n```"
	}
	if blocks := fileBlocks(reply, c.file); len(blocks) > 0 {
		return blocks, nil
	}
	if separator := rewrite.Separator(c.file); separator != 0 && c.asString {
		table, err := tableOf(reply, separator)
		return []string{table}, err
	}
	if lines := linesOf(reply); c.asString && len(lines) > 0 {
		return []string{strings.Join(lines, "\n")}, nil
	}
	if content, ok := stringOf(reply, "content"); ok && c.asString {
		return []string{content}, nil
	}
	if extension := path.Ext(c.file); extension == ".json" && json.Valid([]byte(reply)) || extension == ".go" && strings.HasPrefix(reply, "package ") {
		return []string{strings.TrimSpace(reply)}, nil
	}
	return nil, nil
}

func inBlock(reply string) bool { return strings.Count("\n"+reply, "\n```")%2 == 1 }

func (c newFileCheck) unmet(text string) error {
	if text == "" && !c.query.WantsEmpty() {
		return errors.New("that text is empty")
	}
	if bare := strings.TrimSpace(text); strings.Contains(text, askWhat) || bare == strings.TrimSpace(c.order) || bare == path.Base(c.file) && !isPlain(c.file) {
		return errors.New("that text is talk, not the file")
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

// Asked for a string, a weak model puts a list on one line, or says what the file is for. Patterns are bounded because it repeats them.
const (
	linesSchema    = `{"type":"object","properties":{"lines":{"type":"array","items":{"type":"string"},"minItems":1}},"required":["lines"]}`
	patternsSchema = `{"type":"object","properties":{"patterns":{"type":"array","items":{"type":"string"},"minItems":1,"maxItems":20}},"required":["patterns"]}`
)

func isIgnoreFile(file string) bool { return strings.HasSuffix(file, "ignore") }

func isList(file, order string) bool {
	says := func(cue string) bool { return strings.Contains(strings.ToLower(order), cue) }
	return strings.HasPrefix(path.Base(file), "requirements") ||
		slices.ContainsFunc([]string{"per line", "own line", "separate lines", "on each line", "one a line", "a new line"}, says)
}

// linesOf reads a reply in linesSchema or patternsSchema.
func linesOf(reply string) []string {
	var list struct{ Lines, Patterns []string }
	if json.Unmarshal([]byte(reply), &list) != nil {
		return nil
	}
	return append(list.Lines, list.Patterns...)
}
