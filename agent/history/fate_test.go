package history_test

import (
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"github.com/oa/oa/agent/history"
	"github.com/oa/oa/internal/store"
)

func hasFate(t *testing.T, s *history.Store, key string, want history.Fate) {
	t.Helper()
	got, err := s.Fate(key)
	must(t, err)
	if !reflect.DeepEqual(got, want) {
		t.Errorf("the fate of %q is\n%+v, want\n%+v", key, got, want)
	}
}

func TestFateFollowsATurnAcrossACrashAndNoFurther(t *testing.T) {
	db, s := open(t)
	hasFate(t, s, "first", history.Fate{})
	hasFate(t, s, "", history.Fate{})
	c := s.New("/project", "chat")
	must(t, c.BeginKeyed("first", said("task"), false))
	want := history.Fate{Status: history.Running, Session: c.ID, Origin: "chat", Keys: []string{"first"}}
	hasFate(t, s, "first", want)

	_, err := c.Receive()
	must(t, errors.Join(err, c.Append(callTo("a", "b")), c.Begin("a", "shell"), c.PostKeyed("unread", said("wait"))))
	s, err = history.Open(db)
	must(t, err)
	want.Status, want.Keys, want.Changed = history.Interrupted, []string{"first", "unread"}, []string{"shell"}
	hasFate(t, s, "first", want)
	hasFate(t, s, "unread", want)

	c, err = s.Load(c.ID)
	must(t, errors.Join(err, c.BeginTurn(nil, false)))
	_, err = c.Receive()
	must(t, errors.Join(err, c.Append(history.Entry{Kind: history.Reply, Text: "Done."}), c.KeepAnswer("Done."), c.KeepAnswer("Done."), c.EndTurn(history.Complete)))
	must(t, errors.Join(c.BeginKeyed("next", said("more"), false), c.EndWith(history.Failed, "no model")))
	want.Status, want.Answers = history.Complete, []string{"Done."}
	hasFate(t, s, "first", want)
	hasFate(t, s, "next", history.Fate{Status: history.Failed, Error: "no model", Session: c.ID, Origin: "chat", Keys: []string{"next"}})
}

func TestAKeyAndItsMessageAreStoredTogetherOrNotAtAll(t *testing.T) {
	_, s := open(t)
	c := s.New("/project", "chat")
	must(t, c.BeginKeyed("key", said("task"), false))
	if c.PostKeyed("key", said("again")) == nil || s.New("/project", "chat").BeginKeyed("key", said("again"), false) == nil {
		t.Error("a key was stored twice")
	}
	entries, err := s.Transcript(c.ID)
	sessions, listErr := s.List("", 10)
	if must(t, errors.Join(err, listErr)); len(entries) != 1 || len(sessions) != 1 {
		t.Errorf("a refused key left %+v and %+v", entries, sessions)
	}
}

func TestAStoreFromBeforeKeysIsBroughtForward(t *testing.T) {
	const stepsThen = 6
	path := filepath.Join(t.TempDir(), "state.db")
	db, err := store.Open(path, store.Tables{Part: history.Tables.Part, Steps: history.Tables.Steps[:stepsThen]})
	must(t, err)
	for _, statement := range []string{
		`INSERT INTO sessions (id, project, origin, title, created) VALUES ('old', '/project', 'terminal', 'task', 1)`,
		`INSERT INTO turns (id, session, started, status) VALUES (1, 'old', 1, 'running')`,
		`INSERT INTO entries (id, session, parent, turn, time, body) VALUES (1, 'old', 0, 1, 1, '{"kind":"user","text":"task"}'),
			(2, 'old', 1, 1, 1, '{"kind":"assistant","calls":[{"id":"a","name":"shell"}]}')`,
		`INSERT INTO begun_calls VALUES (2, 'a')`,
	} {
		must(t, db.Exec(store.Committed, statement))
	}
	must(t, db.Close())

	db, err = store.Open(path, history.Tables)
	must(t, err)
	defer db.Close()
	s, err := history.Open(db)
	must(t, err)
	c, err := s.Load("old")
	must(t, err)
	if len(c.Doubtful()) != 1 {
		t.Errorf("the begun call is forgotten: %+v", c.Entries())
	}
	must(t, c.BeginKeyed("key", said("more"), false))
	hasFate(t, s, "key", history.Fate{Status: history.Running, Session: "old", Origin: "terminal", Keys: []string{"key"}})
}

func TestACrashAfterTheAnswerLosesNothing(t *testing.T) {
	db, s := open(t)
	ids := map[string]string{}
	for _, key := range []string{"alone", "with mail"} {
		c := s.New("/project", "chat")
		must(t, c.BeginKeyed(key, said("task"), false))
		_, err := c.Receive()
		must(t, errors.Join(err, c.AppendAnswer(history.Entry{Kind: history.Reply, Text: "Done."}, "Done.")))
		if ids[key] = c.ID; key == "with mail" {
			must(t, c.Post(*said("more")))
		}
	}
	s, err := history.Open(db)
	must(t, err)
	for key, status := range map[string]history.Status{"alone": history.Complete, "with mail": history.Interrupted} {
		hasFate(t, s, key, history.Fate{Status: status, Session: ids[key], Origin: "chat", Keys: []string{key}, Answers: []string{"Done."}})
	}
}

func TestWhatAKilledTurnChangedIsNotTakenForTheUsersDoing(t *testing.T) {
	for _, begun := range []bool{true, false} {
		db, s := open(t)
		path := filepath.Join(t.TempDir(), "ledger")
		c := s.New("/project", "chat")
		must(t, errors.Join(c.BeginTurn(said("first"), false), os.WriteFile(path, []byte("1"), 0o600), c.Leave([]string{path}), c.EndTurn(history.Complete)))
		must(t, c.BeginTurn(said("second"), false))
		_, err := c.Receive()
		if must(t, errors.Join(err, c.Append(callTo("a")))); begun {
			must(t, c.Begin("a", "shell"))
		}
		must(t, os.WriteFile(path, []byte("1 2"), 0o600))
		s, err = history.Open(db)
		must(t, err)
		c, err = s.Load(c.ID)
		if must(t, err); (len(c.Moved()) == 0) != begun {
			t.Errorf("with a changing call begun: %v, these count as moved: %q", begun, c.Moved())
		}
	}
}
