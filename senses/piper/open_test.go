//go:build cgo

package piper

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/oa/oa/senses/onnx"
	"github.com/oa/oa/senses/ort"
	"github.com/oa/oa/senses/sensestest"
)

// The model has the inputs of a voice with several speakers, and its output is the speaker's number.
func TestTheSpeakerReachesTheModelUnlessCancelled(t *testing.T) {
	rt, err := ort.Load(sensestest.Parts(t).Runtime, 1)
	if err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(t.TempDir(), "v.onnx")
	g, err := onnx.Create(path)
	if err != nil {
		t.Fatal(err)
	}
	g.Input("input", onnx.Int64, 1, onnx.Any)
	g.Input("input_lengths", onnx.Int64, 1)
	g.Input("scales", onnx.Float32, 3)
	g.Output("output", g.Op("Cast", []string{g.Input("sid", onnx.Int64, 1)}, onnx.Int("to", int(onnx.Float32))), 1)
	if err := errors.Join(g.Close(), os.WriteFile(path+".json", []byte(description), 0o644)); err != nil {
		t.Fatal(err)
	}
	v, err := Open(rt, path, "")
	if err != nil {
		t.Fatal(err)
	}
	if got, err := v.run(t.Context(), []int64{1, 2}, [3]float32{}, 2); err != nil || !slices.Equal(got, []float32{2}) {
		t.Errorf("got %v, %v", got, err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, _, err := v.Synthesise(ctx, "c", Manner{Speed: 1}); !errors.Is(err, context.Canceled) {
		t.Errorf("when cancelled: %v", err)
	}
}
