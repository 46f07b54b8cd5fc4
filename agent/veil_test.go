package agent

import (
	"slices"
	"testing"

	"github.com/oa/oa/internal/secrets"
)

func TestVeilAtAnySplitShowsWhatRedactWould(t *testing.T) {
	known := []string{"abababab", "ab cd ef gh", "ef gh ij kl"}
	site := Site{Redact: secrets.NewRedactor(known...).Redact, Secrets: known}
	for _, text := range []string{"x abababababa y", "ab cd ef gh ij kl.", "ab+cd+ef+gh", "ab cd ef g", "é ab cd ef ghab cd ef gh"} {
		for size := 1; size <= len(text); size++ {
			v, shown := newVeil(site), ""
			for piece := range slices.Chunk([]byte(text), size) {
				shown += v.write(string(piece))
			}
			if shown += v.flush(); shown != site.Redact(text) {
				t.Errorf("%q in pieces of %d shows %q", text, size, shown)
			}
		}
	}
	if v := newVeil(site); v.write("plain words") != "plain words" {
		t.Error("plain text was held back")
	}
}
