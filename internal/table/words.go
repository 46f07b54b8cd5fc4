package table

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"
)

// quotedBytes of a value are shown in a note or a summary.
const quotedBytes = 40

// clip cuts text between characters, and marks the cut.
func clip(text string, size int) string {
	if len(text) <= size {
		return text
	}
	for size > 0 && !utf8.RuneStart(text[size]) {
		size--
	}
	return text[:size] + "…"
}

func quote(text string) string { return strconv.Quote(clip(text, quotedBytes)) }

// listSome joins the first few of total items.
func listSome(items []string, total int) string {
	const most = 8
	items = items[:min(len(items), most)]
	if total > len(items) {
		return fmt.Sprintf("%s and %d more", strings.Join(items, ", "), total-len(items))
	}
	return strings.Join(items, ", ")
}

// Occurrences count something odd in a file, and remember where it first was.
type occurrences struct {
	count int
	first string
}

func (o *occurrences) add(format string, place int) {
	if o.count++; o.count == 1 {
		o.first = fmt.Sprintf(format, place)
	}
}

// String is the first place, with how many follow.
func (o *occurrences) String() string {
	if o.count > 1 {
		return fmt.Sprintf("%s (and %d more)", o.first, o.count-1)
	}
	return o.first
}
