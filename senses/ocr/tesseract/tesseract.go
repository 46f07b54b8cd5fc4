// Package tesseract reads screens with the program of that name. Its own layout analysis is made for paper, and is
// misled by frames, icons and mixed backgrounds. So it is given the lines one by one, black on white and of one size.
package tesseract

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/oa/oa/internal/picture"
	"github.com/oa/oa/internal/proc"
	"github.com/oa/oa/senses/ocr"
)

const (
	mostProcesses = 6
	// leastShare is the number of lines that repays the start of another process.
	leastShare = 6
	// mostLines bounds the time for a picture of noise.
	mostLines  = 3000
	singleLine = "7"
)

// An Engine is an installed Tesseract.
type Engine struct {
	Children *proc.Manager
	Program  string
	Environ  []string
	// Language is such as eng, or eng+deu.
	Language string
}

// Read returns the lines of a picture that starts at 0,0, in reading order.
func (e Engine) Read(ctx context.Context, img *image.RGBA) ([]ocr.Line, error) {
	gray := picture.Gray(img)
	lines, err := e.readBoxes(ctx, gray, ocr.Find(gray))
	if err != nil || slices.ContainsFunc(lines, isOrdinary) {
		return lines, err
	}
	return e.readHuge(ctx, img, lines)
}

func (e Engine) readBoxes(ctx context.Context, gray *image.Gray, boxes []image.Rectangle) ([]ocr.Line, error) {
	// Dealt out by length, the shares take equally long.
	slices.SortStableFunc(boxes, func(a, b image.Rectangle) int { return 8*b.Dx()/b.Dy() - 8*a.Dx()/a.Dy() })
	boxes = boxes[:min(len(boxes), mostLines)]
	read := make([][]ocr.Line, min(runtime.GOMAXPROCS(0), mostProcesses, (len(boxes)+leastShare-1)/leastShare))
	group, ctx := errgroup.WithContext(ctx)
	for share := range read {
		group.Go(func() (err error) {
			var strips []strip
			for i := share; i < len(boxes); i += len(read) {
				strips = append(strips, cut(gray, boxes[i]))
			}
			read[share], err = e.readStrips(ctx, strips)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	lines := slices.Concat(read...)
	ocr.Order(lines)
	return lines, nil
}

// Try sees that the program runs and has its languages.
func (e Engine) Try(ctx context.Context) error {
	blank := image.NewGray(image.Rect(0, 0, 16, 16))
	_, err := e.readStrips(ctx, []strip{cut(blank, blank.Rect)})
	return err
}

func (e Engine) readStrips(ctx context.Context, strips []strip) (lines []ocr.Line, err error) {
	pages := make([]*image.Gray, len(strips))
	for i, s := range strips {
		pages[i] = s.page
	}
	table, err := e.run(ctx, tiff(pages))
	if err != nil {
		return nil, err
	}
	for i, words := range wordsByPage(table, len(strips)) {
		lines = append(lines, strips[i].lines(words)...)
	}
	return lines, nil
}

// ErrLanguage is wrapped when the data for a language is not installed.
var ErrLanguage = errors.New("Tesseract lacks a language") //nolint:staticcheck // It is a name.

func (e Engine) run(ctx context.Context, pages []byte) (table string, err error) {
	cmd := exec.Command(e.Program, "stdin", "stdout", "-l", e.Language, "--psm", singleLine,
		"-c", "tessedit_create_tsv=1", "-c", "tessedit_do_invert=0")
	var out, said bytes.Buffer
	// Its threads spin, and cost more than they save.
	cmd.Dir, cmd.Env = filepath.Dir(e.Program), append(slices.Clip(e.Environ), "OMP_THREAD_LIMIT=1")
	cmd.Stdin, cmd.Stdout, cmd.Stderr = bytes.NewReader(pages), &out, &said
	child, err := e.Children.Start(cmd)
	if err != nil {
		return "", fmt.Errorf("start Tesseract: %w", err)
	}
	select {
	case <-child.Done():
	case <-ctx.Done():
		child.Stop(0)
		return "", context.Cause(ctx)
	}
	// With one of several languages missing, it goes on with the others.
	if _, rest, found := strings.Cut(said.String(), "Failed loading language '"); found {
		missing, _, _ := strings.Cut(rest, "'")
		return "", fmt.Errorf("%w, %s; install its data (tesseract-ocr-%s on Debian), or change ocr.language",
			ErrLanguage, missing, strings.ReplaceAll(missing, "_", "-"))
	}
	if err := child.Wait(); err != nil {
		last := proc.Tail{Size: 300}
		_, _ = said.WriteTo(&last)
		return "", fmt.Errorf("%s failed (%w): %s; `oa setup desktop` checks it", e.Program, err, &last)
	}
	return out.String(), nil
}
