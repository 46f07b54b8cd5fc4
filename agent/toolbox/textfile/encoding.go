package textfile

import (
	"errors"
	"io"
	"unicode/utf8"

	"github.com/oa/oa/internal/charset"
)

// An Encoding is the way a file stores its characters.
type Encoding = charset.Encoding

// The encodings that are recognised.
const (
	UTF8        = charset.UTF8
	UTF16LE     = charset.UTF16LE
	UTF16BE     = charset.UTF16BE
	Windows1252 = charset.Windows1252
)

// HeadSize is how much of a file decides whether it is binary.
const HeadSize = charset.HeadSize

// ErrBinary says that a file is not text.
var ErrBinary = charset.ErrBinary

// IsBinary reports whether a file that starts with head is something other than text.
func IsBinary(head []byte) bool {
	_, _, err := charset.Detect(head[:min(len(head), HeadSize)])
	return err != nil
}

// Stream decodes a file too large for Parse, guessing the encoding from its
// start. Line ends are left as they are.
func Stream(file io.ReaderAt) (io.Reader, Encoding, error) {
	head := make([]byte, HeadSize)
	n, err := file.ReadAt(head, 0)
	if err != nil && !errors.Is(err, io.EOF) {
		return nil, "", err
	}
	e, mark, err := charset.Detect(head[:n])
	if err != nil {
		return nil, "", err
	}
	if e == Windows1252 && utf8.Valid(head[:max(0, n-utf8.UTFMax)]) {
		e = UTF8 // The head ends in the middle of a character.
	}
	return e.Codec().NewDecoder().Reader(io.NewSectionReader(file, int64(mark), 1<<62)), e, nil
}
