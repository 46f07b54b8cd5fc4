package chats

import (
	"strings"
	"testing"
	"time"

	"github.com/oa/oa/telegram/botapi"
)

func TestAYesAtACardIsAnsweredAndNotPassedOn(t *testing.T) {
	inWorld(t, served, func(w *world) {
		w.send(dm(owner, "ask hold"))
		w.send(dm(owner, "Yes, go ahead!"))
		w.send(dm(owner, "", func(m *botapi.Message) { m.Voice = &botapi.File{ID: "Okay."} }))
		w.shows(owner, "Press Once", "🎤 Okay.", "Press Once")
		w.send(dm(owner, "yes, but not there"))
		w.release("hold")
		w.send(dm(owner, "yes"))
		w.submitted("ask hold", "yes, but not there", "yes")
	})
}

func TestAPlanHasButtonsUntilTheChatMovesOn(t *testing.T) {
	for _, next := range []string{"/new", "/project shop", "something else"} {
		inWorld(t, served, func(w *world) {
			w.send(dm(owner, "/plan draft one"))
			w.shows(owner, "re:draft one", "/plan approve")
			w.crash()
			w.send(dm(owner, next))
			if w.tap(owner, owner, "Approve") {
				t.Errorf("the plan can be approved after %q", next)
			}
			w.send(dm(owner, "/plan draft two"))
			w.press(owner, owner, "Approve")
			if taken := w.history.messages(); taken[len(taken)-1].Text != "/plan approve" {
				t.Errorf("the Desk took %+v", taken)
			}
		})
	}
}

func TestFollowOffersSeveralTasksAndShowsTheCallThatRuns(t *testing.T) {
	inWorld(t, served, func(w *world) {
		w.atDesk("desk1", "search hold")
		w.atDesk("desk2", "pause")
		w.pass(time.Second)
		w.send(dm(owner, "/follow"))
		w.press(owner, owner, "search hold")
		w.life.mu.Lock()
		defer w.life.mu.Unlock()
		if drafts := w.life.drafts; len(drafts) == 0 || !strings.Contains(drafts[0].Text, `⏳ web\_search`) {
			t.Errorf("the chat was shown %+v", drafts)
		}
	})
}

func TestOnlyTheAdminInPrivateIsToldOfAnEditAndOnce(t *testing.T) {
	inWorld(t, served, func(w *world) {
		for _, m := range []*botapi.Message{dm(owner, "again"), dm(owner, ""), dm(ann, "again"), says(owner, club, "@oa_bot again")} {
			w.queue(botapi.Update{Edited: m})
		}
		w.must(w.life.Take(w.unconfirmed))
		w.crash()
		w.shows(owner, "do not act on edits")
		w.shows(ann)
		w.shows(club)
		w.submitted()
	})
}
