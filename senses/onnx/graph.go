package onnx

import (
	"encoding/binary"
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/oa/oa/internal/atomicfile"
)

// Any is the size of a dimension that differs from run to run.
const Any = -1

// A Graph is a model that is being written. Its values are known by their names.
// The first failure to write is kept for Close to report.
type Graph struct {
	path    string
	body    message
	names   int
	weights *os.File
	size    int64
	err     error
}

// Create starts the model at path, with its weights beside it.
func Create(path string) (*Graph, error) {
	weights, err := os.Create(path + ".data")
	if err != nil {
		return nil, err
	}
	return &Graph{path: path, body: message{}.text(2, filepath.Base(path)), weights: weights}, nil
}

// Close writes the model and syncs it.
func (g *Graph) Close() error {
	if err := errors.Join(g.err, g.weights.Sync(), g.weights.Close()); err != nil {
		return err
	}
	const irVersion, opset = 8, 17
	model := message{}.number(1, irVersion).text(2, "oa").nested(7, g.body).
		nested(8, message{}.number(2, opset)).
		nested(8, message{}.text(1, "com.microsoft").number(2, 1))
	return atomicfile.Write(g.path, model, 0o644)
}

// Input declares an input and returns its name.
func (g *Graph) Input(name string, kind Type, shape ...int) string {
	g.body = g.body.nested(11, valueInfo(name, kind, shape))
	return name
}

// Output makes a value of floats an output.
func (g *Graph) Output(name, value string, shape ...int) {
	g.node("Identity", []string{value}, []string{name}, nil)
	g.body = g.body.nested(12, valueInfo(name, Float32, shape))
}

// Op applies an operator, such as "Add" or "com.microsoft.Gelu". An input that is left out is "".
func (g *Graph) Op(operator string, inputs []string, attributes ...Attribute) string {
	return g.Ops(1, operator, inputs, attributes...)[0]
}

// Ops applies an operator that has count outputs.
func (g *Graph) Ops(count int, operator string, inputs []string, attributes ...Attribute) []string {
	outputs := make([]string, count)
	for i := range outputs {
		outputs[i] = g.name()
	}
	g.node(operator, inputs, outputs, attributes)
	return outputs
}

func (g *Graph) node(operator string, inputs, outputs []string, attributes []Attribute) {
	var m message
	for _, input := range inputs {
		m = m.text(1, input)
	}
	for _, output := range outputs {
		m = m.text(2, output)
	}
	dot := strings.LastIndexByte(operator, '.')
	m = m.text(4, operator[dot+1:]).text(7, operator[:max(dot, 0)])
	for _, attribute := range attributes {
		m = m.nested(5, message(attribute))
	}
	g.body = g.body.nested(1, m)
}

func (g *Graph) name() string {
	g.names++
	return "v" + strconv.Itoa(g.names)
}

// List is a constant list of numbers, such as a shape.
func (g *Graph) List(values ...int) string {
	var data message
	for _, value := range values {
		data = binary.LittleEndian.AppendUint64(data, uint64(value))
	}
	name := g.name()
	g.body = g.body.nested(5, tensorHeader(name, Int64, []int{len(values)}).nested(9, data))
	return name
}

// Floats is a constant tensor.
func (g *Graph) Floats(values []float32, shape ...int) string {
	data, err := binary.Append(nil, binary.LittleEndian, values)
	g.err = errors.Join(g.err, err)
	return g.external(Float32, data, shape)
}

func (g *Graph) external(kind Type, data []byte, shape []int) string {
	// The runtime maps the file, and computes on the tensors where they lie.
	const alignment = 64
	offset := (g.size + alignment - 1) / alignment * alignment
	g.size = offset + int64(len(data))
	if g.err == nil {
		_, g.err = g.weights.WriteAt(data, offset)
	}
	name := g.name()
	entry := func(key, value string) message { return message{}.text(1, key).text(2, value) }
	g.body = g.body.nested(5, tensorHeader(name, kind, shape).
		nested(13, entry("location", filepath.Base(g.weights.Name()))).
		nested(13, entry("offset", strconv.FormatInt(offset, 10))).
		nested(13, entry("length", strconv.Itoa(len(data)))).
		number(14, 1))
	return name
}
