package task

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

var mention = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?:^|[\s(])@(?:"([^"\n]+)"|(\S+))`) })

// Mentions returns the words that follow an @, once each, without their quotes.
func Mentions(text string) []string {
	var words []string
	seen := map[string]bool{}
	for _, match := range mention().FindAllStringSubmatch(text, -1) {
		if word := match[1] + match[2]; !seen[word] {
			seen[word], words = true, append(words, word)
		}
	}
	return words
}

// MeansFile tells a mention that can only be a path from a decorator, a handle, an address or a scoped package.
func MeansFile(word string) bool {
	if strings.ContainsAny(word, "(@") {
		return false
	}
	dot := strings.LastIndex(word, ".")
	return dot >= 0 && slices.Contains(strings.Fields(extensions), strings.ToLower(word[dot+1:])) ||
		strings.HasSuffix(word, "/") || strings.HasPrefix(strings.TrimLeft(word, ".~"), "/")
}
