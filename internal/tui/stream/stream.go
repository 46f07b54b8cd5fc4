// Package stream is the transcript of the terminal UI.
package stream

import (
	"encoding/json"
	"strings"
	"unicode"

	"github.com/charmbracelet/x/ansi"

	"github.com/oa/oa/agent"
	"github.com/oa/oa/internal/api"
	"github.com/oa/oa/internal/tui/theme"
)

// A Kind says what the application's own text is.
type Kind int

// The kinds.
const (
	// Command is the echo of a slash command.
	Command Kind = iota
	// Output is a command's plain answer. Its columns are kept.
	Output
	Notice
	Error
	// Banner is styled already.
	Banner
)

// A Stream is a transcript and the window on it.
type Stream struct {
	width, height, up int
	text, answer      string
}

// New returns an empty transcript.
func New(*theme.Theme) *Stream { return &Stream{} }

// SetTheme restyles everything.
func (s *Stream) SetTheme(*theme.Theme) {}

// SetSize sets the size of the window.
func (s *Stream) SetSize(width, height int) { s.width, s.height = width, max(height, 0) }

// View returns exactly height lines, none wider than width.
func (s *Stream) View() string {
	lines := strings.Split(ansi.Hardwrap(s.text, s.width, true), "\n")
	s.up = max(0, min(s.up, len(lines)-s.height))
	lines = append(lines[max(0, len(lines)-s.height-s.up):], make([]string, s.height)...)
	return strings.Join(lines[:s.height], "\n")
}

// Apply shows an event. own is false for other conversations.
func (s *Stream) Apply(e api.Watched, own bool) {
	switch {
	case !own:
	case e.Type == agent.EventText:
		s.text += Clean(e.Said())
	case e.Type == agent.EventUser:
		s.text += "\n› " + Clean(e.Said()) + "\n"
	case e.Type == agent.EventToolCall:
		s.Add(Notice, e.Name+" "+string(e.Args))
	case e.Type == agent.EventDone:
		s.answer = e.Said()
		s.Add(Error, e.Error)
	case e.Type == agent.EventNotice, e.Type == agent.EventRetry, e.Type == agent.EventAttached:
		s.Add(Notice, e.Said())
	}
}

// Add shows the application's own text.
func (s *Stream) Add(kind Kind, text string) {
	if kind != Banner {
		text = Clean(text)
	}
	s.text += "\n" + text + "\n"
}

// Reset empties the transcript.
func (s *Stream) Reset() { s.text, s.answer, s.up = "", "", 0 }

// Scroll moves the window. Negative is up.
func (s *Stream) Scroll(lines int) { s.up = max(0, s.up-lines) }

// Top shows the beginning.
func (s *Stream) Top() { s.up = len(s.text) }

// Bottom shows the end, and follows it.
func (s *Stream) Bottom() { s.up = 0 }

// AtBottom reports whether the window follows new output.
func (s *Stream) AtBottom() bool { return s.up == 0 }

// ToggleFolds folds or unfolds everything.
func (s *Stream) ToggleFolds() {}

// Click folds or unfolds what is on a row of the window.
func (s *Stream) Click(int) {}

// LastAnswer returns the Markdown of the last answer.
func (s *Stream) LastAnswer() string { return s.answer }

// Clean makes text safe to show.
func Clean(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' || unicode.Is(unicode.Bidi_Control, r) {
			return -1
		}
		return r
	}, ansi.Strip(text))
}

// Call returns the whole arguments of a call, for an approval card.
func Call(_ *theme.Theme, _ string, args json.RawMessage, width int) []string {
	return strings.Split(ansi.Hardwrap(Clean(string(args)), width, true), "\n")
}
