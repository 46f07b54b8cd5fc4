package wire

import "time"

// Transcribe reads a recording. Its text comes in the events alone, so the child holds none of it.
const Transcribe Op[TranscribeRequest, Transcribed, Recording] = "transcribe"

// A TranscribeRequest names a file by its absolute path. An empty Language is detected.
type TranscribeRequest struct {
	Parts    Parts  `json:"parts"`
	Path     string `json:"path"`
	Language string `json:"language,omitempty"`
}

// Transcribed says how far the work has got, or brings the next segment.
type Transcribed struct {
	Done time.Duration `json:"done"`
	// Total is 0 for a file that does not give its length.
	Total   time.Duration `json:"total"`
	Segment *Segment      `json:"segment,omitempty"`
}

// A Segment is a sentence or so.
type Segment struct {
	Start    time.Duration `json:"start"`
	End      time.Duration `json:"end"`
	Text     string        `json:"text"`
	Language string        `json:"language"`
}

// A Recording is what reading a file to its end has shown.
type Recording struct {
	Length time.Duration `json:"length"`
	// Damage is "" for a file that is whole.
	Damage string `json:"damage,omitempty"`
	Silent bool   `json:"silent,omitempty"`
}
