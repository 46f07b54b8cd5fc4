package rewrite

import (
	"fmt"
	"strings"
	"testing"
)

// longModule is some 200 lines of like functions, with extra in the middle.
func longModule(extra string) string {
	var functions []string
	for i := range 50 {
		if functions = append(functions, fmt.Sprintf("def scale_%d(x):\n    return x * %d\n", i, i)); i == 30 && extra != "" {
			functions = append(functions, extra)
		}
	}
	return strings.Join(functions, "\n\n")
}

func TestChooseFindsThePlaceInALongFile(t *testing.T) {
	average := "def average(values):\n    return sum(values) / 2\n"
	module := "print(average([1]))\n\n\n" + longModule(average)
	var sections strings.Builder
	for name := range strings.FieldsSeq("web mail cache billing search queue auth logs") {
		fmt.Fprintf(&sections, "[%s]\nhost = localhost\nport = 80\n\n", name)
	}
	for _, c := range []struct{ text, task, want string }{
		{module, "average divides by the wrong number", average},
		{module, "the averaging of values is off", average},
		{module, "scale_17 should multiply", "def scale_17(x):\n    return x * 17\n"},
		{module, "fix line 9", "def scale_1(x):\n    return x * 1\n"},
		{module, "append a function that halves", "def scale_49(x):\n    return x * 49\n"},
		{sections.String(), "set the billing port to 81", "[billing]\nhost = localhost\nport = 80\n"},
	} {
		if excerpts := Choose(c.text, NewQuery(c.task)); len(excerpts) == 0 || excerpts[0].Text() != c.want {
			t.Errorf("%q: got %d excerpts, want first\n%s", c.task, len(excerpts), c.want)
		}
	}
}

func TestChooseDoesNotGuessInALongFile(t *testing.T) {
	for _, task := range []string{"fix the typo", "the scale is off"} {
		if excerpts := Choose(longModule(""), NewQuery(task)); len(excerpts) != 0 {
			t.Errorf("%q: got %q, want none", task, excerpts[0].Text())
		}
	}
}

func TestPartsSplitsOnlyOrdersForDifferentPlaces(t *testing.T) {
	for task, want := range map[string]int{
		"change scale_3 to return 0 and scale_40 to return 1": 2,
		"make scale_3 check its input and round it":           1,
		"fix scale_3 and leave scale_40 alone":                1,
	} {
		if got := Parts(longModule(""), task); len(got) != want {
			t.Errorf("Parts(%q) = %q, want %d", task, got, want)
		}
	}
}
