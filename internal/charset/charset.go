// Package charset tells how a file stores its characters: UTF-8, UTF-16 with or without a mark, or Windows-1252.
package charset

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
)

// An Encoding is the way a file stores its characters.
type Encoding string

// The encodings that are recognised. Windows1252 stands for Latin-1 and for any
// other legacy encoding, whose text then looks wrong but whose bytes are kept.
const (
	UTF8        Encoding = "UTF-8"
	UTF16LE     Encoding = "UTF-16LE"
	UTF16BE     Encoding = "UTF-16BE"
	Windows1252 Encoding = "Windows-1252"
)

// HeadSize is how much of a file decides whether it is binary: the same as in git.
const HeadSize = 8000

// ErrBinary says that a file is not text.
var ErrBinary = errors.New("not a text file")

// Detect returns the encoding of raw and the length of its byte-order mark.
func Detect(raw []byte) (Encoding, int, error) {
	head := raw[:min(len(raw), HeadSize)]
	starts := func(mark string) bool { return bytes.HasPrefix(head, []byte(mark)) }
	switch {
	case starts("\xff\xfe\x00\x00"), starts("%PDF-"):
		return "", 0, ErrBinary
	case starts("\xff\xfe"):
		return UTF16LE, 2, nil
	case starts("\xfe\xff"):
		return UTF16BE, 2, nil
	case bytes.IndexByte(head, 0) >= 0:
		for _, e := range []Encoding{UTF16LE, UTF16BE} {
			if e.looksLikeText(head) {
				return e, 0, nil
			}
		}
		return "", 0, ErrBinary
	case starts("\xef\xbb\xbf"):
		return UTF8, 3, nil
	case utf8.Valid(raw) || mostlyUTF8(raw):
		return UTF8, 0, nil
	}
	return Windows1252, 0, nil
}

// looksLikeText recognises UTF-16 with no mark: no control characters, and mostly ASCII or, in another script, in lines.
func (e Encoding) looksLikeText(head []byte) bool {
	ascii, lines := 0, 0
	for i := 0; i+1 < len(head); i += 2 {
		switch unit := e.unit(head[i:]); {
		case unit < ' ' && unit != '\t' && unit != '\n' && unit != '\r':
			return false
		case unit == '\n':
			ascii, lines = ascii+1, lines+1
		case unit < utf8.RuneSelf:
			ascii++
		}
	}
	return len(head) >= 4 && len(head)%2 == 0 && (ascii > len(head)/4 || lines > 0 && ascii > max(2, len(head)/64))
}

// mostlyUTF8 tells damaged UTF-8 from a legacy encoding, which seldom forms valid sequences.
func mostlyUTF8(raw []byte) bool {
	balance := 0
	for len(raw) > 0 {
		r, size := utf8.DecodeRune(raw)
		if size > 1 {
			balance++
		} else if r == utf8.RuneError {
			balance--
		}
		raw = raw[size:]
	}
	return balance >= 0
}

func (e Encoding) unit(raw []byte) rune {
	if e == UTF16BE {
		return rune(binary.BigEndian.Uint16(raw))
	}
	return rune(binary.LittleEndian.Uint16(raw))
}

// DecodeRune returns the first character of raw and its size, which is 0 only at the end.
func (e Encoding) DecodeRune(raw []byte) (rune, int) {
	switch {
	case e == UTF8 || len(raw) == 0:
		return utf8.DecodeRune(raw)
	case e == Windows1252:
		return charmap.Windows1252.DecodeByte(raw[0]), 1
	case len(raw) == 1:
		return utf8.RuneError, 1
	}
	first := e.unit(raw)
	if !utf16.IsSurrogate(first) {
		return first, 2
	}
	if len(raw) >= 4 {
		if r := utf16.DecodeRune(first, e.unit(raw[2:])); r != utf8.RuneError {
			return r, 4
		}
	}
	return utf8.RuneError, 2
}

// Append adds text to raw, and fails for a character that the encoding lacks.
func (e Encoding) Append(raw []byte, text string) ([]byte, error) {
	if e == UTF8 {
		return append(raw, text...), nil
	}
	if e == Windows1252 {
		for _, r := range text {
			b, ok := charmap.Windows1252.EncodeRune(r)
			if !ok {
				return nil, fmt.Errorf("the file is in %s, which has no %q; write that another way, or first convert the file to UTF-8 with iconv", e, r)
			}
			raw = append(raw, b)
		}
		return raw, nil
	}
	var order binary.AppendByteOrder = binary.LittleEndian
	if e == UTF16BE {
		order = binary.BigEndian
	}
	for _, unit := range utf16.Encode([]rune(text)) {
		raw = order.AppendUint16(raw, unit)
	}
	return raw, nil
}

// Codec returns the encoding for streams that begin after the byte-order mark.
func (e Encoding) Codec() encoding.Encoding {
	switch e {
	case UTF16LE:
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case UTF16BE:
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	case Windows1252:
		return charmap.Windows1252
	default:
		return unicode.UTF8
	}
}
