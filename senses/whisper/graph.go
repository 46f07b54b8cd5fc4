package whisper

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/oa/oa/senses/onnx"
)

// graphVersion must grow whenever the graphs that this file writes change.
const graphVersion = 2

// A builder writes a graph from a checkpoint. After the first failure it reads no more.
type builder struct {
	*onnx.Graph
	config
	checkpoint *onnx.Checkpoint
	// batched says that the graph takes many positions at a time, on a processor.
	batched bool
	err     error
}

func writeGraph(path string, c config, checkpoint *onnx.Checkpoint, build func(*builder)) error {
	graph, err := onnx.Create(path)
	if err != nil {
		return err
	}
	b := &builder{Graph: graph, config: c, checkpoint: checkpoint}
	build(b)
	return errors.Join(b.err, graph.Close())
}

// cacheNames names the keys and the values of each of the decoder's layers.
func (c config) cacheNames(kind string) (names []string) {
	for layer := range c.DecoderLayers {
		names = append(names, fmt.Sprintf("%s.%d.key", kind, layer), fmt.Sprintf("%s.%d.value", kind, layer))
	}
	return names
}

func (c config) cacheShape(length int) []int {
	return []int{1, c.DecoderHeads, length, c.Width / c.DecoderHeads}
}

// encoder takes any even number of frames, and gives what each of the decoder's layers attends to.
func (b *builder) encoder() {
	b.batched = !b.ForGPU
	x := b.Input("mel", onnx.Float32, 1, b.Mels, onnx.Any)
	x = b.convolve(x, "encoder.conv1", b.Mels, 1)
	x = b.convolve(x, "encoder.conv2", b.Width, 2)
	x = b.Op("Transpose", []string{x}, onnx.Ints("perm", 0, 2, 1))
	length := b.Op("Shape", []string{x}, onnx.Int("start", 1), onnx.Int("end", 2))
	positions := b.constant("encoder.embed_positions.weight", b.AudioPositions, b.Width)
	x = b.add(x, b.Op("Slice", []string{positions, b.List(0), length}))
	for i := range b.EncoderLayers {
		layer := fmt.Sprintf("encoder.layers.%d.", i)
		attended := b.Op("com.microsoft.MultiHeadAttention", b.project(x, layer+"self_attn"), onnx.Int("num_heads", b.EncoderHeads))
		x = b.add(x, b.linear(attended, layer+"self_attn.out_proj", b.Width, b.Width))
		x = b.feedForward(x, layer, b.EncoderHidden)
	}
	x = b.normalise(x, "encoder.layer_norm")
	for i, name := range b.cacheNames("audio") {
		projection := fmt.Sprintf("decoder.layers.%d.encoder_attn.%c_proj", i/2, "kv"[i%2])
		heads := b.Op("Reshape", []string{b.linear(x, projection, b.Width, b.Width), b.List(1, -1, b.DecoderHeads, b.Width/b.DecoderHeads)})
		b.Output(name, b.Op("Transpose", []string{heads}, onnx.Ints("perm", 0, 2, 1, 3)), b.cacheShape(onnx.Any)...)
	}
}

// decoder takes the tokens that follow those in its past, and gives the logits after the last.
func (b *builder) decoder() {
	const embeddings, untied = "decoder.embed_tokens.weight", "proj_out.weight"
	words := b.matrix(embeddings, b.Vocabulary, b.Width)
	positions := b.constant("decoder.embed_positions.weight", b.TextPositions, b.Width)
	x := b.add(b.Rows(words, b.Input("tokens", onnx.Int64, onnx.Any)), b.Op("Gather", []string{positions, b.Input("positions", onnx.Int64, onnx.Any)}))
	audio, past, present := b.cacheNames("audio"), b.cacheNames("past"), b.cacheNames("present")
	shape, heads := b.cacheShape(onnx.Any), onnx.Int("num_heads", b.DecoderHeads)
	for _, name := range slices.Concat(audio, past) {
		b.Input(name, onnx.Float32, shape...)
	}
	for i := range b.DecoderLayers {
		layer, key, value := fmt.Sprintf("decoder.layers.%d.", i), 2*i, 2*i+1
		inputs := append(b.project(x, layer+"self_attn"), "", "", "", past[key], past[value])
		self := b.Ops(3, "com.microsoft.MultiHeadAttention", inputs, heads, onnx.Int("unidirectional", 1))
		b.Output(present[key], self[1], shape...)
		b.Output(present[value], self[2], shape...)
		x = b.add(x, b.linear(self[0], layer+"self_attn.out_proj", b.Width, b.Width))

		query := b.linear(b.normalise(x, layer+"encoder_attn_layer_norm"), layer+"encoder_attn.q_proj", b.Width, b.Width)
		heard := b.Op("com.microsoft.MultiHeadAttention", []string{query, audio[key], audio[value]}, heads)
		x = b.add(x, b.linear(heard, layer+"encoder_attn.out_proj", b.Width, b.Width))
		x = b.feedForward(x, layer, b.DecoderHidden)
	}
	last := b.Op("Slice", []string{x, b.List(-1), b.List(math.MaxInt32), b.List(1)})
	if b.checkpoint.Has(untied) {
		words = b.matrix(untied, b.Vocabulary, b.Width)
	}
	b.Output("logits", b.Linear(b.normalise(last, "decoder.layer_norm"), words, ""), 1, 1, b.Vocabulary)
}

// project gives the queries, keys and values of a self-attention.
func (b *builder) project(x, attention string) (projections []string) {
	x = b.normalise(x, attention+"_layer_norm")
	for _, kind := range []string{".q_proj", ".k_proj", ".v_proj"} {
		projections = append(projections, b.linear(x, attention+kind, b.Width, b.Width))
	}
	return projections
}

func (b *builder) feedForward(x, layer string, hidden int) string {
	wide := b.gelu(b.linear(b.normalise(x, layer+"final_layer_norm"), layer+"fc1", hidden, b.Width))
	return b.add(x, b.linear(wide, layer+"fc2", b.Width, hidden))
}

func (b *builder) convolve(x, name string, channels, stride int) string {
	inputs := []string{x, b.constant(name+".weight", b.Width, channels, 3), b.constant(name+".bias", b.Width)}
	return b.gelu(b.Op("Conv", inputs, onnx.Ints("pads", 1, 1), onnx.Ints("strides", stride)))
}

func (b *builder) linear(x, name string, rows, columns int) string {
	var bias string
	if b.checkpoint.Has(b.stored(name + ".bias")) {
		bias = b.constant(name+".bias", rows)
	}
	if b.batched {
		return b.BatchLinear(x, b.read(name+".weight", rows, columns), rows, columns, bias)
	}
	return b.Linear(x, b.matrix(name+".weight", rows, columns), bias)
}

func (b *builder) normalise(x, name string) string {
	return b.Op("LayerNormalization", []string{x, b.constant(name+".weight", b.Width), b.constant(name+".bias", b.Width)})
}

func (b *builder) gelu(x string) string { return b.Op("com.microsoft.Gelu", []string{x}) }

func (b *builder) add(x, y string) string { return b.Op("Add", []string{x, y}) }

func (b *builder) matrix(name string, rows, columns int) onnx.Matrix {
	return b.Matrix(b.read(name, rows, columns), rows, columns)
}

func (b *builder) constant(name string, shape ...int) string {
	return b.Floats(b.read(name, shape...), shape...)
}

func (b *builder) read(name string, shape ...int) (values []float32) {
	if b.err == nil {
		values, b.err = b.checkpoint.Floats(b.stored(name), shape...)
	}
	return values
}

// stored is a tensor's name in the checkpoint, which depends on the class that saved it.
func (b *builder) stored(name string) string {
	if b.checkpoint.Has(name) {
		return name
	}
	return "model." + name
}
