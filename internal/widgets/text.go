package widgets

import (
	"cmp"
	"image"
	"slices"
	"strings"
	"unicode"

	"github.com/oa/oa/internal/aim"
	"github.com/oa/oa/internal/sight"
)

// A text is a line, or the part of one that belongs to one control.
type text []aim.Word

func textOf(line sight.Line) (t text) {
	for _, word := range line.Words {
		t = append(t, aim.Word(word))
	}
	// The side of a field is often read as a bracket.
	if n := len(t); n > 1 && (t[n-1].Text == "[" || t[n-1].Text == "|") {
		return t[:n-1]
	}
	if len(t) == 0 {
		return text{{Text: line.Text, Box: line.Box}}
	}
	return t
}

func (t text) box() (all image.Rectangle) {
	for _, word := range t {
		all = all.Union(word.Box)
	}
	return all
}

func (t text) String() string {
	parts := make([]string, len(t))
	for i, word := range t {
		parts[i] = word.Text
	}
	return strings.Join(parts, " ")
}

func (t text) element(role aim.Role) aim.Element {
	return aim.Element{Role: role, Name: t.String(), Box: t.box(), Words: t, Seen: true}
}

// label is the text as a control's name.
func (t text) label() string {
	return strings.TrimLeft(strings.TrimRight(t.String(), ":;：*[| "), "-]| ")
}

func (t text) wordy() bool {
	return strings.ContainsFunc(t.String(), func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) })
}

// usualHeight is the height of a line of the commonest text.
func usualHeight(texts []text) int {
	var heights []int
	for _, t := range texts {
		if len(t.String()) >= 3 && t.wordy() {
			heights = append(heights, t.box().Dy())
		}
	}
	if slices.Sort(heights); len(heights) == 0 {
		return 12
	}
	// Above the middle are the lines with both ascenders and descenders.
	return max(heights[2*len(heights)/3], 6)
}

// without takes away what OCR has made of a sign at either end of a text.
func (t text) without(sign image.Rectangle) (rest text) {
	for _, word := range t {
		letters, overlap := []rune(word.Text), word.Box.Intersect(sign).Dx()
		switch beyond := word.Box.Dx() - overlap; {
		case len(rest) == 0 && len(t) > 1 && !sign.Empty() && strokeAfter(word, sign):
			word.Text, word.Box.Min.X = "I", max(word.Box.Min.X, sign.Max.X)
		case overlap < 3 && len(rest) == 0 && !sign.Empty() && distance(sign.Max.X, word.Box.Min.X) <= 2:
			word.Text = cmp.Or(withoutSign(letters), word.Text)
		case overlap < 3:
		case 2*beyond < word.Box.Dy() || len(letters) == 1:
			continue
		case centre(sign).X < centre(word.Box).X:
			word.Text, word.Box.Min.X = withoutSign(letters), sign.Max.X+2
		default:
			word.Text, word.Box.Max.X = strings.TrimRight(word.Text, "▼▾∨˅vV~-—=_|"), sign.Min.X
		}
		rest = append(rest, word)
	}
	return rest
}

// strokeAfter is true of the word I beside a sign, which OCR takes for any upright stroke and may join to the sign.
func strokeAfter(word aim.Word, sign image.Rectangle) bool {
	letters := []rune(word.Text)
	return len(letters) > 0 && len(letters) <= 3 && strings.ContainsRune("Il|", letters[len(letters)-1]) &&
		word.Box.Max.X > sign.Max.X+2 && 2*(word.Box.Max.X-max(word.Box.Min.X, sign.Max.X+3)) <= word.Box.Dy()
}

// partedAt cuts in two a word that runs from a label into its field.
func (t text) partedAt(field image.Rectangle, em int) text {
	for i, word := range t {
		b, letters, x := word.Box, []rune(word.Text), field.Min.X
		if y := centre(b).Y; b.Min.X > x-em || b.Max.X < x+em || b.Max.X > field.Max.X || y < field.Min.Y || y >= field.Max.Y || len(letters) < 2 {
			continue
		}
		n := min(max((len(letters)*(x-b.Min.X)+b.Dx()/2)/b.Dx(), 1), len(letters)-1)
		if colon := slices.Index(letters, ':') + 1; colon > 0 && colon < len(letters) && distance(colon, n) <= 2 {
			n = colon
		}
		label := aim.Word{Text: string(letters[:n]), Box: image.Rect(b.Min.X, b.Min.Y, x-2, b.Max.Y)}
		content := aim.Word{Text: string(letters[n:]), Box: image.Rect(x, b.Min.Y, b.Max.X, b.Max.Y)}
		return slices.Concat(t[:i], text{label, content}, t[i+1:])
	}
	return t
}

// withoutSign drops the start of a word where that is no part of it. An engine may as well have passed over the sign.
func withoutSign(letters []rune) string {
	word := strings.TrimLeftFunc(string(letters), func(r rune) bool { return r == '口' || !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	if rest := []rune(word); len(rest) > 2 && len(rest) == len(letters) && unicode.IsUpper(rest[1]) && unicode.IsLower(rest[2]) {
		return string(rest[1:])
	}
	return word
}
