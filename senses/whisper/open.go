//go:build cgo

package whisper

import (
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"syscall"

	onnxruntime "github.com/yalue/onnxruntime_go"

	"github.com/oa/oa/senses/ort"
)

// Open loads the model in dir, which holds config.json, the safetensors weights, and either
// tokenizer.json or vocab.json with added_tokens.json.
func Open(rt *ort.Runtime, dir string) (*Model, error) {
	c, v, graphs, err := prepare(dir, rt.HasGPU())
	switch {
	case errors.Is(err, fs.ErrPermission), errors.Is(err, syscall.EROFS), errors.Is(err, syscall.ENOSPC):
		return nil, fmt.Errorf("load Whisper from %s: %w; oa needs to write a converted copy there, so free some space or copy the folder to a place of your own", dir, err)
	case err != nil:
		return nil, fmt.Errorf("load Whisper from %s: %w; download it again, or set voice.model to another", dir, err)
	}
	n, err := openSessions(rt, graphs, c)
	if err != nil {
		return nil, fmt.Errorf("%w; delete %s to have it written again", err, graphs)
	}
	return newModel(n, v, c.Mels), nil
}

// sessions is the network on ONNX Runtime. Its buffers grow to the longest input and are then reused.
type sessions struct {
	config
	encoder, decoder *onnxruntime.DynamicAdvancedSession
	// Each has the keys and the values of every layer. A step reads past and writes present.
	audio, past, present [][]float32
	audioLength          int
	logits               []float32
}

func openSessions(rt *ort.Runtime, graphs string, c config) (*sessions, error) {
	encoder, err := rt.Open(filepath.Join(graphs, encoderFile), []string{"mel"}, c.cacheNames("audio"))
	if err != nil {
		return nil, err
	}
	inputs := slices.Concat([]string{"tokens", "positions"}, c.cacheNames("audio"), c.cacheNames("past"))
	decoder, err := rt.Open(filepath.Join(graphs, decoderFile), inputs, append(c.cacheNames("present"), "logits"))
	if err != nil {
		return nil, errors.Join(err, encoder.Destroy())
	}
	cache := func() [][]float32 { return make([][]float32, 2*c.DecoderLayers) }
	return &sessions{c, encoder, decoder, cache(), cache(), cache(), 0, make([]float32, c.Vocabulary)}, nil
}

func (s *sessions) lend(values *ort.Values, cache [][]float32, length int) {
	for i := range cache {
		if size := length * s.Width; len(cache[i]) < size {
			cache[i] = slices.Grow(cache[i][:0], size)
			cache[i] = cache[i][:cap(cache[i])]
		}
		values.Floats(cache[i], s.cacheShape(length)...)
	}
}

func (s *sessions) encode(mel []float32) error {
	frames := len(mel) / s.Mels
	s.audioLength = frames / 2
	var in, out ort.Values
	in.Floats(mel, 1, s.Mels, frames)
	s.lend(&out, s.audio, s.audioLength)
	return ort.Run(s.encoder, &in, &out)
}

func (s *sessions) decode(tokens []int, kept int) ([]float32, error) {
	ids, positions := make([]int64, len(tokens)), make([]int64, len(tokens))
	for i, token := range tokens {
		ids[i], positions[i] = int64(token), int64(kept+i)
	}
	var in, out ort.Values
	in.Ints(ids, len(ids))
	in.Ints(positions, len(positions))
	s.lend(&in, s.audio, s.audioLength)
	s.lend(&in, s.past, kept)
	s.lend(&out, s.present, kept+len(tokens))
	out.Floats(s.logits, 1, 1, s.Vocabulary)
	s.past, s.present = s.present, s.past
	return s.logits, ort.Run(s.decoder, &in, &out)
}

func (s *sessions) close() error { return errors.Join(s.encoder.Destroy(), s.decoder.Destroy()) }
