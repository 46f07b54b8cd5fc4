package pdf

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"strings"
	"unicode"

	"github.com/oa/oa/internal/document"
	"github.com/oa/oa/internal/document/layout"
	"github.com/oa/oa/internal/document/scan"
)

const (
	firstBatch, largestBatch = 4, 64
	// A page with fewer letters than these may be a scan with a stamp on it, or text drawn as shapes with a page number.
	stampLetters, numberLetters = 400, 40
	// Below blankInk a page is empty. Above busyInk it has more on it than a title.
	blankInk, busyInk = 0.00005, 0.01
)

// A Page is one as it was read.
type Page struct {
	Number int
	Text   string
	OCR    bool
	// Doubtful is set when OCR was unsure of much, and Damaged when text may have been lost.
	Doubtful, Damaged bool
	// Illegible is set when a picture seems to hold text that OCR could make nothing of.
	Illegible bool
	// Err is why it was not read. Text may still hold the little that needed no OCR.
	Err error
}

// Options say how to read.
type Options struct {
	// OCR returns the engine, and is called only when a page needs one.
	OCR func() scan.Engine
	// Force reads every page by OCR.
	Force bool
	// Cache, unless nil, keeps the pages that took OCR.
	Cache Cache
}

// A Cache holds pages of one file.
type Cache interface {
	Get(number int) (Page, bool)
	Put(Page)
}

// Read yields the pages of a selection in its order. A page that fails does not end it, but ctx does.
func (f *File) Read(ctx context.Context, selection Selection, o Options) iter.Seq[Page] {
	return func(yield func(Page) bool) {
		size, tables := firstBatch, &grids{file: f, ends: map[int]layout.Grid{}}
		for _, span := range selection {
			for first := span.First; first <= span.Last; size = min(2*size, largestBatch) {
				last := min(first+size-1, span.Last)
				if !f.readBatch(ctx, first, last, o, tables, yield) {
					return
				}
				first = last + 1
			}
		}
	}
}

func (f *File) readBatch(ctx context.Context, first, last int, o Options, tables *grids, yield func(Page) bool) bool {
	layers, err := f.layers(ctx, first, last)
	switch {
	case ctx.Err() != nil:
		return false
	case first < last && (err != nil || layers[0].damaged):
		// One by one, so that a bad page costs only itself.
		for number := first; number <= last; number++ {
			if !f.readBatch(ctx, number, number, o, tables, yield) {
				return false
			}
		}
		return true
	case err != nil:
		return yield(Page{Number: first, Err: err})
	}
	var pictured map[int]float64
	for i, l := range layers {
		number, letters := first+i, l.letters()
		if pictured == nil && letters > 0 && letters < stampLetters && !o.Force {
			// Without the list, only the ink decides.
			pictured, _ = f.pictured(ctx, first, last)
		}
		page := Page{Number: number, Damaged: l.damaged}
		if letters > 0 {
			page.Text = tables.text(ctx, number, number-furthestBack, l)
		}
		scanned := letters == 0 || letters < stampLetters && pictured[number] > 0.25*l.width*l.height
		if needed := o.Force || scanned || l.looksGarbled(); needed || letters < numberLetters {
			page = f.recognised(ctx, page, l, needed, o)
		}
		if ctx.Err() != nil || !yield(page) {
			return false
		}
	}
	return true
}

// recognised returns the page as OCR reads it, if that is better. Unless needed is set, OCR runs only if there is much ink.
func (f *File) recognised(ctx context.Context, page Page, l layer, needed bool, o Options) Page {
	if o.Cache != nil {
		if known, ok := o.Cache.Get(page.Number); ok {
			return known
		}
	}
	picture, damaged, err := f.render(ctx, page.Number, l.width, l.height)
	if err != nil {
		page.Err = err
		return page
	}
	page.Damaged = page.Damaged || damaged
	if ink := scan.Ink(picture); ink < blankInk || !needed && ink < busyInk {
		if page.Damaged && page.Text == "" {
			page.Err = document.Damaged("nothing of the page can be drawn")
		}
		return page
	}
	reading, err := scan.Read(ctx, o.OCR(), picture)
	if err != nil {
		page.Err = err
		return page
	}
	page = better(page, l, reading, o.Force)
	if o.Cache != nil {
		o.Cache.Put(page)
	}
	return page
}

// better chooses between a page's own text and what OCR saw.
func better(page Page, l layer, reading scan.Reading, force bool) Page {
	seen := layout.Text(reading.Words)
	own, read := squeezed(page.Text), squeezed(seen)
	agreed := 0
	for _, w := range reading.Words {
		if word := squeezed(w.Text); len(word) > 2 && strings.Contains(own, word) {
			agreed += len(word)
		}
	}
	garbled := l.looksGarbled() && 3*agreed < len(read) && (reading.Confidence > 0.6 || 4*l.unmapped > l.letters())
	more := len(read) >= len(own)+max(len(own)/2, 20)
	if !force && own != "" && !garbled && (!more || reading.Confidence < 0.4) {
		page.Illegible = more
		return page
	}
	if !force && !garbled {
		// A stamp is known exactly, even where OCR has missed it or the point in one of its numbers.
		words := strings.Fields(seen)
		isMissed := func(word string) bool {
			return strings.ContainsFunc(word, unicode.IsDigit) && !slices.Contains(words, word)
		}
		for line := range strings.Lines(page.Text) {
			if !strings.Contains(read, squeezed(line)) || slices.ContainsFunc(strings.Fields(line), isMissed) {
				seen += "\n\n" + strings.TrimSpace(line)
			}
		}
	}
	page.Text, page.OCR, page.Doubtful = strings.TrimSpace(seen), true, read != "" && reading.Confidence < 0.7
	return page
}

// squeezed keeps the letters and digits, in lower case.
func squeezed(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, text)
}

// Mark returns the line that stands before the page, with all that a reader should know of how it was read.
func (p Page) Mark(pages int) string {
	var remarks string
	if p.OCR {
		remarks += ", read by OCR"
	}
	switch {
	case p.Err != nil && p.Text != "":
		remarks += ", its picture is not read: " + p.Err.Error()
	case p.Err != nil:
		remarks += ", not read: " + p.Err.Error()
	case p.Text == "":
		remarks += ", no text"
	case p.Damaged:
		remarks += ", damaged: text may be missing"
	case p.Doubtful:
		remarks += ", unsure: is ocr.language right?"
	case p.Illegible:
		remarks += ", OCR cannot read its picture: is ocr.language right?"
	case strings.Contains(p.Text, unreadable):
		remarks += ", " + unreadable + " is a character that ocr_pdf may read"
	}
	return fmt.Sprintf("[Page %d of %d%s]", p.Number, pages, remarks)
}
