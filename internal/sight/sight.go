// Package sight is what the senses tell the desktop about a picture. Positions are its pixels.
package sight

import (
	"context"
	"errors"
	"image"

	"github.com/oa/oa/internal/feature"
)

// A Line is text that stands together: a label, a menu entry, one line of a paragraph.
type Line struct {
	Text  string          `json:"text"`
	Box   image.Rectangle `json:"box"`
	Words []Word          `json:"words,omitempty"`
	// Confidence runs from 0 to 1.
	Confidence float64 `json:"confidence"`
}

// A Word is a part of a Line.
type Word struct {
	Text string          `json:"text"`
	Box  image.Rectangle `json:"box"`
}

// A Reader reads and compares text with small models of oa's own. What is not installed is a *feature.NeedsSetup.
type Reader interface {
	// Read returns the lines in reading order.
	Read(ctx context.Context, c *feature.Caller, picture image.Image) ([]Line, error)
	// Embed returns a vector of length 1 for each text, so that a dot product says how near two are in meaning.
	Embed(ctx context.Context, c *feature.Caller, texts []string) ([][]float32, error)
}

// A Spot is where a vision model sees something.
type Spot struct {
	X, Y float64
	// Sure is set when a second look agreed.
	Sure bool
}

// A Model is the caller's vision model. With none, the error wraps ErrNoModel.
type Model interface {
	Query(ctx context.Context, c *feature.Caller, picture image.Image, question string) (string, error)
	// Point returns the best first, and none outside the picture.
	Point(ctx context.Context, c *feature.Caller, picture image.Image, target string) ([]Spot, error)
}

// ErrNoModel means that no vision model is set up or found.
var ErrNoModel = errors.New("there is no vision model")
