package media

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/models/chat"
	"github.com/oa/oa/telegram/botapi"
	"github.com/oa/oa/telegram/desk"
)

// A Reading is what a message's media add to it. If it has no Words and no Quotes, and the message no text, there is no task.
type Reading struct {
	// Words are those of the sender's own voice note. They count as typed, but are never a command.
	Words  string
	Quotes []desk.Quote
	Images []chat.Image
	// Notes tell the sender, in plain text, what could not be read and what mends that.
	Notes []string
	// Spoken is set when there are Words.
	Spoken bool
}

// The files of one message share a room that a small model's window can spare. Tools read the rest.
const (
	sharedRoom, leastRoom = 6000, 600
	// wordsRoom is some twenty minutes of talk.
	wordsRoom = 20_000
)

// Read reads the media of one message or album, of the message that it replies to, and for the admin in a group of
// what it points at. It leaves the captions to its caller, but for those of the files pointed at.
// It costs nothing for a message with no media. After ctx has ended, the Reading is incomplete.
func (m *Media) Read(ctx context.Context, p desk.Party, messages []*botapi.Message) Reading {
	sources := m.sourcesOf(p, messages)
	r := &reader{Media: m, party: p}
	r.sees = sync.OnceValue(func() bool { return m.senses.Sees(ctx, r.caller) })
	for _, s := range sources {
		if _, file := fileOf(s.Message); file != nil {
			r.files++
		}
	}
	for _, s := range sources {
		r.read(ctx, s)
	}
	// The model is told what it did not get, lest it make that up. That alone is no reason for a turn.
	hasText := slices.ContainsFunc(messages, func(m *botapi.Message) bool { return m.Text != "" || m.Caption != "" })
	if hasText || r.Words != "" || len(r.Quotes) > 0 {
		r.Quotes = append(r.Quotes, r.missed...)
	}
	r.Spoken = r.Words != ""
	return r.Reading
}

func (m *Media) sourcesOf(p desk.Party, messages []*botapi.Message) (sources []source) {
	if len(messages) == 0 {
		return nil
	}
	first := messages[0]
	earlier, relation := first.ReplyTo, repliedTo
	// A bot's voice note says what its text said.
	if earlier != nil && (!Has(earlier) || earlier.Voice != nil && earlier.From != nil && earlier.From.IsBot) {
		earlier = nil
	}
	inGroup := p.Rank == desk.AdminInGroup
	if earlier == nil && inGroup && first.Forward == nil && !Has(first) {
		earlier, relation = m.lately.meant(first, first.Text), pointedAt
	}
	switch {
	case earlier != nil && inGroup:
		for _, member := range m.lately.album(first.Place(), earlier) {
			sources = append(sources, source{member, relation})
		}
	case earlier != nil:
		sources = append(sources, source{earlier, relation})
	}
	for _, message := range messages {
		if inGroup {
			m.lately.album(first.Place(), message)
		}
		if Has(message) {
			sources = append(sources, source{message, sent})
		}
	}
	return sources
}

// A reader is one Read.
type reader struct {
	*Media
	Reading
	party desk.Party
	// files is the number that share the room.
	files int
	// missed stand for the files of which nothing could be read.
	missed []desk.Quote

	// caller and folder are looked up for the first file.
	caller *feature.Caller
	folder string
	sees   func() bool
}

func (r *reader) read(ctx context.Context, s source) {
	sentAs, file := fileOf(s.Message)
	switch {
	case s.Sticker != nil:
		r.quote(s, "sticker", cmp.Or(oneLine(s.Sticker.Emoji), "It has no emoji."))
	case s.Location != nil:
		r.quote(s, "location", fmt.Sprintf("Latitude %.6f, longitude %.6f", s.Location.Latitude, s.Location.Longitude))
	case s.Contact != nil:
		r.quote(s, "contact", oneLine(s.Contact.FirstName+" "+s.Contact.LastName)+", phone "+oneLine(s.Contact.Phone))
	case r.party.Rank != desk.Admin && r.party.Rank != desk.AdminInGroup:
		r.note("I can't open files or listen to recordings here. Please write it as text.")
		r.miss(s, sentAs, "files are not opened for this sender")
	default:
		r.readFile(ctx, s, sentAs, file)
	}
}

func (r *reader) quote(s source, noun, text string) {
	if s.relation != sent && r.party.Group {
		if s.relation == pointedAt && s.Caption != "" {
			text += "\nIts caption: " + clip(s.Caption, leastRoom)
		}
		text = "Shared by " + cmp.Or(s.sharer(), "someone") + ".\n" + text
	}
	r.Quotes = append(r.Quotes, desk.Quote{Source: s.title(noun), Text: text})
}

func (r *reader) miss(s source, sentAs form, why string) {
	r.missed = append(r.missed, desk.Quote{Source: s.title(string(sentAs)), Text: "It could not be read, so nothing of it is known: " + why + "."})
}

func (r *reader) note(text string) {
	if !slices.Contains(r.Notes, text) {
		r.Notes = append(r.Notes, text)
	}
}

// A plainError's text names nothing of the owner's machine, so a group may read it.
type plainError struct{ error }

func plainf(format string, args ...any) error { return plainError{fmt.Errorf(format, args...)} }

// explain words a failure for a party. Others read along in a group, so there it gives no path or address.
func explain(p desk.Party, c *feature.Caller, err error) string {
	need, needed := errors.AsType[*feature.NeedsSetup](err)
	plain, isPlain := errors.AsType[plainError](err)
	switch {
	case isPlain:
		return plain.Error()
	case needed && p.Rank == desk.Admin:
		return need.Error() + " on the computer"
	case needed:
		return "a part is not installed; run `oa setup " + need.Feature + "` on the computer"
	case p.Rank != desk.Admin:
		return "it is damaged, or reading it failed; in the admin's private chat I can say why"
	}
	text := strings.TrimSuffix(err.Error(), ".")
	if c != nil {
		redactor, _ := c.Redactor()
		text = redactor.Redact(text)
	}
	return text
}
