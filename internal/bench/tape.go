package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"path/filepath"
	"slices"

	"github.com/oa/oa/senses/audio"
)

// tapeGap outlasts every wait of a listener that has no follow-up window.
const tapeGap = 5 * audio.SampleRate

// A tape is sounds one after another, with silence between them.
type tape struct {
	names  []string
	sounds [][]float32
}

func (t *tape) add(name string, sound []float32) {
	t.names, t.sounds = append(t.names, name), append(t.sounds, sound)
}

func secondsOf(samples int) float64 { return float64(samples) / audio.SampleRate }

// A tick is 10 ms.
const tick = audio.SampleRate / 100

func powers(sound []float32) (each []float64) {
	for part := range slices.Chunk(sound, tick) {
		var sum float64
		for _, sample := range part {
			sum += float64(sample * sample)
		}
		each = append(each, sum/tick)
	}
	return each
}

// loud marks the ticks within 25 dB of the sound's loudest twentieth.
func loud(sound []float32) (marks []bool) {
	each := powers(sound)
	floor := slices.Sorted(slices.Values(each))[len(each)*19/20] * math.Pow(10, -2.5)
	for _, power := range each {
		marks = append(marks, power > floor)
	}
	return marks
}

// soundEnd is the time after the last loud tick.
func soundEnd(sound []float32) float64 {
	marks := loud(sound)
	end := len(marks)
	for end > 0 && !marks[end-1] {
		end--
	}
	return secondsOf(end * tick)
}

// splice puts a second of silence in the middle of a quiet stretch of 50 ms or more, with 200 ms of sound on each side.
func splice(sound []float32, random *rand.Rand) (spliced []float32, ok bool) {
	const shortestGap, margin = 5, 20
	marks := loud(sound)
	var louds, gaps []int
	for i, isLoud := range marks {
		if isLoud {
			louds = append(louds, i)
		}
	}
	for i := margin; i <= len(louds)-margin; i++ {
		if louds[i]-louds[i-1] > shortestGap {
			gaps = append(gaps, (louds[i]+louds[i-1]+1)/2*tick)
		}
	}
	if len(gaps) == 0 {
		return nil, false
	}
	at := gaps[random.IntN(len(gaps))]
	return slices.Concat(sound[:at], make([]float32, audio.SampleRate), sound[at:]), true
}

// speechLevel is the amplitude of the loud ticks.
func speechLevel(sound []float32) float64 {
	var sum, count float64
	marks := loud(sound)
	for i, power := range powers(sound) {
		if marks[i] {
			sum, count = sum+power, count+1
		}
	}
	return math.Sqrt(sum / count)
}

// mix adds noise at 10 dB below the speech, each measured over its loud ticks.
func mix(speech, noise []float32) []float32 {
	gain := float32(speechLevel(speech) / speechLevel(noise) / math.Sqrt(10))
	mixed := slices.Clone(speech)
	for i := range mixed {
		mixed[i] += gain * noise[i%len(noise)]
	}
	return mixed
}

// tapeOf reads the clips of a set in OA_CORPUS whose names have the prefix.
func (b *bench) tapeOf(ctx context.Context, set, prefix string) (t tape, err error) {
	clips, err := readClips(set, prefix)
	for i := 0; i < len(clips); i += max(1, b.every) {
		sound, err := readSound(ctx, clips[i].path)
		if err != nil {
			return t, fmt.Errorf("%s: %w", clips[i].path, err)
		}
		t.add(filepath.Base(clips[i].path), sound)
	}
	return t, err
}

func readSound(ctx context.Context, path string) (sound []float32, err error) {
	file, err := audio.Open(ctx, "ffmpeg", path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	for block := make([]float32, audio.SampleRate); ; {
		n, err := file.Read(block)
		if sound = append(sound, block[:n]...); errors.Is(err, io.EOF) {
			return sound, nil
		} else if err != nil {
			return nil, err
		}
	}
}
