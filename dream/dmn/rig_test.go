//go:build unix

package dmn

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/oa/oa/dream/cycle"
	"github.com/oa/oa/dream/desk"
	"github.com/oa/oa/dream/desk/desktest"
	"github.com/oa/oa/dream/lucid"
	"github.com/oa/oa/dream/proposal"
	"github.com/oa/oa/dream/research"
	"github.com/oa/oa/dream/shift"
	"github.com/oa/oa/dream/shift/shifttest"
	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/project"
	"github.com/oa/oa/internal/store"
	"github.com/oa/oa/scheduler/alarm/alarmtest"
	jobs "github.com/oa/oa/scheduler/desk"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// A world is a project, a scripted model, and blessed mode.
type world struct {
	*testing.T
	*Network
	rig  *shifttest.Rig
	desk *desktest.Desk
	root string
	home config.Home
	// wants answers the request for candidates, and verdict the critic's question.
	wants   func() []candidate
	verdict string

	values    atomic.Pointer[config.Values]
	unblessed atomic.Bool
	looks     atomic.Int32
	endIdle   func(cause error)

	guard sync.Mutex
	items []jobs.Item
	talks []desk.Talk
	stir  func()
}

// A worldDesk has the settings and conversations that change while the work runs.
type worldDesk struct {
	*desktest.Desk
	w *world
}

func (d worldDesk) Settings(desk.Maker) (*config.Values, error) { return d.w.values.Load(), nil }

func (d worldDesk) Talks(desk.Maker, time.Time) ([]desk.Talk, error) {
	d.w.looks.Add(1)
	d.w.guard.Lock()
	defer d.w.guard.Unlock()
	return slices.Clone(d.w.talks), nil
}

func (w *world) Blessed() bool { return !w.unblessed.Load() }

func (w *world) WatchItems(func()) {}

func (w *world) Items(string) ([]jobs.Item, error) {
	w.guard.Lock()
	defer w.guard.Unlock()
	return slices.Clone(w.items), nil
}

const (
	calculator = `printf 'def add(a, b):\n    # FIXME: add subtracts its numbers\n    return a - b\n' >calc.py`
	commitAll  = "git add -A; git -c user.name=o -c user.email=o@example.com commit -q --allow-empty -m work"
	keep       = `{"objection":"none","verdict":"keep","confidence":80}`
)

func newWorld(t *testing.T) *world {
	return worldOn(t, func(d desk.Desk, wire func(*shifttest.Rig), tables ...store.Tables) *shifttest.Rig {
		return shifttest.New(t, d, wire, tables...)
	})
}

func worldOn(t *testing.T, newRig shifttest.Maker) *world {
	w := &world{T: t, root: must(filepath.EvalSymlinks(t.TempDir())), home: config.Home{Dir: t.TempDir()}, verdict: keep, wants: func() []candidate { return nil }}
	w.sh(w.root, calculator)
	w.desk = desktest.New(w.root)
	w.desk.OnAsk = w.answer
	w.desk.OnRun = func(_ context.Context, turn desk.Turn) (desk.Result, error) {
		result := desk.Result{Answer: "add has no test.", Tokens: 100}
		if turn.Writable != "" {
			w.sh(turn.Dir, "echo '# mended' >mended.py")
			result.Changed = []string{"shell"}
		}
		return result, nil
	}
	w.set(`{}`)
	d := worldDesk{w.desk, w}
	w.rig = newRig(d, func(rig *shifttest.Rig) {
		w.Network = New(Config{
			DB: rig.DB, Desk: d, Blessing: w, Shifts: rig.Engine, Proposals: proposal.NewBook(rig.DB), Clock: alarmtest.New(time.Now()),
			Lucid: lucid.New(lucid.Config{DB: rig.DB, Home: w.home, Desk: d, Engine: rig.Engine, Detect: func(desk.Maker, string) string { return "" }}),
			Lab:   research.New(research.Config{Home: w.home, Desk: d, Engine: rig.Engine}),
		})
		w.watch = w.fakeWatch
	}, Tables, lucid.Tables, proposal.Tables)
	return w
}

// fakeWatch stands in for the system's, which a bubble of fake time cannot wait for.
func (w *world) fakeWatch(_ string, _ []cycle.File, stirred func()) (func(), error) {
	set := func(f func()) {
		w.guard.Lock()
		defer w.guard.Unlock()
		w.stir = f
	}
	set(stirred)
	return func() { set(nil) }, nil
}

func (w *world) answer(_ context.Context, q feature.Question) (desk.Answer, error) {
	text := "add has no test."
	switch q.System {
	case generatePrompt:
		text = string(must(json.Marshal(map[string][]candidate{"candidates": w.wants()})))
	case criticisePrompt:
		text = w.verdict
	}
	return desk.Answer{Text: text, Tokens: 100}, nil
}

func (w *world) sh(dir, script string) string {
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	if err != nil {
		w.Errorf("%s: %v: %s", script, err, out)
	}
	return string(out)
}

func (w *world) set(settings string) {
	home := config.Home{Dir: w.TempDir()}
	if err := os.WriteFile(filepath.Join(home.Dir, "config.json"), []byte(settings), 0o600); err != nil {
		w.Fatal(err)
	}
	w.values.Store(must(config.NewLoader(config.NewSchema(slices.Concat(Settings(), lucid.Settings(), shift.Settings())...), home).Load(config.Input{})))
	if w.Network != nil {
		w.Ring()
	}
}

func (w *world) caller() *feature.Caller {
	return &feature.Caller{Project: project.Project{Root: w.root}}
}

func (w *world) order(line string) string { return must(w.directive(w.Context(), w.caller(), line)) }

func (w *world) status() string { return must(w.Status(w.root, false)) }

func (w *world) holds(text string, parts ...string) {
	w.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			w.Errorf("%q is not in:\n%s", part, text)
		}
	}
}

// cycle runs one with no Idle.
func (w *world) cycle(candidates ...candidate) shift.Shift {
	w.wants = func() []candidate { return candidates }
	return w.rig.Run(shift.Order{Kind: Kind, Maker: w.desk.Maker, Automatic: true}, spec{"a test", 1})
}

// inFakeTime runs a test in a bubble, where idle begins blessed mode's idle time.
func inFakeTime(t *testing.T, test func(w *world)) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(t)
		w.endIdle = func(error) {}
		defer func() { w.endIdle(nil) }()
		test(w)
	})
}

func (w *world) idle() {
	ctx, cancel := context.WithCancelCause(w.Context())
	var idling sync.WaitGroup
	network := w.Network
	idling.Go(func() { network.Idle(ctx, w.desk.Maker) })
	w.endIdle = func(cause error) {
		cancel(cause)
		idling.Wait()
	}
}

func (w *world) restart() {
	w.endIdle(nil)
	w.rig.Restart()
	w.desk.Act("")
	w.idle()
}

// after lets time pass, and checks how many cycles there have been in all.
func (w *world) after(d time.Duration, want int) {
	w.Helper()
	time.Sleep(d)
	synctest.Wait()
	if got := len(must(w.Shifts.List(shift.Filter{Kind: Kind}))); got != want {
		w.Fatalf("%d cycles, want %d\n%s", got, want, w.status())
	}
}

func (w *world) say(text string) {
	w.guard.Lock()
	w.talks = append(w.talks, desk.Talk{Session: fmt.Sprint("s", len(w.talks)), Title: text, Last: time.Now()})
	w.guard.Unlock()
	w.desk.Act(w.root)
}

func (w *world) edit(script string) {
	w.sh(w.root, script)
	w.guard.Lock()
	stir := w.stir
	w.guard.Unlock()
	if stir != nil {
		stir()
	}
}

func (w *world) requests() int { return len(w.desk.Questions()) + len(w.desk.Turns()) }

func mend() candidate {
	return candidate{Evidence: []string{"E1"}, Title: "Make add add", Plan: "In calc.py, return the sum of the numbers.", Category: Maintenance, Edits: true, Confidence: 90}
}

// eager returns a model that always has a new task for the directive.
func eager(edits bool) func() []candidate {
	n := 0
	return func() []candidate {
		n++
		title := fmt.Sprintf("Polish part%da part%db", n, n)
		return []candidate{{Evidence: []string{"E1"}, Title: title, Plan: fmt.Sprintf("%s part%dc part%dd", title, n, n), Category: Directed, Edits: edits, Confidence: 99}}
	}
}
