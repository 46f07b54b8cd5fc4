package media

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/oa/oa/internal/charset"
	"github.com/oa/oa/internal/document"
	"github.com/oa/oa/internal/table"
)

func (f *received) readText() {
	// No encoding takes more than twice the bytes of UTF-8.
	head := f.data[:min(len(f.data), max(2*f.room+16, charset.HeadSize))]
	encoding, mark, _ := charset.Detect(head)
	text, _ := encoding.Codec().NewDecoder().Bytes(head[mark:])
	f.show("Its text:", strings.ReplaceAll(strings.ToValidUTF8(string(text), "\ufffd"), "\r\n", "\n"))
	f.cut = f.cut || len(head) < len(f.data)
}

// mostGrowth is how much a DOCX or XLSX file may gain by unpacking. Its XML can cost the daemon thirty times its length.
const mostGrowth = 16 << 20

// checkPacking can trust the sizes that an archive declares, since package zip fails where a part exceeds its own.
func checkPacking(f *received) error {
	if f.class != aDocument && f.class != aTable || !bytes.HasPrefix(f.data, []byte("PK\x03\x04")) {
		return nil
	}
	archive, err := document.OpenZip(bytes.NewReader(f.data))
	if err != nil {
		return err
	}
	room := uint64(len(f.data) + mostGrowth)
	for _, part := range archive.File {
		if part.UncompressedSize64 > room {
			return plainf("it unpacks to over %d MB more than its size, which is too much to open unasked", mostGrowth>>20)
		}
		room -= part.UncompressedSize64
	}
	return nil
}

func (r *reader) readDocument(ctx context.Context, f *received) {
	read, err := r.senses.Document(ctx, r.caller, bytes.NewReader(f.data), f.room)
	switch {
	case errors.Is(err, document.ErrEncrypted):
		f.failures = append(f.failures, plainError{document.ErrEncrypted})
	case err != nil:
		f.failures = append(f.failures, err)
	case strings.TrimSpace(read.Text) == "":
		f.say("It has no text.")
	default:
		f.show("Its text:", read.Text)
		f.cut = f.cut || !read.Whole
	}
}

func (r *reader) readTable(ctx context.Context, f *received) {
	const mostRows = 200
	t, err := table.Read(ctx, bytes.NewReader(f.data), int64(len(f.data)), table.Options{Limit: mostRows})
	switch {
	case err != nil && f.extension == ".xlsx":
		f.failures = append(f.failures, err)
		return
	case err != nil:
		f.class = aText
		f.readText()
		return
	}
	if len(t.Sheets) > 1 {
		var names []string
		for _, sheet := range t.Sheets {
			names = append(names, sheet.Name)
		}
		f.say(fmt.Sprintf("Its sheets are %s. This is %s.", clip(strings.Join(names, ", "), leastRoom/2), oneLine(t.Sheet)))
	}
	var rows strings.Builder
	for _, cells := range append([][]string{t.Columns}, t.Rows...) {
		for i, cell := range cells {
			if rows.Len() > f.room {
				break
			}
			if i > 0 {
				rows.WriteString(" | ")
			}
			rows.WriteString(strings.Join(strings.Fields(cell), " "))
		}
		rows.WriteByte('\n')
	}
	f.show(fmt.Sprintf("It has %s and %s:", english.Plural(t.Count, "row", ""), english.Plural(len(t.Columns), "column", "")), rows.String())
	f.cut = f.cut || len(t.Rows) < t.Count || len(t.Sheets) > 1
}

// unreadAdvice stands for the content of a file that oa has no reader for.
func unreadAdvice(f *received) string {
	const unread = "Its content was not read."
	if strings.HasSuffix(f.name, "picture") {
		return unread + " If it is sent again as a photo, Telegram converts it."
	}
	if refusal := document.KindOf(bytes.NewReader(f.data)).Refusal(); refusal != nil {
		return unread + " " + sentence(refusal.Error())
	}
	return unread
}
