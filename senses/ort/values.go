//go:build cgo

package ort

import (
	"errors"

	onnxruntime "github.com/yalue/onnxruntime_go"
)

// Values lends Go slices to the runtime as a model's inputs or outputs, without copying them.
// The first failure is kept for Run to report.
type Values struct {
	list []onnxruntime.Value
	err  error
}

// Floats adds the start of data as a tensor of the given shape.
func (v *Values) Floats(data []float32, shape ...int) { add(v, data, shape) }

// Ints adds the start of data as a tensor of the given shape.
func (v *Values) Ints(data []int64, shape ...int) { add(v, data, shape) }

func add[T onnxruntime.TensorData](v *Values, data []T, shape []int) {
	sizes := make(onnxruntime.Shape, len(shape))
	for i, size := range shape {
		sizes[i] = int64(size)
	}
	tensor, err := onnxruntime.NewTensor(sizes, data)
	if err != nil {
		v.err = errors.Join(v.err, err)
		return
	}
	v.list = append(v.list, tensor)
}

func (v *Values) release() {
	for _, value := range v.list {
		_ = value.Destroy()
	}
	*v = Values{}
}

// Run fills the outputs' slices, and then empties both lists.
func Run(session *onnxruntime.DynamicAdvancedSession, inputs, outputs *Values) error {
	defer inputs.release()
	defer outputs.release()
	if err := errors.Join(inputs.err, outputs.err); err != nil {
		return err
	}
	return session.Run(inputs.list, outputs.list)
}

// Look runs a model with one output of floats, whose shape is not known beforehand. The output is valid only within use.
func Look(session *onnxruntime.DynamicAdvancedSession, inputs *Values, use func(output []float32, shape []int) error) error {
	defer inputs.release()
	if inputs.err != nil {
		return inputs.err
	}
	outputs := []onnxruntime.Value{nil}
	if err := session.Run(inputs.list, outputs); err != nil {
		return err
	}
	defer func() { _ = outputs[0].Destroy() }()
	tensor, ok := outputs[0].(*onnxruntime.Tensor[float32])
	if !ok {
		return errors.New("the model's output is not of 32-bit floats")
	}
	var shape []int
	for _, size := range tensor.GetShape() {
		shape = append(shape, int(size))
	}
	return use(tensor.GetData(), shape)
}
