package piper

import (
	"context"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const description = `{"audio": {"sample_rate": 10000}, "espeak": {"voice": "en-us"}, "phoneme_type": "text", "num_speakers": 3, "speaker_id_map": {"ann": 2},
	"phoneme_map": {"x": ["c", "c"]}, "phoneme_id_map": {"_": [0], "^": [1], "$": [2], "c": [3], "\u0327": [4, 5], ".": [6]}}`

func configOf(t *testing.T, text string) (*Config, error) {
	model := filepath.Join(t.TempDir(), "v.onnx")
	if err := os.WriteFile(model+".json", []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	return ReadConfig(model)
}

func TestBrokenDescriptionsAreNamed(t *testing.T) {
	for _, c := range [][3]string{
		{description, "<html>", "invalid character"}, {"10000", "0", "sample_rate is 0"}, {`"text"`, `"pinyin"`, `phoneme_type is "pinyin"`},
		{`"^": [1],`, "", `lacks "^"`}, {`"en-us"}, "phoneme_type": "text"`, `""}`, "espeak.voice is missing"},
	} {
		if _, err := configOf(t, strings.Replace(description, c[0], c[1], 1)); err == nil || !strings.Contains(err.Error(), c[2]) || !strings.Contains(err.Error(), "v.onnx.json") {
			t.Errorf("got %v, want %q", err, c[2])
		}
	}
}

func TestSpeakers(t *testing.T) {
	c, _ := configOf(t, description)
	for name, want := range map[string]int{"": 0, "1": 1, "ann": 2, "3": -1, "-1": -1, "bob": -1} {
		if got, err := c.Speaker(name); err == nil && got != want || err != nil && (want >= 0 || !strings.Contains(err.Error(), "0 to 2, or a name such as ann")) {
			t.Errorf("Speaker(%q) = %d, %v", name, got, err)
		}
	}
}

func TestSynthesise(t *testing.T) {
	c, _ := configOf(t, description)
	output := make([]float32, 5000)
	output[1000], output[2000] = 0.2, -0.1
	v := Voice{Config: c, path: "v.onnx", run: func(_ context.Context, ids []int64, scales [3]float32, speaker int) ([]float32, error) {
		if !slices.Equal(ids, []int64{1, 0, 3, 0, 4, 5, 0, 3, 0, 3, 0, 6, 0, 2}) || scales != [3]float32{0.667, 0.5, 0.8} || speaker != 2 {
			t.Errorf("the model gets %v, %v, %d", ids, scales, speaker)
		}
		return output, nil
	}}
	manner := Manner{Speaker: 2, Speed: 2}
	samples, pause, err := v.Synthesise(t.Context(), "Ç?x$.", manner)
	if err != nil || len(samples) != 1601 || samples[300] != peak || pause != 1500 {
		t.Errorf("%d samples and a pause of %d: %v", len(samples), pause, err)
	}
	if samples, _, err := v.Synthesise(t.Context(), "unknown", manner); samples != nil || err != nil {
		t.Errorf("for letters that it lacks: %d samples, %v", len(samples), err)
	}
	output[5] = float32(math.NaN())
	if _, _, err := v.Synthesise(t.Context(), "çx.", manner); err == nil || !strings.Contains(err.Error(), "v.onnx is damaged") {
		t.Errorf("for a NaN: %v", err)
	}
}

func TestEspeak(t *testing.T) {
	program, err := exec.LookPath("espeak-ng")
	if err != nil {
		t.Skip("espeak-ng is not installed")
	}
	for _, c := range [][3]string{
		{"en-us", "Yes, 3.5 cats?", "jˈɛs, θɹˈiː pɔɪnt fˈaɪv kˈæts?"},
		{"en-us", "--help", "hˈɛlp"},
		{"ru", "cat!", "kˈat!"},
	} {
		e := &espeak{program: program, language: c[0]}
		e.prepare()
		if c[0] == "ru" {
			_ = e.spare.cmd.Process.Kill()
		}
		if got, err := e.phonemes(t.Context(), c[1]); got != c[2] || err != nil {
			t.Errorf("%q gives %q, %v; want %q", c[1], got, err, c[2])
		}
	}
	if _, err := (&espeak{program: program, language: "qq-none"}).phonemes(t.Context(), "hello"); err == nil || !strings.Contains(err.Error(), `language, "qq-none"`) {
		t.Errorf("for an unknown language: %v", err)
	}
}
