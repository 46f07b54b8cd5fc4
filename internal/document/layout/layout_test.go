package layout

import (
	"fmt"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/oa/oa/internal/testkit/property"
)

func TestMain(m *testing.M) { property.Main(m) }

// A sheet collects words 10 high in the order in which they are drawn.
type sheet []Word

// put writes lines 12 apart. Letters are about 5 wide, and a space 2.5.
func (s *sheet) put(x, y float64, lines ...string) {
	for i, line := range lines {
		left, top := x, y+12*float64(i)
		for word := range strings.FieldsSeq(line) {
			width := 5*float64(len([]rune(word))) + float64(word[0]%3)/2
			*s = append(*s, Word{Text: word, Box: Box{left, top, left + width, top + 10}, Order: len(*s) + 1})
			left += width + 2.5
		}
	}
}

// reads holds for a page with its order of drawing and, as for a scan, without.
func (s *sheet) reads(t *testing.T, want string) {
	t.Helper()
	scanned := slices.Clone(*s)
	for i := range scanned {
		scanned[i].Order = 0
	}
	for name, words := range map[string][]Word{"drawn": slices.Clone(*s), "scanned": scanned} {
		if got := Text(words); got != want {
			t.Errorf("%s:\n%s\nwant:\n%s", name, got, want)
		}
	}
}

func TestColumnsFollowEachOtherBetweenHeadAndFoot(t *testing.T) {
	var s sheet
	s.put(0, 0, "Harbour News")
	s.put(330, 0, "Spring")
	s.put(0, 40, "The council met in the old hall to con-", "sider a wall for the harbour, which its", "members think would keep out the well-", "known floods of the winter and so pro-")
	s.put(200, 40, "tect the houses of the lower town for a", "hundred years or more, if it were built", "of stone and looked after by the people", "who live there.")
	s.put(0, 120, "7")
	s.reads(t, "Harbour News | Spring\n\nThe council met in the old hall to consider a wall for the harbour, which its members think would keep out the "+
		"well-known floods of the winter and so protect the houses of the lower town for a hundred years or more, if it were built "+
		"of stone and looked after by the people who live there.\n\n7")
}

func TestATableKeepsItsRowsAndItsEmptyCells(t *testing.T) {
	rows := [][]string{
		{"Date", "Text", "Debit", "Credit"},
		{"3 Jan", "Fees for the mooring and\nwinter storage", "120.00", ""},
		{"9 Jan", "Salary", "", "2,400.00"},
		{"11 Jan", "Paint", "31.50", ""},
	}
	const want = "| Date | Text | Debit | Credit |\n| 3 Jan | Fees for the mooring and winter storage | 120.00 | |\n| 9 Jan | Salary | | 2,400.00 |\n| 11 Jan | Paint | 31.50 | |"
	xs, ys := []float64{0, 50, 190, 240}, []float64{0, 16, 44, 60}
	var byRow, byColumn sheet
	for i := range 16 {
		byRow.put(xs[i%4], ys[i/4], strings.Split(rows[i/4][i%4], "\n")...)
		byColumn.put(xs[i/4], ys[i%4], strings.Split(rows[i%4][i/4], "\n")...)
	}
	byRow.reads(t, want)
	byColumn.reads(t, want)
}

func TestCellsOfProseAreNotTakenForColumns(t *testing.T) {
	var s sheet
	var want []string
	for i, name := range []string{"Tenant", "Owner", "Agent"} {
		s.put(0, 34*float64(i), name+" pays for all of the repairs", "that are needed in the year.")
		s.put(200, 34*float64(i), name+" may leave the house on", "notice of three months.")
		want = append(want, fmt.Sprintf("| %s pays for all of the repairs that are needed in the year. | %[1]s may leave the house on notice of three months. |", name))
	}
	s.reads(t, strings.Join(want, "\n"))
}

func TestAFormWhoseValuesAreDrawnLastKeepsThemWithTheirLabels(t *testing.T) {
	var s sheet
	s.put(0, 0, "Name", "Town", "Trade")
	s.put(100, 0, "Ann Lee", "Hull", "Pilot")
	s.reads(t, "| Name | Ann Lee |\n| Town | Hull |\n| Trade | Pilot |")
}

func TestAFootnoteMarkIsNoDigitAndAWatermarkNoWord(t *testing.T) {
	var s sheet
	s.put(0, 0, "It costs 120")
	end := s[len(s)-1].Right
	s.put(0, 12, "Pay it soon", "Or lose it")
	s = append(s, Word{Text: "3", Box: Box{end, -1, end + 3, 5}}, Word{Text: "DRAFT", Box: Box{5, -10, 150, 50}})
	s.reads(t, "It costs 120^3\nPay it soon\nOr lose it\n\nDRAFT")
}

func TestEntriesKeepTheirLinesAndLoseTheirDots(t *testing.T) {
	var s sheet
	dots := strings.Repeat(" .", 20)
	s.put(0, 0, "anchors"+dots+" 12", "buoys and lights"+dots[:22]+" 7", "cleats.................................9")
	s.reads(t, "anchors … 12\nbuoys and lights … 7\ncleats…9")
}

func TestWritingFromTheRight(t *testing.T) {
	var s sheet
	s.put(0, 0, "New York "+Logical("לש")+" "+Logical("םלוע")+" "+Logical("םולש"))
	s.reads(t, "שלום עולם של New York")
}

func TestNoWordIsLostOrRepeatedWhereverTheWordsLie(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var s sheet
		count := 0
		for range rapid.IntRange(1, 40).Draw(t, "lines") {
			var line []string
			for range rapid.IntRange(1, 7).Draw(t, "words") {
				count++
				line = append(line, fmt.Sprintf(rapid.SampledFrom([]string{"word<%d> ", "Word<%d> ", "<%d> "}).Draw(t, "form"), count))
			}
			s.put(float64(90*rapid.IntRange(0, 5).Draw(t, "x")), float64(6*rapid.IntRange(0, 20).Draw(t, "y")), strings.Join(line, ""))
		}
		text := Text(s)
		for n := 1; n <= count; n++ {
			if times := strings.Count(text, fmt.Sprintf("<%d>", n)); times != 1 {
				t.Fatalf("word %d is there %d times:\n%s", n, times, text)
			}
		}
	})
}

func TestAWordWithNoHeightIsKept(t *testing.T) {
	var s sheet
	s.put(0, 0, "Total due")
	s = append(s, Word{Text: "120.00", Box: Box{0, 30, 30, 30}})
	s.reads(t, "Total due\n\n120.00")
}

func TestALongLineOfCellsTakesLittleMemory(t *testing.T) {
	var s sheet
	for i := range 4000 {
		s.put(20*float64(i), 0, "A")
	}
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	text := Text(s)
	runtime.ReadMemStats(&after)
	if taken := (after.TotalAlloc - before.TotalAlloc) >> 20; taken > 100 || strings.Count(text, "A") != len(s) {
		t.Errorf("%d MiB for %d words", taken, strings.Count(text, "A"))
	}
}

func TestANumberStaysInItsPlaceAmidWordsOfTheOtherDirection(t *testing.T) {
	var s sheet
	s.put(0, 0, "The sign says "+Logical("םירפס")+" 125 "+Logical("םולש")+" in red")
	s.reads(t, "The sign says שלום 125 ספרים in red")
}

func TestANarrowTableBelowColumnsFollowsThemAll(t *testing.T) {
	var s sheet
	column := []string{"the council met in the old hall to talk", "of a wall for the harbour, which all its", "members think would keep out the big", "floods of the winter and so protect it."}
	s.put(0, 0, column...)
	s.put(200, 0, column...)
	for i, name := range []string{"Ann", "Bob", "Cy"} {
		s.put(0, 56+12*float64(i), name)
		s.put(60, 56+12*float64(i), "Paid")
	}
	prose := strings.Join(column, " ")
	if got := Text(s); got != prose+"\n\n"+prose+"\n\n| Ann | Paid |\n| Bob | Paid |\n| Cy | Paid |" {
		t.Error(got)
	}
}

func TestARaisedLetterIsAPower(t *testing.T) {
	var s sheet
	s.put(0, 0, "It takes 2")
	end := s[len(s)-1].Right
	s = append(s, Word{Text: "n", Box: Box{end, -1, end + 3, 5}})
	s.reads(t, "It takes 2^n")
}

func TestATableOfDaysAndAmountsIsNoTranscript(t *testing.T) {
	var s sheet
	var want []string
	for day := 1; day <= 20; day++ {
		s.put(0, 12*float64(day), strconv.Itoa(day))
		s.put(60, 12*float64(day), strconv.Itoa(100+7*day))
		want = append(want, fmt.Sprintf("| %d | %d |", day, 100+7*day))
	}
	s.reads(t, strings.Join(want, "\n"))
}

func TestAHyphenThatMeansSomethingStays(t *testing.T) {
	for _, c := range [][3]string{
		{"write to billing-", "team@example.com.", "write to billing-team@example.com."},
		{"see https://example.com/very-", "long", "see https://example.com/very-long"},
		{"open annual-", "report.pdf", "open annual-report.pdf"},
		{"the change is -", "50.00 euros", "the change is -50.00 euros"},
		{"a loss: −", "$5", "a loss: −$5"},
		{"read pages 10 -", "20 now", "read pages 10 - 20 now"},
		{"read pages 10-", "20 now", "read pages 10-20 now"},
		{"Rope -", "9.50", "Rope - 9.50"},
		{"please re-", "sign it", "please re-sign it"},
		{"please re-", "enter it", "please re-enter it"},
		{"please re-", "turn it.", "please return it."},
		{"in the form YYhh-", "mmss.sZ", "in the form YYhhmmss.sZ"},
		{"the commit-", "tee.", "the committee."},
	} {
		const opening, closing = "this line is long enough to be full, and so ", " and then the sentence goes on"
		var s sheet
		s.put(0, 0, opening+c[0], c[1]+closing)
		if p := newPage(s); p.join(c[0], c[1]) != c[2] {
			t.Errorf("%q", p.join(c[0], c[1]))
		}
		if got := Text(s); strings.ReplaceAll(got, "-\n", "-") != opening+c[2]+closing && startsLower(c[1]) {
			t.Error(got)
		}
	}
}

func TestATallCellIsOneRowWhereverItsNeighboursAreSet(t *testing.T) {
	for _, tall := range [][]string{
		{"Fees for the mooring", "and the storage of", "two boats"},
		{"Harbour Board", "North Quay", "Hull", "England"},
	} {
		for _, share := range []float64{0, 0.5, 1} {
			for tallColumn := range 2 {
				var s sheet
				var want []string
				y := 0.0
				for _, row := range [][]string{{"Key", "Text", "Sum"}, {"A1", "", "10.00"}, {"A2", "Paint", "20.00"}, {"A3", "Rope", "5.00"}, {"A4", "", "30.00"}} {
					extra := 0.0
					if row[1] == "" {
						row[1], extra = strings.Join(tall, "\n"), 12*float64(len(tall)-1)
					}
					row[1], row[tallColumn] = row[tallColumn], row[1]
					for i, text := range row {
						lines := strings.Split(text, "\n")
						s.put(140*float64(i), y+share*(extra-12*float64(len(lines)-1)), lines...)
					}
					y, want = y+extra+18, append(want, "| "+strings.ReplaceAll(strings.Join(row, " | "), "\n", " ")+" |")
				}
				if got := Text(s); got != strings.Join(want, "\n") {
					t.Errorf("set at %v:\n%s", share, got)
				}
			}
		}
	}
}

func TestASectionsTitleStaysARowOfItsOwn(t *testing.T) {
	var s sheet
	for i, row := range [][]string{{"Item", "Qty", "Sum"}, {"Paint", "1", "20.00"}, {"Goods for the deck"}, {"Rope", "2", "9.50"}, {"Tar", "3", "4.00"}} {
		for j, text := range row {
			s.put(120*float64(j), 12*float64(i), text)
		}
	}
	s.reads(t, "| Item | Qty | Sum |\n| Paint | 1 | 20.00 |\n| Goods for the deck | | |\n| Rope | 2 | 9.50 |\n| Tar | 3 | 4.00 |")
}
