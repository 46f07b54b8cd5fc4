package jargon

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isWordRune(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r) }

// parts cuts a name at its signs, humps and digits: "parseHTTPUrl2" is parse, HTTP, Url and 2.
// A dot or a slash before a word is said, and so is a part.
func parts(text string) (all []string) {
	start := -1
	var last rune
	for i, r := range text {
		if start >= 0 && (r == '\'' || r == '’') {
			continue
		}
		_, size := utf8.DecodeRuneInString(text[i:])
		after := text[i+size:]
		next, _ := utf8.DecodeRuneInString(after)
		// The s of "IDs" begins no word.
		hump := unicode.IsUpper(r) && (unicode.IsLower(last) || unicode.IsLower(next) && (next != 's' || len(after) > 1 && unicode.IsLower(rune(after[1]))))
		if start >= 0 && (!isWordRune(r) || hump || unicode.IsDigit(r) != unicode.IsDigit(last)) {
			all, start = append(all, text[start:i]), -1
		}
		switch {
		case isWordRune(r) && start < 0:
			start = i
		case r == '.' && isWordRune(next):
			all = append(all, "dot")
		case r == '/' && isWordRune(next):
			all = append(all, "slash")
		}
		last = r
	}
	if start >= 0 {
		all = append(all, text[start:])
	}
	return all
}

// plain is a part in lower case, without apostrophes.
func plain(part string) string {
	return strings.Map(func(r rune) rune {
		if !isWordRune(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, part)
}

// wordsOf returns the plain parts of text.
func wordsOf(text string) []string {
	words := parts(text)
	for i, part := range words {
		words[i] = plain(part)
	}
	return words
}

// lettersOf is the same for all ways to write a name: "getUser", "get_user" and "Get user".
func lettersOf(text string) string { return strings.Join(wordsOf(text), "") }
