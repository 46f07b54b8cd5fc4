package media

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/oa/oa/telegram/botapi"
)

func (w *world) serve() (stop func()) {
	ctx, stop := context.WithCancel(w.Context())
	go func(m *Media) { _ = m.Serve(ctx) }(w.media)
	return stop
}

func (w *world) keepsAfter(wait time.Duration, want int) {
	w.Helper()
	time.Sleep(wait)
	if synctest.Wait(); len(w.saved(admin)) != want {
		w.Errorf("the folder has %q, want %d files", w.saved(admin), want)
	}
}

func TestEachFileGoesThirtyMinutesAfterItCame(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(t)
		defer w.serve()()
		m := botapi.Message{Document: w.upload("a", []byte("words"))}
		w.read(admin, m)
		w.keepsAfter(10*time.Minute, 1)
		w.read(admin, m)
		w.keepsAfter(20*time.Minute-time.Second, 2)
		w.keepsAfter(time.Second, 1)
		w.keepsAfter(10*time.Minute, 0)
		if next, err := w.media.shelf.sweep(time.Now()); err != nil || !next.IsZero() {
			t.Errorf("with no file, it would wake at %v (%v)", next, err)
		}
	})
}

func TestFilesOfAnEarlierRunGoWhileTheBridgeIsOff(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(t)
		m := botapi.Message{Document: w.upload("a", []byte("words"))}
		w.read(admin, m)
		time.Sleep(25 * time.Minute)
		w.read(admin, m)
		w.keepsAfter(10*time.Minute, 2)
		w.restart()
		w.off()
		defer w.serve()()
		w.keepsAfter(0, 1)
		w.keepsAfter(20*time.Minute, 0)
	})
}

func TestAFileStaysUntilItHasBeenRead(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := newWorld(t)
		defer w.serve()()
		w.variables["OA_TELEGRAM_KEEP_FILES"] = "1m"
		w.hearing = func() { w.keepsAfter(5*time.Minute, 1) }
		if r := w.read(admin, botapi.Message{Voice: w.upload("", recording("slow words"))}); r.Words != "slow words" {
			t.Errorf("%+v", r)
		}
		w.keepsAfter(0, 0)
	})
}
