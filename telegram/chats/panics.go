package chats

import (
	"errors"
	"log"
	"runtime/debug"

	"github.com/oa/oa/telegram/outbox"
)

// errBug is all that a chat is told of a panic.
var errBug = errors.New("oa has a bug that this message runs into; the details are in its daemon.log")

func survive(work func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			log.Printf("telegram: panic: %v\n%s", cause, debug.Stack())
			err = errBug
		}
	}()
	return work()
}

// panics runs a step on the engine, and reports whether it panicked. One message must not end every chat, each time anew.
// Only a record that cannot be written does end the engine.
func (e *engine) panics(step func()) bool {
	err := survive(func() error { step(); return nil })
	if err != nil && e.broken {
		panic(err)
	}
	return err != nil
}

// guard gives a job up if a step for it panics.
func (e *engine) guard(j *job, step func()) {
	if e.panics(step) && j.activity == idle {
		e.reply(j, j.pointing(failure(errBug)))
	}
}

// guardTurn gives a turn up if a step for it panics.
func (e *engine) guardTurn(t *turn, step func()) {
	if e.panics(step) {
		t.release(t.jobs, nil)
		e.post(t.chat, t.jobs, outbox.Letter{To: t.chat.place, Key: t.shown, Text: failure(errBug), Form: outbox.Prose})
	}
}
