package outbox

import (
	"context"
	"database/sql"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/oa/oa/internal/store"
	"github.com/oa/oa/telegram/botapi"
	"github.com/oa/oa/telegram/telegramtest"
)

func TestALongLetterQuotesFirstAndHasItsButtonsLast(t *testing.T) {
	inRig(t, func(t *testing.T, r *rig) {
		question, text := r.telegram.Send(ann.Says("well?")), words("a", 1000)
		r.deliver(Letter{To: toAnn, Text: text, ReplyTo: question.ID, Buttons: yesOrNo})
		r.showsWords(ann.ID, 3, text)
		for i, post := range r.telegram.Posts(ann.ID) {
			if (post.ReplyTo == question.ID) != (i == 0) || post.Silent == (i == 0) || (len(post.Buttons) > 0) != (i == 2) {
				t.Errorf("part %d: reply to %d, silent %t, buttons %v", i, post.ReplyTo, post.Silent, post.Buttons)
			}
		}
		if n := r.rows("telegram_shown"); n != 0 {
			t.Errorf("%d records are kept of a letter with no key", n)
		}
	})
}

func TestForms(t *testing.T) {
	inRig(t, func(_ *testing.T, r *rig) {
		r.deliver(Letter{To: toAnn, Text: "**a** <"}, Letter{To: toAnn, Text: "**b** <", Form: Plain},
			Letter{To: toAnn, Text: " \n"}, Letter{To: toAnn, Text: "c   *d*", Form: Columns})
		r.shows(ann.ID, "a <", "**b** <", "c   *d*")
	})
}

func TestPostIsAllOrNothing(t *testing.T) {
	inRig(t, func(t *testing.T, r *rig) {
		if err := r.db.Exec(store.Committed, "CREATE TABLE marks (n)"); err != nil {
			t.Fatal(err)
		}
		mark := func(tx *sql.Tx) error { _, err := tx.Exec("INSERT INTO marks VALUES (1)"); return err }
		good, failure := Letter{To: toAnn, File: &File{Data: []byte("x")}}, errors.New("no")
		if err := r.Post(func(tx *sql.Tx) error { return errors.Join(mark(tx), failure) }, good); !errors.Is(err, failure) {
			t.Errorf("Post = %v", err)
		}
		for name, bad := range map[string]Letter{
			"no chat":       {Text: "x"},
			"long data":     {To: toAnn, Text: "x", Buttons: [][]botapi.Button{{{Label: "a", Data: strings.Repeat("é", 33)}}}},
			"no label":      {To: toAnn, Text: "x", Buttons: [][]botapi.Button{{{Data: "a"}}}},
			"buttons alone": {To: toAnn, Buttons: yesOrNo},
		} {
			if r.Post(mark, good, bad) == nil {
				t.Errorf("%s: no error", name)
			}
		}
		r.flush()
		r.shows(ann.ID)
		r.wantSpooled(0)
		if err := r.Post(mark); err != nil || r.rows("marks") != 1 {
			t.Errorf("Post with no letter = %v, and %d marks, want the one", err, r.rows("marks"))
		}
	})
}

func TestAKeyEditsAcrossARestartAndLosesItsButtons(t *testing.T) {
	inRig(t, func(t *testing.T, r *rig) {
		r.deliver(Letter{To: toAnn, Key: "k", Text: "Run it?", Buttons: yesOrNo}, Letter{To: toBob, Key: "k", Text: "Bob's own"})
		r.crash()
		r.deliver(Letter{To: toAnn, Key: "k", Text: "Run it?"}, Letter{To: toAnn, Text: "next"})
		r.deliver(Letter{To: toAnn, Key: "k", Text: "Run it?"})
		r.shows(ann.ID, "Run it?", "next")
		r.shows(bob.ID, "Bob's own")
		r.wantRequests(editMessage, 1)
		if post := r.telegram.Posts(ann.ID)[0]; len(post.Buttons) != 0 {
			t.Errorf("buttons stay: %v", post.Buttons)
		}
	})
}

func TestABacklogShowsOnlyTheLastStateOfAKeyInItsFirstPlace(t *testing.T) {
	inRig(t, func(t *testing.T, r *rig) {
		lift := r.outage()
		r.post(Letter{To: toAnn, Key: "card", Text: "Run it?", Buttons: yesOrNo}, Letter{To: toAnn, Key: "gone", Text: "never mind"})
		r.post(Letter{To: toAnn, Text: "between"}, Letter{To: toAnn, Key: "card", Text: "Expired"})
		if err := r.Withdraw("gone"); err != nil {
			t.Fatal(err)
		}
		before := len(r.telegram.Requests())
		lift()
		r.flush()
		r.shows(ann.ID, "Expired", "between")
		if after := r.telegram.Requests()[before:]; len(after) != 2 {
			t.Errorf("requests after the outage: %v", after)
		}
	})
}

func TestWithdraw(t *testing.T) {
	inRig(t, func(t *testing.T, r *rig) {
		r.deliver(Letter{To: toAnn, Key: "k", Text: words("a", 600)}, Letter{To: toAnn, Text: "stays"})
		r.crash()
		r.draft(Letter{To: toBob, Key: "k", Text: "a draft"})
		r.telegram.Delete(r.telegram.Posts(ann.ID)[0])
		if err := errors.Join(r.Withdraw("k"), r.Withdraw("unknown"), r.Withdraw("")); err != nil {
			t.Fatal(err)
		}
		r.flush()
		r.shows(ann.ID, "stays")
		r.shows(bob.ID)
		if n := r.rows("telegram_shown"); n != 0 {
			t.Errorf("%d records are left", n)
		}
	})
}

func TestAMessageTooOldToDeleteIsEmptied(t *testing.T) {
	inRig(t, func(t *testing.T, r *rig) {
		r.deliver(Letter{To: toAnn, Key: "k", Text: "Run it?", Buttons: yesOrNo})
		r.refuse("deleteMessage", 1, "message can't be deleted for everyone")
		r.deliver(Letter{To: toAnn, Key: "k"})
		r.shows(ann.ID, "…")
		if post := r.telegram.Posts(ann.ID)[0]; len(post.Buttons) != 0 {
			t.Errorf("buttons stay: %v", post.Buttons)
		}
	})
}

func TestACrashRepeatsOnlyThePartInFlight(t *testing.T) {
	inRig(t, func(t *testing.T, r *rig) {
		r.telegram.Inject(telegramtest.Match{Method: sendMessage, Skip: 1}, telegramtest.Fault{After: func(ctx context.Context) { <-ctx.Done() }})
		r.post(Letter{To: toAnn, Text: words("a", 1000)})
		r.crash()
		r.flush()
		if got := r.texts(ann.ID); len(got) != 4 || got[1] != got[2] || got[0] == got[1] || got[2] == got[3] {
			t.Errorf("the chat shows %.20q, want three parts with the second twice", got)
		}
	})
}

func TestAnOrderlyStopRepeatsNothing(t *testing.T) {
	inRig(t, func(_ *testing.T, r *rig) {
		r.telegram.Inject(telegramtest.Match{Method: sendMessage}, telegramtest.Fault{After: func(context.Context) { time.Sleep(time.Second) }})
		r.post(Letter{To: toAnn, Text: "one"}, Letter{To: toAnn, Text: "two"})
		r.stop()
		r.shows(ann.ID, "one")
		r.post(Letter{To: toAnn, Text: "three"})
		r.start()
		r.flush()
		r.shows(ann.ID, "one", "two", "three")
	})
}

func TestAStoreThatCannotRecordRepeatsNothing(t *testing.T) {
	inRig(t, func(t *testing.T, r *rig) {
		exec := func(statement string) {
			if err := r.db.Exec(store.Committed, statement); err != nil {
				t.Fatal(err)
			}
		}
		exec("CREATE TRIGGER full BEFORE INSERT ON telegram_shown BEGIN SELECT raise(FAIL, 'no room'); END")
		r.post(Letter{To: toAnn, Text: "one"}, Letter{To: toAnn, Text: "two"})
		pass(time.Hour)
		r.shows(ann.ID, "one")
		if status := r.Status(); !strings.Contains(status.Delay, "no room") {
			t.Errorf("status = %+v", status)
		}
		exec("DROP TRIGGER full")
		r.flush()
		r.shows(ann.ID, "one", "two")
	})
}

func TestADamagedLetterDoesNotBlockItsChat(t *testing.T) {
	inRig(t, func(t *testing.T, r *rig) {
		r.stop()
		r.post(Letter{To: toAnn, Text: "one"}, Letter{To: toAnn, Text: "two"})
		if err := r.db.Exec(store.Committed, "UPDATE telegram_letters SET body = '{' WHERE id = 1"); err != nil {
			t.Fatal(err)
		}
		r.start()
		r.flush()
		r.shows(ann.ID, "A stored reply was damaged and cannot be shown.", "two")
	})
}

func TestAnotherBotSendsNoneOfTheLetters(t *testing.T) {
	inRig(t, func(t *testing.T, r *rig) {
		r.stop()
		other, err := New(r.db, nil, r.telegram.Bot.ID+1, r.dir, Hooks{})
		if err != nil {
			t.Fatal(err)
		}
		if err := other.Post(nil, Letter{To: toAnn, Text: "the other bot's"}); err != nil {
			t.Fatal(err)
		}
		r.start()
		r.deliver(Letter{To: toAnn, Text: "mine"})
		r.shows(ann.ID, "mine")
		if n := other.Status().Waiting; n != 1 {
			t.Errorf("%d letters wait for the other bot", n)
		}
	})
}

func TestOldKeysAndIdleChatsAreForgotten(t *testing.T) {
	inRig(t, func(t *testing.T, r *rig) {
		r.deliver(Letter{To: toBob, Key: "old", Text: "old"})
		pass(keepKeys - time.Hour)
		r.deliver(Letter{To: toAnn, Key: "young", Text: "young"})
		pass(2 * time.Hour)
		r.deliver(Letter{To: toAnn, Text: "x"})
		if records, lanes := r.rows("telegram_shown"), len(r.lanes); records != 1 || lanes != 1 {
			t.Errorf("%d records and %d lanes, want one of each", records, lanes)
		}
	})
}
