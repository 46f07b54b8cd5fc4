package desktop

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/oa/oa/desktop/hands"
	"github.com/oa/oa/desktop/screen"
)

// gripTime is how long after its last act a task still counts as having the desktop. A slow model thinks that long between two.
const gripTime = 2 * time.Minute

// A conversation is what the desktop keeps for one. The owner's own calls in a project share one, which has no turns.
type conversation struct {
	memory hands.Memory

	mu     sync.Mutex
	inTurn bool
	// grip ends with the reason when the owner takes over, and unwatch ends the watch for that.
	grip    context.Context
	unwatch func()
	lapse   *time.Timer
}

func (s *Service) conversation(session string) *conversation {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.conversations[session] == nil {
		s.conversations[session] = new(conversation)
	}
	return s.conversations[session]
}

// BeginTurn is for each message of the owner's, which hands the desktop back to the task.
func (s *Service) BeginTurn(session string) { s.conversation(session).reset(true) }

// EndTurn stops watching for the owner's hand.
func (s *Service) EndTurn(session string) { s.conversation(session).reset(false) }

// LetGo is for a task that waits for the owner, who may need the mouse to answer.
func (s *Service) LetGo(session string) {
	c := s.conversation(session)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.loosen()
}

// Forget drops what is kept for a conversation.
func (s *Service) Forget(session string) {
	s.EndTurn(session)
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.conversations, session)
}

func (c *conversation) reset(inTurn bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.loosen()
	c.inTurn, c.grip = inTurn, nil
	c.memory.ForgetFocus()
}

// loosen ends the watch. A takeover that it has seen stays in force.
func (c *conversation) loosen() {
	if c.lapse != nil {
		c.lapse.Stop()
	}
	if c.unwatch != nil {
		c.unwatch()
	}
	if c.unwatch = nil; c.grip != nil && c.grip.Err() == nil {
		c.grip = nil
	}
}

// hold begins to watch for the owner's hand, unless that has begun. stopped is called for the stop key.
func (c *conversation) hold(ctx context.Context, d screen.Display, stop screen.Chord, stopped func()) context.Context {
	c.mu.Lock()
	if c.lapse != nil {
		c.lapse.Stop()
	}
	if grip := c.grip; grip != nil {
		c.mu.Unlock()
		return grip
	}
	watching, unwatch := context.WithCancel(context.Background())
	grip, taken := context.WithCancelCause(context.Background())
	c.grip, c.unwatch = grip, unwatch
	inTurn := c.inTurn
	// The watch may wait for a portal's dialog, and a turn's events must not wait for that.
	c.mu.Unlock()
	defer context.AfterFunc(ctx, unwatch)()
	err := d.Watch(watching, stop, func(why error) {
		if taken(why); inTurn && errors.Is(why, screen.ErrStopKey) {
			go stopped()
		}
	})
	if err != nil && !errors.Is(err, errors.ErrUnsupported) {
		taken(err)
	}
	return grip
}

// rest follows each call that has held the desktop.
func (c *conversation) rest() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.lapse != nil {
		c.lapse.Stop()
	}
	if c.inTurn && (c.grip == nil || c.grip.Err() == nil || hands.TakenOver(context.Cause(c.grip))) {
		c.lapse = time.AfterFunc(gripTime, func() {
			c.mu.Lock()
			defer c.mu.Unlock()
			c.loosen()
		})
		return
	}
	c.loosen()
	c.grip = nil
}

// attended reports whether the calls are the owner's own, who knows where the focus is.
func (c *conversation) attended() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return !c.inTurn
}
