//go:build cgo

package piper

import (
	"context"
	"errors"
	"slices"

	onnxruntime "github.com/yalue/onnxruntime_go"

	"github.com/oa/oa/senses/ort"
)

// Open loads the model at path, for the life of the process. espeakProgram is espeak-ng's path.
func Open(rt *ort.Runtime, path, espeakProgram string) (*Voice, error) {
	config, err := ReadConfig(path)
	if err != nil {
		return nil, err
	}
	inputs := []string{"input", "input_lengths", "scales"}
	if config.Speakers > 1 {
		inputs = append(inputs, "sid")
	}
	session, err := rt.Open(path, inputs, []string{"output"})
	if err != nil {
		return nil, broken(path, err)
	}
	v := &Voice{Config: config, path: path, run: network{session, len(inputs)}.run, free: session.Destroy}
	if config.PhonemeType == "espeak" {
		v.espeak = &espeak{program: espeakProgram, language: config.Espeak.Voice}
		v.espeak.prepare()
	}
	return v, nil
}

type network struct {
	session *onnxruntime.DynamicAdvancedSession
	inputs  int
}

// run does without ort.Run, since only the model knows how long its output will be.
func (n network) run(ctx context.Context, ids []int64, scales [3]float32, speaker int) ([]float32, error) {
	var values []onnxruntime.Value
	var failures error
	add := func(value onnxruntime.Value, err error) {
		if failures = errors.Join(failures, err); err == nil {
			values = append(values, value)
		}
	}
	defer func() {
		for _, value := range values {
			_ = value.Destroy()
		}
	}()
	add(onnxruntime.NewTensor(onnxruntime.Shape{1, int64(len(ids))}, ids))
	add(onnxruntime.NewTensor(onnxruntime.Shape{1}, []int64{int64(len(ids))}))
	add(onnxruntime.NewTensor(onnxruntime.Shape{3}, scales[:]))
	add(onnxruntime.NewTensor(onnxruntime.Shape{1}, []int64{int64(speaker)}))
	if failures != nil {
		return nil, failures
	}
	output, err := n.cancellable(ctx, values[:n.inputs])
	if err != nil {
		return nil, err
	}
	defer func() { _ = output.Destroy() }()
	samples, ok := output.(*onnxruntime.Tensor[float32])
	if !ok {
		return nil, errors.New("its output is not sound")
	}
	return slices.Clone(samples.GetData()), nil
}

func (n network) cancellable(ctx context.Context, inputs []onnxruntime.Value) (onnxruntime.Value, error) {
	options, err := onnxruntime.NewRunOptions()
	if err != nil {
		return nil, err
	}
	defer func() { _ = options.Destroy() }()
	terminated := make(chan struct{})
	stop := context.AfterFunc(ctx, func() {
		_ = options.Terminate()
		close(terminated)
	})
	outputs := make([]onnxruntime.Value, 1)
	err = n.session.RunWithOptions(inputs, outputs, options)
	if !stop() {
		<-terminated
	}
	return outputs[0], err
}
