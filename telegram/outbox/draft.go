package outbox

import (
	"log/slog"
	"slices"
	"strings"
	"time"
)

// A draft is the newest text of a key that the chat may not show yet. It is guarded by Outbox.mu, but for its job.
type draft struct {
	letter  Letter
	version int
	// after is the newest letter that was posted before the draft began.
	after int64
	// placed is set once the draft has had its chance to take its place among the letters.
	placed bool
	due    time.Time
	retry  backoff

	job job
}

// Draft shows the newest text for letter.Key, which must be set, when the chat's pace allows. It does not block, and sends no File.
// A Post or Withdraw with that key ends the draft; the caller must not Draft again after it by mistake.
func (o *Outbox) Draft(letter Letter) {
	letter.File = nil
	if letter.Key == "" || strings.TrimSpace(letter.Text) == "" {
		return
	}
	if err := letter.check(); err != nil {
		slog.Warn("telegram: not showing a draft", "error", err)
		return
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	letter = o.readdress(letter)
	l := o.lane(letter.To.Chat)
	if d := l.draftOf(letter); d != nil {
		// The lane has the draft on its schedule, so a stream of tokens neither wakes it nor is rendered each time.
		d.letter = letter
		d.version++
		return
	}
	l.drafts = append(l.drafts, &draft{letter: letter, after: o.lastPosted, due: l.mutedUntil[letter.To.Topic]})
	o.wake(l)
}

func (l *lane) draftOf(letter Letter) *draft {
	for _, d := range l.drafts {
		if d.letter.Key == letter.Key && d.letter.To == letter.To {
			return d
		}
	}
	return nil
}

// drop reports whether the lane still had the draft.
func (l *lane) drop(d *draft) bool {
	before := len(l.drafts)
	l.drafts = slices.DeleteFunc(l.drafts, func(other *draft) bool { return other == d })
	return len(l.drafts) < before
}

// nextDraft returns the draft whose turn it is, or else when the next one is due. While letters wait, a
// draft goes only for its first message, and only before letters that are younger than it.
func (l *lane) nextDraft(front []posted) (d *draft, due time.Time) {
	for _, d := range l.drafts {
		if len(front) > 0 && (d.placed || front[0].id <= d.after) {
			continue
		}
		if !d.due.After(time.Now()) {
			return d, time.Time{}
		}
		due = sooner(due, d.due)
	}
	return nil, due
}

// stepDraft makes the next request for a draft. It returns a time only if the letters must wait until then too.
func (o *Outbox) stepDraft(s *serving, l *lane, d *draft) (time.Time, error) {
	o.mu.Lock()
	letter, version, placed := d.letter, d.version, d.placed
	o.mu.Unlock()
	d.job.rewrite(letter)
	r, err := o.tables.record(d.job.posted)
	if err != nil {
		return time.Time{}, err
	}
	opening := !placed && len(r.Messages) == 0
	out, err := o.advance(s, l, &d.job, r)

	o.mu.Lock()
	defer o.mu.Unlock()
	if opening && !out.notBefore.IsZero() {
		return out.notBefore, err
	}
	d.placed, d.due = true, out.notBefore
	switch {
	case out.failed != nil:
		d.due = d.retry.fail(out.failed)
	case out.notBefore.IsZero():
		d.retry = backoff{}
	}
	finished := out.done && (out.refused != nil || d.version == version)
	// Going to the back lets the drafts of several topics take turns.
	if out.notBefore.IsZero() && l.drop(d) && !finished {
		l.drafts = append(l.drafts, d)
	}
	return time.Time{}, err
}
