// Package macos is the desktop of macOS 12 and later, without cgo. Layout units are points, from the top left of the main display.
//
// The system takes events one at a time, so kill -9 in a drag, or in the few milliseconds of a click or a chord, leaves a button
// or a key down until the owner presses it. What a gesture holds is noted in a file first, and the next Open lets go of it.
//
// Files without a build tag hold the gestures, the arithmetic and the tables, and are tested on every system.
package macos
