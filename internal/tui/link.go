package tui

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/oa/oa/agent"
	"github.com/oa/oa/agent/history"
	"github.com/oa/oa/internal/api"
	"github.com/oa/oa/internal/tui/stream"
)

// A link is the terminal's hold on the daemon.
type link struct {
	// feed is nil when the daemon has gone and is left alone until the next message.
	feed *feed
	// attached is when the feed's past ended, or zero until then.
	attached time.Time
	onAttach step
	// seen is the time of the conversation's newest event on the screen.
	seen     time.Time
	failures int
}

// A feed gathers one watch's events into batches.
type feed struct {
	cancel func()
	// replaced stays open until this one is, since the daemon refuses an approval that no terminal watches.
	replaced *feed
	ready    chan struct{}

	mu     sync.Mutex
	events []api.Watched
	err    error
}

func (f *feed) close() {
	for ; f != nil; f = f.replaced {
		f.cancel()
	}
}

func (f *feed) put(err error, events ...api.Watched) {
	f.mu.Lock()
	f.events, f.err = append(f.events, events...), err
	f.mu.Unlock()
	if err == nil && events[0].Past {
		// The whole past is drawn at once.
		return
	}
	select {
	case f.ready <- struct{}{}:
	default:
	}
}

func (f *feed) take() ([]api.Watched, error) {
	<-f.ready
	return f.drain()
}

func (f *feed) drain() ([]api.Watched, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	events := f.events
	f.events = nil
	return events, f.err
}

const (
	// batchGap is the least time between two batches of a fast stream.
	batchGap = 25 * time.Millisecond
	// maxFailures ends the attempts to reach a daemon, after about half a minute.
	maxFailures = 8
)

// watch opens a feed on the conversation, in place of the one that is open.
func (m *model) watch() { m.watchAfter(0) }

func (m *model) watchAfter(delay time.Duration) {
	ctx, cancel := context.WithCancel(m.ctx)
	f := &feed{cancel: cancel, replaced: m.link.feed, ready: make(chan struct{}, 1)}
	m.link.feed, m.link.attached = f, time.Time{}
	m.voice.current, m.voice.madeUp = false, nil
	request := api.Watch{Session: m.session, Since: m.link.seen, Terminal: m.terminal, Place: m.Place, News: true}
	m.background(func() step {
		time.Sleep(delay)
		f.put(m.Host.Call(ctx, true, func(d Daemon) error {
			return d.Watch(ctx, request, func(e api.Watched) {
				if f.put(nil, e); e.Type == agent.EventClosing {
					cancel()
				}
			})
		}))
		return func() {}
	})
	m.listen(f, 0)
}

func (m *model) listen(f *feed, gap time.Duration) {
	m.background(func() step {
		time.Sleep(gap)
		events, err := f.take()
		return func() {
			for _, e := range events {
				if m.link.feed == f {
					m.receive(e)
				} else {
					m.hold(e)
				}
			}
			if m.link.feed != f && !m.link.attached.IsZero() {
				m.catchUp()
			}
			switch {
			case m.link.feed != f:
			case err != nil:
				m.lose(err)
			default:
				m.listen(f, batchGap)
			}
		}
	})
}

func (m *model) receive(e api.Watched) {
	switch {
	case e.Type == agent.EventClosing:
		m.stream.Add(stream.Notice, "oa was shut down. Your next message starts it again.")
		m.hangUp()
	case e.Type == agent.EventAttached:
		m.arrive(e)
	case e.Voice != nil:
		m.hear(*e.Voice)
	case e.Notice != nil && e.Notice.Progress:
		m.stream.Add(stream.Notice, m.maskedAnswer(e.Notice.Text))
	case e.Notice != nil:
		m.announce(*e.Notice)
	case e.Past, e.Session == m.session:
		m.stream.Apply(e, true)
		m.follow(e)
	case m.session == "" && e.Client == m.client:
		m.adopt(e.Session)
	case !Own(string(e.Origin)) || e.Project == m.Project.Root:
		m.stream.Apply(e, false)
	}
}

// adopt takes up the conversation that a first message began. Its events so far come again as its past.
func (m *model) adopt(session string) {
	m.session = session
	m.watch()
}

func (m *model) arrive(e api.Watched) {
	m.holdUnread(m.link.feed.replaced)
	m.link.feed.replaced.close()
	m.link.feed.replaced, m.link.attached = nil, time.Now()
	m.stream.Apply(e, true)
	m.turn.enter(e.Status)
	m.turn.mayHavePlanned = e.Status == history.Complete
	m.measure()
	if then := m.link.onAttach; then != nil {
		m.link.onAttach = nil
		then()
	}
	m.catchUp()
}

func (m *model) holdUnread(f *feed) {
	if f != nil {
		m.holdUnread(f.replaced)
		events, _ := f.drain()
		m.hold(events...)
	}
}

// follow keeps up with the state of the conversation on the screen.
func (m *model) follow(e api.Watched) {
	m.turn.note(e.Event)
	if e.Time.After(m.link.seen) {
		m.link.seen = e.Time
	}
	if e.Past {
		return
	}
	switch e.Type {
	case agent.EventApproval:
		m.askApproval(e.Event)
	case agent.EventSettled:
		if m.card != nil && m.card.approval == e.ID {
			m.closeCard()
		}
	case agent.EventState:
		m.turn.enter(e.Status)
		m.closePlanOffer()
		m.measure()
	case agent.EventDone:
		m.turn = turn{mayHavePlanned: e.Status == history.Complete}
		m.closeApproval()
		m.closePlanOffer()
		m.measure()
	case agent.EventUsage, agent.EventToolResult, agent.EventNotice:
		m.measure()
	default:
	}
}

// lose tries again after a daemon's death, more slowly each time.
func (m *model) lose(err error) {
	if !m.link.attached.IsZero() && time.Since(m.link.attached) > 10*time.Second {
		m.link.failures = 0
	}
	m.link.failures++
	if _, refused := errors.AsType[*api.Error](err); refused || m.link.failures > maxFailures {
		m.fail(fmt.Errorf("%w\nYour next message tries again", err))
		m.hangUp()
		if !m.outbox.busy {
			// A message that is under way comes back by itself if it fails.
			m.giveBack()
		}
		return
	}
	if !m.link.attached.IsZero() {
		m.stream.Add(stream.Notice, "The oa daemon stopped unexpectedly, and is being started again.")
	}
	m.turn = turn{}
	m.closeApproval()
	m.loseVoice()
	m.watchAfter(50 * time.Millisecond << m.link.failures)
}

func (m *model) hangUp() {
	m.link.feed.close()
	m.link, m.turn = link{seen: m.link.seen}, turn{}
	m.closeApproval()
	m.loseVoice()
}
