package agent

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/oa/oa/agent/guide"
	"github.com/oa/oa/agent/history"
	"github.com/oa/oa/agent/tool"
	"github.com/oa/oa/models/chat"
)

// errOwnCalls means that a model which was being guided wrote calls of its own.
var errOwnCalls = errors.New("the model calls tools by itself")

// A lead is a turn as package guide sees it.
type lead struct {
	*turn
	// held is the last reply. It is recorded once it is known whether it stands for a call.
	held *reply
	// told is set when the model's own answer has been shown and recorded.
	told bool
	// acted is set once a changing call has run.
	acted bool
}

// guide leads a weak model through the task.
func (t *turn) guide() (string, error) {
	if _, err := t.receive(); err != nil {
		return "", err
	}
	if err := t.makeRoom(guidedAnswerTokens, true, false); err != nil {
		return "", err
	}
	l := &lead{turn: t}
	answer, err := l.run()
	if errors.Is(err, errOwnCalls) {
		return t.work(l.held)
	}
	if err != nil {
		return "", errors.Join(err, l.record())
	}
	if l.held != nil && l.held.written == answer {
		// The model answered a choice in its own words, which are checked like any answer.
		answer, err = t.work(l.held)
	} else if !l.told {
		err = errors.Join(l.record(), t.appendAnswer(history.Entry{Kind: history.Reply, Text: answer}, answer))
		t.emitText(EventText, answer)
	}
	// A message that is still waiting is a new task, not a correction of this one.
	t.task = ""
	return answer, err
}

func (l *lead) run() (string, error) {
	if l.conv.Planning() {
		return guide.Plan(l, l.task)
	}
	if !l.resumed || l.received > 0 {
		return guide.Run(l, l.task, guide.Done{})
	}
	if l.deeds.unknown {
		return "", errors.New("a call of this task was interrupted and may have taken effect, which this model cannot check; " +
			"`oa sessions " + l.conv.ID + "` shows the call: look at the result, and give what is left as a new task")
	}
	return guide.Run(l, l.task, guide.Done{Files: l.display(l.deeds.changed), Command: l.deeds.commanded})
}

// rescueAfter is how many edits of one file a small model may get wrong before it is asked for plain text.
const rescueAfter = 2

// rescueEdit asks for a file's new text when the model's own edits of it keep failing.
// It returns the model's last reply if that was something else.
func (t *turn) rescueEdit(outcomes []Outcome) (*reply, error) {
	for _, o := range outcomes {
		if o.Tool != "file_edit" || t.tier.name != small.name || len(o.call.Access.Writes) != 1 {
			continue
		}
		path := o.call.Access.Writes[0]
		if t.deeds.failedWrites[path] != rescueAfter {
			continue
		}
		l := &lead{turn: t}
		err := guide.Edit(l, t.task, t.Env.Display(path))
		if errors.Is(err, errOwnCalls) || guide.GaveUp(err) {
			return l.held, nil
		}
		return nil, errors.Join(err, l.record())
	}
	return nil, nil
}

// record stores the held reply as plain text.
func (l *lead) record() error { return l.recordAs("") }

// recordAs is record, with what the model will be shown in the reply's place.
func (l *lead) recordAs(instead string) error {
	held := l.held
	if l.held = nil; held == nil {
		return nil
	}
	text := held.written
	if held.Cut {
		text = text[:history.Boundary(text, excerptBytes)] + " …"
	}
	entry := l.entry(reply{Reply: chat.Reply{Text: text}})
	entry.Written = instead
	return l.conv.Append(entry)
}

// begin comes before each request. A new message from the user voids the guide's plan.
func (l *lead) begin(note, instead string) error {
	if err := l.recordAs(instead); err != nil {
		return err
	}
	l.holdWhilePaused()
	if l.acted && l.hasMail() {
		// Starting the old task over would do its first part twice.
		l.task = ""
		l.emitText(EventNotice, "Turning to your new message; anything left of the earlier task is dropped.")
	}
	if steered, err := l.receive(); err != nil || steered {
		return errors.Join(err, errStartOver)
	}
	if note == "" {
		return nil
	}
	return l.conv.Tell(note)
}

func (l *lead) Ask(q guide.Question) (string, error) {
	if err := l.begin(q.Note, q.Instead); err != nil {
		return "", err
	}
	if err := l.nextRound(); err != nil {
		return "", err
	}
	l.emitText(EventNotice, q.Activity)
	r, err := l.request(ask{q.Schema, &q.Temperature, q.MaxTokens, q.Enough, true})
	if err != nil {
		return "", err
	}
	l.held = &r
	switch {
	case len(r.Calls) > 0:
		return "", errOwnCalls
	case l.hasMail():
		// The reply answers an order that the user has just corrected.
		return "", l.begin("", "")
	case r.Cut:
		return "", nil
	}
	return r.written, nil
}

func (l *lead) hasMail() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.mail
}

func (l *lead) Answer(note string) (string, error) {
	if err := l.begin(note, ""); err != nil {
		return "", err
	}
	l.told = true
	return l.work(nil)
}

func (l *lead) Call(name string, args json.RawMessage, said string) (tool.Result, error) {
	if said == "" {
		said = l.held.written
	}
	l.held = nil
	outcomes, err := l.runCalls(history.Entry{Kind: history.Reply, Written: said, Calls: []chat.Call{{ID: newCallID(), Name: name, Args: string(args)}}})
	if err != nil {
		return tool.Result{}, err
	}
	l.acted = l.acted || outcomes[0].acted() || len(outcomes[0].Changed) > 0
	if o := outcomes[0]; o.refused {
		return o.Result, fmt.Errorf("the task is not done. %s", strings.TrimSuffix(o.Output, "."))
	}
	return outcomes[0].Result, nil
}
