package talk

import (
	"testing"
	"time"
)

const tea = "Reminder: make the tea now."

func TestAnnouncementIsSaidWithTheMicrophoneAndAnswersOff(t *testing.T) {
	inRoom(t, func(r *room) {
		r.settings.Speak = false
		r.talk.Announce(r.caller, tea)
		if r.pass(lag + wordTime); !r.talk.Busy() {
			t.Error("the daemon may leave in the middle of it")
		}
		if r.wantSaid(tea); r.talk.Busy() || r.listeners != 0 || r.talk.caller != nil {
			t.Error("it has kept the daemon, opened the microphone or taken the seat")
		}
	})
}

func TestAnnouncementWaitsForAPersonAndOutlivesTheirMessage(t *testing.T) {
	inRoom(t, func(r *room) {
		r.listen(Auto)
		r.begins()
		r.talk.Announce(r.caller, tea)
		if r.pass(5 * time.Second); r.talk.State().Speaking {
			t.Fatal("it speaks over a person")
		}
		r.ends("Read me the recipe.")
		r.answers(recipe)
		r.wantSaid(tea + " " + recipe)
		r.wantActs("send Read me the recipe.")
	})
}

func TestAnnouncementDoesNotCutAnAnswer(t *testing.T) {
	inRoom(t, func(r *room) {
		r.readsTheRecipe(false)
		r.talk.Announce(r.caller, tea)
		r.wantSaid("the eggs well. Fold them in. " + tea)
		r.says("Repeat that.")
		r.wantSaid(tea)
		r.wantActs()
	})
}

func TestAnnouncementLeavesTheWakePhraseNeeded(t *testing.T) {
	inRoom(t, func(r *room) {
		r.settings.WakePhrase, r.settings.Speak = "hey computer", false
		r.listen(Auto)
		// The settings are read again while this is said.
		r.pass(settingsEvery - 2*wordTime)
		r.talk.Announce(r.caller, tea)
		if r.wantSaid(tea); len(r.tunings) > 0 || r.talk.State().Ear != Waiting {
			t.Errorf("whatever is said next would be a request: %v, %v", r.tunings, r.talk.State().Ear)
		}
	})
}

func TestAnnouncementStaysOutOfAnApprovalAndGoesStale(t *testing.T) {
	inRoom(t, func(r *room) {
		r.listen(Auto)
		r.says("Clean up.")
		r.does(shell(Asked, "make clean"))
		r.said()
		r.talk.Announce(r.caller, tea)
		r.wantSaid("")
		r.pass(announcementLife)
		r.does(Event{Step: Settled}, Event{Step: Ended})
		r.wantSaid("")
	})
}

func TestAFloodOfAnnouncementsIsCutShortAndCanBeHushed(t *testing.T) {
	inRoom(t, func(r *room) {
		for range 50 {
			r.talk.Announce(r.caller, "One.")
		}
		r.wantSaid("One. One. One. One.")
		r.talk.Announce(r.caller, tea)
		r.talk.Announce(r.caller, tea)
		r.talk.Hush()
		r.wantSaid("")
	})
}
