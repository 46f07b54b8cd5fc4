// Package picker is a list to choose from, and the loose matching that narrows it.
package picker

import (
	"fmt"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/oa/oa/internal/display"
	"github.com/oa/oa/internal/tui/theme"
)

// An Item is a row. Its Label and Detail may be any text, and are cleaned when drawn.
type Item struct {
	Label, Detail string
	// Value is what choosing it gives.
	Value   string
	Current bool
}

// A List is items, of which one is selected. The zero value is empty.
type List struct {
	Items   []Item
	At, top int
}

// Selected returns the selected item, if there is one.
func (l *List) Selected() (Item, bool) {
	if len(l.Items) == 0 {
		return Item{}, false
	}
	return l.Items[l.At], true
}

// Press moves the selection, and reports whether the key was one for that.
func (l *List) Press(key string) bool {
	const page = 8
	n := len(l.Items)
	switch {
	case n == 0:
		return false
	case key == "up" || key == "ctrl+p":
		l.At = (l.At + n - 1) % n
	case key == "down" || key == "ctrl+n":
		l.At = (l.At + 1) % n
	case key == "pgup":
		l.At = max(l.At-page, 0)
	case key == "pgdown":
		l.At = min(l.At+page, n-1)
	default:
		return false
	}
	return true
}

// Position says where the selection is, as in "3/40".
func (l *List) Position() string {
	return fmt.Sprintf("%d/%d", min(l.At+1, len(l.Items)), len(l.Items))
}

// View draws at most height rows, among them the selected one.
func (l *List) View(t *theme.Theme, width, height int) []string {
	height = max(height, 1)
	l.top = max(min(l.top, l.At, len(l.Items)-height), l.At-height+1, 0)
	items := l.Items[l.top:min(l.top+height, len(l.Items))]
	labels, details := make([]string, len(items)), make([]string, len(items))
	column, widest := 0, 0
	for i, item := range items {
		labels[i], details[i] = OneLine(item.Label), OneLine(item.Detail)
		if item.Current {
			details[i] = strings.TrimSuffix("✓ current · "+details[i], " · ")
		}
		column, widest = max(column, ansi.StringWidth(labels[i])), max(widest, ansi.StringWidth(details[i]))
	}
	if widest > 0 {
		column = min(column, max(width-4-widest, width*2/5))
	}
	column = max(min(column, width-2), 1)
	lines := make([]string, len(items))
	for i := range items {
		label := ansi.Truncate(labels[i], column, "…")
		gap := strings.Repeat(" ", max(column-ansi.StringWidth(label), 0)+2)
		detail := ansi.Truncate(details[i], width-column-4, "…")
		if lines[i] = "  " + label + gap + t.Faint.Render(detail); l.top+i == l.At {
			lines[i] = t.Accent.Bold(true).Render("❯ "+label) + gap + detail
		}
	}
	return lines
}

// OneLine returns the start of any text as one line that is safe to draw. It keeps the indentation, which may show a tree.
func OneLine(text string) string {
	const enough = 2048
	text = strings.TrimRight(display.Clean(text[:min(len(text), enough)]), "\n")
	return strings.ReplaceAll(strings.ReplaceAll(text, "\t", " "), "\n", " ↵ ")
}
