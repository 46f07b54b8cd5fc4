package pdf

import (
	"strings"
	"testing"
)

func TestPagesAreChosenAsPeopleWriteThem(t *testing.T) {
	for text, want := range map[string]string{
		"": "1-20", "all": "1-20", "All pages": "1-20", "3": "3", "2-5": "2-5", "2 – 5": "2-5", "2..5": "2-5", "2:5": "2-5", "pages 2 to 5": "2-5",
		"p. 4": "4", "p4": "4", "pp. 2-3": "2-3", "1, 3 and 7": "1,3,7", "7;1 3": "1,3,7", "[1,2,3]": "1-3", "18-": "18-20", "18+": "18-20", "-3": "1-3",
		"from 18 onwards": "18-20", "4 to the end": "4-20", "last": "20", "-1": "20", "last 2 pages": "19-20", "first 3": "1-3", "first page": "1",
		"15-99": "15-20", "0-2": "1-2", "1-5,3-8": "1-8", "last 99": "1-20",
		"21": "no page 21; the last is 20", "0": "the first is 1", "5-2": "write 2-5", "intro": "write it as", "1-2-3": "write it as", "30-": "no page 30",
	} {
		selection, err := Select(text, 20)
		if err == nil && selection.String() != want || err != nil && (len(want) < 8 || !strings.Contains(err.Error(), want)) {
			t.Errorf("%q gives %v, %v; want %s", text, selection, err, want)
		}
	}
}
