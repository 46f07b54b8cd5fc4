package bless

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/oa/oa/internal/amount"
	"github.com/oa/oa/scheduler/reminders"
	"github.com/oa/oa/scheduler/when"
)

func welcome(queued int, l limits) string {
	queue := "Nothing is queued."
	if queued > 0 {
		queue = "Queued: " + amount.Of(queued, "item") + "."
	}
	return fmt.Sprintf("Blessed mode is on. The model stays loaded, and due reminders and attention items are worked on as they come. %s\n"+
		"Each item gets up to %s and $%.2f, and a day up to %s and $%.2f. It lasts, also across restarts, until `/bless stop` or `/stop`.\n"+
		"With nothing queued it may choose tasks of its own, which `/dmn` shows.",
		queue, span(l.item.Time), l.item.Money, amount.Of(l.day.runs, "run"), l.day.Money)
}

// Status says in a few lines how the mode stands.
func (m *Mode) Status() (string, error) {
	m.mu.Lock()
	b, h, w, unready := m.blessing, m.hand, m.warmth, m.unready
	m.mu.Unlock()
	if b == nil {
		return "Blessed mode is off.", nil
	}
	queue, err := m.queue()
	if err != nil {
		return "", err
	}
	used, err := m.usedToday()
	if err != nil {
		return "", err
	}
	now, zone, l := m.c.Clock.Now(), m.c.Zone(), m.limits()
	lines := []string{"Blessed mode is on, since " + when.Say(b.since, now, zone) + ".", w.words()}
	lacking := l.lacking(used)
	switch {
	case h != nil:
		// The item's words may be a stranger's, and this text may reach a model.
		lines = append(lines, fmt.Sprintf("Working on item %d.", h.item.ID))
		queue = slices.DeleteFunc(queue, func(t reminders.Task) bool { return t.ID == h.item.ID })
	case len(queue) > 0 && unready != nil:
		lines = append(lines, fmt.Sprintf("The last try failed (%s). The next try is %s.", unready.cause, when.Say(unready.again, now, zone)))
	case lacking != "":
		lines = append(lines, "Today's budget is used; raise `"+lacking+"` to go on before tomorrow.")
	}
	lines = append(lines, "Queued: "+amount.Of(len(queue), "item")+".", fmt.Sprintf("Today: %d of %s, %s of %s, %d of %d tokens, $%.2f of $%.2f.",
		used.runs, amount.Of(l.day.runs, "run"), span(used.Time), span(l.day.Time), used.Tokens, l.day.Tokens, used.Money, l.day.Money))
	return strings.Join(lines, "\n"), nil
}

func (w warmth) words() string {
	switch {
	case w.warm:
		return "The model is warm."
	case w.err != nil:
		return "The model is not warm: " + w.err.Error()
	}
	return "The model is loading."
}

// span gives 4h for 4h0m0s.
func span(d time.Duration) string {
	text := d.Round(time.Second).String()
	if strings.HasSuffix(text, "m0s") {
		text = strings.TrimSuffix(text, "0s")
	}
	if strings.HasSuffix(text, "h0m") {
		text = strings.TrimSuffix(text, "0m")
	}
	return text
}
