package textfile

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/oa/oa/internal/testkit/property"
)

func TestMain(m *testing.M) { property.Main(m) }

func TestParse(t *testing.T) {
	for _, c := range []struct {
		raw, text string
		encoding  Encoding
	}{
		{"", "", UTF8},
		{"\xef\xbb\xbfa\r\nb\r\r\n", "a\nb\n", UTF8},
		{"a\rb\r", "a\nb\n", UTF8},
		{"1%\r2%\n", "1%\r2%\n", UTF8},
		{"é \xff", "é \ufffd", UTF8},
		{"caf\xe9 \x80", "café €", Windows1252},
		{"\xff\xfea\x00\r\x00\n\x00=\xd8\x00\xde", "a\n😀", UTF16LE},
		{"\xfe\xff\x00a\xd8=\x00b\x00", "a\ufffdb\ufffd", UTF16BE},
		{"a\x00b\x00\n\x00", "ab\n", UTF16LE},
		{"\x00a\x00b", "ab", UTF16BE},
	} {
		f, err := Parse([]byte(c.raw))
		if err != nil || f.Text != c.text || f.Encoding != c.encoding {
			t.Errorf("Parse(%q) = %+v, %v", c.raw, f, err)
		}
	}
	for _, raw := range []string{"\x7fELF\x02\x01\x01\x00\x00\x00", "\x01\x00\x02\x00", "%PDF-1.4\n", "\xff\xfe\x00\x00a\x00\x00\x00"} {
		if _, err := Parse([]byte(raw)); !errors.Is(err, ErrBinary) {
			t.Errorf("Parse(%q) = %v, want ErrBinary", raw, err)
		}
	}
}

func TestStreamIsNotMisledByACutCharacter(t *testing.T) {
	want := strings.Repeat("a", HeadSize-1) + "é"
	text, _, err := Stream(strings.NewReader(want))
	if err != nil {
		t.Fatal(err)
	}
	if got, _ := io.ReadAll(text); string(got) != want {
		t.Errorf("ends in %q", got[HeadSize-1:])
	}
}

func TestF06NoByteOutsideTheSpanChanges(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		form := rapid.SampledFrom([]struct {
			encoding     Encoding
			mark, broken string
		}{
			{UTF8, "", "a"}, {UTF8, "\xef\xbb\xbf", "\xff"}, {Windows1252, "\xe9\xe9", "a\x81"},
			{UTF16LE, "\xff\xfe", "\x00\xd8"}, {UTF16BE, "\xfe\xff", "\xdc\x00"},
		}).Draw(t, "form")
		part := func(name string) (raw []byte) {
			for _, piece := range rapid.SliceOf(rapid.SampledFrom([]string{"a", "é", " ", "\n", "\r\n", "\r\r\n", "\ra", ""})).Draw(t, name) {
				if raw, _ = form.encoding.Append(raw, piece); piece == "" {
					raw = append(raw, form.broken...)
				}
			}
			return raw
		}
		newline, _ := form.encoding.Append([]byte(form.mark), "\n")
		head, span, tail := slices.Concat(newline, part("head")), part("span"), part("tail")
		parse := func(parts ...[]byte) *File {
			f, err := Parse(bytes.Join(parts, nil))
			if err != nil || f.Encoding != form.encoding {
				t.Fatalf("parsed as %+v, %v", f, err)
			}
			return f
		}
		f := parse(head, span, tail)
		edit := Edit{len(parse(head).Text), len(parse(head, span).Text), rapid.StringMatching(`[abé \n]*`).Draw(t, "new")}
		got, err := f.Apply(edit)
		if err != nil || !bytes.HasPrefix(got, head) || !bytes.HasSuffix(got[len(head):], tail) {
			t.Fatalf("%q became %q, %v", f.raw, got, err)
		}
		// A new line end can only join a lone CR that stood before it.
		want := ToLF(f.Text[:edit.Start] + edit.New + f.Text[edit.End:])
		if text := parse(got).Text; text != want {
			t.Fatalf("text is %q, want %q", text, want)
		}
		if same, _ := f.Apply(Edit{0, len(f.Text), f.Text}); !bytes.Equal(same, f.raw) {
			t.Fatalf("rewriting %q gives %q", f.raw, same)
		}
	})
}
