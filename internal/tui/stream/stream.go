// Package stream is the transcript of the terminal UI.
//
// A transcript is a list of blocks, each a list of small parts. Only the parts in the window are ever laid out, and the
// window's place is a part and not a row number, so a key, a scroll or a resize costs the same however long it is.
// All text reaches the screen through package cells, which lets no control character by.
package stream

import (
	"github.com/oa/oa/internal/tui/theme"
)

// A Stream is a transcript and the window on it.
type Stream struct {
	theme         *theme.Theme
	width, height int

	first, last *entry
	// own is the conversation on the screen, and others those that are in a turn.
	own    *source
	others map[string]*source
	answer string

	// top is the window's first row. It has no entry while the window follows the end.
	top place
	// unfolded is the state of every block but those in flipped.
	unfolded bool
	flipped  map[*entry]bool
	// painted holds the rows of the parts that were shown lately.
	painted map[part][]string
}

// An entry is a block in its place.
type entry struct {
	block      block
	prev, next *entry
	// label names the work of another conversation, and is "" for this one's.
	label string
	// listing is the block as it is shown, or nil if that has to be worked out. It has that look.
	listing listing
	look    look
}

// New returns an empty transcript.
func New(t *theme.Theme) *Stream {
	s := &Stream{theme: t}
	s.Reset()
	return s
}

// Reset empties the transcript.
func (s *Stream) Reset() {
	*s = Stream{
		theme: s.theme, width: s.width, height: s.height, unfolded: s.unfolded,
		others: map[string]*source{}, flipped: map[*entry]bool{}, painted: map[part][]string{},
	}
	s.own = &source{stream: s}
}

// SetTheme restyles everything.
func (s *Stream) SetTheme(t *theme.Theme) {
	s.theme = t
	clear(s.painted)
}

// SetSize sets the size of the window.
func (s *Stream) SetSize(width, height int) {
	if width != s.width {
		clear(s.painted)
	}
	s.width, s.height = width, max(height, 0)
}

// Add shows the application's own text.
func (s *Stream) Add(kind Kind, text string) { s.own.note(kind, text) }

// Shows reports whether another conversation's running turn is on the screen.
func (s *Stream) Shows(session string) bool { return s.others[session] != nil }

// LastAnswer returns the Markdown of the last answer.
func (s *Stream) LastAnswer() string { return s.answer }

// insert puts e before next, or with nil at the end.
func (s *Stream) insert(e, next *entry) {
	if e.prev, e.next = s.last, next; next != nil {
		e.prev = next.prev
	}
	s.join(e.prev, e)
	s.join(e, next)
}

func (s *Stream) remove(e *entry) {
	if s.top.entry == e {
		s.top = place{part: part{entry: e.next}}
	}
	s.join(e.prev, e.next)
}

func (s *Stream) join(before, after *entry) {
	if before == nil {
		s.first = after
	} else {
		before.next = after
	}
	if after == nil {
		s.last = before
	} else {
		after.prev = before
	}
}

// changed forgets how an entry looked, except for so many items at its start.
func (s *Stream) changed(e *entry, settled int) {
	e.listing = nil
	for p := range s.painted {
		if p.entry == e && p.index > settled {
			delete(s.painted, p)
		}
	}
}
