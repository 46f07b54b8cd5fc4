package tui

import (
	"strings"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/oa/oa/internal/tui/cells"
	"github.com/oa/oa/internal/tui/picker"
	"github.com/oa/oa/internal/tui/theme"
)

// clip and wrap are the ways onto the screen for text from outside.
func clip(text string, width int) string { return ansi.Truncate(picker.OneLine(text), width, "…") }

func wrap(text string, width int) (lines []string) {
	for _, row := range cells.Text(theme.Plain, text).Wrap(width) {
		lines = append(lines, row.String())
	}
	return lines
}

func paint(style lipgloss.Style, lines []string, indent string) []string {
	for i, line := range lines {
		lines[i] = indent + style.Render(line)
	}
	return lines
}

// flow puts as many items on each line as fit.
func flow(items []string, separator string, width int) []string {
	var lines []string
	for _, item := range items {
		if last := len(lines) - 1; last >= 0 && ansi.StringWidth(lines[last]+separator+item) <= width {
			lines[last] += separator + item
		} else {
			lines = append(lines, item)
		}
	}
	return lines
}

// rule draws a line with a label at either end. The right one gives way.
func rule(style lipgloss.Style, left, right string, width int) string {
	label := func(text string) string {
		if ansi.StringWidth(text) == 0 {
			return ""
		}
		return " " + text + " "
	}
	left, right = label(left), label(right)
	if ansi.StringWidth(left+right)+2 > width {
		right = ""
	}
	dash := style.Render("─")
	return ansi.Truncate(dash+left+style.Render(strings.Repeat("─", max(width-2-ansi.StringWidth(left+right), 0)))+right+dash, width, "")
}

func box(style lipgloss.Style, title, hint string, body []string, width int) []string {
	inner := max(width-4, 1)
	lines := []string{style.Render("╭") + rule(style, title, "", inner+2) + style.Render("╮")}
	side := style.Render("│")
	for _, line := range body {
		line = ansi.Truncate(line, inner, "…")
		lines = append(lines, side+" "+line+strings.Repeat(" ", max(inner-ansi.StringWidth(line), 0))+" "+side)
	}
	return append(lines, style.Render("╰")+rule(style, "", hint, inner+2)+style.Render("╯"))
}
