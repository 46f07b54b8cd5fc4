package history_test

import (
	"errors"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/oa/oa/agent/history"
	"github.com/oa/oa/internal/store"
	"github.com/oa/oa/internal/testkit/property"
	"github.com/oa/oa/models/chat"
)

func TestMain(m *testing.M) { property.Main(m) }

func must(t rapid.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T) (*store.DB, *history.Store) {
	db, err := store.Open(filepath.Join(t.TempDir(), "state.db"), history.Tables)
	must(t, err)
	t.Cleanup(func() { _ = db.Close() })
	s, err := history.Open(db)
	must(t, err)
	return db, s
}

func said(text string) *history.Entry { return &history.Entry{Kind: history.Said, Text: text} }

func begin(t rapid.TB, s *history.Store, task string, native bool) *history.Conversation {
	c := s.New("/project", "terminal")
	must(t, c.BeginTurn(said(task), false))
	prefix := history.Prefix{Key: "key", System: "system"}
	if native {
		prefix.Tools = []chat.Tool{{Name: "f", Parameters: []byte(`{ "a": "<b>" }`)}}
	}
	must(t, c.Freeze(prefix))
	_, err := c.Receive()
	must(t, err)
	return c
}

func callTo(ids ...string) history.Entry {
	reply := history.Entry{Kind: history.Reply}
	for _, id := range ids {
		reply.Calls = append(reply.Calls, chat.Call{ID: id, Name: "f", Args: "{}"})
	}
	return reply
}

func result(id, text string) history.Entry {
	return history.Entry{Kind: history.Result, CallID: id, CallName: "f", Text: text}
}

func TestF09CrashLeavesKnownUnknownAndNotRun(t *testing.T) {
	db, s := open(t)
	c := begin(t, s, "task", true)
	must(t, errors.Join(c.MarkSeen(), c.Append(callTo("a", "b", "c")), c.Begin("a", "shell"), c.Append(result("a", "ok")), c.Begin("b", "shell"), c.Post(*said("wait"))))

	s, err := history.Open(db)
	must(t, err)
	if found, _ := s.Interrupted(); len(found) != 1 || found[0].Offer != history.Continue {
		t.Errorf("interrupted: %+v", found)
	}
	if all, _ := s.Transcript(c.ID); all[len(all)-1].Text != "wait" {
		t.Errorf("transcript: %+v", all)
	}
	for range 2 {
		c, err = s.Load(c.ID)
		must(t, err)
		messages, doubtful := c.Request(), c.Doubtful()
		if len(messages) != 6 || messages[3].Text != "ok" || messages[4].Text != history.OutcomeUnknown || messages[5].Text != history.NotRun {
			t.Errorf("messages: %v", texts(messages))
		}
		if len(doubtful) != 1 || doubtful[0].ID != "b" {
			t.Errorf("doubtful: %v", doubtful)
		}
	}
}

func TestF09BrokenChainIsPairedInRequests(t *testing.T) {
	_, s := open(t)
	c := begin(t, s, "task", true)
	must(t, c.Append(result("orphan", "x"), callTo("a", "b"), result("b", "y"), result("b", "twice"), result("z", "stray"), *said("next")))
	c, err := s.Load(c.ID)
	must(t, err)
	wantPaired(t, c.Request())
}

func TestMessageThatTheModelNeverSawIsOfferedForRetry(t *testing.T) {
	db, s := open(t)
	c := s.New("/project", "terminal")
	must(t, c.BeginTurn(said("task\nin detail"), false))
	s, err := history.Open(db)
	must(t, err)
	session, err := s.Find(c.ID[:4])
	must(t, err)
	if session.Status != history.Interrupted || session.Title != "task" || !strings.Contains(session.Advice(), "/retry") {
		t.Errorf("session: %+v", session)
	}
	c, err = s.Load(c.ID)
	must(t, err)
	for _, want := range []int{1, 0} {
		if messages, err := c.Receive(); len(messages) != want || err != nil {
			t.Errorf("received %v, %v", messages, err)
		}
	}
}

func TestListAndFind(t *testing.T) {
	_, s := open(t)
	first, other := begin(t, s, strings.Repeat("é", 500), true), s.New("/other", "terminal")
	must(t, errors.Join(other.BeginTurn(said("other"), true), first.BeginTurn(said("again"), false), first.EndTurn(history.Complete)))
	all, _ := s.List("", 10)
	one, _ := s.List("/other", 10)
	if len(all) != 2 || all[0].ID != first.ID || all[0].Offer != "" || utf8.RuneCountInString(all[0].Title) != 72 || len(one) != 1 || !one[0].Planning {
		t.Errorf("all %+v, one %+v", all, one)
	}
	for id, ambiguous := range map[string]bool{"": true, "%": false} {
		_, err := s.Find(id)
		if missing, ok := errors.AsType[*history.NotFoundError](err); !ok || missing.Ambiguous != ambiguous {
			t.Errorf("Find(%q): %v", id, err)
		}
	}
}

func TestFailedAppendAddsNothing(t *testing.T) {
	db, s := open(t)
	c := begin(t, s, "task", true)
	must(t, db.Exec(store.Committed, `CREATE TRIGGER refuse BEFORE INSERT ON entries WHEN new.body LIKE '%bad%' BEGIN SELECT raise(ABORT, 'no'); END`))
	err := c.Append(callTo("a"), result("a", "bad"))
	if stored, _ := s.Transcript(c.ID); err == nil || len(c.Entries()) != 1 || len(stored) != 1 {
		t.Errorf("error %v, %d entries, %d stored", err, len(c.Entries()), len(stored))
	}
}

func TestWhatIsCutOrLeftOutCanBeRetrieved(t *testing.T) {
	_, s := open(t)
	c := begin(t, s, "task", true)
	long := strings.Repeat("€\x00 word\n", 500)
	must(t, c.Append(callTo("a"), result("a", long), callTo("b"), result("b", "short")))
	must(t, c.Compact(history.Compaction{ElidedTo: c.Entries()[2].ID}))
	clipped, err := s.Clip(c.ID, long+"\xff", 1000)
	must(t, err)
	for note, want := range map[string]string{c.Request()[3].Text: long, clipped: long + "\xff"} {
		id := regexp.MustCompile(`id="(\w+)"`).FindStringSubmatch(note)[1]
		if got, err := s.Retrieve(c.ID, id); got != want {
			t.Errorf("%s: %d bytes, %v", id, len(got), err)
		}
		if _, err := s.Retrieve("stranger", id); err == nil {
			t.Errorf("a stranger read %s", id)
		}
	}
}
