package words

import (
	"slices"
	"strings"
	"sync"
	"unicode/utf8"
)

// A Term is one thing that a query asks for. Any of its phrases finds it.
type Term []Phrase

// A Phrase is tokens in a row, written as in a Stream. With no space at its end, its last token is a prefix.
type Phrase string

// Count returns how often a stream holds the term.
func (t Term) Count(s Stream) (count int) {
	for _, phrase := range t {
		count = max(count, strings.Count(string(s), string(phrase)))
	}
	return count
}

// Terms takes a query apart. Words that punctuation joins, or that stand in double quotes,
// make one term, and a star after three letters or more stands for any ending. Nothing else is syntax.
func Terms(query string) []Term {
	var terms []Term
	sections := strings.Split(query, `"`)
	for i, section := range sections {
		if quoted := i%2 == 1 && i < len(sections)-1; quoted {
			terms = appendTerms(terms, section)
			continue
		}
		for word := range strings.FieldsSeq(section) {
			terms = appendTerms(terms, word)
		}
	}
	return terms
}

func appendTerms(terms []Term, text string) []Term {
	var whole, parts []byte
	flush := func(cut string) {
		if len(whole) > 0 {
			term := Term{Phrase(" " + strings.TrimSuffix(string(whole), cut)), Phrase(" " + strings.TrimSuffix(string(parts), cut))}
			terms = append(terms, slices.Compact(term))
		}
		whole, parts = nil, nil
	}
	for run, kind := range runs(text) {
		if kind == unspaced {
			// In a text the run may be part of a longer one, whose pairs come between it and its neighbours.
			flush("")
			terms = append(terms, Term{Phrase(appendTokens([]byte(" "), run, kind))})
			continue
		}
		whole = appendTokens(whole, run, kind)
		if split := appendParts(parts, run); len(split) > len(parts) {
			parts = split
		} else {
			parts = appendTokens(parts, run, kind)
		}
	}
	// The index reads every text that a prefix finds, and a shorter one finds them all.
	const shortestPrefix = 3
	if last := fields(whole); len(last) > 0 && utf8.RuneCountInString(last[len(last)-1]) >= shortestPrefix &&
		strings.HasSuffix(text, "*") && !strings.HasPrefix(text, "*") {
		flush(" ")
	}
	flush("")
	return terms
}

// TermOf returns the term that finds one token.
func TermOf(token string) Term { return Term{Phrase(" " + token + " ")} }

// Keywords returns the tokens that say what a text is about, in order: all but the commonest words.
func Keywords(text string) []string {
	var tokens []byte
	for run, kind := range runs(text) {
		if tokens = appendTokens(tokens, run, kind); kind == spaced {
			tokens = appendParts(tokens, run)
		}
	}
	common := commonWords()
	return slices.DeleteFunc(fields(tokens), func(token string) bool { return common[token] })
}

// CommonPairs returns one token for each two common words that follow each other in a Stream or a Phrase.
// Nearly every text has such words, so only their pairs let an index rule out a phrase of them quickly.
func CommonPairs[Tokens Stream | Phrase](tokens Tokens) (pairs []string) {
	common, before := commonWords(), ""
	// What follows the last space is a prefix.
	for token := range strings.FieldsSeq(string(tokens[:strings.LastIndexByte(string(tokens), ' ')+1])) {
		if !common[token] {
			token = ""
		} else if before != "" {
			// No text yields the character between them.
			pairs = append(pairs, before+"\ue000"+token)
		}
		before = token
	}
	return pairs
}

// Distinct returns tokens sorted, each once.
func Distinct(tokens []string) []string { return slices.Compact(slices.Sorted(slices.Values(tokens))) }

// The stored index holds pairs of these, so a change needs a migration that empties it.
var commonWords = sync.OnceValue(func() map[string]bool {
	const list = `a about after again all also am an and any are as at be been before being but by can could d did do does don
		for from get had has have he her here him his how i if in into is it its just know let ll m me more my need no not now
		of on only or our out please re s she should so some t tell than that the their them then there these they this those
		to too up us ve very want was we were what when where which who why will with would you your
		der die das und ist ein eine le la les et est un une de du des el los las es en que
		的 是 了 の は を に が 什么 怎么 我们 です ます`
	set := map[string]bool{}
	for token := range strings.FieldsSeq(list) {
		set[strings.TrimSpace(string(appendWord(nil, token)))] = true
	}
	return set
})

// BM25 returns what count uses of a term are worth in a text whose length is this multiple of the mean.
func BM25(count int, length float64) float64 {
	const saturation, lengthShare = 1.2, 0.75
	return float64(count) * (saturation + 1) / (float64(count) + saturation*(1-lengthShare+lengthShare*length))
}
