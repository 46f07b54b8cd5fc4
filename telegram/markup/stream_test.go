package markup

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// An author writes random Markdown in which every word is a new one, so that its loss shows without any parser.
type author struct {
	*rand.Rand
	words int
}

var wordPattern = regexp.MustCompile(`w\d+z`)

func newAuthor(seed uint64) *author { return &author{Rand: rand.New(rand.NewPCG(seed, 0))} }

// fill puts a word in the place of each W.
func (a *author) fill(form string) string {
	for strings.Contains(form, "W") {
		a.words++
		form = strings.Replace(form, "W", fmt.Sprintf("w%dz", a.words), 1)
	}
	return ticks(form)
}

func (a *author) some(most int, forms ...string) string {
	var out strings.Builder
	for range 1 + a.IntN(most) {
		out.WriteString(a.fill(forms[a.IntN(len(forms))]))
	}
	return out.String()
}

// answer is well-formed, as a model would write it.
func (a *author) answer(size int) string {
	var out strings.Builder
	for out.Len() < size {
		switch a.IntN(7) {
		case 0:
			out.WriteString(a.fill("## W ´W´"))
		case 1:
			out.WriteString(a.some(12, "- W **W**\n", "- W\n  - W\n", "- [x] W\n", "- W\n\n  W\n\n"))
		case 2:
			out.WriteString("```go\n" + a.some(40, "W := <-W && W\n", "\tW(W)\n", "\n") + "```")
		case 3:
			out.WriteString(a.fill("| W | W | W |\n|---|--:|---|\n") + a.some(6, "| W | W | W |\n", "| W | ´W´ | W W W W |\n"))
		case 4:
			out.WriteString(a.some(5, "> W *W* ´W´\n", "> > W\n"))
		default:
			out.WriteString(a.some(60, "W ", "W, ", "W. ", "W\n", "**W W** ", "´W W´ ", "[W](https://x.org/W) ", "W<W> ", "W 👨‍👩‍👧 语言 "))
		}
		out.WriteString("\n\n")
	}
	return out.String()
}

// soup is marks in any order.
func (a *author) soup() string {
	return a.some(60, "W", "W", "W ", " W", " ", "  ", "    ", "\t", "\n", "\n", "\n\n", "*", "**", "_", "__", "~~", "´", "\n´´´\n", "\n~~~\n", "#", "\n# ",
		"> ", "\n> ", "- ", "\n- ", "\n  - ", "\n1. ", "[ ] ", "[", "]", "![", "](W)", "](https://x.org/W)", "](W 'W')", "[r]", "\n[r]: W\n", ": ", "(", ")", "<", ">",
		"<b>", "<br>", "\n<div>", "<!--", "-->", "<https://x.org/W>", "|", "\nW|W\n-|-\n", "\n---\n", "\n===\n", "\\", "&", "&amp;", "&#10;", "\"", "😀", "\u0301", "\xff", "\r")
}

func keepsWords(t testing.TB, source string, parts []Part) {
	t.Helper()
	shown := map[string]bool{}
	// An address is in the plain form, and a code block's language in the HTML.
	for _, word := range wordPattern.FindAllString(plainOf(parts)+strings.Join(htmlOf(parts), ""), -1) {
		shown[word] = true
	}
	for _, word := range wordPattern.FindAllString(source, -1) {
		if !shown[word] {
			t.Fatalf("%s is lost from\n%q\nin\n%q", word, source, htmlOf(parts))
		}
	}
}

var thorough = flag.Bool("thorough", false, "try every prefix of the longest answer, more random texts, and hostile ones of a megabyte")

func amount(quick, full int) int {
	if *thorough {
		return full
	}
	return quick
}

func TestPrefixesOfAStreamedAnswer(t *testing.T) {
	for seed, c := range []struct{ size, limit, stride int }{{10_000, MessageLimit, amount(53, 1)}, {1500, 400, 1}, {1500, 400, 1}, {1500, 400, 1}} {
		answer := newAuthor(uint64(seed)).answer(c.size)
		final := RenderWithin(answer, c.limit)
		if keepsWords(t, answer, final); len(accepted(t, answer, final, c.limit)) < 3 {
			t.Fatalf("seed %d makes only %d parts", seed, len(final))
		}
		for n := 0; n <= len(answer); n += c.stride {
			prefix := answer[:n]
			parts := RenderWithin(prefix, c.limit)
			// Marks that are still open, and a table's last rows, may yet move the last cut.
			settled := max(len(parts)-2, 0)
			if settled > len(final) || !slices.Equal(parts[:settled], final[:settled]) {
				t.Fatalf("seed %d: after %d bytes the parts are\n%q\nand at the end\n%q", seed, n, htmlOf(parts), htmlOf(final))
			}
			accepted(t, prefix, parts[settled:], c.limit)
			keepsWords(t, prefix, parts)
		}
	}
}

func TestPlainTextNeverMovesACut(t *testing.T) {
	text := newAuthor(1).answer(3000)
	final := PlainWithin(text, 200)
	for n := range text {
		parts := PlainWithin(text[:n], 200)
		if settled := max(len(parts)-1, 0); !slices.Equal(parts[:settled], final[:settled]) {
			t.Fatalf("after %d bytes the parts are %q", n, htmlOf(parts))
		}
	}
}

func TestRandomMarkdownLosesNoWord(t *testing.T) {
	for seed := range uint64(amount(2000, 10_000)) {
		text := newAuthor(seed).soup()
		parts := Render(text)
		accepted(t, text, parts, MessageLimit)
		keepsWords(t, text, parts)
		limit := leastLimit + int(seed%50)
		accepted(t, text, RenderWithin(text, limit), limit)
	}
}

func FuzzRender(f *testing.F) {
	for seed := range uint64(20) {
		f.Add(newAuthor(seed).soup(), 40)
	}
	f.Fuzz(func(t *testing.T, text string, limit int) {
		for _, form := range []func(string, int) []Part{RenderWithin, PlainWithin, ColumnsWithin} {
			accepted(t, text, form(text, limit), bounded(limit))
		}
		CloseFence(text)
	})
}

func BenchmarkRender(b *testing.B) {
	answer := newAuthor(1).answer(16 << 10)
	b.SetBytes(int64(len(answer)))
	for b.Loop() {
		Render(answer)
	}
}
