package tui

import (
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"
)

// A selection is a drag over the transcript. The terminal's own is not to be had while the mouse is reported.
type selection struct {
	// lines are the transcript as it stood at the press, and stay on the screen so that the text holds still.
	lines    []string
	from, to tea.Mouse
	dragged  bool
}

func (m *model) point(msg tea.MouseMsg) {
	const wheelLines = 3
	at, s := msg.Mouse(), &m.selection
	switch msg.(type) {
	case tea.MouseWheelMsg:
		by := map[tea.MouseButton]int{tea.MouseWheelUp: -wheelLines, tea.MouseWheelDown: wheelLines}[at.Button]
		if at.Y < m.streamHeight || !m.card.scroll(by) {
			m.stream.Scroll(by)
		}
	case tea.MouseClickMsg:
		if *s = (selection{}); at.Button == tea.MouseLeft && at.Y < m.streamHeight {
			*s = selection{lines: strings.Split(m.stream.View(), "\n"), from: at, to: at}
		}
	case tea.MouseMotionMsg:
		s.to, s.dragged = at, s.lines != nil && (s.dragged || at.X != s.from.X || at.Y != s.from.Y)
	case tea.MouseReleaseMsg:
		if s.dragged {
			m.copy(s.text())
		} else if s.lines != nil {
			m.stream.Click(s.from.Y)
		}
		*s = selection{}
	}
}

// each visits the selected columns of every selected line.
func (s selection) each(visit func(y, left, right int)) {
	first, last := s.from, s.to
	if first.Y > last.Y || first.Y == last.Y && first.X > last.X {
		first, last = last, first
	}
	for y := max(first.Y, 0); y <= last.Y && y < len(s.lines); y++ {
		left, right := 0, ansi.StringWidth(s.lines[y])
		if y == first.Y {
			left = min(first.X, right)
		}
		if y == last.Y {
			right = min(last.X+1, right)
		}
		visit(y, left, right)
	}
}

func (s selection) text() string {
	var lines []string
	s.each(func(y, left, right int) {
		lines = append(lines, strings.TrimRight(ansi.Strip(ansi.Cut(s.lines[y], left, right)), " "))
	})
	return strings.Join(lines, "\n")
}

func (m *model) selectionView() []string {
	lines := slices.Clone(m.selection.lines)
	m.selection.each(func(y, left, right int) {
		line := lines[y]
		lines[y] = ansi.Truncate(line, left, "") + ansi.ResetStyle + m.theme.Selected.Render(ansi.Strip(ansi.Cut(line, left, right))) + ansi.TruncateLeft(line, right, "")
	})
	return lines
}
