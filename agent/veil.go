package agent

import (
	"net/url"
	"strings"
)

// A veil redacts text that arrives in pieces. It holds back an ending that may
// be the start of a secret, and lets all else through at once.
type veil struct {
	redact  func(string) string
	secrets []string
	held    string
}

func newVeil(site Site) veil {
	v := veil{redact: site.Redact}
	for _, secret := range site.Secrets {
		if secret != "" {
			v.secrets = append(v.secrets, secret, url.QueryEscape(secret))
		}
	}
	return v
}

// write takes the next piece and returns what is now safe to show.
func (v *veil) write(piece string) string {
	if piece == "" {
		return ""
	}
	text := v.held + piece
	cut := len(text)
	// A cut before one secret's start may fall inside another that overlaps it.
	for earlier := v.straddling(text, cut); earlier < cut; earlier = v.straddling(text, cut) {
		cut = earlier
	}
	v.held = text[cut:]
	return v.redact(text[:cut])
}

// straddling returns where the first secret starts that does or may reach past cut, or cut.
func (v *veil) straddling(text string, cut int) int {
	first := cut
	for _, secret := range v.secrets {
		for at := max(cut-len(secret)+1, 0); at < first; at++ {
			if rest := text[at:]; strings.HasPrefix(secret, rest[:min(len(rest), len(secret))]) {
				first = at
			}
		}
	}
	return first
}

// flush returns what was held back, once the text is whole.
func (v *veil) flush() string {
	rest := v.held
	v.held = ""
	return v.redact(rest)
}
