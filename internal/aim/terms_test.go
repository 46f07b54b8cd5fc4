package aim

import (
	"slices"
	"strings"
	"testing"
)

func TestTerms(t *testing.T) {
	want := []Term{{Text: "the", Stem: "the", Aside: true, After: " "}, {Text: "cafes", Stem: "cafe", Capital: true, After: ". → ("}, {Text: "3", Stem: "3", Aside: true, After: ")"}}
	if got := Terms("the Cafés. → (3)"); !slices.Equal(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
	if got := Terms(strings.Repeat("é ", 1000)); len(got) > longestName {
		t.Errorf("a long text has %d terms", len(got))
	}
}
