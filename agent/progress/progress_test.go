package progress

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// verdicts runs rounds of one step each, and returns the first that warns and the first that stops, from 1.
func verdicts(rounds int, step func(i int) Step) (warned, stopped int) {
	var w Watch
	for i := range rounds {
		switch verdict, _ := w.Round([]Step{step(i)}); {
		case verdict == Stop:
			return warned, i + 1
		case verdict == Warn && warned == 0:
			warned = i + 1
		}
	}
	return warned, 0
}

// word is different for each number, and has no digits.
func word(i int) string { return strings.Repeat("x", i+1) }

func alternate(even, odd func(int) Step) func(int) Step {
	return func(i int) Step { return [](func(int) Step){even, odd}[i%2](i) }
}

func always(step Step) func(int) Step { return func(int) Step { return step } }

func newEdit(i int) Step { return Step{Tool: "edit", Args: word(i), Changed: true} }
func newRead(i int) Step { return Step{Tool: "read", Args: word(i), Output: word(i)} }

func TestF04RunsWithoutProgressAreWarnedThenStopped(t *testing.T) {
	for name, step := range map[string]func(int) Step{
		"the same call":     always(Step{Tool: "read", Output: "text"}),
		"two in turn":       alternate(always(Step{Tool: "a"}), always(Step{Tool: "b"})),
		"do and undo":       alternate(always(Step{Args: "on", Changed: true}), always(Step{Args: "off", Changed: true})),
		"failing and reads": alternate(always(Step{Tool: "edit", Output: "no match", Failed: true}), newRead),
		"the same error": func(i int) Step {
			return Step{Args: word(i), Output: fmt.Sprintf("%s is not authorised (request r%d)", word(i), i), Failed: true}
		},
		"ever new errors": func(i int) Step { return Step{Output: word(i), Failed: true} },
	} {
		if warned, stopped := verdicts(30, step); warned == 0 || stopped <= warned {
			t.Errorf("%s: warned in round %d, stopped in %d", name, warned, stopped)
		}
	}
}

func TestF04ProgressIsLeftAlone(t *testing.T) {
	for name, step := range map[string]func(int) Step{
		"new files":             newRead,
		"tests after edits":     alternate(newEdit, always(Step{Tool: "test", Output: "1 failed", Failed: true})),
		"formatter after edits": alternate(newEdit, always(Step{Tool: "format", Changed: true})),
		"sleep and poll":        alternate(always(Step{Tool: "sleep"}), func(i int) Step { return Step{Tool: "poll", Output: fmt.Sprint(i, "%")} }),
		"a long wait":           always(Step{Tool: "wait", Waited: true}),
	} {
		if warned, stopped := verdicts(500, step); warned+stopped > 0 {
			t.Errorf("%s: warned in round %d, stopped in %d", name, warned, stopped)
		}
	}
}

func TestLikeFailuresOfOneRoundCountOnce(t *testing.T) {
	var w Watch
	if verdict, _ := w.Round(slices.Repeat([]Step{{Output: "no such file", Failed: true}}, 10)); verdict != Fine || w.Advanced() {
		t.Errorf("verdict %d", verdict)
	}
}

func TestRambling(t *testing.T) {
	var list strings.Builder
	for i := range 100 {
		fmt.Fprintf(&list, "Item %d is the same as the one before it in all respects.\n", i)
	}
	for text, want := range map[string]bool{
		"short": false, list.String(): false, strings.Repeat("a", 200): true,
		"Intro. " + strings.Repeat("Let me think about this again, step by step. ", 6) + "Let me": true,
	} {
		if Rambling(text) != want {
			t.Errorf("Rambling(%.40q) is %t", text, !want)
		}
	}
}
