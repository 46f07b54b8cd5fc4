package intent

import (
	"strings"
	"testing"
)

func TestAnswer(t *testing.T) {
	for want, texts := range map[Verdict][]string{
		Yes:    {"yes", "Yes, please.", "Yeah, go ahead.", "Approve.", "YES! Yes!", "Okay, yes.", "Ja, bitte.", "Sí.", "Oui.", "Да.", "はい。"},
		No:     {"No.", "Don't.", "Don’t do it!", "Cancel.", "Deny.", "No, thank you.", "No, stop.", "No?", "Do not.", "Nein.", "Нет.", "不是。"},
		Always: {"Always.", "Yes, always.", "Always allow that."},
		Unclear: {"", ".", "Yes, but only the first.", "Yes, but...", "Yes...", "Yes, no.", "No, yes.", "Yes?", "¿Sí?", "Okay.", "Sure.", "Uh-huh.",
			"Yesterday.", "I guess.", "Thank you.", "Please.", "Not yes.", "Do it later.", "Always?", "Not always.", "All ways.", "Hi.", "[Yes]", "Yes—",
			"Go.", "Do.", "No problem.", "Should I do this?", "Stop.", "Yes, stop.", "Yes, wait.", "Yeah, yeah, sure, right."},
	} {
		for _, text := range texts {
			if got := Answer(text); got != want {
				t.Errorf("%q is %v, want %v", text, got, want)
			}
		}
	}
}

func TestNoConsentSurvivesAnotherWord(t *testing.T) {
	for yes := range strings.SplitSeq(string(yeses+", "+alwayses), ", ") {
		if got := Answer(yes); got != Yes && got != Always {
			t.Errorf("%q is %v", yes, got)
		}
		for other := range strings.SplitSeq(string(noes)+", but, if, not, maybe, wait, later", ", ") {
			for _, text := range []string{yes + ", " + other, other + " " + yes} {
				if got := Answer(text); got == Yes || got == Always {
					t.Errorf("%q is %v", text, got)
				}
			}
		}
	}
}
