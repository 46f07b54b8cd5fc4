package chats

import (
	"cmp"
	"fmt"
	"strings"
	"unicode/utf16"

	"github.com/oa/oa/telegram/botapi"
	"github.com/oa/oa/telegram/desk"
	"github.com/oa/oa/telegram/live"
	"github.com/oa/oa/telegram/media"
)

const (
	nameLength = 40
	// bareMention stands for the text of a message that is only the bot's name.
	bareMention = "Hello."
)

func ownWords(m *botapi.Message) bool { return m.Forward == nil && m.ViaBot == nil }

// compose makes the Desk's message of a job's pieces and what was read from its files. Only what the sender typed or said is
// Text. It reports false if there is nothing for a model to read.
func compose(pieces []piece, read media.Reading, bot int64) (m desk.Message, readable bool) {
	var typed strings.Builder
	for i, p := range pieces {
		if quote, ok := repliedTo(p.Message, bot); ok && i == 0 {
			m.Quotes = append(m.Quotes, quote)
		}
		text := withLinks(p.Text, p.Message)
		if text != "" && ownWords(p.Message) {
			if typed.Len() > 0 && !cutMidWord(pieces[i-1].Message) {
				typed.WriteByte('\n')
			}
			typed.WriteString(text)
		} else if text != "" {
			m.Quotes = append(m.Quotes, desk.Quote{Source: sourceOf(p.Message), Text: text})
		}
	}
	m.Text = strings.TrimSpace(typed.String() + "\n\n" + read.Words)
	m.Quotes, m.Images = append(m.Quotes, read.Quotes...), read.Images
	first := pieces[0].Message
	if readable = m.Text != "" || len(m.Quotes)+len(m.Images) > 0; !readable && first.Text != "" {
		m.Text, readable = bareMention, true
	}
	if first.Chat.Type != "private" {
		m.Speaker = nameOf(first.From)
	}
	return m, readable
}

func repliedTo(m *botapi.Message, bot int64) (desk.Quote, bool) {
	parent := m.ReplyTo
	source := "the message that this replies to"
	switch {
	case parent == nil:
	case parent.Forward != nil:
		source += ", which was forwarded"
	case parent.SenderChat != nil:
		source += ", from " + live.Line(parent.SenderChat.Title, nameLength)
	case parent.From != nil && parent.From.ID == bot:
		source = "your own message, which this replies to"
	case parent.From != nil:
		source += ", from " + nameOf(parent.From)
	}
	if m.Quote != nil && m.Quote.Text != "" {
		return desk.Quote{Source: "a part of " + source, Text: m.Quote.Text}, true
	}
	if parent == nil || parent.TopicCreated != nil {
		return desk.Quote{}, false
	}
	text := withLinks(cmp.Or(parent.Text, parent.Caption), parent)
	return desk.Quote{Source: source, Text: text}, text != ""
}

func sourceOf(m *botapi.Message) string {
	origin := m.Forward
	if origin == nil {
		return "a message made by the bot " + nameOf(m.ViaBot)
	}
	name := origin.UserName
	if origin.User != nil {
		name = nameOf(origin.User)
	} else if chat := cmp.Or(origin.SenderChat, origin.Channel); chat != nil {
		name = chat.Title
	}
	return "a message forwarded from " + cmp.Or(live.Line(name, nameLength), "someone")
}

// withLinks writes out the address of each link that hides behind words. text may lack the bot's name, so the words are
// looked for where they are now.
func withLinks(text string, m *botapi.Message) string {
	original, entities := m.Text, m.Entities
	if original == "" {
		original, entities = m.Caption, m.CaptionEntities
	}
	encoded := utf16.Encode([]rune(original))
	var out strings.Builder
	// The same words may come earlier as plain text, so the search begins no sooner than the link can.
	taken := len(original) - len(text)
	done := 0
	for _, e := range entities {
		if e.Type != "text_link" || e.URL == "" || e.Offset < 0 || e.Length <= 0 || e.Length > len(encoded)-e.Offset {
			continue
		}
		label := string(utf16.Decode(encoded[e.Offset : e.Offset+e.Length]))
		from := min(max(done, len(string(utf16.Decode(encoded[:e.Offset])))-taken), len(text))
		end := len(text)
		if at := strings.Index(text[from:], label); at >= 0 {
			end = from + at + len(label)
		}
		out.WriteString(text[done:end] + " (" + e.URL + ")")
		done = end
	}
	return out.String() + text[done:]
}

func nameOf(u *botapi.User) string {
	return cmp.Or(live.Line(strings.TrimSpace(u.FirstName+" "+u.LastName), nameLength), live.Line(u.Username, nameLength), "someone")
}

// labelOf returns what the terminal calls a message's chat.
func labelOf(m *botapi.Message) string {
	label := live.Line(m.Chat.Title, nameLength)
	switch private := m.Chat.Type == "private"; {
	case private && m.From.Username != "":
		label = "@" + live.Line(m.From.Username, nameLength)
	case private:
		label = nameOf(m.From)
	case label == "":
		label = fmt.Sprint(m.Chat.ID)
	}
	if topic := m.Place().Topic; topic != 0 {
		label += fmt.Sprintf(" #%d", topic)
	}
	return label
}
