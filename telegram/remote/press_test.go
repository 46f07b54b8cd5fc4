package remote_test

import (
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/telegram/botapi"
	"github.com/oa/oa/telegram/remote"
)

var (
	oldOrder = remote.Question{To: private, Key: "old:1", Text: "Still **run** it?", Yes: "Run it", Ref: "update 1"}
	runIt    = remote.Pressed{Place: private, Ref: "update 1", Yes: true}
)

func TestAButtonCountsOnceForTheAdminInItsChat(t *testing.T) {
	inWorld(t, func(w *world) {
		w.must(w.Confirm(nil, oldOrder))
		asked := w.last(1)
		namesake := w.query(stranger, asked, "Run it")
		namesake.From.Username = "1001"
		w.press(namesake, nothing, "Only the bot's admin")

		elsewhere, inline := w.query(admin, asked, "Run it"), w.query(admin, asked, "Run it")
		elsewhere.Message.Chat.ID, inline.Message = -500, nil
		w.press(elsewhere, nothing, "no longer works")
		w.press(inline, nothing, "no longer works")
		id, _, _ := strings.Cut(inline.Data, ".")
		for _, data := range []string{"", ".", "0", ".0", id, id + ".", id + ".2", id + ".-1", id + "/0", id + ".99999999999999999999", id[1:] + ".0", "' OR 1 --.0"} {
			q := w.query(admin, asked, "No")
			q.Data = data
			w.press(q, nothing, "no longer works")
		}

		w.press(w.query(admin, asked, "Run it"), runIt, "Run it")
		w.isClosed(w.last(1), "Still run it?\n\n→ Run it")
		w.press(w.query(admin, asked, "Run it"), nothing, "already")
		w.press(w.query(admin, asked, "No"), nothing, "already")
	})
}

func TestButtonsBelongToTheAdminAndBotOfTheDay(t *testing.T) {
	inWorld(t, func(w *world) {
		w.must(w.Confirm(nil, oldOrder))
		w.change(func() { w.admin = 0 })
		w.press(w.query(admin, w.last(1), "No"), nothing, "Only")
		w.press(w.query(0, w.last(1), "No"), nothing, "Only")
		w.change(func() { w.admin, w.bot = admin, 8 })
		w.restart()
		w.press(w.query(admin, w.last(1), "No"), nothing, "no longer works")
	})
}

func TestOfPressesAtOnceOneCounts(t *testing.T) {
	inWorld(t, func(w *world) {
		w.must(w.Confirm(nil, oldOrder))
		asked := w.last(1)
		var counted atomic.Int32
		var all sync.WaitGroup
		for range 20 {
			q := w.query(admin, asked, "Run it")
			all.Go(func() {
				if pressed, _ := w.Press(q); pressed.Yes {
					counted.Add(1)
				}
			})
		}
		all.Wait()
		if synctest.Wait(); counted.Load() != 1 || len(w.toasts) != 20 {
			w.Errorf("%d presses counted and %d were answered", counted.Load(), len(w.toasts))
		}
	})
}

func TestAQuestionOutlivesCrashesOnEitherSideOfItsPress(t *testing.T) {
	inWorld(t, func(w *world) {
		changes := 0
		also := func(*sql.Tx) error { changes++; return nil }
		w.must(w.Confirm(also, oldOrder))
		asked := w.last(1)
		w.restart()
		w.must(w.Confirm(also, oldOrder))
		if again := w.last(1); again.Buttons[0][0] != asked.Buttons[0][0] || changes != 2 {
			w.Errorf("asked again: buttons %v after %v, and %d changes", again.Buttons, asked.Buttons, changes)
		}

		q := w.query(admin, asked, "Run it")
		w.change(func() { w.broken = errors.New("the disk is full") })
		if pressed, err := w.Press(q); err == nil || pressed != nothing {
			w.Errorf("on a full disk: %+v, %v", pressed, err)
		}
		if synctest.Wait(); !strings.Contains(w.toasts[q.ID], "could not record") {
			w.Errorf("toast = %q", w.toasts[q.ID])
		}
		w.change(func() { w.broken = nil })
		w.press(q, runIt, "")

		// The daemon dies before the effect, and is down until the question would have run out.
		w.pass(remote.QuestionLife + time.Hour)
		w.restart()
		w.press(w.query(admin, asked, "Run it"), nothing, "already")
		w.press(q, runIt, "")
		w.must(w.Confirm(nil, oldOrder))
		w.isClosed(w.last(1), "→ Run it")
	})
}

func TestNoAndRetractedAndOldQuestions(t *testing.T) {
	inWorld(t, func(w *world) {
		ask := func(n int) botapi.CallbackQuery {
			w.must(w.Confirm(nil, remote.Question{To: private, Key: fmt.Sprint(n), Text: "Go on?\n```\nopen", Ref: "ref"}))
			return w.query(admin, w.last(n), "No")
		}
		w.press(ask(1), remote.Pressed{Place: private, Ref: "ref"}, "No")
		w.must(w.Retract("1", "Overtaken."))
		w.isClosed(w.last(1), "→ No")

		q := ask(2)
		w.must(w.Retract("2", "Overtaken."))
		w.isClosed(w.last(2), "Overtaken.")
		w.press(q, nothing, "no longer works")

		q = ask(3)
		w.pass(remote.QuestionLife + time.Second)
		w.press(q, nothing, "no longer works")
		w.isClosed(w.last(3), "Too old")

		w.pass(30 * 24 * time.Hour)
		ask(4)
		rows := 0
		w.must(w.db.Each(func(*sql.Rows) error { rows++; return nil }, `SELECT 1 FROM telegram_keyboards`))
		if rows != 1 {
			w.Errorf("%d keyboards are kept after a month", rows)
		}
	})
}

func TestAPickerIsPagedAndMarksTheCurrentChoice(t *testing.T) {
	inWorld(t, func(w *world) {
		topic := botapi.Place{Chat: admin, Topic: 9}
		picker := remote.Picker{To: topic, Title: "/model"}
		for i := range 19 {
			picker.Choices = append(picker.Choices, feature.Choice{Label: fmt.Sprint("m", i), Command: fmt.Sprint("/model ", strings.Repeat("long", 40), i), Current: i == 9})
		}
		picker.Choices[18].Detail = "4 GB *free*"
		w.must(w.Offer(nil, picker))
		second := w.last(1)
		w.says(second, "/model", "Page 2 of 3")
		if want := []string{"m8", "● m9", "m10", "m11", "m12", "m13", "m14", "m15", "‹ Back", "Next ›"}; !slices.Equal(labels(second), want) {
			w.Errorf("buttons = %q, want %q", labels(second), want)
		}
		w.press(w.query(stranger, second, "Next ›"), nothing, "Only")
		w.says(w.last(1), "Page 2 of 3")
		w.restart()
		w.press(w.query(admin, second, "Next ›"), nothing, "")
		third := w.last(1)
		w.says(third, "Page 3 of 3", "19 · m18 — 4 GB *free*")
		if slices.Contains(labels(third), "Next ›") {
			w.Errorf("the last page has %q", labels(third))
		}
		w.press(w.query(admin, second, "‹ Back"), nothing, "")
		if w.says(w.last(1), "Page 1 of 3"); slices.Contains(labels(w.last(1)), "‹ Back") {
			w.Errorf("the first page has %q", labels(w.last(1)))
		}

		// A button of a page that has just been turned still means what it says.
		w.press(w.query(admin, third, "19 · m18"), remote.Pressed{Place: topic, Command: picker.Choices[18].Command}, "m18")
		w.isClosed(w.last(1), "/model\n\n→ m18")
		w.press(w.query(admin, third, "‹ Back"), nothing, "already")
	})
}

func TestAPickerCopesWithOddLabels(t *testing.T) {
	inWorld(t, func(w *world) {
		if w.Offer(nil, remote.Picker{To: private}) == nil {
			w.Error("a picker with no choices was sent")
		}
		deep := "/home/ann/" + strings.Repeat("work/", 12)
		w.must(w.Offer(nil, remote.Picker{To: private, Choices: []feature.Choice{{Label: deep + "a"}, {Label: deep + "b"}, {Label: " \n", Command: "/new"}, {}, {Label: "a\u202eb\nc"}}}))
		w.says(w.last(1), "1 · "+deep+"a", "2 · "+deep+"b", "3 · /new", "4 · (no name)", "5 · a<U+202E>b c")
		if list := labels(w.last(1)); len(slices.Compact(list)) != 5 {
			w.Errorf("buttons cannot be told apart: %q", list)
		}
	})
}
