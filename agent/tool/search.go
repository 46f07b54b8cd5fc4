package tool

import (
	"cmp"
	"math"
	"slices"

	"github.com/kljensen/snowball/english"
)

// Search returns up to n tools that fit the query, best first. A tool that
// shares no word with the query is left out.
func (r *Registry) Search(query string, n int) []*Tool {
	scores := r.index().score(query)
	var found []int
	for i, score := range scores {
		if r.tools[i].Name == query {
			scores[i], score = math.Inf(1), math.Inf(1)
		}
		if score > 0 {
			found = append(found, i)
		}
	}
	slices.SortStableFunc(found, func(a, b int) int { return cmp.Compare(scores[b], scores[a]) })
	tools := make([]*Tool, max(0, min(n, len(found))))
	for i := range tools {
		tools[i] = r.tools[found[i]]
	}
	return tools
}

// The usual BM25 constants.
const (
	saturation   = 1.2
	lengthWeight = 0.75
)

// An index ranks tools by BM25F: a word counts most in the name and least in the arguments.
type index struct {
	size int
	// frequency holds each term's weighted count in each tool that has it.
	frequency map[string]map[int]float64
}

func newIndex(tools []*Tool) *index {
	x := &index{size: len(tools), frequency: map[string]map[int]float64{}}
	x.addField(tools, 3, func(t *Tool) string { return t.Name })
	x.addField(tools, 2, func(t *Tool) string { return t.Keywords })
	x.addField(tools, 1.5, func(t *Tool) string { return t.Doc })
	x.addField(tools, 1, func(t *Tool) string { return paramText(t.Params) })
	return x
}

func (x *index) addField(tools []*Tool, weight float64, field func(*Tool) string) {
	all, total, filled := make([][]string, len(tools)), 0, 0
	for i, t := range tools {
		if all[i] = terms(field(t)); len(all[i]) > 0 {
			total, filled = total+len(all[i]), filled+1
		}
	}
	for i, own := range all {
		for _, term := range own {
			if x.frequency[term] == nil {
				x.frequency[term] = map[int]float64{}
			}
			relativeLength := float64(len(own)*filled) / float64(total)
			x.frequency[term][i] += weight / (1 - lengthWeight + lengthWeight*relativeLength)
		}
	}
}

func (x *index) score(query string) []float64 {
	scores := make([]float64, x.size)
	for _, term := range slices.Compact(slices.Sorted(slices.Values(terms(query)))) {
		holders := float64(len(x.frequency[term]))
		rarity := math.Log(1 + (float64(x.size)-holders+0.5)/(holders+0.5))
		for i, frequency := range x.frequency[term] {
			scores[i] += rarity * frequency / (saturation + frequency)
		}
	}
	return scores
}

func paramText(params []Param) string {
	var out []byte
	for _, p := range params {
		for _, part := range append([]string{p.Name, p.Doc, paramText(p.Fields)}, p.Enum...) {
			out = append(append(out, part...), ' ')
		}
		if p.Items != nil {
			out = append(out, paramText([]Param{*p.Items})...)
		}
	}
	return string(out)
}

func terms(s string) []string {
	var stems []string
	for _, word := range words(s) {
		if !english.IsStopWord(word) {
			stems = append(stems, english.Stem(word, true))
		}
	}
	return stems
}
