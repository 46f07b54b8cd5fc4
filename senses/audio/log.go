package audio

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"time"
)

// A log is what ffmpeg's messages tell of a file. They cannot be kept, since a damaged file gives one for each frame.
type log struct {
	// described is closed once duration is final, and ended once the rest is.
	described, ended chan struct{}
	duration         time.Duration

	opened, sound, video, damaged bool
	// estimated is set when the duration is only a guess from the file's size, and unbounded for a WAV that was written to a pipe.
	estimated, unbounded bool
	// channels is set for a track whose channels have no known places.
	channels int
	// refused is set for a format that is not among the containers.
	refused    bool
	firstError string
}

func readLog(stderr io.Reader) *log {
	l := &log{described: make(chan struct{}), ended: make(chan struct{})}
	describe := sync.OnceFunc(func() { close(l.described) })
	go func() {
		defer close(l.ended)
		defer describe()
		decoding := false
		for lines := bufio.NewReader(stderr); ; {
			line, _, err := lines.ReadLine()
			if err != nil {
				return
			}
			switch info, isInfo := strings.CutPrefix(string(line), "[info] "); {
			case !isInfo:
				l.noteTrouble(string(line))
			case strings.HasPrefix(info, "Stream mapping:"):
				decoding = true
				describe()
			case !decoding:
				l.noteInput(info)
			}
		}
	}()
	return l
}

func (l *log) noteInput(line string) {
	var hours, minutes, seconds float64
	// The file's own tags are indented further.
	if _, err := fmt.Sscanf(line, " Duration: %f:%f:%f,", &hours, &minutes, &seconds); err == nil && strings.HasPrefix(line, "  D") {
		l.duration = time.Duration(((hours*60+minutes)*60 + seconds) * float64(time.Second))
	}
	l.opened = l.opened || strings.HasPrefix(line, "Input #0")
	if !strings.HasPrefix(strings.TrimSpace(line), "Stream #0") {
		return
	}
	l.video = l.video || strings.Contains(line, ": Video: ") && !strings.Contains(line, "(attached pic)")
	if strings.Contains(line, ": Audio: ") && !l.sound {
		l.sound = true
		_, layout, _ := strings.Cut(line, " Hz, ")
		if _, err := fmt.Sscanf(layout, "%d channels", &l.channels); err != nil {
			l.channels = 0
		}
	}
}

func (l *log) noteTrouble(line string) {
	l.estimated = l.estimated || strings.Contains(line, "Estimating duration from bitrate")
	l.refused = l.refused || strings.Contains(line, "not on whitelist")
	l.unbounded = l.unbounded || strings.Contains(line, "Ignoring maximum wav data size")
	// Two warnings mean damage, and every error does.
	l.damaged = l.damaged || strings.Contains(line, "Packet corrupt") && !l.unbounded || strings.Contains(line, "filesize and duration do not match")
	for _, level := range []string{"[error] ", "[fatal] "} {
		if _, message, ok := strings.Cut(line, level); ok {
			l.damaged, l.firstError = true, cmp.Or(l.firstError, message)
		}
	}
}

// An unknownLayout error means that ffmpeg could not decode a track whose channels it does not know how to mix.
type unknownLayout struct {
	error
	channels int
}

// refusal says why a file gave no sound at all. exit is how ffmpeg ended.
func (l *log) refusal(exit error) error {
	const takes = "oa takes wav, flac, mp3, ogg, opus, m4a, mp4 and mkv"
	switch {
	case l.refused:
		return errors.New("it is a playlist, or no recording at all; " + takes)
	case strings.Contains(l.firstError, "moov atom not found"):
		return errors.New("the file is cut off: its index is missing, so none of it can be read")
	case !l.opened && l.firstError != "":
		return errors.New("it is not a recording, or it is cut off or damaged; " + takes)
	case l.opened && !l.sound:
		return errors.New("it has no sound track")
	case exit == nil && !l.damaged:
		return errors.New("the recording is empty: it ends before any sound")
	case l.firstError == "" && exit != nil:
		return fmt.Errorf("ffmpeg failed: %w; `oa doctor` checks it", exit)
	}
	err := fmt.Errorf("its sound cannot be decoded, so it may be cut off or damaged (ffmpeg: %s)", cmp.Or(l.firstError, "no whole frame"))
	if l.channels > 0 {
		return unknownLayout{err, l.channels}
	}
	return err
}
