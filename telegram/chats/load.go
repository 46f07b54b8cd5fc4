package chats

import (
	"log"
	"time"

	"github.com/oa/oa/internal/store"
)

// restore reads what the last run left.
func (e *engine) restore() {
	e.stirred = true
	// A store that cannot be written must not keep the turns from being heard, and the next update prunes too.
	_ = e.DB.Write(store.Committed, prune)
	var following []*chat
	e.must(func() (err error) {
		following, err = e.owner.stored(`following`)
		return err
	})
	for _, ch := range following {
		e.chats[ch.name] = ch
		e.followAgain(ch)
	}
	e.load()
}

// load reads the jobs that are new to this run.
func (e *engine) load() {
	var jobs []storedJob
	e.must(func() (err error) {
		jobs, err = e.owner.openJobs(e.loaded)
		return err
	})
	for _, j := range jobs {
		if j.Press != nil {
			e.pressed(j.job)
		} else if ch := e.chatNamed(j.chatName); ch != nil {
			j.doubtful = j.stage != waiting
			j.countCrash(time.Now())
			ch.add(j.job)
		}
		e.loaded = j.seq
	}
}

// chatNamed returns nil if the engine is ending, or the chat's row is gone.
func (e *engine) chatNamed(name string) *chat {
	if ch := e.chats[name]; ch != nil {
		return ch
	}
	var found []*chat
	e.must(func() (err error) {
		found, err = e.owner.stored(`name = ?`, name)
		return err
	})
	if len(found) == 0 {
		log.Printf("telegram: chat %s cannot be read, and its messages stay in the inbox", name)
		return nil
	}
	e.chats[name] = found[0]
	return found[0]
}
