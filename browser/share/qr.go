package share

import (
	"fmt"
	"strings"

	"github.com/skip2/go-qrcode"
)

// A Code is a QR code drawn for a terminal, two rows of squares to a line.
type Code struct {
	Text           string
	Columns, Lines int
}

// Code draws the link in black on white, since some cameras cannot read the reverse that a dark theme would give.
func (l Link) Code() (Code, error) {
	// A screen is not smudged, so the least correction does, and keeps the code within a small window.
	qr, err := qrcode.New(l.text, qrcode.Low)
	if err != nil {
		return Code{}, fmt.Errorf("a link of %d bytes is too long for a QR code; have the phone command print a shorter one, or set %s", len(l.text), notifier.Name())
	}
	const blackOnWhite, plain = "\x1b[38;5;16;48;5;231m", "\x1b[0m"
	dark := qr.Bitmap()
	var b strings.Builder
	for y := 0; y < len(dark); y += 2 {
		b.WriteString(blackOnWhite)
		for x, upper := range dark[y] {
			switch lower := y+1 < len(dark) && dark[y+1][x]; {
			case upper && lower:
				b.WriteRune('█')
			case upper:
				b.WriteRune('▀')
			case lower:
				b.WriteRune('▄')
			default:
				b.WriteRune(' ')
			}
		}
		b.WriteString(plain + "\n")
	}
	return Code{b.String(), len(dark), (len(dark) + 1) / 2}, nil
}
