package media

import (
	"errors"
	"time"

	"github.com/oa/oa/internal/config"
)

// A voicing says which answers are also spoken.
type voicing string

const (
	inKind voicing = "inKind"
	always voicing = "always"
	never  voicing = "never"
)

var (
	voiceReplies = config.Enum("telegram.voiceReplies", inKind,
		"Which answers on Telegram also come as a voice note: those to a voice note, all in the admin's private chat, or none.",
		inKind, always, never).HomeOnly()
	keepFiles = config.Duration("telegram.keepFiles", 30*time.Minute, "How long a file that was received on Telegram stays on disk.").
			Check(checkKept).HomeOnly()
)

func checkKept(d time.Duration) error {
	if d <= 0 {
		return errors.New("must be more than 0, such as 30m")
	}
	return nil
}

// Settings returns those that this package reads.
func Settings() []config.Setting { return []config.Setting{voiceReplies, keepFiles} }
