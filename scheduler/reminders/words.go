package reminders

import (
	"fmt"
	"strings"
	"time"

	"github.com/oa/oa/internal/amount"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/scheduler/desk"
	"github.com/oa/oa/scheduler/when"
)

// lateAfter is the delay from which a reminder says that it is late.
const lateAfter = time.Minute

// Describe gives an item in one line.
func (b *Book) Describe(it Item) string { return line(it, b.say()) }

// Detail gives all that is known of an item, as Markdown.
func (b *Book) Detail(it Item) string {
	say := b.say()
	paragraphs := []string{line(it, say), it.Context, "Set " + say(it.Created) + "."}
	if it.State == Due && !it.Next.IsZero() {
		paragraphs[2] += " It next rings " + say(it.Next) + "."
	}
	if it.Note != "" {
		paragraphs = append(paragraphs, "Blessed mode noted:", it.Note)
	}
	return join(paragraphs...)
}

func (b *Book) say() func(time.Time) string {
	now, zone := b.clock.Now(), b.zone()
	return func(t time.Time) string { return when.Say(t, now, zone) }
}

// stamp gives a time for a notice, which may be read days later and so cannot say "today".
func (p *page) stamp(t time.Time) string { return t.In(p.owners).Format("Mon 2 Jan 15:04") }

func line(it Item, say func(time.Time) string) string {
	var facts []string
	switch {
	case it.State == Done:
		facts = append(facts, "done "+say(it.Completed))
	case it.State == Attention:
		facts = append(facts, "needs attention")
	case it.State == Due:
		facts = append(facts, "was due "+say(it.Due))
	case it.Snoozed:
		facts = append(facts, "snoozed until "+say(it.Due))
	default:
		facts = append(facts, "due "+say(it.Due))
	}
	if it.Repeats != "" {
		facts = append(facts, "repeats "+it.Repeats)
	}
	if it.Priority != Normal {
		facts = append(facts, string(it.Priority)+" priority")
	}
	if len(it.Tags) > 0 {
		facts = append(facts, "#"+strings.Join(it.Tags, " #"))
	}
	if it.Note != "" {
		facts = append(facts, "has a note")
	}
	return fmt.Sprintf("[%d] %s: %s", it.ID, it.Message, strings.Join(facts, ", "))
}

// Actions are what the owner can do about an item that a notice shows.
func Actions(id int64) []feature.Choice {
	snooze := func(label, until string) feature.Choice {
		return feature.Choice{Label: label, Command: fmt.Sprintf("/remind snooze %d %s", id, until)}
	}
	return []feature.Choice{
		{Label: "Done", Command: fmt.Sprintf("/remind done %d", id)},
		snooze("Snooze 10 minutes", "10m"), snooze("Snooze 1 hour", "1h"), snooze("Tomorrow", "tomorrow 9am"),
	}
}

func (p *page) notice(r *record) desk.Notice {
	kind, remark := "Reminder", ""
	switch {
	case r.State == Attention:
		kind = "Needs attention"
	case r.Encores > 0:
		kind, remark = "Reminder, again", "It has been due since "+p.stamp(r.Due)+"."
		if r.Again.IsZero() {
			remark += " This is the last time that it rings."
		}
	case r.Missed >= mostMissed:
		kind = "Reminder (late)"
	case p.now.Sub(r.Due) >= lateAfter:
		kind, remark = "Reminder (late)", "It was due "+p.stamp(r.Due)+"."
	}
	if r.Missed >= mostMissed {
		remark += fmt.Sprintf(" It repeats %s, and you missed it at least %d times.", r.Repeats, mostMissed)
	} else if r.Missed > 0 {
		remark += fmt.Sprintf(" It repeats %s, and you missed %s.", r.Repeats, amount.Of(r.Missed, "earlier time"))
	}
	return desk.Notice{
		Key: fmt.Sprintf("%s/%d/%d", r.source(), r.Created.UnixMilli(), r.Notices), To: r.Maker, Title: kind + ": " + r.Message,
		Text: join(r.Context, strings.TrimSpace(remark)), Priority: string(r.Priority), Actions: Actions(r.ID), At: p.now,
		Punctual: r.State == Due && r.Encores == 0 && p.now.Sub(r.Due) < lateAfter,
	}
}

func join(paragraphs ...string) string {
	var kept []string
	for _, paragraph := range paragraphs {
		if paragraph != "" {
			kept = append(kept, paragraph)
		}
	}
	return strings.Join(kept, "\n\n")
}
