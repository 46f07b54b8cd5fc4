package chat

import (
	"errors"
	"fmt"
)

var (
	// ErrNoTools means that the server refused the request for declaring tools.
	ErrNoTools = errors.New("the model takes no tools")
	// ErrNoSchema means that the server refused to force a JSON schema.
	ErrNoSchema = errors.New("the server cannot force a JSON schema")
)

// An OverflowError means that the prompt does not fit the model's window.
type OverflowError struct {
	// Window and Prompt are token counts, or 0 where the server named none.
	Window, Prompt int
	Detail         string
}

func (e *OverflowError) Error() string {
	return fmt.Sprintf("the prompt does not fit the model's context window: %s", e.Detail)
}

// A BadCallError means that the server could not parse the call that the model wrote.
type BadCallError struct {
	// Generated is the model's text, where the server passes it on.
	Generated string
	Detail    string
}

func (e *BadCallError) Error() string {
	return fmt.Sprintf("the model wrote a tool call that the server could not parse: %s", e.Detail)
}
