package main

import (
	"regexp"
	"slices"
	"strings"
)

// A tree is the lines of one of Playwright's snapshots.
type tree []string

// An element is known by its role and name too, since another page uses the same references.
type element struct{ label, ref string }

var elementLine = regexp.MustCompile(`- '?([^\[]*).*?\[ref=(\w+)\]`)

func newTree(text string) tree { return strings.Split(text, "\n") }

func (t tree) bytes() int { return len(strings.Join(t, "\n")) }

func (t tree) note(known map[element]bool) {
	for _, line := range t {
		if e, has := elementOn(line); has {
			known[e] = true
		}
	}
}

// line returns that of the last landmark, each being sought below the one before, or -1.
func (t tree) line(landmarks []string) int {
	at := -1
	for _, landmark := range landmarks {
		next := slices.IndexFunc(t[at+1:], func(line string) bool { return strings.Contains(line, landmark) })
		if next < 0 {
			return -1
		}
		at += 1 + next
	}
	return at
}

// find takes the parent of a bare text, which has no reference of its own.
func (t tree) find(landmarks []string) (element, bool) {
	at := t.line(landmarks)
	if at < 0 {
		return element{}, false
	}
	if strings.Contains(t[at], "- text:") {
		at = t.parent(at)
	}
	return elementOn(t[at])
}

// parent returns 0 for a line that has none.
func (t tree) parent(of int) int {
	at := of
	for at > 0 && indent(t[at]) >= indent(t[of]) {
		at--
	}
	return at
}

// partNamedIn returns the smallest part around the landmarks' element whose reference text has, or else the whole.
func (t tree) partNamedIn(text string, landmarks []string) tree {
	for at := t.line(landmarks); at > 0; at = t.parent(at) {
		if e, has := elementOn(t[at]); has && strings.Contains(text, "[ref="+e.ref+"]") {
			depth := indent(t[at])
			part := tree{t[at][depth:]}
			for at++; at < len(t) && indent(t[at]) > depth; at++ {
				part = append(part, t[at][depth:])
			}
			return part
		}
	}
	return t
}

func indent(line string) int { return len(line) - len(strings.TrimLeft(line, " ")) }

// hasOptions tells a native select from a widget that must be opened.
func (t tree) hasOptions(landmarks []string) bool {
	at := t.line(landmarks)
	return at >= 0 && at+1 < len(t) && strings.Contains(t[at+1], "option ")
}

func elementOn(line string) (element, bool) {
	if match := elementLine.FindStringSubmatch(line); match != nil {
		return element{match[1], match[2]}, true
	}
	return element{}, false
}
