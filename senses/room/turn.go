package room

import (
	"slices"
	"strings"
	"time"

	"github.com/agnivade/levenshtein"

	"github.com/oa/oa/senses/hear"
)

const (
	// holdAfter frames of a voice, oa falls silent. One alone is often a knock.
	holdAfter = 2
	// certainAfter frames of a voice while no sound of oa's is in the air, it is a person's.
	certainAfter = 3
	// besetAfter holds in one clause that were for nothing, the canceller is taken to leak. The clause would never end.
	besetAfter = 3
)

// A turn is a voice in the room, from its first frame until the listener has judged it.
type turn struct {
	first, last time.Time
	// Of its voiced frames, those that are alone did not overlap oa's sound.
	voiced, alone int
}

func (t turn) holds() bool { return t.voiced >= holdAfter }

func (t turn) doubted() bool { return t.alone < min(t.voiced, certainAfter) }

func (r *Room) voiced(at time.Time, overlapped bool) (doubts bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	t := &r.turn
	if t.voiced == 0 {
		t.first = at
	}
	if t.last, t.voiced = at, t.voiced+1; !overlapped {
		t.alone++
	}
	if t.holds() {
		for _, s := range r.speeches {
			s.hold()
		}
	}
	return t.doubted()
}

func (r *Room) endTurn(said bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.turn = turn{}
	for _, s := range r.speeches {
		if said {
			s.end(ErrInterrupted)
		} else {
			s.resume()
			r.beset = r.beset || s.holds >= besetAfter
		}
	}
}

// updateBeset clears beset once oa has fallen silent, and returns it.
func (r *Room) updateBeset(audible bool) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.beset = r.beset && (audible || len(r.speeches) > 0)
	return r.beset
}

// ownWords reports whether the text of the open turn is an echo: it lies within oa's sound, and
// at least two thirds of its letters are in words that oa was saying then.
func (r *Room) ownWords(text string) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	if !r.turn.doubted() {
		return false
	}
	var said []string
	for _, s := range r.sounds {
		said = append(said, s.wordsNear(r.turn.first, r.turn.last)...)
	}
	var own, all int
	for _, word := range hear.Plain(text) {
		if all += len(word); slices.ContainsFunc(said, func(s string) bool { return resembles(word, s) }) {
			own += len(word)
		}
	}
	return 3*own >= 2*all
}

// resembles allows for a word that was misheard, or cut short by the hold.
func resembles(heard, said string) bool {
	return levenshtein.ComputeDistance(heard, said) <= len(said)/5 || len(heard) >= 5 && strings.HasPrefix(said, heard)
}
