package rewrite

import (
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"go/parser"
	"go/token"
	"path"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	shell "mvdan.cc/sh/v3/syntax"
)

// changed returns the lines of before and of after that differ, less all that both begin and end with.
func changed(before, after document) (was, is span) {
	start := 0
	for start < len(before) && start < len(after) && before[start] == after[start] {
		start++
	}
	was, is = span{start, len(before)}, span{start, len(after)}
	for was.len() > 0 && is.len() > 0 && before[was.end-1] == after[is.end-1] {
		was.end, is.end = was.end-1, is.end-1
	}
	return was, is
}

// editBetween returns the smallest edit of whole lines whose old text occurs once.
func editBetween(before, after document) Edit {
	was, is := changed(before, after)
	reach := was.len()
	// The last line end is left out of the match, since the file may have none.
	join := func(d document, s span) string { return strings.Join(d[s.start:s.end], "\n") }
	whole := join(before, span{0, len(before)})
	unique := func(text string) bool {
		return !blank(text) && strings.Index(whole, text) == strings.LastIndex(whole, text)
	}
	for was.len() < len(before) && (is.len() == 0 || !unique(join(before, was))) {
		if was.start > 0 {
			was.start, is.start = was.start-1, is.start-1
		}
		if was.end < len(before) {
			was.end, is.end = was.end+1, is.end+1
		}
	}
	return Edit{Old: join(before, was), New: join(after, is), Result: after.text(span{0, len(after)}), reach: reach}
}

// difference returns the words that only the old line has, and those that only the new one has.
func difference(was, is string) (gone, come string) {
	only := func(a, b []string) string {
		return strings.Join(slices.Compact(slices.DeleteFunc(slices.Clone(a), func(word string) bool { return slices.Contains(b, word) })), " ")
	}
	a, b := identifiers(was), identifiers(is)
	return only(a, b), only(b, a)
}

// spread finishes a rename. Once the model has shown the new name, the swap is made in all the
// file, of which it saw only a part, or in the one function that the task confines it to.
func (e Excerpt) spread(after document) document {
	was, is := changed(e.doc, after)
	if e.query.renamed == "" || was.len() != is.len() {
		return after
	}
	scope := span{0, len(after)}
	if opener := e.doc[e.unit.start]; e.doc.block(e.unit.start).len() > 1 && slices.ContainsFunc(identifiers(strings.Split(opener, "(")[0]), func(word string) bool {
		return word != e.query.renamed && e.query.terms["="+word] >= 1
	}) {
		scope = e.doc.block(e.unit.start)
	}
	for at := was.start; at < was.end; at++ {
		if from, to := difference(e.doc[at], after[at]); from == e.query.renamed && e.query.terms["="+to] > 0 {
			swapped := slices.Clone(e.doc)
			for i := scope.start; i < scope.end; i++ {
				swapped[i] = swapWord(swapped[i], from, to)
			}
			return swapped
		}
	}
	return after
}

func swapWord(line, from, to string) string {
	var out strings.Builder
	for line != "" {
		end := strings.IndexFunc(line, func(r rune) bool { return !isWordRune(r) })
		if end == 0 {
			end = strings.IndexFunc(line, isWordRune)
		}
		if end < 0 {
			end = len(line)
		}
		if line[:end] == from {
			out.WriteString(to)
		} else {
			out.WriteString(line[:end])
		}
		line = line[end:]
	}
	return out.String()
}

// Broken reports a syntax error that after has and before had not, as far as one can be told without the language's tools.
func Broken(name, before, after string) error {
	if err := syntax(name, after); err != nil && (before == "" || syntax(name, before) == nil) {
		return fmt.Errorf("that text is not valid %s: %w", Language(name), err)
	}
	return nil
}

// Separator returns what parts the cells of a file, or 0 if it is no table.
func Separator(name string) rune {
	return map[string]rune{"csv": ',', "tsv": '\t'}[Language(name)]
}

// isYAML wants only a key or an item, or nothing but comments. A parser would take prose for one long string.
func isYAML(text string) bool {
	return strings.Contains(text, ":") || strings.Contains(text, "- ") || !slices.ContainsFunc(strings.Split(text, "\n"), func(line string) bool {
		line = strings.TrimSpace(line)
		return line != "" && line != "---" && line[0] != '#'
	})
}

func syntax(name, text string) error {
	switch strings.ToLower(path.Ext(name)) {
	case ".yaml", ".yml":
		if !isYAML(text) {
			return errors.New("it has no key and no list item")
		}
	case ".json":
		return json.Unmarshal([]byte(text), new(json.RawMessage))
	case ".go":
		_, err := parser.ParseFile(token.NewFileSet(), "", text, parser.SkipObjectResolution)
		return err
	case ".toml":
		return toml.Unmarshal([]byte(text), new(struct{}))
	case ".csv", ".tsv":
		table := csv.NewReader(strings.NewReader(text))
		table.Comma = Separator(name)
		table.LazyQuotes = table.Comma == '\t'
		_, err := table.ReadAll()
		return err
	case ".sh", ".bash":
		_, err := shell.NewParser().Parse(strings.NewReader(text), "")
		return err
	case ".py", ".js", ".mjs", ".ts", ".c", ".cpp", ".h", ".java", ".rs", ".css":
		for _, brackets := range []string{"{}", "[]", "()"} {
			if strings.Count(text, brackets[:1]) != strings.Count(text, brackets[1:]) {
				return errors.New("its " + brackets + " do not pair up")
			}
		}
	}
	return nil
}
