package vision

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"math"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/oa/oa/agent/tool"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/picture"
	"github.com/oa/oa/internal/sight"
	"github.com/oa/oa/models/chat"
)

// A Reading is the result of ocr.
type Reading struct {
	Size
	Text  string `json:"text"`
	Lines []Line `json:"lines"`
}

// A Line is text that stands together.
type Line struct {
	Text       string  `json:"text"`
	Box        Box     `json:"box"`
	Confidence float64 `json:"confidence"`
}

func (s *Service) ocr(ctx context.Context, env *tool.Env, args imageArgs) (tool.Result, error) {
	p, err := s.open(ctx, env, args)
	if err != nil {
		return tool.Result{}, err
	}
	lines, err := s.Reader().Read(ctx, p.caller, p.pixels)
	if err != nil {
		return tool.Result{}, err
	}
	reading := Reading{Size: p.size(), Text: layOut(lines), Lines: []Line{}}
	for _, l := range lines {
		reading.Lines = append(reading.Lines, Line{l.Text, boxOf(l.Box), l.Confidence})
	}
	return tool.Result{Output: cmp.Or(reading.Text, "No text was found in "+p.shown+"."), Data: reading}, nil
}

// Text returns the text in a picture, as the ocr tool lays it out.
func (s *Service) Text(ctx context.Context, c *feature.Caller, img image.Image) (string, error) {
	lines, err := s.Reader().Read(ctx, c, img)
	return layOut(lines), err
}

// layOut keeps what stands side by side in one row, with tabs between, so that a label stays with its value.
func layOut(lines []sight.Line) string {
	var text strings.Builder
	for i, l := range lines {
		if i > 0 {
			last, middle := lines[i-1].Box, (l.Box.Min.Y+l.Box.Max.Y)/2
			if l.Box.Min.X > last.Min.X && last.Min.Y <= middle && middle < last.Max.Y {
				text.WriteByte('\t')
			} else {
				text.WriteByte('\n')
			}
		}
		text.WriteString(l.Text)
	}
	return text.String()
}

// A Description is the result of image_read. Text and Caption stand in for the picture where the model cannot see.
type Description struct {
	Size
	Format  string `json:"format"`
	Bytes   int    `json:"bytes"`
	Text    string `json:"text,omitempty"`
	Caption string `json:"caption,omitempty"`
}

func (s *Service) imageRead(ctx context.Context, env *tool.Env, args imageArgs) (tool.Result, error) {
	p, err := s.open(ctx, env, args)
	if err != nil {
		return tool.Result{}, err
	}
	d := Description{Size: p.size(), Format: p.info.Format, Bytes: p.info.Bytes}
	facts := fmt.Sprintf("%s: %s, %s pixels, %s", p.shown, strings.ToUpper(d.Format), d.Size, humanize.Bytes(uint64(d.Bytes)))
	if env.Sees {
		return show(p, d, facts)
	}
	lines, unread := s.Reader().Read(ctx, p.caller, p.pixels)
	caption, unseen := s.Caption(ctx, p.caller, p.pixels)
	d.Text, d.Caption = layOut(lines), caption
	out := []string{facts + "."}
	switch {
	case unseen == nil:
		out = append(out, "A vision model describes it: "+caption)
	case errors.Is(unseen, sight.ErrNoModel):
		out = append(out, "There is no vision model to describe it.")
	default:
		out = append(out, "It could not be described: "+unseen.Error())
	}
	switch {
	case unread != nil && unseen != nil:
		// Nothing of what it shows is known, and the error may have the client offer an install.
		return tool.Result{Output: strings.Join(out, "\n"), Data: d}, unread
	case unread != nil:
		out = append(out, "Its text could not be read: "+unread.Error())
	case d.Text == "":
		out = append(out, "No text was found in it.")
	default:
		out = append(out, "Its text:", d.Text)
	}
	return tool.Result{Output: strings.Join(out, "\n"), Data: d}, ctx.Err()
}

// show sends the picture itself. It stays in the conversation, so it is kept to about a thousand tokens.
func show(p subject, d Description, facts string) (tool.Result, error) {
	const mostPixels, longestSide = 1280 * 800, 4096
	shrink := math.Sqrt(float64(d.Width*d.Height) / mostPixels)
	pixels := picture.Fit(p.pixels, min(int(math.Round(float64(max(d.Width, d.Height))/shrink)), longestSide))
	if pixels.Bounds() != p.pixels.Bounds() {
		facts += fmt.Sprintf(", shown at %s", Size{pixels.Bounds().Dx(), pixels.Bounds().Dy()})
	}
	shown, err := encode(pixels)
	if err != nil {
		return tool.Result{}, err
	}
	return tool.Result{Output: facts + ".", Data: d, Images: []chat.Image{shown}}, nil
}
