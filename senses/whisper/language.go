package whisper

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"golang.org/x/text/language"
	"golang.org/x/text/language/display"

	"github.com/oa/oa/internal/suggest"
)

// language returns the model's code for a language given as "de", "de-AT" or "German", and "" for one that is to be detected.
func (v *vocabulary) language(name string) (string, error) {
	wanted := strings.ToLower(strings.TrimSpace(name))
	if i := strings.IndexAny(wanted, "-_"); i > 0 {
		wanted = wanted[:i]
	}
	detect := wanted == "" || wanted == "auto"
	switch _, known := v.languages[wanted]; {
	case v.languages == nil && (detect || wanted == "en" || wanted == "english"):
		return "en", nil
	case v.languages == nil:
		return "", fmt.Errorf("this Whisper model knows only English, not %q; choose a model whose name does not end in .en", name)
	case detect:
		return "", nil
	case known:
		return wanted, nil
	}
	names := v.languageNames()
	if code, ok := names[wanted]; ok {
		return code, nil
	}
	return "", fmt.Errorf("%q is no language that Whisper knows: give auto, a code such as de, or an English name such as German%s",
		name, suggest.Hint(wanted, slices.Sorted(maps.Keys(names))))
}

func (v *vocabulary) languageNames() map[string]string {
	// Whisper and Unicode differ on these.
	names := map[string]string{"mandarin": "zh", "norwegian": "no", "nb": "no", "tagalog": "tl", "bengali": "bn", "javanese": "jw", "jv": "jw"}
	for code := range v.languages {
		if name := display.English.Languages().Name(language.Raw.Make(code)); name != "" {
			names[strings.ToLower(name)] = code
		}
	}
	maps.DeleteFunc(names, func(_, code string) bool { return v.languages[code] == 0 })
	return names
}

// likeliestLanguage reads the logits that follow the start token.
func (v *vocabulary) likeliestLanguage(logits []float32) string {
	best := "en"
	for code, token := range v.languages {
		if logits[token] > logits[v.languages[best]] {
			best = code
		}
	}
	return best
}
