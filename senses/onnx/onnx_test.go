package onnx

import (
	"encoding/binary"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func safetensors(header, data string) string {
	return string(binary.LittleEndian.AppendUint64(nil, uint64(len(header)))) + header + data
}

func readFolder(t *testing.T, files map[string]string) (*Checkpoint, error) {
	t.Helper()
	dir := t.TempDir()
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	paths, err := WeightFiles(dir)
	if err != nil {
		return nil, err
	}
	return ReadCheckpoint(paths)
}

func TestShardsOfEveryNumberType(t *testing.T) {
	c, err := readFolder(t, map[string]string{
		"model.safetensors.index.json": `{"weight_map": {"full": "a", "half": "b", "brain": "b"}}`,
		"a":                            safetensors(`{"__metadata__": {"format": "pt"}, "full": {"dtype": "F32", "shape": [1], "data_offsets": [0, 4]}}`, "\x00\x00\xc0\xbf"),
		"b": safetensors(`{"half": {"dtype": "F16", "shape": [5], "data_offsets": [0, 10]}, "brain": {"dtype": "BF16", "shape": [1], "data_offsets": [10, 12]}}  `,
			"\x00\x3c\x00\xc1\x01\x00\xff\x7b\x00\x7c"+"\x20\x40"),
	})
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string][]float32{"full": {-1.5}, "half": {1, -2.5, 0x1p-24, 65504, float32(math.Inf(1))}, "brain": {2.5}} {
		if got, err := c.Floats(name, len(want)); err != nil || !slices.Equal(got, want) {
			t.Errorf("%s = %v, %v; want %v", name, got, err, want)
		}
	}
}

func TestBadWeightsAreExplained(t *testing.T) {
	tensor := func(description string) string { return safetensors(`{"w": {`+description+`}}`, "12345678") }
	for _, test := range []struct{ file, want string }{
		{"", "not a safetensors file"},
		{"version https://git-lfs.github.com/spec/v1", "not a safetensors file"},
		{safetensors(`{}`, ""), "lack w"},
		{tensor(`"dtype": "F32", "shape": [2], "data_offsets": [4, 12]`), "cut off"},
		{tensor(`"dtype": "F32", "shape": [2], "data_offsets": [0, 4]`), "does not fit"},
		{tensor(`"dtype": "F32", "shape": [1, 2], "data_offsets": [0, 8]`), "shape [1 2]"},
		{tensor(`"dtype": "I32", "shape": [2], "data_offsets": [0, 8]`), "I32"},
	} {
		c, err := readFolder(t, map[string]string{"model.safetensors": test.file})
		if err == nil {
			_, err = c.Floats("w", 2)
		}
		if err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%q: %v, want %q", test.file, err, test.want)
		}
	}
}

func TestEachBlockKeepsItsOwnPrecision(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	sizes := []float32{1000, 0.001, 0}
	values := make([]float32, len(sizes)*Block)
	for i := range values {
		values[i] = (2*random.Float32() - 1) * sizes[i/Block]
	}
	weights, scales := quantise(values, Block, fullRange)
	for i, want := range values {
		got := (float32(weights[i]) - zero) * scales[i/Block]
		if max(got-want, want-got) > sizes[i/Block]/250 {
			t.Errorf("weight %d = %g, want %g", i, got, want)
		}
	}
}
