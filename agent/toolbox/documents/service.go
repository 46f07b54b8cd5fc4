// Package documents reads PDF and DOCX files: for pdf_to_text and ocr_pdf, and on behalf of file_read and web_fetch.
// All that it returns is a stranger's text.
package documents

import (
	"context"
	"errors"
	"fmt"
	"image"
	"sync"

	"github.com/oa/oa/internal/document"
	"github.com/oa/oa/internal/document/confine"
	"github.com/oa/oa/internal/document/layout"
	"github.com/oa/oa/internal/document/pdf"
	"github.com/oa/oa/internal/document/scan"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/proc"
	"github.com/oa/oa/internal/sandbox"
	"github.com/oa/oa/internal/sight"
)

const featureName = "documents"

// A Service is the document tools as a feature. Its methods work once that has started.
type Service struct {
	// Sandbox, unless nil, returns what confines the programs that parse a file.
	Sandbox func() *sandbox.Sandbox
	// Language, unless nil, returns Tesseract's, such as eng+deu.
	Language func(*feature.Caller) string
	// Reader, unless nil, reads scans where Tesseract is not installed.
	Reader sight.Reader

	host   feature.Host
	trials sync.Map
	recent recent
}

// Feature returns the service's place in oa.
func (s *Service) Feature() feature.Feature {
	return feature.Feature{Name: featureName, OnDemand: true, Check: s.check, Setup: s.setUp, Expect: expect, Start: s.start}
}

func (s *Service) start(host feature.Host) (feature.Parts, error) {
	s.host = host
	return feature.Parts{Tools: s.tools(), Rest: s.recent.clear}, nil
}

func (s *Service) runner(c *feature.Caller, children *proc.Manager) confine.Runner {
	r := confine.Runner{Children: children, Getenv: c.Getenv, Hidden: []string{c.Home.Dir, c.Project.Root}, Trials: &s.trials}
	if s.Sandbox != nil {
		r.Sandbox = s.Sandbox()
	}
	return r
}

func (s *Service) language(c *feature.Caller) string {
	if s.Language == nil {
		return "eng"
	}
	return s.Language(c)
}

// open returns a PDF with the options to read it by.
func (s *Service) open(ctx context.Context, c *feature.Caller, src document.Source, force bool) (*pdf.File, pdf.Options, error) {
	if c == nil {
		return nil, pdf.Options{}, errors.New("this call has no caller")
	}
	if err := document.CheckSize(src); err != nil {
		return nil, pdf.Options{}, err
	}
	program, err := find(ctx, c, poppler())
	if err != nil {
		return nil, pdf.Options{}, needs(popplerJob, "Poppler, which reads PDFs, is not installed")
	}
	file, err := pdf.Poppler{Runner: s.runner(c, s.host.Children), PDFToText: program}.Open(ctx, src)
	return file, pdf.Options{
		Force: force, Cache: s.recent.of(src, fmt.Sprint(force, s.language(c))),
		OCR: func() scan.Engine { return s.engine(ctx, c) },
	}, err
}

// engine prefers Tesseract, which is made for pages, to the reader of screens.
func (s *Service) engine(ctx context.Context, c *feature.Caller) scan.Engine {
	if program, err := find(ctx, c, tesseract()); err == nil {
		return scan.Tesseract(s.runner(c, s.host.Children), program, s.language(c))
	}
	return scan.Engine{Read: func(ctx context.Context, page *image.Gray) (words []scan.Word, err error) {
		missing := needs(ocrJob, "Tesseract, which reads scans, is not installed")
		if s.Reader == nil {
			return nil, missing
		}
		lines, err := s.Reader.Read(ctx, c, page)
		if _, needed := errors.AsType[*feature.NeedsSetup](err); needed {
			return nil, missing
		}
		for _, line := range lines {
			for _, w := range line.Words {
				box := layout.Box{Left: float64(w.Box.Min.X), Top: float64(line.Box.Min.Y), Right: float64(w.Box.Max.X), Bottom: float64(line.Box.Max.Y)}
				words = append(words, scan.Word{Word: layout.Word{Text: w.Text, Box: box}, Confidence: line.Confidence})
			}
		}
		return words, err
	}}
}

func needs(job, cause string) error {
	return &feature.NeedsSetup{Feature: featureName, Job: job, Cause: errors.New(cause)}
}
