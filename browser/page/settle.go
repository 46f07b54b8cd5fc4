package page

import (
	"fmt"
	"slices"
	"time"

	"github.com/chromedp/cdproto/cdp"
	cdppage "github.com/chromedp/cdproto/page"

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
}

// awaitCalm returns when the documents have drawn two frames with nothing new, or when there has been more traffic than events.
func (a *action) awaitCalm(events int) error {
	frames := []cdp.FrameID{a.tab.top()}
	if a.touched != nil {
		frames = slices.Compact([]cdp.FrameID{a.touched.Frame, a.tab.top()})
	}
	start := time.Now()
	var last pulse
	calmSince, calmFrames, waited := start, -1, start
	for {
		now, err := a.pulse(frames, start)
		if err != nil {
			return err
		}
		if now.Waiting {
			waited = time.Now()
		}
		if now.Waiting || now.ChangedAt > last.ChangedAt || calmFrames < 0 {
			calmSince, calmFrames = time.Now(), now.Frames
		}
		if now.Frames >= calmFrames+2 || time.Since(calmSince) > 3*undrawn || time.Since(waited) > churn || time.Since(start) > aftermath {
			return nil
		}
		last = now
		if more, err := a.until(time.Now().Add(tick), func() bool { return a.tab.traffic.events != events }); more || err != nil {
			return err
		}
	}
}

// pulse joins those of the frames. The count of drawn frames is the last one's.
func (a *action) pulse(frames []cdp.FrameID, start time.Time) (all pulse, err error) {
	for _, frame := range frames {
		w, err := a.world(frame)
		if err != nil {
			return all, err
		}
		p, err := invoke[pulse](a, w, "pulse", value(a.began.UnixMilli()), value(start.UnixMilli()))
		if err != nil {
			return all, err
		}
		all = pulse{all.Waiting || p.Waiting, max(all.ChangedAt, p.ChangedAt), p.Frames}
	}
	return all, nil
}

// nextFrame waits until the page has drawn again, and so has run what it put off until then.
func (a *action) nextFrame(frame cdp.FrameID) error {
	first := -1
	for start := time.Now(); time.Since(start) < undrawn; {
		p, err := a.pulse([]cdp.FrameID{frame}, start)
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
