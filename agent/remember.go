package agent

import (
	"context"
	"slices"
	"strings"

	"github.com/oa/oa/agent/history"
)

// GateOf returns the gate that passed the call which ctx runs, for a tool that holds a limit itself.
func GateOf(ctx context.Context) Gate {
	gate, _ := ctx.Value(gateKey{}).(Gate)
	return gate
}

// Noted reports whether a note with this text rides with the user's newest message.
func (l *lead) Noted(text string) bool {
	for _, e := range slices.Backward(l.conv.Entries()) {
		if e.Kind == history.Said {
			break
		}
		if e.Kind == history.Note && strings.Contains(e.Text, text) {
			return true
		}
	}
	return false
}
