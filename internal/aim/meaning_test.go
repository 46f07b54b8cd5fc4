package aim

import (
	"context"
	"errors"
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
