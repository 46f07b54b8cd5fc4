package memory

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/oa/oa/agent/recall/words"
)

// rank returns the facts that share a keyword with a text, by BM25 times their strength.
func (l *library) rank(text string, now time.Time) []fact {
	scores := l.bm25(words.Distinct(words.Keywords(text)))
	found := slices.DeleteFunc(slices.Clone(l.facts), func(f fact) bool { return scores[f.document] == 0 })
	sortBy(found, func(f fact) float64 { return scores[f.document] * f.strength(now) })
	return found
}

func (l *library) bm25(keywords []string) map[*document]float64 {
	total := 0
	for _, f := range l.facts {
		total += len(f.keywords) + 1
	}
	scores := map[*document]float64{}
	for _, keyword := range keywords {
		var holders []*document
		for _, f := range l.facts {
			if f.counts[keyword] > 0 {
				holders = append(holders, f.document)
			}
		}
		// This form stays above 0 when most facts have the word, as they do in a small memory.
		rarity := math.Log(1 + (float64(len(l.facts)-len(holders))+0.5)/(float64(len(holders))+0.5))
		for _, d := range holders {
			scores[d] += rarity * words.BM25(d.counts[keyword], float64((len(d.keywords)+1)*len(l.facts))/float64(total))
		}
	}
	return scores
}

// strongest returns all facts, the most recent and most used first.
func (l *library) strongest(now time.Time) []fact {
	facts := slices.Clone(l.facts)
	sortBy(facts, func(f fact) float64 { return f.strength(now) })
	return facts
}

func sortBy(facts []fact, worth func(fact) float64) {
	worths := make(map[*document]float64, len(facts))
	for _, f := range facts {
		worths[f.document] = worth(f)
	}
	slices.SortStableFunc(facts, func(a, b fact) int { return cmp.Compare(worths[b.document], worths[a.document]) })
}

// shared counts those of some distinct keywords that the fact has.
func (d *document) shared(keywords []string) (count int) {
	for _, keyword := range keywords {
		count += min(d.counts[keyword], 1)
	}
	return count
}

// bearing runs from 0 to 1: the shared keywords, as a share of the task's or the fact's, whichever are fewer.
func (d *document) bearing(keywords []string) float64 {
	return float64(d.shared(keywords)) / float64(max(min(len(keywords), len(d.counts)), 1))
}

// relevantFrom is the bearing at which a fact counts as relevant.
const relevantFrom = 0.3
