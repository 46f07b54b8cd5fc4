package daemon

import (
	"os"
	"slices"

	"github.com/oa/oa/internal/api"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/notify"
	"github.com/oa/oa/scheduler/desk"
)

func (r round) toDesktop() {
	if d, n := r.daemon, r.notice; r.wants(desk.Desktop) {
		p := d.reach.popups
		if flooded := p.raise(n.Key, n.Priority == "critical", func(crowded bool) { d.popUp(n, crowded) }); flooded && !d.reach.allows(desk.Terminal) {
			// No terminal will ever show it.
			p.resumeLater()
		}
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
		if !d.reach.allows(desk.Terminal) {
			note.Body = "The rest will follow in a minute."
		}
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
		logError(d.reach.arrived(n.Key, desk.Desktop))
	}
	if p.settle(n.Key, buttons, err); buttons == nil {
		return
	}
	if index, ok := p.awaitPress(buttons); ok {
		d.press(n, actions[index])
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
	logError(d.reach.arrived(n.Key, pressed))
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
