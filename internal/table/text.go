package table

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/transform"

	"github.com/oa/oa/internal/amount"
	"github.com/oa/oa/internal/charset"
)

// headBytes of a text decide its format and separator.
const headBytes = 256 << 10

var errBinary = errors.New("it is neither text nor a workbook; save the table as CSV or XLSX")

// A text is a file that can be read as UTF-8, more than once.
type text struct {
	ctx     context.Context
	raw     *io.SectionReader
	decoder func() transform.Transformer
	// head is its start, up to a line end.
	head string
}

func (t *text) open() io.Reader {
	var r io.Reader = cancellable{t.ctx, io.NewSectionReader(t.raw, 0, t.raw.Size())}
	if t.decoder != nil {
		r = transform.NewReader(r, t.decoder())
	}
	return r
}

func openText(b *builder, file *io.SectionReader) (*text, error) {
	start, err := readPrefix(io.NewSectionReader(file, 0, file.Size()), charset.HeadSize)
	if err != nil {
		return nil, err
	}
	found, mark, err := charset.Detect([]byte(start))
	if err != nil {
		// Fixed-width exports pad their texts with NULs.
		unpadded := strings.ReplaceAll(start, "\x00", "")
		if len(unpadded) < len(start)*2/3 {
			return nil, errBinary
		}
		start = unpadded
		if found, mark, err = charset.Detect([]byte(start)); err != nil {
			return nil, errBinary
		}
	}
	t := &text{ctx: b.ctx, raw: io.NewSectionReader(file, int64(mark), file.Size()-int64(mark))}
	switch {
	case found == charset.UTF16LE || found == charset.UTF16BE:
		b.table.Encoding, t.decoder = string(found), decoderOf(found.Codec())
	case hasManyControls(start):
		return nil, errBinary
	case b.opts.Encoding != "":
		named, err := encodingNamed(b.opts.Encoding)
		if err != nil {
			return nil, fmt.Errorf("there is no encoding %q; name one such as utf-8, windows-1251, shift_jis or gbk", b.opts.Encoding)
		}
		b.table.Encoding, t.decoder = b.opts.Encoding, decoderOf(named)
	default:
		t.raw = withoutFence(t.raw, start[mark:])
		if err := t.chooseEncoding(b, strings.Count(start, "\r") > strings.Count(start, "\n") && !strings.Contains(start, "\r\n")); err != nil {
			return nil, err
		}
	}
	if t.head, err = readPrefix(t.open(), headBytes); len(t.head) == headBytes {
		if end := strings.LastIndexAny(t.head, "\r\n"); end > headBytes/2 {
			t.head = t.head[:end]
		}
	}
	return t, err
}

func decoderOf(e encoding.Encoding) func() transform.Transformer {
	return func() transform.Transformer { return e.NewDecoder() }
}

func hasManyControls(start string) bool {
	count := 0
	for _, c := range []byte(start) {
		if c < ' ' && !strings.ContainsRune("\t\n\v\f\r\x1a\x1b", rune(c)) {
			count++
		}
	}
	return count > 2 && count > len(start)/25
}

// withoutFence leaves out the code fence round a table that was copied from a chat. Line numbers stay.
func withoutFence(raw *io.SectionReader, start string) *io.SectionReader {
	from := int64(strings.IndexAny(start, "\r\n"))
	if !strings.HasPrefix(start, "```") || from < 0 {
		return raw
	}
	const reach = 64
	tailAt := max(from, raw.Size()-reach)
	tail, _ := readPrefix(io.NewSectionReader(raw, tailAt, reach), reach)
	body, closed := strings.CutSuffix(strings.TrimRight(tail, " \r\n"), "```")
	if !closed {
		return raw
	}
	return io.NewSectionReader(raw, from, tailAt+int64(len(body))-from)
}

// chooseEncoding looks at the whole file, as the first byte outside ASCII may be its last.
func (t *text) chooseEncoding(b *builder, endsInCR bool) error {
	var count census
	if _, err := io.Copy(io.Discard, transform.NewReader(t.open(), &count)); err != nil {
		return err
	}
	switch b.table.Encoding = string(charset.UTF8); {
	case count.invalid == 0:
	case count.invalid > count.valid:
		b.table.Encoding, t.decoder = string(charset.Windows1252), decoderOf(charset.Windows1252.Codec())
		// Western words seldom have accented letters side by side; other scripts have nothing else.
		if count.adjacent > 1 && count.adjacent > count.invalid/3 {
			b.note(Note{Text: "The file is not UTF-8, and may be in another script than the Windows-1252 that it was read as", Override: otherEncoding, Risky: true})
		} else if better, doubt := doubtWindows1252(count.words, endsInCR); doubt != nil {
			if b.note(*doubt); better != nil {
				b.table.Encoding, t.decoder = better.name, decoderOf(better.Charmap)
			}
		}
	default:
		t.decoder = func() transform.Transformer { return mixedDecoder{} }
		b.note(Note{Text: "The file is UTF-8 but for " + amount.Of(count.invalid, "byte") + ", read as Windows-1252"})
	}
	return nil
}

// A census counts the characters outside ASCII that are UTF-8, and the bytes that are not. It writes nothing.
type census struct {
	transform.NopResetter
	valid, invalid int
	// adjacent counts the invalid bytes that follow something outside ASCII.
	adjacent int
	// words are the first few with an invalid byte.
	words []string
}

// keepWord remembers the word round src[at], and returns its end.
func (c *census) keepWord(src []byte, at int) (end int) {
	const mostWords = 500
	if len(c.words) == mostWords {
		return len(src)
	}
	isLetter := func(c byte) bool { return c >= utf8.RuneSelf || c|0x20 >= 'a' && c|0x20 <= 'z' }
	start := at
	for start > 0 && isLetter(src[start-1]) {
		start--
	}
	for end = at; end < len(src) && isLetter(src[end]); {
		end++
	}
	if word := string(src[start:end]); len(c.words) == 0 || word != c.words[len(c.words)-1] {
		c.words = append(c.words, word)
	}
	return end
}

func (c *census) Transform(_, src []byte, atEOF bool) (written, read int, err error) {
	for wordEnd := 0; read < len(src); {
		if src[read] < utf8.RuneSelf {
			read++
			continue
		}
		if !atEOF && !utf8.FullRune(src[read:]) {
			return 0, read, transform.ErrShortSrc
		}
		_, size := utf8.DecodeRune(src[read:])
		if size > 1 {
			c.valid++
		} else if c.invalid++; read > 0 && src[read-1] >= utf8.RuneSelf {
			c.adjacent++
		}
		if size == 1 && read >= wordEnd {
			wordEnd = c.keepWord(src, read)
		}
		read += size
	}
	return 0, read, nil
}

// A mixedDecoder reads UTF-8 to which another program has added lines in Windows-1252.
type mixedDecoder struct{ transform.NopResetter }

func (mixedDecoder) Transform(dst, src []byte, atEOF bool) (written, read int, err error) {
	for read < len(src) {
		if !atEOF && !utf8.FullRune(src[read:]) {
			return written, read, transform.ErrShortSrc
		}
		if len(dst)-written < utf8.UTFMax {
			return written, read, transform.ErrShortDst
		}
		r, size := utf8.DecodeRune(src[read:])
		if r == utf8.RuneError && size == 1 {
			r, _ = charset.Windows1252.DecodeRune(src[read:])
		}
		written, read = written+utf8.EncodeRune(dst[written:], r), read+size
	}
	return written, read, nil
}

// splitLines is bufio.ScanLines for LF, CRLF and CR.
func splitLines(data []byte, atEOF bool) (advance int, line []byte, err error) {
	switch end := bytes.IndexAny(data, "\r\n"); {
	case end < 0 && atEOF && len(data) > 0:
		return len(data), data, nil
	case end < 0, end == len(data)-1 && !atEOF:
		return 0, nil, nil
	case bytes.HasPrefix(data[end:], []byte("\r\n")):
		return end + 2, data[:end], nil
	default:
		return end + 1, data[:end], nil
	}
}

func countLineEnds(s string) int {
	return strings.Count(s, "\n") + strings.Count(s, "\r") - strings.Count(s, "\r\n")
}
