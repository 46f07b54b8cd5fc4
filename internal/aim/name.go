package aim

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// A name is words in the forms in which they are compared.
type name struct {
	// words leaves out the light ones, and core the asides too, unless nothing would be left.
	all, words, core []word
	// spelt joins all as they are. key joins the stems of words, and coreKey those of core.
	spelt, key, coreKey string
}

func nameOf(all []word) name {
	n := name{all: all, spelt: glue(all, textOf)}
	// The last word is no article: "Plan A".
	n.words = without(all, func(w word) bool { return w.light && (w.symbol || w.to != all[len(all)-1].to) })
	n.core = without(n.words, func(w word) bool { return w.aside })
	n.key = n.spelt
	if len(n.words) != len(all) || slices.ContainsFunc(all, func(w word) bool { return len(w.stem) != len(w.text) }) {
		n.key = glue(n.words, stemOf)
	}
	if n.coreKey = n.key; len(n.core) != len(n.words) {
		n.coreKey = glue(n.core, stemOf)
	}
	return n
}

// without never removes every word.
func without(words []word, drop func(word) bool) []word {
	if !slices.ContainsFunc(words, drop) {
		return words
	}
	if kept := slices.DeleteFunc(slices.Clone(words), drop); len(kept) > 0 {
		return kept
	}
	return words
}

// longestName is in bytes. It bounds the work on an element that holds a whole document.
const longestName = 400

// readName takes apart what an element is called.
func readName(source string, seen bool) name {
	source = source[:min(len(source), longestName)]
	shortcut := shortcutAt(source)
	words := split(source[:shortcut])
	for _, w := range split(source[shortcut:]) {
		w.from, w.to, w.aside = w.from+shortcut, w.to+shortcut, true
		words = append(words, w)
	}
	if open := strings.IndexAny(source, "([（"); open > 0 {
		end := len(source)
		if i := strings.IndexAny(source[open:], ")]）"); i >= 0 {
			end = open + i
		}
		for i, w := range words {
			words[i].aside = w.aside || w.from > open && w.to <= end && !qualifiers.has(w.text)
		}
	}
	if last := len(words) - 1; seen && last > 0 {
		// OCR reads the icon before a caption, and the arrow after it, as letters.
		words[0].aside = words[0].aside || stray(words[0]) && words[0].to < words[1].from && source[words[0].to] != '-'
		words[last].aside = words[last].aside || words[last].text == "v"
	}
	return nameOf(words)
}

func stray(w word) bool {
	first, _ := utf8.DecodeRuneInString(w.text)
	switch utf8.RuneCountInString(w.text) {
	case 1:
		return !ideographic(first)
	case 2:
		return !ideographic(first) && !shortWords.has(w.text) && !isDigit(w.text[0])
	}
	return false
}

// shortcutAt returns where the keys begin that a menu shows after a name, or the length.
func shortcutAt(source string) int {
	at := len(source)
	if i := strings.IndexAny(source, "\t⌘⌥⇧⌃"); i > 0 {
		at = i
	}
	if strings.Contains(source, "+") {
		for _, key := range [...]string{"Ctrl+", "Control+", "Alt+", "Shift+", "Cmd+", "Super+", "Meta+", "Strg+", "ctrl+", "CTRL+"} {
			if i := strings.Index(source, key); i >= 0 {
				at = min(at, i)
			}
		}
	}
	if i := strings.LastIndex(source, " F"); i > 0 && len(source)-i <= len(" F12") && len(source)-i > 2 && strings.Trim(source[i+2:], "0123456789") == "" {
		at = min(at, i)
	}
	if at == 0 {
		return len(source)
	}
	return at
}
