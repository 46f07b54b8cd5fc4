package theme

import "github.com/charmbracelet/x/ansi"

// An Ink is the look of a piece of text: one role, and any attributes. The transcript uses inks because it nests
// them, as in a link in a heading, and paints too many pieces a frame for lipgloss.
type Ink uint16

// The roles.
const (
	Plain Ink = iota
	Faint
	Border
	Accent
	Good
	Warn
	Bad
	// Foreign is for work from other origins.
	Foreign
	Code
	Keyword
	Literal
	Number
	// Added and Removed are the very words that an edit changed.
	Added
	Removed

	roleMask Ink = 0xf
)

// The attributes.
const (
	Bold Ink = (roleMask + 1) << iota
	Italic
	Underline
	Strike
	Reverse
)

// With returns the ink for text inside i: the attributes of both, and the inner role if there is one.
func (i Ink) With(inner Ink) Ink {
	if inner&roleMask != Plain {
		i &^= roleMask
	}
	return i | inner
}

// palette uses the fixed part of the 256 colours, so that contrast does not depend on the user's first sixteen.
var palette = [roleMask + 1]struct {
	onLight, onDark, lightBack, darkBack ansi.IndexedColor
	colourless                           Ink
}{
	Faint:   {onLight: 242, onDark: 246},
	Border:  {onLight: 248, onDark: 240},
	Accent:  {onLight: 25, onDark: 75, colourless: Bold},
	Good:    {onLight: 28, onDark: 114},
	Warn:    {onLight: 130, onDark: 215, colourless: Bold},
	Bad:     {onLight: 160, onDark: 210, colourless: Bold},
	Foreign: {onLight: 90, onDark: 176, colourless: Bold},
	Code:    {onLight: 24, onDark: 116},
	Keyword: {onLight: 91, onDark: 141, colourless: Bold},
	Literal: {onLight: 22, onDark: 150},
	Number:  {onLight: 130, onDark: 215},
	Added:   {onLight: 22, onDark: 194, lightBack: 157, darkBack: 22, colourless: Reverse},
	Removed: {onLight: 88, onDark: 224, lightBack: 224, darkBack: 88, colourless: Reverse},
}

// resolve returns an ink's attributes and colours. Colour 0 is the terminal's own.
func (t *Theme) resolve(ink Ink) (attributes Ink, fore, back ansi.IndexedColor) {
	switch role := palette[ink&roleMask]; {
	case !t.Colour:
		return ink&^roleMask | role.colourless, 0, 0
	case t.Dark:
		return ink &^ roleMask, role.onDark, role.darkBack
	default:
		return ink &^ roleMask, role.onLight, role.lightBack
	}
}

// Paint returns text in an ink, and leaves no style on.
func (t *Theme) Paint(ink Ink, text string) string {
	attributes, fore, back := t.resolve(ink)
	var style ansi.Style
	if attributes&Bold != 0 {
		style = style.Bold()
	}
	if attributes&Italic != 0 {
		style = style.Italic(true)
	}
	if attributes&Underline != 0 {
		style = style.Underline(true)
	}
	if attributes&Strike != 0 {
		style = style.Strikethrough(true)
	}
	if attributes&Reverse != 0 {
		style = style.Reverse(true)
	}
	if fore != 0 {
		style = style.ForegroundColor(fore)
	}
	if back != 0 {
		style = style.BackgroundColor(back)
	}
	if len(style) == 0 || text == "" {
		return text
	}
	return style.Styled(text)
}
