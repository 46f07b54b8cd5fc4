package stream

import (
	"cmp"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/oa/oa/agent"
	"github.com/oa/oa/agent/history"
	"github.com/oa/oa/agent/policy"
	"github.com/oa/oa/internal/api"
)

// A source turns one conversation's events into blocks.
type source struct {
	stream *Stream
	label  string
	// unattended is set where oa, not a person, words the tasks.
	unattended bool
	// working is set during a turn, spoke once that has shown text, and steered from a steering message to the next text.
	working, spoke, steered bool

	// answer and thought are being written. replied is set once the reply that they belong to has ended.
	answer, thought *entry
	replied         bool
	// attempt is what a retry takes back.
	attempt []*entry
	// calls have no result yet.
	calls []*entry
}

// Apply shows an event. own is false for other conversations.
func (s *Stream) Apply(e api.Watched, own bool) {
	if own {
		if s.own.apply(e.Event); e.Type == agent.EventDone && e.Said() != "" {
			s.answer = e.Said()
		}
		return
	}
	if s.others[e.Session] == nil {
		s.others[e.Session] = &source{stream: s, label: labelOf(e), unattended: e.Origin == policy.Schedule}
	}
	if s.others[e.Session].apply(e.Event); e.Type == agent.EventDone {
		delete(s.others, e.Session)
	}
}

func labelOf(e api.Watched) string {
	if e.Label != "" {
		return history.NameOf(string(e.Origin), e.Label)
	}
	words := []string{cmp.Or(string(e.Origin), "elsewhere")}
	if e.Project != "" {
		words = append(words, filepath.Base(e.Project))
	}
	return strings.Join(append(words, e.Session), " · ")
}

func (s *source) apply(e agent.Event) {
	if e.Seq == 1 && e.Type != agent.EventApproval {
		// A turn that a crash cut short may have shown no done event.
		s.endTurn(e.Time)
	}
	switch e.Type {
	case agent.EventUser:
		kind := message
		if s.working {
			kind, s.steered = steering, true
		}
		said := e.Said()
		if first, _, long := strings.Cut(said, "\n"); long && s.unattended {
			said = first + " …"
		}
		if s.working = true; !s.echoed(e.Said()) {
			s.note(kind, said)
		}
	case agent.EventText:
		s.say(e.Said(), e.Time)
	case agent.EventReasoning:
		s.think(e)
	case agent.EventUsage:
		s.endThought(e.Time)
		s.replied = true
	case agent.EventToolCall:
		s.call(e)
	case agent.EventApproval, agent.EventSettled:
		s.ask(e.Type == agent.EventApproval)
	case agent.EventOutput:
		s.progress(e)
	case agent.EventToolResult:
		s.result(e)
	case agent.EventRetry:
		s.endReply(e.Time)
		for _, void := range s.attempt {
			s.stream.remove(void)
		}
		s.attempt, s.spoke = nil, false
		s.note(retry, e.Said())
	case agent.EventNotice:
		s.note(Notice, e.Said())
	case agent.EventAttached:
		if e.Status != history.Running && e.Status != history.Paused {
			s.endTurn(time.Time{})
		}
		s.note(Notice, e.Said())
	case agent.EventDone:
		s.done(e)
	default:
	}
}

// add puts other conversations' work above an answer that is being written, so that it is neither parted nor pushed away.
func (s *source) add(b block) *entry {
	e := &entry{block: b, label: s.label}
	if own := s.stream.own; s != own && !own.replied {
		s.stream.insert(e, own.answer)
	} else {
		s.stream.insert(e, nil)
	}
	return e
}

// echoed reports whether a message has just been shown as the argument of /plan.
func (s *source) echoed(text string) bool {
	if s != s.stream.own || s.stream.last == nil {
		return false
	}
	n, ok := s.stream.last.block.(*note)
	if !ok || n.kind != Command {
		return false
	}
	name, args, _ := api.SplitCommand(n.text)
	return name == "plan" && args == text
}

// shellAdvice matches advice that is worded for the command line. Here the command is typed by itself.
var shellAdvice = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("`oa (/[^`]+)`|\\boa \"(/[^\"]+)\"") })

func (s *source) note(kind Kind, text string) {
	if s == s.stream.own && (kind == Notice || kind == Error || kind == halt || kind == Output) {
		text = shellAdvice().ReplaceAllString(text, "$1$2")
	}
	if strings.TrimSpace(text) != "" {
		s.add(&note{kind, text})
	}
}

func (s *source) say(text string, now time.Time) {
	// A reply that was cut off in the middle of code goes on in the next.
	if s.replied && (s.answer == nil || !s.answer.block.(*answer).doc.InCode()) {
		s.endReply(now)
	}
	if s.answer == nil {
		// Models put blank lines before a call.
		if text = strings.TrimLeft(text, " \t\r\n"); text == "" {
			return
		}
		if s.steered {
			// What was answered before the message is no part of this attempt.
			s.attempt, s.steered = nil, false
		}
		s.answer = s.add(&answer{brief: s.label != ""})
		s.attempt = append(s.attempt, s.answer)
	}
	s.endThought(now)
	s.working, s.spoke, s.replied = true, true, false
	a := s.answer.block.(*answer)
	s.stream.changed(s.answer, a.doc.Settled())
	a.doc.Write(a.cleaner.Clean(text))
}

func (s *source) think(e agent.Event) {
	if s.replied {
		s.endReply(e.Time)
	}
	if s.thought == nil {
		if strings.TrimSpace(e.Said()) == "" {
			return
		}
		s.thought = s.add(&thought{began: e.Time})
		s.attempt, s.working = append(s.attempt, s.thought), true
	}
	t := s.thought.block.(*thought)
	t.text.WriteString(t.cleaner.Clean(e.Said()))
	s.stream.changed(s.thought, 0)
}

func (s *source) endThought(now time.Time) {
	if s.thought != nil {
		t := s.thought.block.(*thought)
		t.ended, t.took = true, now.Sub(t.began)
		s.stream.changed(s.thought, 0)
		s.thought = nil
	}
}

func (s *source) endReply(now time.Time) {
	if s.endThought(now); s.answer != nil {
		doc := &s.answer.block.(*answer).doc
		s.stream.changed(s.answer, doc.Settled())
		doc.Close()
	}
	s.answer, s.replied = nil, false
}

func (s *source) call(e agent.Event) {
	s.endReply(e.Time)
	s.working, s.spoke = true, false
	s.calls = append(s.calls, s.add(&call{id: e.ID, name: e.Name, args: e.Args, brief: s.label != ""}))
}

// ask opens or closes a question. It is about the call that was announced last.
func (s *source) ask(open bool) {
	if len(s.calls) == 0 {
		return
	}
	last := s.calls[len(s.calls)-1]
	c := last.block.(*call)
	if c.state = running; open {
		c.state, c.asked = waiting, true
	}
	s.stream.changed(last, 0)
}

// progress shows the last lines of a call that is running.
func (s *source) progress(e agent.Event) {
	for _, open := range s.calls {
		if c := open.block.(*call); c.id == e.ID && e.Output != nil {
			c.state, c.live = running, *e.Output
			s.stream.changed(open, 0)
		}
	}
}

func (s *source) result(e agent.Event) {
	i := slices.IndexFunc(s.calls, func(c *entry) bool { return c.block.(*call).id == e.ID })
	if i < 0 {
		// The call was made before this terminal began to watch.
		i = len(s.calls)
		s.call(agent.Event{ID: e.ID, Name: e.Name, Time: e.Time, Args: []byte("{}")})
	}
	s.calls[i].block.(*call).finish(e)
	s.stream.changed(s.calls[i], 0)
	s.calls, s.attempt = slices.Delete(s.calls, i, i+1), nil
}

func (s *source) done(e agent.Event) {
	if !s.spoke {
		s.say(e.Said(), e.Time)
	}
	s.endTurn(e.Time)
	switch e.Status {
	case history.Complete:
	case history.Stopped, history.Limit:
		s.note(halt, capitalised(cmp.Or(e.Error, string(e.Status))))
	default:
		s.note(Error, capitalised(cmp.Or(e.Error, string(e.Status))))
	}
}

func (s *source) endTurn(now time.Time) {
	s.endReply(now)
	for _, open := range s.calls {
		open.block.(*call).state = abandoned
		s.stream.changed(open, 0)
	}
	*s = source{stream: s.stream, label: s.label}
}

// capitalised leaves alone a first word that may be a name, such as a path or oa.
func capitalised(text string) string {
	word, _, _ := strings.Cut(text, " ")
	if word == "" || word == "oa" || strings.Trim(word, "abcdefghijklmnopqrstuvwxyz;,") != "" {
		return text
	}
	return strings.ToUpper(text[:1]) + text[1:]
}
