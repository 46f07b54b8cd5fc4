package rewrite

import (
	"slices"
	"strings"
)

// removed returns what stays of a run of lines that the new text lacks. The model
// may have left them out to delete them or to save words, so only those go
// that the task speaks of most, with what they open.
func (m merge) removed(gone span) document {
	if gone.start < m.covered.start || gone.end > m.covered.end {
		// Before its first line and after its last, the text may just not reach. That is so if it deletes something within.
		if slices.ContainsFunc(m.lacking, func(at int) bool { return m.covered.holds(at) && m.wantedGone(at) >= 1 }) {
			return m.old[gone.start:gone.end]
		}
	}
	most := 0.0
	for _, at := range m.lacking {
		if m.covered.holds(at) == m.covered.holds(gone.start) {
			most = max(most, m.wantedGone(at))
		}
	}
	var kept document
	for at := gone.start; at < gone.end; at++ {
		if score := m.wantedGone(at); score < 1 || score < most*0.6 {
			kept = append(kept, m.old[at])
			continue
		}
		at = min(m.old.block(at).end, gone.end) - 1
		if len(kept) == 0 && gone.start == 0 || len(kept) > 0 && blank(kept[len(kept)-1]) {
			// The blank lines before it now part its neighbours.
			for at+1 < gone.end && blank(m.old[at+1]) {
				at++
			}
		}
	}
	return kept
}

// wantedGone scores how clearly the task means a line.
func (m merge) wantedGone(at int) float64 {
	if m.query.line > 0 {
		if m.query.line == m.shown.start+at+1 {
			return 1
		}
		return 0
	}
	own := m.query.termsIn(m.old[at])
	beyond := func(line string, known []string) bool {
		return slices.ContainsFunc(m.query.termsIn(line), func(term string) bool { return m.query.terms[term] >= 1 && !slices.Contains(known, term) })
	}
	if !m.target.holds(at) && !beyond(m.old[at], m.spent) {
		return 0
	}
	// In "remove the print from total", total only says where.
	body := m.old[at+1 : m.old.block(at).end]
	if slices.ContainsFunc(body, func(line string) bool { return !isComment(line) && beyond(line, own) }) {
		return 0
	}
	return Relevance(m.old[at], m.query)
}

// Removals returns the ways to do a task that only deletes whole lines: for each
// line that it may mean, the edit that takes that line out with all that it opens.
// A weak model can point at such a line far better than it can write a text without it.
func (e Excerpt) Removals() map[string]Edit {
	if !e.query.onlyRemoves() || !e.query.wholeLines || e.query.everywhere {
		return nil
	}
	m := merge{Excerpt: e, old: e.doc[e.shown.start:e.shown.end]}
	m.target = span{e.target.start - e.shown.start, e.target.end - e.shown.start}
	most := 1.0
	for at := range m.old {
		most = max(most, m.wantedGone(at))
	}
	removals := map[string]Edit{}
	for at, line := range m.old {
		if m.wantedGone(at) < most {
			continue
		}
		gone := e.doc.block(e.shown.start + at)
		if gone.len() > 1 {
			gone = e.doc.withComments(gone)
		}
		for gone.end < len(e.doc) && blank(e.doc[gone.end]) && (gone.start == 0 || blank(e.doc[gone.start-1])) {
			gone.end++
		}
		removals[strings.TrimSpace(line)] = editBetween(e.doc, slices.Concat(e.doc[:gone.start], e.doc[gone.end:]))
	}
	return removals
}
