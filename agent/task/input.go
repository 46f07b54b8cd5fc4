package task

import "strings"

const inputStart, inputEnd = "\n\n<input>\n", "\n</input>"

// WithInput adds piped text to a request, marked off so that none of it is read as an order.
func WithInput(typed, piped string) string {
	if piped = strings.Trim(piped, "\n"); typed == "" || strings.TrimSpace(piped) == "" {
		return strings.TrimSpace(typed + piped)
	}
	return typed + inputStart + piped + inputEnd
}

// Typed returns a request without its piped text.
func Typed(text string) string {
	typed, rest, found := strings.Cut(text, inputStart)
	if at := strings.LastIndex(rest, inputEnd); found && at >= 0 {
		return typed + rest[at+len(inputEnd):]
	}
	return typed
}
