package secrets

import (
	"cmp"
	"encoding/json"
	"net/url"
	"slices"
	"strings"
)

// Placeholder stands where a secret was.
const Placeholder = "[redacted]"

// minLength keeps stand-in keys such as "ollama" or "EMPTY" from being hunted through all text.
const minLength = 8

// A Redactor takes known secrets out of text. A nil Redactor knows none. It is safe for concurrent use.
type Redactor struct{ values []string }

// NewRedactor returns a Redactor for values, as they are and as they look in JSON and in a URL.
func NewRedactor(values ...string) *Redactor {
	var forms []string
	for _, value := range values {
		if len(value) >= minLength {
			quoted, _ := json.Marshal(value) // A string always encodes.
			forms = append(forms, value, string(quoted[1:len(quoted)-1]), url.QueryEscape(value))
		}
	}
	slices.Sort(forms)
	return &Redactor{slices.Compact(forms)}
}

// Redact replaces each secret in text with Placeholder. Clean text costs one search per secret and no copy.
func (r *Redactor) Redact(text string) string {
	if r == nil {
		return text
	}
	// All places are found first: replacing one secret could hide part of another that overlaps it.
	type span struct{ start, end int }
	var spans []span
	for _, value := range r.values {
		for from := 0; ; from++ {
			at := strings.Index(text[from:], value)
			if at < 0 {
				break
			}
			from += at
			spans = append(spans, span{from, from + len(value)})
		}
	}
	if spans == nil {
		return text
	}
	slices.SortFunc(spans, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	var b strings.Builder
	done := 0
	for _, s := range spans {
		if s.start >= done {
			b.WriteString(text[done:s.start])
			b.WriteString(Placeholder)
		}
		done = max(done, s.end)
	}
	b.WriteString(text[done:])
	return b.String()
}
