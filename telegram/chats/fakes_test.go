package chats

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/oa/oa/internal/store"
	"github.com/oa/oa/telegram/botapi"
	"github.com/oa/oa/telegram/desk"
	"github.com/oa/oa/telegram/media"
	"github.com/oa/oa/telegram/outbox"
	"github.com/oa/oa/telegram/remote"
)

var errDead = errors.New("the daemon is dead")

// Post keeps letters as the outbox does, in the caller's commit.
func (l *life) Post(also func(*sql.Tx) error, letters ...outbox.Letter) error {
	if !l.alive() {
		return errDead
	}
	defer l.alive()
	if slices.ContainsFunc(letters, func(letter outbox.Letter) bool { return strings.Contains(letter.Text, "unprintable") }) {
		panic("a bad letter")
	}
	if slices.ContainsFunc(letters, func(letter outbox.Letter) bool { return letter.File != nil && letter.File.Name == "huge" }) {
		return errors.New("that file is too large")
	}
	return l.db.Write(store.Synced, func(tx *sql.Tx) error {
		for _, letter := range letters {
			if letter.Text == "" && letter.Key == "" {
				continue
			}
			body, _ := json.Marshal(letter)
			if _, err := tx.Exec(`INSERT INTO posts VALUES (NULL, ?, ?, ?, ?)`, letter.To.Chat, letter.To.Topic, letter.Key, body); err != nil {
				return err
			}
		}
		if also == nil {
			return nil
		}
		return also(tx)
	})
}

func (l *life) Draft(letter outbox.Letter) {
	if !l.alive() {
		return
	}
	l.mu.Lock()
	l.drafts = append(l.drafts, letter)
	l.mu.Unlock()
	l.w.history.mu.Lock()
	defer l.w.history.mu.Unlock()
	l.w.history.draftKeys[letter.Key] = true
}

func (l *life) Typing(at botapi.Place) func() {
	add := func(n int) {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.typing[at] += n
	}
	add(1)
	return sync.OnceFunc(func() { add(-1) })
}

func (l *life) Heard(botapi.Place, int64) {}

func (l *life) Migrate(from, to int64) error {
	return l.db.Exec(store.Synced, `UPDATE posts SET chat = ? WHERE chat = ?`, to, from)
}

// watchedRemote has the real buttons, and sends no cards.
type watchedRemote struct {
	*remote.Remote
	life *life
}

func (r watchedRemote) Hear(e desk.Event, watcher botapi.Place) {
	if e.Step == desk.Asked {
		r.life.mu.Lock()
		defer r.life.mu.Unlock()
		r.life.watchers = append(r.life.watchers, watcher)
	}
}

// fakeMedia reads a photo as its id, and hears a voice note's. Some ids do more: see Read.
type fakeMedia struct{ life *life }

func (fakeMedia) Notice(*botapi.Message) {}

func (f fakeMedia) Read(ctx context.Context, _ desk.Party, messages []*botapi.Message) (read media.Reading) {
	f.life.alive()
	for _, m := range messages {
		if m.Voice != nil {
			read.Words, read.Spoken = m.Voice.ID, true
		}
		for _, file := range m.Photo {
			switch file.ID {
			case "slow":
				f.life.w.history.wait(ctx, "slow")
			case "panic":
				panic("a bad picture")
			case "deadly":
				f.life.die()
			case "broken":
				read.Notes = append(read.Notes, "That picture is damaged.")
				continue
			}
			read.Quotes = append(read.Quotes, desk.Quote{Source: "a photo", Text: file.ID})
		}
	}
	return read
}

func (fakeMedia) Command(_ context.Context, _ desk.Party, to botapi.Place, name, args string) (media.Reply, bool) {
	return media.Reply{Letters: []outbox.Letter{{To: to, Text: "file " + args, File: &outbox.File{Name: args}}}}, name == "get"
}

func (fakeMedia) Speak(_ context.Context, _ desk.Party, to botapi.Place, answer string, spoken bool) []outbox.Letter {
	if !spoken {
		return nil
	}
	return []outbox.Letter{{To: to, Text: "voice " + strings.ToUpper(answer)}}
}
