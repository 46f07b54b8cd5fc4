package history

import (
	"crypto/rand"
	"database/sql"
	"fmt"
	"strings"
	"time"

	"github.com/oa/oa/internal/store"
)

// A Status says how a turn stands or how it ended.
type Status string

// The states of a turn.
const (
	Running  Status = "running"
	Complete Status = "complete"
	Failed   Status = "failed"
	Stopped  Status = "stopped"
	Limit    Status = "limit"
	// Paused is never stored: the turn is still running.
	Paused Status = "paused"
	// Interrupted is a turn that was running when the daemon died.
	Interrupted Status = "interrupted"
)

// An Offer is the way to take up a turn that did not complete.
type Offer string

// The offers.
const (
	// Retry is for a message that the model never saw.
	Retry Offer = "retry"
	// Continue is for a turn that the model had begun to answer.
	Continue Offer = "continue"
)

// A Session is a conversation as `oa sessions` lists it.
type Session struct {
	ID      string    `json:"id"`
	Project string    `json:"project"`
	Origin  string    `json:"origin"`
	Title   string    `json:"title"`
	Created time.Time `json:"created"`
	// Updated is the start of the last turn, and Status that turn's state.
	Updated  time.Time `json:"updated"`
	Status   Status    `json:"status"`
	Offer    Offer     `json:"offer,omitempty"`
	Planning bool      `json:"planning,omitempty"`
	// Plan is the title of the last task that was planned.
	Plan string `json:"plan,omitempty"`
	// Folder is where its relative paths lead, or "" if none was recorded.
	Folder string `json:"folder,omitempty"`
	// Chat is the key of the Telegram chat that began it, if one did, and Label what that chat is called.
	Chat  string `json:"chat,omitempty"`
	Label string `json:"label,omitempty"`
}

// ChatName is how a chat is shown to the owner. It is "" for no chat.
func ChatName(label string) string {
	if label == "" {
		return ""
	}
	return "✈ " + label
}

// jobOrigin is the origin of a job's runs, whose Label is the job's name.
const jobOrigin = "schedule"

// delegateOrigin is that of a sub-agent, whose conversation is not one to go on with.
const delegateOrigin = "delegate"

// NameOf is how the chat or the job behind a conversation is shown, or "" if there is none.
func NameOf(origin, label string) string {
	if origin == delegateOrigin {
		return "sub-agent"
	}
	if origin == jobOrigin && label != "" {
		return "◷ " + label
	}
	return ChatName(label)
}

// Heading is the title, after the name of the chat or the job if there is one.
func (s Session) Heading() string {
	return strings.TrimSpace(NameOf(s.Origin, s.Label) + "  " + s.Title)
}

// A Store holds every conversation.
type Store struct{ db *store.DB }

// Open marks the turns that the last daemon left running as interrupted, unless they had given their answer.
func Open(db *store.DB) (*Store, error) {
	s := &Store{db}
	if err := s.leaveForKilled(); err != nil {
		return s, err
	}
	return s, db.Exec(store.Committed, `UPDATE turns SET status = iif(`+answered+`, ?, ?) WHERE status = ?`, Complete, Interrupted, Running)
}

// New starts a conversation. Nothing is stored until its first turn begins.
func (s *Store) New(project, origin string) *Conversation {
	id := strings.ToLower(rand.Text()[:10])
	return &Conversation{db: s.db, ID: id, Project: project, origin: origin}
}

const sessionQuery = `
SELECT s.id, s.project, s.origin, s.title, s.created, s.planning, s.plan, s.folder, s.chat, s.label, t.started, t.status, t.seen
FROM sessions s JOIN turns t ON t.id = (SELECT max(id) FROM turns WHERE session = s.id)`

// List returns the newest conversations first: those of one project, or of all when project is "". It leaves out the runs of jobs.
func (s *Store) List(project string, limit int) ([]Session, error) {
	return s.sessions(`WHERE ?1 IN ('', s.project) AND s.origin NOT IN (?3, ?4) ORDER BY t.id DESC LIMIT ?2`, project, limit, jobOrigin, delegateOrigin)
}

// listedRuns keeps a job that runs every minute from pushing the owner's conversations out of a list.
const listedRuns = 20

// WithChats is List, and adds the conversations of all Telegram chats and the newest runs of jobs.
func (s *Store) WithChats(project string, limit int) ([]Session, error) {
	return s.sessions(`WHERE (?1 IN ('', s.project) OR s.chat != '') AND (s.origin != ?3 OR s.rowid IN (
		SELECT rowid FROM sessions WHERE origin = ?3 AND ?1 IN ('', project) ORDER BY rowid DESC LIMIT ?4)) ORDER BY t.id DESC LIMIT ?2`,
		project, limit, jobOrigin, listedRuns)
}

// Interrupted returns the conversations whose last turn a crash cut short, newest first. A chat or a job takes up its own.
func (s *Store) Interrupted() ([]Session, error) {
	return s.sessions(`WHERE t.status = ? AND s.chat = '' AND s.origin NOT IN (?, ?) ORDER BY t.id DESC LIMIT 20`, Interrupted, jobOrigin, delegateOrigin)
}

// Find returns the conversation whose id is, or alone begins with, id.
func (s *Store) Find(id string) (Session, error) {
	found, err := s.sessions(`WHERE substr(s.id, 1, length(?1)) = ?1 LIMIT 2`, id)
	switch {
	case err != nil:
		return Session{}, err
	case len(found) != 1:
		return Session{}, &NotFoundError{ID: id, Ambiguous: len(found) > 1}
	}
	return found[0], nil
}

// DropPlan takes a conversation that is in no turn out of plan mode.
func (s *Store) DropPlan(id string) error {
	return s.db.Exec(store.Synced, `UPDATE sessions SET planning = 0 WHERE id = ?`, id)
}

// NamePlan records the task that a stored conversation is planning.
func (s *Store) NamePlan(id, task string) error {
	return s.db.Exec(store.Committed, `UPDATE sessions SET plan = ? WHERE id = ?`, Title(task), id)
}

// SetLabel follows a chat that has a new name.
func (s *Store) SetLabel(id, label string) error {
	return s.db.Exec(store.Committed, `UPDATE sessions SET label = ? WHERE id = ?`, label, id)
}

// SetFolder records the working folder of a stored conversation.
func (s *Store) SetFolder(id, folder string) error {
	return s.db.Exec(store.Committed, `UPDATE sessions SET folder = ? WHERE id = ?`, folder, id)
}

// A NotFoundError means that an id names no conversation, or more than one.
type NotFoundError struct {
	ID        string
	Ambiguous bool
}

func (e *NotFoundError) Error() string {
	if e.Ambiguous {
		return fmt.Sprintf("several conversations begin with %q; give more of the id that `oa sessions --all` shows", e.ID)
	}
	return fmt.Sprintf("there is no conversation %q; `oa sessions --all` lists them", e.ID)
}

func (s *Store) sessions(clauses string, args ...any) ([]Session, error) {
	found := []Session{}
	err := s.db.Each(func(rows *sql.Rows) error {
		var session Session
		var created, updated int64
		var seen bool
		err := rows.Scan(&session.ID, &session.Project, &session.Origin, &session.Title, &created,
			&session.Planning, &session.Plan, &session.Folder, &session.Chat, &session.Label, &updated, &session.Status, &seen)
		session.Created, session.Updated = time.UnixMilli(created), time.UnixMilli(updated)
		if session.Origin != jobOrigin {
			session.Offer = offer(session.Status, seen)
		}
		found = append(found, session)
		return err
	}, sessionQuery+" "+clauses, args...)
	return found, err
}

func offer(status Status, seen bool) Offer {
	switch {
	case status == Complete || status == Running:
		return ""
	case seen:
		return Continue
	}
	return Retry
}

const titleRunes = 72

// Title returns the start of a message, short enough for a list.
func Title(text string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	if runes := []rune(line[:min(len(line), 8*titleRunes)]); len(runes) > titleRunes {
		return string(runes[:titleRunes-1]) + "…"
	}
	return strings.TrimSpace(line)
}

// Advice says how to take up the conversation's last turn, or is "" when there is nothing to take up.
func (s Session) Advice() string {
	if s.Chat != "" {
		// The chat is asked, or its task is taken up unasked.
		return ""
	}
	switch s.Offer {
	case Retry:
		return "The model never saw it; to retry: oa --session " + s.ID + " /retry"
	case Continue:
		return "The model had begun; to continue: oa --session " + s.ID + " /resume"
	}
	return ""
}

// ExposedTo names the first untrusted text in any branch of a conversation, or returns "".
func (s *Store) ExposedTo(id string) (source string, err error) {
	err = s.db.Each(func(rows *sql.Rows) error { return rows.Scan(&source) },
		`SELECT body ->> '$.exposure.source' AS source FROM entries WHERE session = ? AND source IS NOT NULL ORDER BY id LIMIT 1`, id)
	return source, err
}
