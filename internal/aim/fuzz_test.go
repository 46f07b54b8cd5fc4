package aim

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

func FuzzFind(f *testing.F) {
	for i, phrase := range []string{"the 2nd", `"`, "in , the", "a's 's", "\xff'\xfe", "last of the in window called", "Ctrl+ F1 (", "top left of > x", strings.Repeat("first in ", 20)} {
		f.Add(phrase, "\u0301 ⌘\t(", uint64(i))
	}
	f.Fuzz(func(t *testing.T, phrase, name string, seed uint64) {
		elements := append(randomScene(rand.New(rand.NewPCG(seed, 6))), read(name, 0, 900))
		Describe(elements, len(elements)-1)
		holdsTogether(t, phrase, elements)
	})
}

func TestAnyOrderOfGrammar(t *testing.T) {
	words := strings.Fields(`the a in in of for on next to left right top first last 2nd row window dialog called button field box focused click open add
		Save Delete Name "Save" Bob's , > number 3 below after please text area section toolbar`)
	random := rand.New(rand.NewPCG(6, 6))
	for range 2000 {
		var phrase []string
		for range 1 + random.IntN(8) {
			phrase = append(phrase, words[random.IntN(len(words))])
		}
		holdsTogether(t, strings.Join(phrase, " "), randomScene(random))
	}
}

func holdsTogether(t *testing.T, phrase string, elements []Element) {
	t.Helper()
	found := Find(t.Context(), phrase, elements, thesaurus())
	if (found.Verdict == Absent) != (found.Equals == 0) || (found.Verdict == Several) != (found.Equals > 1) || !strings.Contains(phrase, Scope(phrase)) {
		t.Fatalf("%q gives %+v, and the scope %q", phrase, found, Scope(phrase))
	}
	for _, m := range found.Matches[:found.Equals] {
		if (elements[m.Index].Obstacle != "") != (found.Verdict == Blocked) {
			t.Fatalf("%q gives %+v for %+v", phrase, found, elements[m.Index])
		}
	}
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
