package document_test

import (
	"bytes"
	"testing"

	"github.com/oa/oa/internal/document"
	"github.com/oa/oa/internal/document/doctest"
)

func TestAFileIsToldByItsContent(t *testing.T) {
	pdf, docx := string(doctest.PDF(doctest.Page{})), string(doctest.DOCX("<w:p/>", nil))
	packaged := func(name string) string {
		return string(doctest.Zip(map[string]string{"[Content_Types].xml": "", name: ""}))
	}
	for content, want := range map[string]document.Kind{
		pdf:                             document.PDF,
		"HTTP/1.1 200 OK\r\n\r\n" + pdf: document.PDF,
		`const magic = "%PDF-1.4"`:      document.Other,
		"":                              document.Other,
		"BMW sales are up":              document.Other,
		"\x89PNG\r\n\x1a\n\x00":         document.Picture,
		docx:                            document.DOCX,
		docx[:len(docx)/2]:              document.BrokenOffice,
		packaged("xl/workbook.xml"):     document.Workbook,
		packaged("ppt/slides/1.xml"):    document.Slides,

		string(doctest.Zip(map[string]string{"word/list.txt": ""})): document.Other,
		string(doctest.Compound("EncryptedPackage")):                document.Locked,
		string(doctest.Compound("WordDocument")):                    document.OldWord,
	} {
		if got := document.KindOf(bytes.NewReader([]byte(content))); got != want {
			t.Errorf("%.40q is %q, want %q", content, got, want)
		}
	}
}
