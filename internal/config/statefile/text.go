package statefile

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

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
	case mark != 2 && nul > 1 && bytes.IndexByte(data[:nul-1], '\n') >= 0 && bytes.HasSuffix(data, []byte("\n\x00")):
		// Windows PowerShell's >> appends whole lines of UTF-16, whatever the file was in. A stray NUL is not that.
		at, lineEnd := bytes.LastIndexByte(data[:nul-1], '\n')+1, ""
		if last := data[at : nul-1]; len(last) > 0 && isPlain(last) {
			// The file's last line had no end.
			at, lineEnd = nul-1, "\n"
		}
		appended, _ := charset.UTF16LE.Codec().NewDecoder().Bytes(data[at:])
		return slices.Concat(decoded(data[:at]), []byte(lineEnd), appended)
	case err != nil, encoding == charset.UTF8:
		return data
	}
	text, _ := codec.NewDecoder().Bytes(data[mark:])
	return text
}

// isPlain is seldom true of UTF-16, whose other alphabets have a control character in every second byte.
func isPlain(text []byte) bool {
	return !bytes.ContainsFunc(text, func(r rune) bool { return r < utf8.RuneSelf && r != '\t' && unicode.IsControl(r) })
}

// Pasted undoes what a web page or a word processor does to the syntax of JSON or TOML: curly quotes round a text, and
// odd spaces between values. What a text or a comment holds stays as it is. It is for a file that does not parse.
func Pasted(text []byte) []byte {
	const (
		sound = `//.*|#.*|(?s:/\*.*?\*/|""".*?""")|'[^'\n]*'|"(?:[^"\\\n]|\\.)*"`
		curly = `["“”„]((?:[^"“”„\\\n]|\\.)*)["“”„]`
	)
	var mended []byte
	done := 0
	for _, at := range regexp.MustCompile(`(`+sound+`)|`+curly+`|[\x{a0}\x{200b}]`).FindAllSubmatchIndex(text, -1) {
		if at[2] >= 0 {
			continue
		}
		mended, done = append(mended, text[done:at[0]]...), at[1]
		if at[4] >= 0 {
			mended = fmt.Appendf(mended, `"%s"`, text[at[4]:at[5]])
		} else if bytes.HasPrefix(text[at[0]:], []byte("\u00a0")) {
			mended = append(mended, ' ')
		}
	}
	return append(mended, text[done:]...)
}
