package outbox

import (
	"errors"
	"fmt"
	"strings"

	"github.com/oa/oa/telegram/botapi"
)

// A Letter is something to say. It takes as many messages as its text needs.
type Letter struct {
	To botapi.Place `json:"-"`
	// Key, if set, names the messages that show the letter. A later letter with the same To and Key
	// edits them, and one with a blank Text deletes them. A key is remembered for a week after its last use.
	Key  string `json:"-"`
	Text string `json:"text,omitempty"`
	Form Form   `json:"form,omitempty"`
	// ReplyTo is the id of the message that the first part quotes, or 0.
	ReplyTo int64 `json:"replyTo,omitempty"`
	// Buttons are rows below the last part.
	Buttons [][]botapi.Button `json:"buttons,omitempty"`
	// File is sent with Text as its caption, or followed by a Text that is too long for one.
	File *File `json:"-"`
	// Silent messages make no sound on the phone.
	Silent bool `json:"silent,omitempty"`
	// Arrive matters to a posted letter whose Key is already shown.
	Arrive Arrival `json:"arrive,omitempty"`
}

// A Form is how a letter's text is to be read.
type Form int

// The forms. Columns is for text that is aligned with spaces, and Prose for oa's own words: plain, but for `code`.
const (
	Markdown Form = iota
	Plain
	Columns
	Prose
)

// An Arrival says what becomes of the messages that show a key. An edit does not notify the phone, and a new message does.
type Arrival int

const (
	// InPlace edits them.
	InPlace Arrival = iota
	// Below is Anew if other messages have come since them, and InPlace otherwise. See Outbox.Heard.
	Below
	// Anew sends new messages and then deletes the old ones.
	Anew
)

// A File is copied by Post, so the original may go once that returns.
type File struct {
	// Kind is a wish: a photo or a voice note that Telegram will not take as such goes as a document.
	Kind botapi.FileKind
	// Name is what the chat shows. It defaults to the last element of Path.
	Name string
	// Path is read unless it is empty, and then Data is the content.
	Path string
	Data []byte
}

// check finds what Telegram would refuse however often it was asked.
func (l Letter) check() error {
	const dataLimit = 64
	if l.To.Chat == 0 {
		return errors.New("a letter names no chat")
	}
	for _, row := range l.Buttons {
		for _, button := range row {
			if strings.TrimSpace(button.Label) == "" || button.Data == "" || len(button.Data) > dataLimit {
				return fmt.Errorf("the button %q needs a label, and data of 1 to %d bytes", button.Label, dataLimit)
			}
			if l.File == nil && strings.TrimSpace(l.Text) == "" {
				return errors.New("buttons need a text or a file to sit below")
			}
		}
	}
	return nil
}
