package tool

import "context"

// A Viewer shows a running call's output. A tool calls it now and then, never after it has returned. It calls
// recent only if somebody is looking. That returns the end of the output as plain text, from the start of a line.
type Viewer func(recent func() string)

type viewerKey struct{}

// WithViewer returns a context for a call whose output may be watched.
func WithViewer(ctx context.Context, v Viewer) context.Context {
	return context.WithValue(ctx, viewerKey{}, v)
}

// ViewerOf returns nil if nobody can watch.
func ViewerOf(ctx context.Context) Viewer {
	v, _ := ctx.Value(viewerKey{}).(Viewer)
	return v
}
