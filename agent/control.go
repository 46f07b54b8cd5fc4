package agent

import (
	"slices"
	"sync"
	"time"

	"github.com/oa/oa/agent/history"
	"github.com/oa/oa/internal/mailbox"
)

// controls is the part of a turn that other goroutines touch.
type controls struct {
	mu    sync.Mutex
	feeds []*Feed
	log   *eventLog
	// delivered is the Seq of the last event that followers were given.
	delivered int
	// mail is set while the inbox may hold a message.
	mail bool
	// paused is open while the turn should wait.
	paused chan struct{}
	// resting is set while it does.
	resting bool
	// closing is set once the turn takes no more messages.
	closing bool
	// calling is set while it runs a reply's calls, and called once it has begun to.
	calling, called bool
	question        *question
	// fromChat is set once a Telegram chat has begun or steered the turn.
	fromChat bool
	// unasked holds the notices of calls that were refused for want of a terminal.
	unasked []Event
}

func (t *turn) follow() *Feed {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.addFeed()
}

func (t *turn) addFeed() *Feed {
	feed := &Feed{Session: t.conv.ID, turn: t, Box: mailbox.New[Event](0)}
	t.feeds = append(t.feeds, feed)
	return feed
}

func (t *turn) unfollow(feed *Feed) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.feeds = slices.DeleteFunc(t.feeds, func(f *Feed) bool { return f == feed })
}

func (t *turn) emit(e Event) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.broadcast(e)
}

func (t *turn) stamped(e Event) Event {
	e.Time, e.Session = time.Now(), t.conv.ID
	return e
}

func (t *turn) broadcast(e Event) { t.deliver(t.record(e)) }

// record numbers an event, and gives it to the log and the companions.
func (t *turn) record(e Event) Event {
	e = t.stamped(e)
	e.Seq = t.delivered + 1
	t.log.add(e)
	t.observe(e)
	return e
}

// announce tells the companions and the watches of a change of state, which is no part of the log. It needs t.mu.
func (t *turn) announce(e Event) {
	e = t.stamped(e)
	t.observe(e)
	t.signal(e)
}

func (t *turn) observe(e Event) {
	for _, c := range t.Companions {
		if c.Observe != nil {
			c.Observe(e)
		}
	}
}

func (t *turn) deliver(e Event) {
	t.delivered = e.Seq
	for _, feed := range t.feeds {
		feed.push(e)
	}
	t.signal(e)
}

// setResting tells the watches that the turn has paused, or is at work.
func (t *turn) setResting(resting bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	state := Event{Type: EventState, Status: history.Running}
	if t.resting = resting; resting {
		state.Status = history.Paused
	}
	t.announce(state)
}

func (t *turn) emitText(kind EventType, text string) {
	if text != "" {
		t.emit(Event{Type: kind, Text: &text})
	}
}

// said returns a message as it is stored, or nil for an empty one.
func (t *turn) said(m Message) *history.Entry {
	if m.Text == "" {
		return nil
	}
	return &history.Entry{Kind: history.Said, Text: t.Redact(m.Text), Images: m.Images, Pasted: t.pastedIn(m), Exposure: exposureOf(m)}
}

func (t *turn) acknowledge(m Message) { t.emitText(EventUser, t.Redact(m.Text)) }

// steer adds a message to a running turn and lets a paused one go on. It returns ErrIdle when the turn is ending.
func (t *turn) steer(m Message) (*Feed, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.closing || t.ctx.Err() != nil {
		return nil, ErrIdle
	}
	if t.origin != m.Origin && (t.origin.Lesser() || m.Origin.Lesser()) {
		return nil, ErrOtherRights
	}
	said := t.said(m)
	if said != nil || m.Key != "" {
		if err := t.conv.PostKeyed(m.Key, said); err != nil {
			return nil, err
		}
	}
	t.fromChat = t.fromChat || m.Chat != ""
	feed := t.addFeed()
	feed.Steered = true
	if said != nil {
		t.mail = true
		t.broadcast(Event{Type: EventUser, Text: &said.Text})
		t.redirect(said.Text)
	}
	if m.Steer != nil {
		for _, notice := range m.Steer() {
			t.broadcast(Event{Type: EventNotice, Text: &notice})
		}
	}
	if t.question != nil {
		feed.push(t.stamped(t.question.event))
	}
	if t.paused != nil {
		close(t.paused)
		t.paused = nil
	}
	return feed, nil
}

// takeMail moves the inbox into the history. No message can be posted meanwhile,
// so mail is never left set for one that has been read.
func (t *turn) takeMail() ([]history.Entry, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if !t.mail {
		return nil, nil
	}
	messages, err := t.conv.Receive()
	t.mail = err != nil
	return messages, err
}

// close refuses further messages, unless one is waiting: then the turn has to go on.
func (t *turn) close() bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.closing = !t.mail
	return t.closing
}

func (t *turn) pause() {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.paused == nil {
		t.paused = make(chan struct{})
	}
}

// holdWhilePaused gives up the model and stops the clock until the turn is resumed or stopped.
func (t *turn) holdWhilePaused() {
	t.mu.Lock()
	paused := t.paused
	t.mu.Unlock()
	if paused == nil {
		return
	}
	t.emitText(EventNotice, "Paused. `oa /resume` goes on.")
	t.setResting(true)
	defer t.setResting(false)
	t.waitForPerson(func() {
		select {
		case <-paused:
		case <-t.ctx.Done():
		}
	})
}

func (t *turn) waitForPerson(wait func()) {
	t.Model.Yield()
	t.clock.stop()
	defer t.clock.resume()
	wait()
}
