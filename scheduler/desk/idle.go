package desk

import "errors"

// ErrNotIdle is the cause with which blessed mode ends its idle work when an item arrives or the blessing ends.
// With any other cause the daemon is stopping, and that work may go on in the next.
var ErrNotIdle = errors.New("blessed mode has ended or has an item to work on")

// An Item is a reminder or an attention item that a person has set, as idle work meets it.
type Item struct {
	ID int64
	// Text is "" if idle work is to leave the item alone.
	Text string
}
