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
	"github.com/oa/oa/internal/api"
	"github.com/oa/oa/internal/envlist"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/notify"
	"github.com/oa/oa/internal/proc"
	"github.com/oa/oa/scheduler/desk"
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
	ctx      context.Context
	cancel   context.CancelFunc
	running  sync.WaitGroup

	mu sync.Mutex
	// raising has the keys of those on their way to the screen, and buttons counts those that wait for a press.
	raising map[string]bool
	buttons int
	// raised has the times of the last minute's.
	raised []time.Time
	// visitor leads to the bus of the owner's latest client that had one.
	visitor []string
	// trouble was logged last.
	trouble string
}

func newPopups() *popups {
	p := &popups{raising: map[string]bool{}}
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

// raise runs show in the background, unless it is running for that key or too many have come. crowded marks the last of a flood.
func (p *popups) raise(key string, critical bool, show func(crowded bool)) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.raised = slices.DeleteFunc(p.raised, func(at time.Time) bool { return time.Since(at) > time.Minute })
	count := len(p.raised) + len(p.raising)
	if p.ctx.Err() != nil || p.raising[key] || count > popupsPerMinute && !critical {
		return
	}
	p.raising[key] = true
	p.running.Go(func() { show(count == popupsPerMinute && !critical) })
}

// settle ends the raising of a key. A desktop that is missing is logged once, not for each notice.
func (p *popups) settle(key string, buttons *notify.Buttons, err error) {
	p.locked(func() {
		switch delete(p.raising, key); {
		case err == nil:
			p.raised, p.trouble = append(p.raised, time.Now()), ""
		case err.Error() != p.trouble && p.ctx.Err() == nil:
			p.trouble = err.Error()
			log.Print("no desktop notification: ", err)
		}
		if buttons != nil {
			p.buttons++
		}
	})
	p.changed()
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

func (r round) toDesktop() {
	if d, n := r.daemon, r.notice; r.wants(desk.Desktop) {
		d.reach.popups.raise(n.Key, n.Priority == "critical", func(crowded bool) { d.popUp(n, crowded) })
	}
}

func (d *daemon) popUp(n desk.Notice, crowded bool) {
	p := d.reach.popups
	urgency := map[string]notify.Urgency{"low": notify.Low, "high": notify.High, "critical": notify.Critical}[n.Priority]
	note := notify.Note{Title: n.Title, Body: notify.Plain(n.Text), Urgency: urgency}
	actions := slices.DeleteFunc(slices.Clone(n.Actions), func(action feature.Choice) bool { return !fitsAButton(action) })
	for _, action := range actions {
		note.Buttons = append(note.Buttons, action.Label)
	}
	if crowded {
		note = notify.Note{Title: "oa has more for you", Body: "Run oa in a terminal to see it all."}
	}
	// The last one for this key may have been shown since the round began.
	told, err := d.reach.told.of(n.Key)
	if told[desk.Desktop] {
		p.settle(n.Key, nil, nil)
		return
	}
	var buttons *notify.Buttons
	if err == nil {
		buttons, err = p.show(d.environOf(n.To), note)
	}
	if err == nil && !crowded {
		d.passed(n.Key, desk.Desktop)
	}
	if p.settle(n.Key, buttons, err); buttons == nil {
		return
	}
	if index, ok := p.awaitPress(buttons); ok {
		d.press(n, actions[index])
	}
}

// passed records a way that took a notice after its round had ended.
func (d *daemon) passed(key string, way desk.Via) {
	err := d.reach.told.note(key, way)
	if logError(err); err == nil && d.reach.isSeen(map[desk.Via]bool{way: true}) {
		d.reach.open()
	}
}

// fitsAButton allows only what settles a reminder. A button can be pressed by a slip, or by oa's own pointer, and has nowhere to show an answer.
func fitsAButton(action feature.Choice) bool {
	name, args, _ := api.SplitCommand(action.Command)
	verb, _ := cutWord(args)
	return slices.Contains([]string{"remind", "reminder", "reminders"}, name) && (verb == "done" || verb == "snooze")
}

// press runs a button's command as the owner's. It says nothing unless that fails.
func (d *daemon) press(n desk.Notice, action feature.Choice) {
	release, alive := d.life.hold()
	defer release()
	if !alive {
		return
	}
	p, environ := d.reach.popups, d.environOf(n.To)
	d.passed(n.Key, pressed)
	o, err := d.orderOf(api.Submit{Place: api.Place{Dir: d.home.Dir, Environ: environ}, Text: action.Command}, false)
	if err == nil {
		_, err = d.dispatch(p.ctx, o)
	}
	if err != nil {
		_, err = p.show(environ, notify.Note{Title: action.Label + " did not work", Body: err.Error()})
		logError(err)
	}
}

// environOf returns the variables of a maker, or the daemon's own if they cannot be had.
func (d *daemon) environOf(m desk.Maker) []string {
	if c, err := d.listenerFor(m); err == nil {
		return c.Environ
	}
	return os.Environ()
}
