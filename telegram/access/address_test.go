package access

import (
	"testing"

	"github.com/oa/oa/telegram/botapi"
)

func marked(kind string, offset, length int) func(*botapi.Message) {
	return func(m *botapi.Message) {
		m.Entities = append(m.Entities, botapi.Entity{Type: kind, Offset: offset, Length: length})
	}
}

func TestAddress(t *testing.T) {
	type changes = []func(*botapi.Message)
	mention := func(offset int) func(*botapi.Message) { return marked("mention", offset, len("@desk_bot")) }
	byID := func(id int64) func(*botapi.Message) {
		return func(m *botapi.Message) {
			m.Entities = []botapi.Entity{{Type: "text_mention", Length: 4, User: &botapi.User{ID: id}}}
		}
	}
	replyTo := func(id int64) func(*botapi.Message) {
		return func(m *botapi.Message) { m.ReplyTo = &botapi.Message{ID: 7, From: &botapi.User{ID: id}} }
	}
	inTopic := func(id int64) func(*botapi.Message) {
		return func(m *botapi.Message) { m.InTopic, m.Thread = true, id }
	}
	asCaption := func(m *botapi.Message) {
		m.Caption, m.CaptionEntities, m.Text, m.Entities = m.Text, m.Entities, "", nil
	}
	k := New(nil, bot, nil)
	for _, c := range []struct {
		text      string
		changes   changes
		want      string
		addressed bool
	}{
		{"hello", nil, "hello", false},
		{"@desk_bot, hello", changes{mention(0)}, "hello", true},
		{"hello @DESK_BOT", changes{mention(6)}, "hello", true},
		{"😀😀 @desk_bot hello", changes{mention(5)}, "😀😀 hello", true},
		{"@desk_bot a @desk_bot b", changes{mention(12), mention(0)}, "a b", true},
		{"@desk_bot", changes{mention(0)}, "", true},
		{"@desk_bot look", changes{mention(0), asCaption}, "look", true},
		{"@desk_bot /new", changes{mention(0)}, "/new", true},
		{"@desk_bot2 hello", changes{marked("mention", 0, 10)}, "@desk_bot2 hello", false},
		{"@desk_bot in code", changes{marked("code", 0, 9)}, "@desk_bot in code", false},
		{"@desk_bot hello", changes{mention(0), forwarded}, "@desk_bot hello", false},
		{"@desk_bot hello", changes{mention(0), viaBot}, "@desk_bot hello", false},
		{"short", changes{mention(3), mention(-1), marked("mention", 1, -1)}, "short", false},
		{"ask @desk_bot unmarked", nil, "ask unmarked", true},
		{"me@desk_bot unmarked", nil, "me@desk_bot unmarked", false},
		{"Desk: hello", changes{byID(bot.ID)}, "hello", true},
		{"Desk: hello", changes{byID(ann)}, "Desk: hello", false},
		{"/new@desk_bot a task", changes{marked("bot_command", 0, 13)}, "/new a task", true},
		{"/task-type@desk_bot", nil, "/task-type", true},
		{"/new@desk_bot", changes{forwarded}, "/new@desk_bot", false},
		{"/roll", changes{marked("bot_command", 0, 5)}, "/roll", false},
		{"/roll@dice_bot", changes{replyTo(bot.ID)}, "/roll@dice_bot", false},
		{"and then?", changes{replyTo(bot.ID)}, "and then?", true},
		{"and then?", changes{replyTo(ann)}, "and then?", false},
		{"in a topic", changes{replyTo(bot.ID), inTopic(3)}, "in a topic", true},
		{"below the root", changes{replyTo(bot.ID), inTopic(7)}, "below the root", false},
	} {
		if got, addressed := k.Address(says(ann, club, c.text, c.changes...)); got != c.want || addressed != c.addressed {
			t.Errorf("%q = %q, %v; want %q, %v", c.text, got, addressed, c.want, c.addressed)
		}
		if got, addressed := k.Address(says(ann, ann, c.text, c.changes...)); got != c.want || !addressed {
			t.Errorf("%q in private = %q, %v", c.text, got, addressed)
		}
	}
}
