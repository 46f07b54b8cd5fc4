package aim

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
)

// The weights by which the nearest are ranked.
const (
	meaningShare = 0.5
	// minorWeight is that of a verb, a role or a filler, where a word of the name itself has 1.
	minorWeight = 0.35
	// phraseShare is how much it counts to cover the phrase, against being covered by it.
	phraseShare = 0.65
)

// nearest ranks the elements when none fits, by the words that they share with the phrase and by meaning.
func (s *search) nearest() (matches []Match) {
	var all []candidate
	if s.settled {
		for _, c := range s.misplaced {
			c.Score, c.Exact = leastSure*(0.9+c.Score/20), false
			all = append(all, c)
		}
	}
	shared := s.newOverlap()
	cosines := s.cosines(s.words)
	for i := range s.captions {
		c := &s.captions[i]
		e := &s.elements[c.element]
		score, from, to := shared.with(c.core)
		if cosines != nil {
			score = score*(1-meaningShare) + max(cosines[i], 0)*meaningShare
		}
		if hidden(e) {
			score *= 0.9
		}
		m := Match{Index: c.element, Box: e.Box, Score: score * leastSure * 0.9}
		if to > from && e.Role == Text && c.source == fromName {
			// The line may run over several controls.
			m.Box = cmp.Or(boxOf(e, from, to), e.Box)
		}
		all = append(all, candidate{Match: m})
	}
	for i := range s.elements {
		if unnamed(&s.elements[i]) {
			all = append(all, candidate{Match: Match{Index: i, Box: s.elements[i].Box}})
		}
	}
	for _, c := range merge(all) {
		if s.elements[c.Index].Role == Text {
			if owner := s.labels.owner(c.Index); owner != nobody {
				c.Index, c.Box = owner, s.elements[owner].Box
			}
		}
		c.Match = s.labels.safest(c.Match)
		if !slices.ContainsFunc(matches, func(m Match) bool { return m.Index == c.Index }) {
			matches = append(matches, c.Match)
		}
		if len(matches) == mostNearest {
			break
		}
	}
	return matches
}

// An overlap measures what names share with a phrase.
type overlap struct {
	// weights has one for each word of the phrase, and they add up to 1.
	weights []float64
	// likeness says of each stem in the scene how like each word of the phrase it is.
	likeness map[string][]float64
}

func (s *search) newOverlap() overlap {
	want := nameOf(s.words[:min(len(s.words), longestPhrase)]).words
	o := overlap{make([]float64, len(want)), map[string][]float64{}}
	uses := make([]float64, len(want))
	for i := range s.captions {
		for _, have := range s.captions[i].core {
			row, done := o.likeness[have.stem]
			for j := 0; !done && j < len(want); j++ {
				row = append(row, resemblance(want[j].stem, have.stem))
				o.likeness[have.stem] = row
			}
			for j, like := range row {
				uses[j] += like
			}
		}
	}
	verb := max(clickVerbs.prefix(want), reachVerbs.prefix(want), toggleVerbs.prefix(want), intentVerbs.prefix(want))
	total := 0.0
	for i, w := range want {
		// A word that is all over the screen says little.
		o.weights[i] = 1 / (1 + math.Log(max(uses[i], 1))/2)
		if !w.quoted && (i < verb || fillers.has(w.text) || classNouns.has(w.stem) || kindOf(want[i:i+1]) != nil) {
			o.weights[i] *= minorWeight
		}
		total += o.weights[i]
	}
	for i := range o.weights {
		o.weights[i] /= total
	}
	return o
}

// with returns a score from 0 to 1, and the bytes of the shared word that tells most.
func (o overlap) with(have []word) (score float64, from, to int) {
	var buffer [longestPhrase]float64
	covered := buffer[:len(o.weights)]
	explained, telling := 0.0, 0.0
	for _, h := range have {
		most := 0.0
		for i, like := range o.likeness[h.stem] {
			covered[i], most = max(covered[i], like), max(most, like)
			if like*o.weights[i] > telling {
				telling, from, to = like*o.weights[i], h.from, h.to
			}
		}
		explained += most
	}
	for i, like := range covered {
		score += like * o.weights[i]
	}
	return score * (phraseShare + (1-phraseShare)*explained/float64(len(have))), from, to
}

// resemblance runs from 0 to 1.
func resemblance(a, b string) float64 {
	if len(a) > len(b) {
		a, b = b, a
	}
	switch {
	case a == b:
		return 1
	case synonyms().together(a, b):
		return 0.7
	case len(a) < 3 || hasDigit(a) && hasDigit(b) && strings.Trim(a, "0123456789") == "" || opposed(a, b):
		return 0
	case len(a) > 3 && strings.Contains(b, a):
		return 0.5 + 0.4*float64(len(a))/float64(len(b))
	case len(b) > len(a)*3/2:
		return 0
	}
	if like := 1 - float64(levenshtein.ComputeDistance(a, b))/float64(max(utf8.RuneCountInString(a), utf8.RuneCountInString(b))); like >= 0.65 {
		return like
	}
	return 0
}
