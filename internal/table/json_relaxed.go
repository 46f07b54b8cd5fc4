package table

import (
	"bytes"
	"regexp"
	"strings"
	"sync"

	"golang.org/x/text/transform"
)

var jsonStart = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(\{\s*["'}]|\{\s*\w+\s*:|\[\s*([\[\]{"']|-?[\d.eE+-]+\s*(,|\]\s*($|\[))|(true|false|null|NaN)\b))`)
})

// isJSON tells JSON from delimited text that begins with a bracket, such as "[id],[name]".
func isJSON(head string) bool {
	start, _, _ := transform.String(new(relaxer), head[:min(len(head), 16<<10)])
	return jsonStart().MatchString(strings.TrimSpace(start))
}

// A relaxer makes strict JSON of what editors and Python write: it drops comments and
// trailing commas, and puts NaN and Infinity in quotes. Line ends stay, so line numbers do.
type relaxer struct {
	transform.NopResetter
	inString, escaped, inLineComment, inBlockComment bool
	// comma is held back until it is known to be no trailing one.
	comma bool
}

func (r *relaxer) Transform(dst, src []byte, atEOF bool) (written, read int, err error) {
	const reach = len(`,"-Infinity"`)
	for read < len(src) {
		if len(dst)-written < reach {
			return written, read, transform.ErrShortDst
		}
		if len(src)-read < reach && !atEOF {
			return written, read, transform.ErrShortSrc
		}
		out, size := r.step(dst[:written], src[read:])
		written, read = len(out), read+size
	}
	return written, read, nil
}

func (r *relaxer) step(out, src []byte) (_ []byte, size int) {
	c, starts := src[0], func(text string) bool { return bytes.HasPrefix(src, []byte(text)) }
	switch {
	case r.inString:
		r.inString, r.escaped = r.escaped || c != '"', !r.escaped && c == '\\'
	case c == '\n' || c == '\r':
		r.inLineComment = false
	case r.inBlockComment && starts("*/"):
		r.inBlockComment = false
		return append(out, ' '), 2
	case r.inLineComment || r.inBlockComment:
		return out, 1
	case c == '/' && (starts("//") || starts("/*")):
		r.inLineComment, r.inBlockComment = starts("//"), starts("/*")
		return out, 2
	case c == ',' && !r.comma:
		r.comma = true
		return out, 1
	case c != ' ' && c != '\t':
		return r.token(out, src)
	}
	return append(out, c), 1
}

func (r *relaxer) token(out, src []byte) (_ []byte, size int) {
	c := src[0]
	if r.comma && c != ']' && c != '}' {
		out = append(out, ',')
	}
	r.comma, r.inString = false, c == '"'
	for _, word := range [...]string{"NaN", "Infinity", "-Infinity"} {
		if c == word[0] && bytes.HasPrefix(src, []byte(word)) {
			return append(out, `"`+word+`"`...), len(word)
		}
	}
	return append(out, c), 1
}
