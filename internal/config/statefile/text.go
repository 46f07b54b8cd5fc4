package statefile

import (
	"bytes"
	"strings"

	"golang.org/x/text/encoding/unicode/utf32"

	"github.com/oa/oa/internal/charset"
)

// Text decodes what an editor or a shell saved, in any usual encoding and with any line ends, into UTF-8 with LF.
func Text(data []byte) []byte {
	// A file that was converted twice has two CRs or two marks, and `copy` ends one with Ctrl-Z.
	text := strings.NewReplacer("\r\r\n", "\n", "\r\n", "\n", "\r", "\n", "\ufeff", "").Replace(string(decoded(data)))
	return []byte(strings.TrimSuffix(text, "\x1a"))
}

func decoded(data []byte) []byte {
	encoding, mark, err := charset.Detect(data)
	codec := encoding.Codec()
	switch nul := bytes.IndexByte(data, 0); {
	case bytes.HasPrefix(data, []byte("\xff\xfe\x00\x00")):
		codec = utf32.UTF32(utf32.LittleEndian, utf32.UseBOM)
	case mark != 2 && nul > 1 && bytes.IndexByte(data[:nul-1], '\n') >= 0:
		// Windows PowerShell's >> appends UTF-16, whatever the file was in.
		at := bytes.LastIndexByte(data[:nul-1], '\n') + 1
		appended, _ := charset.UTF16LE.Codec().NewDecoder().Bytes(data[at:])
		return append(bytes.Clone(decoded(data[:at])), appended...)
	case err != nil, encoding == charset.UTF8:
		return data
	}
	text, _ := codec.NewDecoder().Bytes(data[mark:])
	return text
}

// Pasted undoes what a web page or a word processor does to syntax. It is for a text that does not parse as it is.
func Pasted(text []byte) []byte {
	return []byte(strings.NewReplacer("\u00a0", " ", "\u200b", "", "“", `"`, "”", `"`, "„", `"`).Replace(string(text)))
}
