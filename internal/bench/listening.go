package main

import (
	"bytes"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/oa/oa/senses/audio"
)

//go:embed testdata/requests.txt
var spokenRequests string

// A heard is a line of `oa listen --json`.
type heard struct {
	Type, Text, Verbatim string
	At                   float64
	Final                bool
}

func (b *bench) listening(ctx context.Context) error {
	o, err := b.scriptedOA()
	if err != nil {
		return err
	}
	var failures []error
	for _, step := range []struct {
		name    string
		measure func(context.Context, *oa) error
	}{{"requests", b.requestDelay}, {"quiet", b.quietRoom}, {"noise", b.noiseText}, {"pauses", b.splicedPauses}, {"wake", b.wakeMisses}, {"false-wakes", b.falseWakes}} {
		if ctx.Err() == nil && (b.only == nil || slices.Contains(b.only, step.name)) {
			progress("measuring %s", step.name)
			failures = append(failures, step.measure(ctx, o))
		}
	}
	if failures == nil {
		return errors.New("--only takes requests, quiet, noise, pauses, wake or false-wakes here")
	}
	return errors.Join(failures...)
}

// play returns the events of each sound, timed from its start.
func (b *bench) play(ctx context.Context, o *oa, t tape, wakePhrase string, flags ...string) ([][]heard, error) {
	var file bytes.Buffer
	var starts []float64
	wav, length := audio.NewWAV(&file, audio.SampleRate), 0
	for _, sound := range t.sounds {
		starts, length = append(starts, secondsOf(length)), length+len(sound)+tapeGap
		if err := errors.Join(wav.Write(sound), wav.Write(make([]float32, tapeGap))); err != nil {
			return nil, err
		}
	}
	path := filepath.Join(b.work, "tape.wav")
	if err := os.WriteFile(path, file.Bytes(), 0o600); err != nil {
		return nil, err
	}
	cmd := o.with("OA_VOICE_WAKE_PHRASE="+wakePhrase, "OA_VOICE_FOLLOW_UP=0").command(ctx, append([]string{"listen", "--yes", "--json", "--final-only", "--input", path}, flags...)...)
	cmd.Dir, cmd.Stderr = b.work, os.Stderr
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("oa listen: %w", err)
	}
	events := make([][]heard, len(t.sounds))
	for line := range bytes.Lines(out) {
		var e heard
		if err := json.Unmarshal(line, &e); err != nil {
			return nil, fmt.Errorf("oa listen printed %q: %w", line, err)
		}
		if after, _ := slices.BinarySearch(starts, e.At); e.Final || e.Type == "wake" {
			e.At -= starts[after-1]
			events[after-1] = append(events[after-1], e)
		}
	}
	return events, nil
}

// count plays the tape, and counts and prints the sounds whose events are wrong.
func (b *bench) count(ctx context.Context, o *oa, t tape, wakePhrase string, wrong func([]heard) bool) (faults int, err error) {
	events, err := b.play(ctx, o, t, wakePhrase)
	for i, got := range events {
		if wrong(got) {
			faults++
			progress("%s gave %v", t.names[i], got)
		}
	}
	return faults, err
}

func anyEvent(events []heard) bool { return len(events) > 0 }

func (b *bench) noiseText(ctx context.Context, o *oa) error {
	noise, err := b.tapeOf(ctx, "noise", "")
	if err != nil {
		return err
	}
	faults, err := b.count(ctx, o, noise, "", anyEvent)
	if err == nil {
		b.report.check("noise clips that give text", outOf(faults, len(noise.sounds)), "≤ 1 of 40", faults <= 1)
	}
	return err
}

func (b *bench) wakeMisses(ctx context.Context, o *oa) error {
	noise, err := b.tapeOf(ctx, "noise", "")
	if err != nil {
		return err
	}
	asleep := func(events []heard) bool { return len(events) == 0 || events[0].Type != "wake" }
	var missed, missedInNoise, total int
	for _, phrase := range []string{"computer", "jarvis"} {
		clean, err := b.tapeOf(ctx, "wakeword", phrase+"/")
		if err != nil {
			return err
		}
		var noisy tape
		for i, sound := range clean.sounds {
			n := i % len(noise.sounds)
			noisy.add(clean.names[i]+" with "+noise.names[n], mix(sound, noise.sounds[n]))
		}
		plain, plainErr := b.count(ctx, o, clean, phrase, asleep)
		mixed, mixedErr := b.count(ctx, o, noisy, phrase, asleep)
		if err := errors.Join(plainErr, mixedErr); err != nil {
			return err
		}
		missed, missedInNoise, total = missed+plain, missedInNoise+mixed, total+len(clean.sounds)
	}
	b.report.check("wake phrases missed", outOf(missed, total), "≤ 2 of 80", missed <= 2)
	b.report.check("  with noise at 10 dB", outOf(missedInNoise, total), "≤ 4 of 80", missedInNoise <= 4)
	return nil
}

func (b *bench) falseWakes(ctx context.Context, o *oa) error {
	for phrase, rival := range map[string]string{"computer": "jarvis/", "jarvis": "computer/"} {
		var all tape
		for _, set := range [][2]string{{"wakeword", "other/"}, {"wakeword", rival}, {"speech", ""}, {"noise", ""}} {
			t, err := b.tapeOf(ctx, set[0], set[1])
			if err != nil {
				return err
			}
			all = tape{append(all.names, t.names...), append(all.sounds, t.sounds...)}
		}
		faults, err := b.count(ctx, o, all, phrase, anyEvent)
		if err != nil {
			return err
		}
		b.report.check(fmt.Sprintf("other keywords, speech and noise that wake %q", phrase), outOf(faults, len(all.sounds)), "0", faults == 0)
	}
	return nil
}

func (b *bench) splicedPauses(ctx context.Context, o *oa) error {
	// LibriSpeech and LJ Speech are the English ones.
	english, err := b.tapeOf(ctx, "speech", "l")
	if err != nil {
		return err
	}
	var spliced tape
	random := rand.New(rand.NewPCG(b.seed, b.seed))
	for i, sound := range english.sounds {
		if paused, ok := splice(sound, random); ok {
			spliced.add(english.names[i], paused)
		}
	}
	events, err := b.play(ctx, o, spliced, "")
	if err != nil {
		return err
	}
	whole := 0
	for i, got := range events {
		if len(got) == 1 {
			whole++
		} else {
			progress("%s gave %v", spliced.names[i], got)
		}
	}
	b.report.check("English clips that stay one turn with a second spliced in", outOf(whole, len(events)), "≥ 80%", whole*5 >= len(events)*4)
	b.noteDelays("  audio time from their end to the final event", spliced, events)
	return nil
}

func (b *bench) requestDelay(ctx context.Context, o *oa) error {
	var requests tape
	for request := range strings.Lines(spokenRequests) {
		sound, err := b.synthesise(ctx, o, request)
		if err != nil {
			return err
		}
		requests.add(strings.TrimSpace(request), sound)
	}
	events, err := b.play(ctx, o, requests, "")
	if err == nil {
		b.noteDelays("audio time from the end of a request to its final event", requests, events)
	}
	return err
}

func (b *bench) noteDelays(figure string, t tape, events [][]heard) {
	var delays []time.Duration
	quick := 0
	for i, got := range events {
		if len(got) == 0 {
			continue
		}
		delay := time.Duration((got[len(got)-1].At - soundEnd(t.sounds[i])) * float64(time.Second)).Round(time.Millisecond)
		if delays = append(delays, delay); delay < time.Second {
			quick++
		}
	}
	if delays == nil {
		b.report.check(figure, "nothing was heard", "any", false)
		return
	}
	b.report.note(figure, fmt.Sprintf("%v (slowest %v; %s under 1 s)", median(delays), slices.Max(delays), outOf(quick, len(events))))
}

func (b *bench) synthesise(ctx context.Context, o *oa, text string) ([]float32, error) {
	path := filepath.Join(b.work, "request.wav")
	cmd := o.command(ctx, "say", "--yes", "--out", path, text)
	cmd.Dir, cmd.Stderr = b.work, os.Stderr
	if err := cmd.Run(); err != nil {
		return nil, fmt.Errorf("oa say: %w", err)
	}
	return readSound(ctx, path)
}
