package editor

import (
	"slices"
	"strings"
)

// opaque stands for a chip or a secret.
const opaque = "\uFFFC"

// Same reports whether two drafts are one and the same, at no cost. Equal ones may not be.
func (d Draft) Same(other Draft) bool {
	return len(d) == len(other) && (len(d) == 0 || &d[0] == &other[0])
}

// signs returns the draft as others may see it, character by character, and the cell at which each begins.
// starts has one more element, for the end.
func (e *Editor) signs() (signs []string, starts []int) {
	hidden := e.hidden()
	offset, inSecret := 0, false
	for i, c := range e.draft {
		secret := covers(hidden, offset)
		offset += len(c.outline())
		switch {
		case !secret:
			signs, starts = append(signs, c.outline()), append(starts, i)
		case !inSecret:
			signs, starts = append(signs, opaque), append(starts, i)
		}
		inSecret = secret
	}
	return signs, append(starts, len(e.draft))
}

// Public returns the text with U+FFFC for each chip and each hidden span.
func (e *Editor) Public() string {
	signs, _ := e.signs()
	return strings.Join(signs, "")
}

func signsOf(text string) (signs []string) {
	for _, c := range Plain(text) {
		signs = append(signs, c.text)
	}
	return signs
}

// A change puts with in the place of the signs from one position up to another.
type change struct {
	from, to int
	with     []string
}

// between returns the one change that turns a into b.
func between(a, b []string) change {
	head, tail := 0, 0
	for head < min(len(a), len(b)) && a[head] == b[head] {
		head++
	}
	for tail < min(len(a), len(b))-head && a[len(a)-1-tail] == b[len(b)-1-tail] {
		tail++
	}
	return change{head, len(a) - tail, b[head : len(b)-tail]}
}

func blank(sign string) bool { return strings.TrimSpace(sign) == "" }

// inWords widens a change of text until it cuts no word.
func (c change) inWords(text []string) change {
	after := slices.Concat(text[:c.from], c.with, text[c.to:])
	cuts := func(signs []string, at int) bool {
		return at > 0 && at < len(signs) && !blank(signs[at-1]) && !blank(signs[at])
	}
	from, to, grown := c.from, c.to, len(after)-len(text)
	for cuts(text, from) || cuts(after, from) {
		from--
	}
	for cuts(text, to) || cuts(after, to+grown) {
		to++
	}
	return change{from, to, after[from : to+grown]}
}

// appended adds words to the end of text, with one space between.
func appended(text, words []string) change {
	for len(words) > 0 && words[0] == " " {
		words = words[1:]
	}
	if len(words) > 0 && len(text) > 0 && !blank(text[len(text)-1]) {
		words = slices.Concat([]string{" "}, words)
	}
	return change{len(text), len(text), words}
}

// onto carries a change of was over to what keys have made of was. Where the two clash, the words of both are kept.
func (c change) onto(was, is []string) change {
	if c.from == len(was) {
		return appended(is, c.with)
	}
	c = c.inWords(was)
	keys := between(was, is).inWords(was)
	switch grown := len(is) - len(was); {
	case c.to <= keys.from:
		return c
	case c.from >= keys.to:
		return change{c.from + grown, c.to + grown, c.with}
	}
	old := was[c.from:c.to]
	for at := len(is) - len(old); at >= 0 && len(old) > 0; at-- {
		found := change{at, at + len(old), c.with}
		if whole := (change{found.from, found.to, old}).inWords(is); slices.Equal(is[at:found.to], old) && len(whole.with) == len(old) {
			return found
		}
	}
	return appended(is, c.with)
}

// Revise makes the change that someone else has made to an earlier Public text. It touches no more than it must,
// so chips, secrets and the cursor stay, and one undo takes it back.
func (e *Editor) Revise(was, now string) {
	is, starts := e.signs()
	before := signsOf(was)
	c := between(before, signsOf(now))
	if was == now {
		return
	} else if !slices.Equal(before, is) {
		c = c.onto(before, is)
	}
	var kept []Draft
	for i := c.from; i < c.to; i++ {
		if is[i] == opaque {
			kept = append(kept, e.draft[starts[i]:starts[i+1]])
		}
	}
	var with Draft
	for _, sign := range c.with {
		if sign != opaque {
			with = append(with, Plain(sign)...)
		} else if len(kept) > 0 {
			with, kept = append(with, kept[0]...), kept[1:]
		}
	}
	from, to, at := starts[c.from], starts[c.to], e.at
	if slices.ContainsFunc(e.draft[from:to], func(c cell) bool { return c.pasted }) {
		// A pasted @ name must not come back as a typed one.
		with = with.Pasted()
	}
	if at >= to {
		at += len(with) - (to - from)
	} else {
		at = min(at, from+len(with))
	}
	e.replace(from, to, with)
	e.at = at
}
