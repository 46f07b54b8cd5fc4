package senses

import (
	"cmp"
	"errors"
	"strings"

	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/senses/wire"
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

// Whether oa makes sounds, and what a voice may do, is the owner's business and no project's.
var (
	// Speak has answers spoken.
	Speak = config.Bool("voice.speak", false, "Speak the answers, the progress and the approvals. /voice switches it.").HomeOnly()
	// Approve gives a voice the rights of the keyboard.
	Approve = config.Bool("voice.approve", false,
		`Let a voice answer "always", let a command out of the sandbox, and widen rights. Anyone in earshot then can.`).HomeOnly()
	cues = config.Bool("voice.cues", true, "Chime when the microphone goes on or off, and when words are taken.")
	echo = config.Enum("voice.echo", string(wire.CancelEcho),
		"How oa keeps from hearing itself: with an echo canceller, or by closing the microphone while it speaks.",
		string(wire.CancelEcho), string(wire.MuteEcho)).HomeOnly()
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
		Speak, Approve, cues, echo,
		ocrModel, ocrLanguage,
	}
}

// LanguageOf returns the code of a --language flag, else the setting's. It is "" when the language is to be detected.
func LanguageOf(c *feature.Caller, flag string) string {
	if code := cmp.Or(flag, Language.Get(c.Settings)); code != AutoLanguage {
		return code
	}
	return ""
}
