package documents

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/oa/oa/agent/toolbox/files"
	"github.com/oa/oa/internal/document"
	"github.com/oa/oa/internal/document/doctest"
	"github.com/oa/oa/internal/document/pdf"
	"github.com/oa/oa/internal/feature"
)

func page(lines ...string) doctest.Page {
	return doctest.Page{Content: doctest.Lines(72, 72, lines...)}
}

var letter = []string{
	"The harbour committee has agreed to build the new wall.",
	"Work will begin in spring, when the weather allows it.",
	"Residents may see the drawings at the town hall.",
}

func TestF19EveryWordOfALongPDFIsInReachAtAnyLimit(t *testing.T) {
	d := newDesk(t, "pdftotext")
	var pages []doctest.Page
	var want []string
	for i, count := range []int{3, 30, 2, 2, 2, 12} {
		var lines []string
		for j := range count {
			lines = append(lines, fmt.Sprintf("Entry %d.%d is about the price of rope.", i+1, j))
		}
		pages, want = append(pages, page(lines...)), append(want, lines...)
	}
	d.put("long.pdf", doctest.PDF(pages...))
	for _, d.env.Limit = range []int{400, 1000} {
		var words []string
		for next := (PDFData{NextPages: "all"}); next.NextPages != ""; {
			result := d.read(textTool, "long.pdf", "pages", next.NextPages, "offset", strconv.Itoa(next.NextOffset))
			next = result.Data.(PDFData)
			for _, p := range next.Pages {
				words = append(words, strings.Fields(p.Text)...)
			}
			if next.NextPages != "" {
				d.holds(result.Output, fmt.Sprintf("call pdf_to_text with pages=%q", next.NextPages))
			}
		}
		if got := strings.Join(words, " "); got != strings.Join(want, " ") {
			t.Errorf("at %d bytes: %s", d.env.Limit, got)
		}
	}
	var parts []string
	for next := (files.ReadData{NextOffset: 1}); next.NextOffset > 0; parts = append(parts, next.Content) {
		next = d.read("file_read", "long.pdf", "offset", strconv.Itoa(next.NextOffset)).Data.(files.ReadData)
	}
	text := strings.Join(parts, "")
	if whole, err := d.service.Text(t.Context(), d.caller, "long.pdf", doctest.PDF(pages...)); text != whole {
		t.Errorf("file_read gave:\n%s\nand Text %v:\n%s", text, err, whole)
	}
	d.holds(text, want...)
}

func TestOnlyThePagesAskedForAreConverted(t *testing.T) {
	d := newDesk(t, "pdftotext")
	pages := make([]doctest.Page, 300)
	for i := range pages {
		pages[i] = page(fmt.Sprintf("This is sheet %d of the yearly report of the harbour.", i+1))
	}
	d.put("report.pdf", doctest.PDF(pages...))
	d.holds(d.read(textTool, "report.pdf", "pages", "7, last").Output, "[Page 7 of 300]\nThis is sheet 7 ", "[Page 300 of 300]\nThis is sheet 300 ")
	if data := d.read(textTool, "report.pdf", "start_page", "4", "end_page", "5").Data.(PDFData); len(data.Pages) != 2 || data.Pages[0].Number != 4 || data.NextPages != "" {
		t.Errorf("%+v", data)
	}
	d.refuses("the last is 300", textTool, "report.pdf", "page", "301")
	d.refuses("leave offset out", textTool, "report.pdf", "offset", "900")
	if text, whole, err := d.service.Head(t.Context(), bytes.NewReader(doctest.PDF(pages...)), 0, 200); err != nil || whole || len(text) > 400 {
		t.Errorf("a head of %d bytes, %v, %v", len(text), whole, err)
	}
}

func TestTurnedPagesLigaturesAndFilledFieldsRead(t *testing.T) {
	d := newDesk(t, "pdftotext")
	content := doctest.Lines(72, 72, `The \256rst \257oor of the house is let.`, "It has two rooms.") + doctest.Lines(72, 150, "Tenant") + doctest.Lines(72, 170, "Rent") + doctest.Lines(202, 170, "950")
	for _, turn := range []int{0, 90, 180, 270} {
		d.put("form.pdf", doctest.PDF(doctest.Page{Content: content, Extra: fmt.Sprint("/Rotate ", turn)}))
		d.holds(d.read(textTool, "form.pdf").Output, "The first floor of the house is let.\nIt has two rooms.", "Tenant", "Rent | 950")
	}
	d.put("form.pdf", doctest.PDF(doctest.Page{Content: content, Filled: "Ann Lee"}))
	d.holds(d.read(textTool, "form.pdf").Output, "| Tenant | Ann Lee |\n| Rent | 950 |")
}

func TestAScanIsReadWhicheverWayItLies(t *testing.T) {
	for name, matrix := range map[string]string{
		"level": "", "skewed": "0.995 0.1 -0.1 0.995 0 0 cm", "left": "0 1 -1 0 0 0 cm", "right and skewed": "0.05 -1 1 0.05 0 0 cm", "upside down": "-1 0 0 -1 0 0 cm",
	} {
		t.Run(name, func(t *testing.T) {
			d := newDesk(t, "pdftotext", "tesseract")
			d.put("scan.pdf", doctest.PDF(doctest.Scanned(matrix, letter...)))
			d.holds(d.read(textTool, "scan.pdf").Output, append([]string{"[Page 1 of 1, read by OCR]"}, letter...)...)
		})
	}
}

func TestAScannedTableKeepsItsRowsAndLoneDigits(t *testing.T) {
	d := newDesk(t, "pdftotext", "tesseract")
	d.put("scan.pdf", doctest.PDF(doctest.Scanned("", "Item\tCount\tPrice", "Rope\t2\t19.50", "Anchor\t\t120.00", "Paint\t7\t33.20", "Chain\t4\t68.75")))
	d.holds(d.read(ocrTool, "scan.pdf").Output, "| Item | Count | Price |\n| Rope | 2 | 19.50 |\n| Anchor | | 120.00 |\n| Paint | 7 | 33.20 |\n| Chain | 4 | 68.75 |")
}

func TestOCRIsUsedOnlyWhereAPagesOwnTextIsNoGood(t *testing.T) {
	d := newDesk(t, "pdftotext", "tesseract")
	stamped := doctest.Scanned("1.3 0 0 1.3 0 0 cm", append(letter, make([]string, 9)...)...)
	stamped.Content += doctest.Lines(72, 760, "Received 4 March by the clerk of the county court, case 24-1093")
	garbled := page(letter...)
	garbled.Content = strings.ReplaceAll(garbled.Content, "/F1", "/F2")
	d.put("mixed.pdf", doctest.PDF(page(letter...), stamped, garbled, page(), page("Part Two")))
	d.holds(d.read("file_read", "mixed.pdf").Output, "[Page 1 of 5]\n"+letter[0], "[Page 2 of 5, read by OCR]\n"+letter[0], "case 24-1093",
		"[Page 3 of 5, read by OCR]\n"+letter[0], "[Page 4 of 5, no text]", "[Page 5 of 5]\nPart Two")
	if kept := len(d.service.recent.pages); kept != 2 {
		t.Errorf("%d pages took OCR", kept)
	}
	d.holds(d.read(ocrTool, "mixed.pdf", "pages", "1").Output, "[Page 1 of 5, read by OCR]\n"+letter[0])
}

func TestAMissingProgramAsksForItsSetUp(t *testing.T) {
	d := newDesk(t, "pdftotext")
	if _, err := os.Stat("/opt/homebrew/bin"); err == nil {
		t.Skip("Homebrew's programs are found whatever PATH says")
	}
	bin := t.TempDir()
	d.caller.Environ = append(d.caller.Environ, "PATH="+bin)
	d.put("scan.pdf", doctest.PDF(page(letter...), doctest.Scanned("", letter...)))
	asks := func(job string) {
		_, err := d.call(textTool, "scan.pdf", "pages", "2")
		if need, ok := errors.AsType[*feature.NeedsSetup](err); !ok || need.Job != job {
			t.Errorf("%v, want the set-up of %s", err, job)
		}
	}
	asks(popplerJob)
	for _, name := range pdf.Programs {
		path, _ := exec.LookPath(name)
		d.must(os.Symlink(path, filepath.Join(bin, filepath.Base(path))))
	}
	asks(ocrJob)
	d.holds(d.read(textTool, "scan.pdf").Output, letter[0], "[Page 2 of 2, not read:", "oa setup documents")
	// Text that is drawn as shapes, with a page's number.
	d.put("shapes.pdf", doctest.PDF(doctest.Page{Content: "72 400 300 100 re f " + doctest.Lines(300, 760, "7")}))
	d.holds(d.read(textTool, "shapes.pdf").Output, "its picture is not read", "oa setup documents", "\n7")
}

func TestBadFilesAreRefusedWithTheirCause(t *testing.T) {
	d := newDesk(t, "pdftotext")
	sound := doctest.PDF(page(letter...))
	docx := doctest.DOCX("<w:p/>", nil)
	for i, c := range []struct {
		content []byte
		want    string
	}{
		{doctest.Encrypted("secret", page(letter...)), "encrypted with a password"},
		{doctest.Compound("EncryptedPackage"), "encrypted with a password"},
		{doctest.Compound("WordDocument"), "save it as DOCX or PDF"},
		{sound[:len(sound)*2/3], "its end is missing"},
		{[]byte("%PDF-1.7\nnothing\nstartxref\n9\n%%EOF\n"), "damaged"},
		{doctest.PDF(doctest.Page{Content: "}}} \x01garbage"}), "damaged"},
		{docx[:len(docx)-30], "damaged"},
		{doctest.Zip(map[string]string{"[Content_Types].xml": "", "xl/workbook.xml": ""}), "read_structured_file"},
		{[]byte("\x89PNG\r\n\x1a\n\x00"), "image_read"},
	} {
		name := fmt.Sprint("file", i)
		d.put(name, c.content)
		d.refuses(c.want, textTool, name)
		d.refuses(c.want, "file_read", name)
	}
	d.put("empty.pdf", nil)
	d.refuses("it is empty", textTool, "empty.pdf")
	d.put("login.pdf", []byte("<html>Please sign in"))
	d.refuses("read it with file_read", ocrTool, "login.pdf")
	d.put("huge.pdf", sound)
	d.must(os.Truncate(filepath.Join(d.env.Dir, "huge.pdf"), document.MaxSize+1))
	d.refuses("too large", "file_read", "huge.pdf")

	d.put("owner.pdf", doctest.Encrypted("", page(letter...)))
	d.holds(d.read(textTool, "owner.pdf").Output, letter...)
	d.put("partly.pdf", doctest.PDF(doctest.Page{Content: "}}} \x01garbage"}, page(letter...)))
	d.holds(d.read(textTool, "partly.pdf").Output, "[Page 1 of 2, not read: it is damaged", "[Page 2 of 2]\n"+letter[0])
}

func TestAHugeSheetIsDrawnWithinTheLimitOnPixels(t *testing.T) {
	d := newDesk(t, "pdftotext")
	sheet := doctest.PDF(doctest.Page{Scan: image.NewGray(image.Rect(0, 0, 1, 1))})
	d.put("poster.pdf", bytes.Replace(sheet, []byte("612 792"), []byte("9999 9999"), 1))
	d.holds(d.read(textTool, "poster.pdf").Output, "[Page 1 of 1, no text]")
}

func TestADocumentIsReadByContentAndNeverEditedAsText(t *testing.T) {
	d := newDesk(t)
	for name, content := range map[string][]byte{"notes.txt": doctest.DOCX("<w:p><w:r><w:t>Rope</w:t></w:r></w:p>", nil), "a.pdf": doctest.PDF(page("Rope"))} {
		d.put(name, content)
		d.refuses("would wreck", "file_edit", name, "old_string", "Rope", "new_string", "Chain")
		for range 2 {
			d.refuses("would wreck", "file_write", name, "content", "Chain")
		}
		if now, _ := os.ReadFile(filepath.Join(d.env.Dir, name)); !bytes.Equal(now, content) {
			t.Errorf("%s has changed", name)
		}
	}
	d.holds(d.read("file_read", "notes.txt").Output, "Rope")
	d.refuses("would not open", "file_write", "new.docx", "content", "Dear Ann")
	d.refuses("structured_file", "file_write", "new.xlsx", "content", "a,b")
}

func TestPagesAfterARunOfBadOnesAreInReach(t *testing.T) {
	d := newDesk(t, "pdftotext")
	bad := doctest.Page{Content: "}}} \x01garbage"}
	d.put("partly.pdf", doctest.PDF(bad, bad, bad, page(letter...)))
	for _, name := range []string{textTool, "file_read"} {
		d.refuses(`call pdf_to_text with pages="4"`, name, "partly.pdf")
	}
}

func TestACharacterWithNoLetterLeavesAMark(t *testing.T) {
	d := newDesk(t, "pdftotext")
	d.put("odd.pdf", doctest.PDF(doctest.Page{Content: doctest.Lines(72, 72, letter...) + "BT /F2 10 Tf 72 600 Td (1#2 3$4) Tj ET"}))
	d.holds(d.read(textTool, "odd.pdf").Output, "[Page 1 of 1, \ufffd is a character that ocr_pdf may read]", "1\ufffd2 374")
}

func TestATableKeepsItsEmptyColumnsOnTheNextPages(t *testing.T) {
	d := newDesk(t, "pdftotext")
	table := func(left, pitch float64, rows ...string) (p doctest.Page) {
		for i, row := range rows {
			for j, text := range strings.Split(row, ",") {
				p.Content += doctest.Lines(left+pitch*float64(j), 72+16*float64(i), text)
			}
		}
		return p
	}
	credits := []string{"02/03,Salary from the harbour,,900.00,1870.00", "02/04,Refund for the paint,,15.00,1885.00"}
	d.put("bank.pdf", doctest.PDF(
		table(40, 125, "Date,Text,Debit,Credit,Balance", "02/01,Rope for the boat,10.00,,990.00", "02/02,Paint,20.00,,970.00"),
		table(40, 125, credits...), table(60, 125, credits...), table(40, 125, credits[0]),
		table(40, 160, "2023,Boats in the harbour,12.00", "2024,Boats in the harbour,14.00")))
	const want = "]\n| 02/03 | Salary from the harbour | | 900.00 | 1870.00 |"
	d.holds(d.read(textTool, "bank.pdf").Output, "Page 2 of 5"+want, "Page 3 of 5"+want, "Page 4 of 5"+want, "| 2023 | Boats in the harbour | 12.00 |\n")
	for _, number := range []string{"2", "3", "4"} {
		d.holds(d.read(textTool, "bank.pdf", "pages", number).Output, want)
	}
}

func TestAnAddressIsNoPath(t *testing.T) {
	d := newDesk(t)
	for _, name := range []string{textTool, ocrTool} {
		d.refuses("web_fetch", name, "http://127.0.0.1/a.pdf")
		d.refuses("web_fetch", name, " HTTPS://127.0.0.1/a.pdf")
		d.refuses(`the path "/a b.pdf"`, name, "file:///a%20b.pdf")
	}
}
