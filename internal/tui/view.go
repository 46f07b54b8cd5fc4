package tui

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/oa/oa/senses/talk"
)

// editorRules is the rows above and below the draft.
const editorRules = 2

// View lays the screen out from the bottom up. The transcript gets what is left.
func (m *model) View() tea.View {
	status := paint(m.theme.Plain, statusBar(m.theme, m.gauge.Vitals, m.width-2), " ")
	// A card is answered only while it is whole, so the status bar and the draft give way to it.
	reserved := 0
	if m.card != nil {
		reserved = m.card.leastRows()
	}
	if m.rows() < len(status)+max(len(status)+4, reserved+editorRules+1) {
		status = nil
	}
	now := time.Now()
	if m.voice.on() {
		status = append(status, m.microphoneView(now))
	}
	room := m.height - len(status)
	var input, panel []string
	var cursor *tea.Cursor
	if m.chooser != nil {
		input, cursor = m.chooserView(room)
	} else {
		input, cursor = m.editorView(max(min(room/3, room-reserved-editorRules), 1))
		panel = m.panelView(room - len(input))
	}
	lines := slices.Concat(m.activityView(now), panel, input, status)
	// On a screen too small for all that, the top goes.
	lines = lines[max(len(lines)-m.height, 0):]
	for i, line := range lines {
		lines[i] = ansi.Truncate(line, m.width, "")
	}
	m.streamHeight = m.height - len(lines)
	m.stream.SetSize(m.width, m.streamHeight)
	switch {
	case m.selection.dragged && len(m.selection.lines) == m.streamHeight:
		lines = append(m.selectionView(), lines...)
	case m.streamHeight > 0:
		lines = append([]string{m.stream.View()}, lines...)
	}

	view := tea.NewView(strings.Join(lines, "\n"))
	view.AltScreen, view.ReportFocus, view.MouseMode = true, true, tea.MouseModeCellMotion
	view.WindowTitle = m.title()
	if cursor.Y += room - len(input); cursor.Y >= 0 && cursor.X < m.width && (m.chooser != nil || !m.cardHasKeys()) {
		view.Cursor = cursor
	}
	return view
}

// title lets a terminal's tab say whether oa is at work or waits for an answer.
func (m *model) title() string {
	title := m.titleMark() + "oa · " + clip(filepath.Base(m.Project.Root), 40)
	switch {
	case m.card != nil:
		return title + " · waiting for you"
	case m.turn.running:
		return title + " · working"
	}
	return title
}

// editorView returns the editor between its two rules, and the cursor's place in those lines.
func (m *model) editorView(height int) ([]string, *tea.Cursor) {
	const prompt = " ❯ "
	t, indent := m.theme, ansi.StringWidth(prompt)
	m.editor.Ghost = m.partial(m.width-indent, height)
	view := m.editor.View(t, m.width-indent, height)
	if m.editor.Empty() && m.editor.Ghost == "" {
		view.Lines[0] = t.Faint.Render(m.placeholder())
	}
	more := func(arrow string, rows int) string {
		if rows == 0 {
			return ""
		}
		return t.Faint.Render(fmt.Sprint(arrow, " ", rows, " more"))
	}
	scrolled := ""
	if !m.stream.AtBottom() {
		scrolled = t.Accent.Render("↓ Scrolled up · Ctrl+End returns")
	} else if m.voice.Speaking && !m.voice.on() {
		scrolled = t.Accent.Render("♪ speaking") + t.Faint.Render(" · Esc stops")
	}
	border := t.Border
	if m.seated() {
		border = t.Bad
	}
	lines := []string{rule(border, more("↑", view.Above), scrolled, m.width)}
	for i, line := range view.Lines {
		if i == 0 {
			lines = append(lines, t.Accent.Render(prompt)+line)
		} else {
			lines = append(lines, strings.Repeat(" ", indent)+line)
		}
	}
	below := more("↓", view.Below)
	lines = append(lines, rule(border, below, modes(t, m.gauge.Vitals, m.width-8-ansi.StringWidth(below)), m.width))
	return lines, tea.NewCursor(indent+view.X, 1+view.Y)
}

func (m *model) placeholder() string {
	switch {
	case m.card != nil:
		return "Answer above, or type a message"
	case m.seated() && m.turn.running:
		return "Speak or type to steer the task"
	case m.seated() && m.voice.Mode == talk.Confirm:
		return "Speak or type; then say “send” or press Enter"
	case m.seated():
		return "Speak or type a task"
	case m.turn.running:
		return "Type to steer the task"
	}
	return "Give a task · / commands · @ files · ? keys"
}

// panelView is what stands over the editor: a menu, the keys, or a question.
func (m *model) panelView(room int) []string {
	const transcriptShare = 4
	if m.asksForKeys() {
		return paint(m.theme.Faint, wrap(keysText(), m.width-3), "   ")
	}
	menu := m.completionView(room - 1)
	if m.card == nil || len(m.completion.list.Items) > 0 {
		return menu
	}
	return m.cardView(room - room/transcriptShare)
}

func (m *model) banner() string {
	dir := m.Project.Dir
	if rest, ok := strings.CutPrefix(dir, m.getenv("HOME")+string(filepath.Separator)); ok && m.getenv("HOME") != "" {
		dir = filepath.Join("~", rest)
	}
	return "oa " + clip(m.Version, 24) + " · " + clip(dir, 200)
}
