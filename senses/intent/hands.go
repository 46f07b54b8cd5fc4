package intent

import (
	"slices"
	"strings"
)

// longestTarget is in words.
const longestTarget = 9

// handOrder reads "click the Save button", "press control S" and "dictate Dear Sir".
func handOrder(text string, words []word) (Order, bool) {
	for _, verb := range []struct {
		said    phrases
		command string
	}{
		{"double click", "/click --double "}, {"right click", "/click --right "}, {"middle click", "/click --middle "},
		{"click, left click, clique", "/click "}, {"press", "/press "},
	} {
		n := verb.said.prefix(words)
		target := phrases("on").skip(words[n:])
		// "Click handlers are slow" and "click Save and then close it" are for the model.
		sentence := slices.ContainsFunc(target, func(w word) bool {
			return phrases("then, and, with, is, isnt, are, arent, was, were, does, doesnt, should, need, needs, if, when, until").has(w)
		})
		if n > 0 && len(target) > 0 && len(target) <= longestTarget && !sentence {
			return Order{Kind: Hand, Text: verb.command + bare(strings.TrimLeft(text[words[len(words)-len(target)-1].end:], "-."))}, true
		}
	}
	if phrases("dictate").has(words[0]) {
		return Order{Kind: Dictate, Text: strings.TrimLeft(text[words[0].end:], stops+pauses+" ")}, true
	}
	return Order{}, false
}

// Dictated reads an utterance during dictation, where nearly all is Words to be typed, as they were said.
func Dictated(text string) Order {
	const shortOrder = 4
	text = strings.TrimSpace(text)
	words := split(text)
	switch order := Parse(text, nil); {
	case phrases("new line, next line").has(words...):
		return Order{Kind: Words, Text: "\n"}
	case phrases("new paragraph, next paragraph").has(words...):
		return Order{Kind: Words, Text: "\n\n"}
	case order.Kind == EndDictation, order.Kind == Scratch, order.Kind == Sleep, order.Kind == Stop,
		order.Kind == Slash && order.Text == "/listen stop", order.Kind == Hand && len(words) <= shortOrder && !prose(words):
		return order
	}
	return Order{Kind: Words, Text: resolveSpelling(text)}
}

// prose reports whether words that begin with "press" name no key or button, as "Press release".
func prose(words []word) bool {
	const keys phrases = "enter, return, tab, escape, backspace, delete, space, up, down, left, right, home, end, control, ctrl, alt, shift, command, key, button"
	return phrases("press").has(words[0]) && !slices.ContainsFunc(words, func(w word) bool { return keys.has(w) })
}
