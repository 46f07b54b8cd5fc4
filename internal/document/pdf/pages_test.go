package pdf

import (
	"strings"
	"testing"

	"github.com/oa/oa/internal/document/layout"
	"github.com/oa/oa/internal/document/scan"
)

func line(text string) (words []layout.Word) {
	for i, word := range strings.Fields(text) {
		words = append(words, layout.Word{Text: word, Box: layout.Box{Left: 32 * float64(i), Right: 32*float64(i) + 30, Bottom: 10}})
	}
	return words
}

func TestAStampDoesNotPassForTheWholeOfAScanThatCannotBeRead(t *testing.T) {
	const stamp = "Received 4 March"
	got := better(Page{Number: 1, Text: stamp}, layer{words: line(stamp)}, scan.Reading{Words: line(strings.Repeat("Bcnma npnBet ", 20)), Confidence: 0.3}, false)
	if got.Text != stamp || !strings.Contains(got.Mark(1), "ocr.language") {
		t.Errorf("%s\n%s", got.Mark(1), got.Text)
	}
}

func TestAPagesOwnNumberIsKeptWhereOCRHasAnother(t *testing.T) {
	const own = "Paid 1.50"
	got := better(Page{Text: own}, layer{words: line(own)}, scan.Reading{Words: line("Paid 150 for the rope and the chain of the old boat"), Confidence: 0.9}, false)
	if !got.OCR || !strings.Contains(got.Text, own) {
		t.Errorf("%+v", got)
	}
}
