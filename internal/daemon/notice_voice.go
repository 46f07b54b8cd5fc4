package daemon

import (
	"os"
	"strings"

	"github.com/oa/oa/internal/display"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/scheduler/desk"
	"github.com/oa/oa/senses"
)

// spokenLength is about half a minute of speech.
const spokenLength = 400

// toVoice speaks what was asked for by voice. What is urgent, or for the owner wherever they are, it speaks only to one who has speech on.
func (r round) toVoice() error {
	n := r.notice
	if !r.wants(desk.Voice) || n.To.Via != desk.Voice && n.To.Via != "" && !isUrgent(n) {
		return nil
	}
	c, err := r.listenerFor(n.To)
	if err != nil {
		return err
	}
	wanted := n.To.Via == desk.Voice || r.voice.Talk.Speaks() || isUrgent(n) && senses.Speak.Get(c.Settings)
	if !wanted || !r.voice.Announce(c, aloud(n)) {
		return nil
	}
	return r.reach.told.note(n.Key, desk.Voice)
}

// aloud returns the Markdown to speak: the title, and as many whole sentences of the text as are soon said.
func aloud(n desk.Notice) string {
	text := strings.TrimSpace(display.Clean(n.Text))
	if runes := []rune(text); len(runes) > spokenLength {
		start := string(runes[:spokenLength])
		end := max(strings.LastIndex(start, ". "), strings.LastIndex(start, "\n"))
		// It comes first, since the cut may fall inside a code block.
		text = "This is the start; the rest is on the screen.\n\n" + start[:end+1]
		if end < 0 {
			text = "It is on the screen."
		}
	}
	return strings.TrimSpace(display.Clean(n.Title) + "\n\n" + text)
}

// listenerFor returns the maker as a caller, for their desktop, voice and speaker. The owner stands in for the zero Maker, and for one whose settings are broken.
func (d *daemon) listenerFor(m desk.Maker) (*feature.Caller, error) {
	if c, err := d.makerCaller(m); err == nil {
		return c, nil
	}
	c := &feature.Caller{Home: d.home, Dir: d.home.Dir, Environ: os.Environ(), Schema: d.schema}
	return c, c.Locate(d.loader, c.Dir, nil)
}
