package chats

import (
	"strings"
	"testing"
	"time"
)

func TestAnAnswerOfATurnPutAsidePointsAtItsOwnQuestion(t *testing.T) {
	inWorld(t, served, func(w *world) {
		first, second := says(ann, club, "@oa_bot pause"), says(bob, club, "@oa_bot hold")
		w.send(first, second)
		w.release("pause")
		w.send(says(owner, club, "@oa_bot now"))
		w.release("hold")
		w.shows(club, "re:pause", "now", "hold")
		if shown := w.shown(club); shown[0].ReplyTo != first.ID || shown[2].ReplyTo != second.ID {
			t.Errorf("the answers to %d and %d point at %d and %d", first.ID, second.ID, shown[0].ReplyTo, shown[2].ReplyTo)
		}
	})
}

func TestALateStopSparesTheNextTurn(t *testing.T) {
	inWorld(t, served, func(w *world) {
		w.history.slowStops = true
		w.send(says(ann, club, "@oa_bot pause"))
		w.send(says(owner, club, "@oa_bot hold"))
		w.release("pause")
		w.release("stop")
		w.release("hold")
		w.shows(club, "re:pause", "re:hold")
	})
}

func TestAnOverdrawnTurnTakesNobodyElseDown(t *testing.T) {
	inWorld(t, served+`, "tokensPerDay": 1000`, func(w *world) {
		w.send(says(ann, club, "@oa_bot costly pause search hold"))
		w.send(says(bob, club, "@oa_bot mine"))
		w.release("pause")
		w.shows(club, "used up your share", "re:mine")
	})
}

func TestEachSenderHearsOfTheirOwnTokens(t *testing.T) {
	inWorld(t, served+`, "tokensPerDay": 1000`, func(w *world) {
		first, second := says(ann, club, "@oa_bot pause costly search hold"), says(bob, club, "@oa_bot mine")
		w.send(first, second)
		w.release("pause")
		w.shows(club, "used up your share", "used up your share")
		if shown := w.shown(club); shown[0].ReplyTo != first.ID || shown[1].ReplyTo != second.ID {
			t.Errorf("the notices point at %d and %d", shown[0].ReplyTo, shown[1].ReplyTo)
		}
	})
}

func TestAnOrderStaysInItsProjectWhileItsFileIsRead(t *testing.T) {
	inWorld(t, served, func(w *world) {
		w.send(dm(owner, "/project shop"))
		w.send(dm(owner, "change", photo("slow", "")), dm(owner, "this too"), dm(owner, "/project o/blog"), dm(owner, "/undo"), dm(owner, "there"))
		w.pass(time.Minute)
		w.release("slow")
		w.submitted("change", "this too", "/undo", "there")
		for i, m := range w.history.messages() {
			if want := []string{"shop", "shop", "blog", "blog"}[i]; !strings.HasSuffix(m.Project, want) {
				t.Errorf("%q ran in %s", m.Text, m.Project)
			}
		}
	})
}

func TestStopFreesAMoveThatWaitsForAFile(t *testing.T) {
	inWorld(t, served, func(w *world) {
		w.send(dm(owner, "change", photo("slow", "")), dm(owner, "/new"))
		w.send(dm(owner, "/stop"))
		w.shows(owner, "dropped the message", "did /new")
	})
}
