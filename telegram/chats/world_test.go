package chats

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/store"
	"github.com/oa/oa/telegram/access"
	"github.com/oa/oa/telegram/botapi"
	"github.com/oa/oa/telegram/outbox"
	"github.com/oa/oa/telegram/remote"
)

const (
	owner, ann, bob, cy, stranger = 100, 201, 202, 203, 666
	club                          = -1001
	served                        = `"admin": 100, "allow": [201, 202, 203, -1001], "messagesPerMinute": 0`
)

var bot = botapi.User{ID: 9, IsBot: true, Username: "oa_bot"}

func TestMain(m *testing.M) {
	log.SetOutput(io.Discard)
	os.Exit(m.Run())
}

// A world is what outlasts the daemon: the store, Telegram's queue of updates, and the Desk's history.
type world struct {
	t      *testing.T
	caller *feature.Caller
	// db is the test's own view of the store.
	db      *store.DB
	history *history
	life    *life

	lastID      int64
	unconfirmed []botapi.Update
	// steps counts the calls across a seam. The daemon dies at those for which fatal is true.
	steps atomic.Int64
	fatal func(step int64) bool
}

// A life is one run of the daemon, with the real store, access rules and buttons.
type life struct {
	*Chats
	w      *world
	db     *store.DB
	dead   atomic.Bool
	cancel context.CancelFunc
	ended  chan struct{}

	mu     sync.Mutex
	typing map[botapi.Place]int
	drafts []outbox.Letter
	// watchers holds the watcher that the remote was told for each approval.
	watchers []botapi.Place
}

var postTables = store.Tables{Part: "test", Steps: []string{`CREATE TABLE posts (id INTEGER PRIMARY KEY, chat INTEGER, topic INTEGER, key TEXT, body TEXT)`}}

// inWorld runs a test with a fake clock. settings are the members of the settings' "telegram" object.
func inWorld(t *testing.T, settings string, test func(w *world)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		home, schema := config.Home{Dir: t.TempDir()}, config.NewSchema(slices.Concat(Settings(), access.Settings(), remote.Settings())...)
		w := &world{t: t, caller: &feature.Caller{Home: home, Schema: schema}, history: newHistory()}
		w.configure(settings)
		w.must(w.caller.Locate(config.NewLoader(schema, home), t.TempDir(), nil))
		w.db = w.open()
		defer w.db.Close()
		w.start()
		defer func() { w.kill() }()
		test(w)
	})
}

func (w *world) must(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

func (w *world) configure(settings string) {
	w.must(os.WriteFile(w.caller.Home.ConfigFile(), []byte(`{"telegram": {`+settings+`}}`), 0o600))
}

func (w *world) open() *store.DB {
	db, err := store.Open(filepath.Join(w.caller.Home.Dir, "state.db"), Tables, access.Tables, remote.Tables, postTables)
	w.must(err)
	return db
}

func (w *world) start() {
	ctx, cancel := context.WithCancel(context.Background())
	l := &life{w: w, db: w.open(), cancel: cancel, ended: make(chan struct{}), typing: map[botapi.Place]int{}}
	settings := func() *config.Values {
		if values, err := w.caller.Current(); err == nil {
			return values
		}
		return w.caller.Settings
	}
	keeper, d := access.New(l.db, bot, w.caller.Refreshed), &fakeDesk{history: w.history, life: l}
	buttons := remote.New(remote.Config{DB: l.db, Bot: bot.ID, Outbox: l, Desk: d, Admin: keeper.Admin, Settings: settings})
	l.Chats = New(Config{DB: l.db, Bot: bot, Desk: d, Outbox: l, Access: keeper, Media: fakeMedia{l}, Remote: watchedRemote{buttons, l}, Settings: settings})
	w.life = l
	go func() {
		defer close(l.ended)
		_ = l.Serve(ctx)
	}()
	synctest.Wait()
}

// die is kill -9: from now on nothing of this life reaches the store, the Desk or a chat.
func (l *life) die() {
	if !l.dead.Swap(true) {
		_ = l.db.Close()
		l.cancel()
	}
}

// alive is a step at which the daemon may die.
func (l *life) alive() bool {
	if !l.dead.Load() && l.w.fatal != nil && l.w.fatal(l.w.steps.Add(1)) {
		l.die()
	}
	return !l.dead.Load()
}

func (w *world) kill() {
	w.life.die()
	<-w.life.ended
	synctest.Wait()
	w.history.endAll("interrupted")
}

func (w *world) crash() {
	w.kill()
	w.start()
	w.poll()
}

// shutDown ends the daemon in order, which stops every turn.
func (w *world) shutDown() {
	w.life.cancel()
	<-w.life.ended
	w.history.endAll("stopped")
	w.kill()
}

// poll hands over what Telegram has not had confirmed. The confirmation is the next poll, which a crash may forestall.
func (w *world) poll() {
	l := w.life
	if len(w.unconfirmed) > 0 && l.alive() && l.Take(slices.Clone(w.unconfirmed)) == nil && l.alive() {
		w.unconfirmed = slices.DeleteFunc(w.unconfirmed, func(u botapi.Update) bool { return u.ID < l.Offset() })
	}
	synctest.Wait()
}

// pass lets time go by, and starts the daemon again whenever it has died.
func (w *world) pass(d time.Duration) {
	for end := time.Now().Add(d); time.Now().Before(end); {
		time.Sleep(min(100*time.Millisecond, time.Until(end)))
		synctest.Wait()
		for w.life.dead.Load() {
			w.crash()
		}
	}
}

func (w *world) queue(u botapi.Update) {
	w.lastID++
	u.ID = w.lastID
	if u.Message != nil && u.Message.ID == 0 {
		u.Message.ID = w.lastID
	}
	w.unconfirmed = append(w.unconfirmed, u)
}

// deliver brings messages in one poll, and lets no time pass.
func (w *world) deliver(messages ...*botapi.Message) {
	for _, m := range messages {
		w.queue(botapi.Update{Message: m})
	}
	w.poll()
}

// send is deliver, with the time for a short answer.
func (w *world) send(messages ...*botapi.Message) {
	w.deliver(messages...)
	w.pass(3 * time.Second)
}

func says(user, chat int64, text string, changes ...func(*botapi.Message)) *botapi.Message {
	m := &botapi.Message{
		Date: time.Now().Unix(), Text: text, Chat: botapi.Chat{ID: chat, Type: "private"},
		From: &botapi.User{ID: user, FirstName: fmt.Sprint("User", user), Username: fmt.Sprint("user", user)},
	}
	if chat < 0 {
		m.Chat.Type, m.Chat.Title = "group", "Club"
	}
	for _, change := range changes {
		change(m)
	}
	return m
}

func dm(user int64, text string, changes ...func(*botapi.Message)) *botapi.Message {
	return says(user, user, text, changes...)
}

func forwarded(m *botapi.Message) { m.Forward = &botapi.Origin{Type: "hidden_user", UserName: "Eve"} }

func old(m *botapi.Message) { m.Date -= 11 * 60 }

// photo makes the text a caption. fakeMedia reads a file as its id.
func photo(id, album string) func(*botapi.Message) {
	return func(m *botapi.Message) {
		m.Photo, m.Album, m.Caption, m.Text = []botapi.File{{ID: id}}, album, m.Text, ""
	}
}

// tap presses the newest button with a label, if a chat shows one.
func (w *world) tap(user, chat int64, label string) bool {
	for _, letter := range slices.Backward(w.shown(chat)) {
		for _, button := range slices.Concat(letter.Buttons...) {
			if strings.Contains(button.Label, label) {
				w.queue(botapi.Update{Press: &botapi.CallbackQuery{
					ID: fmt.Sprint("press", w.lastID), From: botapi.User{ID: user}, Data: button.Data, Message: says(bot.ID, chat, ""),
				}})
				w.poll()
				return true
			}
		}
	}
	return false
}

func (w *world) press(user, chat int64, label string) {
	w.t.Helper()
	if !w.tap(user, chat, label) {
		w.t.Fatalf("chat %d has no button %q: %+v", chat, label, w.shown(chat))
	}
	w.pass(3 * time.Second)
}

// shown returns the posted letters that a chat shows now. One with the key of an earlier one has taken its place.
func (w *world) shown(chat int64) (letters []outbox.Letter) {
	w.must(w.db.Each(func(rows *sql.Rows) error {
		var letter outbox.Letter
		var body []byte
		if err := rows.Scan(&letter.To.Chat, &letter.To.Topic, &letter.Key, &body); err != nil {
			return err
		}
		letters = slices.DeleteFunc(letters, func(earlier outbox.Letter) bool { return letter.Key != "" && earlier.Key == letter.Key })
		err := json.Unmarshal(body, &letter)
		if letter.Text != "" {
			letters = append(letters, letter)
		}
		return err
	}, `SELECT chat, topic, key, body FROM posts WHERE chat = ? ORDER BY id`, chat))
	return letters
}

func (w *world) texts(chat int64) (texts []string) {
	for _, letter := range w.shown(chat) {
		texts = append(texts, letter.Text)
	}
	return texts
}

// shows checks that a chat has just these messages, each known by a part of its text.
func (w *world) shows(chat int64, parts ...string) {
	w.t.Helper()
	if texts := w.texts(chat); !slices.EqualFunc(texts, parts, strings.Contains) {
		w.t.Fatalf("chat %d shows\n%q, want\n%q", chat, texts, parts)
	}
}

// submitted checks the texts that the Desk has taken, commands included.
func (w *world) submitted(texts ...string) {
	w.t.Helper()
	var got []string
	for _, m := range w.history.messages() {
		got = append(got, m.Text)
	}
	if !slices.Equal(got, texts) {
		w.t.Fatalf("the Desk took\n%q, want\n%q", got, texts)
	}
}

func (w *world) count(query string) (n int) {
	w.must(w.db.Each(func(rows *sql.Rows) error { return rows.Scan(&n) }, `SELECT count(*) FROM `+query))
	return n
}

func (w *world) typing(chat int64) bool {
	w.life.mu.Lock()
	defer w.life.mu.Unlock()
	return w.life.typing[botapi.Place{Chat: chat}] > 0
}
