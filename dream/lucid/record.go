package lucid

import (
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/oa/oa/agent/team/worktree"
	"github.com/oa/oa/internal/store"
)

// Tables hold the records. A key names the step that made one, so that a crash cannot make it twice.
var Tables = store.Tables{Part: "lucid", Steps: []string{`
CREATE TABLE lucid_changes (
	id      INTEGER PRIMARY KEY AUTOINCREMENT,
	key     TEXT NOT NULL UNIQUE,
	project TEXT NOT NULL,
	record  TEXT NOT NULL,
	diff    TEXT NOT NULL DEFAULT ''
) STRICT;
CREATE INDEX lucid_changes_project ON lucid_changes (project);`}}

// ErrNoRecord means that there is none with that number.
var ErrNoRecord = errors.New("there is no such change; `/dream review` lists them")

// A State says how an implemented proposal stands.
type State string

// Only a Ready one has a branch.
const (
	Working State = "working"
	Ready   State = "ready"
	// Discarded means that nothing was changed, the checks failed, or the work was cut short.
	Discarded State = "discarded"
	Accepted  State = "accepted"
	Rejected  State = "rejected"
)

// Checks are the project's checks, and how they ended.
type Checks struct {
	// Command is "" if the project has none. Nothing has then been tested.
	Command string `json:"command,omitempty"`
	// Ran is set once they have run on the change. Status is then their exit status.
	Ran    bool          `json:"ran,omitempty"`
	Status int           `json:"status"`
	Output string        `json:"output,omitempty"`
	Took   time.Duration `json:"took,omitempty"`
	// FailedBefore is set if they failed without the change.
	FailedBefore bool `json:"failedBefore,omitempty"`
	// Bypassed lists the changed packages that node_modules leads to in the checkout, so that the checks may not have met the change.
	Bypassed []string `json:"bypassed,omitempty"`
}

// Passed reports whether they ran, and passed.
func (c Checks) Passed() bool { return c.Ran && c.Status == 0 }

// A Record is what became of one proposal. Its texts may be a model's.
type Record struct {
	ID      int64  `json:"id"`
	Project string `json:"project"`
	// Shift is the dream, or other work, that made it.
	Shift    int64    `json:"shift"`
	Proposal Proposal `json:"proposal"`
	State    State    `json:"state"`
	// Reason says why it was discarded or rejected, or why the last try to accept it failed.
	Reason string `json:"reason,omitempty"`
	// Branch is at Commit, whose parent is Base. In a project without git it is oa's own, and NoGit is set.
	Branch string            `json:"branch,omitempty"`
	NoGit  bool              `json:"noGit,omitempty"`
	Base   worktree.ID       `json:"base,omitempty"`
	Commit worktree.ID       `json:"commit,omitempty"`
	Files  []worktree.Change `json:"files,omitempty"`
	// Caution says what uncommitted work of the owner's the branch holds too.
	Caution string `json:"caution,omitempty"`
	// Flagged lists the tests and the parts of the checks that it changes or deletes. A pass then proves less.
	Flagged []string `json:"flagged,omitempty"`
	Checks  Checks   `json:"checks"`
	// Web is set if its commands had the network.
	Web bool `json:"web,omitempty"`
	// Claim is what the model said it did, which nothing has checked.
	Claim   string    `json:"claim,omitempty"`
	Created time.Time `json:"created"`
	Updated time.Time `json:"updated"`
}

// Get returns one record.
func (s *Service) Get(id int64) (Record, error) {
	found, err := s.query(`SELECT id, record FROM lucid_changes WHERE id = ?`, id)
	if len(found) == 0 {
		return Record{}, errors.Join(err, ErrNoRecord)
	}
	return found[0], err
}

// List returns the records of a project, or with "" of all, newest first. With states, it returns only those.
func (s *Service) List(project string, states ...State) ([]Record, error) {
	found, err := s.query(`SELECT id, record FROM lucid_changes WHERE ?1 IN ('', project) ORDER BY id DESC`, project)
	return slices.DeleteFunc(found, func(r Record) bool { return len(states) > 0 && !slices.Contains(states, r.State) }), err
}

// Diff returns a record's unified diff, which is kept for a discarded one too.
func (s *Service) Diff(id int64) (diff string, err error) {
	err = s.DB.Each(func(rows *sql.Rows) error { return rows.Scan(&diff) }, `SELECT diff FROM lucid_changes WHERE id = ?`, id)
	return diff, err
}

func (s *Service) query(statement string, args ...any) (found []Record, err error) {
	err = s.DB.Each(func(rows *sql.Rows) error {
		var id int64
		var text []byte
		var r Record
		if err := rows.Scan(&id, &text); err != nil {
			return err
		}
		if err := json.Unmarshal(text, &r); err != nil {
			return fmt.Errorf("read change %d: %w", id, err)
		}
		r.ID = id
		found = append(found, r)
		return nil
	}, statement, args...)
	return found, err
}

// add returns the record with a key, and stores r as that if there is none.
func (s *Service) add(key string, r Record) (Record, error) {
	r.Created, r.Updated = time.Now(), time.Now()
	text, err := json.Marshal(r)
	if err == nil {
		err = s.DB.Exec(store.Synced, `INSERT INTO lucid_changes (key, project, record)
			SELECT ?1, ?2, ?3 WHERE NOT EXISTS (SELECT 1 FROM lucid_changes WHERE key = ?1)`, key, r.Project, string(text))
	}
	if err != nil {
		return r, err
	}
	found, err := s.query(`SELECT id, record FROM lucid_changes WHERE key = ?`, key)
	if len(found) == 0 {
		return r, errors.Join(err, ErrNoRecord)
	}
	return found[0], err
}

// update changes a record as it is stored now. If change fails, it stays as it was.
func (s *Service) update(id int64, change func(*Record) error) (Record, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	r, err := s.Get(id)
	if err != nil {
		return r, err
	}
	if err := change(&r); err != nil {
		return r, err
	}
	r.Updated = time.Now()
	text, err := json.Marshal(r)
	if err != nil {
		return r, err
	}
	return r, s.DB.Exec(store.Synced, `UPDATE lucid_changes SET record = ? WHERE id = ?`, string(text), id)
}
