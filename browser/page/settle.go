package page

import (
	"fmt"
	"time"

	"github.com/chromedp/cdproto/cdp"
	cdppage "github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"

	"github.com/oa/oa/browser/chrome"
	"github.com/oa/oa/browser/page/outline"
)

const (
	// tick is how often a page is asked about what Chrome does not report by itself.
	tick = 8 * time.Millisecond
	// undrawn is how long to wait for a frame that may never be drawn, as one out of view is not.
	undrawn = 100 * time.Millisecond
	// aftermath bounds the wait for timers and animations, and churn that for a document which keeps changing.
	aftermath = 2200 * time.Millisecond
	churn     = 600 * time.Millisecond
	// stragglers is how long pictures and frames may hold up a page that has been parsed.
	stragglers = 2 * time.Second
)

// settle waits for what the action set off: a navigation, a new window, requests, short timers, animations and changes to the document.
func (a *action) settle() error {
	t, start := a.tab, time.Now()
	for {
		if err := a.awaitLoad(); err != nil {
			return err
		}
		deadline := read(a.Driver, func() time.Time { return later(start, t.load.committed).Add(a.options.Patience) })
		if err := a.awaitRequests(deadline); err != nil {
			return err
		}
		events := read(a.Driver, func() int { return t.traffic.events })
		if events != a.restingAt {
			// It has not seen what the answers brought.
			a.resting = nil
		}
		err := a.awaitCalm(events)
		if err != nil && (!transient(err) || t.session.Err() != nil) {
			return err
		}
		if err != nil {
			a.worlds, a.touched = nil, nil
		}
		quiet := err == nil && read(a.Driver, func() bool { return t.traffic.events == events && t.load.started.IsZero() && !t.traffic.busy(a.began) })
		if quiet {
			break
		}
		if time.Now().After(deadline) || time.Since(start) > a.options.Load {
			if read(a.Driver, func() bool { return t.traffic.busy(a.began) }) {
				a.note("The page is still loading.")
			}
			break
		}
	}
	a.update(func() { t.load.awaited = true })
	_, err := a.until(time.Now().Add(stragglers), func() bool { return t.popup == nil || t.popup.asked.Before(a.began) })
	return err
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}

// awaitCommit waits until the server has answered a navigation, and calls that off if it does not.
func (a *action) awaitCommit() error {
	t := a.tab
	l := read(a.Driver, func() load { return t.load })
	if l.started.IsZero() {
		return nil
	}
	ok, err := a.until(l.started.Add(a.options.Load), func() bool { return t.load.started.IsZero() })
	if ok || err != nil {
		return err
	}
	chrome.Send(t.session, cdppage.StopLoading, cdp.Empty{})
	a.update(func() { t.load.started = time.Time{} })
	if !a.answers(t.session, a.options.Hang) {
		return ErrHung
	}
	return fmt.Errorf("%s did not answer within %v, so the tab is still at %s. Try later, or another address",
		outline.Clip(a.scrub(l.destination), 200), a.options.Load, a.address(t))
}

// awaitLoad counts from the page's own steps, so that one which never finishes holds up only the first action.
func (a *action) awaitLoad() error {
	if err := a.awaitCommit(); err != nil {
		return err
	}
	// Its round trips pass while the page loads.
	if _, err := a.world(a.tab.top()); err != nil && !transient(err) {
		return err
	}
	l := &a.tab.load
	committed := read(a.Driver, func() time.Time { return l.committed })
	done := func() bool { return !l.loading || !l.started.IsZero() }
	parsed, err := a.until(committed.Add(2*a.options.Patience), func() bool { return done() || !l.parsed.IsZero() })
	if err != nil {
		return err
	}
	if !parsed {
		a.note("The page is still loading.")
		return nil
	}
	_, err = a.until(read(a.Driver, func() time.Time { return l.parsed.Add(min(stragglers, a.options.Patience)) }), done)
	return err
}

func (a *action) awaitRequests(deadline time.Time) error {
	for time.Now().Before(deadline) {
		// A request that has gone silent ends with no event.
		idle, err := a.until(time.Now().Add(trickle/5), func() bool { return !a.tab.traffic.busy(a.began) || !a.tab.load.started.IsZero() })
		if idle || err != nil {
			return err
		}
	}
	return nil
}

// A pulse is what world.js says that a document is doing.
type pulse struct {
	Waiting   bool  `json:"waiting"`
	ChangedAt int64 `json:"changedAt"`
	Frames    int   `json:"frames"`
	// Calm is set by rest, once two frames have brought nothing new.
	Calm bool `json:"calm"`
}

// awaitCalm returns when the documents have drawn two frames with nothing new, or when there has been more traffic than events.
func (a *action) awaitCalm(events int) error {
	start := time.Now()
	// A frame that got the input may be out of view and never drawn, so the top one keeps time for both.
	inner := func() (pulse, error) {
		if a.touched == nil || a.touched.Frame == a.tab.top() {
			return pulse{}, nil
		}
		return a.pulse(a.touched.Frame, start)
	}
	before, err := inner()
	for waited := start; err == nil; {
		var top, after pulse
		if top, err = a.rest(events, start); err != nil || read(a.Driver, func() bool { return a.tab.traffic.events != events }) {
			return err
		}
		if after, err = inner(); top.Waiting || after.Waiting {
			waited = time.Now()
		}
		calm := top.Calm && !before.Waiting && !after.Waiting && after.ChangedAt <= before.ChangedAt
		if before = after; calm || time.Since(waited) > churn || time.Since(start) > aftermath {
			break
		}
	}
	return err
}

// rest has the top document watch itself for some frames, since a round trip for each would take longer than they do.
// It ends early if there is more traffic than events.
func (a *action) rest(events int, start time.Time) (pulse, error) {
	w, err := a.world(a.tab.top())
	if err != nil {
		return pulse{}, err
	}
	asked, call := time.Now(), a.resting
	if a.resting = nil; call == nil {
		call = new(a.beginRest(w, start))
	}
	undrawable := time.NewTimer(3 * undrawn)
	defer undrawable.Stop()
	for {
		a.mu.Lock()
		more, halt, changed := a.tab.traffic.events != events, a.halted(), a.changed
		a.mu.Unlock()
		if more || halt != nil {
			return pulse{}, halt
		}
		select {
		case <-changed:
		case <-a.ctx.Done():
			return pulse{}, a.ctx.Err()
		case <-call.Done():
			return returned[pulse](a, *call)
		case <-undrawable.C:
			p, err := a.pulse(a.tab.top(), start)
			p.Calm = !p.Waiting && p.ChangedAt < asked.UnixMilli()
			return p, err
		}
	}
}

func (a *action) beginRest(w world, start time.Time) chrome.Pending[runtime.CallFunctionOnResult] {
	// The pointer, scrolling and loading have effects that only a second frame shows. Keys alone have not.
	brief := a.keyed && (a.touched == nil || a.touched.Owner == nil) && len(a.allSessions()) == 1 &&
		read(a.Driver, func() bool { return !a.tab.moved.After(a.began) })
	return w.begin("rest", value(a.began.UnixMilli()), value(start.UnixMilli()), value(brief))
}

func (a *action) pulse(frame cdp.FrameID, start time.Time) (pulse, error) {
	w, err := a.world(frame)
	if err != nil {
		return pulse{}, err
	}
	return invoke[pulse](a, w, "pulse", value(a.began.UnixMilli()), value(start.UnixMilli()))
}

// nextFrame waits until the page has drawn again, and so has run what it put off until then.
func (a *action) nextFrame(frame cdp.FrameID) error {
	first := -1
	for start := time.Now(); time.Since(start) < undrawn; {
		p, err := a.pulse(frame, start)
		if err != nil || first >= 0 && p.Frames > first {
			return err
		}
		first = p.Frames
		if err := a.pause(tick); err != nil {
			return err
		}
	}
	return nil
}
