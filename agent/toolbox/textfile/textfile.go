// Package textfile shows a file as UTF-8 with LF line ends, however it was
// saved, and carries edits of that text back to its bytes. Only new text is
// ever encoded: every other byte is copied, valid or not.
package textfile

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"github.com/oa/oa/internal/charset"
)

// MaxSize is the largest file that is held in memory. Larger ones are streamed.
const MaxSize = 16 << 20

// A File is a text file's content. It never changes.
type File struct {
	// Text is valid UTF-8 with LF line ends and no byte-order mark.
	// An undecodable byte shows as U+FFFD.
	Text     string
	Encoding Encoding

	raw  []byte
	mark int
	// crOnly is set when lines end in a lone CR. Beside LFs, a lone CR is content.
	crOnly bool
	// direct is set when Text is the same as the bytes after the mark.
	direct bool
}

// Parse decodes raw, which it keeps. Its only error is ErrBinary.
func Parse(raw []byte) (*File, error) {
	encoding, mark, err := charset.Detect(raw)
	if err != nil {
		return nil, err
	}
	f := &File{Encoding: encoding, raw: raw, mark: mark}
	body := raw[mark:]
	if encoding == UTF8 && utf8.Valid(body) {
		f.Text, f.direct = string(body), bytes.IndexByte(body, '\r') < 0
	} else {
		f.Text = f.decodeAll(body)
	}
	if !f.direct {
		f.crOnly = strings.Contains(f.Text, "\r") && !strings.Contains(f.Text, "\n")
		f.Text = f.Normalize(f.Text)
	}
	return f, nil
}

// Normalize gives text the line ends that it would have in f.Text.
func (f *File) Normalize(text string) string {
	text = ToLF(text)
	if f.crOnly {
		text = strings.ReplaceAll(text, "\r", "\n")
	}
	return text
}

// ToLF drops the CRs before each LF. A file converted twice has two.
func ToLF(text string) string {
	if !strings.Contains(text, "\r\n") {
		return text
	}
	var out strings.Builder
	out.Grow(len(text))
	for line := range strings.Lines(text) {
		if body, ended := strings.CutSuffix(line, "\n"); ended {
			out.WriteString(strings.TrimRight(body, "\r"))
			line = "\n"
		}
		out.WriteString(line)
	}
	return out.String()
}

// Verbatim returns the text with its own line ends, for a diff. For UTF-8 it is the file's bytes.
func (f *File) Verbatim() string {
	if f.Encoding == UTF8 {
		return string(f.raw)
	}
	return f.decodeAll(f.raw[f.mark:])
}

func (f *File) decodeAll(raw []byte) string {
	text := make([]byte, 0, len(raw))
	for len(raw) > 0 {
		r, size := f.Encoding.DecodeRune(raw)
		text, raw = utf8.AppendRune(text, r), raw[size:]
	}
	return string(text)
}

// Clip cuts text to at most size bytes, between characters.
func Clip(text string, size int) string {
	if len(text) <= size {
		return text
	}
	for size > 0 && !utf8.RuneStart(text[size]) {
		size--
	}
	return text[:max(size, 0)]
}
