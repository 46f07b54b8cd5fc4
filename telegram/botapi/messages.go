package botapi

import "context"

// An Outgoing is one message, or a file's caption. Links in it get no preview, since Telegram
// would fetch the address, and a hostile page can make a model write one that carries a secret.
type Outgoing struct {
	To   Place
	Text string
	HTML bool
	// ReplyTo is a message's id, or 0. The message goes even if that one has been deleted.
	ReplyTo int64
	// Buttons are rows. An edit without any removes those that were there.
	Buttons [][]Button
	Silent  bool
}

// envelope holds the fields that every method which sends a message has.
type envelope struct {
	Chat      int64     `json:"chat_id"`
	Topic     int64     `json:"message_thread_id,omitempty"`
	ParseMode string    `json:"parse_mode,omitempty"`
	Reply     reply     `json:"reply_parameters,omitzero"`
	Keyboard  *keyboard `json:"reply_markup,omitempty"`
	Silent    bool      `json:"disable_notification,omitempty"`
}

type reply struct {
	Message    int64 `json:"message_id"`
	EvenIfGone bool  `json:"allow_sending_without_reply"`
}

type keyboard struct {
	Rows [][]Button `json:"inline_keyboard"`
}

type preview struct {
	Off bool `json:"is_disabled"`
}

type sent struct {
	ID int64 `json:"message_id"`
}

func (m Outgoing) envelope() envelope {
	e := envelope{Chat: m.To.Chat, Topic: m.To.Topic, Reply: reply{m.ReplyTo, m.ReplyTo != 0}, Silent: m.Silent}
	if m.HTML {
		e.ParseMode = "HTML"
	}
	var rows [][]Button
	for _, row := range m.Buttons {
		if len(row) > 0 {
			rows = append(rows, row)
		}
	}
	if rows != nil {
		e.Keyboard = &keyboard{rows}
	}
	return e
}

// SendMessage returns the new message's id.
func (c *Client) SendMessage(ctx context.Context, m Outgoing) (int64, error) {
	var message sent
	err := c.call(ctx, "sendMessage", patience, struct {
		envelope
		Text    string  `json:"text"`
		Preview preview `json:"link_preview_options"`
	}{m.envelope(), m.Text, preview{Off: true}}, &message)
	return message.ID, err
}

// EditMessage replaces the text and the buttons of a message in the chat m.To.
func (c *Client) EditMessage(ctx context.Context, id int64, m Outgoing) error {
	e := m.envelope()
	if e.Keyboard == nil {
		// Telegram takes a missing keyboard for an empty one, but telegram-test-api keeps the old one.
		e.Keyboard = &keyboard{Rows: [][]Button{}}
	}
	return c.call(ctx, "editMessageText", patience, struct {
		envelope
		Message int64   `json:"message_id"`
		Text    string  `json:"text"`
		Preview preview `json:"link_preview_options"`
	}{envelope{Chat: e.Chat, ParseMode: e.ParseMode, Keyboard: e.Keyboard}, id, m.Text, preview{Off: true}}, nil)
}

// DeleteMessage deletes a message. Telegram refuses once it is 48 hours old.
func (c *Client) DeleteMessage(ctx context.Context, chat, id int64) error {
	return c.call(ctx, "deleteMessage", patience, struct {
		Chat    int64 `json:"chat_id"`
		Message int64 `json:"message_id"`
	}{chat, id}, nil)
}

// An Action is what a chat shows the bot to be doing, for five seconds or until its next message.
type Action string

// The actions of a bot that works on an answer, and of one that sends a file.
const (
	Typing    Action = "typing"
	Uploading Action = "upload_document"
)

// ChatAction shows an action.
func (c *Client) ChatAction(ctx context.Context, at Place, action Action) error {
	return c.call(ctx, "sendChatAction", patience, struct {
		envelope
		Action Action `json:"action"`
	}{envelope{Chat: at.Chat, Topic: at.Topic}, action}, nil)
}
