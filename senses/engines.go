package senses

import (
	"context"
	"errors"
	"fmt"
	"image"

	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/senses/ocr"
	"github.com/oa/oa/senses/ocr/tesseract"
	"github.com/oa/oa/senses/wire"
)

// An engine reads the text in a picture.
type engine struct {
	// identity differs whenever the result may.
	identity string
	read     func(context.Context, *image.RGBA) ([]ocr.Line, error)
}

// engines returns those that the settings allow and that are installed, best first.
func (s *Sight) engines(ctx context.Context, c *feature.Caller) (engines []engine, err error) {
	client := s.client.Load()
	if client == nil {
		return nil, errNotStarted
	}
	choice := ocrModel.Get(c.Settings)
	if choice != onlyTesseract {
		e, err := paddleEngine(client, c)
		if err == nil {
			engines = append(engines, e)
		}
		if choice != bestEngine {
			return engines, err
		}
	}
	e, err := tesseractEngine(ctx, client, c)
	if err != nil && len(engines) > 0 {
		return engines, nil
	}
	return append(engines, engine{e.Program + "\n" + e.Language, e.Read}), err
}

func paddleEngine(client *Client, c *feature.Caller) (engine, error) {
	link, err := client.Link(c, reading)
	return engine{link.Parts.TextDetection + "\n" + link.Parts.TextRecognition, func(ctx context.Context, img *image.RGBA) ([]ocr.Line, error) {
		lines, err := Call(ctx, link, wire.Read, wire.ReadRequest{Parts: link.Parts, Picture: wire.Pack(img)}, nil)
		return lines, reading.own(err)
	}}, err
}

func tesseractEngine(ctx context.Context, client *Client, c *feature.Caller) (tesseract.Engine, error) {
	program, err := findTesseract(ctx, c)
	if err != nil {
		err = reading.needsSetup(fmt.Errorf("the program tesseract, which reads text, is %w", err))
	}
	return tesseract.Engine{Children: client.children, Program: program, Environ: childEnviron(c), Language: ocrLanguage.Get(c.Settings)}, err
}

// findTesseract needs no set-up for a copy in a folder that no task can write.
func findTesseract(ctx context.Context, c *feature.Caller) (string, error) {
	unchecked := tesseractProgram()
	unchecked.Check = nil
	path, err := recorded(c, unchecked.Name)
	if err == nil {
		return path, nil
	}
	if path, missing := (&setup{Caller: c}).installer().Find(ctx, unchecked); missing == nil {
		return path, nil
	}
	return "", err
}

// tryEngine has an engine read an empty picture, which loads its models.
func tryEngine(ctx context.Context, e engine) error {
	_, err := e.read(ctx, image.NewRGBA(image.Rect(0, 0, 32, 32)))
	return plainly(err)
}

// plainly takes off the advice to run the set-up.
func plainly(err error) error {
	if need, ok := errors.AsType[*feature.NeedsSetup](err); ok {
		return need.Cause
	}
	return err
}
