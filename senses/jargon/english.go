package jargon

import (
	_ "embed"
	"strings"
	"sync"
)

//go:embed english.txt
var englishText string

// A class is a set of the lists in english.txt.
type class uint16

const (
	determiner class = 1 << iota
	pronoun
	preposition
	link
	slot
	pointer
	sequel
	aspect
	kind
	place
	verb
	mass
	everyday

	// grammar words hold a sentence together, and name nothing.
	grammar = determiner | pronoun | preposition | link
)

type lexicon struct {
	classes                map[string]class
	short, irregular       map[string]string
	initials               map[string]bool
	letters, numbers, tens []string
}

var english = sync.OnceValue(func() *lexicon {
	lists, name := map[string][]string{}, ""
	for line := range strings.Lines(englishText) {
		if line[0] == '[' {
			name = strings.Trim(line, "[]\r\n")
		} else if line[0] != '#' {
			lists[name] = append(lists[name], strings.Fields(line)...)
		}
	}
	pairs := func(name string) map[string]string {
		all := map[string]string{}
		for _, pair := range lists[name] {
			word, other, _ := strings.Cut(pair, "=")
			all[word] = other
		}
		return all
	}
	l := &lexicon{map[string]class{}, pairs("short"), pairs("irregular"), map[string]bool{}, lists["letters"], lists["numbers"], lists["tens"]}
	for i, name := range strings.Fields("determiners pronouns prepositions links slots pointers sequels aspects kinds places verbs masses everyday") {
		for _, word := range lists[name] {
			l.classes[word] |= 1<<i | everyday
		}
	}
	for _, word := range lists["initials"] {
		l.initials[word] = true
	}
	return l
})

// classOf takes a word in lower case.
func classOf(word string) class {
	classes := english().classes
	if c := classes[word]; c != 0 {
		return c
	}
	if word != "" && isDigit(word[0]) {
		return everyday
	}
	for _, ending := range [...]string{"s", "es", "ed", "ing", "er", "ers", "est", "ly"} {
		stem, ok := strings.CutSuffix(word, ending)
		if n := len(stem); ok && n > 2 && (classes[stem] != 0 || classes[stem+"e"] != 0 ||
			stem[n-1] == 'i' && classes[stem[:n-1]+"y"] != 0 || stem[n-1] == stem[n-2] && classes[stem[:n-1]] != 0) {
			return everyday
		}
	}
	return 0
}

// isEveryday reports whether text has none but everyday words.
func isEveryday(text string) bool {
	for _, word := range wordsOf(text) {
		if classOf(word) == 0 {
			return false
		}
	}
	return true
}
