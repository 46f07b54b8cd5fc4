package access

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/oa/oa/telegram/botapi"
)

// Address returns a message's text or caption without the bot's name, so that "/new@bot" is "/new", and whether it is meant for
// the bot. In a private chat every message is. In a group it takes a mention, a command with the bot's name, or a reply to the bot.
// The words of a forward are someone else's: they address nobody and are returned as they are.
func (k *Keeper) Address(m *botapi.Message) (text string, addressed bool) {
	me := k.me.Load()
	text, entities := m.Text, m.Entities
	if text == "" {
		text, entities = m.Caption, m.CaptionEntities
	}
	if !ownWords(m) {
		return text, private(m.Chat)
	}
	text, mentioned := stripMentions(text, entities, me)
	switch command, bot, rest := cutCommand(text); {
	case bot == "":
	case strings.EqualFold(bot, me.Username):
		return command + rest, true
	default:
		return text, private(m.Chat)
	}
	return text, private(m.Chat) || mentioned || repliesTo(m, me)
}

func ownWords(m *botapi.Message) bool { return m.Forward == nil && m.ViaBot == nil }

// repliesTo passes over a topic's root: if the bot made the topic, every message in it seems a reply to the bot.
func repliesTo(m *botapi.Message, me *botapi.User) bool {
	parent := m.ReplyTo
	return parent != nil && parent.From != nil && parent.From.ID == me.ID && parent.TopicCreated == nil && (!m.InTopic || parent.ID != m.Thread)
}

// cutCommand takes "/command@bot rest" apart. bot is "" for any other text.
func cutCommand(text string) (command, bot, rest string) {
	command, rest, named := strings.Cut(text, "@")
	if !named || len(command) < 2 || command[0] != '/' || strings.ContainsFunc(command[1:], func(r rune) bool { return !inName(r) && r != '-' }) {
		return "", "", ""
	}
	after := strings.TrimLeftFunc(rest, inName)
	return command, rest[:len(rest)-len(after)], after
}

func inName(r rune) bool {
	return r == '_' || r < unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r))
}

func stripMentions(text string, entities []botapi.Entity, me *botapi.User) (string, bool) {
	units := utf16.Encode([]rune(text))
	if len(entities) == 0 {
		entities = findMentions(units)
	}
	entities = slices.SortedFunc(slices.Values(entities), func(a, b botapi.Entity) int { return a.Offset - b.Offset })
	var kept []uint16
	done := 0
	for _, e := range entities {
		if e.Offset < done || e.Length <= 0 || e.Length > len(units)-e.Offset {
			continue
		}
		end := e.Offset + e.Length
		byName := e.Type == "mention" && me.Username != "" && strings.EqualFold(string(utf16.Decode(units[e.Offset:end])), "@"+me.Username)
		if byID := e.Type == "text_mention" && e.User != nil && e.User.ID == me.ID; !byName && !byID {
			continue
		}
		kept = append(kept, units[done:e.Offset]...)
		done = skipAfterName(units, end, kept)
	}
	if done == 0 {
		return text, false
	}
	return strings.TrimSpace(string(utf16.Decode(append(kept, units[done:]...)))), true
}

// skipAfterName passes what only set the name off: the comma of "@bot, hello", or one of the two spaces round it.
func skipAfterName(units []uint16, at int, before []uint16) int {
	if len(before) > 0 && before[len(before)-1] != ' ' && before[len(before)-1] != '\n' {
		return at
	}
	if at < len(units) && (units[at] == ',' || units[at] == ':') {
		at++
	}
	if at < len(units) && units[at] == ' ' {
		at++
	}
	return at
}

// findMentions stands in for a server that marks no entities. Telegram's own marks every mention, so it changes nothing there.
func findMentions(units []uint16) (mentions []botapi.Entity) {
	for at, unit := range units {
		if unit != '@' || at > 0 && !unicode.IsSpace(rune(units[at-1])) {
			continue
		}
		end := at + 1
		for end < len(units) && inName(rune(units[end])) {
			end++
		}
		mentions = append(mentions, botapi.Entity{Type: "mention", Offset: at, Length: end - at})
	}
	return mentions
}
