package search

import (
	"fmt"
	"path"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/text/unicode/norm"
)

// A pattern is a regular expression with a quick test that rules most text out.
type pattern struct {
	*regexp.Regexp
	// needles holds strings of which every match contains one, or is nil.
	needles []string
	// fold is set when the needles are in lower case and the text must be too.
	fold bool
}

// compile falls back on plain text, and then reports false.
func compile(text string, ignoreCase bool) (p *pattern, isRegexp bool) {
	flags := ""
	if ignoreCase {
		flags = "(?i)"
	}
	re, err := regexp.Compile(flags + text)
	if err != nil {
		re = regexp.MustCompile(flags + regexp.QuoteMeta(strings.ToValidUTF8(text, "\ufffd")))
	}
	p = &pattern{Regexp: re}
	if tree, err := syntax.Parse(re.String(), syntax.Perl); err == nil {
		p.needles = p.required(tree)
	}
	for i, needle := range p.needles {
		if p.fold {
			p.needles[i] = strings.ToLower(needle)
		}
	}
	return p, err == nil
}

func (p *pattern) required(re *syntax.Regexp) (needles []string) {
	switch re.Op {
	case syntax.OpLiteral:
		text, fold := string(re.Rune), re.Flags&syntax.FoldCase != 0
		// Beyond ASCII, folding and lowering differ.
		if fold && utf8.RuneCountInString(text) != len(text) {
			return nil
		}
		p.fold = p.fold || fold
		return []string{text}
	case syntax.OpCapture, syntax.OpPlus:
		return p.required(re.Sub[0])
	case syntax.OpConcat:
		for _, sub := range re.Sub {
			if found := p.required(sub); shortest(found) > shortest(needles) {
				needles = found
			}
		}
	case syntax.OpAlternate:
		for _, sub := range re.Sub {
			found := p.required(sub)
			if found == nil {
				return nil
			}
			needles = append(needles, found...)
		}
	}
	return needles
}

func shortest(needles []string) int {
	if needles == nil {
		return 0
	}
	return len(slices.MinFunc(needles, func(a, b string) int { return len(a) - len(b) }))
}

func (p *pattern) mayMatch(text string) bool {
	if p.needles == nil {
		return true
	}
	if p.fold {
		text = strings.ToLower(text)
	}
	return slices.ContainsFunc(p.needles, func(needle string) bool { return strings.Contains(text, needle) })
}

func (p *pattern) matches(line string) bool { return p.mayMatch(line) && p.MatchString(line) }

// compileGlob returns a test for relative paths. As in .gitignore, a glob with
// no slash applies to names at any depth, and a leading ! turns it round.
func compileGlob(glob string) (func(rel string) bool, error) {
	body, negated := strings.CutPrefix(glob, "!")
	anchored := strings.Contains(strings.TrimSuffix(body, "/"), "/")
	body = norm.NFC.String(strings.TrimSuffix(strings.TrimPrefix(body, "./"), "/"))
	// Web frameworks put brackets in file names, as in [id].tsx.
	literal := strings.NewReplacer("[", `\[`, "]", `\]`).Replace(body)
	if !doublestar.ValidatePattern(body) {
		return nil, fmt.Errorf("%q is not a valid glob; write one like *.py or src/**/*.{js,ts}", glob)
	}
	return func(rel string) bool {
		if !anchored {
			rel = path.Base(rel)
		}
		rel = norm.NFC.String(rel)
		return body == "" || (doublestar.MatchUnvalidated(body, rel) || literal != body && doublestar.MatchUnvalidated(literal, rel)) != negated
	}, nil
}
