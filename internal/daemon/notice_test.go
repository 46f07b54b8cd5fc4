package daemon

import (
	"slices"
	"strconv"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/oa/oa/internal/api"
	"github.com/oa/oa/scheduler/desk"
)

// A row is some terminals, each of which notes what it is sent.
type row struct {
	terminals
	sent []string
}

func (r *row) open(name, session, project string, suspended bool) {
	r.attach(&newsScreen{terminal: name, session: session, project: project, send: func(n api.Notice) {
		if r.sent = append(r.sent, name); !suspended {
			go r.receive(api.Receipt{Terminal: name, Key: n.Key})
		}
	}})
}

func (r *row) wants(t *testing.T, n desk.Notice, shown bool, wait time.Duration, sent ...string) {
	t.Helper()
	began := time.Now()
	_, ok := r.show(t.Context(), n)
	if synctest.Wait(); ok != shown || time.Since(began) != wait || !slices.Equal(r.sent, sent) {
		t.Errorf("%s: shown is %t after %s, and %q got it", n.Key, ok, time.Since(began), r.sent)
	}
	r.sent = nil
}

func TestNoticePrefersItsConversationThenItsProject(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, maker := new(row), desk.Maker{Session: "s", Project: "/shop"}
		r.wants(t, desk.Notice{Key: "none", To: maker}, false, 0)
		r.open("elsewhere", "", "/blog", false)
		r.wants(t, desk.Notice{Key: "any", To: maker}, true, 0, "elsewhere")
		r.open("project", "", "/shop", false)
		r.wants(t, desk.Notice{Key: "project", To: maker}, true, 0, "project")
		r.open("conversation", "s", "/shop", false)
		r.wants(t, desk.Notice{Key: "conversation", To: maker}, true, 0, "conversation")
		r.wants(t, desk.Notice{Key: "urgent", To: maker, Priority: "high"}, true, 0, "elsewhere", "project", "conversation")
		r.wants(t, desk.Notice{Key: "owner"}, true, 0, "elsewhere", "project", "conversation")
	})
}

func TestSuspendedTerminalHoldsUpOneNoticeAndSwallowsNone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, maker := new(row), desk.Maker{Project: "/shop"}
		r.open("suspended", "", "/shop", true)
		r.wants(t, desk.Notice{Key: "first", To: maker}, false, receiptPatience, "suspended")
		r.wants(t, desk.Notice{Key: "second", To: maker}, false, 0, "suspended")
		r.open("other", "", "/blog", false)
		r.wants(t, desk.Notice{Key: "first", To: maker}, true, 0, "other")
		r.receive(api.Receipt{Terminal: "suspended", Key: "second"})
		r.wants(t, desk.Notice{Key: "third", To: maker}, true, receiptPatience, "suspended", "other")
	})
}

func TestFloodOfPopupsIsSummedUpOnceAndResumed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var again, whole, crowded atomic.Int32
		p := newPopups(func() { again.Add(1) })
		p.changed = func() {}
		defer p.close()
		for i := range 2 * popupsPerMinute {
			key := strconv.Itoa(i)
			// The critical one comes just where the summary is due.
			if p.raise(key, i == popupsPerMinute, func(isCrowded bool) {
				map[bool]*atomic.Int32{false: &whole, true: &crowded}[isCrowded].Add(1)
				p.settle(key, nil, nil)
			}) {
				p.resumeLater()
			}
		}
		time.Sleep(time.Hour)
		if whole.Load() != popupsPerMinute+1 || crowded.Load() != 1 || again.Load() != 1 {
			t.Errorf("%d whole, %d summaries, resumed %d times", whole.Load(), crowded.Load(), again.Load())
		}
	})
}

func TestAloudKeepsALongResultShort(t *testing.T) {
	long := "First. Second. " + string(slices.Repeat([]rune("é"), 2*spokenLength))
	for text, want := range map[string]string{
		"":          "Job",
		"Done\x00.": "Job\n\nDone.",
		long:        "Job\n\nThis is the start; the rest is on the screen.\n\nFirst. Second.",
		long[15:]:   "Job\n\nIt is on the screen.",
	} {
		if got := aloud(desk.Notice{Title: "Job", Text: text}); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
