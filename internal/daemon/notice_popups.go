package daemon

import (
	"context"
	"errors"
	"log"
	"os"
	"os/exec"
	"slices"
	"sync"
	"time"

	"github.com/godbus/dbus/v5"

	"github.com/oa/oa/desktop/session"
	"github.com/oa/oa/internal/envlist"
	"github.com/oa/oa/internal/notify"
	"github.com/oa/oa/internal/proc"
)

const (
	// So many notifications in a minute are followed by one that stands for the rest, as after a long sleep.
	popupsPerMinute = 8
	// Buttons hold a connection and keep the daemon, so their number and their life are bounded.
	mostWithButtons = 20
	buttonLife      = 12 * time.Hour
)

// popups are the desktop notifications. Each has a goroutine, so that a desktop that hangs holds up no other way.
type popups struct {
	children *proc.Manager
	changed  func()
	// again has the unseen notices given again.
	again   func()
	ctx     context.Context
	cancel  context.CancelFunc
	running sync.WaitGroup

	mu sync.Mutex
	// raising has the keys of those on their way to the screen, and buttons counts those that wait for a press.
	raising map[string]bool
	buttons int
	// raised has the times of the last minute's.
	raised []time.Time
	// crowdedAt is when one last stood for a flood. resuming is set while the end of that is awaited.
	crowdedAt time.Time
	resuming  bool
	// visitor leads to the bus of the owner's latest client that had one.
	visitor []string
	// trouble was logged last.
	trouble string
	// retries counts those since the last success. retrying is set while one is due.
	retries  int
	retrying bool
}

func newPopups(again func()) *popups {
	p := &popups{again: again, raising: map[string]bool{}}
	p.ctx, p.cancel = context.WithCancel(context.Background())
	return p
}

func (p *popups) locked(change func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	change()
}

func (p *popups) busy() (busy bool) {
	p.locked(func() { busy = len(p.raising) > 0 })
	return busy
}

func (p *popups) haveButtons() (have bool) {
	p.locked(func() { have = p.buttons > 0 })
	return have
}

func (p *popups) close() {
	p.locked(p.cancel)
	p.running.Wait()
}

func (p *popups) meet(environ []string) {
	const name = "DBUS_SESSION_BUS_ADDRESS"
	if address := envlist.Get(environ, name); address != "" {
		p.locked(func() { p.visitor = []string{name + "=" + address} })
	}
}

// raise runs show in the background, unless it is running for that key. In a flood only critical notices have their own
// notification, and one of the others is shown as crowded, to stand for the rest.
func (p *popups) raise(key string, critical bool, show func(crowded bool)) (flooded bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.ctx.Err() != nil || p.raising[key] {
		return false
	}
	p.raised = slices.DeleteFunc(p.raised, func(at time.Time) bool { return time.Since(at) > time.Minute })
	if flooded = !critical && len(p.raised)+len(p.raising) >= popupsPerMinute; flooded {
		if time.Since(p.crowdedAt) <= time.Minute {
			return true
		}
		p.crowdedAt = time.Now()
	}
	p.raising[key] = true
	p.running.Go(func() { show(flooded) })
	return flooded
}

// resumeLater has the notices that a flood held back given again when it is over.
func (p *popups) resumeLater() {
	p.locked(func() {
		if !p.resuming {
			p.resuming = true
			time.AfterFunc(time.Minute+time.Second, func() {
				p.locked(func() { p.resuming = false })
				p.again()
			})
		}
	})
}

// settle ends the raising of a key. A desktop that is missing is logged once, not for each notice.
func (p *popups) settle(key string, buttons *notify.Buttons, err error) {
	p.locked(func() {
		switch delete(p.raising, key); {
		case err == nil:
			p.raised, p.trouble, p.retries = append(p.raised, time.Now()), "", 0
		case err.Error() != p.trouble && p.ctx.Err() == nil:
			p.trouble = err.Error()
			log.Print("no desktop notification: ", err)
		}
		if buttons != nil {
			p.buttons++
		}
		if err != nil {
			// It may have been the one that stands for a flood.
			p.crowdedAt = time.Time{}
		}
		if err != nil && !errors.Is(err, session.ErrNoBus) {
			p.retryLater()
		}
	})
	p.changed()
}

// retryLater is for a daemon that starts at login, sooner than the desktop. It gives up after some minutes, as there may be none.
func (p *popups) retryLater() {
	pauses := []time.Duration{3 * time.Second, 10 * time.Second, 30 * time.Second, 90 * time.Second, 5 * time.Minute}
	if p.retrying || p.retries == len(pauses) {
		return
	}
	time.AfterFunc(pauses[p.retries], func() {
		p.locked(func() { p.retrying = false })
		p.again()
	})
	p.retries, p.retrying = p.retries+1, true
}

func (p *popups) awaitPress(buttons *notify.Buttons) (index int, ok bool) {
	ctx, cancel := context.WithTimeout(p.ctx, buttonLife)
	defer cancel()
	defer p.changed()
	defer p.locked(func() { p.buttons-- })
	return buttons.Await(ctx)
}

// show tries the bus of the maker's login, that of the latest client, and the daemon's own, since each may be gone.
func (p *popups) show(maker []string, note notify.Note) (buttons *notify.Buttons, err error) {
	environs := [][]string{maker, nil, os.Environ()}
	p.locked(func() {
		if environs[1] = p.visitor; p.buttons+len(p.raising) > mostWithButtons {
			note.Buttons = nil
		}
	})
	return notify.Desktop{Run: p.run, Bus: func(ctx context.Context) (conn *dbus.Conn, err error) {
		for _, environ := range environs {
			found, failure := session.Bus(ctx, environ)
			if failure == nil {
				return found, nil
			}
			if err == nil || errors.Is(err, session.ErrNoBus) {
				err = failure
			}
		}
		return nil, err
	}}.Show(p.ctx, note)
}

func (p *popups) run(ctx context.Context, cmd *exec.Cmd) error {
	child, err := p.children.Start(cmd)
	if err != nil {
		return err
	}
	defer context.AfterFunc(ctx, func() { child.Stop(0) })()
	return child.Wait()
}
