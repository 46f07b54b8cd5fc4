package remote_test

import (
	"database/sql"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/oa/oa/telegram/botapi"
	"github.com/oa/oa/telegram/desk"
	"github.com/oa/oa/telegram/remote"
)

func (w *world) runTask(task desk.Task, watcher botapi.Place, took time.Duration, end desk.Event) {
	w.hear(desk.Event{Task: task, Step: desk.Began}, watcher)
	w.pass(took / 2)
	w.hear(desk.Event{Task: task, Step: desk.Called}, watcher)
	w.pass(took / 2)
	end.Task, end.Step = task, desk.Ended
	w.hear(end, watcher)
}

func (w *world) feel(task desk.Task, valence, arousal float64) {
	w.hear(desk.Event{Task: task, Step: desk.Felt, Valence: valence, Arousal: arousal, Text: "tense"}, nowhere)
}

var ported = desk.Event{State: desk.Complete, Text: "All **42** tests pass."}

func TestOnlyALongUnwatchedTaskOfTheDeskIsTold(t *testing.T) {
	inWorld(t, func(w *world) {
		w.runTask(atDesk, nowhere, 4*time.Minute, ported)
		w.runTask(atDesk, nowhere, 4*time.Minute, ported)
		w.runTask(atDesk, private, time.Hour, ported)
		w.runTask(inChat, nowhere, time.Hour, ported)
		w.runTask(atDesk, nowhere, time.Hour, desk.Event{State: desk.Stopped})
		w.hear(desk.Event{Task: atDesk, Step: desk.Ended, State: desk.Complete}, nowhere)
		w.last(0)

		w.runTask(atDesk, nowhere, 5*time.Minute, ported)
		if got, want := w.visible(w.last(1)), "✅ Done after 5 min\nshop · Port the *billing* code\n\nAll 42 tests pass."; got != want || w.last(1).To != private {
			w.Errorf("told\n%s\nwant\n%s", got, want)
		}
		w.runTask(atDesk, nowhere, 62*time.Minute, desk.Event{State: desk.Failed, Error: "no <model>", Text: "So far:\n```\n" + strings.Repeat("a line\n", 900)})
		if w.says(w.last(2), "Failed after 1 h 2 min", "no <model>", "So far", "The rest is at the desk"); len(w.last(2).Text) > 1000 {
			w.Errorf("the report has %d bytes", len(w.last(2).Text))
		}
		w.set("telegram.notify.longTask", "10s")
		w.runTask(atDesk, nowhere, 10*time.Second, desk.Event{State: desk.Limit})
		w.says(w.last(3), "Stopped at a limit after 10 s")
		w.set("telegram.notify.tasks", "off")
		w.runTask(atDesk, nowhere, time.Hour, ported)
		w.last(3)
	})
}

func TestTheMoodsExtremes(t *testing.T) {
	for _, c := range []struct {
		valence, arousal float64
		want             string
	}{
		{0.51, 0.85, "very well"}, {0.5, 1, ""}, {1, 0.849, ""},
		{-0.7, 0.61, "badly"}, {-0.699, 1, ""}, {-1, 0.6, ""}, {0, 0.2, ""},
	} {
		inWorld(t, func(w *world) {
			if w.feel(atDesk, c.valence, c.arousal); c.want == "" {
				w.last(0)
			} else {
				w.says(w.last(1), "Feeling tense.", c.want, "shop")
			}
		})
	}
}

func TestTheMoodIsToldAtMostOnceInFiveMinutes(t *testing.T) {
	inWorld(t, func(w *world) {
		w.feel(atDesk, -1, 1)
		w.pass(time.Minute)
		w.feel(inChat, 1, 1)
		w.restart()
		w.pass(4*time.Minute - time.Second)
		w.feel(atDesk, 1, 1)
		w.last(1)
		w.pass(time.Second)
		w.feel(atDesk, 1, 1)
		w.last(2)

		w.pass(time.Hour)
		w.feel(atDesk, 1, 1)
		w.last(2)
		w.hear(desk.Event{Task: atDesk, Step: desk.Began}, nowhere)
		w.feel(atDesk, 1, 1)
		w.last(3)

		w.pass(time.Hour)
		w.set("telegram.notify.mood", "off")
		w.feel(atDesk, -1, 1)
		w.last(3)
	})
}

func TestOnlyABadMoodInterruptsAWatchedTurn(t *testing.T) {
	inWorld(t, func(w *world) {
		turn := func(valence float64, state desk.State, before, after int) {
			w.pass(time.Hour)
			w.hear(desk.Event{Task: inChat, Step: desk.Began}, private)
			w.hear(desk.Event{Task: inChat, Step: desk.Felt, Valence: valence, Arousal: 1}, private)
			w.last(before)
			w.hear(desk.Event{Task: inChat, Step: desk.Ended, State: state}, private)
			w.last(after)
		}
		turn(1, desk.Failed, 0, 0)
		turn(0, desk.Complete, 0, 0)
		turn(1, desk.Complete, 0, 1)
		turn(-1, desk.Complete, 2, 2)
	})
}

func TestQuietHoursHoldNewsAndDropMoods(t *testing.T) {
	inWorld(t, func(w *world) {
		w.set("telegram.quietHours", "22:00-07:00")
		w.runTask(atDesk, nowhere, time.Hour, ported)
		w.feel(atDesk, -1, 1)
		w.must(w.Tell(nil, "The backup ran."))
		w.pass(3 * time.Hour)
		w.restart()
		w.pass(3*time.Hour - time.Second)
		w.last(0)
		w.pass(time.Second)
		w.says(w.last(2), "Held since Sat 01:00", "The backup ran.")
		if w.says(w.shown[0], "Done after 1 h"); w.shown[0].Silent || !w.shown[1].Silent {
			w.Errorf("the phone does not ring exactly once: %+v", w.shown)
		}
		w.shown = nil
		w.restart()
		w.pass(24 * time.Hour)
		w.last(0)
	})
}

func TestHeldNewsFollowsTheSettings(t *testing.T) {
	inWorld(t, func(w *world) {
		w.set("telegram.quietHours", "0-12")
		w.runTask(atDesk, nowhere, time.Hour, ported)
		w.must(w.Tell(nil, "The backup ran."))
		w.set("telegram.notify.tasks", "off")
		w.set("telegram.quietHours", "off")
		w.pass(time.Minute)
		w.says(w.last(1), "The backup ran.")
	})
}

func TestQuietHoursAreThoseOfTheOwnersClock(t *testing.T) {
	for _, c := range []struct {
		hours, zone string
		from, held  time.Duration
	}{
		{"22:00-07:00", "UTC", 22*time.Hour - time.Second, 0},
		{"22:00-07:00", "UTC", 22 * time.Hour, 9 * time.Hour},
		{"13:00 – 14:30", "UTC", 13 * time.Hour, 90 * time.Minute},
		{"13:00-14:30", "UTC", 0, 0},
		{"20-24", "UTC", 23 * time.Hour, time.Hour},
		{"22:00-07:00", "Asia/Kolkata", 0, 90 * time.Minute},
		{"22:00-07:00", ":Asia/Tokyo", 0, 0},
		{"22:00-07:00 America/New_York", "Asia/Tokyo", 4 * time.Hour, 8 * time.Hour},
		// In the night to 26 March 2000, Rome's clocks skipped from two to three.
		{"23:00-02:30 Europe/Rome", "UTC", 85 * 24 * time.Hour, time.Hour},
	} {
		t.Run(c.hours+" "+c.zone, func(t *testing.T) {
			inWorld(t, func(w *world) {
				w.change(func() { w.zone = c.zone })
				w.set("telegram.quietHours", c.hours)
				w.pass(c.from)
				if w.must(w.Tell(nil, "News.")); c.held > 0 {
					w.pass(c.held - time.Second)
					w.last(0)
					w.pass(time.Second)
				}
				w.last(1)
			})
		})
	}
}

func TestBadQuietHoursAreRefused(t *testing.T) {
	inWorld(t, func(w *world) {
		for text, want := range map[string]string{
			"night": "such as 22:00-07:00", "22:00": "such as", "25:00-07:00": "such as", "10 PM-7 AM": "24-hour", "22:60-7": "such as", "-": "such as",
			"7-07:00": "ends when it begins", "22:00-07:00 Europe/Rom": "no time zone",
		} {
			if err := w.trySet("telegram.quietHours", text); err == nil || !strings.Contains(err.Error(), want) {
				w.Errorf("%q: %v, want %q", text, err, want)
			}
		}
	})
}

func TestTellIsOneCommitWithItsCallersChange(t *testing.T) {
	inWorld(t, func(w *world) {
		refusal := errors.New("the job is gone")
		if err := w.Tell(func(*sql.Tx) error { return refusal }, "Lost."); !errors.Is(err, refusal) {
			w.Errorf("Tell = %v", err)
		}
		w.change(func() { w.broken = errors.New("the disk is full") })
		w.must(w.Tell(nil, "Kept."))
		w.change(func() { w.broken = nil })
		w.pass(time.Minute)
		w.says(w.last(1), "Kept.")

		w.change(func() { w.admin = 0 })
		if err := w.Tell(nil, "To nobody."); !errors.Is(err, remote.ErrNoAdmin) {
			w.Errorf("with no admin, Tell = %v", err)
		}
		w.runTask(atDesk, nowhere, time.Hour, ported)
		w.feel(atDesk, -1, 1)
		w.last(1)
	})
}

func TestWhatTelegramRefusesComesWhenTheAdminWrites(t *testing.T) {
	inWorld(t, func(w *world) {
		bounce := func(cause error) {
			letter := w.last(1)
			w.change(func() { w.shown = nil })
			w.Undelivered(letter, cause)
		}
		for i := range 25 {
			w.must(w.Tell(nil, fmt.Sprint("News ", i)))
			bounce(botapi.ErrForbidden)
		}
		w.must(w.Tell(nil, "Not for want of a chat."))
		bounce(botapi.ErrTooLong)
		w.feel(atDesk, -1, 1)
		bounce(botapi.ErrBlocked)
		w.restart()
		w.hear(w.approval(atDesk, "a", "make install"), nowhere)
		w.pass(time.Minute)
		bounce(botapi.ErrChatGone)
		w.pass(time.Minute)
		w.last(0)

		w.Reached()
		w.Reached()
		w.pass(0)
		w.says(w.last(21), "News 24")
		w.says(w.shown[1], "News 5")
		w.press(w.query(admin, w.shown[0], "Once"), nothing, "Allowed once")
	})
}

func TestAnIdleRemoteLooksAtNothing(t *testing.T) {
	inWorld(t, func(w *world) {
		w.set("telegram.quietHours", "22:00-07:00")
		w.must(w.Tell(nil, "News."))
		w.pass(8 * time.Hour)
		w.last(1)
		before := w.reads
		if w.pass(48 * time.Hour); w.reads != before {
			w.Errorf("in two idle days the settings were read %d times", w.reads-before)
		}
	})
}
