package tui

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"github.com/oa/oa/senses/talk"
)

// rows is the height without the microphone's row, which nothing may take.
func (m *model) rows() int {
	if m.voice.on() {
		return m.height - 1
	}
	return m.height
}

// counting reports whether a pause is running out.
func (v *voice) counting(now time.Time) bool { return v.on() && v.Until.After(now) }

// ear returns a word for a microphone that does not simply hear, and a longer form of it.
func (v *voice) ear() (word, phrase string) {
	switch v.Ear {
	case talk.Opening:
		return "opening", "opening…"
	case talk.Waiting:
		return "waiting", "waiting for “" + clip(v.WakePhrase, 40) + "”"
	case talk.Asleep:
		return "asleep", "asleep, say “wake up”"
	case talk.Dictating:
		return "dictating", "dictating, say “stop dictation”"
	case talk.Deaf:
		return "deaf", "deaf for now"
	default:
		return "", ""
	}
}

// microphoneView is the screen's last row while the microphone is on. It has the longest wording that fits.
func (m *model) microphoneView(now time.Time) string {
	v, t := &m.voice, m.theme
	mark := t.Bad.Bold(true).Render("● REC")
	if v.counting(now) {
		mark += t.Bold.Render(fmt.Sprintf(" %.1fs", v.Until.Sub(now).Seconds()))
	}
	word, phrase := v.ear()
	word, phrase = t.Warn.Render(word), t.Warn.Render(phrase)
	var note, speaking string
	if v.Speaking {
		note, speaking = t.Accent.Render("♪"), t.Accent.Render("♪ speaking")
	}
	place, where := t.Bold.Render("here"), t.Bold.Render("speech goes here")
	if !m.seated() {
		name := clip(filepath.Base(v.Seat.Project), 24)
		place = "→ " + name
		where = "speech goes to " + name + ", " + cmp.Or(clip(v.Seat.Session, 24), "a new conversation")
		if m.session != "" && v.Seat.Session == m.session {
			where = "speech goes to this conversation"
		}
	}
	join := func(separator string, parts ...string) string {
		return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return ansi.StringWidth(part) == 0 }), separator)
	}
	dot, mode := t.Faint.Render(" · "), clip(string(v.Mode), 10)
	for _, parts := range [][]string{
		{phrase, speaking, where, t.Faint.Render("F2 switches off")}, {phrase, speaking, where}, {phrase, note, place}, {word, note, place},
	} {
		if line := " " + mark + " " + mode + dot + join(dot, parts...); ansi.StringWidth(line) <= m.width {
			return line
		}
	}
	if m.seated() {
		return join(" ", mark, word, note, mode)
	}
	return join(" ", mark, word, note, place)
}

// titleMark goes first in the window's title, since a tab cuts the end off.
func (m *model) titleMark() string {
	if !m.voice.on() {
		return ""
	}
	word, _ := m.voice.ear()
	return strings.TrimSpace("● REC "+word) + " · "
}

// partial is the words that are being spoken. If they outgrow the editor, the newest matter most.
func (m *model) partial(width, height int) string {
	if !m.seated() || m.voice.Partial == "" {
		return ""
	}
	const wrapLoss = 8
	words := clip(m.voice.Partial, len(m.voice.Partial))
	if over := ansi.StringWidth(words) - max(height-1, 1)*max(width-wrapLoss, 1); over > 0 {
		return ansi.TruncateLeft(words, over+1, "…")
	}
	return words
}
