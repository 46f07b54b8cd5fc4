package bless_test

import (
	"context"
	"database/sql"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/store"
	"github.com/oa/oa/scheduler/alarm/alarmtest"
	"github.com/oa/oa/scheduler/bless"
	"github.com/oa/oa/scheduler/desk"
	"github.com/oa/oa/scheduler/post"
	"github.com/oa/oa/scheduler/post/posttest"
	"github.com/oa/oa/scheduler/reminders"
)

const day = 24 * time.Hour

var owner = desk.Maker{Via: desk.Terminal, Rights: "owner"}

// A fakeDesk's runs take a minute and end with result.
type fakeDesk struct {
	mu       sync.Mutex
	values   *config.Values
	result   desk.Result
	err      error
	fate     desk.Result
	coldness error
	barred   error
	runs     []desk.Work
	warm     atomic.Int32
}

func (d *fakeDesk) with(change func()) {
	synctest.Wait()
	d.mu.Lock()
	defer d.mu.Unlock()
	change()
}

func (d *fakeDesk) Settings(desk.Maker) (*config.Values, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.values, nil
}

func (d *fakeDesk) MayRun(desk.Maker, string) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.barred
}

func (d *fakeDesk) Within(m, limit desk.Maker) (desk.Maker, error) {
	m.Rights += " within " + limit.Rights
	return m, nil
}

func (d *fakeDesk) Run(ctx context.Context, w desk.Work) (desk.Result, error) {
	d.mu.Lock()
	d.runs = append(d.runs, w)
	result, err := d.result, d.err
	d.mu.Unlock()
	if err != nil {
		return desk.Result{}, err
	}
	select {
	case <-time.After(time.Minute):
		return result, nil
	case <-ctx.Done():
	}
	if result.State, result.Answer = desk.Stopped, ""; errors.Is(context.Cause(ctx), desk.ErrClosing) {
		result.State = desk.Interrupted
	}
	return result, nil
}

func (d *fakeDesk) Fate(string) (desk.Result, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.fate, nil
}

func (d *fakeDesk) KeepWarm(ctx context.Context, _ desk.Maker) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.coldness == nil {
		d.warm.Add(1)
		context.AfterFunc(ctx, func() { d.warm.Add(-1) })
	}
	return d.coldness
}

type rig struct {
	*testing.T
	*bless.Mode
	desk   fakeDesk
	book   *reminders.Book
	db     *store.DB
	clock  *alarmtest.Clock
	owner  posttest.Owner
	idling atomic.Int32
	stop   func()
}

func run(t *testing.T, test func(*rig)) {
	synctest.Test(t, func(t *testing.T) {
		r := &rig{T: t, clock: alarmtest.New(time.Date(2027, 3, 1, 8, 0, 0, 0, time.UTC))}
		r.desk.result = desk.Result{State: desk.Complete, Answer: "I looked.", Tokens: 100}
		r.start(filepath.Join(t.TempDir(), "state.db"))
		defer func() { r.stop() }()
		test(r)
	})
}

func (r *rig) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *rig) start(path string) {
	var err error
	r.db, err = store.Open(path, post.Tables, reminders.Tables, bless.Tables)
	r.must(err)
	zone := func() *time.Location { return time.UTC }
	office := post.New(post.Config{DB: r.db, Desk: &r.owner, Clock: r.clock})
	r.book = reminders.New(reminders.Config{DB: r.db, Desk: &r.desk, Post: office, Clock: r.clock, Zone: zone})
	r.Mode = bless.New(bless.Config{DB: r.db, Desk: &r.desk, Post: office, Reminders: r.book, Clock: r.clock, Zone: zone, Idle: r.idle})
	ctx, cancel := context.WithCancel(r.Context())
	var services sync.WaitGroup
	for _, serve := range []func(context.Context) error{office.Serve, r.book.Serve, r.Serve} {
		services.Go(func() {
			if err := serve(ctx); !errors.Is(err, context.Canceled) {
				r.Errorf("Serve: %v", err)
			}
		})
	}
	r.stop = func() {
		cancel()
		services.Wait()
		r.must(r.db.Close())
	}
	synctest.Wait()
}

func (r *rig) idle(ctx context.Context, _ desk.Maker) {
	r.idling.Add(1)
	<-ctx.Done()
	r.idling.Add(-1)
}

func (r *rig) path() (path string) {
	r.must(r.db.Each(func(rows *sql.Rows) error { return rows.Scan(&path) }, `SELECT file FROM pragma_database_list WHERE name = 'main'`))
	return path
}

func (r *rig) restart() {
	path := r.path()
	r.stop()
	r.start(path)
}

// crash starts a daemon on the state as it is now, without what the old one writes as it ends.
func (r *rig) crash() {
	synctest.Wait()
	path := filepath.Join(r.TempDir(), "state.db")
	r.must(r.db.Exec(store.Committed, `VACUUM INTO ?`, path))
	r.owner.Leave()
	r.stop()
	r.owner.Open()
	r.start(path)
}

func (r *rig) bless() {
	r.Helper()
	_, err := r.Start(desk.Maker{Via: desk.Telegram, Rights: "blesser"})
	r.must(err)
	synctest.Wait()
}

func (r *rig) set(by desk.Maker, d reminders.Draft) int64 {
	r.Helper()
	it, err := r.book.Set(by, d)
	r.must(err)
	synctest.Wait()
	return it.ID
}

func (r *rig) item(id int64) reminders.Item {
	r.Helper()
	it, err := r.book.Get(id)
	r.must(err)
	return it
}

func (r *rig) configure(settings map[string]string) {
	getenv := func(name string) string { return map[string]string{"OA_HOME": r.TempDir()}[name] }
	home, err := config.FindHome(getenv)
	r.must(err)
	values, err := config.NewLoader(config.NewSchema(bless.Settings()...), home).Load(config.Input{Flags: settings, Getenv: getenv})
	r.must(err)
	r.desk.with(func() { r.desk.values = values })
	r.Ring()
}

// wantRuns checks on which items runs have begun since the last call.
func (r *rig) wantRuns(items ...int64) (runs []desk.Work) {
	r.Helper()
	r.desk.with(func() { runs, r.desk.runs = r.desk.runs, nil })
	var got []int64
	for _, w := range runs {
		got = append(got, -w.Job)
	}
	if !slices.Equal(got, items) {
		r.Fatalf("runs on %v, want %v", got, items)
	}
	return runs
}

// wantTold checks the notices of blessed mode since the last call: the terminal's, then Telegram's, since only each way keeps an order.
func (r *rig) wantTold(titles ...string) []desk.Notice {
	r.Helper()
	synctest.Wait()
	told := slices.DeleteFunc(r.owner.Seen(), func(n desk.Notice) bool { return !strings.HasPrefix(n.Key, "bless/") })
	slices.SortStableFunc(told, func(a, b desk.Notice) int { return strings.Compare(string(b.To.Via), string(a.To.Via)) })
	if got := posttest.Titles(told); !slices.Equal(got, titles) {
		r.Fatalf("the owner was told %q, want %q", got, titles)
	}
	return told
}

func (r *rig) wantStatus(part string) {
	r.Helper()
	synctest.Wait()
	if status, err := r.Status(); err != nil || !strings.Contains(status, part) {
		r.Errorf("the status %q (%v) lacks %q", status, err, part)
	}
}
