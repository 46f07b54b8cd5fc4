package page

import (
	"time"

	"github.com/chromedp/cdproto/runtime"
)

// awaitArrival waits for a page that no action has waited for: one that a person, `oa browser open` or a script has sent the tab to.
// For any other it asks Chrome nothing.
func (a *action) awaitArrival() error {
	if err := a.askProgress(); err != nil {
		return err
	}
	l := read(a.Driver, func() load { return a.tab.load })
	if l.started.IsZero() && (l.committed.IsZero() || l.awaited || !l.loading && time.Since(l.committed) > a.options.Patience) {
		return nil
	}
	// What the page has begun since it came is waited for as if this action had opened it.
	if l.started.IsZero() {
		a.began = l.committed
	}
	return a.settle()
}

// askProgress makes up for the events that a tab had before the driver came.
func (a *action) askProgress() error {
	t, now := a.tab, time.Now()
	if !read(a.Driver, func() bool { return t.unseen && t.load.committed.IsZero() }) {
		return nil
	}
	// It counts as loading from before the question, or the end of that could come between the answer and its use.
	a.update(func() {
		if t.unseen = false; t.load.committed.IsZero() {
			t.load.loading = true
		}
	})
	reply, err := ask(a, t.session, runtime.Evaluate, runtime.EvaluateParams{Expression: "document.readyState", Silent: new(true)})
	a.update(func() {
		if !t.load.committed.IsZero() {
			return
		}
		if err != nil || reply.Result == nil {
			t.load.loading = false
			return
		}
		state := string(reply.Result.Value)
		if t.load.committed, t.load.loading = now, t.load.loading && state != `"complete"`; state != `"loading"` {
			t.load.parsed = now
		}
	})
	if transient(err) {
		return nil
	}
	return err
}
