package visit

import (
	"bytes"
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/gogs/chardet"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// declarationBytes is how far into a page its charset is looked for. The standard's 1,024 are too few for real pages.
const declarationBytes = 64 << 10

var declaration = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)(?:^[^<]*?;\s*charset|<meta\s[^>]*?charset|^<\?xml[^>]*?encoding)\s*=\s*["']?\s*([\w:.-]+)`)
})

// Text returns the body in UTF-8.
func (r *Reply) Text() string {
	decoder := unicode.BOMOverride(r.charset().NewDecoder())
	text, _, _ := transform.Bytes(decoder, r.Data) // These decoders replace what they cannot read.
	return strings.ReplaceAll(strings.ReplaceAll(string(text), "\r\n", "\n"), "\r", "\n")
}

// charset believes the bytes over the header, and the header over the page. Servers call everything UTF-8 or Latin-1 by default.
func (r *Reply) charset() encoding.Encoding {
	if wide, err := htmlindex.Get(wideOrder(r.Data)); err == nil {
		return wide
	}
	valid, broken := countSequences(r.Data)
	if valid > 4*broken {
		return unicode.UTF8
	}
	sources := [][]byte{[]byte(r.Header.Get("Content-Type"))}
	if head := bytes.TrimSpace(r.Data[:min(len(r.Data), declarationBytes)]); bytes.HasPrefix(head, []byte("<")) {
		sources = append(sources, head)
	}
	var western bool
	for i, source := range sources {
		match := declaration().FindSubmatch(source)
		if match == nil {
			continue
		}
		found, err := htmlindex.Get(string(match[1]))
		switch name, _ := htmlindex.Name(found); {
		case err != nil, name == "replacement", name == "utf-8" && broken > valid, i > 0 && strings.HasPrefix(name, "utf-16"):
		case found == charmap.Windows1252:
			western = true
		default:
			return found
		}
	}
	if western || broken == 0 {
		return charmap.Windows1252
	}
	return guess(r.Data)
}

// countSequences counts the characters beyond ASCII that are right in UTF-8, and the bytes that are wrong.
func countSequences(data []byte) (valid, broken int) {
	for len(data) > 0 {
		r, size := utf8.DecodeRune(data)
		if size > 1 {
			valid++
		} else if r == utf8.RuneError {
			broken++
		}
		data = data[size:]
	}
	return valid, broken
}

// wideOrder names the kind of UTF-16 that markup with no byte-order mark is in, if it is.
func wideOrder(data []byte) string {
	const sample = 16
	if len(data) < sample {
		return ""
	}
	for zero, name := range []string{"utf-16be", "utf-16le"} {
		wide := true
		for i, b := range data[:sample] {
			wide = wide && (b == 0) == (i%2 == zero) && (b == 0 || b >= '\t')
		}
		if wide {
			return name
		}
	}
	return ""
}

func guess(data []byte) encoding.Encoding {
	// The detector looks at the beginning only, where a page has little but markup.
	var sample []byte
	for piece := range bytes.FieldsFuncSeq(data, func(r rune) bool { return r == '<' || r == '>' || r == '\n' }) {
		if !utf8.Valid(piece) && len(sample) < 8000 {
			sample = append(append(sample, piece[:min(len(piece), 8000)]...), ' ')
		}
	}
	// A few accents in a short text lead it astray, and those are most often western.
	const sure = 30
	if best := likeliest(sample); best.Confidence >= sure || mostlyHigh(sample) {
		if found, err := htmlindex.Get(strings.Replace(best.Charset, "GB-", "GB", 1)); err == nil && found != unicode.UTF8 {
			return found
		}
	}
	return charmap.Windows1252
}

// likeliest settles a tie for the commoner charset. The detector's own choice is whichever of its goroutines ends first.
func likeliest(sample []byte) chardet.Result {
	all, _ := chardet.NewTextDetector().DetectAll(sample)
	if len(all) == 0 {
		return chardet.Result{}
	}
	rarestFirst := []string{"Big5", "EUC-KR", "EUC-JP", "Shift_JIS", "GB18030", "windows-1251", "ISO-8859-1", "windows-1252"}
	return slices.MaxFunc(all, func(a, b chardet.Result) int {
		return cmp.Or(a.Confidence-b.Confidence, slices.Index(rarestFirst, a.Charset)-slices.Index(rarestFirst, b.Charset), cmp.Compare(b.Charset, a.Charset))
	})
}

func mostlyHigh(text []byte) bool {
	high := 0
	for _, b := range text {
		high += int(b >> 7)
	}
	return high*5 > len(text)*2
}
