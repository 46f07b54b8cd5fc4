package jobs

import (
	"cmp"
	"fmt"
	"log"
	"slices"
	"strings"
	"time"

	"github.com/oa/oa/internal/amount"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/scheduler/desk"
	"github.com/oa/oa/scheduler/post"
)

func sourceOf(job int64) post.Source {
	return post.Source{Name: fmt.Sprintf("job/%d", job), History: fmt.Sprintf("/schedule history %d", job)}
}

func (c *change) put(from post.Source, n desk.Notice) error {
	n.At = c.now
	c.then(c.e.Post.Ring)
	return c.e.Post.PutFrom(c.tx, from, n)
}

// tell sends a notice to where the job was asked for. what follows the job's number in the title.
func (c *change) tell(r *row, key, what string, n desk.Notice) error {
	n.Key, n.To, n.Priority = fmt.Sprintf("job/%d/%s", r.ID, key), r.Maker, cmp.Or(n.Priority, r.Priority)
	n.Title = fmt.Sprintf("Job %d%s: %s", r.ID, what, r.Label())
	return c.put(sourceOf(r.ID), n)
}

func (c *change) tellResult(r *row, rec *record) error {
	key := fmt.Sprintf("run/%d", rec.ID)
	again := []feature.Choice{{Label: "Run it now", Command: fmt.Sprintf("/schedule run %d", r.ID)}}
	switch {
	case rec.Quiet || rec.Outcome == Stopped:
		return nil
	case rec.Outcome == Ran:
		return c.tell(r, key, "", desk.Notice{Text: paragraphs(cmp.Or(rec.Answer, "It ended without a reply."), c.lateness(rec))})
	case rec.Outcome == Interrupted:
		text := paragraphs(sentence(rec.Error)+" This run will not be repeated by itself.", rec.Answer, conversation(rec))
		return c.tell(r, key, " was interrupted", desk.Notice{Text: text, Actions: again})
	case r.Failures > 1 && rec.Answer == "" && !rec.ByHand():
		// The owner knows that it is failing, and will hear when it is paused.
		return nil
	case rec.Error == rec.Failure:
		return c.tell(r, key, " failed", desk.Notice{Text: paragraphs(cmp.Or(rec.Answer, sentence(rec.Error)), c.lateness(rec))})
	}
	return c.tell(r, key, " failed", desk.Notice{Text: paragraphs(sentence(rec.Error), rec.Answer, c.lateness(rec)), Actions: again})
}

func (c *change) tellPaused(r *row, rec *record) error {
	resume := fmt.Sprintf("/schedule resume %d", r.ID)
	n := desk.Notice{
		Text:     paragraphs(sentence("it has had "+r.Problem), rec.Answer, "`"+resume+"` starts it again."),
		Actions:  []feature.Choice{{Label: "Resume", Command: resume}},
		Priority: "high",
	}
	if r.Priority == "critical" {
		n.Priority = r.Priority
	}
	return c.tell(r, fmt.Sprintf("paused/%d", rec.ID), " is paused", n)
}

// tellMissed speaks only of a job that has no other time.
func (c *change) tellMissed(r *row, due time.Time) error {
	if !r.Schedule.Once() {
		return nil
	}
	return c.tell(r, fmt.Sprintf("missed/%d", due.UnixMilli()), " was missed", desk.Notice{
		Text:    fmt.Sprintf("It was due on %s, when it could not run, and it is set not to run late.", c.at(due)),
		Actions: []feature.Choice{{Label: "Run it now", Command: fmt.Sprintf("/schedule run %d", r.ID)}},
	})
}

func (c *change) tellUnreadable(r *row) error {
	c.then(func() { log.Printf("job %d: cannot be read, and is kept as it is", r.ID) })
	return c.put(sourceOf(r.ID), desk.Notice{
		Key: fmt.Sprintf("job/%d/unreadable/%d", r.ID, c.now.UnixMilli()), Title: fmt.Sprintf("Job %d cannot be read", r.ID), Priority: "high",
		Text: sentence(r.unreadable().Error()),
	})
}

func (r *row) unreadable() error {
	return fmt.Errorf("job %d cannot be read (%s), so it is kept as it is and does not run; if a newer oa made it, upgrade, or else `/schedule delete %[1]d` and make it anew", r.ID, r.Problem)
}

func (c *change) tellClockWentBack(from, to time.Time) error {
	return c.put(post.Source{Name: "jobs/clock"}, desk.Notice{
		Key: fmt.Sprintf("jobs/clock/%d/%d", from.UnixMilli(), to.UnixMilli()), Title: "The clock went back",
		Text: fmt.Sprintf("It had reached %s, and then showed %s. Jobs follow it, but a due time that has already had its run gets no second one. "+
			"`/schedule resume NUMBER` lifts that for a job.", c.at(from), c.at(to)),
	})
}

func (c *change) lateness(rec *record) string {
	switch {
	case rec.CatchesUp > 0 && !rec.ByHand():
		return fmt.Sprintf("This run, due on %s, also stands for %s that had none.", c.at(rec.Due), amount.Of(rec.CatchesUp, "other time"))
	case rec.Late:
		return fmt.Sprintf("This run was late: it was due on %s.", c.at(rec.Due))
	}
	return ""
}

func conversation(rec *record) string {
	if rec.Session == "" {
		return ""
	}
	return "Its conversation is `" + rec.Session + "`."
}

func (c *change) at(t time.Time) string { return t.In(c.zone).Format("Mon 2 Jan 2006 at 15:04") }

func paragraphs(texts ...string) string {
	return strings.Join(slices.DeleteFunc(texts, func(text string) bool { return text == "" }), "\n\n")
}

// sentence makes one of an error's text. The program's name keeps its case.
func sentence(text string) string {
	if text != "" && text[0] >= 'a' && text[0] <= 'z' && !strings.HasPrefix(text, "oa ") {
		text = strings.ToUpper(text[:1]) + text[1:]
	}
	return strings.TrimRight(text, ". \n") + "."
}
