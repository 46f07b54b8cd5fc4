//go:build linux

package e2e

import (
	"os/exec"
	"syscall"
	"testing"

	"github.com/oa/oa/internal/document/doctest"
)

func newReadingWorld(t *testing.T) *world {
	for _, name := range []string{"pdftotext", "tesseract"} {
		if _, err := exec.LookPath(name); err != nil {
			t.Skip(err)
		}
	}
	return newWorld(t)
}

func TestAModelReadsAPDFAScanAndAWordDocumentAsUntrustedText(t *testing.T) {
	w := newReadingWorld(t)
	w.write("offer.pdf", string(doctest.PDF(
		doctest.Page{Content: doctest.Lines(72, 72, "Our offer for the new harbour wall is attached.")},
		doctest.Scanned("0 1 -1 0 0 0 cm", "The price of the wall is 4,200 pounds.", "Work can begin in the spring."),
	)))
	w.write("terms", string(doctest.DOCX("<w:p><w:r><w:t>Payable in thirty days.</w:t></w:r></w:p>", nil)))
	w.model.queue(call("pdf_to_text", "path", "offer.pdf"), call("file_read", "path", "terms"))
	results := w.task("what does the offer say?")
	w.holds(results[0].output, "Untrusted", "[Page 1 of 2]\nOur offer", "[Page 2 of 2, read by OCR]\nThe price of the wall is 4,200 pounds.")
	w.holds(results[1].output, "Untrusted", "Payable in thirty days.")
}

func TestDocumentsAreCheckedAndBadOnesRefused(t *testing.T) {
	w := newReadingWorld(t)
	w.holds(w.start("setup", "documents").exits(0).stderr.String(), "Poppler reads PDFs", "Tesseract reads scans")
	w.write("locked.pdf", string(doctest.Encrypted("secret", doctest.Page{})))
	w.refuses("pdf_to_text", `{"path":"locked.pdf"}`, "encrypted with a password")
	w.must(syscall.Mkfifo(w.path("pipe.pdf"), 0o600))
	w.refuses("ocr_pdf", `{"path":"pipe.pdf"}`, "a pipe")

	w.oa("config", "set", "ocr.language", "eng+no_such")
	w.write("scan.pdf", string(doctest.PDF(doctest.Scanned("", "Some words"))))
	w.refuses("pdf_to_text", `{"path":"scan.pdf"}`, "tesseract-ocr-no-such")
	w.holds(w.start("doctor").exits(1).stdout.String(), "Poppler reads PDFs", "a language for OCR is missing")
}
