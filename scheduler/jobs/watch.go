package jobs

import (
	"database/sql"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/aymanbagabas/go-udiff"

	"github.com/oa/oa/scheduler/desk"
)

// Bounds, in bytes, on the account of one change, on all that wait for the model, and on an answer in the history.
const (
	longestChange = 8 << 10
	longestOwed   = 24 << 10
	keptAnswer    = 16 << 10
)

// A baseline is what a job's command last gave.
type baseline struct {
	desk.Printed
	// owed tells of the changes with which the model has not yet dealt.
	owed string
}

func (c *change) baseline(job int64) (*baseline, error) {
	return first(c, func(rows *sql.Rows) (*baseline, error) {
		var b baseline
		return &b, rows.Scan(&b.Digest, &b.Failure, &b.Output, &b.owed)
	}, `SELECT digest, failure, output, owed FROM job_outputs WHERE job = ?`, job)
}

func (c *change) owed(job int64) (string, error) {
	b, err := c.baseline(job)
	if b == nil {
		return "", err
	}
	return b.owed, nil
}

// compare ends a run whose command has been run, or queues it for the model. The change is stored in the commit that moves the baseline.
func (c *change) compare(r *row, rec *record, command string, now desk.Printed) error {
	rec.Outcome = Ran
	if now.Failure != "" {
		rec.Failure = "its command failed: " + now.Failure
		rec.Outcome, rec.Error = Failed, rec.Failure
	}
	if command != r.Command {
		// The job was changed meanwhile, and this is no baseline for its new command.
		rec.Quiet = true
		return nil
	}
	before, err := c.baseline(r.ID)
	if err != nil {
		return err
	}
	news, owed := describe(before, now), ""
	single := r.Schedule.Once()
	if single && news == "" {
		// No later run will tell of this output, so it is the result.
		news = describeAlone(now)
	}
	if before != nil {
		owed = before.owed
	}
	if rec.Fresh = news != ""; rec.Fresh {
		owed = paragraphs(owed, fmt.Sprintf("%s: %s", c.at(c.now), news))
	}
	switch {
	case r.Task == "":
		rec.Answer, rec.Quiet, owed = news, news == "", ""
	case owed == "":
		rec.Quiet = true
	default:
		rec.Outcome, rec.Error, rec.lane = Waiting, "", modelLane
	}
	if before == nil && now.Failure == "" && !single {
		rec.Answer = "This first run sets the baseline. " + printed(now.Output)
	} else if !rec.Fresh && owed == before.owed {
		return nil
	}
	return c.exec(`REPLACE INTO job_outputs (job, digest, failure, output, owed) VALUES (?, ?, ?, ?, ?)`, r.ID, now.Digest, now.Failure, now.Output, clip(owed, longestOwed))
}

// discharge forgets the changes with which the model has dealt. If it never came to them they stay for the next run,
// and the owner is given them as they are. Once it has acted on them they go, so that it does not act twice.
func (c *change) discharge(r *row, rec *record, result desk.Result) error {
	if result.State == desk.Complete || rec.Outcome == Stopped {
		return c.forgetOwed(r.ID)
	}
	acted := len(result.Changed) > 0 || result.State == desk.Running
	if rec.Fresh || acted {
		owed, err := c.owed(r.ID)
		if err != nil {
			return err
		}
		rec.Answer = paragraphs(rec.Answer, owed)
	}
	if acted {
		return c.forgetOwed(r.ID)
	}
	return nil
}

func (c *change) forgetOwed(job int64) error {
	return c.exec(`UPDATE job_outputs SET owed = '' WHERE job = ?`, job)
}

// describe says in Markdown what is new, or "" if nothing is.
func describe(before *baseline, now desk.Printed) string {
	switch {
	case before == nil && now.Failure == "", before != nil && before.Digest == now.Digest && before.Failure == now.Failure:
		return ""
	case now.Failure != "":
		return describeAlone(now)
	case before.Failure != "":
		return "The command works again. " + printed(now.Output)
	case before.Output == now.Output:
		return "The command's output changed, in a part that is too long to keep or is secret."
	}
	diff := udiff.Unified("before", "now", withNewline(before.Output), withNewline(now.Output))
	if diff == "" {
		return "The command's output changed only in its last line ending."
	}
	return "The command's output changed:\n\n" + fenced("diff", strings.TrimPrefix(diff, "--- before\n+++ now\n"))
}

func describeAlone(now desk.Printed) string {
	if now.Failure != "" {
		return fmt.Sprintf("The command failed (%s). %s", now.Failure, printed(now.Output))
	}
	return "The command ran. " + printed(now.Output)
}

func printed(output string) string {
	if strings.TrimSpace(output) == "" {
		return "It printed nothing."
	}
	return "It printed:\n\n" + fenced("", output)
}

func fenced(language, text string) string {
	text = withNewline(clip(text, longestChange))
	fence := "```"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	return fence + language + "\n" + text + fence
}

func withNewline(text string) string {
	if text == "" || strings.HasSuffix(text, "\n") {
		return text
	}
	return text + "\n"
}

// clip leaves out the middle of a long text, and says so.
func clip(text string, most int) string {
	if len(text) <= most {
		return text
	}
	head, tail := most/2, len(text)-most/2
	for head > 0 && !utf8.RuneStart(text[head]) {
		head--
	}
	for tail < len(text) && !utf8.RuneStart(text[tail]) {
		tail++
	}
	return fmt.Sprintf("%s\n[%d bytes left out]\n%s", text[:head], tail-head, text[tail:])
}
