// Package pdf reads the pages of a PDF as text, with Poppler's programs, and by OCR where a page has none.
// It converts only the pages that are asked for, a few at a time.
package pdf

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"io"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/oa/oa/internal/document"
	"github.com/oa/oa/internal/document/confine"
	"github.com/oa/oa/internal/proc"
)

const (
	parseTime, renderTime = 3 * time.Second, 15 * time.Second
	mostListed            = 32 << 20
	// A page is drawn at 300 dots an inch, but within these numbers of pixels.
	fewestPixels, mostPixels, longestSide = 3e6, 20e6, 16000
)

// Programs are those of Poppler that are used.
var Programs = []string{"pdftotext", "pdfinfo", "pdftoppm", "pdfimages"}

// Poppler is an installed copy.
type Poppler struct {
	Runner confine.Runner
	// PDFToText is the path of that program. The others lie beside it.
	PDFToText string
}

// Path returns where one of the Programs is.
func (p Poppler) Path(program string) string {
	return filepath.Join(filepath.Dir(p.PDFToText), program+filepath.Ext(p.PDFToText))
}

// A File is a PDF that opens.
type File struct {
	Pages   int
	poppler Poppler
	src     document.Source
}

// Open checks a PDF and counts its pages.
func (p Poppler) Open(ctx context.Context, src document.Source) (*File, error) {
	if err := document.CheckSize(src); err != nil {
		return nil, err
	}
	if isCutShort(src) {
		return nil, document.Damaged("its end is missing, as after a broken download")
	}
	f := &File{poppler: p, src: src}
	info, said, err := f.run(ctx, "pdfinfo", parseTime, 1<<20, "-")
	_, exited := errors.AsType[*proc.ExitError](err)
	switch {
	case exited && (strings.Contains(said, "Incorrect password") || strings.Contains(said, "security handler")):
		return nil, document.ErrEncrypted
	case exited && (strings.Contains(said, "Syntax ") || strings.Contains(said, "Wrong page range")):
		return nil, document.Damaged("its pages cannot be found")
	case err != nil:
		return nil, explain(err)
	}
	// The last such line, since the title comes earlier and may hold anything.
	if at := bytes.LastIndex(info, []byte("\nPages:")); at >= 0 || bytes.HasPrefix(info, []byte("Pages:")) {
		_, _ = fmt.Sscanf(string(info[at+1:]), "Pages: %d", &f.Pages)
	}
	if f.Pages < 1 {
		return nil, document.Damaged("it has no pages")
	}
	return f, nil
}

// isCutShort is true if no trailer follows the last object. Poppler would show what is left as if it were all.
func isCutShort(src document.Source) bool {
	const reach = 256 << 10
	tail := document.Bytes(src, src.Size()-reach, reach)
	end := max(bytes.LastIndex(tail, []byte("startxref")), bytes.LastIndex(tail, []byte("%%EOF")))
	return end < 0 || bytes.Contains(tail[end:], []byte(" 0 obj"))
}

func (f *File) run(ctx context.Context, program string, limit time.Duration, maxOutput int, args ...string) ([]byte, string, error) {
	// A large file may be slow by right. A small one that is slow is made to be.
	limit += time.Duration(min(f.src.Size()>>19, 20)) * time.Second
	return f.poppler.Runner.Run(ctx, confine.Job{
		Program: f.poppler.Path(program), Args: args, Input: io.NewSectionReader(f.src, 0, f.src.Size()), Time: limit, MaxOutput: maxOutput,
	})
}

// explain words a program's failure. Its own complaints are left out, as they quote the file.
func explain(err error) error {
	exit, exited := errors.AsType[*proc.ExitError](err)
	switch {
	case errors.Is(err, confine.ErrTooSlow), errors.Is(err, confine.ErrTooMuchOutput):
		return fmt.Errorf("%w or complex to read (%w)", document.ErrTooLarge, err)
	case exited && (exit.Code == 126 || exit.Code == 127):
		return errors.New("Poppler does not start; `oa doctor` names the repair")
	case exited:
		return document.Damaged("Poppler fails on it or runs out of memory: " + err.Error())
	}
	return err
}

func pageRange(first, last int, args ...string) []string {
	return append([]string{"-f", strconv.Itoa(first), "-l", strconv.Itoa(last)}, args...)
}

// showsDamage tells the complaints that mean lost content from the many that sound files cause.
func showsDamage(said string) bool {
	return slices.ContainsFunc([]string{
		"in flate stream", "Bad dynamic code table", "Unknown operator", "Illegal character", "Weird page contents", "wrong type", "Bad LZW", "Unterminated string",
	}, func(sign string) bool { return strings.Contains(said, sign) })
}

// render draws a page whose size is in points.
func (f *File) render(ctx context.Context, number int, width, height float64) (page *image.Gray, damaged bool, err error) {
	const pointsPerInch, dotsPerInch = 72, 300
	area := max(width*height, 1)
	scale := min(max(dotsPerInch/float64(pointsPerInch), math.Sqrt(fewestPixels/area)), math.Sqrt(mostPixels/area), longestSide/max(width, height, 1))
	side := strconv.Itoa(max(int(scale*max(width, height)), 1))
	pgm, said, err := f.run(ctx, "pdftoppm", renderTime, 1.1*mostPixels, pageRange(number, number, "-gray", "-cropbox", "-scale-to", side, "-")...)
	if err != nil {
		return nil, false, explain(err)
	}
	var w, h int
	if _, err := fmt.Sscanf(string(pgm[:min(len(pgm), 32)]), "P5\n%d %d", &w, &h); err != nil || w < 1 || h < 1 || w > len(pgm)/h {
		return nil, false, document.Damaged("the page cannot be drawn")
	}
	return &image.Gray{Pix: pgm[len(pgm)-w*h:], Stride: w, Rect: image.Rect(0, 0, w, h)}, showsDamage(said), nil
}

// pictured returns the area, in square points, that pictures take on each of some pages.
func (f *File) pictured(ctx context.Context, first, last int) (map[int]float64, error) {
	list, _, err := f.run(ctx, "pdfimages", parseTime, mostListed, pageRange(first, last, "-list", "-")...)
	areas := map[int]float64{}
	for row := range strings.Lines(string(list)) {
		// The object's number is two fields or one, so the resolutions are counted from the end.
		cells := strings.Fields(row)
		if len(cells) < 14 || cells[2] != "image" && cells[2] != "stencil" {
			continue
		}
		number := func(i int) float64 {
			v, _ := strconv.ParseFloat(cells[i], 64)
			return max(v, 1)
		}
		areas[int(number(0))] += 72 * number(3) / number(len(cells)-4) * 72 * number(4) / number(len(cells)-3)
	}
	return areas, explain(err)
}
