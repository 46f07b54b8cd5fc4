package senses

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/maphash"
	"image"
	"math"
	"slices"
	"sync/atomic"

	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/picture"
	"github.com/oa/oa/internal/proc"
	"github.com/oa/oa/internal/sight"
	"github.com/oa/oa/senses/ocr"
	"github.com/oa/oa/senses/wire"
)

// sightFeature is the part of oa whose set-up calls SetUpSight.
const sightFeature = "desktop"

const (
	keptReadings = 8
	keptVectors  = 4096
	// mostRead is more pixels than two 4K screens have. A larger picture is shrunk.
	mostRead = 17e6
)

// Sight is the sight.Reader. It is safe for concurrent use.
type Sight struct {
	client   atomic.Pointer[Client]
	readings recent[readingKey, []ocr.Line]
	vectors  recent[string, []float32]
}

type readingKey struct {
	engine string
	size   image.Point
	pixels uint64
}

var pixelSeed = maphash.MakeSeed()

// NewSight is for use outside a daemon. The manager's Close ends what it starts.
func NewSight(children *proc.Manager) *Sight { return sightOn(NewClient(children)) }

func sightOn(client *Client) *Sight {
	s := new(Sight)
	s.client.Store(client)
	return s
}

func (s *Sight) forget() {
	s.readings.clear()
	s.vectors.clear()
}

var errNotStarted = errors.New("the senses have not been started")

// Read returns the lines in reading order, with boxes in the picture's own coordinates.
func (s *Sight) Read(ctx context.Context, c *feature.Caller, img image.Image) ([]sight.Line, error) {
	engines, err := s.engines(ctx, c)
	bounds := img.Bounds()
	if err != nil || bounds.Empty() {
		return nil, err
	}
	pixels := picture.RGBA(img)
	if shrink := math.Sqrt(mostRead / float64(bounds.Dx()*bounds.Dy())); shrink < 1 {
		pixels = picture.Resize(pixels, int(shrink*float64(bounds.Dx())), int(shrink*float64(bounds.Dy())))
	}
	key := readingKey{size: pixels.Rect.Size(), pixels: maphash.Bytes(pixelSeed, pixels.Pix)}
	var failures []error
	for _, e := range engines {
		key.engine = e.identity
		lines, known := s.readings.get(key)
		if !known {
			if lines, err = e.read(ctx, pixels); ctx.Err() != nil {
				return nil, context.Cause(ctx)
			} else if err != nil {
				failures = append(failures, err)
				continue
			}
			s.readings.put(key, lines, keptReadings)
		}
		return placed(lines, key.size, bounds), nil
	}
	return nil, errors.Join(failures...)
}

// placed copies lines from a picture of a size onto bounds.
func placed(lines []ocr.Line, size image.Point, bounds image.Rectangle) []sight.Line {
	point := func(p image.Point) image.Point {
		return image.Pt(p.X*bounds.Dx()/size.X, p.Y*bounds.Dy()/size.Y).Add(bounds.Min)
	}
	box := func(b image.Rectangle) image.Rectangle { return image.Rectangle{point(b.Min), point(b.Max)} }
	out := make([]sight.Line, len(lines))
	for i, line := range lines {
		out[i] = sight.Line{Text: line.Text, Box: box(line.Box), Confidence: line.Confidence}
		for _, w := range line.Words {
			out[i].Words = append(out[i].Words, sight.Word{Text: w.Text, Box: box(w.Box)})
		}
	}
	return out
}

// Embed returns a vector of length 1 for each text.
func (s *Sight) Embed(ctx context.Context, c *feature.Caller, texts []string) ([][]float32, error) {
	vectors := make([][]float32, len(texts))
	var fresh []string
	places := map[string][]int{}
	for i, text := range texts {
		if known, ok := s.vectors.get(text); ok {
			vectors[i] = slices.Clone(known)
		} else if places[text] = append(places[text], i); len(places[text]) == 1 {
			fresh = append(fresh, text)
		}
	}
	if len(fresh) == 0 {
		return vectors, nil
	}
	all, err := s.embed(ctx, c, fresh)
	if err != nil {
		return nil, err
	}
	size := len(all) / len(fresh)
	for n, text := range fresh {
		vector := all[n*size:][:size]
		s.vectors.put(text, slices.Clone(vector), keptVectors)
		for _, i := range places[text] {
			vectors[i] = slices.Clone(vector)
		}
	}
	return vectors, nil
}

func (s *Sight) embed(ctx context.Context, c *feature.Caller, texts []string) ([]float32, error) {
	client := s.client.Load()
	if client == nil {
		return nil, errNotStarted
	}
	link, err := client.Link(c, comparing)
	if err != nil {
		return nil, err
	}
	data, err := Call(ctx, link, wire.Embed, wire.EmbedRequest{Parts: link.Parts, Texts: texts}, nil)
	if err != nil {
		return nil, comparing.own(err)
	}
	if len(data) == 0 || len(data)%(4*len(texts)) != 0 {
		return nil, fmt.Errorf("%s gave %d bytes for %d vectors", programName, len(data), len(texts))
	}
	all := make([]float32, len(data)/4)
	_, err = binary.Decode(data, binary.LittleEndian, all)
	return all, err
}

// own has a child that does not start ask for this job's set-up.
func (j Job) own(err error) error {
	if need, ok := errors.AsType[*feature.NeedsSetup](err); ok {
		return j.needsSetup(need.Cause)
	}
	return err
}
