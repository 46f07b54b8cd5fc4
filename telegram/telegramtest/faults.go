package telegramtest

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"net/http"
	"time"
)

// A Fault is what goes wrong with one request. With the zero Fault, nothing does.
type Fault struct {
	// Status refuses the request, with Description. From 502 on, the body is a proxy's HTML.
	Status      int
	Description string
	// RetryAfter closes the request's chat for that many seconds.
	RetryAfter int
	// CutBefore breaks the connection in place of the effect, and CutAfter in place of the answer.
	CutBefore, CutAfter bool
	// Before runs when the request has arrived, and After between its effect and its answer.
	// They may block. Their ctx ends when the client leaves.
	Before, After func(ctx context.Context)
}

// Flood answers 429.
func Flood(seconds int) Fault {
	return Fault{Status: http.StatusTooManyRequests, Description: fmt.Sprint("Too Many Requests: retry after ", seconds), RetryAfter: seconds}
}

// Hang has no effect, and sends nothing until the client leaves.
func Hang() Fault { return Fault{CutBefore: true, Before: func(ctx context.Context) { <-ctx.Done() }} }

// Hold keeps a request from taking effect until gate yields a value or is closed.
func Hold(gate <-chan struct{}) Fault {
	return Fault{Before: func(ctx context.Context) {
		select {
		case <-gate:
		case <-ctx.Done():
		}
	}}
}

// A Match picks requests. A zero Method or Chat matches any.
type Match struct {
	Method string
	Chat   int64
	// Skip lets that many through first. Times is how many then meet the fault: one for 0, and all for Always.
	Skip, Times int
}

// Always is the Times of a fault that lasts until it is lifted.
const Always = math.MaxInt

type rule struct {
	Match
	fault Fault
}

// Inject makes the requests to come meet a fault. Of several that match one, the oldest counts.
func (s *Server) Inject(match Match, fault Fault) (lift func()) {
	defer s.change()()
	match.Times = max(match.Times, 1)
	added := &rule{match, fault}
	s.rules = append(s.rules, added)
	return func() {
		defer s.change()()
		added.Times = 0
	}
}

// Intercept has decide choose the fault of each request that none was injected for. Requests that overlap call it side by side.
func (s *Server) Intercept(decide func(Request) Fault) {
	defer s.change()()
	s.intercept = decide
}

func (s *Server) faultFor(r Request) Fault {
	s.mu.Lock()
	decide := s.intercept
	for _, rule := range s.rules {
		if rule.Times == 0 || cmp.Or(rule.Method, r.Method) != r.Method || cmp.Or(rule.Chat, r.Chat) != r.Chat {
			continue
		}
		if rule.Skip--; rule.Skip < 0 {
			rule.Times--
			decide = func(Request) Fault { return rule.fault }
			break
		}
	}
	s.mu.Unlock()
	if decide == nil {
		return Fault{}
	}
	return decide(r)
}

func (s *Server) refuseFor(fault Fault, chat int64) error {
	defer s.change()()
	if room := s.rooms[chat]; room != nil && fault.RetryAfter > 0 {
		room.closedUntil = time.Now().Add(time.Duration(fault.RetryAfter) * time.Second)
	}
	return fault.refusal()
}

func (f Fault) refusal() *refusal {
	refused := &refusal{code: f.Status, description: cmp.Or(f.Description, http.StatusText(f.Status))}
	if f.RetryAfter > 0 {
		refused.advice = &advice{RetryAfter: f.RetryAfter}
	}
	return refused
}

// Revoke makes the token worthless, also to a waiting getUpdates, and returns the same bot's new one.
func (s *Server) Revoke() (token string) {
	defer s.change()()
	last := len(s.accepted) - 1
	s.accepted = s.accepted[:last] + string('a'+(s.accepted[last]+1)%26)
	return s.accepted
}

// Block has a user block the bot, or throw it out of a group. The bot is told.
func (s *Server) Block(by User, chat Chat) { s.setBlocked(by, chat, true) }

// Unblock undoes Block.
func (s *Server) Unblock(by User, chat Chat) { s.setBlocked(by, chat, false) }

func (s *Server) setBlocked(by User, chat Chat, blocked bool) {
	defer s.change()()
	s.join(chat).blocked = blocked
	before, after := member{Status: "member", User: s.Bot}, member{Status: "kicked", User: s.Bot, Until: new(int64)}
	if !blocked {
		before, after = after, before
	}
	s.queue.push(update{Member: &memberChange{Chat: chat, From: by, Date: time.Now().Unix(), Old: before, New: after}})
}

// Migrate turns a group into a supergroup with a new id. The bot learns of it by writing to the old one, or from Announce.
func (s *Server) Migrate(group Chat, id int64) Chat {
	defer s.change()()
	s.join(group).migratedTo = id
	return s.join(Supergroup(id, group.Title)).chat
}

// Announce sends the two service messages of a migration.
func (s *Server) Announce(by User, group, supergroup Chat) {
	defer s.change()()
	now := time.Now().Unix()
	s.queue.push(update{Message: &message{ID: s.join(group).nextID(), Date: now, Chat: group, From: &by, MigrateTo: supergroup.ID}})
	s.queue.push(update{Message: &message{
		ID: s.join(supergroup).nextID(), Date: now, Chat: supergroup, From: new(anonymousAdmin()), SenderChat: &supergroup, MigrateFrom: group.ID,
	}})
}

// DeleteTopic removes a topic with its messages. The bot is not told.
func (s *Server) DeleteTopic(chat Chat, topic int64) {
	defer s.change()()
	room := s.join(chat)
	delete(room.topics, topic)
	room.remove(func(e *entry) bool { return e.Topic == topic })
}

// Delete removes a message as a user would. The bot is not told.
func (s *Server) Delete(post Post) {
	defer s.change()()
	s.rooms[post.Chat].remove(func(e *entry) bool { return e.ID == post.ID })
}
