package paddle

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestTheDictionaryAndTheNormalisationComeFromTheMakersFile(t *testing.T) {
	const graph = "\x08\x07\x3a\x0a\x5a\x03\x0a\x01x\x62\x03\x0a\x01y"
	path := filepath.Join(t.TempDir(), "inference.onnx")
	write := func(path, content string) {
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	write(path, graph+"\x72\x10\x0a\x09character\x12\x03a\nb")
	if d, err := describe(path); err != nil || d.input+d.output != "xy" || !slices.Equal(d.characters, []string{"a", "b"}) || d.mean[0] != .5 {
		t.Errorf("from the model alone: %+v, %v", d, err)
	}
	write(strings.TrimSuffix(path, "onnx")+"yml", `PostProcess:
  character_dict:
  - '!'
  - ''''
  - ~
  - 0
  - \
  - `+"\u3000"+`
PreProcess:
  transform_ops:
  - DetLabelEncode: null
  - NormalizeImage:
      mean: [0.25, 0.5, 0.75]
      scale: 1./255.
      std: [0.125, 1, 1]
`)
	d, err := describe(path)
	if err != nil || !slices.Equal(d.characters, []string{"!", "'", "~", "0", `\`, "\u3000"}) || d.mean[2] != .75 || d.deviation[0] != .125 {
		t.Errorf("with its description: %+v, %v", d, err)
	}
	write(path, graph[:8])
	if _, err := describe(path); err == nil {
		t.Error("a model that is cut short is accepted")
	}
}

func TestOnlyABlankPartsADoubleLetter(t *testing.T) {
	var probabilities []float32
	for _, class := range []int{1, 1, 0, 1, 3, 2} {
		column := []float32{.2, .2, .2, .2}
		column[class] = .4
		probabilities = append(probabilities, column...)
	}
	var text strings.Builder
	letters := spell(probabilities, 4, []string{"l", "o"}, 10)
	for _, l := range letters {
		text.WriteString(l.text)
	}
	if text.String() != "ll o" || letters[0].x != 10 || letters[3].x != 55 {
		t.Errorf("got %+v", letters)
	}
}
