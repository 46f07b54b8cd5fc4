package table

import (
	"errors"
	"io"
	"strings"
)

var (
	errEncrypted = errors.New("it is encrypted with a password; open it in a spreadsheet and save a copy without one")
	errMarkup    = errors.New("it holds HTML or XML, whatever its name says; open it in a spreadsheet and save it as XLSX or CSV")
)

// readByContent gives the file to the reader of its format.
func readByContent(b *builder, file *io.SectionReader) error {
	magic, err := readPrefix(io.NewSectionReader(file, 0, file.Size()), 16)
	if err != nil {
		return err
	}
	switch starts := func(prefix string) bool { return strings.HasPrefix(magic, prefix) }; {
	case starts("PK\x03\x04"), starts("PK\x05\x06"):
		return readWorkbook(b, file)
	case starts("\xd0\xcf\x11\xe0"):
		return refuseCompoundFile(file)
	case starts("%PDF-"):
		return errors.New("it is a PDF, not a table; read it with pdf_to_text")
	case starts("\x1f\x8b"):
		return errors.New("it is compressed with gzip; unpack it first")
	case starts("PAR1\x15"), starts("SQLite format 3\x00"):
		return errors.New("it is a Parquet or SQLite file; export the table as CSV")
	}
	text, err := openText(b, file)
	switch {
	case err != nil:
		return err
	case strings.TrimSpace(text.head) == "":
		return errEmpty
	case isJSON(text.head):
		return readJSON(b, text)
	case isMarkdown(text.head):
		return readMarkdown(b, text)
	case isMarkup(text.head):
		return errMarkup
	}
	return readDelimited(b, text)
}

// refuseCompoundFile tells the two things that Office keeps in its old container by the name of a stream,
// which lies near one end.
func refuseCompoundFile(file *io.SectionReader) error {
	const reach = 1 << 20
	stream := strings.Join(strings.Split("EncryptedPackage", ""), "\x00")
	for _, from := range []int64{0, max(0, file.Size()-reach)} {
		if part, _ := readPrefix(io.NewSectionReader(file, from, reach), reach); strings.Contains(part, stream) {
			return errEncrypted
		}
	}
	return errors.New("it is in the binary format of Office 97-2003 (.xls); open it in a spreadsheet and save it as XLSX or CSV")
}

func isMarkup(head string) bool {
	start := strings.ToLower(clip(strings.TrimSpace(head), 16))
	for _, opening := range []string{"<?xml", "<!doctype", "<!--", "<html", "<head>", "<meta ", "<body", "<table", "<style", "<div", "mime-version:"} {
		if strings.HasPrefix(start, opening) {
			return true
		}
	}
	return false
}

// readPrefix returns the next size bytes, or all that are left.
func readPrefix(r io.Reader, size int) (string, error) {
	var text strings.Builder
	_, err := io.Copy(&text, io.LimitReader(r, int64(size)))
	return text.String(), err
}
