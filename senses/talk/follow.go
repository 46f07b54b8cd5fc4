package talk

import (
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/senses/narrate"
)

const (
	mostRecent = 20
	// A longer notice is advice for the screen.
	longestNotice = 60
)

// A task is a turn that is running in any conversation.
type task struct {
	caller *feature.Caller
	style  narrate.Style
	// begun is set by its first event. One that is over says nothing more.
	begun, over bool
	// reply is the text that is streaming, if that is being said.
	reply *utterance
	// unheard is a reply that was silenced, and is to be cut if it proves to be the answer.
	unheard  *utterance
	approval *approval
}

// Follow returns what takes the events of a task, which c is about to start. It does not block.
func (t *Talk) Follow(c *feature.Caller, style narrate.Style) func(Event) {
	task := &task{caller: new(*c), style: style}
	return func(e Event) { t.do(func() { t.follow(task, e) }) }
}

// task returns the seat's, or nil.
func (t *Talk) task() *task { return t.tasks[t.state.Seat.Session] }

// forgetTask is for one that has just been ended, and whose last events are still on their way.
func (t *Talk) forgetTask() {
	if task := t.task(); task != nil {
		task.over, t.finished = true, false
		delete(t.tasks, t.state.Seat.Session)
	}
	t.mouth.drop(everything)
}

func (t *Talk) follow(task *task, e Event) {
	session := task.caller.Session
	if !task.begun {
		task.begun, t.tasks[session] = true, task
		t.begin(task.caller)
	}
	if task.over {
		return
	}
	switch e.Step {
	case Asked:
		task.approval = newApproval(e)
	case Settled:
		task.approval = nil
	case Ended:
		// The conversation's next task may have begun.
		if task.over = true; t.tasks[session] == task {
			delete(t.tasks, session)
		}
	default:
	}
	reply, unheard := task.reply, task.unheard
	if reply != nil && (e.Step == Called || e.Step == Retried || e.Step == Ended) {
		reply.script.add("", true)
		task.reply, task.unheard = nil, nil
	}
	if t.caller != nil && session == t.state.Seat.Session {
		t.voice(task, reply, e)
	}
	if e.Step == Wrote && task.reply != nil {
		task.reply.script.add(e.Text, false)
	}
	if e.Step == Ended && unheard != nil {
		t.cutOff(session, unheard)
	}
}

// begin gives the seat to a new task, if its starter holds the seat, or wants answers spoken while the microphone is off.
func (t *Talk) begin(c *feature.Caller) {
	seat := t.state.Seat
	switch here := t.caller != nil && c.Session == seat.Session; {
	case t.mic == nil && !c.Spoken && (here || t.senses.Settings(c).Speak):
		t.sit(c)
	case here:
		t.refresh()
	case t.caller != nil && c.Terminal == seat.Terminal && (c.Terminal != "" || c.Spoken) && seat.Session == "":
		t.moveTo(c.Session)
	}
}

// voice says what there is to say of a step of the seat's task. reply was streaming until then.
func (t *Talk) voice(task *task, reply *utterance, e Event) {
	switch e.Step {
	case Wrote:
		if reply == nil && strings.TrimSpace(e.Text) != "" {
			t.mouth.outdate()
			task.reply = t.start(answer)
		}
	case Working:
		t.mouth.paused = false
	case Told:
		t.told(task)
	case Retried:
		if t.mouth.drop(func(u *utterance) bool { return u == reply }); reply != nil && reply.sounded {
			t.remark("Sorry, that was wrong. I am trying again.")
		}
	case Noted:
		if len(e.Text) <= longestNotice && reply != nil {
			t.remark(e.Text)
		} else if len(e.Text) <= longestNotice {
			t.narrate(e.Text)
		}
	case Called:
		t.called(task, reply, e)
	case Returned:
		t.narrate(narrate.Result(task.style, e.Name, !e.Failed, e.Text))
	case Asked:
		t.putQuestion(task.approval)
	case Settled:
		t.mouth.drop(func(u *utterance) bool { return u.kind == question })
	case Ended:
		t.ended(e)
	default:
	}
}

// told silences what a typed message has overtaken. A spoken one has seen to that.
func (t *Talk) told(task *task) {
	if s := t.sent; s != nil && !s.shown {
		s.shown = true
		return
	}
	t.sent, t.mouth.paused = nil, false
	t.mouth.drop(func(u *utterance) bool { return u != task.reply })
}

func (t *Talk) called(task *task, prose *utterance, e Event) {
	if t.sent != nil {
		t.sent.called = true
	}
	var args struct{ Path string }
	if json.Unmarshal(e.Args, &args) == nil && args.Path != "" {
		t.recent = append(slices.DeleteFunc(t.recent, func(path string) bool { return path == args.Path }), args.Path)
		t.recent = t.recent[max(len(t.recent)-mostRecent, 0):]
	}
	if prose != nil {
		// The model has said what it is about to do, which was no answer after all.
		prose.kind = narration
		return
	}
	t.narrate(narrate.Call(task.style, e.Name, e.Args))
}

func (t *Talk) ended(e Event) {
	t.mouth.outdate()
	t.finished, t.warmed = !e.Failed, time.Now()
	switch {
	case e.Failed && e.Text == "":
		// It was stopped.
		t.mouth.drop(func(u *utterance) bool { return u.kind != remark })
	case e.Failed:
		t.remark(narrate.Failure(e.Text))
	}
	if t.expect(); t.mouth.now == nil && len(t.mouth.queue) == 0 {
		t.stayAwake(t.settings.FollowUp)
	}
}
