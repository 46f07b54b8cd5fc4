package aim

import (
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
	all := s.misplaced
	for i := range all {
		all[i].Score, all[i].Exact = all[i].Score*leastSure*0.99, false
	}
	if !s.settled {
		all = nil
	}
	want := nameOf(s.words).words
	weights := weigh(want)
	cosines := s.cosines(s.words)
	likeness := map[string][]float64{}
	for i := range s.captions {
		c := &s.captions[i]
		score := overlap(want, weights, c.core, likeness)
		if cosines != nil {
			score = score*(1-meaningShare) + max(cosines[i], 0)*meaningShare
		}
		index := c.element
		if hidden(&s.elements[index]) {
			score *= 0.9
		}
		all = append(all, candidate{Match: Match{Index: index, Box: s.elements[index].Box, Score: score * leastSure * 0.9}})
	}
	for i := range s.elements {
		if unnamed(&s.elements[i]) {
			all = append(all, candidate{Match: Match{Index: i, Box: s.elements[i].Box}})
		}
	}
	all = merge(all)
	for _, c := range all[:min(len(all), mostNearest)] {
		matches = append(matches, c.Match)
	}
	return matches
}

func weigh(words []word) []float64 {
	verb := max(clickVerbs.prefix(words), reachVerbs.prefix(words), toggleVerbs.prefix(words), intentVerbs.prefix(words))
	weights := make([]float64, len(words))
	for i, w := range words {
		weights[i] = 1
		if !w.quoted && (i < verb || fillers.has(w.text) || classNouns.has(w.stem) || kindOf(words[i:i+1]) != nil) {
			weights[i] = minorWeight
		}
	}
	return weights
}

// overlap runs from 0 to 1. likeness remembers how like each of the wanted words a word is.
func overlap(want []word, weights []float64, have []word, likeness map[string][]float64) float64 {
	var buffer [longestPhrase]float64
	covered := buffer[:min(len(want), longestPhrase)]
	explained := 0.0
	for _, h := range have {
		row, done := likeness[h.stem]
		if !done {
			row = make([]float64, len(covered))
			for i := range row {
				row[i] = resemblance(want[i].stem, h.stem)
			}
			likeness[h.stem] = row
		}
		most := 0.0
		for i, like := range row {
			covered[i], most = max(covered[i], like), max(most, like)
		}
		explained += most
	}
	sum, total := 0.0, 0.0
	for i, like := range covered {
		sum, total = sum+like*weights[i], total+weights[i]
	}
	if sum == 0 {
		return 0
	}
	return sum / total * (phraseShare + (1-phraseShare)*explained/float64(len(have)))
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
