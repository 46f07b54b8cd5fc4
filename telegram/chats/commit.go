package chats

import (
	"database/sql"
	"errors"
	"log"
	"time"

	"modernc.org/sqlite"

	"github.com/oa/oa/internal/store"
	"github.com/oa/oa/telegram/outbox"
)

const (
	firstRetry = 100 * time.Millisecond
	lastRetry  = 5 * time.Second
)

var errEnded = errors.New("the Telegram bridge is stopping")

// insist repeats a use of the store until it works, and holds up the engine meanwhile: with a full disk no chat could take a step.
// So callers change memory first and need no way back. It returns an error that is not the store's, or errEnded.
func (e *engine) insist(use func() error) error {
	for wait := firstRetry; !e.broken; wait = min(2*wait, lastRetry) {
		err := use()
		if _, ofStore := errors.AsType[*sqlite.Error](err); !ofStore {
			if wait > firstRetry {
				e.publish("")
			}
			return err
		}
		if wait == firstRetry {
			log.Printf("telegram: the chats wait for the store: %v", err)
		}
		e.stalls++
		e.publish(err.Error())
		select {
		case <-time.After(wait):
		case <-e.ctx.Done():
			e.broken = true
		}
	}
	return errEnded
}

// must is insist for a use that only the store can fail. Should it fail otherwise, the engine ends as in a crash.
func (e *engine) must(use func() error) {
	if err := e.insist(use); err != nil && !e.broken {
		e.broken = true
		panic(err)
	}
}

// changes writes a chat, which may be nil, and jobs as they are in memory.
func (e *engine) changes(ch *chat, jobs ...*job) func(*sql.Tx) error {
	e.stirred = true
	return func(tx *sql.Tx) error {
		for _, j := range jobs {
			if err := j.write(tx); err != nil {
				return err
			}
		}
		if ch == nil {
			return nil
		}
		return ch.write(tx)
	}
}

// save survives the death of the process. The next synced write, such as that of the Desk's message, takes it through a power cut.
func (e *engine) save(ch *chat, jobs ...*job) {
	e.must(func() error { return e.DB.Write(store.Committed, e.changes(ch, jobs...)) })
}

// post is save with letters, in one synced commit.
func (e *engine) post(ch *chat, jobs []*job, letters ...outbox.Letter) {
	e.send(ch, jobs, func(also func(*sql.Tx) error) error { return e.Outbox.Post(also, letters...) })
}

// send is post for any way of sending. What cannot be sent, such as a file that is too large, is replaced by the reason.
func (e *engine) send(ch *chat, jobs []*job, how func(also func(*sql.Tx) error) error) {
	also := e.changes(ch, jobs...)
	err := e.insist(func() error { return how(also) })
	if err == nil || e.broken {
		return
	}
	log.Printf("telegram: a reply to chat %s cannot be sent: %v", ch.name, err)
	text := "⚠️ The reply could not be sent."
	if ch.admin {
		text = failure(err)
	}
	e.must(func() error { return e.Outbox.Post(also, outbox.Letter{To: ch.place, Text: text, Form: outbox.Prose}) })
}

// storeStalls waits until the store takes a job's record, and reports whether it had to.
func (e *engine) storeStalls(j *job) bool {
	before := e.stalls
	e.must(func() error { return e.DB.Write(store.Synced, e.changes(j.chat, j)) })
	return e.stalls > before
}
