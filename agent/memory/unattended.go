package memory

import (
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/oa/oa/agent/history"
	"github.com/oa/oa/agent/policy"
	"github.com/oa/oa/internal/atomicfile"
	"github.com/oa/oa/internal/config/statefile"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/store"
)

// changesTable is the journal of what unattended work did to a project's facts.
const changesTable = `
-- was is the file as it was, and digest stands for what it became. Each is NULL or '' for no file.
-- owners is set when the new text stands for notes of the owner's.
CREATE TABLE memory_changes (
	id     INTEGER PRIMARY KEY,
	folder TEXT NOT NULL,
	name   TEXT NOT NULL,
	source TEXT NOT NULL,
	was    BLOB,
	digest TEXT NOT NULL,
	owners INTEGER NOT NULL
) STRICT;
CREATE INDEX memory_changes_by_folder ON memory_changes (folder, source)`

// maxChanges bounds what one source's model may do to the memory with its tools.
const maxChanges = 20

// An authorship says which unattended work wrote a fact as it now is. It is zero for the owner and their conversations.
type authorship struct {
	source string
	owners bool
}

// mayGo reports whether a model that nobody watches may replace or forget the fact.
func (a authorship) mayGo() bool { return a.source != "" && !a.owners }

// credit is what follows the date wherever a fact is shown.
func (a authorship) credit() string {
	if a.source == "" {
		return ""
	}
	return ", written unattended by " + a.source
}

// authors is keyed by a file's name and digest, so the owner's own edit makes a fact theirs.
func (b *Bank) authors(f *folder) (map[[2]string]authorship, error) {
	authors := map[[2]string]authorship{}
	return authors, b.host.DB.Each(func(rows *sql.Rows) error {
		var key [2]string
		var a authorship
		err := rows.Scan(&key[0], &key[1], &a.source, &a.owners)
		authors[key] = a
		return err
	}, `SELECT name, digest, source, owners FROM memory_changes WHERE folder = ? ORDER BY id`, f.dir)
}

// A Note is a fact of a project, as unattended work meets it.
type Note struct {
	Topic, Text string
	Changed     time.Time
	// Source names the unattended work that wrote it, or is "".
	Source string
}

// Notes returns a project's facts, but for those that were written after untrusted text.
func (b *Bank) Notes(root string) (notes []Note, _ error) {
	l, err := b.load(projectFolder(root))
	if err != nil {
		return nil, err
	}
	for _, f := range b.unmarked(l).facts {
		notes = append(notes, Note{f.topic(), f.body, f.modified, f.source})
	}
	return notes, nil
}

// A Merger is one change by unattended work: Into takes the place of the facts with Topics, if there are any.
type Merger struct {
	Topics []string
	Into   Note
	// Untrusted names a stranger's text that the work has read.
	Untrusted string
}

// Merge makes a change in a way that Undo can take back. Into is numbered if another fact has its topic, and is left out if one says the same.
func (b *Bank) Merge(root string, m Merger) error {
	_, err := b.merge(projectFolder(root), m, func(l *library) (merged []fact, _ error) {
		for _, topic := range m.Topics {
			found := l.named(topic)
			if len(found) == 0 {
				return nil, l.missing(topic)
			}
			if !slices.Contains(merged, found[0]) {
				merged = append(merged, found[0])
			}
		}
		return merged, nil
	})
	return err
}

func (b *Bank) merge(f *folder, m Merger, choose func(*library) ([]fact, error)) (written Fact, err error) {
	content, err := checkFact(m.Into.Topic, m.Into.Text)
	if err != nil {
		return written, err
	}
	if m.Into.Source == "" {
		return written, errors.New("an unattended change to the memory has to name its source")
	}
	if err := f.create(); err != nil {
		return written, err
	}
	err = f.locked(func() error {
		l, err := b.load(f)
		if err != nil {
			return err
		}
		merged, err := choose(l)
		if err != nil {
			return err
		}
		rest := &library{facts: slices.DeleteFunc(l.facts, func(f fact) bool { return slices.Contains(merged, f) }), faults: l.faults}
		if at := slices.IndexFunc(rest.facts, func(f fact) bool { return f.body == content }); at >= 0 && len(merged) == 0 {
			written = rest.facts[at].public()
			return nil
		}
		author := authorship{m.Into.Source, slices.ContainsFunc(merged, func(f fact) bool { return !f.mayGo() })}
		name, old := rest.freeName(f, m.Into.Topic, merged)
		data := []byte(old.front + content + "\n")
		if m.Untrusted != "" {
			if err := b.host.DB.Exec(store.Synced, `INSERT OR IGNORE INTO exposed_texts VALUES (?, ?)`, digest(data), m.Untrusted); err != nil {
				return err
			}
		}
		// The new fact comes first, so that a crash leaves one too many and never one too few.
		written, err = Fact{Topic: topicOf(name), Scope: f.scope, Path: f.path(name), Content: content}, b.change(f, name, old.digest, data, author)
		for _, gone := range merged {
			if err == nil && gone.name != name {
				err = b.change(f, gone.name, gone.digest, nil, author)
			}
		}
		return err
	})
	return written, err
}

// freeName returns the file for a topic that none of l's facts has, and the merged fact that lies there, if one does.
func (l *library) freeName(f *folder, topic string, merged []fact) (name string, old *document) {
	for place, number := topic, 2; ; place, number = fmt.Sprintf("%s-%d", topic, number), number+1 {
		if same := (&library{facts: merged}).named(place); len(same) > 0 {
			return same[0].name, same[0].document
		}
		// An error other than a missing file is left for the write to report.
		if _, err := os.Lstat(f.path(fileName(place))); err != nil && len(l.named(place)) == 0 {
			return fileName(place), new(document)
		}
	}
}

// current returns a file with its digest, which is "" if there is no such file.
func (f *folder) current(name string) (data []byte, sum string, err error) {
	if _, err := os.Lstat(f.path(name)); errors.Is(err, fs.ErrNotExist) {
		return nil, "", nil
	}
	if resolved, err := f.realPath(name); err != nil || resolved != f.path(name) {
		return nil, "", fault{f, name, errLink}
	}
	data, err = statefile.Read(f.path(name))
	return data, digest(data), err
}

// put removes the file if data is nil.
func (f *folder) put(name string, data []byte) error {
	if data == nil {
		return os.Remove(f.path(name))
	}
	return atomicfile.Write(f.path(name), data, 0o600)
}

// change records a file as it is, and only then replaces or removes it. It needs the folder's lock.
func (b *Bank) change(f *folder, name, expected string, data []byte, by authorship) error {
	was, sum, err := f.current(name)
	if err != nil || sum != expected {
		return errors.Join(fmt.Errorf("%s has just been changed, so it was left alone", f.path(name)), err)
	}
	if sum = ""; data != nil {
		sum = digest(data)
	}
	err = b.host.DB.Exec(store.Synced, `INSERT INTO memory_changes (folder, name, source, was, digest, owners) VALUES (?, ?, ?, ?, ?, ?)`,
		f.dir, name, by.source, was, sum, by.owners)
	if err != nil {
		return err
	}
	return f.put(name, data)
}

// Undo takes back what a source did to a project's facts, and returns their topics. A file that has changed since is left as it is.
func (b *Bank) Undo(root, source string) (topics []string, err error) {
	type change struct {
		id           int64
		name, digest string
		was          []byte
	}
	var changes []change
	f := projectFolder(root)
	err = b.host.DB.Each(func(rows *sql.Rows) error {
		var c change
		err := rows.Scan(&c.id, &c.name, &c.digest, &c.was)
		changes = append(changes, c)
		return err
	}, `SELECT id, name, digest, was FROM memory_changes WHERE folder = ? AND source = ? ORDER BY id DESC`, f.dir, source)
	if err != nil || len(changes) == 0 {
		return nil, err
	}
	if err := f.create(); err != nil {
		return nil, err
	}
	err = f.locked(func() error {
		for _, c := range changes {
			// Its record stays, since undoing the later change makes this one undoable again.
			if _, sum, err := f.current(c.name); err != nil || sum != c.digest {
				continue
			}
			if len(c.was) == 0 {
				c.was = nil
			}
			if err := f.put(c.name, c.was); err != nil {
				return err
			}
			topics = append(topics, topicOf(c.name))
			if err := b.host.DB.Exec(store.Synced, `DELETE FROM memory_changes WHERE id = ?`, c.id); err != nil {
				return err
			}
		}
		return nil
	})
	slices.Sort(topics)
	return slices.Compact(topics), err
}

func (b *Bank) undoCommand(root, source string) (string, error) {
	topics, err := b.Undo(root, source)
	if err == nil && len(topics) == 0 {
		return "", feature.Usagef("no change by %q can be taken back here; /memory names the source of each fact that was written unattended", source)
	}
	return "Taken back: " + strings.Join(topics, ", ") + ".", err
}

func (b *Bank) mayChange(v visit) error {
	if len(v.folders) == 0 {
		return errors.New("unattended work is not allowed to use the owner's memory; leave scope out")
	}
	var made int
	err := b.host.DB.Each(func(rows *sql.Rows) error { return rows.Scan(&made) },
		`SELECT count(*) FROM memory_changes WHERE folder = ? AND source = ?`, v.folders[0].dir, v.source)
	if err == nil && made >= maxChanges {
		return fmt.Errorf("this work has changed the memory %d times, and is not allowed more", made)
	}
	return err
}

// rememberUnattended is memory_write for a model that nobody watches. It replaces only what such a model wrote.
func (b *Bank) rememberUnattended(v visit, topic, content string) (Fact, error) {
	if err := b.mayChange(v); err != nil {
		return Fact{}, err
	}
	return b.merge(v.folders[0], Merger{Into: Note{Topic: topic, Text: content, Source: v.source}}, func(l *library) ([]fact, error) {
		return slices.DeleteFunc(l.named(topic), func(f fact) bool { return !f.mayGo() }), nil
	})
}

func (b *Bank) forgetUnattended(v visit, l *library, topic string) (Fact, error) {
	if err := b.mayChange(v); err != nil {
		return Fact{}, err
	}
	found := l.named(topic)
	if len(found) == 0 {
		return Fact{}, b.missing(l, topic)
	}
	f := found[0]
	if !f.mayGo() {
		return Fact{}, fmt.Errorf("%s is the owner's note, and unattended work is not allowed to forget it", f.topic())
	}
	return f.public(), f.folder.locked(func() error { return b.change(f.folder, f.name, f.digest, nil, authorship{source: v.source}) })
}

// A Talk is a conversation of the owner's, with its last message and how that ended.
type Talk struct {
	history.Session
	Summary string
}

// Talks returns a project's newest that have ended and went on after a time, oldest first.
func (b *Bank) Talks(root string, after time.Time, redact func(string) string) (talks []Talk, _ error) {
	const most = 50
	sessions, err := b.history.List(root, most)
	for _, session := range slices.Backward(sessions) {
		if !session.Updated.After(after) || session.Status == history.Running || policy.Origin(session.Origin).Lesser() {
			continue
		}
		s, stateErr := b.stateOf(session.ID, redact)
		exposed, exposedErr := b.history.ExposedTo(session.ID)
		if err := errors.Join(stateErr, exposedErr); err != nil {
			return nil, err
		}
		if exposed != "" {
			// The answer may repeat a stranger's orders.
			s.Outcome = ""
		}
		changed := s.Files
		s.Status, s.Files = session.Status, nil
		s.addFiles(root, changed)
		talks = append(talks, Talk{session, strings.Join(s.fields(fieldBytes), "\n")})
	}
	return talks, err
}
