package onnx

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
)

// A Checkpoint is the tensors of a model's folder, read one at a time.
type Checkpoint struct {
	tensors map[string]stored
}

type stored struct {
	Type    string   `json:"dtype"`
	Shape   []int    `json:"shape"`
	Offsets [2]int64 `json:"data_offsets"`
	file    string
}

// WeightFiles lists the paths of the folder's one safetensors file, or of its shards.
func WeightFiles(dir string) ([]string, error) {
	path := filepath.Join(dir, "model.safetensors.index.json")
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return []string{filepath.Join(dir, "model.safetensors")}, nil
	}
	if err != nil {
		return nil, err
	}
	var index struct {
		Files map[string]string `json:"weight_map"`
	}
	if json.Unmarshal(data, &index) != nil || len(index.Files) == 0 {
		return nil, fmt.Errorf("%s names no weights", path)
	}
	files := slices.Compact(slices.Sorted(maps.Values(index.Files)))
	for i, name := range files {
		files[i] = filepath.Join(dir, filepath.Base(name))
	}
	return files, nil
}

// ReadCheckpoint reads the files' tables of contents.
func ReadCheckpoint(files []string) (*Checkpoint, error) {
	c := &Checkpoint{map[string]stored{}}
	for _, path := range files {
		if err := c.add(path); err != nil {
			return nil, err
		}
	}
	return c, nil
}

func (c *Checkpoint) add(path string) error {
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return err
	}
	var length int64
	var tensors map[string]stored
	if binary.Read(f, binary.LittleEndian, &length) != nil || length > info.Size() || json.NewDecoder(io.LimitReader(f, length)).Decode(&tensors) != nil {
		return fmt.Errorf("%s is not a safetensors file", path)
	}
	delete(tensors, "__metadata__")
	start := 8 + length
	for name, t := range tensors {
		if t.Offsets[0] < 0 || t.Offsets[1] < t.Offsets[0] || t.Offsets[1] > info.Size()-start {
			return fmt.Errorf("%s is cut off", path)
		}
		t.file, t.Offsets = path, [2]int64{start + t.Offsets[0], start + t.Offsets[1]}
		c.tensors[name] = t
	}
	return nil
}

// Has says whether there is a tensor of that name.
func (c *Checkpoint) Has(name string) bool {
	_, ok := c.tensors[name]
	return ok
}

// Floats reads a tensor, which must have the given shape.
func (c *Checkpoint) Floats(name string, shape ...int) ([]float32, error) {
	t, ok := c.tensors[name]
	if !ok {
		return nil, fmt.Errorf("the weights lack %s", name)
	}
	if !slices.Equal(t.Shape, shape) {
		return nil, fmt.Errorf("%s has the shape %v, where %v was expected", name, t.Shape, shape)
	}
	width, decode := 2, fromHalf
	switch t.Type {
	case "F16":
	case "BF16":
		decode = func(b []byte) float32 { return math.Float32frombits(uint32(binary.LittleEndian.Uint16(b)) << 16) }
	case "F32":
		width, decode = 4, func(b []byte) float32 { return math.Float32frombits(binary.LittleEndian.Uint32(b)) }
	default:
		return nil, fmt.Errorf("%s holds %s numbers, and only F32, F16 and BF16 can be read", name, t.Type)
	}
	count := 1
	for _, size := range shape {
		count *= size
	}
	if int64(count*width) != t.Offsets[1]-t.Offsets[0] {
		return nil, fmt.Errorf("%s is damaged: the size of %s does not fit its shape", t.file, name)
	}
	data, err := t.read()
	if err != nil {
		return nil, err
	}
	values := make([]float32, count)
	for i := range values {
		values[i] = decode(data[i*width:])
	}
	return values, nil
}

func (t stored) read() ([]byte, error) {
	f, err := os.Open(t.file)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	data := make([]byte, t.Offsets[1]-t.Offsets[0])
	_, err = f.ReadAt(data, t.Offsets[0])
	return data, err
}

func fromHalf(b []byte) float32 {
	half := uint32(binary.LittleEndian.Uint16(b))
	bits := half&0x8000<<16 | half&0x7fff<<13
	if half&0x7c00 == 0x7c00 {
		return math.Float32frombits(bits | 0x7f800000)
	}
	// The factor corrects the exponent's bias, for subnormal numbers too.
	return math.Float32frombits(bits) * 0x1p112
}
