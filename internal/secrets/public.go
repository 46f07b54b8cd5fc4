package secrets

import (
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
)

// Redacting a value that is no secret damages every file that the model reads
// with that text in it. These tests spare such values.

// describesSecret tells a setting about a secret, such as where it lies, from the secret itself.
func describesSecret(name string) bool {
	switch name[strings.LastIndexByte(name, '_')+1:] {
	case "FILE", "PATH", "DIR", "NAME", "TYPE", "METHOD", "MODE", "USER", "USERNAME", "HOST", "DOMAIN", "PROVIDER",
		"HEADER", "FIELD", "PREFIX", "ALGORITHM", "SCOPE", "SCOPES", "ISSUER", "AUDIENCE", "BACKEND", "REGION":
		return true
	}
	return false
}

// isCommonWord spares a password like "postgres".
func isCommonWord(value string) bool {
	return len(value) < 12 && !strings.ContainsFunc(value, func(r rune) bool { return r < 'a' || r > 'z' })
}

// isPublic reports whether the value of a variable with a secret's name is a plain URL, a path or an identifier.
func isPublic(name, value string) bool {
	named := func(parts ...string) bool {
		return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(name, part) })
	}
	if u, err := url.Parse(value); err == nil && u.Scheme != "" && u.Host != "" {
		// Whoever knows the path of a webhook can use it.
		return u.User == nil && u.RawQuery == "" && u.Fragment == "" && isWords(u.Path) && (!named("WEBHOOK") || len(u.Path) <= 1)
	}
	if filepath.IsAbs(value) || strings.HasPrefix(value, "./") || strings.HasPrefix(value, "../") || strings.HasPrefix(value, "~/") {
		return filepath.Ext(value) != "" || isWords(value)
	}
	// A password may well be made of words.
	return isWords(value) && !named("PASS", "PWD", "SECRET", "TOKEN", "CRED", "API", "PRIVATE", "ACCESS", "MASTER", "ENCRYPTION", "SIGNING")
}

// isWords reports whether text reads as a name that someone chose, such as created_at or /oauth2/userInfo.
func isWords(text string) bool {
	const maxWord, maxAcronym, maxDigits = 16, 10, 2
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune(`_-./\~`, r) }) {
		letters := strings.TrimRight(word, "0123456789")
		capitals := 0
		for _, r := range letters {
			if !unicode.IsLetter(r) {
				return false
			}
			if unicode.IsUpper(r) {
				capitals++
			}
		}
		evenCase := capitals <= 1+len(letters)/6 || capitals == len(letters) && capitals <= maxAcronym
		if len(letters) > maxWord || len(word)-len(letters) > maxDigits || !evenCase {
			return false
		}
	}
	return true
}
