package piper

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// The symbols that begin and end a clause, and the one that follows each phoneme.
const (
	begin = "^"
	end   = "$"
	pad   = "_"
)

// A Config is the description that comes with a voice's model.
type Config struct {
	Audio struct {
		SampleRate int `json:"sample_rate"`
	} `json:"audio"`
	Espeak struct {
		// Voice is a language, such as en-us.
		Voice string `json:"voice"`
	} `json:"espeak"`
	Inference struct {
		Noise  float32 `json:"noise_scale"`
		Length float32 `json:"length_scale"`
		NoiseW float32 `json:"noise_w"`
	} `json:"inference"`
	// PhonemeType is espeak, or text for a model that reads letters.
	PhonemeType string              `json:"phoneme_type"`
	PhonemeMap  map[string][]string `json:"phoneme_map"`
	PhonemeIDs  map[string][]int64  `json:"phoneme_id_map"`
	Speakers    int                 `json:"num_speakers"`
	SpeakerIDs  map[string]int      `json:"speaker_id_map"`
}

// ReadConfig reads and checks the description of the model at path.
func ReadConfig(model string) (*Config, error) {
	path := model + ".json"
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("%w; a Piper voice is two files, NAME.onnx and NAME.onnx.json, in one folder", err)
	}
	c := new(Config)
	c.Inference.Noise, c.Inference.Length, c.Inference.NoiseW = 0.667, 1, 0.8
	if err = json.Unmarshal(bytes.TrimPrefix(data, []byte("\uFEFF")), c); err == nil {
		err = c.check()
	}
	if err != nil {
		return nil, fmt.Errorf("%s does not describe a Piper voice that oa can use: %w; get that file again, or choose another voice", path, err)
	}
	return c, nil
}

func (c *Config) check() error {
	// Some training scripts write the name of the enumeration's member.
	c.PhonemeType = strings.TrimPrefix(strings.ToLower(cmp.Or(c.PhonemeType, "espeak")), "phonemetype.")
	switch {
	case c.Audio.SampleRate < 8000 || c.Audio.SampleRate > 192000:
		return fmt.Errorf("audio.sample_rate is %d", c.Audio.SampleRate)
	case c.PhonemeType != "espeak" && c.PhonemeType != "text":
		return fmt.Errorf("phoneme_type is %q, not espeak or text", c.PhonemeType)
	case c.PhonemeType == "espeak" && c.Espeak.Voice == "":
		return errors.New("espeak.voice is missing")
	case c.Inference.Length <= 0 || c.Inference.Length > 10:
		return fmt.Errorf("inference.length_scale is %g", c.Inference.Length)
	}
	for _, symbol := range []string{begin, end, pad} {
		if len(c.PhonemeIDs[symbol]) == 0 {
			return fmt.Errorf("phoneme_id_map lacks %q", symbol)
		}
	}
	return nil
}

// Speaker finds one of the voice's speakers by name or number; "" is the first.
func (c *Config) Speaker(name string) (int, error) {
	if id, ok := c.SpeakerIDs[name]; ok && id >= 0 && id < c.Speakers {
		return id, nil
	}
	if id, err := strconv.Atoi(cmp.Or(name, "0")); err == nil && id >= 0 && id < max(1, c.Speakers) {
		return id, nil
	}
	if c.Speakers <= 1 {
		return 0, fmt.Errorf("this voice has one speaker; leave out #%s", name)
	}
	choices := fmt.Sprintf("a number from 0 to %d", c.Speakers-1)
	if names := slices.Sorted(maps.Keys(c.SpeakerIDs)); len(names) > 0 {
		choices += ", or a name such as " + strings.Join(names[:min(len(names), 12)], ", ")
	}
	return 0, fmt.Errorf("this voice has no speaker %q; give %s", name, choices)
}

// ids returns nil if the voice knows none of the phonemes.
func (c *Config) ids(phonemes string) []int64 {
	var ids []int64
	for _, r := range norm.NFD.String(phonemes) {
		symbols, mapped := c.PhonemeMap[string(r)]
		if !mapped {
			symbols = []string{string(r)}
		}
		for _, symbol := range symbols {
			if id := c.PhonemeIDs[symbol]; len(id) > 0 && symbol != begin && symbol != end {
				ids = append(append(ids, id...), c.PhonemeIDs[pad]...)
			}
		}
	}
	if ids == nil {
		return nil
	}
	return slices.Concat(c.PhonemeIDs[begin], c.PhonemeIDs[pad], ids, c.PhonemeIDs[end])
}
