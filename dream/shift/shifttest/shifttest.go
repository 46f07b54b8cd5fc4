// Package shifttest runs a kind of long work in tests, and kills the daemon under it at each point in turn.
package shifttest

import (
	"context"
	"fmt"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/oa/oa/dream/desk"
	"github.com/oa/oa/dream/shift"
	"github.com/oa/oa/internal/store"
	"github.com/oa/oa/scheduler/alarm/alarmtest"
)

// A Rig is a daemon's share of long work, on a store of its own. Its clock follows package time, so it works under synctest.
type Rig struct {
	// Engine is replaced at each restart, so read it anew after Wait.
	Engine *shift.Engine
	DB     *store.DB

	t    *testing.T
	desk desk.Desk
	wire func(*Rig)
	fuse *fuse
}

// New returns a rig that never crashes. wire is called for each new Engine, to register the kinds. tables are any that they need.
func New(t *testing.T, d desk.Desk, wire func(*Rig), tables ...store.Tables) *Rig {
	t.Helper()
	return newRig(t, &fuse{}, d, wire, tables)
}

// A Maker is New, for a rig that may crash.
type Maker func(d desk.Desk, wire func(*Rig), tables ...store.Tables) *Rig

// EachCrash runs a test again and again: with a crash before the first step is stored, then after it, and so on for every step,
// the middle of every turn and the winding up, and lastly with none. The test makes its own world and one rig, and checks what came of it.
// With a stride above 1 only every so-manyth point is tried, for slow work.
func EachCrash(t *testing.T, stride int, test func(t *testing.T, newRig Maker)) {
	t.Helper()
	for point := 1; ; point += max(stride, 1) {
		f := &fuse{left: point}
		passed := t.Run(fmt.Sprintf("crash%d", point), func(t *testing.T) {
			test(t, func(d desk.Desk, wire func(*Rig), tables ...store.Tables) *Rig { return newRig(t, f, d, wire, tables) })
		})
		if !passed || !f.hasBlown() {
			return
		}
	}
}

func newRig(t *testing.T, f *fuse, d desk.Desk, wire func(*Rig), tables []store.Tables) *Rig {
	t.Helper()
	db, err := store.Open(filepath.Join(t.TempDir(), "state.db"), append([]store.Tables{shift.Tables}, tables...)...)
	if err != nil {
		t.Fatal(err)
	}
	r := &Rig{DB: db, t: t, desk: &mortal{Desk: d, fuse: f}, wire: wire, fuse: f}
	t.Cleanup(func() {
		r.Engine.Close()
		_ = db.Close()
	})
	r.boot()
	return r
}

func (r *Rig) boot() {
	r.t.Helper()
	r.fuse.mend()
	r.Engine = shift.New(shift.Config{DB: r.DB, Desk: r.desk, Clock: alarmtest.New(time.Now()), Dead: r.fuse.burn})
	r.wire(r)
	if err := r.Engine.Recover(); err != nil {
		r.t.Fatal(err)
	}
}

// Restart shuts the daemon down in good order, and starts the next.
func (r *Rig) Restart() {
	r.t.Helper()
	r.Engine.Close()
	r.boot()
}

// Kill ends the daemon with nothing more stored, and starts the next.
func (r *Rig) Kill() {
	r.t.Helper()
	r.fuse.blow()
	r.Restart()
}

// Crashed reports whether the daemon has been killed.
func (r *Rig) Crashed() bool { return r.fuse.hasBlown() }

// Run starts a shift and waits for it.
func (r *Rig) Run(o shift.Order, spec any) shift.Shift {
	r.t.Helper()
	s, err := r.Engine.Start(o, spec)
	if err != nil {
		r.t.Fatal(err)
	}
	return r.Wait(s.ID)
}

// Wait returns a shift once it has ended or paused. It starts a new daemon if this one dies.
func (r *Rig) Wait(id int64) shift.Shift {
	r.t.Helper()
	for {
		s, err := r.Engine.Wait(r.t.Context(), id)
		if r.fuse.out() {
			r.Restart()
			continue
		}
		if err != nil {
			r.t.Fatal(err)
		}
		return s
	}
}

// Said returns a shift's progress, without the minor lines.
func (r *Rig) Said(id int64) (said []string) {
	r.t.Helper()
	lines, err := r.Engine.Lines(id, 0)
	if err != nil {
		r.t.Fatal(err)
	}
	for _, line := range lines {
		if !line.Minor {
			said = append(said, line.Text)
		}
	}
	return said
}

// A fuse blows once, after so many points. With none left from the start it never does.
type fuse struct {
	mu          sync.Mutex
	left        int
	dead, blown bool
}

func (f *fuse) burn(point bool) bool {
	if !point {
		return f.out()
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.left--; f.left == 0 {
		f.dead, f.blown = true, true
	}
	return f.dead
}

func (f *fuse) blow() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.dead, f.blown = true, true
}

func (f *fuse) mend() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.dead = false
}

func (f *fuse) out() bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.dead
}

func (f *fuse) hasBlown() bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.blown
}

// A mortal desk can die after a turn's last call and before its end is stored.
type mortal struct {
	desk.Desk
	fuse *fuse
	cut  sync.Map
}

func (m *mortal) Run(ctx context.Context, t desk.Turn) (desk.Result, error) {
	result, err := m.Desk.Run(ctx, t)
	if err == nil && m.fuse.burn(true) {
		m.cut.Store(t.Key, true)
		return desk.Result{}, desk.ErrClosing
	}
	return result, err
}

func (m *mortal) Fate(key string) (desk.Result, error) {
	result, err := m.Desk.Fate(key)
	if _, cut := m.cut.Load(key); cut {
		result.State, result.Answer = desk.Interrupted, ""
	}
	return result, err
}
