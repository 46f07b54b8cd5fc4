package outline

import (
	"fmt"
	"slices"
	"strings"

	"github.com/oa/oa/internal/aim"
)

const (
	// longestOption is in bytes. An option that begins like another is given whole up to longestTwin.
	longestOption = 40
	longestTwin   = 120
)

// ListOptions names the first few, each so that it differs from all the others.
func ListOptions(options []*Node, most int) string {
	labels := make([]string, len(options))
	for i, option := range options {
		labels[i] = option.Content()
	}
	sorted := slices.Compact(slices.Sorted(slices.Values(labels)))
	var names []string
	for _, label := range labels[:min(len(labels), most)] {
		name := shorten(label, sorted)
		if strings.Contains(name, "|") {
			name = Quote(name)
		}
		names = append(names, name)
	}
	if len(options) > most {
		names = append(names, fmt.Sprintf("%d more", len(options)-most))
	}
	return strings.Join(names, "|")
}

// shorten cuts one of the sorted labels, but not before the word in which it parts from the rest.
func shorten(label string, sorted []string) string {
	shared := 0
	at, _ := slices.BinarySearch(sorted, label)
	for _, other := range sorted[max(at-1, 0):min(at+2, len(sorted))] {
		for other != label && shared < min(len(label), len(other)) && label[:shared+1] == other[:shared+1] {
			shared++
		}
	}
	switch {
	case shared < longestOption/2:
		return Clip(label, longestOption)
	case len(label) <= longestTwin:
		return label
	}
	from := strings.LastIndexByte(label[:shared], ' ') + 1
	if from <= longestOption {
		return Clip(label, shared+longestOption)
	}
	return Clip(label[:from], longestOption) + Clip(label[from:], shared-from+longestOption)
}

// Choose returns those of the options that a text names: exactly, by their value, in other case, as they were listed, or by whole words.
func Choose(options []*Node, text string) []*Node {
	words := wordsOf(text)
	for _, fits := range []func(label string, option *Node) bool{
		func(label string, _ *Node) bool { return label == tidy(text) },
		func(label string, _ *Node) bool { return strings.EqualFold(label, tidy(text)) },
		func(_ string, option *Node) bool {
			return option.Has("value") && strings.EqualFold(option.Attr("value"), text)
		},
		func(label string, _ *Node) bool { return shortenedTo(label, strings.Trim(text, `"`)) },
		func(label string, option *Node) bool {
			return len(words) > 0 && (slices.Equal(wordsOf(label), words) || slices.Equal(wordsOf(option.Name), words))
		},
		func(label string, _ *Node) bool { return containsWords(wordsOf(label), words) && !denies(label, words) },
	} {
		if found := slices.DeleteFunc(slices.Clone(options), func(o *Node) bool { return !fits(o.Content(), o) }); len(found) > 0 {
			return found
		}
	}
	return nil
}

// shortenedTo reports whether a text is the label with "…" for parts of it.
func shortenedTo(label, text string) bool {
	parts := strings.Split(text, "…")
	rest, ok := strings.CutPrefix(label, parts[0])
	for i := 1; ok && i < len(parts); i++ {
		_, rest, ok = strings.Cut(rest, parts[i])
	}
	return ok && len(parts) > 1 && parts[0] != "" && (rest == "" || strings.HasSuffix(text, "…"))
}

// denies reports whether a label has a negation before the words, as "Not insured" has before "insured".
func denies(label string, words []string) bool {
	if slices.ContainsFunc(words, func(w string) bool { return negations.has(aim.Term{Text: w, Stem: w}) }) {
		return false
	}
	all := wordsOf(strings.NewReplacer("n't", " not", "n’t", " not", "No.", "").Replace(label))
	for i, w := range all {
		if negations.has(aim.Term{Text: w, Stem: w}) && containsWords(all[i+1:], words) {
			return !containsWords(all[:i], words)
		}
	}
	return false
}
