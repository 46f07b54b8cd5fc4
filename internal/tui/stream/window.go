package stream

import (
	"slices"
	"strings"

	"github.com/oa/oa/internal/tui/cells"
	"github.com/oa/oa/internal/tui/theme"
)

// A part is what is laid out in one go. Index 0 is the space above an entry, and the items of its listing follow.
type part struct {
	entry *entry
	index int
}

// A place is one row of a part.
type place struct {
	part
	row int
}

// A shown is a row of the window.
type shown struct {
	place
	text string
}

// View returns exactly height lines, none wider than width.
func (s *Stream) View() string {
	lines := make([]string, s.height)
	for i, row := range s.window() {
		lines[i] = row.text
	}
	return strings.Join(lines, "\n")
}

// Scroll moves the window. Negative is up.
func (s *Stream) Scroll(lines int) {
	rows := s.window()
	if len(rows) == 0 {
		return
	}
	if lines < 0 {
		rows = s.above(rows[0].place, -lines)
	} else {
		rows = s.from(rows[0].place, lines+1)
		rows = rows[len(rows)-1:]
	}
	if len(rows) > 0 {
		s.top = rows[0].place
		// Whether that is the end is decided before any more output arrives.
		s.window()
	}
}

// Top shows the beginning.
func (s *Stream) Top() { s.top = place{part: part{entry: s.first}} }

// Bottom shows the end, and follows it.
func (s *Stream) Bottom() { s.top = place{} }

// AtBottom reports whether the window follows new output.
func (s *Stream) AtBottom() bool {
	if s.top.entry != nil {
		s.window()
	}
	return s.top.entry == nil
}

// ToggleFolds folds or unfolds everything.
func (s *Stream) ToggleFolds() {
	if e := s.top.entry; e != nil && e.block.folds() {
		s.top = place{part: part{e, min(s.top.index, 1)}}
	}
	s.unfolded = !s.unfolded
	clear(s.flipped)
	clear(s.painted)
}

// Click folds or unfolds what is on a row of the window, and keeps its first row in sight.
func (s *Stream) Click(y int) {
	rows := s.window()
	if y < 0 || y >= len(rows) || rows[y].index == 0 || !rows[y].entry.block.folds() {
		return
	}
	e := rows[y].entry
	if s.top = rows[0].place; s.top.entry == e && s.top.index > 0 {
		s.top = place{part: part{e, 1}}
	}
	s.flipped[e] = !s.flipped[e]
	s.changed(e, 0)
}

// window returns the rows in sight. A window that has the last row in it follows the end from then on.
func (s *Stream) window() []shown {
	if len(s.painted) > 8*s.height+256 {
		clear(s.painted)
	}
	if s.top.entry != nil {
		if rows := s.from(s.top, s.height+1); len(rows) > s.height {
			return rows[:s.height]
		}
		s.Bottom()
	}
	if s.last == nil {
		return nil
	}
	return s.above(place{part: part{s.last, s.parts(s.last)}}, s.height)
}

// from returns up to count rows that begin at a place, or near it if its part has shrunk.
func (s *Stream) from(at place, count int) (rows []shown) {
	at.index = min(at.index, s.parts(at.entry)-1)
	at.row = max(min(at.row, len(s.rows(at.part))-1), 0)
	for at.entry != nil && len(rows) < count {
		for texts := s.rows(at.part); at.row < len(texts) && len(rows) < count; at.row++ {
			rows = append(rows, shown{at, texts[at.row]})
		}
		if at.index, at.row = at.index+1, 0; at.index == s.parts(at.entry) {
			at.part = part{entry: at.entry.next}
		}
	}
	return rows
}

// above returns up to count rows that end just before a place.
func (s *Stream) above(at place, count int) (rows []shown) {
	for len(rows) < count {
		if at.row > 0 {
			at.row--
			rows = append(rows, shown{at, s.rows(at.part)[at.row]})
			continue
		}
		if at.index == 0 {
			if at.entry = at.entry.prev; at.entry == nil {
				break
			}
			at.index = s.parts(at.entry)
		}
		at.index--
		at.row = len(s.rows(at.part))
	}
	slices.Reverse(rows)
	return rows
}

func (s *Stream) parts(e *entry) int { return 1 + s.listing(e).Len() }

func (s *Stream) listing(e *entry) listing {
	now := look{unfolded: s.unfolded != s.flipped[e], colour: s.theme.Colour}
	if e.listing == nil || e.look != now {
		e.listing, e.look = e.block.show(now), now
	}
	return e.listing
}

func (s *Stream) rows(p part) []string {
	if p.index == 0 {
		// This depends on the neighbour, and is too cheap to keep.
		return s.lead(p.entry)
	}
	texts, known := s.painted[p]
	if !known {
		margin := marginOf(p.entry)
		for _, row := range s.listing(p.entry).Rows(p.index-1, s.width-margin.Width()-1) {
			texts = append(texts, slices.Concat(margin, row).Paint(s.theme, s.width))
		}
		s.painted[p] = texts
	}
	return texts
}

func marginOf(e *entry) cells.Line {
	if e.label == "" {
		return cells.Blank(1)
	}
	return cells.Text(theme.Foreign, " ┃ ")
}

// lead parts an entry from the one above, and says whose work follows.
func (s *Stream) lead(e *entry) (rows []string) {
	switch prev := e.prev; {
	case e.label != "" && (prev == nil || prev.label != e.label):
		title := marginOf(e).Add(theme.Foreign|theme.Bold, e.label)
		return []string{"", title.Cut(s.width).Paint(s.theme, s.width)}
	case prev == nil, e.label != "", prev.label == "" && s.clings(e):
		return nil
	}
	return []string{""}
}

// clings reports whether an entry needs no blank row above: a command's answer, or the next of some short steps.
func (s *Stream) clings(e *entry) bool {
	if n, ok := e.prev.block.(*note); ok && n.kind == Command {
		n, ok = e.block.(*note)
		return ok && (n.kind == Output || n.kind == Error || n.kind == Notice)
	}
	return isStep(e.block) && isStep(e.prev.block) && s.listing(e.prev).Len() == 1
}

func isStep(b block) bool {
	switch b := b.(type) {
	case *call, *thought:
		return true
	case *note:
		return b.kind == Notice || b.kind == retry
	}
	return false
}
