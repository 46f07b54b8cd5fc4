package recall

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/oa/oa/agent/history"
	"github.com/oa/oa/agent/policy"
	"github.com/oa/oa/agent/recall/words"
)

const (
	quotedLines = 3
	quotedBytes = 240
)

// Quote returns the lines of a text that match best, in their order. The text's first line has the number first.
func Quote(text string, first int, terms []words.Term) []Line {
	lines := bestLines(text, first, terms)
	if len(lines) > 0 {
		return lines
	}
	// The phrase runs over the end of a line.
	var tokens []words.Term
	for _, term := range terms {
		for token := range strings.FieldsSeq(string(term[0])) {
			tokens = append(tokens, words.TermOf(token))
		}
	}
	return bestLines(text, first, tokens)
}

func bestLines(text string, first int, terms []words.Term) []Line {
	type match struct {
		Line
		stream words.Stream
	}
	var matches []match
	for i, line := range strings.Split(text, "\n") {
		if stream := words.Read(line); held(stream, terms) > 0 {
			matches = append(matches, match{Line{first + i, line}, stream})
		}
	}
	var lines []Line
	for unseen := slices.Clone(terms); len(matches) > 0 && len(lines) < quotedLines; {
		// A term that no quoted line shows yet is worth more than all the others.
		best, most := 0, 0
		for i, m := range matches {
			if worth := held(m.stream, unseen)*len(terms) + held(m.stream, terms); worth > most {
				best, most = i, worth
			}
		}
		m := matches[best]
		lines = append(lines, Line{m.Number, strings.ToValidUTF8(around(strings.TrimSpace(m.Text), terms), "\uFFFD")})
		unseen = slices.DeleteFunc(unseen, func(t words.Term) bool { return t.Count(m.stream) > 0 })
		matches = slices.Delete(matches, best, best+1)
	}
	slices.SortFunc(lines, func(a, b Line) int { return cmp.Compare(a.Number, b.Number) })
	return lines
}

func held(stream words.Stream, terms []words.Term) (count int) {
	for _, term := range terms {
		count += min(term.Count(stream), 1)
	}
	return count
}

// around cuts a long line to the stretch that holds the most terms, and of those the one that has them in its middle.
func around(line string, terms []words.Term) string {
	if len(line) <= quotedBytes {
		return line
	}
	const step = quotedBytes / 4
	cut := func(from, to int) string { return line[wordStart(line, from):wordStart(line, to)] }
	heldIn := func(from, to int) int { return held(words.Read(cut(from, to)), terms) }
	best, most := 0, -1
	for start := 0; start+quotedBytes-step < len(line); start += step {
		if count := 2*heldIn(start, start+quotedBytes) + heldIn(start+step, start+3*step); count > most {
			best, most = start, count
		}
	}
	quoted := strings.TrimSpace(cut(best, best+quotedBytes))
	if best > 0 {
		quoted = "…" + quoted
	}
	if best+quotedBytes < len(line) {
		quoted += "…"
	}
	return quoted
}

// wordStart moves an offset back to the start of its word, if that is near, and else of its character.
func wordStart(line string, at int) int {
	const near = 24
	if at >= len(line) {
		return len(line)
	}
	from := max(at-near, 0)
	if space := strings.LastIndexByte(line[from:at], ' '); space >= 0 {
		return from + space + 1
	}
	return history.Boundary(line, at)
}

// Where says in one line where a hit comes from.
func (h Hit) Where() string {
	who := h.Speaker
	switch {
	case h.Tool != "" && who == toolSpeaker:
		who = h.Tool + " output"
	case h.Tool != "":
		who = h.Tool + " call"
	}
	facts := []string{strings.TrimSpace(string(h.Source) + " " + h.Session + h.Topic)}
	if !h.Time.IsZero() {
		facts = append(facts, h.Time.Local().Format("2006-01-02 15:04"))
	}
	if h.Origin != string(policy.Terminal) {
		facts = append(facts, h.Origin)
	}
	facts = append(facts, who, h.Scope, h.ID, h.Path)
	if h.Partial {
		facts = append(facts, "some of the words")
	}
	return strings.Join(slices.DeleteFunc(facts, func(fact string) bool { return fact == "" }), " · ")
}

// Format returns hits as plain text, with the project of each conversation if withProject is set.
func Format(hits []Hit, withProject bool) string {
	blocks := make([]string, len(hits))
	for i, h := range hits {
		lines := []string{h.Where()}
		if withProject && h.Source != Memory {
			lines[0] += " · " + h.Project
		}
		for _, line := range h.Lines {
			lines = append(lines, fmt.Sprintf("%5d: %s", line.Number, line.Text))
		}
		blocks[i] = strings.Join(lines, "\n")
	}
	return strings.Join(blocks, "\n\n")
}
