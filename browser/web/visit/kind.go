package visit

import (
	"bytes"
	"mime"
	"net/http"
	"strings"
)

// A Kind is what a body holds.
type Kind int

// The kinds.
const (
	Binary Kind = iota
	Text
	HTML
	// Document is a PDF, or an archive that may be a Word file.
	Document
)

// KindOf goes by a body's first bytes, and by its declared type only to tell a page from other text.
func KindOf(contentType string, data []byte) Kind {
	head := data[:min(len(data), sniffBytes)]
	declared, _, _ := mime.ParseMediaType(contentType)
	sniffed := http.DetectContentType(head)
	switch {
	case bytes.HasPrefix(bytes.TrimLeft(head, "\ufeff\x00 \t\r\n"), []byte("%PDF-")), sniffed == "application/zip",
		declared == "application/pdf" && bytes.Contains(head, []byte("%PDF-")):
		return Document
	case isBinary(sniffed, head):
		return Binary
	case strings.Contains(declared, "html"):
		return HTML
	case declared == "text/plain", strings.Contains(declared, "json"), strings.Contains(declared, "xml"), declared == "text/markdown":
		return Text
	case strings.HasPrefix(sniffed, "text/html"):
		return HTML
	}
	return Text
}

// isBinary allows text a stray control character, and a beginning such as "BM" that a format has too.
func isBinary(sniffed string, head []byte) bool {
	if strings.HasPrefix(sniffed, "text/") || wideOrder(head) != "" {
		return false
	}
	odd := 0
	for _, b := range head {
		if b < ' ' && !strings.ContainsRune("\t\n\r\f\x1b", rune(b)) {
			odd++
		}
	}
	return odd*50 > len(head)
}

// Kind is what the reply holds.
func (r *Reply) Kind() Kind { return KindOf(r.Header.Get("Content-Type"), r.Data) }

// MediaType names what the reply holds, as its first bytes or else its server have it.
func (r *Reply) MediaType() string {
	sniffed := http.DetectContentType(r.Data)
	if declared, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type")); declared != "" && sniffed == "application/octet-stream" {
		return declared
	}
	return sniffed
}
