package senses

import "testing"

func TestVoiceNames(t *testing.T) {
	for name, valid := range map[string]bool{
		"en_US-ljspeech-medium": true, "en_GB-vctk-medium#p239": true, "pt_PT-tugão-medium": true, "my #1.onnx": true, "~/v.onnx#2": true,
		"https://example.org/v.onnx?download=true#ann": true,
		"": false, "ljspeech": false, "en_US-../..-x": false, "ftp://example.org/v.onnx": false, "https://example.org/voices": false,
	} {
		if err := checkVoiceName(name); (err == nil) != valid {
			t.Errorf("%q: %v", name, err)
		}
	}
}

func TestAPieceEndsWithAWholeCharacter(t *testing.T) {
	const text = "aé字🎉"
	for cut, want := range []int{0, 1, 1, 3, 3, 3, 6, 6, 6, 6, 10} {
		if whole, rest := cutUnfinished([]byte(text[:cut])); len(whole) != want || len(rest) != cut-want {
			t.Errorf("%d bytes are cut at %d, want %d", cut, len(whole), want)
		}
	}
}
