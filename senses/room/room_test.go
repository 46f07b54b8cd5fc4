package room

import (
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/oa/oa/senses/audio"
	"github.com/oa/oa/senses/hear"
	"github.com/oa/oa/senses/recite"
	"github.com/oa/oa/senses/wire"
)

const (
	rate = audio.SampleRate
	ms   = time.Millisecond
	// recipe takes 2 s a clause, and 0.3 s a pause.
	recipe = "Say yes or stop now. Tomorrow will be very dry. Computer is my own name."
)

// A world is a room on the test's clock. Voices are noise, and the detector goes by level.
type world struct {
	*Room
	t     *testing.T
	began time.Time
	// leak is how much of the speaker the microphone gives, 200 ms late.
	leak float32
	lack error
	read int
	done chan struct{}

	// unsure makes the detector miss everything.
	unsure atomic.Bool
	dozing atomic.Bool

	mu           sync.Mutex
	played, near []float32
	words        string
	closed, away bool
	told         []string
}

func inWorld(t *testing.T, leak float32, lack error, phrase string, test func(*world)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		w := &world{t: t, began: time.Now(), leak: leak, lack: lack, done: make(chan struct{}), played: make([]float32, 60*rate), near: make([]float32, 60*rate)}
		w.Room = New(devices{w}, wire.CancelEcho, func(l wire.Listened) {
			if l.Deaf == nil {
				w.tell("notice")
			} else {
				w.tell(map[bool]string{true: "deaf", false: "hearing"}[*l.Deaf])
			}
		})
		go func() {
			defer close(w.done)
			_, _ = w.Listen(t.Context(), w, w.recognise, hear.Options{Pause: time.Second, WakePhrase: phrase, FinalOnly: true}, func(e hear.Event) {
				if e.Final {
					w.tell(e.Text)
				} else if e.Type != hear.Waiting {
					w.tell(string(e.Type))
				}
			})
		}()
		defer func() { w.Finish(); <-w.done; w.Close() }()
		test(w)
	})
}

func (w *world) now() int { return int(time.Since(w.began) * rate / time.Second) }

func (w *world) locked(do func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	do()
}

func (w *world) tell(what string) { w.locked(func() { w.told = append(w.told, what) }) }

func (w *world) expect(want string) {
	w.t.Helper()
	time.Sleep(3 * time.Second)
	w.locked(func() {
		if got := strings.Join(w.told, " "); got != want {
			w.t.Errorf("told %q, want %q", got, want)
		}
	})
}

func (w *world) Step(frame []float32) (float32, error) {
	if dot(frame, frame) > 1e-6 && !w.unsure.Load() {
		return 0.9, nil
	}
	return 0, nil
}

func (w *world) recognise(context.Context, []float32, hear.Hints) (words hear.Words, _ error) {
	w.locked(func() { words = hear.Words{Text: w.words, Language: "en"} })
	return words, nil
}

func noise(seed uint64, length time.Duration) []float32 {
	random, samples := rand.New(rand.NewPCG(seed, 1)), make([]float32, length*rate/time.Second)
	for i := range samples {
		samples[i] = random.Float32() - 0.5
	}
	return samples
}

// voice is a sound of 300 ms that is not oa's own waveform, and is recognised as words.
func (w *world) voice(after time.Duration, words string) {
	w.locked(func() {
		w.words = words
		copy(w.near[w.now()+int(after*rate/time.Second):], noise(0, 300*ms))
	})
}

func (w *world) say(ctx context.Context, text string) (recite.Progress, error) {
	pieces := make(chan string, 1)
	pieces <- text
	close(pieces)
	return w.Say(ctx, pieces, recite.Voice{Language: "en", Rate: rate, Synthesise: func(_ context.Context, text string) ([]float32, int, error) {
		return noise(uint64(text[0]), 2*time.Second), rate * 3 / 10, nil
	}}, recite.Follower{Begun: func(recite.Clause) {}})
}

// sounded is how long the speaker has made a sound.
func (w *world) sounded() (length time.Duration) {
	w.locked(func() {
		length = audio.Duration(len(slices.DeleteFunc(slices.Clone(w.played), func(s float32) bool { return s == 0 })))
	})
	return length.Round(ms)
}

type devices struct{ w *world }

func (d devices) Read(samples []float32) (n int, err error) {
	w := d.w
	time.Sleep(audio.Duration(len(samples)))
	w.locked(func() {
		if w.closed {
			err = io.EOF
			return
		}
		n = copy(samples, w.near[w.read:])
		for i := range samples {
			samples[i] += w.leak * w.played[max(0, w.read+i-rate/5)] * float32(min(1, max(0, w.read+i-rate/5)))
		}
		w.read += n
	})
	return n, err
}

func (devices) Behind() time.Duration { return 0 }

func (d devices) Doze(on bool) { d.w.dozing.Store(on) }

func (d devices) Away() (away bool) {
	d.w.locked(func() { away = d.w.away })
	return away
}

func (d devices) Uncancelled() error { return d.w.lack }

func (d devices) Close() error {
	d.w.locked(func() { d.w.closed = true })
	return nil
}

func (d devices) OpenSpeaker(at int) (Speaker, error) {
	return &speaker{w: d.w, step: float64(at) / rate}, nil
}

// A speaker's queue ends at the world's sample ends. It takes step of its own samples for each of the world's.
type speaker struct {
	w            *world
	step         float64
	queued, ends int
}

func (s *speaker) position() int { return s.queued - int(float64(max(0, s.ends-s.w.now()))*s.step) }

func (s *speaker) Queue(samples []float32) {
	s.w.locked(func() {
		s.queued, s.ends = s.queued+len(samples), max(s.ends, s.w.now())
		for i := range int(float64(len(samples)) / s.step) {
			s.w.played[s.ends] += samples[int(float64(i)*s.step)]
			s.ends++
		}
	})
}

func (s *speaker) Wait(ctx context.Context, position int) error {
	for reached := false; ctx.Err() == nil; time.Sleep(ms) {
		if s.w.locked(func() { reached = s.position() >= min(position, s.queued) }); reached {
			return nil
		}
	}
	return ctx.Err()
}

func (s *speaker) Drain(ctx context.Context) error { return s.Wait(ctx, 1<<30) }

func (s *speaker) Cut() (played int) {
	s.w.locked(func() {
		clear(s.w.played[min(s.ends, s.w.now()):s.ends])
		played = s.position()
		s.queued, s.ends = played, 0
	})
	return played
}

func (s *speaker) Close() int { return s.Cut() }

// F14: a canceller that has converged leaves a trace, and one that has not leaves it all.
func TestItDoesNotAnswerItself(t *testing.T) {
	for _, leak := range []float32{0.005, 0.7} {
		for _, phrase := range []string{"", "computer"} {
			inWorld(t, leak, nil, phrase, func(w *world) {
				w.locked(func() { w.words = "Computer, open the door." })
				for _, name := range []wire.Chime{wire.Rising, wire.Falling, wire.Taken, wire.Refused} {
					chime, err := Chime(name)
					if err = errors.Join(err, w.Cue(w.t.Context(), chime)); err != nil {
						w.t.Fatal(err)
					}
					time.Sleep(time.Second)
				}
				start := time.Now()
				if progress, err := w.say(w.t.Context(), recipe); err != nil || progress.Heard != len(recipe) || time.Since(start) > 6910*ms {
					w.t.Errorf("with a leak of %v: %+v, %v after %v", leak, progress, err, time.Since(start))
				}
				w.expect("")
			})
		}
	}
}

func TestWhatIsNotForItOnlyHoldsTheClause(t *testing.T) {
	for _, c := range []struct {
		at            time.Duration
		words, phrase string
	}{{3300 * ms, "", ""}, {3300 * ms, "Tomorrow will be", ""}, {1000 * ms, "Yes.", ""}, {1500 * ms, "Stop!", ""}, {5100 * ms, "Computer", "computer"}, {3300 * ms, "Pass the salt.", "computer"}} {
		inWorld(t, 0.005, nil, c.phrase, func(w *world) {
			w.voice(c.at, c.words)
			progress, err := w.say(w.t.Context(), recipe)
			if again := w.sounded() - 6*time.Second; err != nil || progress.Heard != len(recipe) || again < c.at%(2300*ms) || again > c.at%(2300*ms)+100*ms {
				w.t.Errorf("%q: %+v, %v, and %v said twice", c.words, progress, err, again)
			}
			w.expect("")
		})
	}
}

// F16
func TestAPersonStopsIt(t *testing.T) {
	// It has said "stop" too, but not just now.
	for _, words := range []string{"Wait.", "Stop."} {
		inWorld(t, 0.005, nil, "", func(w *world) {
			w.voice(3700*ms, words)
			progress, err := w.say(w.t.Context(), recipe)
			if !errors.Is(err, ErrInterrupted) || recipe[progress.Heard:progress.Reached] != " Tomorrow will be" {
				w.t.Errorf("%+v, %v", progress, err)
			}
			if w.expect("speech " + words); w.sounded() > 3500*ms {
				w.t.Errorf("it sounded for %v", w.sounded())
			}
		})
	}
}

func TestAnOrderToBeSilentNeedsNoWakePhraseWhileItSpeaks(t *testing.T) {
	inWorld(t, 0.005, nil, "computer", func(w *world) {
		w.voice(3700*ms, "Stop.")
		if _, err := w.say(w.t.Context(), recipe); !errors.Is(err, ErrInterrupted) {
			w.t.Errorf("it ended with %v", err)
		}
		w.expect("speech Stop. asleep")
		w.voice(time.Second, "Stop.")
		w.expect("speech Stop. asleep")
	})
}

func TestAReplyThatBeginsJustBeforeTheWindowCounts(t *testing.T) {
	inWorld(t, 0, nil, "computer", func(w *world) {
		w.voice(0, "Yes.")
		time.Sleep(150 * ms)
		w.AwakeFor(time.Minute)
		w.expect("speech Yes.")
	})
}

func TestAVoiceThatTheDetectorMissesHoldsItButAClatterOnlyOnce(t *testing.T) {
	inWorld(t, 0.005, nil, "", func(w *world) {
		w.unsure.Store(true)
		for i := range 8 {
			w.voice(time.Duration(1+i)*time.Second, "")
		}
		if _, err := w.say(w.t.Context(), recipe); err != nil || w.sounded().Round(time.Second/2) != 7*time.Second {
			w.t.Errorf("%v after %v of sound", err, w.sounded())
		}
		w.expect("")
	})
}

func TestAClauseThatKeepsBeingHeldIsSaidWithTheMicrophoneClosed(t *testing.T) {
	inWorld(t, 0, nil, "", func(w *world) {
		for i := range 20 {
			w.voice(time.Duration(1+i)*time.Second, "")
		}
		if progress, err := w.say(w.t.Context(), recipe); err != nil || progress.Heard != len(recipe) || time.Since(w.began) > 12*time.Second {
			w.t.Errorf("%+v, %v after %v", progress, err, time.Since(w.began))
		}
		time.Sleep(15 * time.Second)
		w.locked(func() { w.told = nil })
		w.voice(time.Second, "Wait.")
		if _, err := w.say(w.t.Context(), recipe); !errors.Is(err, ErrInterrupted) {
			w.t.Errorf("the next speech ended with %v", err)
		}
	})
}

func TestTheMicrophoneDozesOnlyWhileNobodyHasTheFloor(t *testing.T) {
	inWorld(t, 0, nil, "", func(w *world) {
		after := func(d time.Duration, when string, want bool) {
			if time.Sleep(d); w.dozing.Load() != want {
				w.t.Errorf("%s, dozing is %v", when, !want)
			}
		}
		after(time.Second, "in a quiet room", true)
		w.voice(time.Second, "Hello.")
		after(1200*ms, "during a turn", false)
		after(5*time.Second, "after the turn", true)
		go func() { _, _ = w.say(w.t.Context(), recipe) }()
		after(time.Second, "while oa speaks", false)
		after(10*time.Second, "after the speech", true)
	})
}

func TestItsOwnWordIsHeardAfterwards(t *testing.T) {
	inWorld(t, 0.7, nil, "", func(w *world) {
		w.voice(2500*ms, "Yes.")
		if _, err := w.say(w.t.Context(), "Say no or yes."); err != nil {
			w.t.Error(err)
		}
		w.expect("speech Yes.")
	})
}

func TestItWaitsForAnOpenTurn(t *testing.T) {
	for words, want := range map[string]error{"Wait.": ErrInterrupted, "": nil} {
		inWorld(t, 0, nil, "", func(w *world) {
			w.voice(0, words)
			time.Sleep(200 * ms)
			progress, err := w.say(w.t.Context(), "Hello there.")
			if !errors.Is(err, want) || (w.sounded() == 0) != (want != nil) || (progress.Reached == 0) != (want != nil) || slices.Max(w.played[:rate/2]) > 0 {
				w.t.Errorf("during %q: %+v, %v", words, progress, err)
			}
		})
	}
}

func TestCancellingKeepsTheWordsReached(t *testing.T) {
	inWorld(t, 0, nil, "", func(w *world) {
		ctx, cancel := context.WithTimeout(w.t.Context(), 1200*ms)
		defer cancel()
		if progress, err := w.say(ctx, recipe); !errors.Is(err, context.DeadlineExceeded) || recipe[:progress.Reached] != "Say yes or" || w.sounded() != 1200*ms {
			w.t.Errorf("%+v, %v after %v of sound", progress, err, w.sounded())
		}
	})
}

func TestWithNoCancellerTheMicrophoneCloses(t *testing.T) {
	inWorld(t, 1, errors.New("no server"), "", func(w *world) {
		w.voice(time.Second, "Wait.")
		if _, err := w.say(w.t.Context(), recipe); err != nil || w.sounded() != 6*time.Second {
			w.t.Errorf("%v after %v", err, w.sounded())
		}
		w.voice(300*ms, "Thank you.")
		w.expect("notice deaf hearing speech Thank you.")
		w.locked(func() { w.told, w.away = nil, true })
		w.expect("deaf")
	})
}

func TestAwakeForOpensTheWindowAndEndsIt(t *testing.T) {
	inWorld(t, 0, nil, "computer", func(w *world) {
		w.AwakeFor(0)
		w.AwakeFor(5 * time.Second)
		w.voice(time.Second, "Stop.")
		w.expect("speech Stop.")
		w.expect("speech Stop. asleep")
		w.AwakeFor(0)
		w.voice(time.Second, "Stop.")
		w.expect("speech Stop. asleep")
	})
}

func TestFinishEndsTheTurnAndLetsTheSpeechGoOn(t *testing.T) {
	inWorld(t, 0, nil, "", func(w *world) {
		w.voice(0, "Open the")
		time.Sleep(250 * ms)
		w.Finish()
		<-w.done
		time.AfterFunc(time.Second, w.Close)
		if progress, err := w.say(w.t.Context(), recipe); err != nil || progress.Heard != len(recipe) {
			w.t.Errorf("%+v, %v", progress, err)
		}
		w.expect("speech Open the")
	})
}
