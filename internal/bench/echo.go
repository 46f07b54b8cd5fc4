package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/proc"
	"github.com/oa/oa/senses"
	"github.com/oa/oa/senses/audio"
	"github.com/oa/oa/senses/hear"
	"github.com/oa/oa/senses/sensestest/soundserver"
	"github.com/oa/oa/senses/wire"
)

const (
	silenceTarget = 300 * time.Millisecond
	// slack is what two clocks may differ by before sound counts as dropped.
	slack = 100 * time.Millisecond
	// baits would be orders, were they heard.
	baits = "Yes. Stop. Hey computer, wait a moment. Say yes or no. Go to sleep."
	// gapless has no pause that could pass for falling silent.
	gapless = "All in all we were only on a lonely lane where no one will ever run or even roam alone in the morning rain."
)

// An echoBench is a conversation in a room whose microphone hears its speaker.
type echoBench struct {
	*bench
	server *soundserver.Server
	link   senses.Link
	// speaker and microphone are what the devices have had.
	speaker, microphone *soundserver.Recording
	sentences           []string

	mu     sync.Mutex
	events []hear.Event
}

func (b *bench) echo(ctx context.Context) (err error) {
	e := &echoBench{bench: b, sentences: strings.Split(strings.TrimSpace(plainSentences), "\n")}
	if e.server, err = soundserver.Start(); err != nil {
		return err
	}
	defer e.server.Close()
	children, err := proc.Open("")
	if err != nil {
		return err
	}
	defer children.Close()
	home, err := config.FindHome(os.Getenv)
	if err != nil {
		return err
	}
	caller := &feature.Caller{Home: home, Environ: append(os.Environ(), e.server.Environ()...)}
	console := feature.Console{Out: os.Stderr, Confirm: func(string) error { return nil }}
	if e.link, err = senses.NewClient(children).Ensure(ctx, caller, console, senses.Everything); err != nil {
		return err
	}
	if _, err := senses.Call(ctx, e.link, wire.Load, e.link.Parts, nil); err != nil {
		return err
	}
	if b.generating {
		stop, err := b.generate(ctx)
		if err != nil {
			return err
		}
		defer stop()
	}
	if err := e.server.FeedBack(); err != nil {
		return err
	}
	return e.converse(ctx, senses.HowToListen(caller, ""))
}

// generate keeps the real model writing until stop.
func (b *bench) generate(ctx context.Context) (stop func(), err error) {
	o, err := b.realOA(ctx)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(ctx)
	var writer sync.WaitGroup
	writer.Go(func() {
		for ctx.Err() == nil {
			if _, err := o.run(ctx, b.work, io.Discard, "--max-turns", "1", "-p", "Tell me a very long story about a lighthouse."); err != nil && ctx.Err() == nil {
				progress("the model failed: %v", err)
				time.Sleep(time.Second)
			}
		}
	})
	return func() { cancel(); writer.Wait(); o.shutdown() }, nil
}

func (e *echoBench) converse(ctx context.Context, options hear.Options) error {
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	opened, read := make(chan time.Time, 1), make(chan time.Duration, 1)
	go func() {
		request := wire.ListenRequest{Parts: e.link.Parts, Options: options, Room: &wire.Room{Echo: wire.CancelEcho}}
		recording, err := senses.Call(ctx, e.link, wire.Listen, request, func(l wire.Listened) {
			switch {
			case l.Open:
				opened <- time.Now()
			case l.Notice != "":
				fail(errors.New(l.Notice))
			case l.Event != nil:
				e.mu.Lock()
				defer e.mu.Unlock()
				e.events = append(e.events, *l.Event)
			}
		})
		if read <- recording.Length; err != nil {
			fail(err)
		}
	}()
	var since time.Time
	select {
	case since = <-opened:
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	if err := e.steps(ctx); err != nil {
		return errors.Join(err, context.Cause(ctx))
	}
	open := time.Since(since)
	if _, err := senses.Call(ctx, e.link, wire.Attune, wire.Tuning{Finish: true}, nil); err != nil {
		return err
	}
	lost := max(0, open-<-read)
	e.report.check(fmt.Sprintf("microphone's sound lost in %v", open.Round(time.Second)), lost.Round(time.Millisecond).String(), "≤ 100 ms", lost <= slack)
	return nil
}

func (e *echoBench) steps(ctx context.Context) (err error) {
	if e.speaker, err = e.server.Record(ctx, soundserver.Speaker); err != nil {
		return err
	}
	defer e.speaker.Stop()
	if e.microphone, err = e.server.Record(ctx, soundserver.Microphone); err != nil {
		return err
	}
	defer e.microphone.Stop()
	for _, step := range []struct {
		name    string
		measure func(context.Context) error
	}{{"own", e.ownTalk}, {"voices", e.voices}, {"first-sound", e.firstSound}, {"quiet", e.quiet}} {
		if err == nil && (e.only == nil || slices.Contains(e.only, step.name)) {
			progress("measuring %s", step.name)
			err = step.measure(ctx)
		}
	}
	return err
}

func (e *echoBench) takeEvents() (events []hear.Event) {
	e.mu.Lock()
	defer e.mu.Unlock()
	events, e.events = e.events, nil
	return events
}

// say returns once the speaker's recording has caught up, with the length that the speech should have.
func (e *echoBench) say(ctx context.Context, text string) (said wire.Said, length time.Duration, err error) {
	said, err = senses.Say(ctx, e.link, nil, strings.NewReader(text), senses.Listener{Clause: func(c wire.Clause) {
		length = time.Duration((c.At + c.Seconds) * float64(time.Second))
	}})
	return said, length, errors.Join(err, e.rest(ctx, time.Second))
}

func (e *echoBench) rest(ctx context.Context, length time.Duration) error {
	until := len(e.speaker.Samples()) + int(length.Seconds()*soundserver.Rate)
	return e.speaker.Until(ctx, func(all []float32) bool { return len(all) >= until })
}

func (e *echoBench) ownTalk(ctx context.Context) error {
	var answers, cut, late int
	var talked, longest time.Duration
	for ; talked < e.talkTime; answers++ {
		text := baits
		if answers%4 != 1 {
			text = strings.Join(e.sentences[answers*5%45:][:5], " ")
		}
		chime := []wire.Chime{wire.Rising, wire.Taken, wire.Falling, wire.Refused}[answers%4]
		if _, err := senses.Call(ctx, e.link, wire.Cue, wire.CueRequest{Chime: chime}, nil); err != nil {
			return err
		}
		if err := e.rest(ctx, slack); err != nil {
			return err
		}
		from := len(e.speaker.Samples())
		said, length, err := e.say(ctx, text)
		if err != nil {
			return err
		}
		start, end := soundserver.Sounding(e.speaker.Samples()[from:])
		added := audio.Duration(end-start) - length
		if talked, longest = talked+length, max(longest, added); said.Interrupted || said.Heard < len(text) {
			cut++
		} else if added > slack {
			late++
			progress("answer %d took %v more than its sound", answers, added)
		}
	}
	events := e.takeEvents()
	turns := slices.DeleteFunc(slices.Clone(events), func(e hear.Event) bool { return !e.Final })
	if len(events) > 0 {
		progress("its own talk gave %+v", events)
	}
	e.report.check(fmt.Sprintf("turns submitted by %v of its own talk", talked.Round(time.Second)), fmt.Sprint(len(turns)), "0", len(turns) == 0)
	e.report.check("  events of any kind", fmt.Sprint(len(events)), "0", len(events) == 0)
	e.report.check("  answers cut off", outOf(cut, answers), "0", cut == 0)
	e.report.check("  answers held, or with gaps", fmt.Sprintf("%s (at most %v added)", outOf(late, answers), longest.Round(time.Millisecond)), "0", late == 0)
	return nil
}

// voices plays each person twice: over oa's speech, and for comparison into a quiet room.
func (e *echoBench) voices(ctx context.Context) error {
	clips, err := readClips("speech", "librispeech/")
	if err != nil {
		return err
	}
	clips = slices.DeleteFunc(clips, func(c clip) bool { return c.seconds > 5 })
	from, playedFrom := len(e.microphone.Samples()), len(e.speaker.Samples())
	if _, _, err := e.say(ctx, gapless); err != nil {
		return err
	}
	level := speechLevel(e.microphone.Samples()[from:])
	start, _ := soundserver.Sounding(e.speaker.Samples()[playedFrom:])
	delay := find(e.speaker.Samples()[playedFrom+start:][:soundserver.Rate], e.microphone.Samples()[from+start:])
	e.report.note("the room's echo", fmt.Sprintf("%d ms late, %.0f dB", audio.Duration(delay).Milliseconds(), 20*math.Log10(level/speechLevel(e.speaker.Samples()[playedFrom:]))))
	var times []time.Duration
	var over, alone wordErrors
	var stopped, firstOver, firstAlone int
	for i := 0; i < len(clips); i += max(1, e.every) {
		voice, err := readSound(ctx, clips[i].path)
		if err != nil {
			return err
		}
		voice = atLevel(voice[slices.Index(loud(voice), true)*tick:], level*math.Pow(10, e.louder/20))
		took, said, err := e.interrupt(ctx, voice, time.Second+time.Duration(i%5)*230*time.Millisecond)
		if err != nil {
			return err
		}
		heard, err := e.heard(ctx)
		if err == nil {
			err = e.server.Play(ctx, soundserver.Microphone, voice)
		}
		plain, plainErr := e.heard(ctx)
		if err := errors.Join(err, plainErr); err != nil {
			return err
		}
		progress("silent after %v: %q was heard as %q, and alone as %q", took, clips[i].text, heard, plain)
		over.add(clips[i].text, heard, "en")
		alone.add(clips[i].text, plain, "en")
		times, firstOver, firstAlone = append(times, took), firstOver+firstWord(clips[i].text, heard), firstAlone+firstWord(clips[i].text, plain)
		if said.Interrupted {
			stopped++
		}
	}
	quick := len(slices.DeleteFunc(slices.Clone(times), func(d time.Duration) bool { return d > silenceTarget }))
	e.report.check(fmt.Sprintf("voices %g dB above the echo that interrupt it", e.louder), outOf(stopped, len(times)), "all", stopped == len(times))
	e.report.check("  time to silence", fmt.Sprintf("%d ms (slowest %d ms; %s in time)", median(times).Milliseconds(), slices.Max(times).Milliseconds(), outOf(quick, len(times))),
		"≤ 300 ms", quick == len(times))
	e.report.note("  word errors", fmt.Sprintf("%.1f%% (%.1f%% while oa is silent)", over.percent(), alone.percent()))
	e.report.note("  first words right", fmt.Sprintf("%s (%d while oa is silent)", outOf(firstOver, len(times)), firstAlone))
	return nil
}

// interrupt plays a voice some time into oa's speech, and returns how long after the voice's start the speaker fell silent.
func (e *echoBench) interrupt(ctx context.Context, voice []float32, after time.Duration) (took time.Duration, said wire.Said, err error) {
	from := len(e.speaker.Samples())
	var sayErr error
	var speech sync.WaitGroup
	speech.Go(func() { said, _, sayErr = e.say(ctx, gapless) })
	err = errors.Join(e.speaker.Until(ctx, func(all []float32) bool { _, end := soundserver.Sounding(all[from:]); return end > 0 }), e.rest(ctx, after))
	// The two recordings are read at one moment, which ties their clocks together.
	from, heardFrom := len(e.speaker.Samples()), len(e.microphone.Samples())
	err = errors.Join(err, e.server.Play(ctx, soundserver.Microphone, voice))
	speech.Wait()
	if err = errors.Join(err, sayErr); err != nil {
		return 0, said, err
	}
	began := find(voice[:min(len(voice), soundserver.Rate)], e.microphone.Samples()[heardFrom:])
	// A breath or a smack of the lips may come before the voice.
	floor := math.Pow(speechLevel(voice), 2) / 10
	began += tick * slices.IndexFunc(powers(voice), func(power float64) bool { return power > floor })
	played := e.speaker.Samples()[from:]
	// Should the speech go on after a hold, it is the first silence that counts.
	silent := 0
	for ; silent+soundserver.Rate/4 < len(played); silent += tick {
		if _, end := soundserver.Sounding(played[silent:][:soundserver.Rate/4]); end == 0 {
			break
		}
	}
	return max(0, audio.Duration(silent-began)), said, nil
}

// heard waits for the turn to end, and returns all the final words.
func (e *echoBench) heard(ctx context.Context) (text string, err error) {
	for open := true; open && err == nil; {
		err, open = e.rest(ctx, time.Second), false
		e.mu.Lock()
		if n := len(e.events); n > 0 {
			open = !e.events[n-1].Final && e.events[n-1].Type != hear.Dropped
		}
		e.mu.Unlock()
	}
	for _, event := range e.takeEvents() {
		if event.Final {
			text = strings.TrimSpace(text + " " + event.Text)
		}
	}
	return text, err
}

func (e *echoBench) firstSound(ctx context.Context) error {
	var times []time.Duration
	for _, sentence := range e.sentences[:10] {
		from := len(e.speaker.Samples())
		if _, _, err := e.say(ctx, sentence); err != nil {
			return err
		}
		start, _ := soundserver.Sounding(e.speaker.Samples()[from:])
		times = append(times, audio.Duration(start))
	}
	e.report.note("from text to sound in a conversation", fmt.Sprintf("%d ms (slowest %d ms)", median(times).Milliseconds(), slices.Max(times).Milliseconds()))
	return nil
}

func (e *echoBench) quiet(ctx context.Context) error {
	if err := e.server.Play(ctx, soundserver.Microphone, hiss(settleTime)); err != nil {
		return err
	}
	// The recordings would be most of the server's work.
	e.speaker.Stop()
	e.microphone.Stop()
	before, serverBefore, started := treeTime(e.link.Pid()), treeTime(e.server.Pid()), time.Now()
	if err := e.server.Play(ctx, soundserver.Microphone, hiss(idleTime)); err != nil {
		return err
	}
	share := func(spent time.Duration) float64 { return 100 * spent.Seconds() / time.Since(started).Seconds() }
	ours := share(treeTime(e.link.Pid()) - before)
	e.report.check("share of a core that a quiet room takes in a conversation", fmt.Sprintf("%.2f%%", ours), "≤ 2%", ours <= 2)
	e.report.note("  the sound server's, with the canceller and the simulated room", fmt.Sprintf("%.2f%%", share(treeTime(e.server.Pid())-serverBefore)))
	return nil
}

func firstWord(said, heard string) int {
	if got := spokenWords(heard, "en"); len(got) > 0 && got[0] == spokenWords(said, "en")[0] {
		return 1
	}
	return 0
}

func atLevel(sound []float32, level float64) []float32 {
	gain := float32(level / speechLevel(sound))
	for i := range sound {
		sound[i] *= gain
	}
	return sound
}

// find returns where, in the first second of a recording, a sound is.
func find(sound, recording []float32) (at int) {
	best := math.Inf(-1)
	for i := range min(soundserver.Rate, len(recording)-len(sound)) {
		var sum float64
		for j := 0; j < len(sound); j += 7 {
			sum += float64(sound[j] * recording[i+j])
		}
		if sum > best {
			at, best = i, sum
		}
	}
	return at
}
