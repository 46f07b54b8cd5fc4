package documents

import (
	"context"
	"errors"
	"fmt"
	"image"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/oa/oa/internal/doctor"
	"github.com/oa/oa/internal/document/confine"
	"github.com/oa/oa/internal/document/pdf"
	"github.com/oa/oa/internal/document/scan"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/install"
	"github.com/oa/oa/internal/proc"
	"github.com/oa/oa/internal/trusted"
)

// The jobs of a NeedsSetup.
const popplerJob, ocrJob = "pdf", "ocr"

const repair = "run `oa setup " + featureName + "`"

func poppler() install.Program {
	return install.Program{
		Name: "poppler", Commands: []string{"pdftotext"}, Size: 10e6, SystemFirst: true,
		Dirs:  []string{"/opt/homebrew/bin", "$LOCALAPPDATA/Microsoft/WinGet/Links"},
		Conda: "poppler", Apt: "poppler-utils", Dnf: "poppler-utils", Pacman: "poppler", Brew: "poppler", Winget: "oschwartz10612.Poppler",
		// Git for Windows brings Xpdf's pdftotext alone, which gives no boxes.
		Check: func(_ context.Context, path string) error {
			for _, name := range pdf.Programs {
				if _, err := os.Stat(pdf.Poppler{PDFToText: path}.Path(name)); err != nil {
					return fmt.Errorf("%s is not beside it", name)
				}
			}
			return nil
		},
	}
}

func tesseract() install.Program {
	return install.Program{
		Name: "tesseract", Size: 20e6, SystemFirst: true, Dirs: []string{"/opt/homebrew/bin", "$ProgramFiles/Tesseract-OCR"},
		Conda: "tesseract", Apt: "tesseract-ocr", Dnf: "tesseract", Pacman: "tesseract tesseract-data-eng",
		Brew: "tesseract", Winget: "UB-Mannheim.TesseractOCR",
	}
}

// installer looks only in folders that no task can write.
func installer(c *feature.Caller) install.Installer {
	return install.Installer{Cache: c.Home.Cache, Getenv: func(name string) string {
		if name == "PATH" {
			return trusted.Path(c)
		}
		return c.Getenv(name)
	}}
}

func find(ctx context.Context, c *feature.Caller, p install.Program) (string, error) {
	return installer(c).Find(ctx, p)
}

// expect has the first PDF in a message offer the set-up, as the daemon cannot once the turn has begun.
func expect(c *feature.Caller, files []string) error {
	if slices.ContainsFunc(files, func(name string) bool { return strings.EqualFold(filepath.Ext(name), ".pdf") }) {
		if _, err := find(context.Background(), c, poppler()); err != nil {
			return &feature.NeedsSetup{Feature: featureName, Optional: true, Cause: errors.New("reading a PDF needs Poppler")}
		}
	}
	return nil
}

func (s *Service) setUp(ctx context.Context, c *feature.Caller, console feature.Console) error {
	in := installer(c)
	in.Confirm, in.Out, in.Terminal = console.Confirm, console.Out, console.Terminal
	for _, part := range s.parts() {
		if console.Job == popplerJob && part.job != popplerJob {
			continue
		}
		path, err := in.Ensure(ctx, part.program)
		if err == nil {
			err = s.try(ctx, c, part, path)
		}
		if err != nil {
			return err
		}
		fmt.Fprintf(console.Out, "%s: %s\n", part.does, path)
	}
	return nil
}

// A part is a program with the trial that shows that it works.
type part struct {
	job, does string
	program   install.Program
	trial     func(ctx context.Context, c *feature.Caller, runner confine.Runner, path string) error
}

func (s *Service) parts() []part {
	return []part{{popplerJob, "Poppler reads PDFs", poppler(), tryPoppler}, {ocrJob, "Tesseract reads scans", tesseract(), s.tryTesseract}}
}

func (s *Service) try(ctx context.Context, c *feature.Caller, p part, path string) error {
	children, err := proc.Open("")
	if err != nil {
		return err
	}
	defer children.Close()
	return p.trial(ctx, c, confine.Runner{Children: children, Getenv: c.Getenv}, path)
}

func tryPoppler(ctx context.Context, _ *feature.Caller, runner confine.Runner, path string) error {
	for _, name := range pdf.Programs {
		program := pdf.Poppler{PDFToText: path}.Path(name)
		_, said, err := runner.Run(ctx, confine.Job{Program: program, Args: []string{"-v"}, Time: time.Minute, MaxOutput: 1 << 16})
		if err != nil || !strings.Contains(said, "Poppler") {
			return fmt.Errorf("%s does not run, or is not Poppler's: %.200s", program, said)
		}
	}
	return nil
}

func (s *Service) tryTesseract(ctx context.Context, c *feature.Caller, runner confine.Runner, path string) error {
	_, err := scan.Tesseract(runner, path, s.language(c)).Read(ctx, image.NewGray(image.Rect(0, 0, 64, 64)))
	return err
}

// check finds no fault with a program that was never installed.
func (s *Service) check(ctx context.Context, c *feature.Caller) (findings []doctor.Finding) {
	for _, part := range s.parts() {
		f := doctor.Finding{Name: featureName, Level: doctor.OK, Detail: part.does}
		if path, err := find(ctx, c, part.program); err != nil {
			f.Detail = fmt.Sprintf("%v; `oa setup %s` gets it", err, featureName)
		} else if err := s.try(ctx, c, part, path); errors.Is(err, scan.ErrLanguage) {
			f.Level, f.Detail, f.Repair = doctor.Fail, err.Error(), "install the language, or change ocr.language with `oa config set`"
		} else if err != nil {
			f.Level, f.Detail, f.Repair = doctor.Fail, err.Error(), "install "+part.program.Name+" anew, or remove it and "+repair
		}
		findings = append(findings, f)
	}
	return findings
}
