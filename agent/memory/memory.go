// Package memory keeps facts between conversations, one to a Markdown file, and
// the summaries of a project's last tasks.
//
// The files are the truth: they are looked at afresh for each use, and reading
// never changes one. How often each is used is kept in the store.
package memory

import (
	"context"
	"log"
	"sync"
	"time"

	"github.com/oa/oa/agent/history"
	"github.com/oa/oa/agent/recall"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/store"
)

var tables = store.Tables{Part: "memory", Steps: []string{`
-- written is the digest of what oa itself last wrote to the file.
CREATE TABLE memory_files (
	folder  TEXT NOT NULL,
	name    TEXT NOT NULL,
	uses    INTEGER NOT NULL DEFAULT 0,
	used    INTEGER NOT NULL DEFAULT 0,
	written TEXT NOT NULL DEFAULT '',
	PRIMARY KEY (folder, name)
) STRICT, WITHOUT ROWID;

CREATE TABLE task_summaries (
	id       INTEGER PRIMARY KEY,
	project  TEXT NOT NULL,
	session  TEXT NOT NULL,
	saved    INTEGER NOT NULL,
	restored INTEGER NOT NULL DEFAULT 0,
	body     TEXT NOT NULL
) STRICT;
CREATE INDEX task_summaries_by_project ON task_summaries (project);
`, `CREATE TABLE exposed_texts (digest TEXT PRIMARY KEY, source TEXT NOT NULL) STRICT, WITHOUT ROWID`, changesTable}}

// A Bank is the feature's state in a daemon.
type Bank struct {
	host    feature.Host
	history *history.Store
	index   *recall.Index
	files   fileCache
	signals signals

	// ctx ends the background work, which begins under mu so that none begins after close.
	ctx        context.Context
	cancel     context.CancelFunc
	mu         sync.Mutex
	background sync.WaitGroup
	indexing   *time.Timer
}

// Feature returns its place in oa.
func (b *Bank) Feature() feature.Feature {
	return feature.Feature{
		Name: "memory", Tables: []store.Tables{tables, recall.Tables},
		Commands: []feature.Command{b.memoryCommand(), b.recallCommand(), b.contextCommand()},
		Check:    check, Start: b.start,
	}
}

// indexAfter lets a script's next task go first. A search does not wait for it.
const indexAfter = time.Second

func (b *Bank) start(host feature.Host) (feature.Parts, error) {
	b.host, b.history, b.index = host, history.Over(host.DB), recall.New(host.DB)
	b.ctx, b.cancel = context.WithCancel(context.Background())
	// The last daemon may have left some of the history unindexed.
	b.indexing = time.AfterFunc(indexAfter, func() { b.inBackground(b.updateIndex) })
	return feature.Parts{Tools: b.tools(), Rest: b.rest, Close: b.close}, nil
}

func (b *Bank) inBackground(work func()) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.ctx.Err() == nil {
		b.background.Go(work)
	}
}

func (b *Bank) updateIndex() {
	began := time.Now()
	if _, err := b.index.Update(b.ctx); b.ctx.Err() == nil {
		logError(err)
	}
	if time.Since(began) > indexAfter/2 {
		// The daemon may have rested meanwhile, and has to again.
		b.host.Changed()
	}
}

func (b *Bank) rest() {
	b.files.clear()
	logError(b.host.DB.Shrink())
}

func (b *Bank) close() {
	b.indexing.Stop()
	b.mu.Lock()
	b.cancel()
	b.mu.Unlock()
	b.background.Wait()
}

// logError is for the work that no turn should fail over.
func logError(err error) {
	if err != nil {
		log.Print("memory: ", err)
	}
}
