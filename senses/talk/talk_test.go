package talk

import (
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/senses/hear"
	"github.com/oa/oa/senses/narrate"
	"github.com/oa/oa/senses/wire"
)

const recipe = "Heat the oven. Sift the flour. Beat the eggs well. Fold them in."

// readsTheRecipe leaves it at the first word of the recipe's third step.
func (r *room) readsTheRecipe(streaming bool) {
	r.listen(Auto)
	r.says("Read me the recipe.")
	if r.does(Event{Step: Wrote, Text: recipe}); !streaming {
		r.does(Event{Step: Ended})
	}
	r.pass(lag + 7*wordTime)
	r.wantActs("send Read me the recipe.")
	r.locked(func() { r.words = nil })
}

func shell(step Step, command string) Event {
	args, _ := json.Marshal(map[string]string{"command": command})
	return Event{Step: step, ID: "q1", Name: "shell", Args: args, Folder: "/code/shop"}
}

func reads(path string) Event {
	return Event{Step: Called, Name: "file_read", Args: json.RawMessage(`{"path":"` + path + `"}`)}
}

func TestSwitchingOnWarmsTheModelAndChimes(t *testing.T) {
	inRoom(t, func(r *room) {
		if r.talk.State().Mode != Off || r.talk.Busy() || r.listeners != 0 {
			t.Fatal("the microphone is on from the start")
		}
		state, _, err := r.talk.Listen(r.Context(), r.caller, Auto, func(*feature.Caller) error { return nil })
		r.wantActs("warm")
		if err != nil || state.Ear != Hearing || !r.talk.Busy() || !slices.Equal(r.chimes, []string{"rising"}) {
			t.Errorf("%+v, %v, chimes %q", state, err, r.chimes)
		}
	})
}

func TestAMicrophoneThatCannotOpenStaysOff(t *testing.T) {
	inRoom(t, func(r *room) {
		r.deafness = errors.New("there is no microphone")
		state, _, err := r.talk.Listen(r.Context(), r.caller, Auto, func(*feature.Caller) error { return nil })
		if r.pass(time.Minute); !errors.Is(err, r.deafness) || state.Mode != Off || r.talk.Busy() || r.listeners != 1 {
			t.Errorf("%+v, %v after %d tries", state, err, r.listeners)
		}
	})
}

func TestF16SpeakingOverAnAnswerKeepsWhatWasHeardAndThenAsks(t *testing.T) {
	for _, streaming := range []bool{true, false} {
		inRoom(t, func(r *room) {
			r.readsTheRecipe(streaming)
			r.says("How hot?")
			r.wantActs("cut after Heat the oven. Sift the flour. Beat", "send How hot?")
			r.answers("180 degrees.")
			r.wantSaid("180 degrees.")
		})
	}
}

func TestACoughCutsNothing(t *testing.T) {
	inRoom(t, func(r *room) {
		r.readsTheRecipe(false)
		r.says("")
		r.wantSaid("the eggs well. Fold them in.")
		r.wantActs()
	})
}

func TestPauseKeepsTheAnswerForContinue(t *testing.T) {
	inRoom(t, func(r *room) {
		r.readsTheRecipe(false)
		r.says("Pause.")
		r.wantSaid("")
		r.says("Continue.")
		r.wantSaid("Beat the eggs well. Fold them in.")
		r.says("Say that again.")
		r.wantSaid(recipe)
		r.says("Continue.")
		r.wantSaid("There is nothing to continue.")
		r.wantActs()
	})
}

func TestOrdersReachNoModel(t *testing.T) {
	inRoom(t, func(r *room) {
		r.listen(Auto)
		r.says("Build it.")
		r.does(shell(Called, "make"))
		r.says("Pause.", "Continue.", "Slash status.", "Stop.", "Undo.")
		r.wantActs("send Build it.", "/pause", "/resume", "/status", "/stop task", "/undo")
		if got := r.said(); !strings.HasSuffix(got, "Took back one file.") {
			t.Errorf("it said %q", got)
		}
		r.says("Stop the server.")
		r.wantActs("send Stop the server.")
	})
}

func TestAsleepItTakesNothingButWakeUp(t *testing.T) {
	inRoom(t, func(r *room) {
		r.listen(Auto)
		r.says("Go to sleep.")
		r.begins()
		r.heard(hear.Event{Type: hear.Heard, Text: "A private word"})
		r.ends("A private word.")
		r.says("Undo.")
		r.wantActs()
		if r.talk.State().Ear != Asleep || r.told(func(u Update) bool { return u.Partial != "" || u.Edit != nil }) {
			t.Errorf("asleep, it showed %+v", r.updates)
		}
		r.says("Wake up.", "Hello there.")
		r.wantActs("send Hello there.")
	})
}

func TestConfirmModeBuildsALineThatCanBeCorrected(t *testing.T) {
	inRoom(t, func(r *room) {
		r.listen(Confirm)
		r.says("Open the cache file.", "And delete it.", "Scratch that.", "Replace cache with cash.", "Spell K U B E.")
		r.wantLine("Open the cash file. kube")
		r.says("Scratch that.", "Send.")
		r.wantActs(`learn "cash" for "cache"`, `learn "kube" for ""`, "send Open the cash file.")
	})
}

func TestATerminalKeepsItsTypingAndSendsForItself(t *testing.T) {
	inRoom(t, func(r *room) {
		r.terminal("one")
		r.listen(Confirm)
		r.talk.Draft("one", "Look at \uFFFC")
		r.talk.Draft("two", "Another terminal's line")
		r.says("and fix it.")
		r.wantLine("Look at \uFFFC and fix it.")
		r.says("Send.")
		if r.wantActs(); !r.told(func(u Update) bool { return u.Send && u.Seat.Terminal == "one" }) {
			t.Error("the terminal was not told to send")
		}
	})
}

func TestReplaceIsATaskUnlessItMendsAMishearing(t *testing.T) {
	inRoom(t, func(r *room) {
		r.listen(Auto)
		r.says("Open the cash file.")
		r.answers("There is none.")
		r.said()
		r.says("Replace cash with cache.")
		r.wantActs("send Open the cash file.", `learn "cache" for "cash"`, "anew Open the cache file.")
		r.answers("It is open.")
		r.said()
		r.says("Replace cache with store.")
		r.wantActs("send Replace cache with store.")
	})
}

func TestARequestThatGoesOnStaysOneMessage(t *testing.T) {
	inRoom(t, func(r *room) {
		r.listen(Auto)
		r.says("Delete the files.")
		r.begins()
		r.wantActs("send Delete the files.", "withdraw")
		r.ends("that end in tmp.")
		r.wantActs("anew Delete the files that end in tmp.")
		r.says("")
		r.wantActs("withdraw", "anew Delete the files that end in tmp.")
		r.says("Stop.")
		r.wantActs("withdraw")
	})
}

func TestSpeechSteersATaskThatHasBegunItsWork(t *testing.T) {
	inRoom(t, func(r *room) {
		r.listen(Auto)
		r.says("Fix the tests.")
		r.does(shell(Called, "go test ./..."))
		r.says("Only those of the parser.")
		r.wantActs("send Fix the tests.", "send Only those of the parser.")
	})
}

func TestWordsThatCannotBeSentAreKept(t *testing.T) {
	inRoom(t, func(r *room) {
		r.listen(Auto)
		r.refusal = errors.New("no model is installed")
		r.says("Fix the tests.")
		if got := r.said(); !strings.Contains(got, "model is installed") {
			t.Errorf("it said %q", got)
		}
		r.refusal = nil
		r.says("Send.")
		r.wantActs("send Fix the tests.")
	})
}

func TestStaleNarrationIsDropped(t *testing.T) {
	inRoom(t, func(r *room) {
		r.listen(Auto)
		r.says("Explain it.")
		r.does(reads("first.go"))
		r.pass(lag + time.Millisecond)
		r.does(reads("second.go"), reads("third.go"))
		r.answers("It parses.")
		if got := r.said(); !strings.Contains(got, "first") || strings.Contains(got, "second") || strings.Contains(got, "third") || !strings.HasSuffix(got, "It parses.") {
			t.Errorf("it said %q", got)
		}
	})
}

func TestAVoidedAnswerIsTakenBackAloud(t *testing.T) {
	inRoom(t, func(r *room) {
		r.readsTheRecipe(true)
		r.does(Event{Step: Retried})
		r.answers("Buy a cake.")
		r.wantSaid("Sorry, that was wrong. I am trying again. Buy a cake.")
	})
}

func (r *room) asksToRun(command string) {
	r.listen(Auto)
	r.says("Clean up.")
	r.wantActs("send Clean up.")
	r.does(shell(Called, command), shell(Asked, command))
}

func TestAnApprovalTakesOnlyAClearAnswer(t *testing.T) {
	inRoom(t, func(r *room) {
		r.asksToRun("make clean")
		if got := r.said(); !strings.Contains(got, "make clean") {
			t.Fatalf("it asked %q", got)
		}
		r.says("Maybe.", "Yesterday.", "Okay.")
		r.wantActs()
		r.says("Yes.")
		r.wantActs("answer q1 yes")
	})
	inRoom(t, func(r *room) {
		r.asksToRun("make clean")
		r.says("No.", "Yes, but keep the logs.")
		r.wantActs("answer q1 no", "send Yes, but keep the logs.")
	})
}

func TestAYesCountsOnlyForAQuestionThatWasHeard(t *testing.T) {
	inRoom(t, func(r *room) {
		r.asksToRun("make clean")
		r.pass(lag + wordTime)
		r.says("Yes.")
		r.wantActs()
		r.said()
		r.says("Yes.")
		r.wantActs("answer q1 yes")
	})
	inRoom(t, func(r *room) {
		r.terminal("one")
		r.listen(Auto)
		r.says("Clean up.")
		r.does(shell(Called, "make clean"))
		r.begins()
		r.does(shell(Asked, "make clean"))
		r.ends("Yes.")
		r.wantActs("send Clean up.")
	})
	inRoom(t, func(r *room) {
		r.asksToRun(strings.Repeat("rm -rf build && ", 200) + "true")
		r.said()
		r.says("Yes.")
		r.wantActs()
	})
}

func TestACrashCostsOnlyTheSentence(t *testing.T) {
	inRoom(t, func(r *room) {
		r.readsTheRecipe(false)
		r.crashes()
		r.wantSaid("Beat the eggs well. Fold them in.")
		r.says("Thanks for that.")
		r.wantActs("send Thanks for that.")
	})
}

func TestF14SpeechThatIsUnderWayMovesIntoANewListenersRoom(t *testing.T) {
	inRoom(t, func(r *room) {
		r.running = r.talk.Follow(r.caller, narrate.Style{})
		r.answers(recipe)
		r.pass(lag + 7*wordTime)
		r.words = nil
		r.listen(Auto)
		r.wantSaid("Beat the eggs well. Fold them in.")
	})
}

func TestAListenerThatKeepsFailingIsSwitchedOff(t *testing.T) {
	inRoom(t, func(r *room) {
		r.listen(Auto)
		r.deafness = errCrash
		r.crashes()
		if got := r.said(); r.listeners != mostFailures || r.talk.State().Mode != Off || !strings.Contains(got, "microphone is off") {
			t.Errorf("after %d tries it is %+v and said %q", r.listeners, r.talk.State(), got)
		}
	})
}

func TestTheFollowUpWindowOpensWhenTheAnswerHasBeenSaid(t *testing.T) {
	inRoom(t, func(r *room) {
		r.settings.WakePhrase = "jarvis"
		if r.listen(Auto); r.talk.State().Ear != Waiting {
			t.Fatalf("it starts as %+v", r.talk.State())
		}
		r.says("Look around.")
		r.does(reads("a.go"))
		r.heard(hear.Event{Type: hear.Asleep})
		if r.said(); r.tunings != nil || r.talk.State().Ear != Waiting {
			t.Fatalf("narration woke it: %v", r.tunings)
		}
		r.answers("It is small.")
		if r.said(); !slices.Equal(r.tunings, []time.Duration{r.settings.FollowUp}) {
			t.Errorf("it stayed awake for %v", r.tunings)
		}
	})
}

func TestAWakePhraseAppliesWhenItIsSavedAndAfterMuting(t *testing.T) {
	inRoom(t, func(r *room) {
		r.terminal("one")
		r.listen(Auto)
		r.locked(func() { r.settings.WakePhrase, r.settings.Hearing = "jarvis", "other" })
		if r.pass(settingsEvery); r.talk.State().Ear != Waiting || !r.talk.Speaks() {
			t.Fatalf("once saved, it is %+v", r.talk.State())
		}
		r.talk.Finish(r.Context())
		if r.listen(Off); r.talk.State().Ear != Waiting {
			t.Errorf("after muting, it is %+v", r.talk.State())
		}
	})
}

func TestALostMicrophoneIsAnnounced(t *testing.T) {
	inRoom(t, func(r *room) {
		r.listen(Auto)
		r.microphone <- wire.Listened{Notice: "The microphone is gone: error 5. Waiting."}
		r.wantSaid("The microphone is gone")
	})
}

func TestPushToTalkWithNoTerminalSendsOnRelease(t *testing.T) {
	inRoom(t, func(r *room) {
		r.listen(Off)
		r.says("Run the tests.")
		r.wantActs()
		if unsent := r.talk.Finish(r.Context()); unsent != "" || r.talk.State().Mode != Off {
			t.Fatalf("%q, %+v", unsent, r.talk.State())
		}
		r.wantActs("send Run the tests.")
		r.answers("They pass.")
		r.wantSaid("They pass.")

		r.listen(Confirm)
		r.says("Half a thought.")
		if unsent := r.talk.Finish(r.Context()); unsent != "Half a thought." || r.talk.Busy() {
			t.Errorf("stopping returned %q", unsent)
		}
		r.wantActs()
	})
}

func TestTheMicrophoneGoesOffWithTheTerminalThatSwitchedItOn(t *testing.T) {
	inRoom(t, func(r *room) {
		leave := r.terminal("one")
		r.listen(Auto)
		r.caller = new(*r.caller)
		r.caller.Session = "older"
		leaveAgain := r.terminal("one")
		leave()
		if r.pass(time.Second); r.talk.State().Seat != (Seat{"/code/shop", "older", "one"}) {
			t.Fatalf("the seat did not follow: %+v", r.talk.State())
		}
		leaveAgain()
		if r.pass(time.Second); r.talk.State().Mode != Off {
			t.Error("it listens with nobody to see that")
		}
	})
}

func TestADesktopKeyMeansTheTerminalUsedLast(t *testing.T) {
	inRoom(t, func(r *room) {
		leave := r.terminal("one")
		r.terminal("two")
		r.talk.Used("one")
		r.caller = new(*r.caller)
		r.caller.Terminal, r.caller.Project.Root, r.caller.Project.Workspace = "", "/home", true
		if r.listen(Off); r.talk.State().Seat != (Seat{Project: "/code/shop", Terminal: "one"}) {
			t.Fatalf("speech goes to %+v", r.talk.State().Seat)
		}
		leave()
		if r.pass(time.Second); r.talk.State().Mode == Off {
			t.Error("the terminal took a microphone with it that it had not switched on")
		}
	})
}

func TestSwitchToTakesOnlyAProject(t *testing.T) {
	inRoom(t, func(r *room) {
		r.listen(Auto)
		r.says("Switch to open agents.")
		r.wantSaid("Now in open-agents.")
		r.says("Switch to tabs.")
		if r.wantActs("warm", "send Switch to tabs."); r.talk.State().Seat.Session != "in /code/open-agents" {
			t.Errorf("speech goes to %+v", r.talk.State().Seat)
		}
	})
}

func TestOnlyTheSeatIsSpokenWhileTheMicrophoneIsOn(t *testing.T) {
	inRoom(t, func(r *room) {
		typed := func(text string) {
			c := new(*r.caller)
			c.Session = "typed"
			r.running = r.talk.Follow(c, narrate.Style{})
			r.answers(text)
		}
		typed("One.")
		r.wantSaid("One.")
		r.caller.Session, r.caller.Named = "spoken", true
		r.listen(Auto)
		typed("Two.")
		r.wantSaid("")
	})
}

func TestAGrantDoesNotPassToTheNextWhoSpeaks(t *testing.T) {
	inRoom(t, func(r *room) {
		granted := new(*r.caller)
		granted.Session, granted.Allow = "typed", []string{"shell(unsandboxed)"}
		r.running = r.talk.Follow(granted, narrate.Style{})
		r.answers("Done.")
		r.said()
		r.caller.Project.Root, r.caller.Project.Workspace = "/home", true
		r.listen(Auto)
		r.says("Deploy it.")
		if r.wantActs("send Deploy it."); r.talk.State().Seat != (Seat{Project: "/code/shop", Session: "typed"}) {
			t.Errorf("speech goes to %+v", r.talk.State().Seat)
		}
	})
}

func TestAnOrderThatIsNotForTheTaskLetsItGoOn(t *testing.T) {
	inRoom(t, func(r *room) {
		r.readsTheRecipe(true)
		r.says("Quiet.")
		r.does(shell(Called, "make"))
		r.answers("It is built.")
		r.wantSaid("It is built.")
		r.wantActs()
	})
	inRoom(t, func(r *room) {
		r.readsTheRecipe(true)
		r.says("Go to sleep.")
		r.wantActs()
		r.answers(" Bake it.")
		r.wantSaid("")
		r.wantActs("cut after Heat the oven. Sift the flour. Beat")
	})
}

func TestSpeakingOverARepeatCutsNothing(t *testing.T) {
	inRoom(t, func(r *room) {
		r.readsTheRecipe(false)
		r.said()
		r.says("Say that again.")
		r.pass(time.Second)
		r.says("How hot?")
		r.wantActs("send How hot?")
	})
}

func TestPauseHoldsARequestThatWasJustMade(t *testing.T) {
	inRoom(t, func(r *room) {
		r.listen(Auto)
		r.says("Delete the old tests.", "Pause.")
		r.said()
		r.wantActs("send Delete the old tests.", "withdraw")
		r.says("Continue.")
		r.wantActs("anew Delete the old tests.")
	})
}

func TestScratchThatStopsWhatATerminalHasJustSent(t *testing.T) {
	inRoom(t, func(r *room) {
		r.terminal("one")
		r.listen(Confirm)
		r.says("Delete the old tests.", "Send.")
		_, _ = desk{r}.Submit(r.Context(), new(*r.caller), Message{Text: "Delete the old tests."})
		r.says("Scratch that.")
		r.wantActs("send Delete the old tests.", "/stop task")
	})
}

func TestStopAndPauseHoldDuringAnApproval(t *testing.T) {
	inRoom(t, func(r *room) {
		r.asksToRun("make clean")
		r.says("No, stop!")
		r.wantActs("/stop task")
	})
	inRoom(t, func(r *room) {
		r.asksToRun("make clean")
		r.says("Pause.", "Continue.")
		r.wantActs("/pause", "/resume")
	})
}
