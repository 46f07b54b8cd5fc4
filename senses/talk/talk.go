package talk

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/senses/wire"
)

// A Talk is a daemon's one voice and one microphone. Its methods are safe for concurrent use.
// All its fields belong to the jobs of loop, except where they are atomic.
type Talk struct {
	desk   Desk
	senses Senses
	// changed hears that Busy may have.
	changed func()
	ctx     context.Context
	close   context.CancelFunc
	loop    serial
	// chimes keeps the sounds in order, and holds up nothing else.
	chimes serial

	state State
	shown atomic.Pointer[State]
	busy  atomic.Bool
	// caller is the seat's. It is nil until something is said or heard.
	caller   *feature.Caller
	settings Settings
	viewers  []*viewer
	// recent holds the files that the seat's tasks have named, the newest last.
	recent []string

	mic *microphone
	// released is closed when the last listener has let the device go.
	released chan struct{}
	// habit is the mode that push-to-talk opens in.
	habit Mode
	draft draft
	sent  *sent
	// commands is ended by "stop".
	commands     context.Context
	stopCommands context.CancelFunc
	warmed       time.Time

	tasks map[string]*task
	// finished is set when the seat's last task is known to have left nothing to continue.
	finished bool
	mouth    mouth
	hands    hands
	// announcements wait for a pause, whatever the conversation does meanwhile.
	announcements []announcement
}

// New returns a Talk that is silent, and whose microphone is off.
func New(desk Desk, senses Senses, changed func()) *Talk {
	t := &Talk{desk: desk, senses: senses, changed: changed, habit: Confirm, tasks: map[string]*task{}}
	t.ctx, t.close = context.WithCancel(context.Background())
	t.commands, t.stopCommands = context.WithCancel(t.ctx)
	t.shown.Store(new(State))
	return t
}

// Close ends all sound.
func (t *Talk) Close() { t.close() }

// State returns what front ends were last told.
func (t *Talk) State() State { return *t.shown.Load() }

// Speaks reports whether the conversation at the microphone is answered aloud, which a flag of its opener may have asked for.
func (t *Talk) Speaks() (speaks bool) {
	t.wait(func() { speaks = t.mic != nil && t.settings.Speak })
	return speaks
}

// Busy reports whether the microphone is on, or something is still to be said.
func (t *Talk) Busy() bool { return t.busy.Load() }

// do runs a job on the loop, and then tells the viewers what it has changed.
func (t *Talk) do(job func()) { t.loop.do(t.telling(job)) }

func (t *Talk) wait(job func()) { t.loop.wait(t.telling(job)) }

func (t *Talk) telling(job func()) func() {
	return func() {
		job()
		t.announceNext()
		if t.speakNext(); t.view() != t.State() {
			t.tell(Update{})
		}
		if busy := t.mic != nil || t.mouth.now != nil; t.busy.Swap(busy) != busy {
			t.changed()
		}
	}
}

func (t *Talk) after(delay time.Duration, job func()) { time.AfterFunc(delay, func() { t.do(job) }) }

// view leaves out a seat that nobody needs to know of.
func (t *Talk) view() State {
	state := t.state
	state.Speaking = t.mouth.now != nil && t.mouth.now.sounded
	if t.mic == nil {
		return State{Speaking: state.Speaking}
	}
	if state.Ear = t.mic.ear(); state.Ear == Waiting {
		state.WakePhrase = t.settings.WakePhrase
	}
	return state
}

func (t *Talk) tell(u Update) {
	u.State = t.view()
	t.shown.Store(new(u.State))
	if u != (Update{State: u.State}) {
		u.Seat = t.state.Seat
	}
	for _, v := range t.viewers {
		v.show(u)
	}
}

func (t *Talk) notice(format string, args ...any) {
	t.tell(Update{Notice: fmt.Sprintf(format, args...)})
}

func (t *Talk) chime(chime wire.Chime) {
	if c := t.caller; t.settings.Cues {
		// With no speaker there is still the screen, and speech reports that fault.
		t.chimes.do(func() { _ = t.senses.Cue(t.ctx, c, chime) })
	}
}

// reply answers an order, on the screen and aloud.
func (t *Talk) reply(text string) {
	t.notice("%s", text)
	if !t.remark(text) {
		t.chime(wire.Taken)
	}
}

// refuse is reply for an order that was not carried out.
func (t *Talk) refuse(text, aloud string) {
	t.notice("%s", text)
	if !t.remark(aloud) {
		t.chime(wire.Refused)
	}
}
