package mood

import (
	"context"
	"math"
	"math/rand/v2"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/oa/oa/agent"
	"github.com/oa/oa/agent/history"
	"github.com/oa/oa/internal/feature"
)

// A bench is a keeper in a turn, on a fake clock. Its model takes a second to answer.
type bench struct {
	*Keeper
	agent.Companion
	caller        *feature.Caller
	answer        string
	asked, alarms atomic.Int32
}

func onBench(t *testing.T, test func(*testing.T, *bench)) {
	synctest.Test(t, func(t *testing.T) {
		b := &bench{caller: &feature.Caller{Session: "a"}}
		b.Keeper = &Keeper{OnStress: func(agent.Occasion, agent.Mood) { b.alarms.Add(1) }}
		parts, _ := b.start(feature.Host{Ask: func(_ context.Context, _ *feature.Caller, q feature.Question) (string, error) {
			if b.asked.Add(1); !q.Spare {
				t.Error("the question could delay a turn")
			}
			if b.answer == "" {
				return "", feature.ErrNoSpareSlot
			}
			time.Sleep(time.Second)
			return b.answer, nil
		}})
		defer parts.Close()
		b.Companion = b.Join(agent.Occasion{Caller: b.caller})
		test(t, b)
	})
}

// rounds plays + for a success and - for a failure, and returns ! for each round that ends with a note.
func (b *bench) rounds(results string, each time.Duration) (notes string) {
	for _, r := range results {
		time.Sleep(each)
		b.Observe(agent.Event{Type: agent.EventToolResult, OK: new(r == '+')})
		if strings.Contains(b.Advise(agent.Fill{}), "Slow down") {
			notes += "!"
		} else {
			notes += "."
		}
	}
	return notes
}

func (b *bench) vitals() (v agent.Vitals) {
	b.Gauge(b.caller, &v)
	return v
}

func TestMomentum(t *testing.T) {
	for results, want := range map[string]float64{"++": 0.2, "+++": 0.4, "-": -0.15, "--": -0.45, "-+-": -0.2, "++-+": 0.15} {
		onBench(t, func(t *testing.T, b *bench) {
			b.rounds(results, 0)
			if got := b.vitals().Mood.Valence; math.Abs(got-want) > 1e-9 {
				t.Errorf("%s gives a valence of %g, want %g", results, got, want)
			}
		})
	}
}

func TestTaskEndsAndAFullWindowMoveIt(t *testing.T) {
	onBench(t, func(t *testing.T, b *bench) {
		b.Advise(agent.Fill{Tokens: 400, Window: 1000})
		b.Advise(agent.Fill{Tokens: 400})
		if v := b.vitals(); v.Mood.Valence != 0 || !v.Stale.IsZero() {
			t.Errorf("with room to spare: %+v", v.Mood)
		}
		b.Advise(agent.Fill{Tokens: 900, Window: 1000})
		pressed := *b.vitals().Mood
		b.Observe(agent.Event{Type: agent.EventDone, Status: history.Complete})
		relieved := *b.vitals().Mood
		b.Observe(agent.Event{Type: agent.EventDone, Status: history.Failed})
		if pressed.Valence >= 0 || pressed.Arousal <= rest.arousal || relieved.Valence <= 0 || b.vitals().Mood.Valence >= 0 {
			t.Errorf("pressed %+v, relieved %+v, failed %+v", pressed, relieved, b.vitals().Mood)
		}
	})
}

func TestAnyMoodIsInRangeAndRestsInAboutAMinute(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		onBench(t, func(t *testing.T, b *bench) {
			for range random.IntN(12) {
				b.rounds(strings.Repeat(string("+-"[random.IntN(2)]), 1+random.IntN(8)), 0)
			}
			start := time.Now()
			for v := b.vitals(); !v.Stale.IsZero(); v = b.vitals() {
				if m := v.Mood; math.Abs(m.Valence) > 1 || m.Arousal < 0 || m.Arousal > 1 {
					t.Fatalf("out of range: %+v", m)
				}
				wait := time.Until(v.Stale)
				time.Sleep(wait)
				if wait != lookAgain && b.vitals().Mood.Word == v.Mood.Word {
					t.Fatalf("still %s at its stale time", v.Mood.Word)
				}
			}
			if took := time.Since(start); took > time.Minute || b.vitals().Mood.Word != calm.word {
				t.Fatalf("%s after %s", b.vitals().Mood.Word, took)
			}
		})
	}
}

func TestStressIsToldOnceASpell(t *testing.T) {
	for _, each := range []time.Duration{0, 5 * time.Minute} {
		onBench(t, func(t *testing.T, b *bench) {
			const results, want = "-----+---++++++-----", "..!"
			notes := b.rounds(results, each)
			synctest.Wait()
			if !strings.HasPrefix(notes, want) || strings.Count(notes[:15], "!") != 1 || strings.Count(notes, "!") != 2 || b.alarms.Load() != 2 {
				t.Errorf("at %s a round:\n%s\n%s with %d alarms", each, results, notes, b.alarms.Load())
			}
			if b.asked.Load() != 0 {
				t.Error("a model was asked with nobody looking")
			}
		})
	}
}

func TestAModelNamesTheMoodSeldom(t *testing.T) {
	for answer, want := range map[string]string{"Frazzled 🥵": "frazzled", "": "stressed", "\x1b[2Jbad 🥵": "stressed"} {
		onBench(t, func(t *testing.T, b *bench) {
			b.answer = answer
			b.rounds("----", 0)
			b.vitals()
			if synctest.Wait(); b.asked.Load() != 0 {
				t.Error("a single look led to a question")
			}
			start, v := time.Now(), b.vitals()
			if time.Since(start) > 0 || v.Mood.Word != "stressed" || time.Until(v.Stale) != lookAgain {
				t.Errorf("while asking: %+v, stale in %s", v.Mood, time.Until(v.Stale))
			}
			time.Sleep(lookAgain)
			if got := b.vitals().Mood.Word; got != want {
				t.Errorf("%q gives %q", answer, got)
			}
			for range 100 {
				b.rounds("+", time.Second)
				b.vitals()
			}
			if got := b.asked.Load(); got != 1 {
				t.Errorf("%d questions in 100 seconds", got)
			}
		})
	}
}

func TestParseLabel(t *testing.T) {
	for answer, want := range map[string]bool{
		"happy 😀": true, "🔥 Eager.\n": true, `"tense 😬"`: true,
		"happy": false, "😀": false, "very happy 😀": false, "happy 😀😀": false, "happy 👍🏽": false, "busy 👩‍💻": false, "happy 🇫🇷": false,
		"happy \u202e😀": false, "overenthusiastic 😀": false, "happy 🌡": false, "\xffhappy 😀": false,
	} {
		if got, ok := parseLabel(answer); ok != want {
			t.Errorf("%q gives %v, %t", answer, got, ok)
		}
	}
}

func TestOldMoodsAreForgotten(t *testing.T) {
	onBench(t, func(t *testing.T, b *bench) {
		b.rounds("+", 0)
		time.Sleep(2 * forgetAfter)
		other := &feature.Caller{Session: "b"}
		b.Join(agent.Occasion{Caller: other})
		if b.Gauge(other, new(agent.Vitals)); len(b.moods) != 0 {
			t.Errorf("%d moods are kept", len(b.moods))
		}
		if notes := b.rounds("---", 0); notes != "..!" {
			t.Errorf("a turn that outlasted its mood gets %s", notes)
		}
	})
}

func TestUsersRefusalIsNoFailure(t *testing.T) {
	onBench(t, func(t *testing.T, b *bench) {
		rest := *b.vitals().Mood
		for range 4 {
			b.Observe(agent.Event{Type: agent.EventToolResult, OK: new(false), Declined: true})
		}
		if got := *b.vitals().Mood; got != rest {
			t.Errorf("the mood went from %v to %v", rest, got)
		}
	})
}
