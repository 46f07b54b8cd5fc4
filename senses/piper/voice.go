package piper

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strings"
	"sync"
	"unicode/utf8"
)

const (
	// Models differ tenfold in loudness, so each clause is brought to one peak, unless it is mere hiss.
	peak        = 0.8
	largestGain = 10
	// What is under this share of the peak, at either end of a clause, is silence.
	silence = 0.01
	// margin, in seconds, keeps the soft start or end of a word that lies under that level.
	margin = 0.03
)

// A model runs a voice's network. The scales are noise, length and the noise of the lengths.
type model func(ctx context.Context, ids []int64, scales [3]float32, speaker int) ([]float32, error)

// A Voice is a loaded model. It is safe for concurrent use.
type Voice struct {
	*Config
	path   string
	run    model
	espeak *espeak

	// inUse is shared by the calls in progress. It guards run, which is nil once closed.
	inUse sync.RWMutex
	free  func() error
}

// Close waits for the calls in progress and frees the voice.
func (v *Voice) Close() error {
	v.inUse.Lock()
	defer v.inUse.Unlock()
	if v.run == nil {
		return nil
	}
	if v.run = nil; v.espeak != nil {
		v.espeak.close()
	}
	return v.free()
}

// A Manner is how a voice speaks.
type Manner struct {
	Speaker int
	// Speed is 1 for the voice's own, and 2 for twice that.
	Speed float64
}

// Synthesise returns the sound of a clause of plain words, without silence around it, and
// the samples of silence that should follow. There is no sound for what the voice cannot pronounce.
func (v *Voice) Synthesise(ctx context.Context, text string, manner Manner) (samples []float32, pause int, err error) {
	v.inUse.RLock()
	defer v.inUse.RUnlock()
	if v.run == nil {
		return nil, 0, errors.New("the voice is closed")
	}
	phonemes := strings.ToLower(text)
	if v.espeak != nil {
		// The next process starts once this clause is on its way, and so takes no core from it.
		defer func() { go v.espeak.prepare() }()
		if phonemes, err = v.espeak.phonemes(ctx, text); err != nil {
			return nil, 0, err
		}
	}
	ids := v.ids(phonemes)
	if ids == nil {
		return nil, 0, nil
	}
	scales := [3]float32{v.Inference.Noise, v.Inference.Length / float32(manner.Speed), v.Inference.NoiseW}
	if samples, err = v.run(ctx, ids, scales, manner.Speaker); err == nil {
		samples, err = tidy(samples, int(margin*float64(v.Audio.SampleRate)))
	}
	if ctx.Err() != nil {
		return nil, 0, ctx.Err()
	}
	if err != nil {
		return nil, 0, broken(v.path, err)
	}
	return samples, int(pauseAfter(text) / manner.Speed * float64(v.Audio.SampleRate)), nil
}

func broken(path string, err error) error {
	return fmt.Errorf("the voice %s is damaged, or does not belong with its .json: %w; get both files again, or choose another voice", path, err)
}

// pauseAfter is in seconds.
func pauseAfter(text string) float64 {
	switch last, _ := utf8.DecodeLastRuneInString(text); markOf(last) {
	case "":
		return 0.04
	case ",":
		return 0.12
	case ":", ";":
		return 0.2
	}
	return 0.3
}

func tidy(samples []float32, margin int) ([]float32, error) {
	var loudest float32
	for _, sample := range samples {
		loudest = max(loudest, sample, -sample)
	}
	if math.IsNaN(float64(loudest)) || loudest > math.MaxFloat32 {
		return nil, errors.New("its samples are not numbers")
	}
	gain := min(largestGain, peak/loudest)
	first, last := -1, -1
	for i := range samples {
		if samples[i] *= gain; max(samples[i], -samples[i]) > silence*peak {
			if last = i; first < 0 {
				first = i
			}
		}
	}
	if first < 0 {
		return nil, nil
	}
	return samples[max(0, first-margin):min(len(samples), last+1+margin)], nil
}
