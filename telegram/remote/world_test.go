package remote_test

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/store"
	"github.com/oa/oa/telegram/botapi"
	"github.com/oa/oa/telegram/desk"
	"github.com/oa/oa/telegram/markup"
	"github.com/oa/oa/telegram/outbox"
	"github.com/oa/oa/telegram/remote"
	"github.com/oa/oa/telegram/telegramtest"
)

const admin, stranger = 1001, 2002

var private, nowhere = botapi.Place{Chat: admin}, botapi.Place{}

// A world is all round a Remote. Its clock begins at midnight UTC on a Saturday.
type world struct {
	*testing.T
	*remote.Remote
	db   *store.DB
	stop func()

	mu       sync.Mutex
	bot      int64
	admin    int64
	zone     string
	flags    map[string]string
	settings *config.Values
	// reads counts the looks at the settings.
	reads   int
	shown   []outbox.Letter
	toasts  map[string]string
	presses int
	open    map[string]bool
	answers []desk.Answer
	// broken, when set, fails each Post.
	broken error
}

func inWorld(t *testing.T, test func(w *world)) {
	synctest.Test(t, func(t *testing.T) {
		db, err := store.Open(filepath.Join(t.TempDir(), "state.db"), remote.Tables)
		if err != nil {
			t.Fatal(err)
		}
		defer db.Close()
		w := &world{T: t, db: db, stop: func() {}, bot: 7, admin: admin, zone: "UTC", flags: map[string]string{}, toasts: map[string]string{}, open: map[string]bool{}}
		defer func() { w.stop() }()
		w.restart()
		test(w)
	})
}

func (w *world) restart() {
	w.stop()
	r := remote.New(remote.Config{DB: w.db, Bot: w.bot, Outbox: w, Client: w, Desk: w,
		Admin: func() int64 {
			w.mu.Lock()
			defer w.mu.Unlock()
			return w.admin
		},
		Settings: func() *config.Values {
			w.mu.Lock()
			defer w.mu.Unlock()
			w.reads++
			return w.settings
		}})
	ctx, cancel := context.WithCancel(w.Context())
	var served sync.WaitGroup
	served.Go(func() { _ = r.Serve(ctx) })
	w.Remote, w.stop = r, func() {
		cancel()
		served.Wait()
	}
	synctest.Wait()
}

func (w *world) change(do func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	do()
}

func (w *world) trySet(key, value string) error {
	w.flags[key] = value
	values, err := config.NewLoader(config.NewSchema(remote.Settings()...), config.Home{Dir: w.TempDir()}).Load(config.Input{Flags: w.flags})
	w.change(func() { w.settings = values })
	return err
}

func (w *world) set(key, value string) { w.must(w.trySet(key, value)) }

func (w *world) must(err error) {
	if w.Helper(); err != nil {
		w.Fatal(err)
	}
	synctest.Wait()
}

func (w *world) Post(also func(*sql.Tx) error, letters ...outbox.Letter) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.broken != nil {
		return w.broken
	}
	if also != nil {
		if err := w.db.Write(store.Committed, also); err != nil {
			return err
		}
	}
	for _, l := range letters {
		if i := slices.IndexFunc(w.shown, func(s outbox.Letter) bool { return l.Key != "" && s.Key == l.Key && s.To == l.To }); i >= 0 {
			w.shown[i] = l
		} else {
			w.shown = append(w.shown, l)
		}
	}
	return nil
}

func (w *world) AnswerPress(_ context.Context, id, text string) error {
	w.change(func() { w.toasts[id] = text })
	return nil
}

func (w *world) Answer(session, id string, answer desk.Answer) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if !w.open[session+id] {
		return errors.New("that question is no longer open")
	}
	delete(w.open, session+id)
	w.answers = append(w.answers, answer)
	return nil
}

func (w *world) Caller(desk.Party) (*feature.Caller, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return &feature.Caller{Environ: []string{"TZ=" + w.zone}}, nil
}

var (
	atDesk = desk.Task{Session: "desk", Project: "/home/ann/shop", Title: "Port the *billing* code"}
	inChat = desk.Task{Session: "chat", Project: "/home/ann/shop", Chat: "c1"}
)

func (w *world) hear(e desk.Event, watcher botapi.Place) {
	w.Hear(e, watcher)
	synctest.Wait()
}

func (w *world) pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

// approval opens one at the desk and returns its event.
func (w *world) approval(task desk.Task, id, command string) desk.Event {
	w.change(func() { w.open[task.Session+id] = true })
	args, _ := json.Marshal(map[string]string{"command": command})
	return desk.Event{Task: task, Step: desk.Asked, Time: time.Now(), ID: id, Name: "shell", Args: args,
		Folder: task.Project, Text: "it runs a command", Rules: []string{"shell(make *)"}}
}

// visible returns what Telegram would show of a letter.
func (w *world) visible(l outbox.Letter) string {
	var parts []string
	for _, part := range markup.Render(l.Text) {
		text, err := telegramtest.CheckHTML(part.HTML)
		if w.Helper(); err != nil {
			w.Fatalf("%v in %s", err, part.HTML)
		}
		parts = append(parts, text)
	}
	return strings.Join(parts, "\n")
}

// last returns the newest of the messages, of which there must be count.
func (w *world) last(count int) (l outbox.Letter) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.Helper(); len(w.shown) != count {
		w.Fatalf("the chat shows %d messages, want %d: %+v", len(w.shown), count, w.shown)
	}
	if count > 0 {
		l = w.shown[count-1]
	}
	return l
}

func (w *world) says(l outbox.Letter, wants ...string) {
	w.Helper()
	for _, want := range wants {
		if text := w.visible(l); !strings.Contains(text, want) {
			w.Errorf("the message lacks %q:\n%s", want, text)
		}
	}
}

func (w *world) isClosed(l outbox.Letter, outcome string) {
	w.Helper()
	if w.says(l, outcome); len(l.Buttons) > 0 {
		w.Errorf("the message still has buttons: %v", l.Buttons)
	}
}

func labels(l outbox.Letter) (list []string) {
	for _, button := range slices.Concat(l.Buttons...) {
		list = append(list, button.Label)
	}
	return list
}

// query returns a new press of the button whose label ends so.
func (w *world) query(by int64, l outbox.Letter, label string) botapi.CallbackQuery {
	w.Helper()
	for _, button := range slices.Concat(l.Buttons...) {
		if strings.HasSuffix(button.Label, label) {
			if len(button.Data) > 64 {
				w.Errorf("a button's data has %d bytes", len(button.Data))
			}
			w.presses++
			return botapi.CallbackQuery{ID: fmt.Sprint("q", w.presses), From: botapi.User{ID: by}, Data: button.Data, Message: &botapi.Message{Chat: botapi.Chat{ID: l.To.Chat}}}
		}
	}
	w.Fatalf("no button %q among %q", label, labels(l))
	return botapi.CallbackQuery{}
}

// press checks what a press leads to, and that it is answered with a toast that holds some words.
func (w *world) press(q botapi.CallbackQuery, want remote.Pressed, toast string) {
	w.Helper()
	got, err := w.Press(q)
	if w.must(err); got != want {
		w.Errorf("pressed = %+v, want %+v", got, want)
	}
	if text, answered := w.toasts[q.ID]; !answered || !strings.Contains(text, toast) {
		w.Errorf("toast = %q (answered: %t), want %q", text, answered, toast)
	}
}

var nothing remote.Pressed
