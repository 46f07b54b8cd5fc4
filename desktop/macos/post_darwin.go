package macos

import (
	"errors"
	"sync"
	"unicode/utf16"

	"github.com/oa/oa/desktop/screen"
)

const (
	sessionState, hardwareState = 0, 1
	hardwareTap, sessionTap     = 0, 1

	fieldClicks   = 1
	fieldDeltaX   = 4
	fieldDeltaY   = 5
	fieldKeyCode  = 9
	fieldUserData = 42

	// ownMark tells oa's events from all others, those of remote-control programs included.
	ownMark = 0x6f61
)

// eventSource lives as long as the process.
var eventSource = sync.OnceValue(func() ref {
	source := cg.source(hardwareState)
	if source != 0 {
		// Otherwise the owner's own mouse and keys are ignored for a quarter of a second after each event.
		cg.setSuppression(source, 0)
	}
	return source
})

func (*display) post(e event) error {
	const inLines = 1
	var made ref
	keyboard := e.kind == keyDown || e.kind == keyUp || e.kind == flagsChanged
	switch {
	case keyboard:
		made = cg.keyEvent(eventSource(), e.key, e.kind == keyDown || e.flags&e.key.flag() != 0)
	case e.kind == scrollWheel:
		made = cg.wheelEvent(eventSource(), inLines, 2, int32(e.by.Y), int32(e.by.X), 0)
	default:
		made = cg.mouseEvent(eventSource(), e.kind, e.at, e.button)
	}
	if made == 0 {
		return errors.New("the window server does not make events for oa; run `oa shutdown`, then start oa from a terminal on the desktop")
	}
	defer made.release()
	switch {
	case e.text != "":
		units := utf16.Encode([]rune(e.text))
		cg.setText(made, uint(len(units)), &units[0])
	case keyboard:
		cg.setType(made, e.kind)
	case e.kind == scrollWheel:
		cg.setLocation(made, e.at)
	default:
		cg.setField(made, fieldClicks, int64(e.clicks))
		cg.setField(made, fieldDeltaX, int64(round(e.by.X)))
		cg.setField(made, fieldDeltaY, int64(round(e.by.Y)))
	}
	cg.setFlags(made, e.flags)
	cg.setField(made, fieldUserData, ownMark)
	cg.post(hardwareTap, made)
	return nil
}

func (*display) pointer() screen.Point {
	now := cg.blankEvent(0)
	if now == 0 {
		return screen.Point{}
	}
	defer now.release()
	return cg.location(now)
}

func (*display) buttonDown(b button) bool { return cg.buttonDown(sessionState, b) }
func (*display) keyDown(key keyCode) bool { return cg.keyDown(sessionState, key) }
