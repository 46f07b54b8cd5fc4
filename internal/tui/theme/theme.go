// Package theme holds the terminal's styles, for dark and light backgrounds and for no colour at all.
// Nothing is told by colour alone: marks, bold and reverse say the same.
package theme

import "charm.land/lipgloss/v2"

// A Theme is not changed once it is made.
type Theme struct {
	Plain, Faint, Bold, Accent, Good, Warn, Bad, Border, Selected lipgloss.Style
	Dark, Colour                                                  bool
}

// New returns the theme for a background. Its colours are from the fixed part of the 256-colour palette,
// so their contrast does not depend on the user's first sixteen.
func New(dark, colour bool) *Theme {
	plain := lipgloss.NewStyle()
	bold := plain.Bold(true)
	t := &Theme{
		Plain: plain, Faint: plain, Bold: bold, Accent: bold, Good: plain, Warn: bold, Bad: bold, Border: plain, Selected: plain.Reverse(true),
		Dark: dark, Colour: colour,
	}
	if !colour {
		return t
	}
	pick := func(onLight, onDark lipgloss.ANSIColor) lipgloss.Style {
		if dark {
			return plain.Foreground(onDark)
		}
		return plain.Foreground(onLight)
	}
	t.Faint, t.Border, t.Accent = pick(242, 246), pick(248, 240), pick(25, 75)
	t.Good, t.Warn, t.Bad = pick(28, 114), pick(130, 215), pick(160, 210)
	t.Selected = t.Accent.Reverse(true)
	return t
}
