package memory

import (
	"database/sql"
	"io"
	"os"
	"path/filepath"

	"github.com/oa/oa/agent"
	"github.com/oa/oa/agent/recall"
	"github.com/oa/oa/internal/project"
	"github.com/oa/oa/internal/store"
)

// A tracer notes the facts and instruction files that change while a conversation is exposed to untrusted text, by whichever
// tool or command. A conversation that is given one is exposed in turn, until the owner's own edit changes its digest.
type tracer struct {
	*Bank
	agent.Occasion
	folders []*folder
	// known holds the digests that were there before, and is nil until the conversation is exposed.
	known map[string]bool
}

func (t *tracer) observe(e agent.Event) {
	source := t.Exposure.Source()
	switch {
	case source == "":
	case e.Type == agent.EventToolCall && t.known == nil:
		t.known = t.digests()
	case (e.Type == agent.EventToolResult || e.Type == agent.EventDone) && t.known != nil:
		for sum := range t.digests() {
			if !t.known[sum] {
				t.known[sum] = true
				logError(t.host.DB.Exec(store.Synced, `INSERT OR IGNORE INTO exposed_texts VALUES (?, ?)`, sum, source))
			}
		}
	}
}

func (t *tracer) digests() map[string]bool {
	sums := map[string]bool{}
	for _, sum := range instructionDigests(t.Caller.Project) {
		sums[sum] = true
	}
	for _, f := range t.folders {
		documents, _ := t.files.scan(f)
		for _, d := range documents {
			sums[d.digest] = true
		}
	}
	return sums
}

// instructionDigests maps the path of each instruction file, from the working folder up to the root, to its digest.
func instructionDigests(p project.Project) map[string]string {
	const largest = 1 << 20
	sums := map[string]string{}
	for dir := p.Dir; ; dir = filepath.Dir(dir) {
		for _, name := range project.InstructionNames() {
			path := filepath.Join(dir, name)
			if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
				sums[path] = digest(readStart(path, largest))
			}
		}
		if dir == p.Root || dir == filepath.Dir(dir) {
			return sums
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
		if source := b.taint("the memory "+f.topic(), f.digest); source != "" {
			return source
		}
	}
	return ""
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
