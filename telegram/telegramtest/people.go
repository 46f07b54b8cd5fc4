package telegramtest

import (
	"slices"
	"strings"
	"time"
	"unicode"
)

// Person returns a user whose first name is the username with a capital.
func Person(id int64, username string) User {
	return User{ID: id, FirstName: strings.ToUpper(username[:1]) + username[1:], Username: username}
}

// Chat returns the user's private chat with the bot, which has the user's id.
func (u User) Chat() Chat {
	return Chat{ID: u.ID, Type: "private", Username: u.Username, FirstName: u.FirstName}
}

// Group returns a basic group, which can Migrate. The ids of groups and channels are negative.
func Group(id int64, title string) Chat { return Chat{ID: id, Type: "group", Title: title} }

// Supergroup returns a group in which replies have a thread id, although it has no topics.
func Supergroup(id int64, title string) Chat { return Chat{ID: id, Type: "supergroup", Title: title} }

// Forum returns a supergroup with topics.
func Forum(id int64, title string) Chat {
	return Chat{ID: id, Type: "supergroup", Title: title, IsForum: true}
}

// Channel returns a channel. A message In one is a channel_post, with no sender.
func Channel(id int64, title string) Chat { return Chat{ID: id, Type: "channel", Title: title} }

func anonymousAdmin() User {
	return User{ID: 1087968824, IsBot: true, FirstName: "Group", Username: "GroupAnonymousBot"}
}

// A Draft is a message that a user is about to Send. Its methods return a changed copy.
type Draft struct {
	post      Post
	chat      Chat
	age       time.Duration
	anonymous bool
	channel   *Chat
	author    *User
	via       *User
	quote     string
}

// Says begins a message in the user's private chat. Commands and mentions in text get their entities.
func (u User) Says(text string) Draft {
	return Draft{post: Post{From: u, Text: text, Source: text}, chat: u.Chat()}
}

// In moves the message to a chat.
func (d Draft) In(chat Chat) Draft { d.chat = chat; return d }

// Topic moves the message to a topic, whose id is above 1. The first message there opens it.
func (d Draft) Topic(id int64) Draft { d.post.Topic = id; return d }

// With attaches a file, which makes the text its caption.
func (d Draft) With(file File) Draft { d.post.File = &file; return d }

// ReplyTo answers a post of the same chat.
func (d Draft) ReplyTo(post Post) Draft { d.post.ReplyTo = post.ID; return d }

// Quoting picks a part of the post that is replied to.
func (d Draft) Quoting(text string) Draft { d.quote = text; return d }

// ForwardedFrom makes the words another's.
func (d Draft) ForwardedFrom(author User) Draft { d.author = &author; return d }

// Via makes the words an inline bot's.
func (d Draft) Via(bot User) Draft { d.via = &bot; return d }

// Anonymously speaks as the group's anonymous admin.
func (d Draft) Anonymously() Draft { d.anonymous = true; return d }

// As speaks in a group as a channel.
func (d Draft) As(channel Chat) Draft { d.channel = &channel; return d }

// Aged dates the message back.
func (d Draft) Aged(age time.Duration) Draft { d.age = age; return d }

// Send shows a user's message in its chat, and queues its update.
func (s *Server) Send(d Draft) Post {
	defer s.change()()
	return s.send(d, "")
}

// SendTogether sends messages that reach the bot in one batch.
func (s *Server) SendTogether(drafts ...Draft) (posts []Post) {
	defer s.change()()
	for _, d := range drafts {
		posts = append(posts, s.send(d, ""))
	}
	return posts
}

// SendInAlbum sends one item of an album. Items with the same name belong together.
func (s *Server) SendInAlbum(album string, d Draft) Post {
	defer s.change()()
	return s.send(d, album)
}

func (s *Server) send(d Draft, album string) Post {
	room := s.join(d.chat)
	if d.post.Topic != 0 {
		room.topics[d.post.Topic], room.lastID = true, max(room.lastID, d.post.Topic)
	}
	if d.anonymous {
		d.post.From, d.channel = anonymousAdmin(), &d.chat
	} else if d.channel != nil {
		d.post.From = User{ID: 136817688, IsBot: true, FirstName: "Channel", Username: "Channel_Bot"}
	}
	d.post.Sent = time.Now().Add(-d.age)
	e := s.add(room, d.post)
	e.wire.Album, e.wire.SenderChat, e.wire.ViaBot = album, d.channel, d.via
	if d.author != nil {
		e.wire.Origin = &origin{Type: "user", Date: e.wire.Date, User: *d.author}
	}
	if d.quote != "" {
		e.wire.Quote = &quote{Text: d.quote}
	}
	if d.chat.Type == "channel" {
		e.wire.From, e.wire.SenderChat = nil, &d.chat
		e.Update = s.queue.push(update{Channel: new(e.wire)})
	} else if s.reachesBot(e) {
		e.Update = s.queue.push(update{Message: new(e.wire)})
	}
	return e.Post
}

func (s *Server) reachesBot(e *entry) bool {
	replied := e.wire.ReplyTo
	return !s.config.Privacy || e.wire.Chat.Type == "private" || strings.HasPrefix(e.Text, "/") ||
		replied != nil && replied.From != nil && replied.From.ID == s.Bot.ID
}

// Edit changes the text of a user's message, which the bot gets as an edited_message.
func (s *Server) Edit(post Post, text string) {
	defer s.change()()
	e := s.rooms[post.Chat].find(post.ID)
	e.Text, e.Source, e.Edits, e.wire.EditDate = text, text, e.Edits+1, time.Now().Unix()
	e.refresh()
	s.queue.push(update{Edited: new(e.wire)})
}

// detectEntities finds the commands and mentions that Telegram would mark.
func detectEntities(text string) (entities []entity) {
	inWord := func(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }
	runes := []rune(text)
	for start, r := range runes {
		if r != '/' && r != '@' || start > 0 && (inWord(runes[start-1]) || runes[start-1] == '/') {
			continue
		}
		rest := runes[start+1:]
		length := slices.IndexFunc(rest, func(c rune) bool { return c > unicode.MaxASCII || !inWord(c) && (r == '@' || c != '@') })
		if length < 0 {
			length = len(rest)
		}
		kind := "mention"
		if r == '/' {
			kind = "bot_command"
		}
		if isPath := r == '/' && length < len(rest) && rest[length] == '/'; length > 0 && !isPath {
			entities = append(entities, entity{kind, Length(string(runes[:start])), length + 1})
		}
	}
	return entities
}
