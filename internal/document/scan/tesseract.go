package scan

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/oa/oa/internal/document/confine"
	"github.com/oa/oa/internal/document/layout"
)

// ErrLanguage is wrapped when the data for a language is not installed.
var ErrLanguage = errors.New("a language for OCR is missing")

// Tesseract returns that program as an Engine, for a language such as eng or eng+deu. Its own search for blocks copes
// with columns and drawings but drops the short cells of a table. Those it reads when told that the page is one block.
func Tesseract(runner confine.Runner, program, language string) Engine {
	const findBlocks, oneBlock = "3", "6"
	return Engine{Read: tesseractWith(runner, program, language, findBlocks), Again: tesseractWith(runner, program, language, oneBlock)}
}

func tesseractWith(runner confine.Runner, program, language, mode string) func(context.Context, *image.Gray) ([]Word, error) {
	return func(ctx context.Context, page *image.Gray) ([]Word, error) {
		header := fmt.Sprintf("P5\n%d %d\n255\n", page.Rect.Dx(), page.Rect.Dy())
		table, said, err := runner.Run(ctx, confine.Job{
			Program: program, Args: []string{"stdin", "stdout", "-l", language, "--psm", mode, "--dpi", "300", "-c", "tessedit_create_tsv=1"},
			Input: io.MultiReader(strings.NewReader(header), bytes.NewReader(page.Pix)), Time: time.Minute, MaxOutput: 8 << 20,
		})
		// With one of several languages missing, it goes on with the others.
		if _, rest, found := strings.Cut(said, "Failed loading language '"); found {
			missing, _, _ := strings.Cut(rest, "'")
			return nil, fmt.Errorf("%w: %s; install its data (tesseract-ocr-%s on Debian), or change ocr.language",
				ErrLanguage, missing, strings.ReplaceAll(missing, "_", "-"))
		}
		if err != nil {
			return nil, fmt.Errorf("OCR failed: %w", err)
		}
		return wordsIn(string(table)), nil
	}
}

func wordsIn(table string) (words []Word) {
	const kind, left, top, width, height, confidence, text = 0, 6, 7, 8, 9, 10, 11
	const lineLevel, wordLevel = "4", "5"
	var line []Word
	for row := range strings.Lines(table) {
		cells := strings.Split(row, "\t")
		if len(cells) <= text {
			continue
		}
		number := func(column int) float64 {
			v, _ := strconv.ParseFloat(cells[column], 64)
			return v
		}
		if cells[kind] == lineLevel {
			words, line = append(words, level(line)...), nil
		} else if word := strings.TrimSpace(cells[text]); cells[kind] == wordLevel && word != "" {
			box := layout.Box{Left: number(left), Top: number(top), Right: number(left) + number(width), Bottom: number(top) + number(height)}
			line = append(line, Word{layout.Word{Text: word, Box: box}, max(number(confidence)/100, 0)})
		}
	}
	return append(words, level(line)...)
}

// level gives the words of one line the height of their font. An engine's boxes hug the letters, so that "on" is half as high as "gap".
func level(line []Word) []Word {
	var sizes, baselines []float64
	upright := 0
	for _, w := range line {
		rises, falls := strings.Trim(w.Text, "acegmnopqrsuvwxyz.,-:;") != "", strings.ContainsAny(w.Text, "gjpqy()[]/Q")
		// In parts of the font's size.
		above, below := 0.5, 0.0
		if rises {
			above = 0.72
		}
		if falls {
			below = 0.22
		} else if strings.ContainsAny(w.Text, ",;") {
			below = 0.14
		}
		size := (w.Bottom - w.Top) / (above + below)
		// Long words tell best.
		for range min(utf8.RuneCountInString(w.Text), 5) {
			sizes, baselines = append(sizes, size), append(baselines, w.Bottom-below*size)
		}
		if n := utf8.RuneCountInString(w.Text); n > 2 && w.Bottom-w.Top > 1.2*(w.Right-w.Left) {
			upright += n
		} else if n > 2 {
			upright -= n
		}
	}
	slices.Sort(sizes)
	slices.Sort(baselines)
	for i := range line {
		if upright > 0 {
			if line[i].Turns = 1; line[len(line)-1].Top < line[0].Top {
				line[i].Turns = 3
			}
			continue
		}
		size, baseline := sizes[len(sizes)/2], baselines[len(baselines)/2]
		if i == 0 && len(line) > 1 && isBullet(line[0], size) && !unicode.IsLower([]rune(line[1].Text)[0]) {
			line[0].Text, line[0].Confidence = "•", line[1].Confidence
		}
		// Without serifs, the word I is a bare stroke.
		if line[i].Text == "|" && i+1 < len(line) && unicode.IsLower([]rune(line[i+1].Text)[0]) && line[i].Bottom-line[i].Top < 0.85*size {
			line[i].Text, line[i].Confidence = "I", line[i+1].Confidence
		}
		line[i].Top, line[i].Bottom = baseline-0.9*size, baseline+0.22*size
		if i+1 < len(line) && line[i+1].Left > line[i].Left {
			// Now and then a word's box runs on over the next.
			line[i].Right = max(min(line[i].Right, line[i+1].Left-0.2*size), line[i].Left)
		}
	}
	return line
}

// isBullet is true of a small round mark. Tesseract knows no such letter, and gives one of these.
func isBullet(w Word, size float64) bool {
	width, height := w.Right-w.Left, w.Bottom-w.Top
	return slices.Contains(strings.Fields("¢ © ® ° « * e @"), w.Text) && height < 0.62*size && width < 1.3*height && height < 1.3*width
}
