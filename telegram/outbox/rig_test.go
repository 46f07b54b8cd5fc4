package outbox

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/oa/oa/internal/store"
	"github.com/oa/oa/telegram/botapi"
	"github.com/oa/oa/telegram/telegramtest"
)

const (
	sendMessage = "sendMessage"
	editMessage = "editMessageText"
	chatAction  = "sendChatAction"
)

var (
	ann, bob     = telegramtest.Person(1001, "ann"), telegramtest.Person(1002, "bob")
	club, forum  = telegramtest.Group(-50, "Club"), telegramtest.Forum(-1000000000060, "Forum")
	toAnn, toBob = botapi.Place{Chat: ann.ID}, botapi.Place{Chat: bob.ID}
	toClub       = botapi.Place{Chat: club.ID}
	yesOrNo      = [][]botapi.Button{{{Label: "Yes", Data: "y"}, {Label: "No", Data: "n"}}}
)

func TestMain(m *testing.M) {
	slog.SetDefault(slog.New(slog.DiscardHandler))
	os.Exit(m.Run())
}

// A rig is an outbox with a real store and client, and a Telegram in memory, all on fake time. Ann is the admin.
type rig struct {
	*Outbox
	t        *testing.T
	telegram *telegramtest.Server
	db       *store.DB
	dir      string
	token    string
	// stop ends Serve in good order. die makes every request from now on, and every answer under way, come to nothing.
	stop, die func()

	mu          sync.Mutex
	refused     []error
	migrations  [][2]int64
	refusedText []string
}

func inRig(t *testing.T, test func(t *testing.T, r *rig)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		r := &rig{t: t, dir: t.TempDir(), telegram: telegramtest.Run(t, telegramtest.Config{InMemory: true})}
		r.token = r.telegram.Token
		for _, chat := range []telegramtest.Chat{ann.Chat(), bob.Chat(), club} {
			r.telegram.Join(chat)
		}
		r.telegram.Join(forum, 5, 6)
		var err error
		if r.db, err = store.Open(filepath.Join(r.dir, "state.db"), Tables); err != nil {
			t.Fatal(err)
		}
		defer r.db.Close()
		r.start()
		defer func() { r.stop() }()
		test(t, r)
	})
}

func (r *rig) start() {
	r.t.Helper()
	client, err := botapi.New(r.telegram.URL, r.token, r.telegram.Client())
	if err != nil {
		r.t.Fatal(err)
	}
	life, die := context.WithCancel(context.Background())
	r.Outbox, err = New(r.db, mortal{client, life}, r.telegram.Bot.ID, filepath.Join(r.dir, "spool"), Hooks{
		Urgent: func(chat int64) bool { return chat == ann.ID },
		Migrated: func(from, to int64) {
			r.mu.Lock()
			defer r.mu.Unlock()
			r.migrations = append(r.migrations, [2]int64{from, to})
		},
		Undelivered: func(letter Letter, cause error) {
			r.mu.Lock()
			defer r.mu.Unlock()
			r.refused, r.refusedText = append(r.refused, cause), append(r.refusedText, letter.Text)
		},
	})
	if err != nil {
		r.t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(life)
	served := make(chan error)
	go func(o *Outbox) { served <- o.Serve(ctx) }(r.Outbox)
	r.die = die
	r.stop = sync.OnceFunc(func() {
		cancel()
		if err := <-served; !errors.Is(err, context.Canceled) {
			r.t.Errorf("Serve = %v", err)
		}
		die()
		client.Close()
	})
	synctest.Wait()
}

func (r *rig) crash() {
	r.die()
	r.stop()
	r.start()
}

// A mortal client belongs to a process that can be killed.
type mortal struct {
	client *botapi.Client
	life   context.Context
}

func (m mortal) do(ctx context.Context, request func(context.Context) (int64, error)) (int64, error) {
	if m.life.Err() != nil {
		return 0, context.Canceled
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(m.life, cancel)()
	return request(ctx)
}

func (m mortal) SendMessage(ctx context.Context, o botapi.Outgoing) (int64, error) {
	return m.do(ctx, func(ctx context.Context) (int64, error) { return m.client.SendMessage(ctx, o) })
}

func (m mortal) SendFile(ctx context.Context, o botapi.Outgoing, file botapi.Upload) (int64, error) {
	return m.do(ctx, func(ctx context.Context) (int64, error) { return m.client.SendFile(ctx, o, file) })
}

func (m mortal) EditMessage(ctx context.Context, id int64, o botapi.Outgoing) error {
	_, err := m.do(ctx, func(ctx context.Context) (int64, error) { return 0, m.client.EditMessage(ctx, id, o) })
	return err
}

func (m mortal) DeleteMessage(ctx context.Context, chat, id int64) error {
	_, err := m.do(ctx, func(ctx context.Context) (int64, error) { return 0, m.client.DeleteMessage(ctx, chat, id) })
	return err
}

func (m mortal) ChatAction(ctx context.Context, at botapi.Place, action botapi.Action) error {
	_, err := m.do(ctx, func(ctx context.Context) (int64, error) { return 0, m.client.ChatAction(ctx, at, action) })
	return err
}

func (r *rig) post(letters ...Letter) {
	r.t.Helper()
	if err := r.Post(nil, letters...); err != nil {
		r.t.Fatal(err)
	}
	synctest.Wait()
}

// draft returns once the draft has had time to show.
func (r *rig) draft(letter Letter) {
	r.Draft(letter)
	pass(10 * time.Second)
}

func (r *rig) flush() {
	r.t.Helper()
	ctx, cancel := context.WithTimeout(r.t.Context(), 6*time.Hour)
	defer cancel()
	if err := r.Flush(ctx); err != nil {
		r.t.Fatalf("letters are left: %v: %+v", err, r.Status())
	}
	synctest.Wait()
}

func (r *rig) deliver(letters ...Letter) {
	r.t.Helper()
	r.post(letters...)
	r.flush()
}

func (r *rig) texts(chat int64) (texts []string) {
	for _, post := range r.telegram.Posts(chat) {
		texts = append(texts, post.Text)
	}
	return texts
}

func (r *rig) shows(chat int64, want ...string) {
	r.t.Helper()
	if got := r.texts(chat); !slices.Equal(got, want) {
		r.t.Fatalf("chat %d shows %.60q, want %.60q", chat, got, want)
	}
}

// showsWords compares a long text with the messages that it was split into.
func (r *rig) showsWords(chat int64, messages int, text string) {
	r.t.Helper()
	got := r.texts(chat)
	if len(got) != messages || !slices.Equal(strings.Fields(strings.Join(got, " ")), strings.Fields(text)) {
		r.t.Fatalf("chat %d shows %.60q, want %.60q in %d messages", chat, got, text, messages)
	}
}

func (r *rig) wantRequests(method string, want int) {
	r.t.Helper()
	if got := r.telegram.Requests(method); len(got) != want {
		r.t.Fatalf("%d of %s, want %d: %v", len(got), method, want, got)
	}
}

func (r *rig) wantRefused(kinds ...error) {
	r.t.Helper()
	r.mu.Lock()
	defer r.mu.Unlock()
	if !slices.EqualFunc(r.refused, kinds, errors.Is) {
		r.t.Fatalf("the hook heard of %v, want %v", r.refused, kinds)
	}
}

func (r *rig) refuse(method string, times int, description string) (lift func()) {
	return r.telegram.Inject(telegramtest.Match{Method: method, Times: times}, telegramtest.Fault{Status: 400, Description: "Bad Request: " + description})
}

func (r *rig) outage() (lift func()) {
	return r.telegram.Inject(telegramtest.Match{Times: telegramtest.Always}, telegramtest.Fault{Status: 502})
}

func (r *rig) rows(table string) (count int) {
	r.t.Helper()
	if err := r.db.Each(func(rows *sql.Rows) error { return rows.Scan(&count) }, "SELECT count(*) FROM "+table); err != nil {
		r.t.Fatal(err)
	}
	return count
}

// pass lets fake time go by.
func pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

// words returns n distinct words. Some 450 of them fill a message.
func words(prefix string, n int) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, "%s%07d ", prefix, i)
	}
	return text.String()
}

// busiest returns the most requests that arrived within any span.
func busiest(requests []telegramtest.Request, span time.Duration) (most int) {
	first := 0
	for i, request := range requests {
		for request.Arrived.Sub(requests[first].Arrived) >= span {
			first++
		}
		most = max(most, i-first+1)
	}
	return most
}
