package cli

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/oa/oa/agent"
	"github.com/oa/oa/agent/history"
	"github.com/oa/oa/agent/policy"
	"github.com/oa/oa/internal/api"
	"github.com/oa/oa/internal/display"
	"github.com/oa/oa/internal/tui"
	"github.com/oa/oa/internal/tui/editor"
	"github.com/oa/oa/senses/talk"
)

// A talkDaemon is the part of api.Client that a spoken conversation with no screen uses.
type talkDaemon interface {
	Watch(context.Context, api.Watch, func(api.Watched)) error
	Say(context.Context, api.Submit) (api.Reply, error)
	Draft(context.Context, api.Draft) error
	Receipt(context.Context, api.Receipt) error
}

// A headless is the terminal of a spoken conversation that has no screen. It prints what happens, line by line.
type headless struct {
	view   *view
	daemon talkDaemon
	asker  asker
	// name is its name as a terminal and as a client.
	name    string
	place   api.Place
	session string
	// release ends the watch that holds the session.
	release func()

	state   talk.State
	line    editor.Editor
	working bool
	ended   bool
}

func (a *app) talkHeadless(ctx context.Context, first api.Submit, view *view) error {
	h := &headless{view: view, name: rand.Text(), place: first.Place}
	err := a.withDaemon(ctx, func(client *api.Client) (err error) {
		h.daemon, h.asker = client, asker{app: a, client: client, place: first.Place}
		if a.carryOn || a.session != "" {
			h.session, err = a.sessionToShow(ctx, client, first.Place)
		}
		return err
	})
	if err != nil {
		return err
	}
	return h.run(ctx, first)
}

// run returns when the microphone has gone off or the user has left. first is sent unless it has no text.
func (h *headless) run(ctx context.Context, first api.Submit) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer h.asker.withdraw()
	// One watch brings every conversation's events, so it stays for the whole run and none is lost in a change.
	events, request := make(chan api.Watched, 256), h.watchRequest()
	request.News = showsNews()
	var lost error
	go func() {
		defer close(events)
		lost = h.daemon.Watch(ctx, request, func(e api.Watched) {
			select {
			case events <- e:
			case <-ctx.Done():
			}
		})
	}()
	for e := range events {
		switch {
		case e.Type == agent.EventAttached:
			if err := h.begin(ctx, first); err != nil {
				return err
			}
		case e.Type == agent.EventClosing:
			h.view.notify("oa was shut down.")
			h.state.Mode, h.working, h.ended = talk.Off, false, true
		case e.Voice != nil:
			h.hear(ctx, e)
		case e.Notice != nil && e.Notice.Progress:
			h.view.notify(e.Notice.Text)
		case e.Notice != nil:
			// Without its receipt the notice waits for the next terminal.
			if h.view.announce(*e.Notice) == nil {
				_ = h.daemon.Receipt(ctx, api.Receipt{Terminal: h.name, Key: e.Notice.Key})
			}
		case !e.Past:
			h.show(ctx, e)
		}
		if h.ended {
			break
		}
	}
	if !h.ended && ctx.Err() == nil {
		return fmt.Errorf("%w, and the microphone went off", lost)
	}
	h.view.notify("The microphone is off.")
	h.view.notify(farewell(tui.Outcome{Session: h.session, Working: h.working})...)
	if !h.ended {
		return exitStatus(exitInterrupted)
	}
	return nil
}

func (h *headless) watchRequest() api.Watch {
	return api.Watch{Session: h.session, Since: time.Now(), Terminal: h.name, Place: h.place}
}

func (h *headless) begin(ctx context.Context, first api.Submit) error {
	if err := h.say(ctx, api.Submit{Text: listenCommand}); err != nil || first.Text == "" {
		return err
	}
	return h.say(ctx, first)
}

func (h *headless) say(ctx context.Context, request api.Submit) error {
	request.Place, request.Session, request.Continue = h.place, h.session, false
	request.Client, request.Terminal, request.CanAsk = h.name, h.name, true
	var reply api.Reply
	err := h.view.meetNeeds(ctx, &request.Regardless, func() (err error) {
		reply, err = h.daemon.Say(ctx, request)
		return err
	})
	if err != nil {
		return err
	}
	h.view.notify(reply.Notices...)
	if reply.Text != "" {
		h.view.notify(reply.Text)
	}
	if reply.Working || reply.Then == api.Show {
		h.turnTo(ctx, reply.Session)
	}
	h.ended = h.ended || reply.Then == api.Exit
	return nil
}

// turnTo watches another conversation too, since the daemon seats a terminal, and lets an approval wait, by what it watches.
func (h *headless) turnTo(ctx context.Context, session string) {
	if session == h.session {
		return
	}
	if h.release != nil {
		h.release()
	}
	h.session, h.working = session, false
	ctx, h.release = context.WithCancel(ctx)
	request := h.watchRequest()
	// The first watch tells of a daemon that has gone.
	go func() { _ = h.daemon.Watch(ctx, request, func(api.Watched) {}) }()
}

func (h *headless) seated() bool { return h.state.Mode != talk.Off && h.state.Seat.Terminal == h.name }

func (h *headless) show(ctx context.Context, e api.Watched) {
	// A first message's events can come before the seat has moved to its conversation.
	begun := h.session == "" && h.seated() && e.Origin == policy.Voice && e.Type == agent.EventUser
	if begun {
		h.turnTo(ctx, e.Session)
	}
	if e.Session != h.session {
		return
	}
	h.working = e.Type != agent.EventDone && (h.working || e.Type == agent.EventUser || e.Status == history.Running)
	h.asker.notice(ctx, e.Event, h.view.show)
	switch {
	case h.view.asJSON:
	case e.Type == agent.EventUser:
		h.view.notify("› " + e.Said())
	case e.Type == agent.EventApproval && !h.view.person.present():
		h.view.notify(display.Reveal(fmt.Sprintf("Approve %s in %s? Say yes or no.", e.Name, e.Folder)),
			indent(cmp.Or(display.RevealDiff(e.Diff), display.Reveal(spellOut(e.Args))), "  "))
	}
}

func (h *headless) hear(ctx context.Context, e api.Watched) {
	u, was := *e.Voice, h.state
	h.state = u.State
	h.ended = h.ended || was.Mode != talk.Off && u.Mode == talk.Off
	if h.view.asJSON {
		_ = printJSON(h.view.stdout, e)
	}
	if h.seated() && was.Seat.Terminal == h.name && u.Seat != was.Seat {
		if u.Seat.Project != was.Seat.Project {
			h.place.Dir, h.place.Allow = u.Seat.Project, nil
			h.asker.place = h.place
		}
		h.turnTo(ctx, u.Seat.Session)
	}
	if u.Seat.Terminal != h.name && u.Seat.Terminal != "" {
		if was.Seat.Terminal == h.name {
			h.view.notify("Speech now goes to another terminal.")
		}
		return
	}
	if u.Seat.Terminal == "" {
		// The line is then the daemon's own.
		u.Edit, u.Send = nil, false
	}
	if u.Edit != nil {
		h.line.Revise(u.Edit.Was, u.Edit.Now)
	}
	if !h.view.asJSON {
		h.tell(u, was)
	}
	if u.Send {
		h.send(ctx)
	}
	h.ended = h.ended || u.Leave
}

func (h *headless) tell(u talk.Update, was talk.State) {
	var lines []string
	if u.Mode != talk.Off && u.Ear != was.Ear && (u.Ear != talk.Deaf || !u.Speaking) && (was.Ear != talk.Deaf || !was.Speaking) {
		lines = append(lines, map[talk.Ear]string{
			talk.Hearing: "● REC Speak now; Ctrl+C switches the microphone off.",
			talk.Waiting: fmt.Sprintf("● REC Begin with %q.", u.WakePhrase),
			talk.Asleep:  `● REC Asleep; say "wake up".`,
		}[u.Ear])
	}
	if u.Command != "" {
		lines = append(lines, "› "+u.Command)
	}
	if lines = append(lines, u.Output, u.Notice); u.Edit != nil && !u.Send {
		lines = append(lines, "Not sent yet: "+cmp.Or(h.line.Public(), "nothing"))
	}
	for _, line := range lines {
		if line != "" {
			h.view.notify(line)
		}
	}
}

// send submits the line. One that is refused stays, to be corrected or sent again.
func (h *headless) send(ctx context.Context) {
	text := strings.TrimSpace(h.line.Public())
	if text == "" {
		return
	}
	if err := h.say(ctx, api.Submit{Text: text, Spoken: true}); err == nil {
		h.line.Take()
	} else if !errors.Is(err, context.Canceled) {
		h.view.notify("oa: " + err.Error())
	}
	// After a failure an edit is merged all the same.
	_ = h.daemon.Draft(ctx, api.Draft{Terminal: h.name, Text: h.line.Public()})
}
