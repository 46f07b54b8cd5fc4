package documents

import (
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/text/unicode/norm"
)

// corpus returns a desk with a file of the documents set.
func corpus(t *testing.T, name string, programs ...string) *desk {
	d := newDesk(t, programs...)
	d.put(name, []byte(corpusFile(d, name)))
	return d
}

func corpusFile(d *desk, name string) string {
	if os.Getenv("OA_CORPUS") == "" {
		d.Skip("OA_CORPUS is not set")
	}
	content, err := os.ReadFile(filepath.Join(os.Getenv("OA_CORPUS"), "documents", name))
	d.must(err)
	return string(content)
}

// inOrder returns the share of the reference's words that the text has in the same order.
func inOrder(reference, text string) float64 {
	words := func(s string) []string {
		return regexp.MustCompile(`\w+`).FindAllString(strings.ToLower(norm.NFKC.String(s)), -1)
	}
	want, got := words(reference), words(text)
	longest := make([]int, len(got)+1)
	for _, w := range want {
		diagonal := 0
		for j, g := range got {
			best := max(longest[j], longest[j+1])
			if w == g {
				best = diagonal + 1
			}
			diagonal, longest[j+1] = longest[j+1], best
		}
	}
	return float64(longest[len(got)]) / float64(len(want))
}

func TestCorpusWordDocuments(t *testing.T) {
	for name, want := range map[string]string{
		"tables.docx":      "Above\n\n| Top left | Top right |\n|---|---|\n| Bottom left | Bottom right |\n\nBelow\n",
		"footnotes.docx":   "Ouch[^1].[^2]\n\n[^1]: A tachyon walks into a bar.\n[^2]: Fin.\n",
		"simple-list.docx": "- Apple\n- Banana\n",
		"text-box.docx":    "Datum plane\n",
	} {
		t.Run(name, func(t *testing.T) {
			if got := corpus(t, name).read("file_read", name).Output; got != want {
				t.Errorf("%q, want %q", got, want)
			}
		})
	}
}

func TestCorpusTranscript(t *testing.T) {
	d := corpus(t, "scotus-transcript-p1.pdf", "pdftotext")
	text := d.read(textTool, "scotus-transcript-p1.pdf").Data.(PDFData).Pages[0].Text
	if reference := corpusFile(d, "scotus-transcript-p1.txt"); strings.Join(strings.Fields(text), " ") != strings.Join(strings.Fields(reference), " ") {
		t.Errorf("got:\n%s", text)
	}
}

func TestCorpusColumns(t *testing.T) {
	d := corpus(t, "multicolumn.pdf", "pdftotext")
	d.holds(d.read(textTool, "multicolumn.pdf").Output, "Two-Column Document", "Abstract", "two columns filled with Lorem Ipsum text.", "consectetuer adipiscing elit",
		"Donec nonummy pellentesque ante.", "Quisque ullamcorper", "Nam feugiat\n\n1\n\n[Page 2 of 3]\nlacus vel est.", "faucibus orci luctus et ultrices",
		"| Country | Population (millions) | Area (km^2) | Capital | Official Language |", "| Belgium | 11.5 | 30,689 | Brussels | Dutch, French, German |")
}

func TestCorpusGoogleDoc(t *testing.T) {
	d := corpus(t, "google-doc-document.pdf", "pdftotext")
	d.holds(d.read(textTool, "google-doc-document.pdf").Output, "Example document", "Readability counts.\nSpecial cases",
		"| Capital | Jakarta | Berlin | Vienna | Paris | Vatican City |", "| Population | 273.879.750^1 | 83,190,556^2 | 8,935,112^3 | 67,413,000 | 453 |", "^1 2021 estimate")
}

// A row adds up to its total only if every number is in its cell.
func TestCorpusWideTableAddsUp(t *testing.T) {
	const name = "nics-background-checks-2015-11.pdf"
	d := corpus(t, name, "pdftotext")
	text := d.read(textTool, name).Output
	d.holds(text, "NICS Firearm Background Checks", "| State / Territory | Permit | Handgun | Long Gun | *Other | **Multiple | Admin |", "| Alabama |", "| Totals | 804,006 |")
	rows := regexp.MustCompile(`(?m)^\| [A-Z][\w ]+ \|((?:[\d, ]+\|){24})$`).FindAllStringSubmatch(text, -1)
	if len(rows) != 56 {
		t.Errorf("%d rows of 24 numbers", len(rows))
	}
	for _, row := range rows {
		sum, last := 0, 0
		for cell := range strings.SplitSeq(strings.NewReplacer(",", "", " ", "").Replace(strings.TrimSuffix(row[1], "|")), "|") {
			last, _ = strconv.Atoi(cell)
			sum += last
		}
		if sum != 2*last {
			t.Errorf("%s does not add up", row[0])
		}
	}
}

func TestCorpusBrochureScan(t *testing.T) {
	d := corpus(t, "linn.pdf", "pdftotext", "tesseract")
	text := d.read(textTool, "linn.pdf").Output
	d.holds(text, "read by OCR", "32 Track MIDI Sequence Recorder", "Recording a Sequence", "Editing", "within a sequence, simply use LOCATE",
		"Creating a Song", "Composition Without Compromise", "Additional Features", "Tarzana, CA 91356")
	share := inOrder(corpusFile(d, "linn.txt"), text)
	if t.Logf("%.1f%% of the words, in order", 100*share); share < 0.94 {
		t.Errorf("too few:\n%s", text)
	}
}

func TestCorpusBookScan(t *testing.T) {
	d := corpus(t, "c02-22.pdf", "pdftotext", "tesseract")
	d.holds(d.read(textTool, "c02-22.pdf").Output, "read by OCR", "went tip-toeing along a path amongst the trees back towards the end of the",
		"I fell over a", "He listened some more", "it was minutes and minutes", "place on my ankle that got to itching", "right between my shoulders", "if you are anywheres")
}
