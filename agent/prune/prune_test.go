package prune_test

import (
	"database/sql"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/oa/oa/agent/history"
	"github.com/oa/oa/agent/prune"
	"github.com/oa/oa/agent/recall"
	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/retain"
	"github.com/oa/oa/internal/store"
	"github.com/oa/oa/models/chat"
)

type world struct {
	*testing.T
	path    string
	db      *store.DB
	history *history.Store
	index   *recall.Index
	busy    string
}

func newWorld(t *testing.T, tables ...store.Tables) *world {
	w := &world{T: t, path: filepath.Join(t.TempDir(), "state.db")}
	w.open(tables...)
	t.Cleanup(func() { w.must(w.db.Close()) })
	return w
}

func (w *world) open(tables ...store.Tables) {
	db, err := store.Open(w.path, append([]store.Tables{history.Tables, recall.Tables}, tables...)...)
	w.must(err)
	w.db, w.history, w.index = db, history.Over(db), recall.New(db)
}

func (w *world) must(err error) {
	if w.Helper(); err != nil {
		w.Fatal(err)
	}
}

// converse stores a conversation with one of everything. Its texts hold word with the suffixes said, ran and deep.
func (w *world) converse(word string, end history.Status) string {
	c := w.history.New("/p", "terminal")
	picture := []chat.Image{{MIME: "image/png", Data: []byte("pixels")}}
	w.must(c.BeginKeyed(word, &history.Entry{Kind: history.Said, Text: word + "said <é\x00>", Images: picture}, false))
	_, err := c.Receive()
	w.must(err)
	var filler strings.Builder
	for i := range 3000 {
		fmt.Fprintf(&filler, "line %s%d of the output\n", word, i)
	}
	clipped, err := w.history.Clip(c.ID, filler.String()+word+"deep\n"+filler.String(), 1000)
	w.must(errors.Join(err,
		c.Append(history.Entry{Kind: history.Reply, Text: "Running.", Calls: []chat.Call{{ID: "c", Name: "shell", Args: `{"command":"` + word + `ran"}`}}}),
		c.Begin("c", "shell"), c.Append(history.Entry{Kind: history.Result, CallID: "c", CallName: "shell", Text: clipped}),
		c.AppendAnswer(history.Entry{Kind: history.Reply, Text: "Done."}, "Done."), w.history.Log(c.Turn(), []byte("{}\n")), c.EndTurn(end)))
	_, err = w.index.Update(w.Context())
	w.must(err)
	return c.ID
}

// prune runs a round some days from now, with 30 days for each of kinds.
func (w *world) prune(later int, kinds ...string) string {
	w.Helper()
	flags := map[string]string{}
	for _, kind := range kinds {
		flags["retention."+kind] = "30"
	}
	settings, err := config.NewLoader(config.NewSchema(prune.Settings()...), config.Home{Dir: w.TempDir()}).Load(config.Input{Flags: flags})
	w.must(err)
	p := prune.Pruner{DB: w.db, Index: w.index, Forget: func(string) error { return nil }, WhileIdle: func(session string, change func() error) error {
		if session == w.busy {
			return nil
		}
		return change()
	}}
	deleted, err := p.Prune(w.Context(), retain.Round{Settings: settings, Now: time.Now().AddDate(0, 0, later)})
	w.must(errors.Join(err, w.db.Check()))
	return strings.Join(deleted, ", ")
}

func (w *world) finds(text string) bool {
	hits, _, err := w.index.Search(w.Context(), recall.Search{Text: text, Limit: 5, Redact: strings.Clone})
	w.must(err)
	return len(hits) > 0
}

func (w *world) number(query string) (n int) {
	w.must(w.db.Each(func(rows *sql.Rows) error { return rows.Scan(&n) }, query))
	return n
}

var everything = []string{"events", "archives", "media", "conversations"}

func TestNothingGoesUnaskedOrEarly(t *testing.T) {
	w := newWorld(t, prune.Tables)
	w.converse("alpha", history.Complete)
	w.converse("beta", history.Complete)
	if deleted := w.prune(10000) + w.prune(29, everything...); deleted != "" {
		t.Errorf("deleted %s", deleted)
	}
}

func TestPartsGoFromAnEarlierReleasesStoreAndLeaveAWord(t *testing.T) {
	w := newWorld(t)
	id := w.converse("alpha", history.Complete)
	w.must(w.db.Close())
	w.open(prune.Tables)
	w.busy = w.converse("beta", history.Running)
	const indexSize = `SELECT sum(length(block)) FROM recall_archives_data`
	before := w.number(indexSize)
	if deleted := w.prune(31, everything[:3]...); deleted != "1 task's events, 1 archived output, 1 picture" {
		t.Errorf("deleted %s", deleted)
	}
	if w.finds("alphadeep") || !w.finds("alphasaid") || !w.finds("alpharan") || !w.finds("betadeep") || w.number(indexSize) > before*3/4 {
		t.Errorf("the index is out of step, and has gone from %d to %d bytes", before, w.number(indexSize))
	}
	c, err := w.history.Load(id)
	w.must(err)
	if said := c.Entries()[0]; len(said.Images) > 0 || !strings.HasPrefix(said.Text, "alphasaid <é\x00>") || !strings.Contains(said.Text, "retention.media") {
		t.Errorf("the message is %+v", said)
	}
	if _, err := w.history.Retrieve(id, "a1"); err == nil || !strings.Contains(err.Error(), "retention.archives") {
		t.Errorf("the archive gives %v", err)
	}
	if again := w.prune(31, everything[:3]...); again != "" {
		t.Errorf("a second round deleted %s", again)
	}
}

func TestConversationsGoWholeAndLeaveNoWordInTheIndex(t *testing.T) {
	w := newWorld(t, prune.Tables)
	gone := w.converse("alpha", history.Complete)
	w.busy = w.converse("beta", history.Running)
	w.converse("gamma", history.Interrupted)
	w.converse("delta", history.Complete)
	// A message that has lost its picture has another text than was indexed.
	w.prune(31, "media")
	if deleted := w.prune(31, "conversations"); deleted != "1 conversation" {
		t.Errorf("deleted %s", deleted)
	}
	if _, err := w.history.Find(gone); err == nil {
		t.Error("it is still there")
	}
	if n := w.number(`SELECT (SELECT count(*) FROM recall_talk('alp*')) + (SELECT count(*) FROM recall_tools('alp*')) + (SELECT count(*) FROM recall_archives('alp*'))`); n > 0 {
		t.Errorf("%d of its passages are still indexed", n)
	}
	w.converse("epsilon", history.Complete)
	for _, word := range []string{"beta", "gamma", "delta", "epsilon"} {
		if !w.finds(word+"said") || !w.finds(word+"ran") || !w.finds(word+"deep") {
			t.Errorf("%s is not found whole", word)
		}
	}
}

func TestAKeyOutlivesItsConversation(t *testing.T) {
	w := newWorld(t, prune.Tables)
	w.converse("alpha", history.Complete)
	w.converse("beta", history.Stopped)
	w.converse("gamma", history.Complete)
	if deleted := w.prune(31, "conversations"); deleted != "2 conversations" {
		t.Errorf("deleted %s", deleted)
	}
	for key, want := range map[string]history.Status{"alpha": history.Complete, "beta": history.Failed, "never sent": ""} {
		fate, err := w.history.Fate(key)
		if w.must(err); fate.Status != want {
			t.Errorf("the fate of %s is %+v", key, fate)
		}
		_, err = w.history.ExposedTo(fate.Session)
		w.must(err)
	}
}

func TestWhatWasStoredByAWrongClockIsAsOldAsWhatCameBefore(t *testing.T) {
	w := newWorld(t, prune.Tables)
	for _, c := range []struct {
		word string
		days int
	}{{"ahead", 3650}, {"old", -40}, {"recent", -10}, {"behind", -9000}, {"newest", 0}} {
		id, shift := w.converse(c.word, history.Complete), c.days*24*3600*1000
		w.must(errors.Join(
			w.db.Exec(store.Committed, `UPDATE turns SET started = started + ? WHERE session = ?`, shift, id),
			w.db.Exec(store.Committed, `UPDATE entries SET time = time + ? WHERE session = ?`, shift, id),
			w.db.Exec(store.Committed, `UPDATE archive_ages SET time = time + ? WHERE archive IN (SELECT id FROM archive WHERE session = ?)`, shift, id)))
	}
	if deleted := w.prune(0, everything...); deleted != "1 conversation" || w.finds("oldsaid") || !w.finds("behinddeep") {
		t.Errorf("deleted %s", deleted)
	}
	if deleted := w.prune(21, "conversations"); deleted != "2 conversations" || w.finds("behindsaid") {
		t.Errorf("three weeks later, deleted %s", deleted)
	}
}
