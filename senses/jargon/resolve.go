package jargon

import (
	"cmp"
	"slices"
	"strings"
	"unique"

	"github.com/agnivade/levenshtein"
)

// longestName is in tokens. A long text is searched in overlapping stretches of twice as many.
const longestName = 12

// A match is a name that a span may stand for.
type match struct {
	span
	name *name
	// cost is how far the sounds differ, and weight is how much sound the name has.
	cost, weight int
}

// gain is what speaks for a match against its rivals: a long name explains more, if it fits.
func (m match) gain() int {
	gain := 2*m.weight - 5*m.cost
	if m.name.form == correction {
		gain += m.weight
	}
	if m.strandsVerb() {
		gain /= 2
	}
	return max(1, gain)
}

// Resolve puts names in place of their spoken forms. Language is the code of the text's, or "" if that is not known.
func (n *Names) Resolve(text, language string) string {
	k := n.now()
	if text == "" || k.isEmpty() {
		return text
	}
	inEnglish := language == "" || language == "en"
	resolved := k.resolve(text, inEnglish)
	// The recogniser may run a sentence's verb into the file that follows: "Formatmain.go".
	first, _, _ := strings.Cut(text, " ")
	if !inEnglish || !hasExtension(token{text: first}) || !strings.HasPrefix(resolved, first) || k.project.table.begins(lettersOf(first)) {
		return resolved
	}
	for size := len(first) - 1; size >= 4; size-- {
		if classOf(strings.ToLower(first[:size]))&slot != 0 {
			if parted := k.resolve(first[:size]+" "+text[size:], true); !strings.HasPrefix(parted, first[:size]+" "+first[size:]) ||
				k.project.table.begins(lettersOf(first[size:])) {
				return parted
			}
		}
	}
	return resolved
}

func (k known) resolve(text string, inEnglish bool) string {
	tokens := tokensOf(text)
	matches := slices.DeleteFunc(k.matches(tokens), func(m match) bool { return !m.meant(inEnglish) })
	var resolved strings.Builder
	at := 0
	for _, m := range k.choose(matches, len(tokens)) {
		resolved.WriteString(text[at:tokens[m.first].start] + m.name.text)
		at = tokens[m.end-1].end
	}
	return resolved.String() + text[at:]
}

// matches finds the names that spans spell, and those that they sound like.
func (k known) matches(tokens []token) (matches []match) {
	for _, t := range k.tables() {
		for first := range tokens {
			for end := first + 1; end <= min(len(tokens), first+2*longestName); end++ {
				s := span{tokens, first, end}
				letters := s.letters()
				if !t.begins(letters) {
					break
				}
				for rest := t.from(letters); letters != "" && len(rest) > 0 && rest[0].letters == letters; rest = rest[1:] {
					matches = append(matches, match{s, &rest[0], 0, weightOf(rest[0].sounds[0])})
				}
			}
		}
		for first := 0; first == 0 || first+longestName < len(tokens); first += longestName {
			matches = append(matches, t.alike(span{tokens, first, min(len(tokens), first+2*longestName)})...)
		}
	}
	return matches
}

// alike aligns the nearest names with a stretch, from the start of a token to the end of one.
func (t *table) alike(stretch span) (matches []match) {
	sound, blank := "", []route{}
	var ends []int
	for i, word := range stretch.words() {
		for j := range len(word.sound) {
			blank = append(blank, route{min(j, 1) * unreachable, stretch.first + i})
		}
		sound += word.sound
		ends = append(ends, len(sound))
	}
	blank = append(blank, route{cost: unreachable})
	row, drops := make([]route, len(blank)), dropsOf(sound)
	for _, n := range t.near(sound) {
		for _, want := range n.sounds {
			copy(row, blank)
			align(row, sound, drops, want)
			weight := weightOf(want)
			for i, end := range ends {
				m := match{span{stretch.tokens, row[end].from, stretch.first + i + 1}, n, row[end].cost, weight}
				if 2*m.cost > weight || m.first >= m.end || m.tokens[m.end-1].sound == "" {
					continue
				}
				// Spelling is a second opinion, since the sounds are only guessed from it. No sound is as sure as the very letters.
				const letter = 6
				spelt := letter * levenshtein.ComputeDistance(m.letters(), n.letters)
				if strings.ContainsAny(n.letters, "0123456789") {
					// A digit is short to write and long to say.
					spelt = max(spelt, m.cost/2)
				}
				m.cost = 1 + (7*min(m.cost, spelt)+max(m.cost, spelt))/8
				matches = append(matches, m)
			}
		}
	}
	return matches
}

// choose returns, in order, the matches that gain most without overlapping.
func (k known) choose(matches []match, tokens int) (chosen []match) {
	slices.SortStableFunc(matches, func(a, b match) int {
		if order := cmp.Or(a.end-b.end, b.gain()-a.gain(), b.fit()-a.fit()); order != 0 {
			return order
		}
		return cmp.Or(k.recency(b.name)-k.recency(a.name), cmp.Compare(b.name.count, a.name.count))
	})
	gains, last := make([]int, tokens+1), make([]*match, tokens+1)
	for end := 1; end <= tokens; end++ {
		gains[end], last[end] = gains[end-1], last[end-1]
		for ; len(matches) > 0 && matches[0].end == end; matches = matches[1:] {
			if gain := gains[matches[0].first] + matches[0].gain(); gain > gains[end] {
				gains[end], last[end] = gain, &matches[0]
			}
		}
	}
	for m := last[tokens]; m != nil; m = last[m.first] {
		chosen = append(chosen, *m)
	}
	slices.Reverse(chosen)
	return chosen
}

// recency is the number of the newest recent file that has the name or holds it, or 0.
func (k known) recency(n *name) (newest int) {
	for path, rank := range k.recent {
		f := k.project.files[path]
		if rank <= newest || f == nil {
			continue
		}
		text := unique.Make(n.text)
		if strings.Contains("/"+path+"/", "/"+n.text+"/") || slices.ContainsFunc(f.mentions, func(m mention) bool { return m.name == text }) {
			newest = rank
		}
	}
	return newest
}
