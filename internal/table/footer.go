package table

import (
	"slices"
	"strings"
)

// A footer holds back the rows that would be notes if no data came after them.
// A sparse last row of data looks much the same, so it takes a further sign to leave them out.
type footer struct {
	profile profile
	// full is how many cells a complete row has filled.
	full    int
	keepAll bool
	held    []record
	// rows counts those that were passed on, and sparse the ones among them that had been held.
	rows, sparse int
}

func (f *footer) add(r record, accept func(record)) {
	const mostHeld = 30
	if !f.keepAll && f.rows > 0 && len(f.held) < mostHeld && f.couldBeNote(r) {
		f.held = append(f.held, r)
		return
	}
	f.release(len(f.held), accept)
	accept(r)
	f.rows++
}

func (f *footer) release(count int, accept func(record)) {
	for _, r := range f.held[:count] {
		accept(r)
	}
	f.rows, f.sparse, f.held = f.rows+count, f.sparse+count, slices.Delete(f.held, 0, count)
}

func (f *footer) couldBeNote(r record) bool {
	if r.filled()*2 > f.full {
		return false
	}
	alike, _ := f.profile.compare(kindsOf(r))
	return alike == 0
}

func (f *footer) finish(accept func(record)) (notes excerpt) {
	first := slices.IndexFunc(f.held, func(r record) bool {
		text, unpadded := r.firstText(), r.source != "" && len(r.cells) == 1
		return beginsLikeNote(text) || f.sparse == 0 && r.afterGap && (unpadded || strings.Contains(text, " "))
	})
	misfit := slices.ContainsFunc(f.held, func(r record) bool {
		_, unlike := f.profile.compare(kindsOf(r))
		sentence := len(r.cells) == 1 && strings.Count(r.source, " ") >= 3
		return sentence || unlike > 0 && (len(f.held) > 1 || strings.Contains(r.firstText(), " "))
	})
	switch {
	case first >= 0:
	case misfit && f.sparse == 0:
		first = 0
	default:
		first = len(f.held)
	}
	f.release(first, accept)
	for _, r := range f.held {
		notes.add(r)
	}
	return notes
}

func beginsLikeNote(text string) bool {
	text = strings.ToLower(text)
	// Database clients count the rows so.
	if strings.HasPrefix(text, "(") && strings.Contains(text, " row") {
		return true
	}
	return slices.ContainsFunc([]string{"# ", "* ", "** ", "©", "source:", "sources:", "note:", "notes:", "quelle:", "fuente:", "source :"},
		func(opening string) bool { return strings.HasPrefix(text, opening) })
}
