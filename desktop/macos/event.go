package macos

import (
	"fmt"

	"github.com/oa/oa/desktop/screen"
)

// eventType is CGEventType.
type eventType uint32

const (
	leftDown     eventType = 1
	rightDown    eventType = 3
	mouseMoved   eventType = 5
	leftDragged  eventType = 6
	rightDragged eventType = 7
	keyDown      eventType = 10
	keyUp        eventType = 11
	flagsChanged eventType = 12
	scrollWheel  eventType = 22
	otherDown    eventType = 25
	otherDragged eventType = 27
)

// An event is one for the window server.
type event struct {
	kind  eventType
	flags flags
	// For the pointer. clicks counts up through a double click, and by is a move's distance or the wheel's lines, up and left.
	at, by screen.Point
	button button
	clicks int
	// For a key. text replaces what the layout would write.
	key  keyCode
	text string
}

// button is CGMouseButton.
type button uint32

func buttonOf(b screen.Button) (button, error) {
	number, found := map[screen.Button]button{screen.Left: 0, screen.Right: 1, screen.Middle: 2}[b]
	if !found {
		return 0, fmt.Errorf("there is no button %q; use left, right or middle", b)
	}
	return number, nil
}

func (b button) down(at screen.Point, clicks int) event {
	return event{kind: [...]eventType{leftDown, rightDown, otherDown}[b], at: at, button: b, clicks: clicks}
}

func (b button) up(at screen.Point, clicks int) event {
	e := b.down(at, clicks)
	e.kind++
	return e
}

func (b button) dragged(from, to screen.Point) event {
	return event{kind: [...]eventType{leftDragged, rightDragged, otherDragged}[b], at: to, by: distance(from, to), button: b, clicks: 1}
}

func distance(from, to screen.Point) screen.Point {
	return screen.Point{X: to.X - from.X, Y: to.Y - from.Y}
}

// stroke presses keys in order and releases them in reverse.
func stroke(keys []keyCode) []event {
	events := make([]event, 2*len(keys))
	var held flags
	for i, key := range keys {
		down, up := event{kind: keyDown, key: key, flags: held | key.kind()}, event{kind: keyUp, key: key, flags: held | key.kind()}
		if key.flag() != 0 {
			held |= key.flag()
			down.kind, up.kind, down.flags = flagsChanged, flagsChanged, held
		}
		events[i], events[len(events)-1-i] = down, up
	}
	return events
}

// character writes r alone: an event has room for 20, but some programs read only the first.
// It is given a key only where programs go by that. The empty flags overrule Caps Lock and whatever the owner holds.
func character(r rune) []event {
	switch r {
	case '\n', '\r':
		return stroke([]keyCode{keyReturn})
	case '\t':
		return stroke([]keyCode{keyTab})
	}
	var key keyCode
	if r == ' ' {
		key = keySpace
	}
	return []event{{kind: keyDown, key: key, text: string(r)}, {kind: keyUp, key: key, text: string(r)}}
}
