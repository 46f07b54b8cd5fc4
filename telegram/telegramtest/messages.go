package telegramtest

import (
	"errors"
	"fmt"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"time"
)

func (s *Server) sendMessage(r *Request) (any, error) {
	post := Post{From: s.Bot, Topic: r.Topic, Silent: r.Params.Bool("disable_notification"), Sent: time.Now()}
	var err error
	if r.Method != "sendMessage" {
		if post.File, err = s.upload(r); err != nil {
			return nil, err
		}
	}
	var reply struct {
		ID       int64 `json:"message_id"`
		Optional bool  `json:"allow_sending_without_reply"`
	}
	if err := errors.Join(post.readText(r.Params), post.readButtons(r.Params), r.Params.Decode("reply_parameters", &reply)); err != nil {
		return nil, err
	}
	room, err := s.roomFor(r)
	if err != nil {
		return nil, err
	}
	if room.find(reply.ID) != nil {
		post.ReplyTo = reply.ID
	} else if reply.ID != 0 && !reply.Optional {
		return nil, refuse(http.StatusBadRequest, "message to be replied not found")
	}
	e := s.add(room, post)
	r.Post = e.Post
	return e.wire, nil
}

func (p *Post) readText(params Params) error {
	name, limit := "text", MaxText
	if p.File != nil {
		name, limit = "caption", MaxCaption
	}
	mode := params.String("parse_mode")
	if p.Text, p.Source, p.HTML = "", params.String(name), strings.EqualFold(mode, "HTML"); mode != "" && !p.HTML {
		return fmt.Errorf("unsupported parse_mode %q", mode)
	}
	if p.File != nil && p.Source == "" {
		return nil
	}
	text, err := checkText(p.Source, p.HTML, limit)
	p.Text = strings.TrimSpace(text)
	return err
}

// readButtons leaves none when the request names none, so an edit drops a keyboard that it does not repeat.
func (p *Post) readButtons(params Params) error {
	const maxButtons, maxInRow, maxData = 100, 8, 64
	var board keyboard
	if err := params.Decode("reply_markup", &board); err != nil {
		return err
	}
	buttons := slices.Concat(board.Rows...)
	if len(buttons) > maxButtons || slices.ContainsFunc(board.Rows, func(row []Button) bool { return len(row) > maxInRow }) {
		return errors.New("reply markup is too long")
	}
	for _, button := range buttons {
		if strings.TrimSpace(button.Label) == "" || (button.Data == "") == (button.URL == "") || len(button.Data) > maxData {
			return fmt.Errorf("BUTTON_DATA_INVALID: %+v", button)
		}
	}
	if p.Buttons = nil; len(buttons) > 0 {
		p.Buttons = board.Rows
	}
	return nil
}

func (s *Server) editMessage(r *Request) (any, error) {
	room, err := s.roomFor(r)
	if err != nil {
		return nil, err
	}
	e := room.find(r.Params.Int("message_id"))
	switch {
	case e == nil:
		return nil, refuse(http.StatusBadRequest, "message to edit not found")
	case e.From.ID != s.Bot.ID:
		return nil, errors.New("message can't be edited: it is not the bot's")
	case r.Method == "editMessageText" && e.File != nil:
		return nil, errors.New("there is no text in the message to edit")
	case r.Method == "editMessageCaption" && e.File == nil:
		return nil, errors.New("there is no caption in the message to edit")
	}
	edited := e.Post
	if r.Method != "editMessageReplyMarkup" {
		err = edited.readText(r.Params)
	}
	if err := errors.Join(err, edited.readButtons(r.Params)); err != nil {
		return nil, err
	}
	if edited.looksLike(e.Post) {
		return nil, refuse(http.StatusBadRequest, "message is not modified: specified new message content and reply markup "+
			"are exactly the same as a current content and reply markup of the message")
	}
	edited.Edits++
	e.Post, r.Post, e.wire.EditDate = edited, edited, time.Now().Unix()
	e.refresh()
	return e.wire, nil
}

func (p Post) looksLike(other Post) bool {
	marked := func(p Post) bool { return p.HTML && strings.Contains(p.Source, "<") }
	sameMarks := !marked(p) && !marked(other) || strings.TrimSpace(p.Source) == strings.TrimSpace(other.Source)
	return p.Text == other.Text && sameMarks && reflect.DeepEqual(p.Buttons, other.Buttons)
}

func (s *Server) deleteMessage(r *Request) error {
	room, err := s.roomFor(r)
	if err != nil {
		return err
	}
	found := room.find(r.Params.Int("message_id"))
	switch {
	case found == nil:
		return refuse(http.StatusBadRequest, "message to delete not found")
	case found.From.ID != s.Bot.ID && room.chat.Type != "private":
		return refuse(http.StatusBadRequest, "message can't be deleted")
	}
	r.Post = found.Post
	room.remove(func(e *entry) bool { return e == found })
	return nil
}

func (s *Server) sendChatAction(r *Request) error {
	switch action := r.Params.String("action"); action {
	case "typing", "upload_photo", "record_video", "upload_video", "record_voice", "upload_voice", "upload_document",
		"choose_sticker", "find_location", "record_video_note", "upload_video_note":
		_, err := s.roomFor(r)
		return err
	default:
		return fmt.Errorf("wrong parameter action in request: %q", action)
	}
}
