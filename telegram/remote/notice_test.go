package remote_test

import (
	"database/sql"
	"errors"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/store"
	"github.com/oa/oa/telegram/botapi"
	"github.com/oa/oa/telegram/desk"
	"github.com/oa/oa/telegram/remote"
)

var topic = botapi.Place{Chat: admin, Topic: 9}

func notice(key string) remote.Notice {
	return remote.Notice{To: topic, Key: key, Title: "Job *" + key + "*", Text: "It is **done**.", Actions: []feature.Choice{
		{Label: "Done", Command: "/remind done 3"}, {Label: "Later", Command: "/remind snooze 3"},
	}}
}

func TestNoticeComesOnceWithButtonsForTheAdmin(t *testing.T) {
	inWorld(t, func(w *world) {
		w.must(w.Notify(nil, notice("a")))
		l := w.last(1)
		if w.says(l, "Job *a*", "It is done."); l.To != topic || l.Silent || !slices.Equal(labels(l), []string{"Done", "Later"}) {
			t.Errorf("%+v", l)
		}
		w.pass(3 * 24 * time.Hour)
		w.restart()
		w.press(w.query(stranger, l, "Later"), nothing, "Only the bot's admin")
		w.press(w.query(admin, l, "Later"), remote.Pressed{Place: topic, Command: "/remind snooze 3"}, "Later")
		w.must(w.Notify(nil, notice("a")))
		w.isClosed(w.last(1), "Later")
	})
}

func TestQuietHoursHoldANoticeWithItsTopicAndButtons(t *testing.T) {
	inWorld(t, func(w *world) {
		w.set("telegram.quietHours", "22:00-07:00")
		stored, asked := false, notice("asked")
		asked.Now = true
		w.must(w.Notify(func(*sql.Tx) error { stored = true; return nil }, notice("first")))
		w.must(w.Notify(nil, notice("second")))
		w.must(w.Notify(nil, asked))
		if w.says(w.last(1), "asked"); !stored {
			t.Error("a held notice does not count as stored")
		}
		w.restart()
		w.change(func() { w.broken = errors.New("the disk is full") })
		w.pass(7*time.Hour + time.Minute)
		w.change(func() { w.broken = nil })
		w.pass(time.Minute)
		l := w.last(3)
		if w.says(l, "Held since Sat 00:00", "second", "It is done."); l.To != topic || !l.Silent || w.shown[1].Silent {
			t.Errorf("%+v", w.shown)
		}
		w.press(w.query(admin, l, "Done"), remote.Pressed{Place: topic, Command: "/remind done 3"}, "Done")
	})
}

func TestHeldNoticeDoesNotReachAFormerAdmin(t *testing.T) {
	inWorld(t, func(w *world) {
		w.set("telegram.quietHours", "22:00-07:00")
		w.must(w.Notify(nil, notice("a")))
		w.change(func() { w.admin = stranger })
		if w.pass(8 * time.Hour); w.last(1).To != (botapi.Place{Chat: stranger}) {
			t.Errorf("it went to %+v", w.last(1).To)
		}
	})
}

func TestJobAsksAtOnceAndItsEndIsLeftToItsNotice(t *testing.T) {
	inWorld(t, func(w *world) {
		w.hear(desk.Event{Task: atDesk, Job: true, Step: desk.Began}, nowhere)
		asked := w.approval(atDesk, "q", "make")
		asked.Job = true
		w.hear(asked, nowhere)
		w.says(w.last(1), "make")
		w.pass(time.Hour)
		w.hear(desk.Event{Task: atDesk, Job: true, Step: desk.Ended, State: desk.Complete}, nowhere)
		w.last(1)
	})
}

func TestOutreachHeldBeforeNoticesExistedIsKept(t *testing.T) {
	path := filepath.Join(t.TempDir(), "state.db")
	old, err := store.Open(path, store.Tables{Part: remote.Tables.Part, Steps: remote.Tables.Steps[:1]})
	if err != nil {
		t.Fatal(err)
	}
	if err := errors.Join(old.Exec(store.Committed, `INSERT INTO telegram_held (bot, kind, at, text) VALUES (7, 'told', 0, 'From before.')`), old.Close()); err != nil {
		t.Fatal(err)
	}
	inWorld(t, func(w *world) {
		w.stop()
		w.db, err = store.Open(path, remote.Tables)
		w.must(err)
		defer w.db.Close()
		w.set("telegram.quietHours", "off")
		w.restart()
		w.says(w.last(1), "From before.")
	})
}
