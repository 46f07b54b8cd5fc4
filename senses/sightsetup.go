package senses

import (
	"context"
	"errors"
	"fmt"

	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/proc"
)

// A bundle is parts that are of use only together. Sight goes on without one that cannot be had.
type bundle struct {
	parts []part
	steps []step
	// lost is why it cannot be had.
	lost error
}

var errUnwanted = errors.New("not wanted")

// SetUpSight installs what reads and compares text. It fails only if nothing can read then, or the user declines.
func SetUpSight(ctx context.Context, c *feature.Caller, console feature.Console) error {
	children, err := proc.Open("")
	if err != nil {
		return err
	}
	defer children.Close()
	s := setup{c, console, NewClient(children)}
	return s.setUpSight(ctx)
}

func (s *setup) setUpSight(ctx context.Context) error {
	tesseract, paddle := &bundle{parts: []part{tesseractPart()}}, &bundle{parts: paddleParts()}
	meaning, native := &bundle{parts: []part{meaningPart()}}, &bundle{parts: partsFor(Seeing)}
	choice := ocrModel.Get(s.Settings)
	if choice == onlyTesseract {
		paddle.lost = errUnwanted
	} else if choice != bestEngine {
		tesseract.lost = errUnwanted
	}
	all := []*bundle{tesseract, native, paddle, meaning}
	for _, b := range all {
		if b != tesseract && b.lost == nil {
			b.lost = native.lost
		}
		if b.lost == nil {
			b.steps, b.lost = s.plan(ctx, b.parts)
		}
		if isUsage(b.lost) || ctx.Err() != nil {
			return errors.Join(b.lost, context.Cause(ctx))
		}
	}
	if paddle.lost != nil && meaning.lost != nil {
		native.steps = nil
	}
	// The hub may never have PP-OCR, and a script that repeats the set-up must not fail on that.
	if s.console.Unanswered && tesseract.lost == nil && len(paddle.steps) > 0 && len(tesseract.steps)+len(native.steps)+len(meaning.steps) == 0 {
		paddle.lost = errors.New("there is nobody to agree to its download; pass --yes")
	}
	if err := s.installBundles(ctx, all, native); err != nil {
		return err
	}
	return s.reportSight(ctx, tesseract.lost, paddle.lost, meaning.lost)
}

// installBundles asks once for all. Those that follow native need it.
func (s *setup) installBundles(ctx context.Context, all []*bundle, native *bundle) error {
	var steps []step
	for _, b := range all {
		if b.lost == nil {
			steps = append(steps, b.steps...)
		}
	}
	if err := s.agree(Seeing, steps); err != nil {
		return err
	}
	var unmet error
	for _, b := range all {
		if b.lost == nil {
			b.lost = unmet
		}
		if b.lost == nil && len(b.steps) > 0 {
			b.lost = s.run(ctx, b.steps)
		}
		if b == native {
			unmet = b.lost
		}
	}
	return context.Cause(ctx)
}

// reportSight tries what was not lost, and says what works.
func (s *setup) reportSight(ctx context.Context, tesseract, paddle, meaning error) error {
	try := func(lost error, trial func(context.Context) error) error {
		if lost != nil {
			return lost
		}
		return trial(ctx)
	}
	tesseract, paddle, meaning = try(tesseract, s.tryTesseract), try(paddle, s.tryPaddle), try(meaning, s.tryMeaning)
	say := func(format string, args ...any) { fmt.Fprintf(s.console.Out, format+"\n", args...) }
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case paddle == nil:
		say("Text is read with PP-OCR.")
	case tesseract == nil && errors.Is(paddle, errUnwanted):
		say("Text is read with Tesseract.")
	case tesseract == nil:
		say("PP-OCR cannot be had: %v.\nText is read with Tesseract instead, which misses more, and reads only the languages in ocr.language.", paddle)
	case errors.Is(tesseract, errUnwanted):
		return paddle
	case errors.Is(paddle, errUnwanted):
		return tesseract
	default:
		return fmt.Errorf("nothing can read text. PP-OCR: %w. Tesseract: %w", paddle, tesseract)
	}
	if meaning != nil {
		say("MiniLM cannot be had: %v.\nTargets are found by their spelling, and not by their meaning.", meaning)
	}
	return nil
}

func (s *setup) tryTesseract(ctx context.Context) error {
	e, err := tesseractEngine(ctx, s.client, s.Caller)
	if err != nil {
		return plainly(err)
	}
	return e.Try(ctx)
}

func (s *setup) tryPaddle(ctx context.Context) error {
	e, err := paddleEngine(s.client, s.Caller)
	if err != nil {
		return plainly(err)
	}
	return tryEngine(ctx, e)
}

func (s *setup) tryMeaning(ctx context.Context) error {
	_, err := sightOn(s.client).embed(ctx, s.Caller, []string{"ready"})
	return plainly(err)
}
