package recall_test

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/oa/oa/agent/history"
	"github.com/oa/oa/agent/recall"
	"github.com/oa/oa/internal/store"
	"github.com/oa/oa/models/chat"
)

type world struct {
	*testing.T
	db      *store.DB
	history *history.Store
	index   *recall.Index
}

func newWorld(t *testing.T) *world {
	db, err := store.Open(filepath.Join(t.TempDir(), "state.db"), history.Tables, recall.Tables)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { db.Close() })
	return &world{t, db, history.Over(db), recall.New(db)}
}

func (w *world) must(err error) {
	if w.Helper(); err != nil {
		w.Fatal(err)
	}
}

func (w *world) converse(project, said string, rest ...history.Entry) *history.Conversation {
	c := w.history.New(project, "terminal")
	w.must(c.BeginTurn(&history.Entry{Kind: history.Said, Text: said}, false))
	_, err := c.Receive()
	w.must(errors.Join(err, c.Append(rest...)))
	return c
}

func query(project, text string, limit int) recall.Search {
	return recall.Search{Text: text, Project: project, Limit: limit, Redact: func(s string) string { return s }}
}

func (w *world) search(project, text string) []recall.Hit {
	w.Helper()
	hits, _, err := w.index.Search(w.Context(), query(project, text, 10))
	w.must(err)
	return hits
}

func (w *world) only(text string) recall.Hit {
	w.Helper()
	hits := w.search("/p", text)
	if len(hits) != 1 {
		w.Fatalf("%q finds %+v, want one hit", text, hits)
	}
	return hits[0]
}

func called(name, args, output string) []history.Entry {
	return []history.Entry{
		{Kind: history.Reply, Calls: []chat.Call{{ID: "c", Name: name, Args: args}}},
		{Kind: history.Result, CallID: "c", CallName: name, Text: output},
	}
}

func TestAHitQuotesItsLinesAndNamesItsSource(t *testing.T) {
	w := newWorld(t)
	c := w.converse("/p", "first line\n数据库的端口 is wrong\nlast line", called("shell", `{"command":"echo\nmake deploy"}`, "ok\npermission denied")...)
	for text, want := range map[string]string{
		"端口": "user  2 数据库的端口 is wrong", "deploy": "assistant shell 2 make deploy", "denied": "tool shell 2 permission denied",
	} {
		h := w.only(text)
		if got := fmt.Sprint(h.Speaker, " ", h.Tool, " ", h.Lines[0].Number, " ", h.Lines[0].Text); got != want || h.Session != c.ID || h.Time.IsZero() {
			t.Errorf("%q finds %+v, want %q", text, h, want)
		}
		if whole, err := w.history.Retrieve("", h.ID); err != nil || !strings.Contains(whole, text) {
			t.Errorf("%s holds %q, %v", h.ID, whole, err)
		}
	}
}

func TestProjectsAreSearchedApart(t *testing.T) {
	w := newWorld(t)
	w.converse("/p", "the walrus here")
	w.converse("/other", "the walrus there")
	if h := w.only("walrus"); h.Project != "/p" || len(w.search("", "walrus")) != 2 {
		t.Errorf("found %+v here, and %+v in all", h, w.search("", "walrus"))
	}
}

func TestTheMiddleOfACutOutputIsFound(t *testing.T) {
	w := newWorld(t)
	c := w.converse("/p", "show the log")
	filler := strings.Repeat("nothing happened at all\n", 20_000)
	clipped, err := w.history.Clip(c.ID, filler+"\xff the walrus escaped\n"+filler, 1000)
	w.must(errors.Join(err, c.Append(called("shell", "{}", clipped)...)))
	if h := w.only("walrus"); h.Source != recall.Archive || h.ID != "a1" || h.Tool != "shell" || h.Lines[0].Number != 20_001 || h.Time.IsZero() {
		t.Errorf("found %+v", h)
	}
}

func TestAWordIsFoundAnywhereInAnEndlessLine(t *testing.T) {
	w := newWorld(t)
	for shift := range 40 {
		word := fmt.Sprintf("needle%d", shift)
		w.converse("/p", strings.Repeat("長", 1350+shift)+word+strings.Repeat("い", 2000))
		if hits := w.search("/p", word); len(hits) == 0 || !strings.Contains(hits[0].Lines[0].Text, word) || len(hits[0].Lines[0].Text) > 300 {
			t.Errorf("%s: %+v", word, hits)
		}
	}
}

func TestAFloodOfOutputHidesNothing(t *testing.T) {
	w := newWorld(t)
	w.converse("/p", "the timeout is thirty seconds", called("shell", "{}", "an early timeout")...)
	var log strings.Builder
	for i := range 30_000 {
		fmt.Fprintf(&log, "request %d: timeout\n", i)
	}
	w.converse("/p", "run it", called("shell", "{}", log.String())...)
	found := recall.Format(w.search("/p", "timeout"), false)
	if !strings.Contains(found, "thirty seconds") || !strings.Contains(found, "an early timeout") {
		t.Error(found)
	}
}

func TestALimitIsFilledPastRepeats(t *testing.T) {
	w := newWorld(t)
	var replies []history.Entry
	for i := range 600 {
		replies = append(replies, history.Entry{Kind: history.Reply, Text: fmt.Sprint("step ", min(i, 299))})
	}
	w.converse("/p", "go", replies...)
	for limit, want := range map[int]int{5: 5, 1000: 300} {
		if hits, more, err := w.index.Search(t.Context(), query("/p", "step", limit)); err != nil || len(hits) != want || more != (want == limit) {
			t.Errorf("limit %d: %d hits, more %t, %v", limit, len(hits), more, err)
		}
	}
}

func TestAQuestionFindsItsAnswerInPart(t *testing.T) {
	w := newWorld(t)
	w.converse("/p", "staging listens on port 5433")
	w.converse("/p", "数据库的端口是5433")
	for _, text := range []string{"which port does staging use", "what is the staging port", "数据库端口"} {
		if !w.only(text).Partial {
			t.Errorf("%q is not marked partial", text)
		}
	}
	if hits := w.search("/p", "production port"); len(hits) != 0 {
		t.Errorf("one word of two finds %+v", hits)
	}
}

func TestNoQueryIsSyntax(t *testing.T) {
	w := newWorld(t)
	w.converse("/p", "near col:umn and-or")
	for _, text := range []string{`"`, `*`, `a"b`, `NEAR(`, `col:umn`, `-or`, `^near`, `{x}: y`, `'; DROP TABLE entries; --`, "\x00\xff", "\ue000talk", `🚀*`, "\u0301"} {
		w.search("/p", text)
	}
	w.only("(col:umn) AND")
}

func TestSearchesAndNotesAreNotIndexed(t *testing.T) {
	w := newWorld(t)
	entries := called("use_tool", `{"name":"memory_search","args":{"query":"walrus"}}`, "the walrus")
	c := w.converse("/p", "hello", history.Entry{Kind: history.Note, Text: "a walrus"}, entries[0])
	w.search("/p", "walrus")
	w.must(c.Append(entries[1]))
	if hits := w.search("/p", "walrus"); len(hits) != 0 {
		t.Errorf("found %+v", hits)
	}
}

func TestASearchSeesAllThatWasStoredBeforeIt(t *testing.T) {
	w := newWorld(t)
	var group sync.WaitGroup
	for writer := range 4 {
		c := w.converse("/p", "begin")
		group.Go(func() {
			for i := range 10 {
				word := fmt.Sprintf("w%dx%d", writer, i)
				stored := c.Append(history.Entry{Kind: history.Reply, Text: word})
				if hits, _, err := w.index.Search(t.Context(), query("/p", word, 5)); errors.Join(stored, err) != nil || len(hits) != 1 {
					t.Errorf("%s: %+v, %v", word, hits, errors.Join(stored, err))
				}
			}
		})
	}
	group.Wait()
	if again, err := recall.New(w.db).Update(t.Context()); again || err != nil {
		t.Errorf("after a restart there is more to index: %t, %v", again, err)
	}
}

func TestAPhraseOfCommonWordsIsFoundInItsOrder(t *testing.T) {
	w := newWorld(t)
	w.converse("/p", "To be, or not to be: that is the theory. isNotThe end")
	w.converse("/p", "be not or to")
	for _, text := range []string{`"to be or not to be"`, `"is the the*"`, `"that is the theory"`, `isNotThe`, `"not the"`} {
		w.only(text)
	}
	if hits := w.search("/p", `"not to be or"`); len(hits) != 0 {
		t.Errorf("found %+v", hits)
	}
}

func TestTheQuotedLinesShowEveryWord(t *testing.T) {
	w := newWorld(t)
	w.converse("/p", strings.Repeat("the staging port\n", 5)+"walrus")
	if lines := w.only("staging port walrus").Lines; len(lines) != 3 || lines[0].Number != 1 || lines[2].Text != "walrus" {
		t.Errorf("quoted %+v", lines)
	}
}
