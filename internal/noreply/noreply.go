// Package noreply reads the word by which a model says that it has nothing to tell.
package noreply

import (
	"strings"
	"unicode"
)

// Without returns what is to be sent of an answer where a model may choose to say nothing. Small ones dress
// no_reply up, explain it in brackets, or put it on a line beside a real answer, which must not be lost.
func Without(answer string) string {
	answer = strings.TrimSpace(answer)
	said := answer
	if strings.HasPrefix(said, "```") && strings.Contains(said, "\n") && lettersOf(said) != "noreply" {
		_, said, _ = strings.Cut(said, "\n")
	}
	if head, aside, found := strings.Cut(said, "("); lettersOf(said) == "noreply" ||
		found && isNoReply(head) && strings.HasSuffix(strings.TrimRight(aside, ".*_"), ")") {
		return ""
	}
	lines := strings.Split(answer, "\n")
	if isNoReply(lines[0]) {
		lines = lines[1:]
	}
	if last := len(lines) - 1; last >= 0 && isNoReply(lines[last]) {
		lines = lines[:last]
	}
	return strings.TrimSpace(strings.Join(lines, "\n"))
}

// isNoReply asks for the underscore, since beside other text "No reply" is plain English.
func isNoReply(text string) bool {
	return lettersOf(text) == "noreply" && strings.Contains(strings.ToLower(text), "_reply")
}

func lettersOf(text string) string {
	return strings.Map(func(r rune) rune {
		if !unicode.IsLetter(r) && !unicode.IsDigit(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, text)
}
