package onnx

import (
	"math"

	"golang.org/x/sys/cpu"
)

// Block is how many weights of a row share a scale. A matrix's width must be a multiple of it.
const Block = 64

// zero is the byte that stands for a weight of 0.
const zero = 128

// A Matrix is a constant of 8-bit weights.
type Matrix struct {
	rows, columns   int
	weights, scales string
}

// Matrix quantises values, which lie row after row.
func (g *Graph) Matrix(values []float32, rows, columns int) Matrix {
	weights, scales := quantise(values, Block, fullRange)
	return Matrix{rows, columns, g.external(Uint8, weights, []int{rows, columns / Block, Block}), g.Floats(scales, rows, columns/Block)}
}

func quantise(values []float32, size, limit int) (weights []byte, scales []float32) {
	weights, scales = make([]byte, len(values)), make([]float32, len(values)/size)
	for b := range scales {
		block := values[b*size:][:size]
		var largest float32
		for _, value := range block {
			largest = max(largest, value, -value)
		}
		scales[b] = max(largest/float32(limit), 1e-30)
		for i, value := range block {
			weights[b*size+i] = byte(zero + math.RoundToEven(float64(value/scales[b])))
		}
	}
	return weights, scales
}

// Linear multiplies x by the matrix's transpose in 8-bit arithmetic, and adds the bias unless that is "".
func (g *Graph) Linear(x string, m Matrix, bias string) string {
	return g.Op("com.microsoft.MatMulNBits", []string{x, m.weights, m.scales, "", "", bias},
		Int("K", m.columns), Int("N", m.rows), Int("bits", 8), Int("block_size", Block), Int("accuracy_level", 4))
}

// Rows looks up a list of rows, as floats of the shape [1, rows, columns].
func (g *Graph) Rows(m Matrix, indices string) string {
	weights := g.Op("Cast", []string{g.Op("Gather", []string{m.weights, indices})}, Int("to", int(Float32)))
	weights = g.Op("Sub", []string{weights, g.Floats([]float32{zero}, 1)})
	scales := g.Op("Unsqueeze", []string{g.Op("Gather", []string{m.scales, indices}), g.List(2)})
	return g.Op("Reshape", []string{g.Op("Mul", []string{weights, scales}), g.List(1, -1, m.columns)})
}

const fullRange = 127

// BatchRange is the largest weight of a BatchLinear on this processor. Without VNNI, x86 sums each pair of products
// in 16 bits, which two large weights would overflow.
func BatchRange() int {
	if cpu.X86.HasAVX2 && !cpu.X86.HasAVX512VNNI && !cpu.X86.HasAVXVNNI {
		return math.MaxInt16 / (2 * math.MaxUint8)
	}
	return fullRange
}

// BatchLinear is Linear for x of the shape [1, many, columns], with one scale for each row of x and of the weights. That is
// coarser than a Matrix, but lets a processor sum whole rows as integers, which is twice as fast. GPUs lack the operator.
func (g *Graph) BatchLinear(x string, values []float32, rows, columns int, bias string) string {
	byRow, scales := quantise(values, columns, BatchRange())
	weights := make([]byte, len(byRow))
	for i, weight := range byRow {
		weights[i%columns*rows+i/columns] = weight - zero
	}
	x, step := g.quantiseRows(x)
	product := g.Op("com.microsoft.MatMulIntegerToFloat", []string{x, g.external(Int8, weights, []int{columns, rows}), g.Floats([]float32{1}, 1), g.Floats(scales, rows), g.zero()})
	if product = g.Op("Mul", []string{product, step}); bias == "" {
		return product
	}
	return g.Op("Add", []string{product, bias})
}

func (g *Graph) quantiseRows(x string) (bytes, step string) {
	largest := g.Op("ReduceMax", []string{g.Op("Abs", []string{x})}, Ints("axes", -1))
	step = g.Op("Div", []string{g.Op("Max", []string{largest, g.Floats([]float32{1e-20}, 1)}), g.Floats([]float32{127}, 1)})
	steps := g.Op("Reshape", []string{step, g.List(-1)})
	zeros := g.Op("Expand", []string{g.zero(), g.Op("Shape", []string{steps})})
	return g.Op("QuantizeLinear", []string{x, steps, zeros}, Int("axis", 1)), step
}

func (g *Graph) zero() string { return g.external(Uint8, []byte{zero}, nil) }
