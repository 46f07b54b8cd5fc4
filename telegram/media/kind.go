package media

import (
	"bytes"
	"cmp"
	"net/http"
	"strings"

	"github.com/oa/oa/internal/charset"
	"github.com/oa/oa/internal/document"
	byname "github.com/oa/oa/internal/media"
)

// A class is a way to read a file.
type class int

const (
	unreadable class = iota
	aPicture
	aRecording
	aDocument
	aTable
	aText
)

// A kind is what a file's content shows it to be.
type kind struct {
	class class
	// name completes "it is …".
	name, extension string
}

// kindOf takes from the claimed name only what no content can tell, such as a text's language.
func kindOf(src document.Source, claimed string) kind {
	head := document.Bytes(src, 0, charset.HeadSize)
	switch office := document.KindOf(src); office {
	case document.Other:
	case document.Picture:
		return pictureKind(head)
	case document.PDF:
		return kind{aDocument, string(office), ".pdf"}
	case document.DOCX:
		return kind{aDocument, string(office), ".docx"}
	case document.Workbook:
		return kind{aTable, string(office), ".xlsx"}
	default:
		return kind{unreadable, string(office), extensionAmong(claimed, ".doc .docx .xls .xlsx .xlsb .ppt .pptx .odt .ods .odp .msg", ".bin")}
	}
	if len(head) == 0 {
		return kind{unreadable, "an empty file", ".bin"}
	}
	encoding, mark, err := charset.Detect(head)
	// Some signatures are words with which a text may begin, and a mark of UTF-16 looks like a frame of MP3.
	if known, found := signed(head); found && (err != nil || mark == 0 && encoding != charset.UTF8) {
		return known
	}
	if err != nil {
		return kind{unreadable, "a binary file", ".bin"}
	}
	extension := extensionOf(claimed)
	if extension == "" || byname.IsImage(extension) || byname.IsRecording(extension) || extensionAmong(claimed, notForText, "") != "" {
		extension = ".txt"
	}
	if extension == ".csv" || extension == ".tsv" {
		return kind{aTable, "a table", extension}
	}
	return kind{aText, "a text", extension}
}

// notForText would promise another format, or have a file manager act on the file as soon as it shows it.
const notForText = ".pdf .docx .xlsx .zip .exe .com .scr .lnk .url .scf .desktop"

func pictureKind(head []byte) kind {
	format, _ := strings.CutPrefix(http.DetectContentType(head), "image/")
	switch format {
	case "jpeg":
		return kind{aPicture, "a JPEG picture", ".jpg"}
	case "png", "gif", "webp", "bmp":
		return kind{aPicture, "a " + strings.ToUpper(format) + " picture", "." + format}
	}
	if bytes.HasPrefix(head, []byte("II*")) || bytes.HasPrefix(head, []byte("MM")) {
		return kind{aPicture, "a TIFF picture", ".tiff"}
	}
	return kind{unreadable, string(document.Picture), ".bin"}
}

// signed tells a binary file by its first bytes.
func signed(head []byte) (kind, bool) {
	const film = "a recording"
	for _, format := range []struct {
		at        int
		signature string
		kind      kind
	}{
		{4, "ftyphei", kind{aPicture, "a HEIC picture", ".heic"}},
		{4, "ftypmif1", kind{aPicture, "a HEIC picture", ".heic"}},
		{4, "ftypavi", kind{aPicture, "an AVIF picture", ".avif"}},
		{4, "ftypM4A", kind{aRecording, film, ".m4a"}},
		{4, "ftypqt", kind{aRecording, film, ".mov"}},
		{4, "ftyp", kind{aRecording, film, ".mp4"}},
		{4, "moov", kind{aRecording, film, ".mov"}},
		{4, "mdat", kind{aRecording, film, ".mov"}},
		{4, "wide", kind{aRecording, film, ".mov"}},
		{0, "OggS", kind{aRecording, film, ".ogg"}},
		{0, "fLaC", kind{aRecording, film, ".flac"}},
		{0, "ID3", kind{aRecording, film, ".mp3"}},
		{0, "#!AMR", kind{aRecording, film, ".amr"}},
		{0, "caff", kind{aRecording, film, ".caf"}},
		{0, "\x1a\x45\xdf\xa3", kind{aRecording, film, ".mkv"}},
		{0, "\x30\x26\xb2\x75", kind{aRecording, film, ".wma"}},
		{0, "\x00\x00\x01\xba", kind{aRecording, film, ".mpg"}},
		{8, "WAVE", kind{aRecording, film, ".wav"}},
		{8, "AVI ", kind{aRecording, film, ".avi"}},
		{8, "AIF", kind{aRecording, film, ".aiff"}},
		{0, "PK\x03\x04", kind{unreadable, "a ZIP archive", ".zip"}},
		{0, "\x1f\x8b", kind{unreadable, "a gzip archive", ".gz"}},
		{0, "7z\xbc\xaf", kind{unreadable, "a 7-Zip archive", ".7z"}},
		{0, "Rar!", kind{unreadable, "a RAR archive", ".rar"}},
		{257, "ustar", kind{unreadable, "a tar archive", ".tar"}},
		{0, "SQLite format 3", kind{unreadable, "an SQLite database", ".db"}},
		{0, "\x7fELF", kind{unreadable, "a program", ".bin"}},
		{0, "MZ\x90\x00", kind{unreadable, "a program", ".bin"}},
	} {
		if bytes.HasPrefix(head[min(format.at, len(head)):], []byte(format.signature)) {
			return format.kind, true
		}
	}
	// MP3 and AAC need no header, and begin with the sync bits of their first frame.
	if len(head) < 2 || head[0] != 0xff || head[1]&0xe0 != 0xe0 {
		return kind{}, false
	}
	if head[1]&0x06 == 0 {
		return kind{aRecording, film, ".aac"}, true
	}
	return kind{aRecording, film, ".mp3"}, true
}

func extensionAmong(claimed, extensions, otherwise string) string {
	if extension := cmp.Or(extensionOf(claimed), "none"); strings.Contains(extensions+" ", extension+" ") {
		return extension
	}
	return otherwise
}
