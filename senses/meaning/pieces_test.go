package meaning

import (
	"strings"
	"testing"
)

func TestTextIsCutAsBERTCutsIt(t *testing.T) {
	pieces := strings.Fields("[PAD] [UNK] [CLS] [SEP] cafe un ##do ##d ##o save as . $ 5 中")
	v, err := parseVocabulary(strings.Join(pieces, "\r\n"))
	if err != nil {
		t.Fatal(err)
	}
	for text, want := range map[string]string{
		"Café\u00a0UNDO": "cafe un ##do", "Save\u200b As..": "save as . .", "$5中中": "$ 5 中 中", "undox": "[UNK]",
		strings.Repeat("as ", 200): strings.TrimSpace(strings.Repeat("as ", mostPieces-2)),
	} {
		var got []string
		for _, id := range v.encode(text) {
			got = append(got, pieces[id])
		}
		if strings.Join(got, " ") != "[CLS] "+want+" [SEP]" {
			t.Errorf("%q gives %q", text, got)
		}
	}
}
