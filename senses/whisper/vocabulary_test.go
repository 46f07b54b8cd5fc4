package whisper

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func toyVocabulary(t *testing.T, c config) *vocabulary {
	t.Helper()
	dir := t.TempDir()
	text, added := toyTokens()
	write(t, dir, "vocab.json", marshal(t, text))
	write(t, dir, "added_tokens.json", marshal(t, added))
	v, err := readVocabulary(dir, c)
	if err != nil {
		t.Fatal(err)
	}
	return v
}

func TestEarlierMergesGoFirst(t *testing.T) {
	v := toyVocabulary(t, toy)
	if got, want := v.encode("abc xabc"), []int{v.ids[" abc"], ' ', 'x', 'a', v.ids["bc"]}; !slices.Equal(got, want) {
		t.Errorf("tokens = %v, want %v", got, want)
	}
}

func TestAnyTextComesBackFromItsTokens(t *testing.T) {
	v := toyVocabulary(t, toy)
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(strings.Fields(rapid.String().Draw(t, "text")+"<|endoftext|>"), " ")
		if got := v.text(v.encode(text)); got != " "+text {
			t.Errorf("%q comes back as %q", text, got)
		}
	})
}

func TestLanguageNames(t *testing.T) {
	many, english := toyVocabulary(t, toy), toyVocabulary(t, config{Vocabulary: 51864})
	for _, test := range []struct {
		v                 *vocabulary
		name, code, fault string
	}{
		{many, "Auto", "", ""},
		{many, "de_AT.UTF-8", "de", ""},
		{many, "German", "de", ""},
		{many, "cantonese", "yue", ""},
		{many, "germna", "", `did you mean "german"`},
		{many, "translate", "", "no language"},
		{many, "mandarin", "", "no language"},
		{english, "", "en", ""},
		{english, "de", "", "only English"},
	} {
		code, err := test.v.language(test.name)
		if code != test.code || (err == nil) != (test.fault == "") || err != nil && !strings.Contains(err.Error(), test.fault) {
			t.Errorf("%q gives %q, %v", test.name, code, err)
		}
	}
	if got := english.opening("en", ""); !slices.Equal(got, []int{english.start}) {
		t.Errorf("an English-only model opens with %v", got)
	}
}
