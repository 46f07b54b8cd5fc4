package proposal

import (
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/oa/oa/agent/team/worktree"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/store"
)

// Tables hold the proposals. A key names the step that made one, so that a crash cannot make it twice.
var Tables = store.Tables{Part: "proposals", Steps: []string{`
CREATE TABLE dream_proposals (
	project TEXT NOT NULL,
	number  INTEGER NOT NULL,
	key     TEXT NOT NULL UNIQUE,
	record  TEXT NOT NULL,
	PRIMARY KEY (project, number)
) STRICT;`}}

// A Book holds the proposals of all projects.
type Book struct {
	db *store.DB
	// mu makes each change of the records and their files happen alone.
	mu sync.Mutex
}

// NewBook returns the book that db holds.
func NewBook(db *store.DB) *Book { return &Book{db: db} }

// List returns the proposals of a project, or with "" of all, newest first. With states, it returns only those. It reads no file.
func (b *Book) List(project string, states ...State) ([]Proposal, error) {
	found, err := b.query(`SELECT record FROM dream_proposals WHERE ?1 IN ('', project) ORDER BY rowid DESC`, project)
	return slices.DeleteFunc(found, func(p Proposal) bool { return len(states) > 0 && !slices.Contains(states, p.State) }), err
}

// Find returns the proposal that a word names: P3, 3, its file or its Source.
func (b *Book) Find(project, word string) (Proposal, error) {
	all, err := b.List(project)
	if err != nil {
		return Proposal{}, err
	}
	for _, p := range all {
		if strings.EqualFold(word, p.Name()) || "P"+word == p.Name() || word == p.File || word == p.Source() {
			return p, nil
		}
	}
	return Proposal{}, feature.Usagef("this project has no proposal or change %q; `/dream review` lists them", word)
}

// Text returns a proposal's Markdown with the owner's edits, or as it was written if its file cannot be read.
func (b *Book) Text(p Proposal) string {
	const most = 64 << 10
	if dir, err := openFolder(p.Project, false); err == nil {
		defer dir.Close()
		if text, err := ReadRegular(dir, p.File, most); err == nil && strings.TrimSpace(text) != "" {
			return strings.ToValidUTF8(text, "")
		}
	}
	return p.Markdown()
}

// Add numbers and stores an idea, and writes its file and its row. With a key that it has had, it returns that proposal.
func (b *Book) Add(key, project string, shift int64, idea Idea) (Proposal, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	dir, err := openFolder(project, true)
	if err != nil {
		return Proposal{}, err
	}
	defer dir.Close()
	found, err := b.query(`SELECT record FROM dream_proposals WHERE key = ?`, key)
	if err != nil {
		return Proposal{}, err
	}
	if len(found) > 0 {
		return found[0], b.sync(dir, project)
	}
	p := Proposal{Project: project, Shift: shift, Idea: idea, State: Open, Created: time.Now()}
	if p.Number, err = b.nextNumber(dir, project); err != nil {
		return p, err
	}
	p.File = fmt.Sprintf("%s-%s.md", p.Name(), worktree.Slug(p.Title))
	text, err := json.Marshal(p)
	if err == nil {
		err = b.db.Exec(store.Synced, `INSERT INTO dream_proposals VALUES (?, ?, ?, ?)`, project, p.Number, key, string(text))
	}
	if err != nil {
		return p, err
	}
	return p, b.sync(dir, project)
}

// nextNumber also passes the files that another home, or another worktree of the project, has left.
func (b *Book) nextNumber(dir *os.Root, project string) (int, error) {
	var last int
	err := b.db.Each(func(rows *sql.Rows) error { return rows.Scan(&last) }, `SELECT coalesce(max(number), 0) FROM dream_proposals WHERE project = ?`, project)
	entries, listErr := fs.ReadDir(dir.FS(), ".")
	for _, entry := range entries {
		var number int32
		if _, err := fmt.Sscanf(entry.Name(), "P%d-", &number); err == nil {
			last = max(last, int(number))
		}
	}
	return last + 1, errors.Join(err, listErr)
}

// Decide gives a proposal a state.
func (b *Book) Decide(p Proposal, state State, reason string) error {
	b.mu.Lock()
	p.State, p.Reason = state, reason
	err := b.save(p)
	b.mu.Unlock()
	if err != nil {
		return err
	}
	return b.Sync(p.Project)
}

// Sync takes in what the owner has decided in the folder, and brings the index up to date. It makes no folder.
func (b *Book) Sync(project string) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	dir, err := openFolder(project, false)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer dir.Close()
	return b.sync(dir, project)
}

// Earlier returns all that must not be proposed again: the project's proposals, and the rows of its index that this home has no record of.
func (b *Book) Earlier(project string) ([]Proposal, error) {
	all, err := b.List(project)
	dir, openErr := openFolder(project, false)
	if openErr != nil {
		return all, err
	}
	defer dir.Close()
	text, _ := ReadRegular(dir, IndexFile, maxFile)
	for line := range strings.Lines(text) {
		if r, ok := parseRow(line); ok && !slices.ContainsFunc(all, func(p Proposal) bool { return p.File == r.file }) {
			all = append(all, Proposal{Number: r.number, Project: project, Idea: Idea{Title: r.title}, State: r.state, File: r.file})
		}
	}
	return all, err
}

func (b *Book) save(p Proposal) error {
	text, err := json.Marshal(p)
	if err != nil {
		return err
	}
	return b.db.Exec(store.Synced, `UPDATE dream_proposals SET record = ? WHERE project = ? AND number = ?`, string(text), p.Project, p.Number)
}

func (b *Book) query(statement string, args ...any) (found []Proposal, err error) {
	err = b.db.Each(func(rows *sql.Rows) error {
		var text []byte
		var p Proposal
		if err := rows.Scan(&text); err != nil {
			return err
		}
		if err := json.Unmarshal(text, &p); err != nil {
			return fmt.Errorf("read a proposal: %w", err)
		}
		found = append(found, p)
		return nil
	}, statement, args...)
	return found, err
}
