package bless

import (
	"cmp"
	"database/sql"
	"errors"
	"fmt"
	"log"
	"slices"
	"strings"

	"github.com/oa/oa/internal/store"
	"github.com/oa/oa/scheduler/desk"
	"github.com/oa/oa/scheduler/post"
	"github.com/oa/oa/scheduler/reminders"
)

// forget removes a run that never began.
func (m *Mode) forget(r run) error {
	return m.c.DB.Exec(store.Committed, `DELETE FROM blessed_runs WHERE key = ?`, r.key)
}

// putBack leaves the item queued. The day's budget counts the run only if it used the model.
func (m *Mode) putBack(r run, result desk.Result) error {
	if result.Tokens == 0 {
		return m.forget(r)
	}
	result.State = desk.Stopped
	return m.account(r, result)
}

func (m *Mode) account(r run, result desk.Result) error {
	charge := m.charge(r, result)
	return m.c.DB.Write(store.Committed, charge)
}

// charge returns the write that stores a run's end. Time beyond its budget was sleep or downtime.
func (m *Mode) charge(r run, result desk.Result) func(*sql.Tx) error {
	took := min(max(m.c.Clock.Now().Sub(r.started), 0), m.limits().item.Time)
	return func(tx *sql.Tx) error {
		_, err := tx.Exec(`UPDATE blessed_runs SET state = ?, took = ?, tokens = ?, money = ? WHERE key = ?`, result.State, took, result.Tokens, result.Money, r.key)
		return err
	}
}

// mostCutOff is how often a run on one edition may be cut off, so that an item which brings the daemon down cannot do so for ever.
const mostCutOff = 3

func (m *Mode) finishOrRetry(r run, result desk.Result) error {
	if result.State != desk.Interrupted || len(result.Changed) > 0 {
		return m.finish(r, result)
	}
	var earlier int
	err := m.c.DB.Each(func(rows *sql.Rows) error { return rows.Scan(&earlier) },
		`SELECT count(*) FROM blessed_runs WHERE item = ? AND edition = ? AND state = 'interrupted'`, r.item, r.edition)
	if err != nil {
		return err
	}
	if earlier+1 >= mostCutOff {
		return m.finish(r, result)
	}
	return m.account(r, result)
}

// finish stores the run's end, the note on the item and the owner's notice in one commit.
func (m *Mode) finish(r run, result desk.Result) error {
	m.mu.Lock()
	m.unready = nil
	m.mu.Unlock()
	charge := m.charge(r, result)
	t, err := m.c.Reminders.Task(r.item)
	if errors.Is(err, reminders.ErrNoItem) {
		t.Message = fmt.Sprintf("item %d, since deleted", r.item)
	} else if err != nil {
		return err
	}
	answer, claimed := cutClaim(result.Answer)
	title, note := report(result, answer)
	o := reminders.Outcome{
		ID: r.item, Edition: r.edition, Note: note, Untrusted: result.Untrusted,
		Complete: claimed && result.State == desk.Complete && t.HasTag(delegatedTag) && t.Edition == r.edition,
	}
	if o.Complete {
		title = "Completed"
	}
	log.Printf("blessed mode: item %d: %s", r.item, result.State)
	return m.c.Reminders.Worked(o, func(tx *sql.Tx, open bool) error {
		if err := charge(tx); err != nil || result.State == desk.Complete && result.Quiet && len(result.Changed) == 0 {
			return err
		}
		n := desk.Notice{Key: r.key, To: t.Maker, Title: title + ": " + t.Message, Text: note}
		if t.Priority == reminders.Low {
			n.Priority = string(reminders.Low)
		}
		if open {
			n.Actions = reminders.Actions(r.item)
		}
		return m.c.Post.PutFrom(tx, post.Source{Name: fmt.Sprintf("bless/%d", r.item), History: "/sessions"}, n)
	})
}

// cutClaim takes off the last line by which the model says that all is done.
func cutClaim(answer string) (rest string, claimed bool) {
	answer = strings.TrimSpace(answer)
	last := strings.LastIndexByte(answer, '\n') + 1
	if strings.Trim(answer[last:], " \t*_`.") != "DONE" {
		return answer, false
	}
	return strings.TrimSpace(answer[:last]), true
}

func report(result desk.Result, answer string) (title, note string) {
	var how string
	switch result.State {
	case desk.Complete:
		if answer == "" && len(result.Changed) == 0 {
			return "Worked on", "There was nothing to report."
		} else if answer != "" {
			return "Worked on", answer
		}
		title, how = "Worked on", "The run gave no report."
	case desk.Limit:
		title, how = "Out of budget on", "The run reached its limit: "+cmp.Or(result.Error, "see the `bless.item…` settings")
	case desk.Stopped:
		title, how = "Stopped work on", "The run was stopped."
	case desk.Interrupted:
		title, how = "Interrupted on", "The run was cut off when oa stopped, and is not repeated."
	default:
		title, how = "Could not work on", cmp.Or(result.Error, "The run failed.")
	}
	paragraphs := []string{how, answer}
	if len(result.Changed) > 0 {
		paragraphs = append(paragraphs, "It had begun these changing calls: "+strings.Join(result.Changed, ", ")+".")
	}
	if result.Session != "" {
		paragraphs = append(paragraphs, "Its conversation is `"+result.Session+"`.")
	}
	return title, strings.Join(slices.DeleteFunc(paragraphs, func(p string) bool { return p == "" }), "\n\n")
}
