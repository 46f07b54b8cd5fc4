package guide

import (
	"strings"
	"testing"
)

func TestDoubts(t *testing.T) {
	for _, c := range [][4]string{
		{"half.py", "Write half.py that prints half of its argument", "print(4 / 2)", "does not read the command line's arguments"},
		{"half.py", "Write half.py with a function that halves its argument", "def half(n): return n / 2", ""},
		{"age.csv", "Create age.csv with 2 rows: Kim 7, Lee 9", "name,age\nKim,7", `lacks "Lee" and "9"`},
		{"age.csv", "Create age.csv with 2 rows: Kim 7, Lee 9", "name,age\nKim,7\nLee,9", ""},
		{"word_count.py", "Create word_count.py that prints Done when it ends", "print('Done')", ""},
	} {
		if got, want := strings.Join(doubts(c[0], c[1], c[2]), " and "), c[3]; got != want {
			t.Errorf("%q with %q: %q, want %q", c[1], c[2], got, want)
		}
	}
}
