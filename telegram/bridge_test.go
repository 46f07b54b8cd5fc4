package telegram

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/store"
	"github.com/oa/oa/telegram/desk"
	"github.com/oa/oa/telegram/telegramtest"
)

const patience = 30 * time.Second

// A bridge is the whole package on a real store, between a test server and a desk that knows only /telegram.
type bridge struct {
	desk.Desk
	t        *testing.T
	tg       *telegramtest.Server
	terminal *feature.Caller
	seat     atomic.Pointer[feature.Caller]
	commands atomic.Int32
	// stirred rings when this run of the bridge has told the daemon of a change.
	stirred bell

	service *Service
	parts   feature.Parts
	end     func()
}

func newBridge(t *testing.T, environ ...string) *bridge {
	b := &bridge{t: t, tg: telegramtest.Run(t, telegramtest.Config{Privacy: true})}
	home, schema := config.Home{Dir: t.TempDir()}, config.NewSchema(new(Service).Feature().Settings...)
	must(t, schema.Set(home.Target(), apiURL.Name(), b.tg.URL))
	b.terminal = &feature.Caller{Home: home, Schema: schema, Environ: environ}
	must(t, b.terminal.Locate(config.NewLoader(schema, home), t.TempDir(), nil))
	b.begin()
	t.Cleanup(func() { b.end() })
	return b
}

// switchedOn gives the bridge its token, and ann as its admin.
func (b *bridge) switchedOn() *bridge {
	b.t.Helper()
	b.tg.Join(ann.Chat())
	b.says(fmt.Sprintf("start --key %s --admin %d", b.tg.Token, ann.ID), "Telegram is on as @")
	return b
}

func (b *bridge) begin() {
	b.service, b.stirred = &Service{Desk: b}, newBell()
	f := b.service.Feature()
	db, err := store.Open(filepath.Join(b.terminal.Home.Dir, "state.db"), f.Tables...)
	must(b.t, err)
	b.parts, err = f.Start(feature.Host{Home: b.terminal.Home, Settings: b.terminal.Settings, DB: db, Changed: b.stirred.ring})
	must(b.t, err)
	ctx, cancel := context.WithCancel(context.Background())
	var serving sync.WaitGroup
	serving.Go(func() { _ = b.parts.Supervisor.Run(ctx, b.parts.Services...) })
	b.end = func() {
		cancel()
		serving.Wait()
		must(b.t, db.Close())
	}
}

func (b *bridge) restart() {
	b.end()
	b.begin()
}

func (b *bridge) Sit(c *feature.Caller) error {
	b.seat.Store(c)
	return nil
}

func (b *bridge) Caller(desk.Party) (*feature.Caller, error) {
	if seat := b.seat.Load(); seat != nil {
		return seat.Refreshed()
	}
	return nil, errors.New("nobody has sat down")
}

func (b *bridge) Submit(ctx context.Context, m desk.Message) (desk.Outcome, error) {
	args, isCommand := strings.CutPrefix(m.Text, "/telegram")
	c, err := b.Caller(m.Party)
	if err != nil || !isCommand {
		return desk.Outcome{}, errors.Join(err, fmt.Errorf("no model for %s", m.Rank))
	}
	b.commands.Add(1)
	c.Chat = m.Chat
	text, err := b.service.run(ctx, c, args)
	return desk.Outcome{Text: text}, err
}

func (*bridge) Fate(string) (desk.Fate, error)          { return desk.Fate{}, nil }
func (*bridge) Listen(func(desk.Event)) (func(), error) { return func() {}, nil }
func (*bridge) Tasks() []desk.Task                      { return nil }
func (*bridge) Commands() []feature.Command {
	return []feature.Command{{Name: "task-type", Doc: "Set the task type."}}
}

func (b *bridge) caller() *feature.Caller {
	b.t.Helper()
	c, err := b.terminal.Refreshed()
	must(b.t, err)
	return c
}

// says runs /telegram at the terminal, and checks that its answer holds each of wants.
func (b *bridge) says(args string, wants ...string) string {
	b.t.Helper()
	text, err := b.service.run(b.t.Context(), b.caller(), args)
	if err != nil {
		b.t.Fatalf("/telegram %s: %v", args, err)
	}
	b.holds(text, wants...)
	return text
}

func (b *bridge) refuses(c *feature.Caller, args, want string) {
	b.t.Helper()
	text, err := b.service.run(b.t.Context(), c, args)
	if err == nil {
		b.t.Fatalf("/telegram %s was accepted: %s", args, text)
	}
	b.holds(err.Error(), want)
}

func secretOf(token string) string { return token[strings.Index(token, ":")+1:] }

func (b *bridge) holds(text string, wants ...string) {
	b.t.Helper()
	for _, want := range wants {
		if !strings.Contains(text, want) {
			b.t.Errorf("want %q in:\n%s", want, text)
		}
	}
	if strings.Contains(text, secretOf(b.tg.Token)) {
		b.t.Errorf("the token is in:\n%s", text)
	}
}

// filesWith names the home's files that hold a token.
func (b *bridge) filesWith(token string) (names []string) {
	b.t.Helper()
	must(b.t, filepath.WalkDir(b.terminal.Home.Dir, func(path string, entry fs.DirEntry, _ error) error {
		if data, _ := os.ReadFile(path); bytes.Contains(data, []byte(secretOf(token))) {
			names = append(names, entry.Name())
		}
		return nil
	}))
	return names
}

func (b *bridge) until(tg *telegramtest.Server, what string, met func() bool) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.t.Context(), patience)
	defer cancel()
	if tg.Wait(ctx, met) != nil {
		b.t.Fatalf("gave up waiting for %s, with the status %+v and the chat:\n%s", what, b.parts.Status(), tg.Transcript(ann.ID))
	}
}

func (b *bridge) sees(tg *telegramtest.Server, chat int64, text string) {
	b.t.Helper()
	b.until(tg, fmt.Sprintf("%q", text), func() bool { _, found := tg.Find(chat, text); return found })
}

// reaches waits for a state of a bridge that is on.
func (b *bridge) reaches(want state) {
	b.t.Helper()
	b.service.choose(true)
	l, _ := b.service.current()
	timeout := time.After(patience)
	for now, changed := l.gauge.watch(); now.state != want; now, changed = l.gauge.watch() {
		select {
		case <-changed:
		case <-timeout:
			b.t.Fatalf("condition = %+v, want %s", now, want)
		}
	}
}
