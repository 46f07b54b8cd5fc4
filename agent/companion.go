package agent

import (
	"strings"

	"github.com/oa/oa/agent/exposure"
	"github.com/oa/oa/agent/policy"
	"github.com/oa/oa/internal/feature"
)

// An Occasion describes a turn that is about to start. Caller.Session names its conversation.
type Occasion struct {
	Caller *feature.Caller
	Origin policy.Origin
	// Server is the model's URL, or "" for oa's own engine.
	Server, Model string
	Redact        func(string) string
	// Exposure is to be told of a note that repeats untrusted text.
	Exposure *exposure.State
}

// A Companion is how a feature follows one turn, and adds to what the model reads. Any field may be empty.
type Companion struct {
	// Prompt joins the system prompt. A change costs the engine its cache, so it must come from a setting alone.
	Prompt string
	// Brief returns a note to ride with the user's newest message, or "". It is asked again after a compaction.
	Brief func(Briefing) string
	// Advise returns a note to ride with the next request, or "".
	Advise func(Fill) string
	// Observe sees each event before any client does. It holds up the turn, and may be called from any goroutine.
	Observe func(Event)
}

// A Briefing is what a Companion's Brief knows.
type Briefing struct {
	Task string
	// Limit is the most bytes of one tool result, which a note should stay well under.
	Limit int
	// Guided is set for a model so weak that it copies whatever it is shown.
	Guided bool
	// Holds reports whether the next request has a text in it already.
	Holds func(text string) bool
}

func (t *turn) companionPrompt() string {
	return t.gather(func(c Companion) string { return c.Prompt })
}

func (t *turn) brief() error {
	if err := t.tellIfAny(t.packNotes()); err != nil {
		return err
	}
	briefing := Briefing{Task: t.task, Limit: t.Env.Limit, Guided: t.style == guidedStyle, Holds: t.conv.Holds}
	return t.tellIfAny(t.gather(func(c Companion) string {
		if c.Brief == nil {
			return ""
		}
		return c.Brief(briefing)
	}))
}

func (t *turn) advise() error {
	if t.style == guidedStyle {
		// The guide's question has to come last.
		return nil
	}
	fill := t.fill()
	return t.tellIfAny(t.gather(func(c Companion) string {
		if c.Advise == nil {
			return ""
		}
		return c.Advise(fill)
	}))
}

func (t *turn) gather(from func(Companion) string) string {
	var texts []string
	for _, c := range t.Companions {
		if text := from(c); text != "" {
			texts = append(texts, text)
		}
	}
	return strings.Join(texts, "\n\n")
}

func (t *turn) tellIfAny(note string) error {
	if note == "" {
		return nil
	}
	return t.conv.TellWith(t.Redact(note), t.Exposure.TakeUnsaved())
}
