package telegramtest

import (
	"context"
	"net/http"
	"slices"
	"time"
)

// A queue holds the updates that are not confirmed.
type queue struct {
	updates []update
	next    int64
	// allowed outlasts the request that set it. Empty means every kind.
	allowed []string
	// poll is the one getUpdates that may wait.
	poll    *Request
	webhook string
}

// push returns the update's id, or 0 when the bot has not asked for its kind.
func (q *queue) push(u update) int64 {
	if len(q.allowed) > 0 && !slices.Contains(q.allowed, u.kind()) {
		return 0
	}
	q.next++
	u.ID = q.next
	q.updates = append(q.updates, u)
	return u.ID
}

func (q *queue) confirm(offset int64) {
	// Telegram ignores an offset that lies well beyond the ids it has given out.
	const slack = 10
	if offset < 0 {
		q.updates = q.updates[max(0, len(q.updates)+int(offset)):]
	} else if offset <= q.next+slack {
		q.updates = slices.DeleteFunc(q.updates, func(u update) bool { return u.ID < offset })
	}
}

func (s *Server) getUpdates(ctx context.Context, token string, r *Request) ([]update, error) {
	if err := s.beginPoll(token, r); err != nil {
		return nil, err
	}
	limit := 100
	if r.Params.Has("limit") {
		limit = int(min(max(r.Params.Int("limit"), 1), 100))
	}
	ctx, cancel := context.WithTimeout(ctx, time.Duration(min(r.Params.Int("timeout"), 50))*time.Second)
	defer cancel()
	updates := []update{}
	var err error
	// Running out of time is an answer with no updates.
	_ = s.Wait(ctx, func() bool {
		s.mu.Lock()
		defer s.mu.Unlock()
		if err = s.mayPoll(token); err == nil && s.queue.poll != r {
			err = refuse(http.StatusConflict, "terminated by other getUpdates request; make sure that only one bot instance is running")
		}
		if err == nil {
			updates = append(updates, s.queue.updates[:min(limit, len(s.queue.updates))]...)
		}
		return err != nil || len(updates) > 0
	})
	for _, u := range updates {
		r.Updates = append(r.Updates, u.ID)
	}
	defer s.change()()
	if s.queue.poll == r {
		s.queue.poll = nil
	}
	return updates, err
}

func (s *Server) beginPoll(token string, r *Request) error {
	defer s.change()()
	if err := s.mayPoll(token); err != nil {
		return err
	}
	if err := r.Params.Decode("allowed_updates", &s.queue.allowed); err != nil {
		return err
	}
	s.queue.confirm(r.Params.Int("offset"))
	s.queue.poll = r
	return nil
}

func (s *Server) mayPoll(token string) error {
	if token != s.accepted {
		return unauthorized()
	}
	if s.queue.webhook != "" {
		return refuse(http.StatusConflict, "can't use getUpdates method while webhook is active; use deleteWebhook to delete the webhook first")
	}
	return nil
}

func (s *Server) webhook(r *Request) any {
	if r.Method == "getWebhookInfo" {
		return struct {
			URL     string `json:"url"`
			Custom  bool   `json:"has_custom_certificate"`
			Pending int    `json:"pending_update_count"`
		}{URL: s.queue.webhook, Pending: len(s.queue.updates)}
	}
	if s.queue.webhook = r.Params.String("url"); r.Params.Bool("drop_pending_updates") {
		s.queue.updates = nil
	}
	return true
}

// SetWebhook acts as another program that takes the bot's updates. The address is never called; "" clears it.
func (s *Server) SetWebhook(url string) {
	defer s.change()()
	s.queue.webhook = url
}

// Webhook returns the address that is set, or "".
func (s *Server) Webhook() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.queue.webhook
}

// Rival polls once as a second program would, which ends a waiting getUpdates with 409. It leaves allowed behind, if given.
func (s *Server) Rival(allowed ...string) {
	defer s.change()()
	if s.queue.poll = nil; len(allowed) > 0 {
		s.queue.allowed = allowed
	}
}

// Renumber gives the next update this id, as Telegram picks a random one after a week of silence.
func (s *Server) Renumber(id int64) {
	defer s.change()()
	s.queue.next = id - 1
}

// Unconfirmed counts the updates that would come again.
func (s *Server) Unconfirmed() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.queue.updates)
}

// Polling reports whether a getUpdates is waiting, with every update confirmed.
func (s *Server) Polling() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.queue.poll != nil && len(s.queue.updates) == 0
}
