package whisper

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"
)

// toy is a Whisper in miniature, with the 128 bands of large-v3 and fewer layers to decode, as turbo has.
var toy = config{
	Type: "whisper", Vocabulary: 1800, Mels: 128, Width: 128, EncoderLayers: 2, EncoderHeads: 2, EncoderHidden: 192,
	DecoderLayers: 1, DecoderHeads: 2, DecoderHidden: 64, AudioPositions: fullWindow, TextPositions: textWindow,
}

func toyTokens() (text, added map[string]int) {
	text, added = map[string]int{}, map[string]int{}
	escaped := 0x100
	for b := range 256 {
		if b <= ' ' || b >= 0x7f && b <= 0xa0 || b == 0xad {
			text[string(rune(escaped))] = b
			escaped++
		} else {
			text[string(rune(b))] = b
		}
	}
	for _, merged := range []string{"bc", "ab", "Ġa", "Ġabc"} {
		text[merged] = len(text)
	}
	for _, name := range []string{"endoftext", "startoftranscript", "en", "de", "yue", "translate", "transcribe", "startoflm", "startofprev", "nospeech", "notimestamps"} {
		added["<|"+name+"|>"] = len(text) + len(added)
	}
	return text, added
}

func toyShapes() map[string][]int {
	w := toy.Width
	shapes := map[string][]int{
		"encoder.embed_positions.weight": {fullWindow, w}, "decoder.embed_positions.weight": {textWindow, w}, "decoder.embed_tokens.weight": {toy.Vocabulary, w},
	}
	add := func(name string, shape ...int) { shapes[name+".weight"], shapes[name+".bias"] = shape, shape[:1] }
	add("encoder.conv1", w, toy.Mels, 3)
	add("encoder.conv2", w, w, 3)
	add("encoder.layer_norm", w)
	add("decoder.layer_norm", w)
	for layer, hidden := range map[string]int{"encoder.layers.0.": toy.EncoderHidden, "encoder.layers.1.": toy.EncoderHidden, "decoder.layers.0.": toy.DecoderHidden} {
		for _, attention := range []string{"self_attn", "encoder_attn"} {
			add(layer+attention+"_layer_norm", w)
			for _, kind := range []string{"q", "v", "out"} {
				add(layer+attention+"."+kind+"_proj", w, w)
			}
			shapes[layer+attention+".k_proj.weight"] = []int{w, w}
		}
		add(layer+"final_layer_norm", w)
		add(layer+"fc1", hidden, w)
		add(layer+"fc2", w, hidden)
	}
	return shapes
}

// toyFolder has random weights, and the tokenizer in the older files that many fine-tunes come with.
func toyFolder(t *testing.T) string {
	t.Helper()
	dir := t.TempDir()
	text, added := toyTokens()
	write(t, dir, "config.json", marshal(t, toy))
	write(t, dir, "vocab.json", marshal(t, text))
	write(t, dir, "added_tokens.json", marshal(t, added))
	header := map[string]json.RawMessage{}
	var data []byte
	for name, shape := range toyShapes() {
		count, start := 1, len(data)
		for _, size := range shape {
			count *= size
		}
		random := rand.New(rand.NewPCG(uint64(len(name)), uint64(count)))
		for range count {
			// Either sign, and a size from 1/16 to 1/4.
			data = binary.LittleEndian.AppendUint16(data, uint16(random.Uint32())&0x80ff+0x3d80)
		}
		header["model."+name] = fmt.Appendf(nil, `{"dtype": "BF16", "shape": %s, "data_offsets": [%d, %d]}`, marshal(t, shape), start, len(data))
	}
	table := marshal(t, header)
	write(t, dir, "model.safetensors", append(append(binary.LittleEndian.AppendUint64(nil, uint64(len(table))), table...), data...))
	return dir
}

func marshal[T any](t *testing.T, value T) []byte {
	t.Helper()
	data, err := json.Marshal(value)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func write(t *testing.T, dir, name string, data []byte) {
	t.Helper()
	if err := os.WriteFile(filepath.Join(dir, name), data, 0o644); err != nil {
		t.Fatal(err)
	}
}
