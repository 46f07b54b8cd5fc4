package chats

import (
	"cmp"
	"maps"
	"slices"

	"github.com/oa/oa/telegram/desk"
	"github.com/oa/oa/telegram/outbox"
)

// affords drops a message of the public whose sender's tokens ran out while it waited.
func (e *engine) affords(j *job) bool {
	if j.Rank != desk.Public || j.Accepted {
		return true
	}
	spent, notice := e.spend(j.Sender, 0)
	if spent {
		e.reply(j, j.letter(notice))
	}
	return !spent
}

func (e *engine) spend(user int64, tokens int) (spent bool, notice string) {
	// With settings that cannot be read there is no limit to compare with, and nobody's next message is served.
	_ = e.insist(func() (err error) {
		spent, notice, err = e.Access.Spend(user, tokens)
		return err
	})
	return spent, notice
}

// meter shares a public turn's tokens among its senders. When all of them have run out, the answer that is there is still sent,
// but the turn may do no more.
func (e *engine) meter(t *turn, event desk.Event) {
	if t.rank != desk.Public {
		return
	}
	if t.overdrawn && t.ending() == "" {
		e.end(t, desk.Limit)
		e.save(t.chat, t.jobs...)
	}
	if event.Step != desk.Spent {
		return
	}
	latest := map[int64]*job{}
	for _, j := range t.jobs {
		latest[j.Sender] = j
	}
	t.overdrawn = true
	for _, sender := range slices.Sorted(maps.Keys(latest)) {
		j := latest[sender]
		spent, notice := e.spend(sender, (event.Tokens+len(latest)-1)/len(latest))
		t.overdrawn, j.notice = t.overdrawn && spent, cmp.Or(notice, j.notice)
	}
}

// tokenNotices returns, once, what the senders of some jobs have yet to hear of their tokens.
func tokenNotices(jobs []*job) (letters []outbox.Letter) {
	for _, j := range jobs {
		if j.notice != "" {
			letters, j.notice = append(letters, j.letter(j.notice)), ""
		}
	}
	return letters
}
