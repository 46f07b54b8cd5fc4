package aim

import (
	"context"
	"slices"
	"strings"
)

const (
	// sameMeaning is the least cosine at which two names are taken for one, and meaningLead its least lead over any other.
	sameMeaning = 0.82
	meaningLead = 0.1
	// The Embedder's time grows with these.
	mostEmbedded    = 300
	longestEmbedded = 12
)

// learnMeanings reports whether the Embedder answered.
func (s *search) learnMeanings(ctx context.Context, embed Embedder) bool {
	var texts []string
	listed := map[string]bool{}
	add := func(words []word) {
		if text := spaced(words); text != "" && !listed[text] && len(texts) < mostEmbedded {
			listed[text], texts = true, append(texts, text)
		}
	}
	add(s.words)
	for _, r := range s.readings {
		if len(texts) < mostEmbedded/10 {
			add(r.name)
		}
	}
	asked := len(texts)
	// If there are too many, controls come before text, and what is hidden last.
	for _, turn := range []func(*Element) bool{
		func(e *Element) bool { return !hidden(e) && e.Role != Text && e.Role != Item },
		func(e *Element) bool { return !hidden(e) },
		hidden,
	} {
		for i := range s.captions {
			if c := &s.captions[i]; turn(&s.elements[c.element]) && len(c.core) <= longestEmbedded && (c.source != fromValue || s.elements[c.element].Role != Field || s.elements[c.element].Seen) {
				add(c.core)
			}
		}
	}
	if asked == 0 || len(s.captions) == 0 {
		return false
	}
	vectors, err := embed(ctx, texts)
	if err != nil || len(vectors) != len(texts) {
		return false
	}
	s.sense = make(map[string][]float32, len(texts))
	for i, text := range texts {
		s.sense[text] = vectors[i]
	}
	clear(s.fitted)
	clear(s.anchored)
	return true
}

// cosines returns how near each caption is to the words, or nil if those were not embedded.
func (s *search) cosines(words []word) []float64 {
	want := s.sense[spaced(words)]
	if want == nil {
		return nil
	}
	cosines := make([]float64, len(s.captions))
	for i := range s.captions {
		if have := s.sense[spaced(s.captions[i].core)]; len(have) == len(want) {
			for j := range have {
				cosines[i] += float64(have[j] * want[j])
			}
		}
	}
	return cosines
}

// fitsInMeaning returns the captions of the one name that means the same, if there is one.
func (s *search) fitsInMeaning(want name) (fits []fit) {
	cosines := s.cosines(want.all)
	if len(cosines) == 0 {
		return nil
	}
	most := slices.Max(cosines)
	best := &s.captions[slices.Index(cosines, most)]
	if most < sameMeaning || conflict(want.words, best.core) {
		return nil
	}
	for i := range s.captions {
		if c := &s.captions[i]; c.coreKey == best.coreKey {
			fits = append(fits, fit{caption: c, score: meant})
		} else if cosines[i] > most-meaningLead {
			return nil
		}
	}
	return fits
}

// conflict reports whether two names differ in a way that embeddings make little of.
func conflict(a, b []word) bool {
	onlyA, onlyB := lacking(a, b), lacking(b, a)
	// One says more than the other, or the same words in another order: "Print" and "Print Preview".
	if len(onlyA) == 0 || len(onlyB) == 0 {
		return true
	}
	return contrary(onlyA, onlyB) || slices.ContainsFunc(slices.Concat(onlyA, onlyB), func(w word) bool {
		return w.symbol || len(w.text) == 1 || hasDigit(w.text) || qualifiers.has(w.text) || strings.HasPrefix(w.text, "un")
	}) || tenses(onlyA[0].text, onlyB[0].text)
}

// tenses reports whether one is a command and the other its result: "Archive" and "Archived".
func tenses(a, b string) bool { return a+"d" == b || a+"ed" == b || b+"d" == a || b+"ed" == a }

// lacking returns the words of a that b does not have.
func lacking(a, b []word) []word {
	return slices.DeleteFunc(slices.Clone(a), func(w word) bool { return holdsStem(b, w.stem) })
}

func contrary(a, b []word) bool {
	return slices.ContainsFunc(a, func(x word) bool {
		return slices.ContainsFunc(b, func(y word) bool { return opposed(x.stem, y.stem) })
	})
}
