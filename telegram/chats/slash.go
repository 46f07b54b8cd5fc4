package chats

import (
	"slices"
	"strings"
	"unicode"

	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/telegram/media"
)

// A slash is a slash command, with its name as the terminal spells it.
type slash struct {
	Name string `json:"name"`
	Args string `json:"args,omitempty"`
}

// parseSlash returns nil for a text that is no command, such as one that begins with a path.
func parseSlash(text string) *slash {
	text, ok := strings.CutPrefix(strings.TrimSpace(text), "/")
	word, args := text, ""
	if end := strings.IndexFunc(text, unicode.IsSpace); end >= 0 {
		word, args = text[:end], strings.TrimSpace(text[end:])
	}
	name := strings.ReplaceAll(strings.ToLower(word), "_", "-")
	if !ok || name == "" || name[0] < 'a' || name[0] > 'z' || strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789-") != "" {
		return nil
	}
	return &slash{Name: name, Args: restoreOptions(args)}
}

// name is the command as Telegram spells it, which a tap sends.
func (s *slash) name() string { return "/" + menuName(s.Name) }

func (s *slash) String() string { return strings.TrimSpace("/" + s.Name + " " + s.Args) }

func (s *slash) ofMedia() bool {
	return slices.ContainsFunc(media.Commands(), func(c feature.Command) bool { return c.Name == s.Name })
}

func menuName(name string) string { return strings.ReplaceAll(name, "-", "_") }

// restoreOptions undoes what a phone makes of the two hyphens before an option: a long dash.
func restoreOptions(args string) string {
	words := strings.Split(args, " ")
	for i, word := range words {
		if option, dashed := strings.CutPrefix(word, "—"); dashed && option != "" && option[0] >= 'a' && option[0] <= 'z' {
			words[i] = "--" + option
		}
	}
	return strings.Join(words, " ")
}
