package tui

import (
	"context"
	"reflect"
	"slices"
	"time"

	"github.com/oa/oa/internal/api"
	"github.com/oa/oa/internal/project"
	"github.com/oa/oa/internal/tui/stream"
	"github.com/oa/oa/senses/talk"
)

// A voice is what the terminal knows of the spoken conversation, which is the daemon's.
type voice struct {
	talk.State
	// current is set once the open feed has told the state. Until then a seat that differs is no move: the watch itself moves it.
	current bool
	// held came while one feed gave way to the next. Those that were made up for may come again on the new one.
	held, madeUp []talk.Update
}

func (v *voice) on() bool { return v.Mode != talk.Off }

// seated reports whether speech comes to this terminal.
func (m *model) seated() bool { return m.voice.on() && m.voice.Seat.Terminal == m.terminal }

func (m *model) hear(u talk.Update) {
	v := &m.voice
	was, current := v.State, v.current
	v.State, v.current = u.State, true
	if !current || !m.seated() {
		m.line.told = false
	}
	if time.Since(m.link.attached) < time.Second {
		if i := slices.IndexFunc(v.madeUp, func(old talk.Update) bool { return reflect.DeepEqual(old, u) }); i >= 0 {
			v.madeUp = slices.Delete(v.madeUp, i, i+1)
			u = talk.Update{State: u.State}
		}
	}
	if current && m.seated() && (was.Mode == talk.Off || u.Seat != was.Seat) && m.followSeat(was.Seat) {
		// The rest belongs below the past of the conversation that is about to be drawn.
		u.Redraw = false
		v.held = append(v.held, u)
		return
	}
	m.obey(u)
}

// obey does what an update asks for besides its state.
func (m *model) obey(u talk.Update) {
	mine := u.Seat.Terminal == m.terminal
	if !mine && u.Seat.Terminal != "" {
		return
	}
	if u.Redraw && (mine || u.Seat.Session == m.session) {
		m.turnTo(m.session)
		u.Redraw = false
		m.voice.held = append(m.voice.held, u)
		return
	}
	if u.Command != "" {
		m.stream.Bottom()
		m.stream.Add(stream.Command, m.masked(u.Command))
	}
	m.stream.Add(stream.Output, m.maskedAnswer(u.Output))
	m.stream.Add(stream.Notice, m.maskedAnswer(u.Notice))
	if u.Command != "" {
		m.measure()
	}
	if !mine {
		// Each of several terminals would send the line.
		return
	}
	if u.Edit != nil {
		m.revise(*u.Edit)
	}
	if u.Send {
		m.stir()
		m.submit(true)
	}
	if u.Leave {
		m.outbox.leave = true
	}
}

// hold keeps the updates among the events of a feed that has been replaced. They are in no conversation's past.
func (m *model) hold(events ...api.Watched) {
	for _, e := range events {
		if e.Voice != nil {
			m.voice.held = append(m.voice.held, *e.Voice)
		}
	}
}

// catchUp obeys what was held, once the new feed is attached.
func (m *model) catchUp() {
	v := &m.voice
	held := v.held
	v.held, v.madeUp = nil, append(v.madeUp, held...)
	for i, u := range held {
		if m.link.attached.IsZero() {
			v.held = append(v.held, held[i:]...)
			return
		}
		m.obey(u)
	}
}

// followSeat turns to where the seat has moved, and reports false if the terminal is there already.
func (m *model) followSeat(was talk.Seat) bool {
	seat := m.voice.Seat
	switch {
	case seat.Project != "" && seat.Project != was.Project && seat.Project != m.Project.Root:
		m.moveTo(seat.Project)
	case seat.Session == m.session:
		return false
	case m.session == "" && !m.stream.Shows(seat.Session):
		m.adopt(seat.Session)
		return true
	}
	if seat.Session != m.session {
		for _, notice := range m.leftBehind() {
			m.voice.held = append(m.voice.held, talk.Update{Notice: notice})
		}
	}
	m.turnTo(seat.Session)
	return true
}

// turnTo is show at a moment that the keyboard did not choose, when a question or a list may be open.
func (m *model) turnTo(session string) {
	if m.postponed != nil || m.card != nil && m.card.holdsOutbox {
		m.postponed = nil
		m.giveBack()
	}
	m.chooser = nil
	m.show(session)
}

// moveTo makes this a terminal of another project. What --allow granted was meant for the first.
func (m *model) moveTo(root string) {
	m.Project, m.Place.Dir, m.Place.Allow = project.Project{Root: root, Dir: root}, root, nil
	m.completion = completion{before: m.editor.Before()}
	left, file := m.history, m.HistoryFile(root)
	entered := &inputHistory{file: file, secretsIn: m.secretsIn}
	m.history = entered
	m.background(func() step {
		err := left.save()
		earlier := inputHistory{file: file}
		earlier.load()
		return func() {
			if entered.entries = append(earlier.entries, entered.entries...); err != nil {
				m.say(err.Error())
			}
		}
	})
}

// loseVoice is for a daemon that has gone, and has taken the microphone with it.
func (m *model) loseVoice() {
	if m.voice.on() {
		m.stream.Add(stream.Notice, "The microphone went off. /listen switches it on again.")
	}
	m.voice = voice{held: m.voice.held}
}

// toggleMicrophone switches it off past the outbox, where that might have to wait.
func (m *model) toggleMicrophone() {
	if !m.voice.on() {
		m.send(&message{text: "/listen toggle", quiet: true})
		return
	}
	request := m.request("/listen stop")
	m.background(func() step {
		_, err := m.post(m.ctx, request, nil)
		return func() {
			if err != nil {
				m.fail(err)
			}
		}
	})
}

// staysOn blocks until the daemon has seen the terminal leave, and reports whether the microphone is on even so.
func (m *model) staysOn() bool {
	on := m.voice.on()
	if !on {
		return false
	}
	m.link.feed.close()
	ctx, cancel := context.WithTimeout(context.WithoutCancel(m.ctx), 2*time.Second)
	defer cancel()
	err := m.Host.Call(ctx, false, func(d Daemon) error {
		return d.Watch(ctx, api.Watch{}, func(e api.Watched) {
			if u := e.Voice; u != nil && ctx.Err() == nil {
				if on = u.Mode != talk.Off; !on || u.Seat.Terminal != m.terminal {
					cancel()
				}
			}
		})
	})
	return on && (err == nil || ctx.Err() != nil)
}
