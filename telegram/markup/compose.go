package markup

import (
	"bytes"
	"strconv"
	"strings"
	"unicode"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/util"
)

// Escape returns Markdown that Render shows as exactly this text, for a name or an error within a Markdown message.
// It is one line, so that it can stand in bold, in a list or in a table.
func Escape(text string) string {
	text = clean(text)
	digits := len(text) - len(strings.TrimLeft(text, "0123456789"))
	var out strings.Builder
	for i, r := range text {
		last := i+len(string(r)) == len(text)
		switch {
		case r == '\n', unicode.IsSpace(r) && (i == 0 || last):
			out.WriteString("&#" + strconv.Itoa(int(r)) + ";")
			continue
		case strings.ContainsRune("\\`*_~[]<&|#", r),
			// These begin a block, end a list's number, or make an image of a link that follows.
			i == 0 && r <= unicode.MaxASCII && util.IsPunct(byte(r)), i == digits && (r == '.' || r == ')'), last && r == '!':
			out.WriteByte('\\')
		}
		out.WriteRune(r)
	}
	return out.String()
}

// Code returns a Markdown code span that shows text on one line, whatever backticks it holds.
func Code(text string) string {
	text = strings.ReplaceAll(clean(text), "\n", " ")
	if strings.Trim(text, spaces) == "" {
		return text
	}
	marks := backticks(text, 1)
	if strings.Trim(text, "` ") != text {
		// The parser takes one space off each end.
		text = " " + text + " "
	}
	return marks + text + marks
}

// Fence returns a Markdown code block that shows text, whatever fences it holds. It must begin a line, and it ends with a newline.
// The language may be empty.
func Fence(language, text string) string {
	if !isLanguage(language) {
		language = ""
	}
	text = strings.TrimSuffix(clean(text), "\n")
	marks := backticks(text, 3)
	return marks + language + "\n" + text + "\n" + marks + "\n"
}

// backticks returns more of them than text has in a row, and no fewer than least.
func backticks(text string, least int) string {
	inRow := 0
	for _, r := range text {
		if inRow++; r != '`' {
			inRow = 0
		}
		least = max(least, inRow+1)
	}
	return strings.Repeat("`", least)
}

// CloseFence returns a streamed Markdown text with its open code block closed, if it ends inside one, so that more can follow it
// on a new line. A block within a list or a quote needs nothing, since a line that is not indented ends those.
func CloseFence(markdown string) string {
	if !strings.Contains(markdown, "```") && !strings.Contains(markdown, "~~~") {
		return markdown
	}
	// A block that takes in a further line is open.
	source := []byte(clean(markdown) + "\n\nmore\n")
	open, ok := parse(source).LastChild().(*ast.FencedCodeBlock)
	if !ok {
		return markdown
	}
	fence := bytes.TrimLeft(source[open.Pos():], " ")
	fence = fence[:len(fence)-len(bytes.TrimLeft(fence, string(fence[:1])))]
	return strings.TrimSuffix(markdown, "\n") + "\n" + string(fence) + "\n"
}
