// Package screen is what every window system offers oa: monitors, pictures, input, windows and the clipboard.
//
// Positions are in layout units, those in which the pointer moves: pixels on X11 and Windows, points on macOS,
// logical pixels on Wayland. They may be negative. Only a [Shot] knows how its pixels map to them.
package screen

import (
	"context"
	"errors"
	"image"
)

// A Display is a connection to one window system. It is safe for concurrent use, costs nothing while unused,
// and returns from every method soon after its context ends. Its errors name the repair.
type Display interface {
	// Name is the back end as a user knows it, such as "X11".
	Name() string
	// Wake switches a blanked display on. It fails with ErrLocked while the session is locked.
	Wake(ctx context.Context) error
	Monitors(ctx context.Context) (Layout, error)
	// Capture returns the pixels of an area that lies inside the monitor, opaque, from (0, 0), and without the pointer where that can be had.
	Capture(ctx context.Context, m Monitor, area image.Rectangle) (*image.RGBA, error)

	Input
	Windows
	Clipboard

	// Watch returns once it is watching. Until ctx ends, it calls taken with ErrMoved when a hand that is not oa's
	// moves the pointer, and with ErrStopKey when one presses the chord. It may fail with errors.ErrUnsupported.
	Watch(ctx context.Context, stop Chord, taken func(why error)) error
	// Close releases whatever is held.
	Close() error
}

// Input is the pointer and the keyboard. A method returns once the window system has taken the events,
// and leaves no key or button down, whether it fails, is cancelled or its process is killed.
type Input interface {
	Move(ctx context.Context, to Point) error
	// Click moves there first. A count of 2 is a double click.
	Click(ctx context.Context, at Point, b Button, count int) error
	// Drag holds the button from the first point to the last, and passes through those between at a hand's pace.
	Drag(ctx context.Context, path []Point, b Button) error
	// Scroll turns the wheel by notches. Positive is right and down.
	Scroll(ctx context.Context, at Point, dx, dy int) error
	Press(ctx context.Context, chord Chord) error
	// Type enters any text whatever the layout or the lock keys. A line feed is Enter.
	Type(ctx context.Context, text string) error
}

// Windows lists and arranges them. Where a window system allows none of this, the error wraps errors.ErrUnsupported.
type Windows interface {
	// Windows returns them topmost first, open menus included.
	Windows(ctx context.Context) ([]Window, error)
	// Focus also raises and restores it.
	Focus(ctx context.Context, id string) error
	// Place gives it that Frame.
	Place(ctx context.Context, id string, frame image.Rectangle) error
	// Dismiss asks it to close, as its close button does.
	Dismiss(ctx context.Context, id string) error
}

// Clipboard holds text. What was copied stays there for as long as the Display is open.
type Clipboard interface {
	// Pasted returns "" for an empty clipboard, and ErrSecret for what a password manager has marked.
	Pasted(ctx context.Context) (string, error)
	Copy(ctx context.Context, text string) error
}

// A Window is a top-level surface.
type Window struct {
	ID    string
	Title string
	// App is its program in lower case: the window class, application id or executable.
	App string
	// PID is 0 when unknown.
	PID int
	// Bounds is what the program draws, and Frame adds the window manager's decorations. Both are empty when unknown.
	Bounds, Frame image.Rectangle
	// Shadow is the transparent margin inside Bounds of a window that draws its own decorations. Frame leaves it out.
	Shadow  Margins
	Focused bool
	// Hidden is set for one that is minimised or on another workspace.
	Hidden bool
	// Popup is set for a menu, a drop-down list or a tooltip, and Panel for a dock or the desktop's background.
	Popup, Panel bool
	// Tooltip is set for a Popup that takes no clicks.
	Tooltip bool
	// Parent is the ID of the window that a dialog belongs to. Modal says that it blocks that one.
	Parent string
	Modal  bool
}

// Margins are widths along the four sides.
type Margins struct{ Left, Right, Top, Bottom int }

// A Button is one of the pointer's.
type Button string

// The buttons.
const (
	Left   Button = "left"
	Right  Button = "right"
	Middle Button = "middle"
)

// A Recorder is a Display that can report the owner's own input.
type Recorder interface {
	// Record returns once it is recording, and reports gestures in order until ctx ends. oa's own are left out.
	// A click reaches its program only after on has returned, or a second has passed: on can look at what is about to be clicked.
	Record(ctx context.Context, on func(Gesture)) error
}

// A Gesture is a press of a button, a notch of the wheel or a key stroke.
type Gesture struct {
	// Button and At are set for a click, and Wheel (positive is down) and At for scrolling.
	Button Button
	Wheel  int
	At     Point
	// Text is set for a key that writes, with dead keys composed, and Chord for any other.
	Text  string
	Chord Chord
}

// The errors that callers tell apart.
var (
	ErrLocked  = errors.New("the screen is locked, so it gets no input and is not captured; unlock it and try again")
	ErrMoved   = errors.New("the owner moved the mouse")
	ErrStopKey = errors.New("the owner pressed the stop key")
	ErrSecret  = errors.New("the clipboard holds a password, which oa does not read")
	// ErrGone is wrapped once the connection has broken. A new one may work.
	ErrGone = errors.New("the connection to the display was lost")
)
