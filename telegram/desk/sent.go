package desk

import (
	"context"
	"time"
)

type sentKey struct{}

// WithSent tells a command when its sender gave it, which may be long before it runs.
func WithSent(ctx context.Context, sent time.Time) context.Context {
	return context.WithValue(ctx, sentKey{}, sent)
}

// Sent returns what WithSent was given, and false for a command that no chat sent.
func Sent(ctx context.Context) (time.Time, bool) {
	sent, ok := ctx.Value(sentKey{}).(time.Time)
	return sent, ok
}
