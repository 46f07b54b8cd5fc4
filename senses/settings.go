package senses

import (
	"cmp"
	"errors"
	"strings"

	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/feature"
)

// A model's file is read by native code, so a project chooses one only with the owner's approval.
var (
	whisperModel = config.String("voice.model", "base",
		"The Whisper model: tiny, base, small, medium, large or turbo, a Hugging Face name, or a folder.").Check(checkWhisperName).Guarded()
	// VoiceName is the voice that speaks. A command's flag overrides it by its Name.
	VoiceName = config.String("voice.name", "en_US-ljspeech-medium",
		"The Piper voice: a name from its collection, or the path or URL of an .onnx file; #SPEAKER picks one of several.").Check(checkVoiceName).Guarded()
	// Language is a code for Whisper, or AutoLanguage.
	Language = config.String("voice.language", AutoLanguage,
		"The language that is spoken, as a code such as en or de; auto detects it.").Check(CheckLanguage)
)

// AutoLanguage leaves the language to be detected.
const AutoLanguage = "auto"

// CheckLanguage refuses what cannot be a language's code or English name. Only the model knows which it has.
func CheckLanguage(code string) error {
	if len(code) >= 2 && strings.Trim(strings.ToLower(code), "abcdefghijklmnopqrstuvwxyz -_") == "" {
		return nil
	}
	return errors.New("must be auto, a code such as de, or an English name such as German")
}

func settings() []config.Setting {
	return []config.Setting{
		whisperModel,
		Language,
		Microphone, pause, wakePhrase, followUp,
		VoiceName,
		Speed,
		Output,
	}
}

// LanguageOf returns the code of a --language flag, else the setting's. It is "" when the language is to be detected.
func LanguageOf(c *feature.Caller, flag string) string {
	if code := cmp.Or(flag, Language.Get(c.Settings)); code != AutoLanguage {
		return code
	}
	return ""
}
