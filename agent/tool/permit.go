package tool

import (
	"context"
	"errors"
)

// A Permitter puts what a running call is about to touch before the gate, and returns the refusal.
// If it has asked the owner, minutes may have passed, and the world has to be looked at again.
type Permitter func(Access) (asked bool, err error)

type permitKey struct{}

// WithPermit returns the context for a call whose Spec has Permits.
func WithPermit(ctx context.Context, permit Permitter) context.Context {
	return context.WithValue(ctx, permitKey{}, permit)
}

// Permit calls the Permitter of the call that ctx runs.
func Permit(ctx context.Context, access Access) (asked bool, err error) {
	permit, ok := ctx.Value(permitKey{}).(Permitter)
	if !ok {
		return false, errors.New("this call has no gate to ask")
	}
	return permit(access)
}
