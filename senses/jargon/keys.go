package jargon

import (
	"strings"
	"unicode"
)

// looksLikeKey reports whether a word may be a secret or a hash: it has an issuer's prefix, or a long run that does not fall into words.
func looksLikeKey(word string) bool {
	if len(word) < 12 {
		return false
	}
	for _, prefix := range [...]string{"sk-", "sk_live", "sk_test", "pk_live", "rk_live", "ghp_", "gho_", "ghs_", "ghu_", "github_pat_", "glpat-", "xoxb", "xoxp", "AKIA", "ASIA", "AIza", "eyJ"} {
		if strings.HasPrefix(word, prefix) {
			return true
		}
	}
	for run := range strings.FieldsFuncSeq(word, func(r rune) bool { return r > unicode.MaxASCII || !isWordRune(r) }) {
		if len(run) < 12 {
			continue
		}
		all, odd := parts(run), 0
		for _, part := range all {
			if len(part) > 24 {
				return true
			}
			if classOf(plain(part)) == 0 && (len(part) <= 2 || !strings.ContainsAny(part, "aeiouyAEIOUY")) || isDigit(part[0]) || len(part) == 1 {
				odd++
			}
		}
		if odd >= 4 && 2*odd >= len(all) {
			return true
		}
	}
	return false
}
