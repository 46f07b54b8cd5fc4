package chats

import (
	"context"
	"slices"
	"sync"

	"github.com/oa/oa/telegram/botapi"
	"github.com/oa/oa/telegram/desk"
)

// startTyping shows typing wherever a poll's messages are likely to be answered. It comes before any use of the store,
// which can be slow or busy, and so it guesses: a sender whose last message was over the limit gets none until admitted.
func (c *Chats) startTyping(updates []botapi.Update) (stop func()) {
	rules := c.cfg.Access.Rules()
	typing := map[botapi.Place]func(){}
	for _, u := range updates {
		m := u.Message
		if m == nil || m.From == nil || m.From.IsBot || m.SenderChat != nil || m.TopicCreated != nil {
			continue
		}
		rank, at := rules.Rank(m.From.ID, m.Chat), m.Place()
		if rank == desk.Admin {
			c.cfg.Outbox.Heard(at, m.ID)
		}
		if _, refused := c.refused[m.From.ID]; rank == "" || refused || typing[at] != nil || c.engine.Load() == nil {
			continue
		}
		_ = survive(func() error {
			if _, addressed := c.cfg.Access.Address(m); addressed {
				typing[at] = c.cfg.Outbox.Typing(at)
			}
			return nil
		})
	}
	return sync.OnceFunc(func() {
		for _, stop := range typing {
			stop()
		}
	})
}

// handOver has the engine load the new jobs, and keeps the typing going until that has begun its own.
func (c *Chats) handOver(stopTyping func()) {
	e := c.engine.Load()
	if e == nil {
		stopTyping()
		return
	}
	forget := context.AfterFunc(e.ctx, stopTyping)
	e.do(func() {
		e.load()
		e.showTyping()
		forget()
		stopTyping()
	})
}

func (e *engine) showTyping() {
	shown := 0
	for _, ch := range e.chats {
		if !ch.owesReply() {
			ch.stopTyping()
		} else if ch.typing != nil {
			shown++
		}
	}
	for _, ch := range e.chats {
		if ch.typing != nil || !ch.owesReply() || e.ctx.Err() != nil {
			continue
		}
		if shown < typingChats || ch.working() || slices.ContainsFunc(ch.queue, func(j *job) bool { return j.Rank != desk.Public }) {
			ch.typing = e.Outbox.Typing(ch.place)
			shown++
		}
	}
}
