package senses

import (
	"context"
	"errors"
	"fmt"

	"github.com/oa/oa/internal/doctor"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/proc"
	"github.com/oa/oa/senses/ocr/tesseract"
)

const sightRepair = "run `oa setup " + sightFeature + "`"

// CheckSight runs each engine that is installed. It finds no fault with one that never was.
func CheckSight(ctx context.Context, c *feature.Caller) []doctor.Finding {
	children, err := proc.Open("")
	if err != nil {
		return []doctor.Finding{{Name: sightFeature, Level: doctor.Fail, Detail: err.Error(), Repair: sightRepair}}
	}
	defer children.Close()
	s := setup{Caller: c, client: NewClient(children)}
	var findings []doctor.Finding
	choice := ocrModel.Get(c.Settings)
	if choice != onlyTesseract {
		findings = append(findings, sightFinding("PP-OCR", "reads text", s.sound(ctx, paddleParts(), s.tryPaddle)))
	}
	if choice == onlyTesseract || choice == bestEngine {
		findings = append(findings, sightFinding("Tesseract", "reads text in "+ocrLanguage.Get(c.Settings), s.tryTesseract(ctx)))
	}
	return append(findings, sightFinding("MiniLM", "compares meanings", s.sound(ctx, []part{meaningPart()}, s.tryMeaning)))
}

// sound holds models against their hashes before the trial.
func (s *setup) sound(ctx context.Context, models []part, trial func(context.Context) error) error {
	for _, p := range models {
		path, err := p.find(s.Caller)
		if err == nil {
			err = p.verify(ctx, s, path)
		}
		if isUsage(err) {
			return err
		} else if err != nil {
			return fmt.Errorf("%s is %w", p.name, err)
		}
	}
	return trial(ctx)
}

func sightFinding(name, does string, err error) doctor.Finding {
	f := doctor.Finding{Name: sightFeature, Level: doctor.OK, Detail: name + " " + does}
	switch {
	case err == nil:
	case errors.Is(err, errAbsent):
		f.Detail = fmt.Sprintf("%s is not set up (%v); `oa setup %s` gets it where it can be had", name, err, sightFeature)
	case isUsage(err), errors.Is(err, tesseract.ErrLanguage):
		f.Level, f.Detail, f.Repair = doctor.Fail, err.Error(), "install what is missing, or change the setting with `oa config set`"
	default:
		f.Level, f.Detail, f.Repair = doctor.Fail, name+": "+err.Error(), sightRepair
	}
	return f
}
