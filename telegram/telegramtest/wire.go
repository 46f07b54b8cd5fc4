package telegramtest

// A User is a person or a bot.
type User struct {
	ID        int64  `json:"id"`
	IsBot     bool   `json:"is_bot"`
	FirstName string `json:"first_name"`
	Username  string `json:"username,omitempty"`
}

// A Chat is a private chat, a group or a channel.
type Chat struct {
	ID        int64  `json:"id"`
	Type      string `json:"type"`
	Title     string `json:"title,omitempty"`
	Username  string `json:"username,omitempty"`
	FirstName string `json:"first_name,omitempty"`
	IsForum   bool   `json:"is_forum,omitempty"`
}

// A Button is one of an inline keyboard.
type Button struct {
	Label string `json:"text"`
	Data  string `json:"callback_data,omitempty"`
	URL   string `json:"url,omitempty"`
}

// A Command is an entry of the bot's menu.
type Command struct {
	Name        string `json:"command"`
	Description string `json:"description"`
}

type keyboard struct {
	Rows [][]Button `json:"inline_keyboard"`
}

type update struct {
	ID      int64         `json:"update_id"`
	Message *message      `json:"message,omitempty"`
	Edited  *message      `json:"edited_message,omitempty"`
	Channel *message      `json:"channel_post,omitempty"`
	Press   *press        `json:"callback_query,omitempty"`
	Member  *memberChange `json:"my_chat_member,omitempty"`
}

func (u update) kind() string {
	switch {
	case u.Edited != nil:
		return "edited_message"
	case u.Channel != nil:
		return "channel_post"
	case u.Press != nil:
		return "callback_query"
	case u.Member != nil:
		return "my_chat_member"
	}
	return "message"
}

type message struct {
	ID         int64 `json:"message_id"`
	Date       int64 `json:"date"`
	EditDate   int64 `json:"edit_date,omitempty"`
	Chat       Chat  `json:"chat"`
	From       *User `json:"from,omitempty"`
	SenderChat *Chat `json:"sender_chat,omitempty"`
	Thread     int64 `json:"message_thread_id,omitempty"`
	InTopic    bool  `json:"is_topic_message,omitempty"`

	Text            string    `json:"text,omitempty"`
	Entities        []entity  `json:"entities,omitempty"`
	Caption         string    `json:"caption,omitempty"`
	CaptionEntities []entity  `json:"caption_entities,omitempty"`
	Keyboard        *keyboard `json:"reply_markup,omitempty"`

	Origin  *origin  `json:"forward_origin,omitempty"`
	ViaBot  *User    `json:"via_bot,omitempty"`
	ReplyTo *message `json:"reply_to_message,omitempty"`
	Quote   *quote   `json:"quote,omitempty"`

	Album     string       `json:"media_group_id,omitempty"`
	Photo     []attachment `json:"photo,omitempty"`
	Voice     *attachment  `json:"voice,omitempty"`
	Audio     *attachment  `json:"audio,omitempty"`
	Video     *attachment  `json:"video,omitempty"`
	VideoNote *attachment  `json:"video_note,omitempty"`
	Document  *attachment  `json:"document,omitempty"`

	TopicCreated *topicCreated `json:"forum_topic_created,omitempty"`
	MigrateTo    int64         `json:"migrate_to_chat_id,omitempty"`
	MigrateFrom  int64         `json:"migrate_from_chat_id,omitempty"`
}

type entity struct {
	Type   string `json:"type"`
	Offset int    `json:"offset"`
	Length int    `json:"length"`
}

type origin struct {
	Type string `json:"type"`
	Date int64  `json:"date"`
	User User   `json:"sender_user"`
}

type quote struct {
	Text     string `json:"text"`
	Position int    `json:"position"`
}

type attachment struct {
	ID       string `json:"file_id"`
	UniqueID string `json:"file_unique_id"`
	Size     int    `json:"file_size,omitempty"`
	Path     string `json:"file_path,omitempty"`
	Name     string `json:"file_name,omitempty"`
	MIME     string `json:"mime_type,omitempty"`
	Width    int    `json:"width,omitempty"`
	Height   int    `json:"height,omitempty"`
	Diameter int    `json:"length,omitempty"`
	Seconds  int    `json:"duration,omitempty"`
}

type topicCreated struct {
	Name  string `json:"name"`
	Color int    `json:"icon_color"`
}

type press struct {
	ID       string   `json:"id"`
	From     User     `json:"from"`
	Message  *message `json:"message,omitempty"`
	Instance string   `json:"chat_instance"`
	Data     string   `json:"data"`
}

type memberChange struct {
	Chat Chat   `json:"chat"`
	From User   `json:"from"`
	Date int64  `json:"date"`
	Old  member `json:"old_chat_member"`
	New  member `json:"new_chat_member"`
}

type member struct {
	Status string `json:"status"`
	User   User   `json:"user"`
	Until  *int64 `json:"until_date,omitempty"`
}

type envelope struct {
	OK          bool    `json:"ok"`
	Result      any     `json:"result,omitempty"`
	Code        int     `json:"error_code,omitempty"`
	Description string  `json:"description,omitempty"`
	Advice      *advice `json:"parameters,omitempty"`
}

type advice struct {
	RetryAfter int   `json:"retry_after,omitempty"`
	MigrateTo  int64 `json:"migrate_to_chat_id,omitempty"`
}
