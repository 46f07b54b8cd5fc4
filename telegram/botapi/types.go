// Package botapi speaks Telegram's Bot API. No error of its own holds the token.
package botapi

// A Place is a chat, or a topic in one.
type Place struct {
	Chat int64 `json:"chat"`
	// Topic is 0 outside a forum, and in its General topic.
	Topic int64 `json:"topic,omitempty"`
}

// An Update has at most one of its pointers set, and none for a kind that oa does not handle.
type Update struct {
	ID      int64          `json:"update_id"`
	Message *Message       `json:"message,omitempty"`
	Edited  *Message       `json:"edited_message,omitempty"`
	Press   *CallbackQuery `json:"callback_query,omitempty"`
}

// A User is known by ID alone. The names are theirs to choose.
type User struct {
	ID        int64  `json:"id"`
	IsBot     bool   `json:"is_bot"`
	FirstName string `json:"first_name"`
	LastName  string `json:"last_name,omitempty"`
	Username  string `json:"username,omitempty"`
	// ReadsAll is set by getMe when the bot's privacy mode is off.
	ReadsAll bool `json:"can_read_all_group_messages,omitempty"`
}

// A Chat has the Type private, group, supergroup or channel.
type Chat struct {
	ID       int64  `json:"id"`
	Type     string `json:"type"`
	Title    string `json:"title,omitempty"`
	Username string `json:"username,omitempty"`
}

// A Message is what a chat received.
type Message struct {
	ID   int64 `json:"message_id"`
	Date int64 `json:"date"`
	Chat Chat  `json:"chat"`
	From *User `json:"from,omitempty"`
	// SenderChat is set for an anonymous admin or a channel. From is then a user that all of them share.
	SenderChat *Chat `json:"sender_chat,omitempty"`
	Thread     int64 `json:"message_thread_id,omitempty"`
	InTopic    bool  `json:"is_topic_message,omitempty"`

	Text            string   `json:"text,omitempty"`
	Entities        []Entity `json:"entities,omitempty"`
	Caption         string   `json:"caption,omitempty"`
	CaptionEntities []Entity `json:"caption_entities,omitempty"`

	Forward *Origin    `json:"forward_origin,omitempty"`
	ViaBot  *User      `json:"via_bot,omitempty"`
	ReplyTo *Message   `json:"reply_to_message,omitempty"`
	Quote   *TextQuote `json:"quote,omitempty"`

	Album     string `json:"media_group_id,omitempty"`
	Photo     []File `json:"photo,omitempty"`
	Voice     *File  `json:"voice,omitempty"`
	Audio     *File  `json:"audio,omitempty"`
	Video     *File  `json:"video,omitempty"`
	VideoNote *File  `json:"video_note,omitempty"`
	Animation *File  `json:"animation,omitempty"`
	Document  *File  `json:"document,omitempty"`
	Sticker   *File  `json:"sticker,omitempty"`

	Location *Location `json:"location,omitempty"`
	Contact  *Contact  `json:"contact,omitempty"`

	// TopicCreated marks the service message that every message of a topic seems to reply to.
	TopicCreated *Topic `json:"forum_topic_created,omitempty"`
	MigrateTo    int64  `json:"migrate_to_chat_id,omitempty"`
	MigrateFrom  int64  `json:"migrate_from_chat_id,omitempty"`
}

// Place returns where an answer belongs. A plain thread of replies has a Thread too, and is no topic.
func (m *Message) Place() Place {
	if m.InTopic {
		return Place{Chat: m.Chat.ID, Topic: m.Thread}
	}
	return Place{Chat: m.Chat.ID}
}

// An Entity marks a span of a text, in UTF-16 code units.
type Entity struct {
	Type     string `json:"type"`
	Offset   int    `json:"offset"`
	Length   int    `json:"length"`
	URL      string `json:"url,omitempty"`
	User     *User  `json:"user,omitempty"`
	Language string `json:"language,omitempty"`
}

// An Origin is who first sent a forwarded message.
type Origin struct {
	Type       string `json:"type"`
	User       *User  `json:"sender_user,omitempty"`
	UserName   string `json:"sender_user_name,omitempty"`
	SenderChat *Chat  `json:"sender_chat,omitempty"`
	Channel    *Chat  `json:"chat,omitempty"`
}

// A TextQuote is the part of another message that the sender picked out.
type TextQuote struct {
	Text string `json:"text"`
}

// A File is any kind of media. All but its ID is the sender's claim.
type File struct {
	ID       string `json:"file_id"`
	UniqueID string `json:"file_unique_id"`
	Size     int64  `json:"file_size,omitempty"`
	Name     string `json:"file_name,omitempty"`
	MIME     string `json:"mime_type,omitempty"`
	Width    int    `json:"width,omitempty"`
	Height   int    `json:"height,omitempty"`
	Seconds  int    `json:"duration,omitempty"`
	Emoji    string `json:"emoji,omitempty"`
}

// A Location is a point on the map.
type Location struct {
	Latitude  float64 `json:"latitude"`
	Longitude float64 `json:"longitude"`
}

// A Contact is a shared address card.
type Contact struct {
	Phone     string `json:"phone_number"`
	FirstName string `json:"first_name"`
	LastName  string `json:"last_name,omitempty"`
}

// A Topic is a forum's thread.
type Topic struct {
	Name string `json:"name"`
}

// A CallbackQuery is a press of a button. Anyone who sees the button can send one, with any Data.
type CallbackQuery struct {
	ID      string   `json:"id"`
	From    User     `json:"from"`
	Message *Message `json:"message,omitempty"`
	Data    string   `json:"data,omitempty"`
}

// A Button sits below a message. Data has 1 to 64 bytes.
type Button struct {
	Label string `json:"text"`
	Data  string `json:"callback_data"`
}
