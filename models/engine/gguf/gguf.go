// Package gguf reads the header of a GGUF model file and corrects a value in
// it. A damaged file gives an error, and never a large allocation.
package gguf

import (
	"bufio"
	"cmp"
	"encoding/binary"
	"fmt"
	"io"
	"os"
	"strings"
)

// A Header is what a GGUF file says about itself.
type Header struct {
	// Text and Numbers hold the single values. An array of a few integers, one for each layer, is kept as its mean.
	Text    map[string]string
	Numbers map[string]float64
	// Parameters counts the elements of this file's tensors.
	Parameters float64

	spans map[string][2]int64 // where each text value lies, with its length
	end   int64               // where the padding before the tensors begins
}

// Architecture is the name under which the model's own keys are filed.
func (h Header) Architecture() string { return h.Text["general.architecture"] }

// MaxWindow is the context that the model was trained for; 0 when the file does not say.
func (h Header) MaxWindow() int { return int(h.number("context_length")) }

// CachePerToken is the bytes of 16-bit keys and values that each token of context takes.
func (h Header) CachePerToken() int64 {
	heads := max(1, h.number("attention.head_count"))
	key := cmp.Or(h.number("attention.key_length"), h.number("embedding_length")/heads)
	value := cmp.Or(h.number("attention.value_length"), key)
	// Only some layers of a hybrid model keep a cache that grows.
	layers := h.number("block_count") / max(1, h.number("full_attention_interval"))
	return int64(layers * cmp.Or(h.number("attention.head_count_kv"), heads) * (key + value) * 2)
}

func (h Header) number(key string) float64 { return h.Numbers[h.Architecture()+"."+key] }

// Read parses the header of the file at path.
func Read(path string) (Header, error) {
	f, err := os.Open(path)
	if err != nil {
		return Header{}, err
	}
	defer f.Close()
	d := decoder{in: bufio.NewReaderSize(f, 64<<10)}
	if magic, version := string(d.bytes(4)), d.uint(4); magic != "GGUF" || version < 2 || version > 3 {
		return Header{}, fmt.Errorf("%s is not a GGUF file of version 2 or 3", path)
	}
	h := Header{Text: map[string]string{}, Numbers: map[string]float64{}, spans: map[string][2]int64{}}
	tensors, values := d.uint(8), d.uint(8)
	for ; values > 0 && d.err == nil; values-- {
		d.value(&h)
	}
	for ; tensors > 0 && d.err == nil; tensors-- {
		h.Parameters += d.tensor()
	}
	if d.err != nil {
		return Header{}, fmt.Errorf("%s is damaged or cut short: %w", path, d.err)
	}
	h.end = d.at
	return h, nil
}

// CopyWith copies a GGUF file, giving one of its text keys a new value.
func CopyWith(source, target, key, value string) error {
	h, err := Read(source)
	if err != nil {
		return err
	}
	span, ok := h.spans[key]
	if !ok {
		return fmt.Errorf("%s has no %s", source, key)
	}
	in, err := os.Open(source)
	if err != nil {
		return err
	}
	defer in.Close()
	// Tensor offsets count from the aligned end of the header, so only the padding changes.
	alignment := int64(min(max(1, cmp.Or(h.Numbers["general.alignment"], 32)), 1<<20))
	padding := func(at int64) int64 { return (alignment - at%alignment) % alignment }
	text := string(binary.LittleEndian.AppendUint64(nil, uint64(len(value)))) + value
	end := h.end + int64(len(text)) - (span[1] - span[0])
	if _, err := in.Seek(h.end+padding(h.end), io.SeekStart); err != nil {
		return err
	}
	out, err := os.Create(target)
	if err != nil {
		return err
	}
	_, err = io.Copy(out, io.MultiReader(
		io.NewSectionReader(in, 0, span[0]), strings.NewReader(text), io.NewSectionReader(in, span[1], h.end-span[1]),
		strings.NewReader(strings.Repeat("\x00", int(padding(end)))), in))
	return cmp.Or(err, out.Sync(), out.Close())
}

// IsName reports whether a file is named as a GGUF file.
func IsName(name string) bool { return strings.HasSuffix(strings.ToLower(name), ".gguf") }

// Shards lists every file of the model that name is part of, in order.
func Shards(name string) []string {
	const form, example = "-%05d-of-%05d.gguf", "-00001-of-00002.gguf"
	stem := max(0, len(name)-len(example))
	var index, count int
	if _, err := fmt.Sscanf(name[stem:], form, &index, &count); err != nil || count < 1 {
		return []string{name}
	}
	names := make([]string, count)
	for i := range names {
		names[i] = name[:stem] + fmt.Sprintf(form, i+1, count)
	}
	return names
}
