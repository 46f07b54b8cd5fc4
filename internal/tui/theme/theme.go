// Package theme holds the terminal's styles, for dark and light backgrounds and for no colour at all.
// Nothing is told by colour alone: marks, bold and reverse say the same.
package theme

import "charm.land/lipgloss/v2"

// A Theme is not changed once it is made.
type Theme struct {
	Plain, Faint, Bold, Accent, Good, Warn, Bad, Border, Selected lipgloss.Style
	Dark, Colour                                                  bool
}

// New returns the theme for a background.
func New(dark, colour bool) *Theme {
	t := &Theme{Dark: dark, Colour: colour}
	t.Plain, t.Faint, t.Bold, t.Accent, t.Border = t.style(Plain), t.style(Faint), t.style(Bold), t.style(Accent), t.style(Border)
	t.Good, t.Warn, t.Bad, t.Selected = t.style(Good), t.style(Warn), t.style(Bad), t.style(Accent).Reverse(true)
	return t
}

func (t *Theme) style(ink Ink) lipgloss.Style {
	ink, fore, _ := t.resolve(ink)
	style := lipgloss.NewStyle().Bold(ink&Bold != 0)
	if fore != 0 {
		style = style.Foreground(fore)
	}
	return style
}
