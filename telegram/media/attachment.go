package media

import (
	"cmp"
	"slices"
	"strings"

	"github.com/oa/oa/telegram/botapi"
)

// A form is the way in which a file was sent, as a message would name it. What the file is, only its content tells.
type form string

const (
	photo     form = "photo"
	voice     form = "voice note"
	audio     form = "recording"
	video     form = "video"
	videoNote form = "video note"
	animation form = "animation"
	anyFile   form = "file"
)

// A relation is how a message came to be read.
type relation int

const (
	sent relation = iota
	repliedTo
	// pointedAt is for what was shared in a group a little earlier.
	pointedAt
)

// A source is a message whose media are to be read.
type source struct {
	*botapi.Message
	relation relation
}

// Has reports whether a message holds more than text.
func Has(m *botapi.Message) bool {
	_, file := fileOf(m)
	return file != nil || m.Sticker != nil || m.Location != nil || m.Contact != nil
}

// fileOf returns nil for a message with nothing to download.
func fileOf(m *botapi.Message) (form, *botapi.File) {
	switch {
	case len(m.Photo) > 0:
		return photo, new(slices.MaxFunc(m.Photo, func(a, b botapi.File) int {
			return cmp.Or(cmp.Compare(a.Width*a.Height, b.Width*b.Height), cmp.Compare(a.Size, b.Size))
		}))
	case m.Voice != nil:
		return voice, m.Voice
	case m.Audio != nil:
		return audio, m.Audio
	case m.Video != nil:
		return video, m.Video
	case m.VideoNote != nil:
		return videoNote, m.VideoNote
	// An animation comes as a Document too, for old clients.
	case m.Animation != nil:
		return animation, m.Animation
	}
	return anyFile, m.Document
}

// isOwnVoice reports whether the sender themselves is speaking.
func (s source) isOwnVoice() bool {
	return s.Voice != nil && s.relation == sent && s.Forward == nil && s.ViaBot == nil && s.SenderChat == nil
}

// title tells the model what it is and how it came, such as "a forwarded voice note".
func (s source) title(noun string) string {
	if s.Forward != nil || s.ViaBot != nil {
		noun = "forwarded " + noun
	}
	title := "a " + noun
	if strings.ContainsRune("aeiou", rune(noun[0])) {
		title = "an " + noun
	}
	switch s.relation {
	case repliedTo:
		return title + " in the message replied to"
	case pointedAt:
		return title + " shared earlier in this chat"
	default:
		return title
	}
}

// sharer is the name that whoever sent the message has chosen, or "".
func (s source) sharer() string {
	switch {
	case s.SenderChat != nil:
		return oneLine(s.SenderChat.Title)
	case s.From != nil:
		return oneLine(s.From.FirstName + " " + s.From.LastName)
	}
	return ""
}
