package remote

import (
	"context"
	"time"
)

// A toast answers a press.
type toast struct{ press, text string }

const (
	toastSenders  = 4
	waitingToasts = 256
	// toastPatience is about as long as Telegram's apps show the spinner.
	toastPatience = 15 * time.Second
)

// toast never waits: under a flood of presses some spinners run out by themselves, and no press is held up.
func (r *Remote) toast(press, text string) {
	select {
	case r.toasts <- toast{press, text}:
	default:
	}
}

func (r *Remote) sendToasts(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case t := <-r.toasts:
			attempt, cancel := context.WithTimeout(ctx, toastPatience)
			// A late toast is refused and of no use, and the message itself says what a press did.
			_ = r.cfg.Client.AnswerPress(attempt, t.press, t.text)
			cancel()
		}
	}
}
