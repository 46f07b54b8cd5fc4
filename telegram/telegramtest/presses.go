package telegramtest

import (
	"errors"
	"fmt"
	"net/http"
	"unicode/utf8"
)

// An Answer is what the bot said to a press, which stops the button's spinner.
type Answer struct {
	Text  string
	Alert bool
}

// Press has a user press a button below a post, and returns the query's id.
// As on Telegram, the button need not be one that the post has, or ever had.
func (s *Server) Press(by User, post Post, button Button) (id string) {
	defer s.change()()
	id = fmt.Sprint(9000 + len(s.presses))
	s.presses[id] = nil
	room := s.rooms[post.Chat]
	// A message that is gone has date 0.
	below := message{ID: post.ID, Chat: room.chat}
	if e := room.find(post.ID); e != nil {
		below = e.wire
	}
	s.queue.push(update{Press: &press{ID: id, From: by, Message: &below, Instance: fmt.Sprint(post.Chat), Data: button.Data}})
	return id
}

// Answer returns the bot's answer to a press, once it has given one.
func (s *Server) Answer(id string) (Answer, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if answer := s.presses[id]; answer != nil {
		return *answer, true
	}
	return Answer{}, false
}

func (s *Server) answerPress(r *Request) error {
	const maxAnswer = 200
	id, text := r.Params.String("callback_query_id"), r.Params.String("text")
	if utf8.RuneCountInString(text) > maxAnswer {
		return errors.New("MESSAGE_TOO_LONG")
	}
	if earlier, known := s.presses[id]; !known || earlier != nil {
		return refuse(http.StatusBadRequest, "query is too old and response timeout expired or query ID is invalid")
	}
	s.presses[id] = &Answer{Text: text, Alert: r.Params.Bool("show_alert")}
	return nil
}
