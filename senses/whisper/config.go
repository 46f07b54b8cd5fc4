package whisper

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	"github.com/oa/oa/senses/onnx"
)

// A config is the model's config.json.
type config struct {
	Type          string `json:"model_type"`
	Vocabulary    int    `json:"vocab_size"`
	Mels          int    `json:"num_mel_bins"`
	Width         int    `json:"d_model"`
	EncoderLayers int    `json:"encoder_layers"`
	EncoderHeads  int    `json:"encoder_attention_heads"`
	EncoderHidden int    `json:"encoder_ffn_dim"`
	DecoderLayers int    `json:"decoder_layers"`
	DecoderHeads  int    `json:"decoder_attention_heads"`
	DecoderHidden int    `json:"decoder_ffn_dim"`
	// AudioPositions and TextPositions are the lengths of the encoder's and the decoder's windows.
	AudioPositions int `json:"max_source_positions"`
	TextPositions  int `json:"max_target_positions"`
	// ForGPU keeps the graphs to operators that a GPU has.
	ForGPU bool `json:"-"`
	// BatchRange is here so that graphs made on another kind of processor are not reused.
	BatchRange int `json:"-"`
}

func readConfig(dir string) (config, error) {
	var c config
	if err := readJSON(filepath.Join(dir, "config.json"), &c); err != nil {
		return c, err
	}
	if c.Type != "whisper" {
		return c, fmt.Errorf("config.json describes a model of the type %q, not Whisper", c.Type)
	}
	if min(c.Vocabulary, c.Mels, c.Width, c.EncoderLayers, c.EncoderHeads, c.EncoderHidden, c.DecoderLayers, c.DecoderHeads, c.DecoderHidden) <= 0 ||
		c.Width%onnx.Block+c.EncoderHidden%onnx.Block+c.DecoderHidden%onnx.Block+c.Width%c.EncoderHeads+c.Width%c.DecoderHeads != 0 ||
		c.AudioPositions != fullWindow || c.TextPositions < textWindow {
		return c, fmt.Errorf("config.json has sizes that no Whisper has: %+v", c)
	}
	return c, nil
}

// englishOnly tells the .en models, by the one token that their vocabulary lacks.
func (c config) englishOnly() bool { return c.Vocabulary == 51864 }

func readJSON[T any](path string, into *T) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(data, into); err != nil {
		return fmt.Errorf("%s is damaged: %w", path, err)
	}
	return nil
}
