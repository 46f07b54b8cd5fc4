package tui

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/oa/oa/agent/history"
	"github.com/oa/oa/internal/api"
	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/tui/editor"
	"github.com/oa/oa/internal/tui/stream"
)

// A message is a task or a slash command on its way to the daemon.
type message struct {
	text string
	// draft is what goes back in the editor if it cannot be sent. It is nil for what a key or a menu sends.
	draft editor.Draft
	// quiet leaves it out of the transcript, and shows its answer in passing.
	quiet bool
	// picked is set for a picker's choice, whose command is in the transcript already.
	picked bool
	// provided lists what has been seen to for it, so that no need is met twice.
	provided api.Needs
	// regardless is set once an optional set-up has been declined, or has failed.
	regardless bool
	// spoken is set if a spoken word sent it, and no key.
	spoken bool
}

func (msg *message) command() (name, args string) {
	if name, args, ok := api.SplitCommand(msg.text); ok {
		return name, args
	}
	return "", ""
}

// isTask reports whether it is, or carries, text for the model.
func (msg *message) isTask() bool {
	switch name, args := msg.command(); name {
	case "":
		return true
	case "new":
		return args != ""
	case "plan":
		return args != "" && args != "approve" && args != "cancel"
	case "edit":
		return len(strings.Fields(args)) > 1
	}
	return false
}

// An outbox sends messages one at a time and only while attached, so that each goes to the
// conversation that the one before it began or chose, and none of its events is missed.
type outbox struct {
	queue []*message
	// busy is set from the first attempt at queue[0] until its fate is known.
	busy  bool
	since time.Time
	// cancel is set while the request is in flight.
	cancel func()
	// stop is set when Esc came before the task had started. leave is set when the user waits to exit.
	stop, leave bool
}

// submit sends what is in the editor.
func (m *model) submit(spoken bool) {
	text := strings.TrimSpace(m.editor.Draft().Text())
	if text == "" {
		return
	}
	msg := &message{text: text, draft: m.editor.Take(), spoken: spoken}
	m.stream.Bottom()
	if name, args := msg.command(); name == "exit" && args == "" {
		m.leave()
		return
	}
	typed := m.history
	typed.add(msg.draft)
	m.background(func() step {
		// A failure is told on leaving, when the save is tried again.
		_ = typed.save()
		return func() {}
	})
	m.send(msg)
}

func (m *model) send(msg *message) { m.outbox.queue = append(m.outbox.queue, msg) }

// leave exits once the daemon has taken what was sent. Asked twice, it does not wait.
func (m *model) leave() {
	if m.outbox.leave {
		m.do(tea.Quit)
	}
	m.outbox.leave = true
}

// sending reports whether something is on its way that needs no answer from the user.
func (m *model) sending() bool {
	held := m.postponed != nil || m.card != nil && m.card.holdsOutbox
	return m.turn.stopping || len(m.outbox.queue) > 0 && !held
}

// dispatch starts on the next message, if it can.
func (m *model) dispatch() {
	o := &m.outbox
	switch {
	case o.leave && !m.sending():
		m.do(tea.Quit)
	case o.busy || len(o.queue) == 0:
	case m.link.feed == nil:
		m.watch()
	case !m.link.attached.IsZero():
		o.busy, o.since, o.stop = true, time.Now(), false
		msg := o.queue[0]
		if name, _ := msg.command(); name != "" && !msg.quiet && !msg.picked {
			m.learnKeys(msg.text)
			m.stream.Add(stream.Command, m.masked(msg.text))
		}
		m.deliver()
	}
}

func (m *model) request(text string) api.Submit {
	return api.Submit{Place: m.Place, Text: text, Session: m.session, Client: m.client, Terminal: m.terminal, CanAsk: true}
}

func (m *model) deliver() {
	msg := m.outbox.queue[0]
	request := m.request(msg.text)
	request.Place, request.Regardless, request.Spoken = m.placeFor(msg), msg.regardless, msg.spoken
	ctx, cancel := context.WithCancel(m.ctx)
	m.outbox.cancel = cancel
	m.background(func() step {
		defer cancel()
		request.Pasted = pastedMentions(msg.draft)
		reply, err := m.post(ctx, request, msg.draft.Chips())
		return func() {
			if m.outbox.cancel = nil; err != nil {
				m.refused(msg, err)
				return
			}
			// The terminal may have moved to another project meanwhile.
			m.Place = m.placeFor(msg)
			m.outbox.queue, m.outbox.busy = m.outbox.queue[1:], false
			m.answered(msg, reply)
		}
	})
}

// post blocks.
func (m *model) post(ctx context.Context, request api.Submit, chips []*editor.Chip) (reply api.Reply, err error) {
	for _, chip := range chips {
		if chip.Image != nil {
			image, err := chip.Image()
			if err != nil {
				return reply, err
			}
			request.Images = append(request.Images, image)
		}
	}
	err = m.Host.Call(ctx, true, func(d Daemon) (err error) {
		reply, err = d.Say(ctx, request)
		return err
	})
	return reply, err
}

// placeFor drops the flag and the variable that would outrank what a command sets. The later choice is the one that is meant.
func (m *model) placeFor(msg *message) api.Place {
	place := m.Place
	for _, setting := range settingsOf(msg.command()) {
		if msg.spoken && setting == "approval" {
			// The daemon has to see the flag to tell whether a voice is loosening it.
			continue
		}
		place.Flags = maps.Clone(place.Flags)
		delete(place.Flags, setting)
		place.Environ = slices.DeleteFunc(slices.Clone(place.Environ), func(entry string) bool {
			return strings.HasPrefix(entry, config.VariableName(setting)+"=")
		})
	}
	return place
}

// settingsOf returns the keys of the settings that a command saves.
func settingsOf(name, args string) []string {
	words := slices.DeleteFunc(strings.Fields(strings.ToLower(args)), func(word string) bool { return word == "--local" })
	first := strings.Join(words[:min(len(words), 1)], "")
	isSize := func(word string) bool {
		return !slices.Contains([]string{"confirm", "auto", "stop", "toggle", "devices", "on", "off"}, word)
	}
	switch {
	case name == "voice" && (first == "" || first == "on" || first == "off"):
		return []string{"voice.speak"}
	case first == "":
	case name == "voice" && first != "list":
		return []string{"voice.name", "voice.speak"}
	case name == "listen" && slices.ContainsFunc(words, isSize):
		return []string{"voice.model"}
	case name == "approvals" && first != "forget":
		return []string{"approval"}
	case name == "model":
		return []string{"model"}
	}
	return nil
}

func (m *model) answered(msg *message, reply api.Reply) {
	switch {
	case reply.Then == api.Exit:
		m.leave()
	case reply.Then == api.Show, reply.Working && m.session != "" && reply.Session != m.session:
		if reply.Session != m.session {
			reply.Notices = append(reply.Notices, m.leftBehind()...)
		}
		m.show(reply.Session)
		m.link.onAttach = func() { m.tell(msg, reply) }
	case reply.Working && m.session == "":
		m.adopt(reply.Session)
		fallthrough
	default:
		m.tell(msg, reply)
	}
	if reply.Working && m.link.attached.IsZero() {
		// The wave would otherwise drop out until the new feed says the same.
		m.turn.enter(history.Running)
	}
	if reply.Working && m.outbox.stop {
		m.stopTask()
	}
	m.measure()
}

func (m *model) tell(msg *message, reply api.Reply) {
	for _, notice := range reply.Notices {
		m.stream.Add(stream.Notice, notice)
	}
	name, args := msg.command()
	switch {
	case len(reply.Choices) > 0:
		m.offer(name, reply.Choices)
	case reply.Text == "":
	case msg.quiet:
		m.say(reply.Text)
	case name == "help" && args == "":
		m.stream.Add(stream.Output, m.helpText(reply.Text))
	default:
		m.stream.Add(stream.Output, m.maskedAnswer(reply.Text))
	}
	if reply.Draft != "" {
		m.restore(draftOf(reply.Draft))
	}
}

// refused sees to what the daemon needs first, or else hands the message back.
func (m *model) refused(msg *message, err error) {
	switch need := msg.provided.Next(err); {
	case need != nil:
		m.provide(msg, need)
		return
	case errors.Is(err, context.Canceled):
		m.stream.Add(stream.Notice, "Cancelled.")
	case errors.Is(err, api.ErrLost):
		m.fail(fmt.Errorf("%w before it acknowledged the message; /sessions shows whether it was stored", err))
	default:
		m.fail(err)
	}
	m.giveBack()
}

func (m *model) provide(msg *message, need *api.Error) {
	goOn := func(err error) step {
		return func() {
			if errors.Is(err, context.Canceled) {
				m.stream.Add(stream.Notice, "The set-up was cancelled.")
				m.giveBack()
				return
			}
			if err != nil && !need.Optional {
				m.fail(err)
				m.giveBack()
				return
			}
			if err != nil {
				m.stream.Add(stream.Notice, "Going on without that: "+m.masked(err.Error()))
				msg.regardless = true
			}
			if m.link.attached.IsZero() {
				// The daemon went away meanwhile, so the message waits for a new watch.
				m.outbox.busy = false
				return
			}
			m.outbox.since = time.Now()
			m.deliver()
		}
	}
	if need.Code == api.NeedsSetup {
		m.lend(func(ctx context.Context) error { return m.Host.Setup(ctx, need.Subject) }, goOn)
		return
	}
	m.askTrust(need.Subject, func() { m.background(func() step { return goOn(m.Host.Trust(need.Subject)) }) })
}

// giveBack withdraws all that is unsent, since the later messages may count on the first.
func (m *model) giveBack() {
	m.withdrawWaiting()
	if m.outbox.busy {
		m.takeBack(m.outbox.queue[0])
	}
	m.outbox = outbox{}
	m.measure()
}

// withdrawWaiting takes back what has yet to be tried, except for what a key has set.
func (m *model) withdrawWaiting() {
	o := &m.outbox
	for i, msg := range slices.Backward(o.queue) {
		if msg.quiet || i == 0 && o.busy {
			continue
		}
		if m.takeBack(msg); !msg.isTask() {
			m.stream.Add(stream.Notice, m.masked(msg.text)+" was not sent.")
		}
		o.queue = slices.Delete(o.queue, i, i+1)
	}
}

// takeBack returns a task to the editor. A command there would run into the next typing, so it is left for ↑.
func (m *model) takeBack(msg *message) {
	if msg.isTask() {
		m.restore(msg.draft)
	} else {
		m.history.hold(msg.draft)
	}
}

// restore puts a draft in the editor, before whatever has been typed since.
func (m *model) restore(d editor.Draft) {
	switch {
	case len(d) == 0:
	case m.editor.Empty():
		m.editor.Set(d)
		m.dismissCompletion()
	default:
		m.editor.Set(slices.Concat(d, editor.Plain("\n"), m.editor.Draft()))
	}
}

// interrupt is Esc. It cancels the command that is being waited for, or else stops the task. What waits behind is not sent.
func (m *model) interrupt() {
	o := &m.outbox
	m.withdrawWaiting()
	switch {
	case o.cancel != nil:
		// A cancelled task might have started all the same, so the first Esc waits for it and stops it.
		if name, _ := o.queue[0].command(); name != "" || o.stop {
			o.cancel()
		}
		o.stop = true
	case m.turn.running || m.turn.paused || m.voice.Speaking:
		m.stopTask()
	default:
		m.stream.Bottom()
	}
}

// stopTask goes past the outbox, where it might have to wait. A key that cuts an answer short leaves blessed mode on.
func (m *model) stopTask() {
	m.turn.stopping = true
	request := m.request("/stop task")
	m.background(func() step {
		_, err := m.post(m.ctx, request, nil)
		return func() {
			// A task that has just ended by itself cannot be stopped, and need not be.
			if m.turn.stopping = false; err != nil && m.turn.running {
				m.say(err.Error())
			}
		}
	})
}
