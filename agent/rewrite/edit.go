package rewrite

import (
	"encoding/json"
	"errors"
	"fmt"
	"go/parser"
	"go/token"
	"path"
	"slices"
	"strings"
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

// spread finishes a rename. Where the model swapped one word of the task for
// another, the swap is made in the whole file, of which the model saw only a part.
func spread(before, after document, query Query) document {
	was, is := changed(before, after)
	if was.len() != is.len() {
		return after
	}
	for at := was.start; at < was.end; at++ {
		from, to := difference(before[at], after[at])
		if query.terms["="+from] > 0 && query.terms["="+to] > 0 && swapWord(before[at], from, to) == after[at] {
			swapped := make(document, len(after))
			for i, line := range after {
				swapped[i] = swapWord(line, from, to)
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

func syntax(name, text string) error {
	switch path.Ext(name) {
	case ".json":
		return json.Unmarshal([]byte(text), new(json.RawMessage))
	case ".go":
		_, err := parser.ParseFile(token.NewFileSet(), "", text, parser.SkipObjectResolution)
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
