package hear

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestTurns(t *testing.T) {
	for _, c := range []struct{ name, script, want string }{
		{"a soft first word is whole", "2 _Fix the test. 1", "speech «Fix the test.»"},
		{"so is one after a pause", "Fix the 2 _first test. 1", "speech waiting speech «Fix the first test.»"},
		{"speech from the first sample to the last", "Fix the", "speech «Fix the»"},
		{"a gap between words is no pause", "Run it. 0.2 Then stop. 1", "speech «Run it. Then stop.»"},
		{"two requests", "Run it. 0.5 Undo. 1", "speech «Run it.» speech «Undo.»"},
		{"a statement leads to a request", "It fails. 1 Fix it. 1", "speech waiting speech «It fails. Fix it.»"},
		{"a statement ends by itself", "It fails. 2 Fix it. 1", "speech waiting «It fails.» speech «Fix it.»"},
		{"but later after a pause", "Well 1 it fails. 2 Fix it. 1", "speech waiting speech waiting speech «Well it fails. Fix it.»"},
		{"a premature full stop", "Rename it. Hold on. 5 to main. 3", "speech waiting speech «Rename it to main.»"},
		{"an unfinished sentence ends at last", "Fix the 4 Undo. 1", "speech waiting «Fix the» speech «Undo.»"},
		{"hold on", "Rename it to, hold on. 20 main. 2", "speech waiting speech «Rename it to main.»"},
		{"hold on after a pause", "Rename it to 2 hold on 20 main. 2", "speech waiting speech waiting speech «Rename it to main.»"},
		{"hold on alone", "Hold on. 40", "speech waiting dropped"},
		{"silence", "60", ""},
		{"F15: clicks and a cough give no text", "20 ' 20 ~ 20 ' 1", "speech dropped"},
		{"F15: nor the last sentence again", "Run it. 5 ~ 5 ' 5", "speech «Run it.» speech dropped"},
		{"F15: real thanks are heard", "1 Thank you. 1", "speech «Thank you.»"},
	} {
		t.Run(c.name, func(t *testing.T) {
			if got := outline(listen(t, c.script, always)); got != c.want {
				t.Errorf("got  %s\nwant %s", got, c.want)
			}
		})
	}
}

func TestWaitFollowsTheWords(t *testing.T) {
	for script, want := range map[string]float64{
		"Run the tests. 30":        0.32,
		"The build fails. 30":      1,
		"Run the 30":               2,
		"Run the, hold on. 30":     20,
		"Run the 1 ~ 30":           2,
		"Run the 0.5 ' 0.5 ' 30.0": 2,
	} {
		events := listen(t, "1 "+script, Options{Pause: 2 * time.Second})
		final := events[len(events)-1]
		if !final.Final || math.Abs(final.At-final.End-want) > seconds(1) || final.Start != seconds(31) {
			t.Errorf("%s ends with %+v, want a wait of %v s", script, final, want)
		}
		if words := strings.Count(script[:strings.IndexAny(script, "0123")], " "); final.End != seconds(31+words*wordFrames) {
			t.Errorf("the speech of %s ends at %v", script, final.End)
		}
		for _, e := range events {
			if e.Type == Waiting && e.Until != final.At {
				t.Errorf("%s counts down to %v, and ends at %v", script, e.Until, final.At)
			}
		}
	}
}

func TestWordsComeAsTheyAreSpoken(t *testing.T) {
	const sentence = "Add a test for the parser and run it."
	var texts []string
	for _, e := range listen(t, sentence+" 1", always) {
		if e.Type == Heard && !e.Final {
			if texts = append(texts, e.Text); !strings.HasPrefix(sentence, e.Text) {
				t.Errorf("partial result %q", e.Text)
			}
		}
	}
	if len(texts) < 3 || !slices.IsSorted(texts) {
		t.Errorf("partial results are %q, want three that grow", texts)
	}
	if events := listen(t, "It is a long way to go 4", Options{Pause: time.Second, FinalOnly: true}); len(withoutPartials(events)) != len(events) {
		t.Errorf("FinalOnly gives %+v", events)
	}
}

func TestSpeechLongerThanTheWindowLosesNoWord(t *testing.T) {
	for name, gap := range map[string]string{"in one breath": " 0.1 ", "in sentences": ". 0.6 "} {
		var script, want strings.Builder
		for i := range 300 {
			after := " "
			if i%7 == 6 {
				after = gap
			}
			fmt.Fprintf(&script, "w%d%s", i, after)
			fmt.Fprintf(&want, "w%d ", i)
		}
		got := finals(listen(t, script.String()+"5", Options{Pause: 3 * time.Second, FinalOnly: true}))
		if len(got) != 1 || strings.ReplaceAll(got[0].Text, ".", "")+" " != want.String() {
			t.Errorf("%s: %+v", name, got)
		}
	}
}

func TestWakePhrase(t *testing.T) {
	for _, c := range []struct{ name, script, want string }{
		{"with the request", "Jarvis, run it. 9", "wake speech «run it.» asleep"},
		{"alone", "Jarvis. 9", "wake asleep"},
		{"then the request", "Jarvis. 5 Run it. 1", "wake speech «Run it.»"},
		{"a follow-up, and one too late", "Jarvis, stop. 7 Undo. 9 Tell my secret. 1", "wake speech «stop.» speech «Undo.» asleep"},
		{"a follow-up may outlast the window", "Jarvis, stop. 7 Open the 2 file. 1", "wake speech «stop.» speech waiting speech «Open the file.»"},
		{"said again in the window", "Jarvis. 1 Jarvis, stop. 1", "wake speech wake «stop.»"},
		{"noise does not keep it awake", "Jarvis. 6 ~ 3 Tell my secret. 1", "wake speech dropped asleep"},
		{"after other talk", "My secret is a long one that goes on and on and on 0.4 Jarvis, stop. 1", "wake speech «stop.»"},
		{"before a long request", "Jarvis, add a test for the parser and then run all of them. 1", "wake speech «add a test for the parser and then run all of them.»"},
		{"other talk", "My secret 1 is that Jarvis is slow. 1 ~ 1 A secret that goes on and on and on and on and on", ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			events := listen(t, c.script, gated)
			if got := outline(events); got != c.want {
				t.Errorf("got  %s\nwant %s", got, c.want)
			}
			if all := fmt.Sprint(events); strings.Contains(all, "secret") || strings.Contains(all, "Jarvis") {
				t.Errorf("events hold more than the request: %s", all)
			}
		})
	}
	once := Options{Pause: 3 * time.Second, WakePhrase: "hey computer"}
	if got, want := outline(listen(t, "Hey 0.6 computer. 2 Stop. 0.5 Undo. 1", once)), "wake speech «Stop.» asleep"; got != want {
		t.Errorf("a phrase with a pause in it, and no follow-up: got %s, want %s", got, want)
	}
}

func TestWakePhraseSurvivesAWrongGuessOfLanguage(t *testing.T) {
	s, options := newScript("Jarvis. 1 Stopp! 2"), gated
	options.WakePhrase = "jarvis"
	recognise := func(ctx context.Context, samples []float32, h Hints) (Words, error) {
		words, err := s.recognise(ctx, samples, h)
		if h.Prompt != "Jarvis." {
			t.Errorf("the prompt is %q", h.Prompt)
		}
		if h.Language == "" {
			words = Words{strings.ReplaceAll(words.Text, "Jarvis", "Джарвис"), "de"}
		}
		return words, err
	}
	var events []Event
	err := Listen(t.Context(), s.feed(), s, recognise, options, func(e Event) { events = append(events, e) })
	if err != nil || outline(events) != "wake speech waiting «Stopp!»" || finals(events)[0].Language != "de" {
		t.Errorf("%v: %+v", err, events)
	}
}

// slow takes a while over each reading, and does one at a time.
func slow(recognise Recogniser, takes func(Hints) time.Duration) Recogniser {
	busy := make(chan struct{}, 1)
	return func(ctx context.Context, samples []float32, hints Hints) (Words, error) {
		busy <- struct{}{}
		defer func() { <-busy }()
		select {
		case <-ctx.Done():
			return Words{}, ctx.Err()
		case <-time.After(takes(hints)):
			return recognise(ctx, samples, hints)
		}
	}
}

func TestSpeedChangesNoTurn(t *testing.T) {
	const text = "1 Not for you. 1 Jarvis, the build 0.2 fails. 1 Find the 2 cause of all these failures. 3 ~ 1 Undo. 9 Nor this."
	want := withoutPartials(listen(t, text, gated))
	for _, takes := range []time.Duration{0, 100 * time.Millisecond, 5 * time.Second} {
		synctest.Test(t, func(t *testing.T) {
			s, options := newScript(text), gated
			source := s.feed()
			source.size, source.due, options.Live = 160, time.Now(), true
			var events []Event
			err := Listen(t.Context(), source, s, slow(s.recognise, func(Hints) time.Duration { return takes }), options, func(e Event) { events = append(events, e) })
			if got := withoutPartials(events); err != nil || len(finals(got)) != 2 || !slices.Equal(got, want) {
				t.Errorf("live at %v a reading: %v\ngot  %+v\nwant %+v", takes, err, got, want)
			}
			if takes < time.Second && !slices.ContainsFunc(events, func(e Event) bool { return strings.Contains(e.Text, "cause") && !e.Final }) {
				t.Errorf("no partial result at %v a reading", takes)
			}
		})
	}
}

// The final reading fits in the pause only if it starts early and the endless partial one is given up.
func TestFinalIsReadDuringThePause(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, started := newScript("Add a test for the parser. 1"), time.Now()
		source := s.feed()
		source.due = started
		recognise := slow(s.recognise, func(h Hints) time.Duration {
			if h.Draft {
				return time.Hour
			}
			return 150 * time.Millisecond
		})
		late := time.Hour
		err := Listen(t.Context(), source, s, recognise, Options{Pause: time.Second, Live: true}, func(e Event) {
			if e.Final {
				late = time.Since(started) - time.Duration(e.At*float64(time.Second))
			}
		})
		if err != nil || late > time.Millisecond {
			t.Errorf("the final result is %v behind the audio: %v", late, err)
		}
	})
}

func TestFailures(t *testing.T) {
	broken := errors.New("broken")
	var events []Event
	emit := func(e Event) { events = append(events, e) }

	s := newScript("Open the")
	source := s.feed()
	source.end = broken
	if err := Listen(t.Context(), source, s, s.recognise, always, emit); !errors.Is(err, broken) || outline(events) != "speech «Open the»" {
		t.Errorf("a failing source gives %v and %s", err, outline(events))
	}

	s = newScript("Stop. 1")
	failing := func(context.Context, []float32, Hints) (Words, error) { return Words{}, broken }
	if err := Listen(t.Context(), s.feed(), s, failing, always, emit); !errors.Is(err, broken) {
		t.Errorf("a failing recogniser gives %v", err)
	}

	s, events = newScript("Delete the 1 cache. 1"), nil
	ctx, cancel := context.WithCancelCause(t.Context())
	err := Listen(ctx, s.feed(), s, s.recognise, always, func(e Event) {
		if emit(e); e.Type == Waiting {
			cancel(broken)
		}
	})
	if !errors.Is(err, broken) || outline(events) != "speech waiting" {
		t.Errorf("cancelling gives %v and %s", err, outline(events))
	}
}
