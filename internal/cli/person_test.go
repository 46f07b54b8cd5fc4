//go:build unix

package cli

import (
	"context"
	"os"
	"testing"
)

func TestCancelledQuestionLeavesNoReadBehind(t *testing.T) {
	keys, keyboard, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer keys.Close()
	defer keyboard.Close()
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	p := &person{keys: keys}
	if answer := p.ask(ctx, "Install?"); answer != "" || p.line != nil {
		t.Errorf("the answer is %q, and a read goes on: %v", answer, p.line != nil)
	}
}
