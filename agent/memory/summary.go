package memory

import (
	"cmp"
	"database/sql"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/oa/oa/agent"
	"github.com/oa/oa/agent/history"
	"github.com/oa/oa/agent/task"
	"github.com/oa/oa/assets"
	"github.com/oa/oa/internal/store"
	"github.com/oa/oa/internal/subtree"
)

// A summary tells what a task came to. Its JSON form is stored, so fields only get added.
type summary struct {
	id       int64
	session  string
	restored bool
	// saved is set for one that /context save made.
	saved bool

	Time    time.Time      `json:"time"`
	Task    string         `json:"task,omitempty"`
	Status  history.Status `json:"status,omitempty"`
	Outcome string         `json:"outcome,omitempty"`
	Files   []string       `json:"files,omitempty"`
	Note    string         `json:"note,omitempty"`
	// Exposed names the untrusted text that the task had read, which the outcome may repeat.
	Exposed string `json:"exposed,omitempty"`
}

const (
	keptSummaries, offeredSummaries = 20, 10
	// pinnedSummaries is how many of the newest saved ones no task pushes out.
	pinnedSummaries = 5
	fieldBytes      = 500
	maxNoteBytes    = 2000
	maxFiles        = 50
)

// A recorder makes the summary of one turn. The turn sends it one event at a time.
type recorder struct {
	*Bank
	agent.Occasion
	started time.Time
	task    string
}

func (r *recorder) observe(e agent.Event) {
	switch e.Type {
	case agent.EventUser:
		r.task = oneLine(r.task+" "+r.Redact(task.Typed(e.Said())), fieldBytes)
	case agent.EventDone:
		logError(r.record(e))
	}
}

func (r *recorder) record(done agent.Event) error {
	root := r.Caller.Project.Root
	s := summary{session: done.Session, Time: done.Time, Task: r.task, Status: done.Status, Outcome: oneLine(cmp.Or(done.Error, done.Said()), fieldBytes)}
	s.Exposed = r.Exposure.Source()
	changed, err := r.history.ChangedSince(s.session, r.started)
	if err != nil {
		return err
	}
	if s.Task == "" {
		// The turn took up a task, whose summary it replaces.
		if err := r.takeUp(&s); err != nil {
			return err
		}
	}
	s.addFiles(root, changed)
	return r.addSummary(store.Committed, root, s)
}

func (r *recorder) takeUp(s *summary) error {
	all, err := r.summaries(r.Caller.Project.Root)
	if err != nil {
		return err
	}
	state, err := r.stateOf(s.session, r.Redact)
	s.Task = state.Task
	at := slices.IndexFunc(all, func(old summary) bool { return old.session == s.session && !old.saved })
	if at >= 0 && all[at].Status != history.Complete {
		s.id, s.Task, s.Files = all[at].id, all[at].Task, all[at].Files
	}
	return err
}

// stateOf returns a conversation's last message and the answer so far.
func (b *Bank) stateOf(session string, redact func(string) string) (s summary, err error) {
	entries, err := b.history.Transcript(session)
	for _, e := range entries {
		switch {
		case e.Kind == history.Said:
			s.Task, s.Outcome = e.Text, ""
		case e.Kind == history.Reply && strings.TrimSpace(e.Text) != "":
			s.Outcome = e.Text
		}
		s.Files = append(s.Files, e.Changed...)
	}
	s.Task, s.Outcome = oneLine(redact(task.Typed(s.Task)), fieldBytes), oneLine(redact(s.Outcome), fieldBytes)
	return s, err
}

func (s *summary) addFiles(root string, paths []string) {
	for _, path := range paths {
		if relative, err := filepath.Rel(root, path); err == nil && subtree.Within(root, path) {
			path = filepath.ToSlash(relative)
		}
		if len(s.Files) < maxFiles && !slices.Contains(s.Files, path) {
			s.Files = append(s.Files, path)
		}
	}
}

// addSummary stores a summary as the newest, in place of the one with its id, and drops the oldest.
func (b *Bank) addSummary(durability store.Durability, root string, s summary) error {
	body, err := json.Marshal(s)
	if err != nil {
		return err
	}
	return b.host.DB.Write(durability, func(tx *sql.Tx) error {
		if _, err := tx.Exec(`INSERT INTO task_summaries (project, session, saved, body) VALUES (?, ?, ?, ?)`, root, s.session, s.saved, string(body)); err != nil {
			return err
		}
		_, err := tx.Exec(`DELETE FROM task_summaries WHERE id = ?2 OR id IN (
			SELECT id FROM task_summaries WHERE project = ?1 AND id != ?2
			ORDER BY id IN (SELECT id FROM task_summaries WHERE project = ?1 AND saved ORDER BY id DESC LIMIT ?3) DESC, id DESC
			LIMIT -1 OFFSET ?4)`, root, s.id, pinnedSummaries, keptSummaries)
		return err
	})
}

// summaries returns a project's, newest first.
func (b *Bank) summaries(root string) ([]summary, error) {
	return b.querySummaries(`WHERE project = ? ORDER BY id DESC`, root)
}

func (b *Bank) querySummaries(clauses, root string) (all []summary, err error) {
	err = b.host.DB.Each(func(rows *sql.Rows) error {
		var s summary
		var body []byte
		if err := rows.Scan(&s.id, &s.session, &s.saved, &s.restored, &body); err != nil {
			return err
		}
		err := json.Unmarshal(body, &s)
		all = append(all, s)
		return err
	}, `SELECT id, session, saved, restored, body FROM task_summaries `+clauses, root)
	return all, err
}

// takeRestored returns the note with the summaries that wait for the project's next message, in about budget bytes.
func (b *Bank) takeRestored(o agent.Occasion, budget int) string {
	root := o.Caller.Project.Root
	restored, err := b.querySummaries(`WHERE project = ? AND restored ORDER BY id`, root)
	if logError(err); len(restored) == 0 {
		return ""
	}
	logError(b.host.DB.Exec(store.Committed, `UPDATE task_summaries SET restored = 0 WHERE project = ?`, root))
	lines := []string{assets.Prompt("context-restored")}
	for i, s := range restored {
		o.Exposure.Expose(s.Exposed)
		fields := s.fields(maxNoteBytes)
		// What a short summary leaves goes to the later ones.
		const leastField = 60
		for size := fieldBytes; len(strings.Join(fields, "; ")) > budget/(len(restored)-i) && size >= leastField; size = size * 4 / 5 {
			fields = s.fields(size)
		}
		line := fmt.Sprintf("- %s. %s", s.Time.Local().Format(time.DateOnly), strings.Join(fields, " | "))
		lines, budget = append(lines, line), budget-len(line)
	}
	return strings.Join(lines, "\n")
}

// fields returns what the summary has to say, each part within size bytes.
func (s summary) fields(size int) (fields []string) {
	outcome := "Outcome"
	if s.Status != history.Complete {
		outcome += " (" + string(s.Status) + ")"
	}
	for _, field := range [][2]string{{"Note", s.Note}, {"Task", s.Task}, {outcome, s.Outcome}, {"Changed", strings.Join(s.Files, ", ")}} {
		if field[1] != "" {
			fields = append(fields, field[0]+": "+shorten(field[1], size))
		}
	}
	return fields
}
