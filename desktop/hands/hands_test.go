package hands

import (
	"testing"

	"github.com/oa/oa/desktop/atspi"
	"github.com/oa/oa/desktop/scene"
)

func TestAnEntryIsNeverTakenForOneLikeIt(t *testing.T) {
	for _, c := range []struct {
		shown, wanted string
		via           scene.Source
		same          bool
	}{
		{"A+", "A-", scene.Accessibility, false}, {"C", "C++", scene.Accessibility, false}, {"1.5", "15", scene.OCR, false},
		{"Austria", "Australia", scene.OCR, false}, {"Iran", "Iraq", scene.OCR, false},
		{"ltaly", "Italy", scene.OCR, true}, {"Norway", " norway", scene.Accessibility, true},
	} {
		item := &scene.Item{Via: c.via}
		item.Name = c.shown
		if found := entryNamed([]*scene.Item{item}, c.wanted) != nil; found != c.same {
			t.Errorf("%+v", c)
		}
	}
}

func TestAFieldMayLayATextOutButNotChangeIt(t *testing.T) {
	for _, c := range []struct {
		typed string
		holds atspi.Content
		taken bool
	}{
		{"5", atspi.Content{Before: "5.00"}, true}, {"5551234", atspi.Content{Before: "(555) 12-34"}, true},
		{"oslo", atspi.Content{Before: "OSLO"}, true}, {"exa", atspi.Content{Before: "exa", After: "mple.org"}, true},
		{"-1.5", atspi.Content{Before: "15"}, false}, {"12", atspi.Content{Before: "112"}, false},
		{"Annabel", atspi.Content{Before: "Anna"}, false}, {"new", atspi.Content{Before: "new", After: "old"}, false},
	} {
		if reworded(c.typed, atspi.Content{Before: "old", Length: 3}, c.holds, true) != c.taken {
			t.Errorf("%+v", c)
		}
	}
}

func TestOCRContradictsOnlyWhatItCanJudge(t *testing.T) {
	for _, c := range []struct {
		seen, typed string
		differs     bool
	}{
		{"125", "12.5", true}, {"1200", "12,000", true}, {"Anna", "Annabel", true},
		{"12,5|", "12.5", false}, {"4O", "40", false}, {"Marla Lund", "Maria Lund", false}, {"at overflows", "a long text that overflows", false}, {"Rin", "東京", false},
	} {
		if contradicts(c.seen, c.typed) != c.differs {
			t.Errorf("%+v", c)
		}
	}
}
