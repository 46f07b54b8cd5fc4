package telegramtest

import (
	"errors"
	"fmt"
	"math"
	"net/http"
	"slices"
	"strings"
	"time"
)

// A Post is a message as its chat shows it.
type Post struct {
	ID, Chat, Topic int64
	From            User
	// Text is the visible text or caption, trimmed as Telegram trims it. Source is what was sent, and HTML whether it was parsed.
	Text, Source string
	HTML         bool
	ReplyTo      int64
	Buttons      [][]Button
	File         *File
	Silent       bool
	Edits        int
	Sent         time.Time
	// Update is the id of the update that brought a user's message, or 0 when the bot got none.
	Update int64
}

// Button returns the first button whose label holds text, in any case.
func (p Post) Button(text string) (Button, bool) {
	for _, button := range slices.Concat(p.Buttons...) {
		if strings.Contains(strings.ToLower(button.Label), strings.ToLower(text)) {
			return button, true
		}
	}
	return Button{}, false
}

func (p Post) String() string {
	line := fmt.Sprintf("#%d @%s", p.ID, p.From.Username)
	if p.Topic != 0 {
		line += fmt.Sprint(" in topic ", p.Topic)
	}
	if p.File != nil {
		line += fmt.Sprintf(" with %s %q", p.File.Kind, p.File.Name)
	}
	parts := []string{line + ":", p.Text}
	for _, button := range slices.Concat(p.Buttons...) {
		parts = append(parts, "["+button.Label+"]")
	}
	return strings.Join(parts, " ")
}

// An entry is a post with the form that the API gives it.
type entry struct {
	Post
	wire message
}

// A room is the server's side of a chat.
type room struct {
	chat        Chat
	entries     []*entry
	lastID      int64
	topics      map[int64]bool
	blocked     bool
	migratedTo  int64
	closedUntil time.Time
}

func (r *room) nextID() int64 {
	r.lastID++
	return r.lastID
}

func (r *room) find(id int64) *entry {
	if i := slices.IndexFunc(r.entries, func(e *entry) bool { return e.ID == id }); i >= 0 {
		return r.entries[i]
	}
	return nil
}

func (r *room) remove(gone func(*entry) bool) { r.entries = slices.DeleteFunc(r.entries, gone) }

// add shows a post, and gives it the fields that users' and bots' messages have alike.
func (s *Server) add(room *room, post Post) *entry {
	post.ID, post.Chat = room.nextID(), room.chat.ID
	e := &entry{post, message{ID: post.ID, Date: post.Sent.Unix(), Chat: room.chat, From: &post.From}}
	if post.File != nil {
		s.attach(&e.wire, *post.File)
	}
	if replied := room.find(post.ReplyTo); replied != nil {
		e.wire.ReplyTo = new(replied.wire)
		e.wire.ReplyTo.ReplyTo = nil
		if room.chat.Type == "supergroup" {
			e.wire.Thread = replied.ID
		}
	}
	if post.Topic != 0 {
		e.wire.Thread, e.wire.InTopic = post.Topic, true
		if e.wire.ReplyTo == nil {
			// A topic's messages all seem to reply to the one that opened it.
			e.wire.ReplyTo = &message{
				ID: post.Topic, Date: e.wire.Date, Chat: room.chat, Thread: post.Topic, InTopic: true,
				TopicCreated: &topicCreated{Name: fmt.Sprint("Topic ", post.Topic)},
			}
		}
	}
	e.refresh()
	room.entries = append(room.entries, e)
	return e
}

// refresh brings the wire form up to date with the post's text and buttons.
func (e *entry) refresh() {
	if e.File != nil {
		e.wire.Caption, e.wire.CaptionEntities = e.Text, detectEntities(e.Text)
	} else {
		e.wire.Text, e.wire.Entities = e.Text, detectEntities(e.Text)
	}
	if e.wire.Keyboard = nil; len(e.Buttons) > 0 {
		e.wire.Keyboard = &keyboard{e.Buttons}
	}
}

func (s *Server) join(chat Chat) *room {
	if s.rooms[chat.ID] == nil {
		s.rooms[chat.ID] = &room{chat: chat, topics: map[int64]bool{}}
	}
	return s.rooms[chat.ID]
}

// Join lets the bot write to a chat and to these topics of it, as if someone had written there before.
func (s *Server) Join(chat Chat, topics ...int64) {
	defer s.change()()
	room := s.join(chat)
	for _, topic := range topics {
		room.topics[topic] = true
	}
}

// roomFor returns the chat that a request aims at, if the bot may write there now.
func (s *Server) roomFor(r *Request) (*room, error) {
	room := s.rooms[r.Chat]
	switch {
	case r.Chat == 0:
		return nil, errors.New("chat_id is empty")
	case room == nil:
		return nil, refuse(http.StatusBadRequest, "chat not found")
	case room.migratedTo != 0:
		refused := refuse(http.StatusBadRequest, "group chat was upgraded to a supergroup chat")
		refused.advice = &advice{MigrateTo: room.migratedTo}
		return nil, refused
	case room.blocked && room.chat.Type == "private":
		return nil, refuse(http.StatusForbidden, "bot was blocked by the user")
	case room.blocked:
		return nil, refuse(http.StatusForbidden, "bot was kicked from the "+room.chat.Type+" chat")
	case time.Now().Before(room.closedUntil):
		r.Early = true
		return nil, Flood(int(math.Ceil(time.Until(room.closedUntil).Seconds()))).refusal()
	case r.Topic != 0 && len(room.topics) == 0 && !room.chat.IsForum, r.Topic == 1 && r.Method != "sendChatAction":
		return nil, errors.New("message thread not found: it is a thread of replies or the General topic")
	case r.Topic > 1 && !room.topics[r.Topic]:
		return nil, refuse(http.StatusBadRequest, "message thread not found")
	}
	return room, nil
}

// History returns what a chat shows now, in all its topics, oldest first.
func (s *Server) History(chat int64) (posts []Post) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if room := s.rooms[chat]; room != nil {
		for _, e := range room.entries {
			posts = append(posts, e.Post)
		}
	}
	return posts
}

// Posts returns the bot's part of a chat's History.
func (s *Server) Posts(chat int64) []Post {
	return slices.DeleteFunc(s.History(chat), func(p Post) bool { return p.From.ID != s.Bot.ID })
}

// Find returns the newest of the bot's posts in a chat that holds text.
func (s *Server) Find(chat int64, text string) (Post, bool) {
	for _, post := range slices.Backward(s.Posts(chat)) {
		if strings.Contains(post.Text, text) {
			return post, true
		}
	}
	return Post{}, false
}

// Transcript returns a chat's History for people to read.
func (s *Server) Transcript(chat int64) string {
	var lines strings.Builder
	for _, post := range s.History(chat) {
		fmt.Fprintln(&lines, post)
	}
	return lines.String()
}
