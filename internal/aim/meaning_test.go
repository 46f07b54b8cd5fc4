package aim

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

// thesaurus is an Embedder to which the texts of one row mean the same, and all others nothing.
func thesaurus(rows ...string) Embedder {
	return func(_ context.Context, texts []string) (vectors [][]float32, _ error) {
		for i, text := range texts {
			axis := len(rows) + i
			for r, row := range rows {
				if strings.Contains("|"+row+"|", "|"+text+"|") {
					axis = r
				}
			}
			vector := make([]float32, len(rows)+len(texts))
			vector[axis] = 1
			vectors = append(vectors, vector)
		}
		return vectors, nil
	}
}

func TestMeaning(t *testing.T) {
	elements := column(Button, "Wallpaper", "Zoom In", "Export", "Row 12", "Print", "Mute", "Film", "Movie", "Monday", "Purge", "Purge")
	embed := thesaurus("wallpaper|backdrop", "zoom in|zoom out", "export|import", "row 12|row 13", "print|print preview", "mute|unmute", "film|movie|cinema", "monday|tuesday", "purge|expunge")
	for phrase, want := range map[string]string{"the backdrop button": "0", "second expunge button": "10", "expunge": "several 9 10"} {
		if found := Find(t.Context(), phrase, elements, embed); outcome(found) != want || found.Matches[0].Exact {
			t.Errorf("%q gives %+v, want %s, and not exactly", phrase, found, want)
		}
	}
	for phrase, nearest := range map[string]int{"zoom out": 1, "import": 2, "row 13": 3, "print preview": 4, "unmute": 5, "cinema": 6, "tuesday": 8} {
		if found := Find(t.Context(), phrase, elements, embed); found.Verdict != Absent || found.Matches[0].Index != nearest {
			t.Errorf("%q gives %+v, want it absent with %d the nearest", phrase, found, nearest)
		}
	}
}

func TestSpellingNeedsNoEmbedder(t *testing.T) {
	for _, phrase := range []string{"7", "OK", "Quit", "seven", "third 7 button", "7 in the Firefox window", ""} {
		Find(t.Context(), phrase, desk(), func(context.Context, []string) ([][]float32, error) {
			t.Errorf("%q was embedded", phrase)
			return nil, nil
		})
	}
}

func TestEmbedderNeverSeesWhatWasTyped(t *testing.T) {
	elements := []Element{at(Password, "PIN", 0, 0, 99, value("hunter")), at(Field, "Notes", 0, 30, 99, value("diary"))}
	found := Find(t.Context(), "zebra", elements, func(_ context.Context, texts []string) ([][]float32, error) {
		if got := strings.Join(texts, ","); got != "zebra,pin,notes" {
			t.Errorf("it was given %s", got)
		}
		return nil, errors.New("not installed")
	})
	if found.Verdict != Absent || len(found.Matches) != 2 {
		t.Errorf("with a failing Embedder: %+v", found)
	}
}

func FuzzFind(f *testing.F) {
	for i, phrase := range []string{"the 2nd", `"`, "in , the", "a's 's", "\xff'\xfe", "last of the in window called", "Ctrl+ F1 (", "top left of > x", strings.Repeat("first in ", 20)} {
		f.Add(phrase, "\u0301 ⌘\t(", uint64(i))
	}
	f.Fuzz(func(t *testing.T, phrase, name string, seed uint64) {
		elements := append(randomScene(rand.New(rand.NewPCG(seed, 6))), read(name, 0, 900))
		Scope(phrase)
		Describe(elements, len(elements)-1)
		found := Find(t.Context(), phrase, elements, thesaurus())
		if found.Verdict == Sure && (found.Equals != 1 || elements[found.Matches[0].Index].Obstacle != "") {
			t.Errorf("%q is sure of %+v", phrase, found)
		}
	})
}

func BenchmarkFind(b *testing.B) {
	var elements []Element
	for i := range 500 {
		elements = append(elements, at(Text, fmt.Sprint("Order number ", i), 0, i*30, 90), at(Field, "", 100, i*30, 90),
			at(Link, fmt.Sprintf("Customer%c details", 'a'+i%26), 200, i*30, 90), at(Button, "Delete", 300, i*30, 50))
	}
	for _, phrase := range []string{"Order number 250", "click the Delete button in the row of Order number 250", "last Delete", "the field next to Order", "the Print button"} {
		b.Run(phrase, func(b *testing.B) {
			for b.Loop() {
				Find(b.Context(), phrase, elements, nil)
			}
		})
	}
}
