package agent

import (
	"errors"
	"fmt"
	"strings"

	"github.com/oa/oa/agent/history"
	"github.com/oa/oa/agent/progress"
	"github.com/oa/oa/assets"
)

// A slip is a kind of reply that has to be corrected, named after its prompt.
type slip string

const (
	cutCall    slip = "cut-call"
	cutAnswer  slip = "cut-answer"
	badCall    slip = "bad-call"
	emptyReply slip = "empty"
	rambling   slip = "rambling"
	falseClaim slip = "false-claim"
)

// maxCorrections is how often each kind of slip is corrected before it ends the turn.
const maxCorrections = 2

// A stretch is the state of work: the model is free to call tools until it answers.
type stretch struct {
	*turn
	slips map[slip]int
	// begun is the part of the answer that came before the output limit.
	begun string
	// next is a reply that has arrived and is still to be acted on.
	next *reply
	// stumbled is set when a call of the last round failed.
	stumbled bool
}

// work lets the model call tools until it gives an answer. It starts from first, if that is set.
func (t *turn) work(first *reply) (string, error) {
	s := &stretch{turn: t, slips: map[slip]int{}, next: first}
	for {
		r, err := s.nextReply()
		if err != nil {
			return "", err
		}
		if answer, done, err := s.take(r); done || err != nil {
			return answer, err
		}
	}
}

func (s *stretch) nextReply() (reply, error) {
	if next := s.next; next != nil {
		s.next = nil
		if len(next.Calls) == 0 {
			s.emitText(EventText, s.Redact(next.Text))
		}
		return *next, nil
	}
	received := s.received
	if err := s.nextRound(); err != nil {
		return reply{}, err
	}
	if s.received != received {
		// What follows answers the new message, and continues no cut answer.
		s.begun, s.unshown = "", ""
		clear(s.slips)
	}
	if s.style == guidedStyle {
		return s.request(ask{temperature: new(0.2), maxTokens: guidedAnswerTokens})
	}
	return s.request(ask{})
}

// guidedAnswerTokens ends a weak model's rambling within a minute on a slow machine.
const guidedAnswerTokens = 800

// take records a reply and acts on it.
func (s *stretch) take(r reply) (answer string, done bool, err error) {
	blank := len(r.Calls) == 0 && !r.unfinished && strings.TrimSpace(r.Text) == ""
	switch {
	case r.Cut && (len(r.Calls) > 0 || r.unfinished):
		return "", false, s.correct(r, cutCall, errors.New("the model's calls kept being cut off by the output limit, so they were not run; "+
			"ask for the work in smaller pieces, or raise --context-tokens"))
	case r.Cut && progress.Rambling(r.Text):
		r.Text = r.Text[:history.Boundary(r.Text, excerptBytes)] + " …"
		return "", false, s.correct(r, rambling, errors.New("the model kept repeating itself; reword the task, or choose a larger model"))
	case r.Cut, blank && s.begun != "":
		s.begun += r.Text
		return s.begun, false, s.correct(r, cutAnswer, limitError("the answer is not whole: it kept being cut off by the output limit; `oa /resume` asks for the rest"))
	case r.unfinished:
		return "", false, s.correct(r, badCall, errors.New("the model kept writing tool calls that could not be read; try a larger model, or `--tool-calls guided`"))
	case len(r.Calls) > 0:
		return s.act(r)
	case blank && len(s.deeds.changed) > 0 && !s.stumbled:
		// The work is done and the model has nothing to add, so the facts are the answer.
		return s.finish(s.account(), "")
	case blank:
		return "", false, s.correct(r, emptyReply, errors.New("the model kept replying with nothing; check the server's log and the model's chat template"))
	}
	if err := s.appendAnswer(s.entry(r), s.begun+r.Text); err != nil {
		return "", false, err
	}
	return s.conclude(s.begun + r.Text)
}

// act runs a reply's calls. task_complete ends the turn, unless its summary was
// written blind: another call of its round failed, or fetched something to read.
func (s *stretch) act(r reply) (answer string, done bool, err error) {
	s.begun = ""
	outcomes, err := s.runCalls(s.entry(r))
	if err != nil {
		return "", false, err
	}
	clear(s.slips)
	s.stumbled = anyFailed(outcomes)
	var ending *completeArgs
	unread := false
	for _, o := range outcomes {
		// Output would be clipped, and an answer is not.
		if args, ok := o.Data.(completeArgs); ok {
			ending = &args
		} else {
			unread = unread || o.Failed || !o.call.Effect.Changes()
		}
	}
	switch {
	case ending == nil:
		s.next, err = s.rescueEdit(outcomes)
		return "", false, err
	case unread:
		return "", false, s.conv.Tell(assets.Prompt("early-finish"))
	case strings.TrimSpace(ending.Summary) != "":
		return s.finish(ending.Summary, r.Text)
	case strings.TrimSpace(r.Text) != "":
		return s.finish(r.Text, r.Text)
	}
	return s.finish(s.account(), "")
}

// finish records an answer that was no reply of its own, and shows it unless it has been shown.
func (s *stretch) finish(answer, shown string) (string, bool, error) {
	if strings.TrimSpace(answer) != strings.TrimSpace(shown) {
		s.emitText(EventText, s.Redact(answer))
	}
	if err := s.appendAnswer(history.Entry{Kind: history.Reply, Text: s.Redact(answer)}, answer); err != nil {
		return "", false, err
	}
	return s.conclude(answer)
}

// conclude accepts a recorded answer, unless it claims a change that did not happen.
func (s *stretch) conclude(answer string) (string, bool, error) {
	s.begun = ""
	fact := s.contradiction(answer)
	if fact == "" {
		if (s.deeds.writeFailed || len(s.deeds.confirmed) > 0) && len(s.deeds.changed) == 0 && !s.deeds.commanded {
			// The check of claims can miss a wording, so the user gets the fact as well.
			s.emitText(EventNotice, "No file was changed.")
		}
		return strings.TrimSpace(answer), true, nil
	}
	s.emitText(EventRetry, "The model says that it changed something, but "+fact+".")
	if s.deeds.falseClaims++; s.deeds.falseClaims > maxCorrections {
		return "", false, notDone(fact)
	}
	return "", false, s.conv.Tell(assets.Prompt(string(falseClaim), "fact", fact))
}

func notDone(fact string) error {
	return fmt.Errorf("the task is not done: the model says that it changed something, but %s", fact)
}

// correct records a reply without its calls and tells the model what was wrong, or gives up with an error.
func (s *stretch) correct(r reply, kind slip, giveUp error) error {
	text := r.Text
	if strings.TrimSpace(text) == "" {
		text = "(no usable reply)"
	}
	if err := s.conv.Append(history.Entry{Kind: history.Reply, Text: s.Redact(text), Reasoning: s.Redact(r.Reasoning)}); err != nil {
		return err
	}
	if s.slips[kind]++; s.slips[kind] > maxCorrections {
		return giveUp
	}
	note := assets.Prompt(string(kind))
	if kind != cutAnswer {
		s.begun, s.unshown = "", ""
		what, _, _ := strings.Cut(note, ". ")
		s.emitText(EventRetry, "Told the model: "+what+".")
	}
	return s.conv.Tell(note)
}

// entry returns a reply as it is recorded.
func (t *turn) entry(r reply) history.Entry {
	e := history.Entry{Kind: history.Reply, Text: t.Redact(r.Text), Calls: r.Calls, Reasoning: t.Redact(r.Reasoning)}
	if len(r.Calls) > 0 && t.style != nativeStyle && r.written != r.Text {
		e.Written = t.Redact(r.written)
	}
	if len(r.Calls) == 0 && strings.TrimSpace(r.Text) == "" {
		e.Text = "(done)"
	}
	return e
}
