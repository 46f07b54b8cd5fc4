package remote

import (
	"cmp"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/telegram/botapi"
	"github.com/oa/oa/telegram/live"
	"github.com/oa/oa/telegram/markup"
)

// A Picker offers a command's choices.
type Picker struct {
	To botapi.Place
	// Key is the letter's. A Picker whose key is known is not sent again.
	Key string
	// Title is plain text, and so is the Note below it but for `code`.
	Title, Note string
	ReplyTo     int64
	// A choice with no Command only closes the picker.
	Choices []feature.Choice
}

const (
	pickerLife = 24 * time.Hour
	pageLength = 8
	// buttonLength is about what a phone shows of a label.
	buttonLength, labelLength, detailLength, titleLength = 36, 120, 120, 300
	currentMark                                          = "● "
)

// Offer sends a picker, open at the page of the current choice, in one commit with also, which may be nil.
func (r *Remote) Offer(also func(*sql.Tx) error, p Picker) error {
	if len(p.Choices) == 0 {
		return errors.New("there is nothing to choose from")
	}
	k := keyboard{Key: p.Key, Kind: pickerKind, To: p.To, ReplyTo: p.ReplyTo}
	k.Text = "**" + markup.Escape(cmp.Or(live.Line(p.Title, titleLength), "Choose one")) + "**"
	for line := range strings.Lines(p.Note) {
		k.Text += "  \n" + live.Prose(line, titleLength)
	}
	for i, c := range p.Choices {
		label := cmp.Or(live.Line(c.Label, labelLength), live.Line(c.Command, labelLength), "(no name)")
		k.Options = append(k.Options, option{Label: label, Value: c.Command, Detail: live.Line(c.Detail, detailLength), Current: c.Current})
		if c.Current {
			k.Page = i / pageLength
		}
	}
	return r.present(also, k, pickerLife)
}

func (k keyboard) pages() int { return (len(k.Options) + pageLength - 1) / pageLength }

func (k keyboard) span() (from, to int) {
	return k.Page * pageLength, min((k.Page+1)*pageLength, len(k.Options))
}

// numbered reports whether the buttons of a page cannot say all, so that a list above them must.
func (k keyboard) numbered() bool {
	from, to := k.span()
	return slices.ContainsFunc(k.Options[from:to], func(o option) bool {
		_, long := live.Cut(o.Label, buttonLength)
		return long || o.Detail != ""
	})
}

// legend is the Markdown between a picker's title and its buttons.
func (k keyboard) legend() string {
	var lines []string
	from, to := k.span()
	for i := from; i < to && k.numbered(); i++ {
		line := fmt.Sprintf("**%d** · %s", i+1, markup.Escape(k.Options[i].Label))
		if detail := k.Options[i].Detail; detail != "" {
			line += " — " + markup.Escape(detail)
		}
		lines = append(lines, line)
	}
	if k.pages() > 1 {
		lines = append(lines, fmt.Sprintf("Page %d of %d", k.Page+1, k.pages()))
	}
	if len(lines) == 0 {
		return ""
	}
	return "\n\n" + strings.Join(lines, "  \n")
}

// page returns a row for each choice, and one that turns the page.
func (k keyboard) page() (rows [][]botapi.Button) {
	from, to := k.span()
	for i, button := range k.buttons(from, to) {
		if k.numbered() {
			button.Label = fmt.Sprintf("%d · %s", from+i+1, live.Line(button.Label, buttonLength))
		}
		rows = append(rows, []botapi.Button{button})
	}
	var turning []botapi.Button
	if k.Page > 0 {
		turning = append(turning, botapi.Button{Label: "‹ Back", Data: k.ID + turns + strconv.Itoa(k.Page-1)})
	}
	if k.Page < k.pages()-1 {
		turning = append(turning, botapi.Button{Label: "Next ›", Data: k.ID + turns + strconv.Itoa(k.Page+1)})
	}
	if len(turning) > 0 {
		rows = append(rows, turning)
	}
	return rows
}
