package memory

import (
	"database/sql"
	"io"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/oa/oa/agent"
	"github.com/oa/oa/agent/recall"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/project"
	"github.com/oa/oa/internal/store"
)

// A tracer notes the facts and instruction files that change while a conversation is exposed to untrusted text, by whichever
// tool or command. A conversation that is given one is exposed in turn, until the owner's own edit changes its digest.
type tracer struct {
	*Bank
	agent.Occasion
	folders []*folder
	// known holds the digest of each path as it was last seen. It is nil while no call could bring untrusted text.
	known map[string]string
	// since is when known was first taken.
	since time.Time
}

func (t *tracer) observe(e agent.Event) {
	source := t.Exposure.Source()
	switch {
	case e.Type == agent.EventToolCall && (source == "" || t.known == nil):
		// These two can save a stranger's text in the very call that first exposes the conversation.
		if t.known = nil; source != "" || e.Name == "shell" || e.Name == "browser_action" {
			t.known, t.since = t.digests(), time.Now()
		}
	case (e.Type == agent.EventToolResult || e.Type == agent.EventDone) && source != "" && t.known != nil:
		now := t.digests()
		// The instructions of a folder below count once oa is started there.
		changed, err := t.history.ChangedSince(t.Caller.Session, t.since)
		logError(err)
		addInstructions(now, changed)
		for path, sum := range now {
			if t.known[path] != sum {
				logError(t.host.DB.Exec(store.Synced, `INSERT OR IGNORE INTO exposed_texts VALUES (?, ?)`, sum, source))
			}
		}
		t.known = now
	}
}

// digests goes by path, since a fact's name is a part of what it says.
func (t *tracer) digests() map[string]string {
	sums := instructionDigests(t.Caller.Project)
	for _, f := range t.folders {
		documents, _ := t.files.scan(f)
		for _, d := range documents {
			sums[f.path(d.name)] = d.digest
		}
	}
	return sums
}

// instructionDigests maps the path of each instruction file, from the working folder upwards, to its digest.
func instructionDigests(p project.Project) map[string]string {
	var paths []string
	for dir, below := p.Dir, ""; dir != below; dir, below = filepath.Dir(dir), dir {
		for _, name := range project.InstructionNames() {
			paths = append(paths, filepath.Join(dir, name))
		}
	}
	sums := map[string]string{}
	addInstructions(sums, paths)
	return sums
}

// addInstructions passes over an empty file, whose mark would fall on every other.
func addInstructions(sums map[string]string, paths []string) {
	const largest = 1 << 20
	for _, path := range paths {
		if sums[path] != "" || !project.IsInstructionFile(path) {
			continue
		}
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && info.Size() > 0 {
			sums[path] = digest(readStart(path, largest))
		}
	}
}

func readStart(path string, size int64) []byte {
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	data, _ := io.ReadAll(io.LimitReader(file, size))
	return data
}

// taint returns the source to name for a text that was written under exposure, or "".
func (b *Bank) taint(name, sum string) (source string) {
	err := b.host.DB.Each(func(rows *sql.Rows) error { return rows.Scan(&source) }, `SELECT source FROM exposed_texts WHERE digest = ?`, sum)
	if logError(err); source == "" {
		return ""
	}
	return name + ", written after reading " + source
}

func (b *Bank) exposeToInstructions(o agent.Occasion) {
	for path, sum := range instructionDigests(o.Caller.Project) {
		o.Exposure.Expose(b.taint(filepath.Base(path), sum))
	}
}

func (b *Bank) taintOf(facts []fact) string {
	for _, f := range facts {
		if source := b.taint("the memory "+f.topic(), f.digest); source != "" && f.folder.scope != Chat {
			return source
		}
	}
	return ""
}

// unmarked returns the facts whose topics can be listed without exposing a conversation.
func (b *Bank) unmarked(l *library) *library {
	marked := map[string]bool{}
	logError(b.host.DB.Each(func(rows *sql.Rows) error {
		var sum string
		err := rows.Scan(&sum)
		marked[sum] = true
		return err
	}, `SELECT digest FROM exposed_texts`))
	return &library{facts: slices.DeleteFunc(slices.Clone(l.facts), func(f fact) bool { return marked[f.digest] && f.folder.scope != Chat }), faults: l.faults}
}

// missing is library.missing for a model.
func (b *Bank) missing(l *library, topic string) error {
	listed := b.unmarked(l)
	if len(listed.facts) == 0 && len(l.facts) > 0 && l.unreadable(topic) == nil {
		return feature.Usagef("there is no memory %q; search for its words", topic)
	}
	return listed.missing(topic)
}

// taintAt returns the source to name for the fact that lay at a path before a change.
func (b *Bank) taintAt(before *library, path string) string {
	return b.taintOf(slices.DeleteFunc(slices.Clone(before.facts), func(f fact) bool { return f.path() != path }))
}

// sourceOf names untrusted text that passages of the history may repeat.
func (b *Bank) sourceOf(hits []recall.Hit) (string, error) {
	for _, hit := range hits {
		if source, err := b.history.ExposedTo(hit.Session); source != "" || err != nil {
			return source, err
		}
	}
	return "", nil
}
