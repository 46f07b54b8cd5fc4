package memory

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/oa/oa/agent/policy"
	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/doctor"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/project"
	"github.com/oa/oa/internal/store"
	"github.com/oa/oa/internal/suggest"
)

// foldersFor returns the folders that a memory right opens. New facts go to the first.
func foldersFor(c *feature.Caller, right policy.Right, session string) []*folder {
	switch right {
	case policy.Yes:
		return ownFolders(c)
	case policy.ThatChat:
		return []*folder{chatFolder(c.Home, cmp.Or(c.Chat, session))}
	}
	return nil
}

func ownFolders(c *feature.Caller) []*folder {
	return []*folder{projectFolder(c.Project.Root), ownerFolder(c.Home)}
}

// A library is the facts of some folders, as they are now.
type library struct {
	facts  []fact
	faults []fault
}

var errUntrusted = errors.New("its project is not trusted")

func (b *Bank) load(folders ...*folder) (*library, error) {
	l := new(library)
	for _, f := range folders {
		documents, faults := b.files.scan(f)
		if l.faults = append(l.faults, faults...); len(documents) == 0 {
			continue
		}
		records, err := b.records(f)
		if err != nil {
			return nil, err
		}
		authors, err := b.authors(f)
		if err != nil {
			return nil, err
		}
		trusted, err := f.trusted(b.host.Home)
		if err != nil {
			return nil, err
		}
		for _, d := range documents {
			switch r := records[d.name]; {
			case !trusted && r.written != d.digest:
				l.faults = append(l.faults, fault{f, d.name, errUntrusted})
			case d.body != "":
				l.facts = append(l.facts, fact{d, f, r.uses, time.UnixMilli(r.used), authors[[2]string{d.name, d.digest}]})
			}
		}
		if _, err := os.Lstat(f.path(ignoreName)); err != nil && f.scope == Project && trusted {
			// The folder was made by hand. If it cannot be written, its facts still count.
			_, _ = project.StateDir(f.root, folderName)
		}
	}
	return l, nil
}

func (f *folder) trusted(home config.Home) (bool, error) {
	if f.scope != Project {
		return true, nil
	}
	return project.NewTrust(home).Trusted(f.root)
}

// A record is what the store knows of a file.
type record struct {
	uses    int
	used    int64
	written string
}

func (b *Bank) records(f *folder) (map[string]record, error) {
	records := map[string]record{}
	return records, b.host.DB.Each(func(rows *sql.Rows) error {
		var name string
		var r record
		err := rows.Scan(&name, &r.uses, &r.used, &r.written)
		records[name] = r
		return err
	}, `SELECT name, uses, used, written FROM memory_files WHERE folder = ?`, f.dir)
}

// countUse notes that the model was given facts that it had a use for.
func (b *Bank) countUse(facts ...fact) {
	for _, f := range facts {
		logError(b.host.DB.Exec(store.Committed, `INSERT INTO memory_files (folder, name, uses, used) VALUES (?1, ?2, 1, ?3)
			ON CONFLICT DO UPDATE SET uses = uses + 1, used = ?3`, f.folder.dir, f.name, time.Now().UnixMilli()))
	}
}

func (f fact) path() string { return f.folder.path(f.name) }

// within returns the part of one scope, or with "" all. A chat has no other scope to choose.
func (l *library) within(scope Scope) *library {
	outside := func(f *folder) bool { return scope != "" && f.scope != scope && f.scope != Chat }
	return &library{
		facts:  slices.DeleteFunc(slices.Clone(l.facts), func(f fact) bool { return outside(f.folder) }),
		faults: slices.DeleteFunc(slices.Clone(l.faults), func(f fault) bool { return outside(f.folder) }),
	}
}

// named returns the facts with a topic. Where a folder has several that differ only in spelling, the exact one wins.
func (l *library) named(topic string) []fact {
	wanted := slug(topic)
	found := slices.DeleteFunc(slices.Clone(l.facts), func(f fact) bool {
		// A topic of punctuation alone has no slug, and has to be spelt as it is.
		return slug(f.topic()) != wanted || wanted == "" && f.topic() != topic
	})
	return slices.DeleteFunc(slices.Clone(found), func(f fact) bool {
		return f.topic() != topic && slices.ContainsFunc(found, func(other fact) bool { return other.folder == f.folder && other.topic() == topic })
	})
}

// unreadable returns why the file of a topic cannot be read, or nil.
func (l *library) unreadable(topic string) error {
	for _, f := range l.faults {
		if f.name == "." || slug(topicOf(f.name)) == slug(topic) {
			return f
		}
	}
	return nil
}

// missing explains that no fact has a topic.
func (l *library) missing(topic string) error {
	if err := l.unreadable(topic); err != nil {
		return err
	}
	if len(l.facts) == 0 {
		return feature.Usagef("there is no memory %q: nothing is remembered yet", topic)
	}
	const shown = 5
	near := topics(l.rank(topic, time.Now()))
	if len(near) == 0 {
		nearest, _ := suggest.Nearest(slug(topic), topics(l.facts))
		near = []string{nearest}
	}
	return feature.Usagef("there is no memory %q; the nearest: %s", topic, strings.Join(near[:min(len(near), shown)], ", "))
}

func topics(facts []fact) []string {
	names := make([]string, len(facts))
	for i, f := range facts {
		names[i] = f.topic()
	}
	return names
}

// notices reports the first few faults.
func (l *library) notices() []string {
	const shown = 5
	var notices []string
	for _, f := range l.faults[:min(len(l.faults), shown)] {
		notices = append(notices, f.Error()+".")
	}
	if rest := len(l.faults) - shown; rest > 0 {
		notices = append(notices, fmt.Sprintf("%d more files are left out.", rest))
	}
	return notices
}

func check(_ context.Context, c *feature.Caller) (findings []doctor.Finding) {
	for _, f := range ownFolders(c) {
		_, faults := f.scan(nil)
		for _, fault := range faults {
			findings = append(findings, doctor.Finding{Name: "memory", Level: doctor.Warn, Detail: fault.what(), Repair: faultRepair})
		}
	}
	return findings
}
