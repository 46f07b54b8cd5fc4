package feature

import (
	"encoding/json"
	"errors"
)

// A Question is put to a model in a conversation of its own, with no tools.
type Question struct {
	System, Text string
	// Schema, when set, is forced on the answer where the server can do that.
	Schema    json.RawMessage
	MaxTokens int
	// Spare asks only where that delays no turn and evicts no cache. Elsewhere the answer is ErrNoSpareSlot.
	Spare bool
}

// ErrNoSpareSlot means that the model's server is not known to hold a second conversation beside the first.
var ErrNoSpareSlot = errors.New("the model has no slot to spare")
