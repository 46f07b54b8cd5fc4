package talk

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/senses/wire"
)

// A kind says what becomes of an utterance when something newer comes.
type kind int

const (
	// narration gives way to anything.
	narration kind = iota
	// An answer is the model's, and the history keeps only what was heard of it.
	answer
	question
	// A remark is oa's own.
	remark
)

// An utterance is something to say.
type utterance struct {
	kind   kind
	script *script
	// from is where saying it starts, or starts again. reached is how much of it has been heard.
	from, reached int
	sounded       bool
	failures      int
	// announcer is the caller of an announcement, and nil for what belongs to the conversation.
	announcer *feature.Caller

	// The rest is set while it is being said. clause is the one that sounds, until clauseEnds.
	cancel     context.CancelFunc
	outcome    chan outcome
	clause     wire.Clause
	clauseEnds time.Time
	// outdated is set when it is to end with that clause.
	outdated bool
}

func (u *utterance) heardSoFar() bool { return strings.TrimSpace(u.script.String()[u.reached:]) == "" }

type outcome struct {
	wire.Said
	err error
}

func everything(*utterance) bool { return true }

// A mouth says one thing at a time.
type mouth struct {
	now   *utterance
	queue []*utterance
	// held is set from when a person speaks over it until their words are dealt with, and paused on their order.
	held, paused bool
	// last is the newest answer or remark that has sounded.
	last *utterance
	// sounds counts the utterances that have.
	sounds int
	// owed is set when the end of the speech is to open the follow-up window.
	owed bool
}

// silence ends the sound, and notes how far it got.
func (m *mouth) silence() (*utterance, outcome) {
	u := m.now
	u.cancel()
	o := <-u.outcome
	m.now, u.outcome = nil, nil
	written := len(u.script.String())
	u.reached = min(max(u.reached, u.from+o.Reached, u.from+o.Heard), written)
	u.from = min(u.from+o.Heard, written)
	return u, o
}

// hold keeps it silent until held is cleared.
func (m *mouth) hold() {
	m.held = true
	m.putBack()
}

// putBack silences it, and keeps its place.
func (m *mouth) putBack() {
	if m.now == nil {
		return
	}
	if u, o := m.silence(); (o.err != nil || o.Interrupted) && u.kind != narration {
		m.queue = slices.Insert(m.queue, 0, u)
	}
}

func (m *mouth) drop(which func(*utterance) bool) {
	if m.now != nil && which(m.now) {
		m.silence()
	}
	m.queue = slices.DeleteFunc(m.queue, which)
}

// outdate drops the narration. A clause that sounds is finished first, since half a word is worse than a late one.
func (m *mouth) outdate() {
	m.queue = slices.DeleteFunc(m.queue, func(u *utterance) bool { return u.kind == narration })
	switch u := m.now; {
	case u == nil || u.kind != narration || u.outdated:
	case u.sounded:
		u.outdated = true
		time.AfterFunc(time.Until(u.clauseEnds), u.cancel)
	default:
		m.silence()
	}
}
