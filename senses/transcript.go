package senses

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/oa/oa/senses/wire"
)

// A Transcript is a recording's words, as `oa transcribe --json` prints them.
type Transcript struct {
	File string `json:"file"`
	Text string `json:"text"`
	// Language is the one that was spoken longest.
	Language string    `json:"language"`
	Seconds  float64   `json:"seconds"`
	Segments []Segment `json:"segments"`
	// Warning says why the text is empty, or may not be all.
	Warning string `json:"warning,omitempty"`
}

// A Segment is a sentence or so, with its times in seconds.
type Segment struct {
	Start float64 `json:"start"`
	End   float64 `json:"end"`
	Text  string  `json:"text"`
}

// Progress is how far a transcription has got.
type Progress struct {
	// Total is 0 when it is unknown.
	Done, Total time.Duration
	// Segment is set when there is a new one.
	Segment *Segment
}

// Transcribe reads the recording at an absolute path. With an error it returns the words so far. File is the caller's to set.
func Transcribe(ctx context.Context, l Link, path, language string, onProgress func(Progress)) (Transcript, error) {
	t := Transcript{Language: language, Segments: []Segment{}}
	var text strings.Builder
	spoken := map[string]time.Duration{}
	recording, err := Call(ctx, l, wire.Transcribe, wire.TranscribeRequest{Parts: l.Parts, Path: path, Language: language}, func(e wire.Transcribed) {
		progress := Progress{Done: e.Done, Total: e.Total}
		if s := e.Segment; s != nil && strings.TrimSpace(s.Text) != "" {
			// A subtitle ends at an empty line.
			progress.Segment = &Segment{seconds(s.Start), seconds(s.End), strings.Join(strings.Fields(s.Text), " ")}
			t.Segments = append(t.Segments, *progress.Segment)
			text.WriteString(" " + progress.Segment.Text)
			if spoken[s.Language] += s.End - s.Start; spoken[s.Language] >= spoken[t.Language] {
				t.Language = s.Language
			}
		}
		onProgress(progress)
	})
	t.Text, t.Seconds = strings.TrimSpace(text.String()), seconds(recording.Length)
	if err == nil {
		t.Warning = warning(recording, t.Text != "")
	}
	return t, err
}

func seconds(d time.Duration) float64 { return float64(d.Milliseconds()) / 1000 }

func warning(r wire.Recording, words bool) string {
	switch length := r.Length.Round(100 * time.Millisecond); {
	case words:
		return r.Damage
	case r.Damage != "":
		return r.Damage + ", and no speech was found in that"
	case r.Silent:
		return fmt.Sprintf("the recording is silent for all of its %s; check the microphone that made it", length)
	default:
		return fmt.Sprintf("no speech was found in its %s of sound", length)
	}
}
