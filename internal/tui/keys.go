package tui

import (
	"fmt"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/oa/oa/internal/tui/editor"
)

// keys is the help for the keyboard. It fits in 60 columns.
var keys = [][2]string{
	{"Enter", "Send, or steer the running task"},
	{"Shift+Enter", `New line; also Alt+Enter, Ctrl+J, \ Enter`},
	{"Esc", "Close the menu, or stop the task"},
	{"/ @ Tab", "Complete a command or a file"},
	{"↑ ↓ Ctrl+R", "Recall or search what you typed"},
	{"Shift+Tab", "Change the approval mode"},
	{"PgUp PgDn", "Scroll; Ctrl+Home, Ctrl+End to the ends"},
	{"Ctrl+O", "Unfold or fold the tool calls"},
	{"Ctrl+X", "Copy the last answer; drag to copy text"},
	{"Ctrl+G", "Write the message in $EDITOR"},
	{"F2", "Switch the microphone on or off"},
	{"Ctrl+_", "Undo"},
	{"Ctrl+C", "Clear; twice, leave. The task goes on"},
}

func keysText() string {
	var lines []string
	for _, key := range keys {
		lines = append(lines, fmt.Sprintf("%-13s%s", key[0], key[1]))
	}
	return strings.Join(lines, "\n")
}

// helpText keeps each command to one row, since /help COMMAND has the rest.
func (m *model) helpText(commands string) string {
	const margins = 5
	var rows []string
	for row := range strings.Lines(commands) {
		rows = append(rows, clip(row, max(m.width-margins, 20)))
	}
	return strings.Join(rows, "\n") + "\n\n" + keysText()
}

// typed reports whether a key is text, and no chord.
func typed(msg tea.KeyPressMsg) bool {
	return msg.Text != "" && msg.Mod&(tea.ModCtrl|tea.ModAlt|tea.ModSuper) == 0
}

func (m *model) press(msg tea.KeyPressMsg) {
	key := msg.String()
	interrupted := m.interrupted
	if m.interrupted, m.selection = (time.Time{}), (selection{}); !interrupted.IsZero() {
		// Its word about a second press no longer holds.
		m.flash = ""
	}
	switch {
	case key == "ctrl+c" && time.Since(interrupted) < 3*time.Second:
		m.leave()
		m.interrupted = interrupted
	case key == "ctrl+c":
		m.clear()
	case key == "ctrl+z":
		m.do(tea.Suspend)
	case key == "ctrl+l":
		m.do(tea.ClearScreen)
	case key == "f2":
		m.toggleMicrophone()
	case m.chooser != nil:
		m.pressChooser(msg)
		m.stir()
	case m.pressCompletion(key):
		m.stir()
	case m.pressTranscript(key), m.card != nil && m.pressCard(key):
	default:
		m.stir()
		m.pressEditor(msg)
	}
}

// clear is the first Ctrl+C.
func (m *model) clear() {
	if m.chooser == nil {
		m.editor.Set(nil)
		m.history.rewind()
	}
	m.chooser, m.interrupted = nil, time.Now()
	m.stir()
	if m.turn.running {
		m.say("Ctrl+C again leaves, and the task goes on. Esc stops it.")
		return
	}
	m.say("Press Ctrl+C again to leave.")
}

func (m *model) pressTranscript(key string) bool {
	page := max(m.streamHeight-2, 1)
	if m.card != nil {
		page = max(m.card.page-1, 1)
	}
	switch key {
	case "pgup":
		m.scroll(-page)
	case "pgdown":
		m.scroll(page)
	case "shift+up":
		m.scroll(-1)
	case "shift+down":
		m.scroll(1)
	case "ctrl+home":
		m.stream.Top()
	case "ctrl+end":
		m.stream.Bottom()
	case "ctrl+o":
		m.stream.ToggleFolds()
	case "ctrl+x":
		m.copy(m.stream.LastAnswer())
	case "shift+tab":
		m.cycleApproval()
	default:
		return false
	}
	return true
}

func (m *model) scroll(lines int) {
	if !m.card.scroll(lines) {
		m.stream.Scroll(lines)
	}
}

func (m *model) pressEditor(msg tea.KeyPressMsg) {
	switch key := msg.String(); {
	case typed(msg):
		m.editor.Type(msg.Text)
	case key == "enter" && strings.HasSuffix(m.editor.Before(), `\`):
		m.editor.Complete(`\`, "\n")
	case key == "enter":
		m.submit(false)
	case key == "esc" && m.asksForKeys():
		m.editor.Take()
	case key == "esc":
		m.interrupt()
	case key == "ctrl+d" && m.editor.Empty():
		m.leave()
	case key == "ctrl+r":
		m.searchHistory()
	case key == "ctrl+g":
		m.compose()
	case key == "tab":
		m.openArguments()
	case m.editor.Press(key):
	case key == "up" || key == "ctrl+p":
		m.recall(m.history.move(-1, m.editor.Draft()))
	case key == "down" || key == "ctrl+n":
		m.recall(m.history.move(1, m.editor.Draft()))
	}
}

func (m *model) recall(d editor.Draft, found bool) {
	if found {
		m.editor.Set(d)
		// A menu would take the next arrow for itself.
		m.dismissCompletion()
	}
}

func (m *model) asksForKeys() bool {
	d := m.editor.Draft()
	return len(d) == 1 && d.Outline() == "?"
}
