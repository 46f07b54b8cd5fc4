// Package document tells the files of office programs apart by their content, and words the refusals that their readers share.
// The readers are below it.
package document

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/dustin/go-humanize"
)

// A Kind is a format, named as a message would: "it is …".
type Kind string

// Other is all the rest, plain text included.
const (
	Other        Kind = ""
	PDF          Kind = "a PDF"
	DOCX         Kind = "a Word document"
	Workbook     Kind = "an Excel workbook"
	Slides       Kind = "a PowerPoint presentation"
	OpenDocument Kind = "an OpenDocument file"
	OldWord      Kind = "an old Word file (.doc)"
	OldOffice    Kind = "a file of an old Office format"
	Locked       Kind = "a password-protected Office file"
	BrokenOffice Kind = "a damaged Office file"
	Picture      Kind = "a picture"
)

// MaxSize is the largest file that is read.
const MaxSize = 256 << 20

// A Source is a file's bytes. *io.SectionReader and *bytes.Reader are such.
type Source interface {
	io.ReaderAt
	Size() int64
}

// The reasons for a refusal, which errors wrap.
var (
	ErrEncrypted = errors.New("it is encrypted with a password; open it in its program and save a copy without one")
	ErrDamaged   = errors.New("it is damaged")
	ErrTooLarge  = errors.New("it is too large")
)

// Damaged returns the refusal of a broken file.
func Damaged(how string) error { return fmt.Errorf("%w (%s); get a fresh copy", ErrDamaged, how) }

// CheckSize refuses a file over MaxSize.
func CheckSize(src Source) error {
	if src.Size() > MaxSize {
		return fmt.Errorf("%w (%s, and the limit is %s); split it", ErrTooLarge, humanize.IBytes(uint64(src.Size())), humanize.IBytes(MaxSize))
	}
	return nil
}

// Bytes returns at most size bytes from an offset.
func Bytes(src Source, offset int64, size int) []byte {
	part := make([]byte, size)
	n, _ := src.ReadAt(part, max(offset, 0))
	return part[:n]
}

// KindOf looks at a few pieces of a file.
func KindOf(src Source) Kind {
	head := Bytes(src, 0, 1024)
	switch {
	case bytes.HasPrefix(head, []byte("PK\x03\x04")):
		return zipKind(src)
	case bytes.HasPrefix(head, []byte("\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1")) && len(head) >= 512:
		return compoundKind(src, head)
	case isPDF(src, head):
		return PDF
	case isPicture(head):
		return Picture
	}
	return Other
}

// isPDF allows junk before the header, as readers do, but not a text that only speaks of one.
func isPDF(src Source, head []byte) bool {
	before, _, found := bytes.Cut(head, []byte("%PDF-"))
	if !found || len(bytes.Trim(before, "\ufeff\x00\t\r\n ")) == 0 {
		return found
	}
	tail := bytes.TrimRight(Bytes(src, src.Size()-256, 256), "\x00\t\r\n ")
	return bytes.HasSuffix(tail, []byte("%%EOF")) && bytes.Contains(tail, []byte("startxref"))
}

func isPicture(head []byte) bool {
	// Some signatures are as short as BM, with which a text may begin.
	return bytes.IndexByte(head, 0) >= 0 &&
		(strings.HasPrefix(http.DetectContentType(head), "image/") || bytes.HasPrefix(head, []byte("II*\x00")) || bytes.HasPrefix(head, []byte("MM\x00*")))
}

// OpenZip is zip.NewReader with a bound on the list of entries, which that holds in memory.
func OpenZip(src Source) (*zip.Reader, error) {
	const mostListed = 8 << 20
	bounded := &rationed{src, mostListed}
	archive, err := zip.NewReader(bounded, src.Size())
	if errors.Is(err, zip.ErrInsecurePath) {
		// Nothing is unpacked to disk.
		err = nil
	}
	bounded.left = -1
	return archive, err
}

// rationed fails after a number of bytes, unless that is negative.
type rationed struct {
	Source
	left int
}

func (r *rationed) ReadAt(p []byte, offset int64) (int, error) {
	if r.left >= 0 {
		if len(p) > r.left {
			return 0, fmt.Errorf("%w (it lists too many parts)", ErrTooLarge)
		}
		r.left -= len(p)
	}
	return r.Source.ReadAt(p, offset)
}

func zipKind(src Source) Kind {
	archive, err := OpenZip(src)
	if err != nil {
		if head := Bytes(src, 0, 8192); bytes.Contains(head, []byte("[Content_Types].xml")) || bytes.Contains(head, []byte("word/")) {
			return BrokenOffice
		}
		return Other
	}
	kind, packaged := Other, false
	for _, f := range archive.File {
		name := strings.ToLower(strings.ReplaceAll(f.Name, `\`, "/"))
		packaged = packaged || name == "[content_types].xml"
		switch folder, _, _ := strings.Cut(name, "/"); {
		case folder == "word":
			kind = DOCX
		case folder == "xl":
			kind = Workbook
		case folder == "ppt":
			kind = Slides
		case name == "meta-inf/manifest.xml":
			return OpenDocument
		}
	}
	if !packaged {
		return Other
	}
	return kind
}

// compoundKind looks for the names of streams where the directory of a compound file begins.
func compoundKind(src Source, head []byte) Kind {
	sectorSize, first := int64(1)<<min(head[30], 12), int64(binary.LittleEndian.Uint32(head[48:]))
	directory := Bytes(src, (first+1)*sectorSize, 64<<10)
	has := func(name string) bool {
		return bytes.Contains(directory, []byte(strings.Join(strings.Split(name, ""), "\x00")))
	}
	switch {
	case has("EncryptedPackage"), has("EncryptionInfo"), has("DataSpaces"):
		return Locked
	case has("WordDocument"):
		return OldWord
	case has("Workbook"), has("PowerPoint Document"):
		return OldOffice
	}
	return Other
}

// Refusal says why a file of this kind is not read as a document, and what to do. It is nil for PDF, DOCX and Other.
func (k Kind) Refusal() error {
	switch k {
	case Workbook:
		return fmt.Errorf("it is %s; read it with read_structured_file", k)
	case Picture:
		return fmt.Errorf("it is %s; ocr reads its text, and image_read shows it", k)
	case OldWord:
		return fmt.Errorf("it is %s, which cannot be read; save it as DOCX or PDF", k)
	case Slides, OpenDocument, OldOffice:
		return fmt.Errorf("it is %s, which cannot be read; save it as PDF, DOCX or XLSX", k)
	case Locked:
		return ErrEncrypted
	case BrokenOffice:
		return Damaged("an Office file that is cut short or overwritten")
	default:
		return nil
	}
}
