package recall

import (
	"context"
	"database/sql"
	"encoding/json"
	"slices"
	"strings"

	"github.com/oa/oa/agent/history"
	"github.com/oa/oa/agent/recall/words"
	"github.com/oa/oa/internal/store"
	"github.com/oa/oa/models/chat"
)

// Tables is the index's share of the store. It holds no text of its own.
var Tables = store.Tables{Part: "recall", Steps: []string{`
-- The tokens come from package words, and the ascii tokenizer only parts them at the spaces.
CREATE VIRTUAL TABLE recall_index USING fts5 (tokens, content = '', columnsize = 0, tokenize = 'ascii');

CREATE TABLE recall_passages (
	id     INTEGER PRIMARY KEY,
	source INTEGER NOT NULL,
	part   INTEGER NOT NULL,
	page   INTEGER NOT NULL,
	start  INTEGER NOT NULL,
	size   INTEGER NOT NULL,
	line   INTEGER NOT NULL
) STRICT;

-- When an archived text was cut, and whose output it is.
CREATE TABLE recall_cuts (
	archive INTEGER PRIMARY KEY,
	time    INTEGER NOT NULL,
	tool    TEXT NOT NULL
) STRICT;

-- The newest entry and archived text that are indexed in full.
CREATE TABLE recall_progress (entry INTEGER NOT NULL, archive INTEGER NOT NULL) STRICT;
INSERT INTO recall_progress VALUES (0, 0);
`, `
-- With one index for all shelves, the search of each read past the others' passages.
-- A prefix of three letters has too many words to merge while a search waits.
DROP TABLE recall_index;
CREATE VIRTUAL TABLE recall_talk USING fts5 (tokens, content = '', columnsize = 0, tokenize = 'ascii', prefix = 3);
CREATE VIRTUAL TABLE recall_tools USING fts5 (tokens, content = '', columnsize = 0, tokenize = 'ascii', prefix = 3);
CREATE VIRTUAL TABLE recall_archives USING fts5 (tokens, content = '', columnsize = 0, tokenize = 'ascii', prefix = 3);
DELETE FROM recall_passages;
UPDATE recall_progress SET entry = 0, archive = 0;
`, `CREATE INDEX recall_passages_by_source ON recall_passages (source)`}}

// An Index searches the history. It is safe for concurrent use.
type Index struct {
	db      *store.DB
	history *history.Store
	// updating is a lock that a waiting search can give up on. It guards echoed.
	updating chan struct{}
	// echoed holds, by conversation, the calls whose results are still to come and are not to be indexed.
	echoed map[[2]string]bool
}

// New returns the index in a store that has Tables. It reads nothing yet.
func New(db *store.DB) *Index {
	return &Index{db: db, history: history.Over(db), updating: make(chan struct{}, 1), echoed: map[[2]string]bool{}}
}

// batchBytes is how much text one transaction indexes, which bounds the wait of other writers.
const batchBytes = 128 << 10

// A batch gathers passages for one transaction.
type batch struct {
	db *store.DB
	// entry and archive are the progress that the batch completes. A text that a crash
	// leaves half indexed is indexed again, and a search drops the repeats.
	entry, archive int64
	passages       []shelved
	cuts           []history.Record
	size           int
}

// A shelved is a passage on its way into the index.
type shelved struct {
	passage
	on     shelf
	tokens string
}

// Update indexes what has been stored since the last time, and reports whether there was anything.
func (x *Index) Update(ctx context.Context) (bool, error) {
	select {
	case x.updating <- struct{}{}:
		defer func() { <-x.updating }()
	case <-ctx.Done():
		return false, ctx.Err()
	}
	b := &batch{db: x.db}
	err := x.db.Each(func(rows *sql.Rows) error { return rows.Scan(&b.entry, &b.archive) }, `SELECT entry, archive FROM recall_progress`)
	if err != nil {
		return false, err
	}
	entry, archive := b.entry, b.archive
	if err = x.addEntries(ctx, b); err == nil {
		err = x.addArchives(ctx, b)
	}
	if err != nil || b.entry == entry && b.archive == archive {
		return false, err
	}
	return true, b.flush(ctx)
}

func (x *Index) addEntries(ctx context.Context, b *batch) error {
	for {
		records, err := x.history.RecordsAfter(b.entry, batchBytes)
		if err != nil || len(records) == 0 {
			return err
		}
		for _, r := range records {
			if err := x.addEntry(ctx, b, r); err != nil {
				return err
			}
			b.entry = r.ID
		}
	}
}

func (x *Index) addEntry(ctx context.Context, b *batch, r history.Record) error {
	on := talk
	switch answered := [2]string{r.Session, r.CallID}; {
	case r.Kind == history.Note:
		// oa's own notes repeat memories and instructions.
		return nil
	case r.Kind == history.Result && x.echoed[answered]:
		delete(x.echoed, answered)
		return nil
	case r.Kind == history.Result:
		on = tools
	}
	if r.CutFrom() != 0 {
		b.cuts = append(b.cuts, r)
	}
	err := b.add(ctx, on, r.Project, r.ID, 0, r.Text)
	for i, call := range r.Calls {
		if echoes(call) {
			x.echoed[[2]string{r.Session, call.ID}] = true
		} else if err == nil {
			err = b.add(ctx, tools, r.Project, r.ID, i+1, partText(r.Entry, i+1))
		}
	}
	return err
}

// echoes tells a call that only repeats what is stored elsewhere. Indexed, each search would find the last.
func echoes(call chat.Call) bool {
	if call.Name == "use_tool" {
		var inner struct{ Name string }
		_ = json.Unmarshal([]byte(call.Args), &inner)
		call.Name = inner.Name
	}
	return strings.HasPrefix(call.Name, "memory_") || call.Name == "memex_retrieve" || call.Name == "task_complete" || call.Name == "explore_tools"
}

func (x *Index) addArchives(ctx context.Context, b *batch) error {
	for {
		a, err := x.history.ArchivedAfter(b.archive)
		if err != nil || a.ID == 0 {
			return err
		}
		if err := b.add(ctx, archives, projectOf(a), a.ID, 0, a.Text); err != nil {
			return err
		}
		b.archive = a.ID
	}
}

func (b *batch) add(ctx context.Context, on shelf, project string, source int64, part int, text string) error {
	mark := projectToken(project)
	for p := range passages(source, part, text) {
		// A short message costs a row too.
		const rowCost = 128
		if p.page == 0 && b.size >= batchBytes || b.size >= 2*batchBytes {
			if err := b.flush(ctx); err != nil {
				return err
			}
		}
		tokens := tokensOf(mark, text[p.start:p.start+p.size])
		b.passages, b.size = append(b.passages, shelved{p, on, tokens}), b.size+p.size+rowCost
	}
	return nil
}

// tokensOf must give the same when a passage is forgotten as when it was added, so a change needs a migration that indexes anew.
func tokensOf(mark, text string) string {
	stream := words.Read(text)
	return mark + string(stream) + strings.Join(words.CommonPairs(stream), " ")
}

func (b *batch) flush(ctx context.Context) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	err := b.db.Write(store.Committed, b.write)
	b.passages, b.cuts, b.size = nil, nil, 0
	return err
}

func (b *batch) write(tx *sql.Tx) error {
	addPassage, err := tx.Prepare(`INSERT INTO recall_passages (source, part, page, start, size, line) VALUES (?, ?, ?, ?, ?, ?)`)
	if err != nil {
		return err
	}
	defer addPassage.Close()
	for i, p := range b.passages {
		added, err := addPassage.Exec(p.source, p.part, p.page, p.start, p.size, p.line)
		if err == nil {
			b.passages[i].id, err = added.LastInsertId()
		}
		if err != nil {
			return err
		}
	}
	for _, on := range shelves {
		if err := b.shelve(tx, on.shelf); err != nil {
			return err
		}
	}
	for _, r := range b.cuts {
		// A later output may quote the note of an earlier one.
		if _, err := tx.Exec(`INSERT OR IGNORE INTO recall_cuts VALUES (?, ?, ?)`, r.CutFrom(), r.Time.UnixMilli(), r.CallName); err != nil {
			return err
		}
	}
	_, err = tx.Exec(`UPDATE recall_progress SET entry = ?, archive = ?`, b.entry, b.archive)
	return err
}

func (b *batch) shelve(tx *sql.Tx, on shelf) error {
	if !slices.ContainsFunc(b.passages, func(p shelved) bool { return p.on == on }) {
		return nil
	}
	add, err := tx.Prepare(`INSERT INTO ` + string(on) + ` (rowid, tokens) VALUES (?, ?)`)
	if err != nil {
		return err
	}
	defer add.Close()
	for _, p := range b.passages {
		if p.on != on {
			continue
		}
		if _, err := add.Exec(p.id, p.tokens); err != nil {
			return err
		}
	}
	return nil
}
