package api

import (
	"strings"
	"unicode"
)

// SplitCommand takes a slash command apart. A text that merely begins with a path, such as /etc/hosts, is none.
func SplitCommand(text string) (name, args string, ok bool) {
	text, ok = strings.CutPrefix(strings.TrimSpace(text), "/")
	end := strings.IndexFunc(text+" ", unicode.IsSpace)
	name = strings.ToLower(strings.ReplaceAll(text[:end], "_", "-"))
	return name, strings.TrimSpace(text[end:]), ok && name != "" && strings.Trim(name, "abcdefghijklmnopqrstuvwxyz-") == ""
}
