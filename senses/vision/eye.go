package vision

import (
	"context"
	"errors"
	"fmt"
	"image"
	"strings"

	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/sight"
)

// An eye is a vision model. Its regions are as the model gave them, so they may lie outside the view.
type eye interface {
	fmt.Stringer
	convention() convention
	caption(ctx context.Context, v view) (string, error)
	query(ctx context.Context, v view, question string) (string, error)
	detect(ctx context.Context, v view, target string) ([]region, error)
	point(ctx context.Context, v view, target string) ([]region, error)
	close()
}

// look runs one question on the caller's model, within the time that it may take.
func look[T any](ctx context.Context, s *Service, c *feature.Caller, img image.Image, ask func(context.Context, eye, view) (T, error)) (answer T, err error) {
	if img.Bounds().Empty() {
		return answer, errors.New("the picture is empty")
	}
	limit := patience.Get(c.Settings)
	bounded, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	e, err := s.choose(bounded, c)
	if err == nil {
		defer e.close()
		answer, err = ask(bounded, e, view{img, img.Bounds(), e.convention().size(img.Bounds().Size())})
	}
	if err != nil && bounded.Err() != nil && ctx.Err() == nil {
		err = fmt.Errorf("the vision model did not answer within %s; try again, or raise the setting %s", limit, patience.Name())
	}
	return answer, err
}

var _ sight.Model = (*Service)(nil)

// Query returns the model's answer to a question about a picture.
func (s *Service) Query(ctx context.Context, c *feature.Caller, picture image.Image, question string) (string, error) {
	return look(ctx, s, c, picture, func(ctx context.Context, e eye, v view) (string, error) {
		text, err := e.query(ctx, v, question)
		return said(e, text, err)
	})
}

// Caption returns the model's description of a picture.
func (s *Service) Caption(ctx context.Context, c *feature.Caller, picture image.Image) (string, error) {
	return look(ctx, s, c, picture, func(ctx context.Context, e eye, v view) (string, error) {
		text, err := e.caption(ctx, v)
		return said(e, text, err)
	})
}

func said(e eye, text string, err error) (string, error) {
	if text = strings.TrimSpace(text); text == "" && err == nil {
		err = fmt.Errorf("%s gave an empty answer; put the question another way", e)
	}
	return text, err
}

// Detect returns a box round each thing that the model takes for the target.
func (s *Service) Detect(ctx context.Context, c *feature.Caller, picture image.Image, target string) ([]image.Rectangle, error) {
	return look(ctx, s, c, picture, func(ctx context.Context, e eye, v view) (boxes []image.Rectangle, err error) {
		regions, err := e.detect(ctx, v, target)
		if err == nil {
			regions, err = inRange(e, regions)
		}
		for _, r := range regions {
			if box := v.box(r); !box.Empty() {
				boxes = append(boxes, box)
			}
		}
		return boxes, err
	})
}

var errOutside = errors.New("gave a position outside the picture")

// inRange refuses a whole answer for one position outside the view, since the others are then on an unknown scale too.
func inRange(e eye, regions []region) ([]region, error) {
	for _, r := range regions {
		if !r.inside() {
			return nil, fmt.Errorf("%s %w; if it often does, check the setting %s", e, errOutside, coordinates.Name())
		}
	}
	return regions, nil
}
