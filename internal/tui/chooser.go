package tui

import (
	"slices"
	"strconv"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/tui/editor"
	"github.com/oa/oa/internal/tui/picker"
)

// A chooser is a list that typing narrows.
type chooser struct {
	title  string
	all    []picker.Item
	list   picker.List
	filter editor.Editor
	choose func(value string)
	// local is set if what it sends can be kept for this project alone.
	local bool
}

// offer opens a chooser on a command's choices.
func (m *model) offer(name string, choices []feature.Choice) {
	command, _ := m.command(name)
	c := &chooser{title: "/" + name, local: strings.Contains(command.Usage, "--local")}
	c.choose = func(command string) { m.send(&message{text: command, picked: true}) }
	for _, choice := range choices {
		c.all = append(c.all, picker.Item{Label: choice.Label, Detail: choice.Detail, Value: choice.Command, Current: choice.Current})
	}
	c.list = picker.List{Items: c.all, At: max(slices.IndexFunc(c.all, func(item picker.Item) bool { return item.Current }), 0)}
	m.chooser = c
	m.stir()
}

func (m *model) searchHistory() {
	entries := m.history.entries
	c := &chooser{title: "History"}
	c.choose = func(value string) {
		i, _ := strconv.Atoi(value)
		m.editor.Set(entries[i].recall())
		m.dismissCompletion()
	}
	for i, entry := range slices.Backward(entries) {
		c.all = append(c.all, picker.Item{Label: m.masked(entry.text), Value: strconv.Itoa(i)})
	}
	c.list.Items, m.chooser = c.all, c
}

func (m *model) pressChooser(msg tea.KeyPressMsg) {
	c := m.chooser
	item, selected := c.list.Selected()
	switch key := msg.String(); {
	case key == "esc":
		m.chooser = nil
	case key == "enter" && selected:
		m.chooser = nil
		c.choose(item.Value)
	case key == "tab" && selected && c.local:
		m.chooser = nil
		c.choose(item.Value + " --local")
	case key == "ctrl+r":
		c.list.Press("down")
	case c.list.Press(key):
	case typed(msg):
		c.filter.Type(msg.Text)
		c.narrow()
	case c.filter.Press(key):
		c.narrow()
	}
}

func (c *chooser) narrow() {
	c.list = picker.List{Items: picker.Match(c.filter.Draft().Text(), c.all, func(item picker.Item) string {
		return strings.TrimSpace(item.Label + " " + item.Detail)
	})}
}

// chooserView returns the lines, and the cursor's place in them.
func (m *model) chooserView(height int) ([]string, *tea.Cursor) {
	const maxRows = 12
	c, t := m.chooser, m.theme
	width := max(m.width-4, 1)
	filter := c.filter.View(t, width-2, 1)
	if c.filter.Empty() {
		filter.Lines[0] = t.Faint.Render("Type to filter")
	}
	// The height stays as the list narrows, so that the filter does not move under the user's eyes.
	rows := make([]string, max(min(height-3, maxRows, len(c.all)), 1))
	if copy(rows, c.list.View(t, width, len(rows))) == 0 {
		rows[0] = t.Faint.Render("  Nothing matches.")
	}
	hint := "Enter chooses · Esc closes"
	if c.local {
		hint = "Enter chooses · Tab: this project only · Esc closes"
	}
	title := t.Bold.Render(c.title) + " " + t.Faint.Render(c.list.Position())
	return box(t.Border, title, t.Faint.Render(hint), append([]string{t.Accent.Render("⌕ ") + filter.Lines[0]}, rows...), m.width), tea.NewCursor(4+filter.X, 1)
}
