package senses

import (
	"errors"
	"time"

	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/senses/hear"
)

// What the microphone lets through is the owner's business, and no project's.
var (
	// Microphone is the device that is listened to.
	Microphone = config.String("voice.microphone", "",
		"The microphone: its name or a part of that. Empty is the system's default.").HomeOnly()
	wakePhrase = config.String("voice.wakePhrase", "",
		"Words that must begin what is said to oa. Empty lets all speech through.").Check(hear.CheckWakePhrase).HomeOnly()
	followUp = config.Duration("voice.followUp", 8*time.Second,
		"How long after a turn the next needs no wake phrase.").HomeOnly()
	pause = config.Duration("voice.pause", 3*time.Second,
		"The silence that ends an unfinished sentence. A statement waits less, and a request hardly at all.").Check(checkPause)
)

func checkPause(d time.Duration) error {
	if d > time.Minute {
		return errors.New(`must be at most a minute; a plain number counts seconds, so write "800ms" for less than one`)
	}
	return nil
}

// HowToListen returns the caller's settings. A language that is not empty overrides theirs.
func HowToListen(c *feature.Caller, language string) hear.Options {
	return hear.Options{
		Language: LanguageOf(c, language), Pause: pause.Get(c.Settings),
		WakePhrase: wakePhrase.Get(c.Settings), FollowUp: followUp.Get(c.Settings),
	}
}
