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
	keys         keys
	// doubtful are the last rows that were passed on though they show a sign of a note.
	doubtful occurrences
}

// keys describe the cells with which the first rows of data begin.
type keys struct {
	column, mostSpaces int
	digits             bool
	openings           []string
}

func (k *keys) add(r record, first bool) {
	text := r.firstText()
	if column, _ := r.span(); first || column < k.column {
		k.column = column
	}
	k.mostSpaces, k.digits = max(k.mostSpaces, strings.Count(text, " ")), k.digits || hasDigit(text)
	if opening := noteOpening(text); opening != "" {
		k.openings = append(k.openings, opening)
	}
}

func hasDigit(text string) bool { return strings.ContainsAny(text, "0123456789") }

func (f *footer) add(r record, accept func(record)) {
	const mostHeld = 30
	if !f.keepAll && f.rows > 0 && len(f.held) < mostHeld && f.couldBeNote(r) {
		f.held = append(f.held, r)
		return
	}
	f.release(len(f.held), accept)
	if accept(r); f.rows < sampleRows {
		f.keys.add(r, f.rows == 0)
	}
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
	first := f.firstNote()
	for i, r := range f.held[:first] {
		if f.isSetApart(r) || f.isSentence(r) || f.misfits(r) {
			f.doubtful.add("Row %d", f.rows+i+1)
		}
	}
	f.release(first, accept)
	for _, r := range f.held {
		notes.add(r)
	}
	return notes
}

// firstNote returns the index in held at which the notes begin, or its length.
func (f *footer) firstNote() int {
	// keyed is the end of the rows that have a key and a value, however odd.
	keyed := 0
	for i, r := range f.held {
		column, _ := r.span()
		unpadded := r.source != "" && len(r.cells) == 1
		switch opening := noteOpening(r.firstText()); {
		case opening != "" && !slices.Contains(f.keys.openings, opening):
			return i
		case f.sparse > 0:
		case f.isSetApart(r) && (!f.beginsLikeData(r) || unpadded && !strings.Contains(r.firstText(), " ")), unpadded && f.isSentence(r):
			return i
		case column == f.keys.column && r.filled() > 1:
			keyed = i + 1
		case f.misfits(r) && (len(f.held) > 1 || strings.Contains(r.firstText(), " ")):
			return keyed
		}
	}
	return len(f.held)
}

// isSetApart reports whether an empty row parts the table from a phrase, or from a line with no separator.
func (f *footer) isSetApart(r record) bool {
	return r.afterGap && (r.source != "" && len(r.cells) == 1 || strings.Contains(r.firstText(), " "))
}

func (f *footer) isSentence(r record) bool {
	return r.filled() == 1 && strings.Count(r.firstText(), " ") >= 3 && !f.beginsLikeData(r)
}

func (f *footer) misfits(r record) bool {
	_, unlike := f.profile.compare(kindsOf(r))
	return unlike > 0
}

// beginsLikeData reports whether a row's first cell is in the place of the others' and worded as they are.
func (f *footer) beginsLikeData(r record) bool {
	column, _ := r.span()
	if column != f.keys.column || column < len(f.profile) && f.profile[column].typed() {
		return false
	}
	text := r.firstText()
	return strings.Count(text, " ") <= f.keys.mostSpaces*3/2 && (f.keys.digits || !hasDigit(text))
}

// noteOpening returns the mark or word with which a note begins, or "".
func noteOpening(text string) string {
	text = strings.ToLower(text)
	// Database clients count the rows so.
	if strings.HasPrefix(text, "(") && strings.Contains(text, " row") {
		return "("
	}
	for _, opening := range []string{"# ", "* ", "** ", "©", "source:", "sources:", "note:", "notes:", "quelle:", "fuente:", "source :"} {
		if strings.HasPrefix(text, opening) {
			return opening
		}
	}
	return ""
}
