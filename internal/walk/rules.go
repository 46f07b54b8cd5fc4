package walk

import (
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// A scope turns a path below the walk's root into one below an ignore file's folder.
type scope struct {
	// lead is the way down to the root from a file above it.
	lead string
	// trim is the length of the way down from the root to a file below it.
	trim int
}

// A ruleSet is one ignore file, and overrides those that it is chained to. Nil has no rules.
type ruleSet struct {
	scope
	rules []rule
	outer *ruleSet
}

// with adds the rules of a file, if there is one.
func (s *ruleSet) with(file string, at scope) *ruleSet {
	var rules []rule
	for line := range strings.Lines(readSmall(file)) {
		if r, ok := parseRule(line); ok {
			rules = append(rules, r)
		}
	}
	if len(rules) == 0 {
		return s
	}
	slices.Reverse(rules) // The last rule that matches decides.
	return &ruleSet{at, rules, s}
}

func (s *ruleSet) ignores(path, name string, isDir bool) bool {
	for ; s != nil; s = s.outer {
		rel := s.lead + path[s.trim:]
		for i := range s.rules {
			r, subject := &s.rules[i], name
			if r.anchored {
				subject = rel
			}
			if (isDir || !r.dirOnly) && r.matches(subject) {
				return !r.negated
			}
		}
	}
	return false
}

type rule struct {
	// head and tail are the plain text at the pattern's ends. They reject
	// nearly every name before the glob is tried.
	head, tail string
	// glob is empty when head is the whole pattern.
	glob                       string
	negated, dirOnly, anchored bool
}

func (r *rule) matches(subject string) bool {
	if r.glob == "" {
		return subject == r.head
	}
	return strings.HasSuffix(subject, r.tail) && strings.HasPrefix(subject, r.head) && doublestar.MatchUnvalidated(r.glob, subject)
}

func parseRule(line string) (r rule, ok bool) {
	line = strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r")
	pattern := strings.TrimRight(line, " ")
	if escapes := len(pattern) - len(strings.TrimRight(pattern, `\`)); escapes%2 == 1 && pattern != line {
		pattern += " "
	}
	if strings.HasPrefix(pattern, "#") {
		return r, false
	}
	pattern, r.negated = strings.CutPrefix(pattern, "!")
	pattern, r.dirOnly = strings.CutSuffix(pattern, "/")
	r.anchored = strings.Contains(pattern, "/")
	pattern = strings.TrimPrefix(pattern, "/")

	const special = `*?[]\`
	first := strings.IndexAny(pattern, special)
	if first < 0 {
		r.head = pattern
		return r, pattern != ""
	}
	r.head = pattern[:first]
	// The slash after ** may match nothing.
	r.tail = strings.TrimPrefix(pattern[strings.LastIndexAny(pattern, special)+1:], "/")
	r.glob = toGlob(pattern)
	return r, doublestar.ValidatePattern(r.glob)
}

// toGlob bridges the differences between git's patterns and doublestar's: git
// has named classes and no braces, and its "a/**" does not match "a".
func toGlob(pattern string) string {
	if strings.ContainsAny(pattern, "[]{}") {
		pattern = strings.NewReplacer(
			`\\`, `\\`, `\[`, `\[`, `\]`, `\]`, `\{`, `\{`, `\}`, `\}`, "{", `\{`, "}", `\}`,
			"[]", `[\]`, "[!]", `[!\]`, "[^]", `[^\]`,
			"[:alnum:]", "0-9A-Za-z", "[:alpha:]", "A-Za-z", "[:digit:]", "0-9", "[:xdigit:]", "0-9A-Fa-f",
			"[:lower:]", "a-z", "[:upper:]", "A-Z", "[:blank:]", " \t", "[:space:]", " \t-\r",
			"[:punct:]", "\\!-.:-@\\[-`\\{-~", "[:cntrl:]", "\x01-\x1f\x7f", "[:graph:]", `\!-.0-~`, "[:print:]", " -.0-~",
		).Replace(pattern)
	}
	if strings.HasSuffix(pattern, "/**") {
		pattern += "/*"
	}
	return pattern
}
