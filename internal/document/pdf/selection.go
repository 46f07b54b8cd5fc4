package pdf

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A Span is the pages from First to Last, counted from 1.
type Span struct{ First, Last int }

// A Selection is pages in rising order, each once.
type Selection []Span

// Select reads a choice among a number of pages as people write it: 3, 2-5, "1, 3 and 7", "p. 4 to end", "last 2", all.
func Select(text string, pages int) (Selection, error) {
	plain := strings.ToLower(text)
	for _, step := range [][2]string{
		{`(?:\b|^)(?:pages?|pgs?|pp?)(?:\.|\b)|#|\b(?:the|from|only)\b|["'\[\]()]`, " "},
		{`\bp+(\d)`, "$1"},
		{`\b(?:onwards?|on|ff)\b\.?|\+\s*$`, "-"},
		{`\s*(?:[-‐‑‒–—−:…~]+|\.{2,}|\b(?:to|through|thru|until)\b)\s*`, "-"},
		{`\b(first|last)\s+(\d+)`, "$1$2"},
		{`\band\b|[;&,+]`, " "},
	} {
		plain = regexp.MustCompile(step[0]).ReplaceAllString(plain, step[1])
	}
	var all Selection
	for word := range strings.FieldsSeq(plain) {
		span, ok := spanOf(word, pages)
		switch {
		case !ok:
			return nil, fmt.Errorf(`pages cannot be %q; write it as "3", "2-5" or "1,4,7-"`, text)
		case span.First > pages:
			return nil, fmt.Errorf("there is no page %d; the last is %d", span.First, pages)
		case span.Last < 1:
			return nil, fmt.Errorf("there is no page %d; the first is 1", span.Last)
		case span.First > span.Last:
			return nil, fmt.Errorf("pages %q runs backwards; write %d-%d", word, span.Last, span.First)
		}
		all = append(all, Span{max(span.First, 1), min(span.Last, pages)})
	}
	if all == nil {
		return Selection{{1, pages}}, nil
	}
	slices.SortFunc(all, func(a, b Span) int { return a.First - b.First })
	merged := all[:1]
	for _, span := range all[1:] {
		if last := &merged[len(merged)-1]; span.First <= last.Last+1 {
			last.Last = max(last.Last, span.Last)
		} else {
			merged = append(merged, span)
		}
	}
	return merged, nil
}

func spanOf(word string, pages int) (Span, bool) {
	if word == "all" || word == "*" || word == "every" {
		return Span{1, pages}, true
	}
	// To a programmer this is the last page, and to a print dialog the first.
	if word == "-1" {
		return Span{pages, pages}, true
	}
	if count, err := strconv.Atoi(strings.TrimPrefix(word, "first")); err == nil && word[0] == 'f' {
		return Span{1, count}, true
	}
	if count, err := strconv.Atoi(strings.TrimPrefix(word, "last")); err == nil && word[0] == 'l' {
		return Span{pages - count + 1, pages}, count > 0
	}
	number := func(text string, open int) (int, bool) {
		switch text {
		case "":
			return open, true
		case "first", "start":
			return 1, true
		case "last", "end":
			return pages, true
		}
		n, err := strconv.Atoi(text)
		return n, err == nil && n >= 0
	}
	from, to, ranged := strings.Cut(word, "-")
	if !ranged {
		to = from
	}
	first, firstOK := number(from, 1)
	last, lastOK := number(to, max(pages, first))
	return Span{first, last}, firstOK && lastOK
}

// From returns the part of the selection that begins at a page.
func (s Selection) From(page int) (rest Selection) {
	for _, span := range s {
		if span.Last >= page {
			rest = append(rest, Span{max(span.First, page), span.Last})
		}
	}
	return rest
}

// String is a form that Select reads.
func (s Selection) String() string {
	parts := make([]string, len(s))
	for i, span := range s {
		if parts[i] = strconv.Itoa(span.First); span.Last > span.First {
			parts[i] += "-" + strconv.Itoa(span.Last)
		}
	}
	return strings.Join(parts, ",")
}
