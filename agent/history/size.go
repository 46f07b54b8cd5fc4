package history

import (
	"unicode"
	"unicode/utf8"

	"github.com/oa/oa/models/chat"
)

// A Size measures text without the model's tokenizer.
type Size struct {
	Bytes int
	// Tokens is an estimate, which the server's counts should correct.
	Tokens int
	// ImageTokens is the part of Tokens that stands for images.
	ImageTokens int
}

func (s Size) plus(other Size) Size {
	return Size{s.Bytes + other.Bytes, s.Tokens + other.Tokens, s.ImageTokens + other.ImageTokens}
}

const (
	// framingTokens is what a chat template puts round a message or a call.
	framingTokens = 5
	// imageTokens is about what vision models spend on a screenshot.
	imageTokens = 1000
)

// MeasureStep estimates what entries add to a request when they are shown whole.
func MeasureStep(step ...Entry) (tokens int) {
	for _, e := range step {
		tokens += measureMessage(&chat.Message{Text: e.Text, Calls: e.Calls, Images: e.Images}).Tokens
	}
	return tokens
}

// Size estimates the prefix alone.
func (p Prefix) Size() Size { return (&Conversation{prefix: p}).Size() }

func measureMessage(m *chat.Message) Size {
	size := Measure(m.Text)
	for _, call := range m.Calls {
		size = size.plus(Measure(call.Name)).plus(Measure(call.Args))
	}
	size.ImageTokens = imageTokens * len(m.Images)
	size.Tokens += framingTokens*(1+2*len(m.Calls)) + size.ImageTokens
	return size
}

// A class of characters is valued by how many of them, in a run, make one token.
type class struct {
	kind     byte
	perToken int
}

var (
	letters   = class{'a', 7}
	foreign   = class{'f', 3}
	ideograms = class{'i', 1}
	digits    = class{'0', 2}
	blanks    = class{' ', 12}
	marks     = class{'.', 2}
	// rules are one mark over and over, as in a table's border.
	rules = class{'-', 16}
)

// Measure counts runs of like characters, which follows tokenizers far better
// than a count of bytes does when text is code, numbers or not in Latin script.
func Measure(text string) Size {
	size := Size{Bytes: len(text)}
	var current class
	run := 0
	for i, r := range text {
		next := classOf(r)
		if next == marks && i >= 2 && text[i-1] == text[i] && text[i-2] == text[i] {
			next = rules
		}
		if r == ' ' && current != blanks && (i+1 == len(text) || text[i+1] != ' ') {
			// A lone space is part of the next word's token.
			current = class{}
			continue
		}
		if next != current || run == next.perToken {
			size.Tokens++
			run = 0
		}
		current = next
		run++
	}
	return size
}

func classOf(r rune) class {
	switch {
	case 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z':
		return letters
	case '0' <= r && r <= '9':
		return digits
	case r <= ' ':
		return blanks
	case r < utf8.RuneSelf:
		return marks
	case r < 0x2E80 && unicode.IsLetter(r):
		return foreign
	}
	return ideograms
}
