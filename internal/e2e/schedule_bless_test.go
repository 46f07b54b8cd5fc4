//go:build linux

package e2e

import (
	"slices"
	"strings"
	"testing"

	"github.com/oa/oa/internal/testkit/modelserver"
)

const keptForEver = `"keep_alive":-1`

// isWarming tells a request that only fills the cache from one that asks for an answer.
func isWarming(r modelserver.Request) bool { return r.MaxTokens == 1 }

// answersByWord gives a model that takes the step of a word in the newest message.
func answersByWord(steps map[string]modelserver.Step) modelserver.Config {
	return modelserver.Config{Script: func(r *modelserver.Request) modelserver.Step {
		for word, step := range steps {
			if !isWarming(*r) && strings.Contains(r.Last().Text, word) {
				return step
			}
		}
		return modelserver.Say(lastWord)
	}}
}

// queueWorld has the default mode network off, so that every request is the queue's.
func queueWorld(t *testing.T, config modelserver.Config) *world {
	w := newWorldIn(t, "", config)
	w.oa("config", "set", "dmn.enabled", "false")
	return w
}

// answersAskedFor returns the requests that neither warm the model nor let it idle.
func (w *world) answersAskedFor() []modelserver.Request {
	return slices.DeleteFunc(w.model.Requests(), func(r modelserver.Request) bool { return isWarming(r) || len(r.Messages) == 0 })
}

func (w *world) awaitBlessing(parts ...string) {
	w.Helper()
	w.await("blessed mode to say "+strings.Join(parts, " "), func() bool {
		status := w.quietly("/bless status")
		return !slices.ContainsFunc(parts, func(part string) bool { return !strings.Contains(status, part) })
	})
}

func (w *world) awaitRelease() {
	w.Helper()
	w.await("the model's idle time to be given back", func() bool {
		last := w.model.last()
		return len(last.Messages) == 0 && strings.Contains(string(last.Body), `"keep_alive":1800`)
	})
}

func TestBlessedModeKeepsThePrefixCachedAndWithNoIdleWorkAsksNothing(t *testing.T) {
	w := queueWorld(t, modelserver.Config{})
	w.holds(w.oa("/full-send-bless"), "Blessed mode is on", "Nothing is queued")
	w.awaitBlessing("The model is warm")
	// A reminder that is the owner's own wakes the queue, and shows that it has been looked at since.
	w.quietly("/remind in 1s call the dentist --tag me")
	w.awaitDueReminder("dentist")
	w.awaitBlessing("Queued: 0 items", "Today: 0 of")
	warming := w.model.last()
	if n := len(w.model.Requests()); n != 1 || !isWarming(warming) {
		t.Fatalf("%d requests with nothing queued, the last of them %s", n, warming.Body)
	}
	w.holds(string(warming.Body), keptForEver)

	w.quietly("hello there")
	task := w.answersAskedFor()[0]
	w.holds(string(task.Body), keptForEver)
	// Its last message stands in for the owner's.
	warming.Messages = warming.Messages[:len(warming.Messages)-1]
	if err := task.Extends(warming); err != nil || len(warming.Messages) == 0 || task.NumCtx != warming.NumCtx {
		t.Errorf("the cached prefix is of no use: %v", err)
	}

	w.holds(w.quietly("/bless stop"), "Blessed mode is off")
	w.awaitRelease()
}

func TestBlessedModeWorksThroughItsQueueOnceAcrossAKill(t *testing.T) {
	w := queueWorld(t, answersByWord(map[string]modelserver.Step{
		"invoice": modelserver.Say("The invoice is drafted.\nDONE"), "backup": modelserver.Say("The backup is sound."), "slides": modelserver.Say("The slides are sorted."),
	}))
	w.quietly("/remind flag check the backup")
	w.quietly("/remind in 1s draft the invoice --priority high --tag oa")
	w.awaitDueReminder("invoice")
	if len(w.model.Requests()) != 0 {
		t.Fatal("the model was called before the blessing")
	}
	w.holds(w.quietly("/bless"), "Queued: 2 items")
	w.await("both notes", func() bool { return strings.Contains(w.quietly("/remind show 1"), "The backup is sound.") })
	w.await("the prefix to be cached again", func() bool { return isWarming(w.model.last()) })

	w.kill(w.daemon())
	w.awaitBlessing("The model is warm", "Today: 2 of")
	w.quietly("/remind in 1s sort the slides")
	w.await("the third note", func() bool { return strings.Contains(w.quietly("/remind show 3"), "The slides are sorted.") })
	w.holds(w.owed(), "Completed: draft the invoice", "Worked on: check the backup", "Worked on: sort the slides")
	asked := w.answersAskedFor()
	if len(asked) != 3 {
		t.Fatalf("%d runs", len(asked))
	}
	for i, word := range []string{"invoice", "backup", "slides"} {
		w.holds(asked[i].Last().Text, word)
	}
}

func TestBlessedModeOutlastsEscAndEndsByStop(t *testing.T) {
	w := queueWorld(t, answersByWord(map[string]modelserver.Step{"story": modelserver.Say("Once upon").ThenHang(), "backup": modelserver.Hang()}))
	p := w.inTmux(100, 40).sends("/bless").sees("Blessed mode is on").sends("tell a story").sees("Once upon").press("Escape").rests()
	w.holds(w.quietly("/bless status"), "Blessed mode is on")

	w.quietly("/remind flag check the backup")
	w.await("the run", func() bool { return len(w.answersAskedFor()) == 2 })
	p.sends("/stop").sees("Blessed mode is off")
	w.awaitRelease()
	w.kill(w.daemon())
	w.holds(w.quietly("/bless status"), "Blessed mode is off")
	w.holds(w.quietly("/bless"), "Queued: 1 item")
}

func TestBlessedModeAnswersChatsFirstAndEndsByTheirStop(t *testing.T) {
	gate := make(chan struct{})
	b := addTelegram(queueWorld(t, answersByWord(map[string]modelserver.Step{
		"backup": modelserver.Say("The backup is sound.").When(gate), "slides": modelserver.Say("The slides are sorted."),
		"capital": modelserver.Say("It is Lima."), "story": modelserver.Hang(),
	}))).switchOn()
	b.ask(b.admin.Says("/remind flag check the backup"), "backup")
	b.ask(b.admin.Says("/remind flag sort the slides"), "slides")
	b.ask(b.admin.Says("/bless"), "Blessed mode is on")
	b.await("the first run", func() bool { return len(b.answersAskedFor()) == 1 })
	b.tg.Send(b.admin.Says("what is the capital of Peru"))
	b.await("the chat's turn", func() bool { return strings.Contains(b.quietly("sessions"), "Peru") })
	close(gate)
	b.sees(b.admin.ID, "It is Lima.")
	b.sees(b.admin.ID, "The backup is sound.")
	b.sees(b.admin.ID, "The slides are sorted.")
	first := func(word string) int {
		return slices.IndexFunc(b.answersAskedFor(), func(r modelserver.Request) bool { return strings.Contains(r.Last().Text, word) })
	}
	if first("capital") > first("slides") {
		t.Error("an item went before the message that waited")
	}

	b.tg.Send(b.admin.Says("tell a story"))
	b.await("the story", func() bool { return first("story") >= 0 })
	b.ask(b.admin.Says("/stop"), "Blessed mode is off")
	b.holds(b.quietly("/bless status"), "Blessed mode is off")
}

func TestBlessedModeKeepsItsItemsWhileTheKeyIsRefused(t *testing.T) {
	w := queueWorld(t, answersByWord(map[string]modelserver.Step{"backup": modelserver.Fail(401, "invalid api key")}))
	w.quietly("/remind flag check the backup")
	w.quietly("/bless")
	w.awaitBlessing("The last try failed", "Queued: 1 item", "Today: 0 of")
}

func TestBlessedModeKeepsItsItemsWhileNoModelIsInstalled(t *testing.T) {
	w := newWorld(t)
	w.setenv("OA_BACKEND_URL=")
	w.quietly("/remind flag check the backup")
	w.quietly("/bless")
	w.awaitBlessing("The last try failed", "oa setup model", "Queued: 1 item", "Today: 0 of")
}
