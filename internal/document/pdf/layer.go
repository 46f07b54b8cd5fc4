package pdf

import (
	"context"
	"html"
	"math"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/sync/errgroup"
	"golang.org/x/text/unicode/norm"

	"github.com/oa/oa/internal/document"
	"github.com/oa/oa/internal/document/confine"
	"github.com/oa/oa/internal/document/layout"
)

// mostWords is more than the densest timetable has on a page.
const mostWords = 40_000

// A layer is the text that a page holds as text.
type layer struct {
	// width and height are in points.
	width, height float64
	words         []layout.Word
	// unmapped counts the characters that stand for no letter.
	unmapped int
	damaged  bool
}

// layers returns those of the pages from first to last.
func (f *File) layers(ctx context.Context, first, last int) ([]layer, error) {
	var tidy, raw []byte
	var said string
	group, ctx := errgroup.WithContext(ctx)
	list := func(mode ...string) ([]byte, string, error) {
		return f.run(ctx, "pdftotext", parseTime, mostListed, pageRange(first, last, append(mode, "-enc", "UTF-8", "-cropbox", "-", "-")...)...)
	}
	// The first has whole words, once each. Only the second has the order in which they were drawn.
	group.Go(func() (err error) { tidy, said, err = list("-bbox-layout"); return err })
	group.Go(func() (err error) { raw, _, err = list("-bbox", "-raw"); return err })
	if err := group.Wait(); err != nil {
		return nil, explain(err)
	}
	layers, drawn := parseLayers(string(tidy)), parseLayers(string(raw))
	if len(layers) != last-first+1 || len(drawn) != len(layers) {
		return nil, document.Damaged("a page is missing")
	}
	for i := range layers {
		if len(layers[i].words) > mostWords {
			return nil, explain(confine.ErrTooMuchOutput)
		}
		layers[i].damaged = showsDamage(said)
		layers[i].takeOrder(drawn[i].words)
	}
	return layers, nil
}

func (l *layer) takeOrder(drawn []layout.Word) {
	corner := func(w layout.Word) [2]int { return [2]int{int(math.Round(w.Left)), int(math.Round(w.Bottom))} }
	orders := make(map[[2]int]int, len(drawn))
	for i, w := range drawn {
		orders[corner(w)] = i + 1
	}
	for i, w := range l.words {
		l.words[i].Order = orders[corner(w)]
	}
}

// parseLayers reads pdftotext's XHTML line by line, since it holds characters that XML forbids.
func parseLayers(listing string) (layers []layer) {
	// The head quotes the file's title.
	listing = listing[strings.LastIndex(listing, "<doc>")+1:]
	lineStart := 0
	for row := range strings.Lines(listing) {
		row = strings.TrimSpace(row)
		if strings.HasPrefix(row, "<page ") {
			layers = append(layers, layer{width: attribute(row, "width"), height: attribute(row, "height")})
		}
		if len(layers) == 0 {
			continue
		}
		switch l := &layers[len(layers)-1]; {
		case strings.HasPrefix(row, "<line "):
			lineStart = len(l.words)
		case row == "</line>" && lineStart <= len(l.words):
			setTurns(l.words[lineStart:])
		case row == "</page>":
			l.settleTurns()
		case strings.HasPrefix(row, "<word "):
			_, text, _ := strings.Cut(strings.TrimSuffix(row, "</word>"), ">")
			box := layout.Box{Left: attribute(row, "xMin"), Top: attribute(row, "yMin"), Right: attribute(row, "xMax"), Bottom: attribute(row, "yMax")}
			if text = l.cleaned(html.UnescapeString(text)); text != "" {
				l.words = append(l.words, layout.Word{Text: text, Box: box})
			}
		}
	}
	return layers
}

func attribute(tag, name string) float64 {
	_, rest, _ := strings.Cut(tag, " "+name+`="`)
	text, _, _ := strings.Cut(rest, `"`)
	v, _ := strconv.ParseFloat(text, 64)
	return v
}

// unreadable stands for a character that has no letter. Were it dropped, 1?2 would pass for 12.
const unreadable = "\ufffd"

// cleaned spells out ligatures and Arabic letter forms, and drops what shows nothing.
func (l *layer) cleaned(word string) string {
	// Word draws its bullets from symbol fonts, at these private places.
	if strings.ContainsAny(word, "\uf0b7\uf0a7\uf0d8\uf076") && utf8.RuneCountInString(word) == 1 {
		return "•"
	}
	var out strings.Builder
	for _, r := range layout.Logical(word) {
		switch {
		case r >= 0xFB00 && r <= 0xFDFF, r >= 0xFE70 && r <= 0xFEFC, r >= 0x2F00 && r <= 0x2FD5:
			out.WriteString(norm.NFKC.String(string(r)))
		case r >= 0xF730 && r <= 0xF739, r >= 0xF761 && r <= 0xF77A:
			// Adobe's private places for old-style digits and small capitals.
			out.WriteRune(r - 0xF700)
		case r == utf8.RuneError, unicode.IsControl(r) && r != '\t', unicode.Is(unicode.Co, r):
			l.unmapped++
			out.WriteString(unreadable)
		case unicode.IsSpace(r):
			out.WriteByte(' ')
		case r != '\u200b' && r != '\ufeff' && (r < 0xE0000 || r > 0xE007F):
			out.WriteRune(r)
		}
	}
	return norm.NFC.String(strings.TrimSpace(out.String()))
}

// Until a page is complete, a line of one word has one of these for its turns.
const maybeLevel, maybeOnEnd, unknownWay = -1, -2, -3

// setTurns tells from the order of a line's words which way it is written.
func setTurns(line []layout.Word) {
	if len(line) == 0 {
		return
	}
	a, b := line[0], line[len(line)-1]
	dx, dy := b.Left+b.Right-a.Left-a.Right, b.Top+b.Bottom-a.Top-a.Bottom
	turns := 0
	switch {
	case len(line) == 1 && utf8.RuneCountInString(a.Text) < 5:
		turns = unknownWay
	case len(line) == 1 && a.Bottom-a.Top > a.Right-a.Left:
		turns = maybeOnEnd
	case len(line) == 1:
		turns = maybeLevel
	case dy > math.Abs(dx):
		turns = 1
	case -dy > math.Abs(dx):
		turns = 3
	case dx < 0:
		turns = 2
	}
	for i := range line {
		line[i].Turns = turns
	}
}

// settleTurns has lone words run as most others do.
func (l *layer) settleTurns() {
	var counts [4]int
	for _, w := range l.words {
		if w.Turns >= 0 {
			counts[w.Turns]++
		}
	}
	better := func(a, b int) int {
		if counts[b] > counts[a] {
			return b
		}
		return a
	}
	level, onEnd := better(0, 2), better(3, 1)
	settled := map[int]int{maybeLevel: level, maybeOnEnd: onEnd, unknownWay: better(level, onEnd)}
	for i, w := range l.words {
		if w.Turns < 0 {
			l.words[i].Turns = settled[w.Turns]
		}
	}
}

func (l *layer) letters() (count int) {
	for _, w := range l.words {
		count += utf8.RuneCountInString(w.Text)
	}
	return count - l.unmapped
}

// looksGarbled is true of what a font without a true map of its letters gives. It may err, since OCR then checks it.
func (l *layer) looksGarbled() bool {
	var all, plain, vowels, accented, signs int
	for _, w := range l.words {
		for _, r := range strings.ReplaceAll(w.Text, unreadable, "") {
			switch all++; {
			case r < 0x80 && unicode.IsLetter(r):
				if plain++; strings.ContainsRune("aeiouyAEIOUY", r) {
					vowels++
				}
			case r >= 0x80 && unicode.Is(unicode.Latin, r):
				accented++
			case r < 0x100 && !unicode.IsDigit(r) && !strings.ContainsRune(".,-:/_", r):
				signs++
			}
		}
	}
	return 4*l.unmapped > all || all >= 40 && (3*signs > all || 2*accented > all || 2*plain > all && 4*(vowels+accented) < plain)
}
