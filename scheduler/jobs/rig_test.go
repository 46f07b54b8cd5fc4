package jobs

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"maps"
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
	"github.com/oa/oa/internal/store"
	"github.com/oa/oa/scheduler/alarm/alarmtest"
	"github.com/oa/oa/scheduler/desk"
	"github.com/oa/oa/scheduler/post"
	"github.com/oa/oa/scheduler/when"
)

func TestMain(m *testing.M) {
	log.SetOutput(io.Discard)
	os.Exit(m.Run())
}

const day = 24 * time.Hour

// friday is when a rig's clock starts.
var friday = time.Date(2027, time.January, 8, 12, 0, 0, 0, time.UTC)

var owner = desk.Maker{Origin: "terminal", Project: "/project", Via: desk.Terminal}

// A rig is the real engine on a real store, in fake time.
type rig struct {
	*Engine
	t     *testing.T
	path  string
	clock *alarmtest.Clock
	desk  *fakeDesk
	post  *fakePost
	zone  atomic.Pointer[time.Location]
	// stop ends Serve and closes the store.
	stop func()
}

func inRig(t *testing.T, test func(*testing.T, *rig)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		r := &rig{t: t, path: filepath.Join(t.TempDir(), "state.db"), clock: alarmtest.New(friday), post: &fakePost{}}
		r.desk = &fakeDesk{clock: r.clock, fates: map[string]desk.Result{}}
		r.zone.Store(time.UTC)
		r.start()
		defer func() { r.stop() }()
		test(t, r)
	})
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s:\n got %v\nwant %v", what, got, want)
	}
}

func holds(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in %q", part, text)
		}
	}
}

func refused(t *testing.T, err error, parts ...string) {
	t.Helper()
	if err == nil {
		t.Fatalf("no error, want one with %q", parts)
	}
	holds(t, err.Error(), parts...)
}

func errOf[T any](_ T, err error) error { return err }

func (r *rig) open() *Engine {
	return New(Config{DB: must(store.Open(r.path, Tables, toldTable)), Desk: r.desk, Post: r.post, Clock: r.clock, Zone: r.zone.Load})
}

func (r *rig) start() {
	e := r.open()
	r.Engine = e
	ctx, cancel := context.WithCancel(context.Background())
	served := make(chan error, 1)
	go func() {
		// As the supervisor does.
		for {
			if err := e.Serve(ctx); ctx.Err() != nil {
				served <- err
				return
			} else if !errors.Is(err, errFull) {
				r.t.Errorf("Serve: %v", err)
			}
			select {
			case <-ctx.Done():
			case <-time.After(time.Second):
			}
		}
	}()
	r.stop = sync.OnceFunc(func() {
		cancel()
		<-served
		check(r.t, e.DB.Close())
	})
	synctest.Wait()
}

// crash leaves the store and the desk's history as they are this instant, whatever the engine does on its way out.
func (r *rig) crash() {
	synctest.Wait()
	main, wal := must(os.ReadFile(r.path)), must(os.ReadFile(r.path+"-wal"))
	r.desk.mu.Lock()
	fates := maps.Clone(r.desk.fates)
	r.desk.mu.Unlock()
	r.stop()
	check(r.t, errors.Join(os.WriteFile(r.path, main, 0o600), os.WriteFile(r.path+"-wal", wal, 0o600)))
	r.desk.fates = fates
}

func (r *rig) wait(d time.Duration) {
	if d > 0 {
		time.Sleep(d)
	}
	synctest.Wait()
}

func (r *rig) jump(d time.Duration) {
	synctest.Wait()
	r.clock.Jump(d)
	synctest.Wait()
}

func (r *rig) moveTo(zone string) {
	r.zone.Store(must(when.Zone(zone)))
	r.Reconfigure()
	synctest.Wait()
}

func (r *rig) set(settings string) {
	home := config.Home{Dir: r.t.TempDir()}
	check(r.t, os.WriteFile(filepath.Join(home.Dir, "config.json"), []byte(settings), 0o600))
	r.desk.settings.Store(must(config.NewLoader(config.NewSchema(Settings()...), home).Load(config.Input{})))
	r.Reconfigure()
}

func (r *rig) spec(schedule, task string, edits ...func(*Spec)) Spec {
	spec := Spec{Task: task, Schedule: must(when.Parse(schedule, r.clock.Now(), r.zone.Load())), Maker: owner}
	for _, edit := range edits {
		edit(&spec)
	}
	return spec
}

func (r *rig) add(schedule, task string, edits ...func(*Spec)) int64 {
	r.t.Helper()
	job, err := r.Create(r.spec(schedule, task, edits...))
	check(r.t, err)
	return job.ID
}

func command(text string) func(*Spec) { return func(s *Spec) { s.Command = text } }

func skipMissed(s *Spec) { s.SkipMissed = true }

func madeBy(job int64) func(*Spec) { return func(s *Spec) { s.Maker.Job = job } }

// story is a job's history in short, oldest first, in the owner's zone.
func (r *rig) story(id int64) string {
	var lines []string
	for _, run := range slices.Backward(must(r.History(id, 0))) {
		line := fmt.Sprintf("%s %s", run.Outcome, r.short(run.Due))
		if run.Count > 1 {
			line += fmt.Sprintf(" to %s x%d", r.short(run.Until), run.Count)
		}
		if run.Late {
			line += " late"
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "; ")
}

func (r *rig) short(t time.Time) string { return t.In(r.zone.Load()).Format("Mon 15:04") }

func (r *rig) job(id int64) Job { return must(r.Get(id)) }

// toldTable has notices commit and roll back with the engine's writes, as the post office's do.
var toldTable = store.Tables{Part: "told", Steps: []string{`CREATE TABLE told (source TEXT, notice TEXT)`}}

var errFull = errors.New("the disk is full")

type fakePost struct{ full atomic.Bool }

func (p *fakePost) PutFrom(tx *sql.Tx, from post.Source, n desk.Notice) error {
	if p.full.Load() {
		return errFull
	}
	return errOf(tx.Exec(`INSERT INTO told VALUES (?, ?)`, from.Name, must(json.Marshal(n))))
}

func (p *fakePost) Withdraw(tx *sql.Tx, source string) (bool, error) {
	return true, errOf(tx.Exec(`DELETE FROM told WHERE source = ?`, source))
}

func (p *fakePost) Ring() {}

func (r *rig) told() []desk.Notice {
	return must(all(r.DB, func(rows *sql.Rows) (n desk.Notice, err error) {
		var text []byte
		if err = rows.Scan(&text); err == nil {
			err = json.Unmarshal(text, &n)
		}
		return n, err
	}, `SELECT notice FROM told ORDER BY rowid`))
}

func (r *rig) titles() string {
	var titles []string
	for _, n := range r.told() {
		titles = append(titles, n.Title)
	}
	return strings.Join(titles, "; ")
}

type (
	model func(context.Context, desk.Work) desk.Result
	shell func(context.Context, string) (desk.Printed, error)
)

// A call is work that reached the desk.
type call struct {
	desk.Work
	at time.Time
}

type fakeDesk struct {
	clock    *alarmtest.Clock
	settings atomic.Pointer[config.Values]

	mu    sync.Mutex
	model model
	shell shell
	// fates is the history of tasks. One that has not ended is there as what a crash would make of it.
	fates           map[string]desk.Result
	tasks, commands []call
}

func (d *fakeDesk) answer(m model) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.model = m
}

func (d *fakeDesk) execute(s shell) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.shell = s
}

func (d *fakeDesk) print(output, failure string) {
	d.execute(func(context.Context, string) (desk.Printed, error) {
		return desk.Printed{Output: output, Digest: output, Failure: failure}, nil
	})
}

func (d *fakeDesk) record(key string, fate desk.Result) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.fates[key] = fate
}

func (d *fakeDesk) asked() []call {
	d.mu.Lock()
	defer d.mu.Unlock()
	return slices.Clone(d.tasks)
}

func (d *fakeDesk) executed() []call {
	d.mu.Lock()
	defer d.mu.Unlock()
	return slices.Clone(d.commands)
}

func (d *fakeDesk) Settings(desk.Maker) (*config.Values, error) { return d.settings.Load(), nil }

func (d *fakeDesk) MayRun(_ desk.Maker, command string) error {
	if command == "forbidden" {
		return errors.New("that command is not allowed")
	}
	return nil
}

func (d *fakeDesk) Fate(key string) (desk.Result, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.fates[key], nil
}

func (d *fakeDesk) Run(ctx context.Context, w desk.Work) (desk.Result, error) {
	d.mu.Lock()
	_, used := d.fates[w.Key]
	d.tasks, d.fates[w.Key] = append(d.tasks, call{w, d.clock.Now()}), desk.Result{State: desk.Interrupted}
	answer := d.model
	d.mu.Unlock()
	if used {
		return desk.Result{}, errors.New("the key has been used")
	}
	result := done
	if answer != nil {
		result = answer(ctx, w)
	}
	d.record(w.Key, result)
	return result, nil
}

func (d *fakeDesk) Command(ctx context.Context, w desk.Work, command string) (desk.Printed, error) {
	d.mu.Lock()
	d.commands = append(d.commands, call{w, d.clock.Now()})
	execute := d.shell
	d.mu.Unlock()
	if execute == nil {
		return desk.Printed{}, nil
	}
	return execute(ctx, command)
}

var (
	done    = desk.Result{State: desk.Complete, Answer: "Done."}
	broken  = desk.Result{State: desk.Failed, Error: "the model refused"}
	unready = desk.Result{State: desk.Failed, Error: "connection refused", Unready: true}
)

func always(result desk.Result) model {
	return func(context.Context, desk.Work) desk.Result { return result }
}

// taking is a model that works for a time, and ends as the daemon's does when it is cut short.
func taking(d time.Duration) model {
	return func(ctx context.Context, _ desk.Work) desk.Result {
		select {
		case <-time.After(d):
			return done
		case <-ctx.Done():
		}
		if errors.Is(context.Cause(ctx), desk.ErrClosing) {
			return desk.Result{State: desk.Interrupted}
		}
		return desk.Result{State: desk.Stopped}
	}
}
