//go:build cgo

package vad

import (
	"fmt"

	onnxruntime "github.com/yalue/onnxruntime_go"

	"github.com/oa/oa/senses/ort"
)

const (
	// overlap is how much of the frame before the model wants to see again.
	overlap   = 64
	stateSize = 128
)

// A Detector follows one stream. It is not safe for concurrent use.
type Detector struct {
	session            *onnxruntime.DynamicAdvancedSession
	input, state, next []float32
}

// Open loads the model from its ONNX file.
func Open(rt *ort.Runtime, path string) (*Detector, error) {
	session, err := rt.OpenSmall(path, []string{"input", "state", "sr"}, []string{"output", "stateN"})
	if err != nil {
		return nil, fmt.Errorf("the voice detector: %w; delete that file and run `oa setup voice`", err)
	}
	return &Detector{session, make([]float32, overlap+Frame), make([]float32, 2*stateSize), make([]float32, 2*stateSize)}, nil
}

// Step returns the probability that the stream's next Frame samples are speech.
func (d *Detector) Step(frame []float32) (float32, error) {
	if len(frame) != Frame {
		return 0, fmt.Errorf("the voice detector takes %d samples at a time, not %d", Frame, len(frame))
	}
	copy(d.input, d.input[Frame:])
	copy(d.input[overlap:], frame)
	probability := make([]float32, 1)
	var in, out ort.Values
	in.Floats(d.input, 1, overlap+Frame)
	in.Floats(d.state, 2, 1, stateSize)
	in.Ints([]int64{16000}, 1)
	out.Floats(probability, 1, 1)
	out.Floats(d.next, 2, 1, stateSize)
	if err := ort.Run(d.session, &in, &out); err != nil {
		return 0, fmt.Errorf("the voice detector: %w", err)
	}
	d.state, d.next = d.next, d.state
	return probability[0], nil
}

// Reset starts a new stream.
func (d *Detector) Reset() {
	clear(d.input)
	clear(d.state)
}

// Close frees the model.
func (d *Detector) Close() error { return d.session.Destroy() }
