package outbox

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"log/slog"

	"github.com/oa/oa/telegram/botapi"
	"github.com/oa/oa/telegram/markup"
)

// A layout is what Telegram's refusals have changed about how a letter is cut into messages.
type layout struct {
	// Limit is a part's length, or 0 for Telegram's published one.
	Limit       int  `json:"limit,omitempty"`
	Uncaptioned bool `json:"uncaptioned,omitempty"`
	AsDocument  bool `json:"asDocument,omitempty"`
	// Unsent says why the file cannot go. A note takes its place.
	Unsent string `json:"unsent,omitempty"`
}

// A piece is one message as it should be.
type piece struct {
	markup.Part
	file    bool
	buttons [][]botapi.Button
	sum     string
}

// A job is a letter on its way, with what need not outlive the process.
type job struct {
	posted
	pieces []piece
	// laidOut is the layout of pieces, and nil before there are any.
	laidOut *layout
	// dress holds, by index, the pieces that Telegram has refused as they were.
	dress map[int]dress
	// start is the piece at which a draft goes on.
	start         int
	brokenUploads int
}

// A dress is how much of a piece is sent. Each is the fallback of the one before.
type dress int

const (
	formatted dress = iota
	unformatted
	// bare has no buttons and quotes nothing.
	bare
)

// rewrite gives a draft its newest text. The fallbacks stay, or a text that keeps changing would never get to use one.
func (j *job) rewrite(letter Letter) { j.Letter, j.laidOut = letter, nil }

func (j *job) layOut(as layout) []piece {
	if j.laidOut == nil || *j.laidOut != as {
		j.pieces, j.laidOut = cut(j.posted, as), &as
	}
	return j.pieces
}

func cut(p posted, as layout) (pieces []piece) {
	limit := cmp.Or(as.Limit, markup.MessageLimit)
	parts := render(p.Letter, limit)
	switch {
	case p.Spooled == nil:
	case as.Unsent != "":
		parts = append(markup.PlainWithin(fmt.Sprintf("Could not send %s: %s", p.Spooled.Name, as.Unsent), limit), parts...)
	default:
		pieces = []piece{{file: true}}
		if caption := render(p.Letter, markup.CaptionLimit); len(caption) == 1 && !as.Uncaptioned {
			pieces[0].Part, parts = caption[0], nil
		}
	}
	for _, part := range parts {
		pieces = append(pieces, piece{Part: part})
	}
	for i := range pieces {
		if i == len(pieces)-1 {
			pieces[i].buttons = p.Buttons
		}
		content := fmt.Appendf(nil, "%q %q", pieces[i].HTML, pieces[i].buttons)
		if pieces[i].file {
			content = append(content, p.Spooled.Copy...)
		}
		pieces[i].sum = fmt.Sprintf("%.12x", sha256.Sum256(content))
	}
	return pieces
}

func render(letter Letter, limit int) (parts []markup.Part) {
	// A stored letter that crashed the parser would crash every later start too.
	defer func() {
		if cause := recover(); cause != nil {
			slog.Error("telegram: sending a text unformatted, since it cannot be rendered", "panic", cause)
			parts = markup.PlainWithin(letter.Text, limit)
		}
	}()
	switch letter.Form {
	case Plain:
		return markup.PlainWithin(letter.Text, limit)
	case Prose:
		return markup.ProseWithin(letter.Text, limit)
	case Columns:
		return markup.ColumnsWithin(letter.Text, limit)
	default:
		return markup.RenderWithin(letter.Text, limit)
	}
}

func (j *job) outgoing(i int) botapi.Outgoing {
	p := j.pieces[i]
	// The phone sounds once for a letter, however many messages it takes.
	m := botapi.Outgoing{To: j.To, Text: p.HTML, HTML: p.HTML != "", Buttons: p.buttons, Silent: j.Silent || i > 0}
	if i == 0 {
		m.ReplyTo = j.ReplyTo
	}
	if j.dress[i] >= unformatted {
		m.Text, m.HTML = p.Plain, false
	}
	if j.dress[i] >= bare {
		m.Buttons, m.ReplyTo = nil, 0
	}
	return m
}

func (j *job) undress(i int) {
	if j.dress == nil {
		j.dress = map[int]dress{}
	}
	j.dress[i]++
}
