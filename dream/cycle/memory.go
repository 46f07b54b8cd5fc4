package cycle

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/oa/oa/dream/desk"
	"github.com/oa/oa/dream/proposal"
	"github.com/oa/oa/dream/shift"
)

const (
	// These bound one cycle: the memories that are compared, the pairs that are looked at, and those that the model is asked about.
	mostFacts     = 500
	mostPairs     = 20
	mostPairsAsks = 4
	// alike is the least likeness at which two memories may be one.
	alike = 0.6
)

// A dream changes the memory under two sources, so that the owner's words stay apart from a model's guesses.
func mergeSource(id int64) string { return fmt.Sprint("dream-", id) }
func guessSource(id int64) string { return mergeSource(id) + "-notes" }

// inOwnersWords reports whether a memory is the owner's, or a merge of such.
func inOwnersWords(f desk.Fact) bool {
	number, ok := strings.CutPrefix(f.Source, "dream-")
	return f.Source == "" || ok && strings.Trim(number, "0123456789") == ""
}

// A pair is two memories that may say the same. The first is the older.
type pair struct {
	Facts [2]desk.Fact `json:"facts"`
	// Twins is set when they differ in nothing that a reader would notice.
	Twins bool `json:"twins,omitempty"`
}

func (p pair) key() string {
	return digest(slices.Sorted(slices.Values([]string{p.Facts[0].Text, p.Facts[1].Text}))...) + digest(min(p.Facts[0].Topic, p.Facts[1].Topic), max(p.Facts[0].Topic, p.Facts[1].Topic))
}

// consolidate merges duplicates. No model words the result, so a wrong verdict puts two notes under one topic and loses neither.
func (c *round) consolidate(r *shift.Run) error {
	pairs, err := shift.Step(r, "pairs", func(context.Context) ([]pair, error) {
		facts, err := c.Desk.Facts(c.maker)
		seen, seenErr := c.seen(c.maker.Project)
		return pairsOf(facts, seen), cmp.Or(err, seenErr)
	})
	// A pair that cannot be merged must not hold up the others.
	for i := 0; !shift.Halted(err); i++ {
		if err != nil {
			c.note("Some memories were not merged: " + err.Error())
		}
		if i == len(pairs) {
			return nil
		}
		err = c.weigh(r.In("pair %d", i+1), pairs[i])
	}
	return err
}

func (c *round) weigh(r *shift.Run, p pair) error {
	a, b, verdict := p.Facts[0], p.Facts[1], "same"
	if !p.Twins {
		text := fmt.Sprintf("Note 1, %s: %s\n\nNote 2, %s: %s", a.Topic, clip(a.Text, c.passageSize()), b.Topic, clip(b.Text, c.passageSize()))
		answer, _, err := ask[struct{ Verdict string }](c.dream, r, "memory", text, object("verdict", oneOf("same", "contradict", "different")))
		if verdict = answer.Verdict; verdict == "" {
			return err
		}
	}
	merged, err := shift.Step(r, "merge", func(context.Context) (merged bool, err error) {
		if verdict == "same" {
			if merged, err = c.merge(p); err != nil {
				return false, err
			}
		}
		// A merge that the owner takes back is thus never made again.
		return merged, c.settle(c.maker.Project, p.key())
	})
	if merged {
		c.merged++
		r.Say("Merged the memories %s and %s.", a.Topic, b.Topic)
	} else if verdict == "contradict" {
		c.note(fmt.Sprintf("The memories %s and %s may contradict each other. Both are as they were.", a.Topic, b.Topic))
	}
	return err
}

// merge leaves a pair alone if the owner has changed either meanwhile. It finishes one that a crash cut short.
func (c *round) merge(p pair) (bool, error) {
	facts, err := c.Desk.Facts(c.maker)
	if err != nil {
		return false, err
	}
	a, b, source := p.Facts[0], p.Facts[1], mergeSource(c.id)
	if !inOwnersWords(a) {
		source = guessSource(c.id)
	}
	into := desk.Fact{Topic: a.Topic, Text: union(a, b)}
	has := func(want desk.Fact) bool {
		return slices.ContainsFunc(facts, func(f desk.Fact) bool { return f.Topic == want.Topic && f.Text == want.Text })
	}
	if !has(b) || !has(a) && !has(into) {
		return slices.ContainsFunc(facts, func(f desk.Fact) bool { return f.Topic == a.Topic && f.Source == source }), nil
	}
	return true, c.Desk.Merge(c.maker, []string{a.Topic, b.Topic}, into, source)
}

// union has all that both say. A topic can be part of a fact, as "staging" is of "The port is 80", so the second's stays if it adds a word.
func union(a, b desk.Fact) string {
	text, topic := strings.TrimSpace(a.Text), proposal.TermsOf(b.Topic)
	known := proposal.TermsOf(a.Topic+" "+a.Text).Shared(topic) == len(topic) && digits(a.Topic) == digits(b.Topic)
	switch {
	case sameWords(a.Text, b.Text) && known:
		return text
	case sameWords(a.Text, b.Text):
		return text + "\n\nAlso noted as " + b.Topic + "."
	}
	return text + "\n\nAlso noted as " + b.Topic + ": " + strings.TrimSpace(b.Text)
}

func digits(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return r < '0' || r > '9' }), " ")
}

// sameWords passes over no more than the space around a text and its full stop.
func sameWords(a, b string) bool {
	return strings.TrimSuffix(strings.TrimSpace(a), ".") == strings.TrimSuffix(strings.TrimSpace(b), ".")
}

// pairsOf puts each memory into at most one pair, and never the owner's words with a model's.
func pairsOf(facts []desk.Fact, seen map[string]bool) (pairs []pair) {
	slices.SortStableFunc(facts, func(a, b desk.Fact) int {
		return cmp.Or(a.Changed.Compare(b.Changed), strings.Compare(a.Topic, b.Topic))
	})
	facts = facts[max(len(facts)-mostFacts, 0):]
	terms := make([]proposal.Terms, len(facts))
	for i, f := range facts {
		terms[i] = proposal.TermsOf(f.Text)
	}
	paired, asks := make([]bool, len(facts)), 0
	for i, a := range facts {
		for j := i + 1; j < len(facts) && !paired[i] && len(pairs) < mostPairs; j++ {
			p := pair{[2]desk.Fact{a, facts[j]}, sameWords(a.Text, facts[j].Text)}
			if paired[j] || inOwnersWords(a) != inOwnersWords(facts[j]) || !p.Twins && (asks == mostPairsAsks || terms[i].Likeness(terms[j]) < alike) || seen[p.key()] {
				continue
			}
			if paired[i], paired[j], pairs = true, true, append(pairs, p); !p.Twins {
				asks++
			}
		}
	}
	return pairs
}
