package textfile

import (
	"errors"
	"slices"
	"strings"
	"unicode/utf8"

	udiff "github.com/aymanbagabas/go-udiff"
)

// An Edit replaces Text[Start:End], which is whole characters, with New.
type Edit struct {
	Start, End int
	New        string
}

// ErrOverlap says that two edits claim the same text.
var ErrOverlap = errors.New("two changes overlap")

// Apply returns the file's bytes with the edits made. What an edit only repeats
// keeps its bytes, and a new line ends as the line that it replaces or joins.
func (f *File) Apply(edits ...Edit) ([]byte, error) {
	edits = slices.Clone(edits)
	slices.SortStableFunc(edits, func(a, b Edit) int { return a.Start - b.Start })
	out := make([]byte, 0, len(f.raw))
	at := cursor{File: f, inRaw: f.mark}
	copied, claimed := 0, 0
	for _, edit := range edits {
		if edit.Start < claimed {
			return nil, ErrOverlap
		}
		claimed = edit.End
		for _, part := range f.narrow(edit) {
			at.seek(part.Start)
			out = append(out, f.raw[copied:at.inRaw]...)
			var err error
			if out, err = f.Encoding.Append(out, at.withLineEnds(part)); err != nil {
				return nil, err
			}
			at.seek(part.End)
			copied = at.inRaw
		}
	}
	return append(out, f.raw[copied:]...), nil
}

// narrow splits an edit into the parts that differ from the text it replaces.
func (f *File) narrow(edit Edit) []Edit {
	if f.direct && edit.Start == 0 && edit.End == len(f.Text) && !strings.Contains(f.Text, "\n") {
		return []Edit{edit} // The file has no line end to follow.
	}
	edit.New = f.Normalize(edit.New)
	if f.direct {
		return []Edit{edit}
	}
	var parts []Edit
	for _, d := range udiff.Lines(f.Text[edit.Start:edit.End], edit.New) {
		part := Edit{edit.Start + d.Start, edit.Start + d.End, d.New}
		for part.Start < part.End {
			_, size := utf8.DecodeRuneInString(f.Text[part.Start:])
			if !strings.HasPrefix(part.New, f.Text[part.Start:part.Start+size]) {
				break
			}
			part.Start, part.New = part.Start+size, part.New[size:]
		}
		for part.Start < part.End {
			_, size := utf8.DecodeLastRuneInString(f.Text[:part.End])
			if !strings.HasSuffix(part.New, f.Text[part.End-size:part.End]) {
				break
			}
			part.End, part.New = part.End-size, part.New[:len(part.New)-size]
		}
		parts = append(parts, part)
	}
	return parts
}

// A cursor is the same place in Text and in the bytes. It only moves forward.
type cursor struct {
	*File
	inText, inRaw int
	// lineEnd is the last line end that was passed.
	lineEnd string
}

func (c *cursor) seek(offset int) {
	if c.direct {
		c.inText, c.inRaw = offset, c.mark+offset
	}
	for c.inText < offset {
		r, size := c.Encoding.DecodeRune(c.raw[c.inRaw:])
		c.inRaw += size
		if c.Text[c.inText] == '\n' {
			c.lineEnd = "\n"
			if c.crOnly {
				c.lineEnd = "\r"
			}
			for r == '\r' && !c.crOnly {
				r, size = c.Encoding.DecodeRune(c.raw[c.inRaw:])
				c.inRaw, c.lineEnd = c.inRaw+size, "\r"+c.lineEnd
			}
		}
		c.inText += utf8.RuneLen(r)
	}
}

// withLineEnds returns the new text of an edit that starts at c. It moves a copy of c.
func (c cursor) withLineEnds(edit Edit) string {
	if c.direct || !strings.Contains(edit.New, "\n") {
		return edit.New
	}
	var out strings.Builder
	for line := range strings.Lines(edit.New) {
		body, ended := strings.CutSuffix(line, "\n")
		out.WriteString(body)
		if !ended {
			break
		}
		if next := strings.IndexByte(c.Text[c.inText:], '\n'); next >= 0 && c.inText <= edit.End {
			c.seek(c.inText + next + 1)
		}
		if c.lineEnd == "" {
			c.lineEnd = "\n"
		}
		out.WriteString(c.lineEnd)
	}
	return out.String()
}
