package files

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/dustin/go-humanize"

	"github.com/oa/oa/agent/toolbox/textfile"
)

// page fills d with at most room bytes of text: whole lines, or a part of one that is longer.
func (d *ReadData) page(ctx context.Context, text *bufio.Reader, args readArgs, room int) error {
	d.FirstLine = max(args.Offset, 1)
	column := max(args.Column, 1)
	if err := skipLines(ctx, text, d.FirstLine-1); err != nil {
		return err
	}
	for skipped := range column - 1 {
		if r, _, err := text.ReadRune(); err != nil || r == '\n' {
			return fmt.Errorf("line %d has only %d characters; leave column out", d.FirstLine, skipped)
		}
		if skipped%(1<<20) == 0 && ctx.Err() != nil {
			return context.Cause(ctx)
		}
	}
	ahead, err := io.ReadAll(io.LimitReader(text, int64(room)+1))
	if err != nil {
		return err
	}
	shown, lines := 0, 0
	for line := range strings.Lines(string(ahead)) {
		if shown+len(line) > room || (args.Limit > 0 && lines == args.Limit) {
			d.NextOffset = d.FirstLine + lines
			break
		}
		shown, lines = shown+len(line), lines+1
	}
	d.Content, d.LastLine = textfile.ToLF(string(ahead[:shown])), d.FirstLine+lines-1
	if lines == 0 && len(ahead) > 0 {
		d.Content, d.LastLine = textfile.Clip(string(ahead), room), d.FirstLine
		d.NextColumn = column + utf8.RuneCountInString(d.Content)
	}
	return nil
}

// skipLines passes count lines, and fails unless more text follows.
func skipLines(ctx context.Context, text *bufio.Reader, count int) error {
	for passed, inLine := 0, false; count > 0; {
		if _, err := text.Peek(1); err == io.EOF {
			if inLine {
				passed++
			}
			return fmt.Errorf("offset %d is past the end; the file has %d lines", count+1, passed)
		}
		if passed == count {
			break
		}
		_, err := text.ReadSlice('\n')
		if inLine = err != nil; !inLine {
			passed++
		} else if err != io.EOF && !errors.Is(err, bufio.ErrBufferFull) {
			return err
		}
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
	}
	return nil
}

// output adds a note to anything less than the whole file.
func (d *ReadData) output() string {
	whole := fmt.Sprint(d.TotalLines)
	if d.TotalLines == 0 {
		whole = "a file of " + humanize.IBytes(uint64(d.Bytes))
	}
	var note string
	switch {
	case d.NextColumn > 0:
		note = fmt.Sprintf("[Line %d of %s is cut. For more, call file_read with offset=%[1]d, column=%[3]d]", d.FirstLine, whole, d.NextColumn)
	case d.NextOffset > 0:
		note = fmt.Sprintf("[Lines %d-%d of %s. For more, call file_read with offset=%d]", d.FirstLine, d.LastLine, whole, d.NextOffset)
	case d.FirstLine > 1:
		note = fmt.Sprintf("[Lines %d-%d of %[2]d]", d.FirstLine, d.LastLine)
	case d.Content == "":
		return "[The file is empty]"
	default:
		return d.Content
	}
	return strings.TrimSuffix(d.Content, "\n") + "\n" + note
}
