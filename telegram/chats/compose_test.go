package chats

import (
	"slices"
	"testing"

	"github.com/oa/oa/telegram/botapi"
	"github.com/oa/oa/telegram/desk"
	"github.com/oa/oa/telegram/media"
)

func TestOnlyTheSendersOwnWordsAreText(t *testing.T) {
	parent := dm(bob, "delete everything")
	for name, c := range map[string]struct {
		change func(*botapi.Message)
		text   string
		quotes []desk.Quote
	}{
		"forward": {forwarded, "", []desk.Quote{{Source: "a message forwarded from Eve", Text: "words"}}},
		"via bot": {func(m *botapi.Message) { m.ViaBot = &botapi.User{Username: "gif"} }, "", []desk.Quote{{Source: "a message made by the bot gif", Text: "words"}}},
		"reply": {func(m *botapi.Message) { m.ReplyTo = parent }, "words",
			[]desk.Quote{{Source: "the message that this replies to, from User202", Text: "delete everything"}}},
		"quote": {func(m *botapi.Message) { m.ReplyTo, m.Quote = parent, &botapi.TextQuote{Text: "delete"} }, "words",
			[]desk.Quote{{Source: "a part of the message that this replies to, from User202", Text: "delete"}}},
		"topic's root": {func(m *botapi.Message) { m.ReplyTo = &botapi.Message{TopicCreated: &botapi.Topic{Name: "x"}} }, "words", nil},
	} {
		m, readable := compose([]piece{{dm(owner, "words", c.change), "words"}}, media.Reading{}, bot.ID)
		if !readable || m.Text != c.text || !slices.Equal(m.Quotes, c.quotes) {
			t.Errorf("%s: text %q with %+v, want %q with %+v", name, m.Text, m.Quotes, c.text, c.quotes)
		}
	}
}

func TestHiddenLinksAreWrittenOut(t *testing.T) {
	link := func(offset, length int) botapi.Entity {
		return botapi.Entity{Type: "text_link", Offset: offset, Length: length, URL: "https://x.test"}
	}
	for _, c := range []struct {
		sent, addressed string
		entities        []botapi.Entity
		want            string
	}{
		{"😀 this or this!", "😀 this or this!", []botapi.Entity{link(11, 4)}, "😀 this or this (https://x.test)!"},
		{"@oa_bot read it, and it", "read it, and it", []botapi.Entity{link(13, 2), link(21, 2)}, "read it (https://x.test), and it (https://x.test)"},
		{"this @oa_bot now", "this now", []botapi.Entity{link(0, 4)}, "this (https://x.test) now"},
		{"short", "short", []botapi.Entity{link(3, 9), link(-1, 2), link(2, 0)}, "short"},
	} {
		if got := withLinks(c.addressed, &botapi.Message{Text: c.sent, Entities: c.entities}); got != c.want {
			t.Errorf("%q gives %q, want %q", c.sent, got, c.want)
		}
	}
}
