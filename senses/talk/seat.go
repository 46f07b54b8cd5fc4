package talk

import (
	"slices"

	"github.com/oa/oa/internal/feature"
)

// A viewer is a front end's watch. One with a caller is a terminal that speech can go to.
type viewer struct {
	caller *feature.Caller
	show   func(Update)
}

// View shows the state and each change to a front end, until leave is called. show must not block. c may be nil.
// The seat follows its terminal to the conversation that c names.
func (t *Talk) View(c *feature.Caller, show func(Update)) (leave func()) {
	v := &viewer{c, show}
	t.wait(func() {
		t.viewers = append(t.viewers, v)
		if c != nil && c.Terminal == t.state.Seat.Terminal && c.Session != t.state.Seat.Session {
			t.moveTo(c.Session)
		}
		show(Update{State: t.view()})
	})
	return func() { t.do(func() { t.leave(v) }) }
}

func (t *Talk) leave(v *viewer) {
	t.viewers = slices.DeleteFunc(t.viewers, func(other *viewer) bool { return other == v })
	if v.caller == nil || v.caller.Terminal != t.state.Seat.Terminal || t.terminal(func(c *feature.Caller) bool { return c.Terminal == v.caller.Terminal }) != nil {
		return
	}
	// The terminal has kept its input line.
	t.state.Seat.Terminal, t.draft = "", draft{}
	if t.mouth.drop(everything); t.mic == nil {
		return
	}
	// What the terminal was granted leaves with it.
	if c, err := t.returning(t.mic.opener); err == nil && t.mic.opener.Terminal == "" {
		t.sit(c)
	} else {
		t.switchOff()
	}
}

// returning returns a caller at the seat's conversation, with nothing but that from whoever had the seat.
func (t *Talk) returning(c *feature.Caller) (_ *feature.Caller, err error) {
	if c = new(*c); c.Project.Root != t.state.Seat.Project {
		if c, err = t.desk.Enter(c, t.state.Seat.Project); err != nil {
			return nil, err
		}
	}
	c.Session = t.state.Seat.Session
	return c, nil
}

// terminal returns the caller of the terminal that fits and was used last, or nil.
func (t *Talk) terminal(fits func(*feature.Caller) bool) *feature.Caller {
	for _, v := range slices.Backward(t.viewers) {
		if v.caller != nil && fits(v.caller) {
			return v.caller
		}
	}
	return nil
}

// Used notes that a terminal has sent something, which makes it the one that a desktop's key means.
func (t *Talk) Used(terminal string) {
	t.do(func() {
		if at := slices.IndexFunc(t.viewers, func(v *viewer) bool { return v.caller != nil && v.caller.Terminal == terminal }); at >= 0 {
			v := t.viewers[at]
			t.viewers = append(slices.Delete(t.viewers, at, at+1), v)
		}
	})
}

// meant returns where speech should go for someone who switches the microphone on. A desktop's key runs oa
// in the home folder, so from there it means the terminal that was used last, or else where speech went before.
func (t *Talk) meant(c *feature.Caller) (*feature.Caller, error) {
	if c.Terminal != "" || c.Spoken {
		return c, nil
	}
	fits := func(other *feature.Caller) bool {
		if c.Named {
			return other.Session == c.Session
		}
		return c.Project.Workspace || other.Project.Root == c.Project.Root
	}
	switch terminal := t.terminal(fits); {
	case terminal != nil:
		return terminal, nil
	case c.Named:
		return c, nil
	case t.caller != nil && fits(t.seated()):
		return t.returning(c)
	}
	fresh := *c
	fresh.Session = ""
	return &fresh, nil
}

// seated returns a caller of the seat's, for the desk to keep or change.
func (t *Talk) seated() *feature.Caller {
	c := *t.caller
	c.Session, c.Terminal = t.state.Seat.Session, t.state.Seat.Terminal
	return &c
}

func (t *Talk) sit(c *feature.Caller) {
	seat := &t.state.Seat
	if c.Terminal != seat.Terminal {
		t.draft = draft{}
	}
	moved := c.Project.Root != seat.Project
	t.caller, seat.Project, seat.Terminal = c, c.Project.Root, c.Terminal
	t.refresh()
	if t.moveTo(c.Session); moved {
		t.recent = nil
		t.expect()
	}
}

func (t *Talk) moveTo(session string) {
	if t.state.Seat.Session == session {
		return
	}
	if s := t.sent; s != nil && (s.shown || t.state.Seat.Session != "") {
		// Otherwise it is the message that begins the conversation.
		t.sent = nil
	}
	t.state.Seat.Session, t.finished, t.mouth.last = session, false, nil
	t.mouth.drop(func(u *utterance) bool { return u.kind != remark })
	if task := t.task(); task != nil && task.approval != nil {
		t.putQuestion(task.approval)
	}
}

// Refresh takes up the settings as they are now. chosen, if set, is a key that the owner has just saved, and so outranks its flag.
func (t *Talk) Refresh(chosen string) {
	t.do(func() {
		if t.caller == nil {
			return
		}
		if c, err := t.caller.Without(chosen); err == nil {
			t.caller = c
		}
		t.refresh()
	})
}

// refresh keeps the last good settings if the files are broken.
func (t *Talk) refresh() {
	if c, err := t.caller.Refreshed(); err == nil {
		t.caller = c
	}
	before := t.settings
	t.settings = t.senses.Settings(t.caller)
	if !t.settings.Speak {
		t.mouth.drop(func(u *utterance) bool { return u.announcer == nil })
	}
	if t.mic != nil && t.settings.Hearing != before.Hearing {
		t.open()
	}
}
