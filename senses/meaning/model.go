//go:build cgo

package meaning

import (
	"context"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	onnxruntime "github.com/yalue/onnxruntime_go"
	"golang.org/x/sync/errgroup"

	"github.com/oa/oa/senses/ort"
)

// batchPieces bounds the work that cannot be cancelled.
const batchPieces = 256

// A Model is safe for concurrent use.
type Model struct {
	vocabulary
	session *onnxruntime.DynamicAdvancedSession
}

// Open loads the model from its folder.
func Open(rt *ort.Runtime, dir string) (*Model, error) {
	path := filepath.Join(dir, "vocab.txt")
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	v, err := parseVocabulary(string(text))
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", path, err)
	}
	session, err := rt.OpenSmall(filepath.Join(dir, "model_quantized.onnx"), []string{"input_ids", "attention_mask", "token_type_ids"}, []string{"last_hidden_state"})
	if err != nil {
		return nil, err
	}
	return &Model{v, session}, nil
}

// Close frees the model.
func (m *Model) Close() error { return m.session.Destroy() }

// Embed returns a vector of length 1 for each text.
func (m *Model) Embed(ctx context.Context, texts []string) ([][]float32, error) {
	// Texts of one length go together, so none is padded.
	encoded, byLength := make([][]int64, len(texts)), map[int][]int{}
	for i, text := range texts {
		encoded[i] = m.encode(text)
		byLength[len(encoded[i])] = append(byLength[len(encoded[i])], i)
	}
	vectors := make([][]float32, len(texts))
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for length, members := range byLength {
		for batch := range slices.Chunk(members, batchPieces/length) {
			group.Go(func() error {
				if ctx.Err() != nil {
					return ctx.Err()
				}
				return m.run(batch, encoded, vectors)
			})
		}
	}
	return vectors, group.Wait()
}

func (m *Model) run(batch []int, encoded [][]int64, vectors [][]float32) error {
	var ids []int64
	for _, i := range batch {
		ids = append(ids, encoded[i]...)
	}
	length := len(ids) / len(batch)
	var in ort.Values
	in.Ints(ids, len(batch), length)
	in.Ints(slices.Repeat([]int64{1}, len(ids)), len(batch), length)
	in.Ints(make([]int64, len(ids)), len(batch), length)
	return ort.Look(m.session, &in, func(states []float32, _ []int) error {
		size := len(states) / len(ids)
		for n, i := range batch {
			vectors[i] = pool(states[n*length*size:][:length*size], size)
		}
		return nil
	})
}

// pool returns the direction of the mean of some vectors.
func pool(states []float32, size int) []float32 {
	sum := make([]float32, size)
	for state := range slices.Chunk(states, size) {
		for i, v := range state {
			sum[i] += v
		}
	}
	var squares float64
	for _, v := range sum {
		squares += float64(v * v)
	}
	for i := range sum {
		sum[i] /= float32(math.Sqrt(squares))
	}
	return sum
}
