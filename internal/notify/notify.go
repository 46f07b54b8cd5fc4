// Package notify raises desktop notifications: through org.freedesktop.Notifications on Linux and the BSDs,
// osascript on macOS and a PowerShell toast on Windows. A note's words are always passed as data, never as script or markup.
package notify

import (
	"context"
	"os/exec"
	"runtime"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/godbus/dbus/v5"

	"github.com/oa/oa/internal/display"
)

// An Urgency says how much a note may disturb.
type Urgency int

// The urgencies. High stays until it is dismissed, and Critical also passes "do not disturb", where the desktop allows that.
const (
	Normal Urgency = iota
	Low
	High
	Critical
)

// A Note is plain text.
type Note struct {
	Title, Body string
	Urgency     Urgency
	// Buttons are labels. Only some desktops show them.
	Buttons []string
}

// A Desktop is the one at which the owner sits.
type Desktop struct {
	// Bus connects to the session bus. It is called for each note, since the bus changes with each login.
	Bus func(ctx context.Context) (*dbus.Conn, error)
	// Run runs a program until it or ctx ends.
	Run func(ctx context.Context, cmd *exec.Cmd) error
}

const (
	// patience leaves a notification server, or PowerShell, the time to start.
	patience = 15 * time.Second
	// A bubble has room for little, and a toast's XML must stay under 5 KB.
	titleLength, bodyLength, labelLength = 120, 500, 30
)

// Show returns once the desktop has taken the note. buttons is nil unless some are on the screen, and else has to be awaited.
func (d Desktop) Show(ctx context.Context, n Note) (buttons *Buttons, err error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	switch n = n.fitted(); runtime.GOOS {
	case "darwin":
		return nil, d.run(ctx, appleScript(n))
	case "windows":
		return nil, d.run(ctx, toast(n))
	}
	return d.post(ctx, n)
}

// fitted also takes out what D-Bus, XML or an argument list would refuse, such as NUL and broken UTF-8.
func (n Note) fitted() Note {
	if utf8.RuneCountInString(n.Title) > titleLength {
		// A reminder may say all that it has to say in its title.
		n.Body = n.Title + "\n" + n.Body
	}
	fit := Note{Title: oneLine(n.Title, titleLength), Body: clip(display.Clean(n.Body), bodyLength), Urgency: n.Urgency}
	for _, label := range n.Buttons {
		fit.Buttons = append(fit.Buttons, oneLine(label, labelLength))
	}
	return fit
}

func oneLine(text string, length int) string {
	return clip(strings.Join(strings.Fields(display.Clean(text)), " "), length)
}

func clip(text string, length int) string {
	runes := []rune(strings.TrimSpace(text))
	if len(runes) <= length {
		return string(runes)
	}
	return strings.TrimSpace(string(runes[:length-1])) + "…"
}
