package media

import (
	"context"
	"image"
	"time"

	"github.com/oa/oa/internal/document"
	"github.com/oa/oa/internal/feature"
)

// Senses read strangers' files, and speak. Where a part is not installed, the error wraps a *feature.NeedsSetup.
type Senses interface {
	// Sees reports whether the caller's chat model takes pictures.
	Sees(ctx context.Context, c *feature.Caller) bool
	// Text is OCR.
	Text(ctx context.Context, c *feature.Caller, picture image.Image) (string, error)
	Describe(ctx context.Context, c *feature.Caller, picture image.Image) (string, error)
	// Convert makes an upright PNG, with no side over 4096 pixels, of a picture that the daemon cannot or must not decode.
	Convert(ctx context.Context, c *feature.Caller, picture []byte) ([]byte, error)
	// Hear returns a recording's words, and with an error those so far. It may stop once it has size bytes.
	Hear(ctx context.Context, c *feature.Caller, path string, size int) (Excerpt, error)
	// Stills returns at most count frames of a film, and none for a recording that has only sound.
	Stills(ctx context.Context, c *feature.Caller, path string, count int) ([]Still, error)
	// Document returns the text of a PDF or DOCX file. It may stop once it has size bytes.
	Document(ctx context.Context, c *feature.Caller, src document.Source, size int) (Excerpt, error)
	// Record speaks Markdown, for about the longest time at most.
	Record(ctx context.Context, c *feature.Caller, markdown string, longest time.Duration) (VoiceNote, error)
}

// An Excerpt is a file's text from its beginning.
type Excerpt struct {
	Text  string
	Whole bool
	// Warning says why the text is empty, or may not be all.
	Warning string
}

// A Still is one frame of a film.
type Still struct {
	At      time.Duration
	Picture image.Image
}

// A VoiceNote is speech as Ogg Opus. It has no Data if there was nothing to say.
type VoiceNote struct {
	Data   []byte
	Length time.Duration
	// Cut is set when the text went on.
	Cut bool
}
