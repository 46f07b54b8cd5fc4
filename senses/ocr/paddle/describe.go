package paddle

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"strings"

	"go.yaml.in/yaml/v3"
)

// A description is what has to be known about a model to run it.
type description struct {
	input, output string
	// mean and deviation are for blue, green and red, on a scale of 0 to 1.
	mean, deviation [3]float32
	// characters is the dictionary of a model that spells.
	characters []string
}

// describe reads a model's own metadata, and then the YAML file that PaddlePaddle publishes beside it, if there is one.
func describe(path string) (description, error) {
	d := description{mean: [3]float32{.5, .5, .5}, deviation: [3]float32{.5, .5, .5}}
	model, err := os.ReadFile(path)
	if err != nil {
		return d, err
	}
	// The numbers are those of onnx.proto.
	const graph, metadata, input, output, name, value = 7, 14, 11, 12, 1, 2
	d.input, d.output = string(field(model, graph, input, name)), string(field(model, graph, output, name))
	if d.input == "" || d.output == "" {
		return d, fmt.Errorf("%s is not an ONNX model, or is cut short", path)
	}
	for number, entry := range fields(model) {
		if number == metadata && string(field(entry, name)) == "character" {
			d.characters = strings.Split(strings.TrimSuffix(strings.ReplaceAll(string(field(entry, value)), "\r\n", "\n"), "\n"), "\n")
		}
	}
	beside := strings.TrimSuffix(path, filepath.Ext(path)) + ".yml"
	text, err := os.ReadFile(beside)
	if errors.Is(err, fs.ErrNotExist) {
		return d, nil
	}
	if err == nil {
		err = d.readYAML(text)
	}
	if err != nil {
		return d, fmt.Errorf("read %s: %w", beside, err)
	}
	return d, nil
}

func (d *description) readYAML(text []byte) error {
	var file struct {
		Before struct {
			Steps []struct {
				Normalise *struct{ Mean, Std [3]float32 } `yaml:"NormalizeImage"`
			} `yaml:"transform_ops"`
		} `yaml:"PreProcess"`
		After struct {
			// As strings, entries such as ~ would be dropped as null, and every later class be wrong.
			Characters []yaml.Node `yaml:"character_dict"`
		} `yaml:"PostProcess"`
	}
	if err := yaml.Unmarshal(text, &file); err != nil {
		return err
	}
	for _, step := range file.Before.Steps {
		if n := step.Normalise; n != nil && n.Std[0]*n.Std[1]*n.Std[2] > 0 {
			d.mean, d.deviation = n.Mean, n.Std
		}
	}
	if len(file.After.Characters) > 0 {
		d.characters = nil
	}
	for _, node := range file.After.Characters {
		d.characters = append(d.characters, node.Value)
	}
	return nil
}

// field follows a path of numbers into a protocol buffer, taking the first of each.
func field(message []byte, path ...uint64) []byte {
	if len(path) == 0 {
		return message
	}
	for number, content := range fields(message) {
		if number == path[0] {
			return field(content, path[1:]...)
		}
	}
	return nil
}

// fields yields the strings and nested messages of a protocol buffer. The runtime could tell them only by loading the model twice.
func fields(message []byte) iter.Seq2[uint64, []byte] {
	const number, nested = 0, 2
	return func(yield func(uint64, []byte) bool) {
		for rest := message; ; {
			tag, n := binary.Uvarint(rest)
			if n <= 0 || tag&7 != number && tag&7 != nested {
				return
			}
			size, m := binary.Uvarint(rest[n:])
			if m <= 0 {
				return
			}
			if rest = rest[n+m:]; tag&7 == number {
				continue
			}
			if size > uint64(len(rest)) || !yield(tag>>3, rest[:size]) {
				return
			}
			rest = rest[size:]
		}
	}
}
