package tool

import (
	"context"
	"errors"
)

type permitKey struct{}

// WithPermit returns the context for a call whose Spec has Permits.
func WithPermit(ctx context.Context, permit func(Access) error) context.Context {
	return context.WithValue(ctx, permitKey{}, permit)
}

// Permit puts what a running call is about to touch before the gate, and returns the refusal.
// It may wait minutes for the owner, after which the world has to be looked at again.
func Permit(ctx context.Context, access Access) error {
	permit, ok := ctx.Value(permitKey{}).(func(Access) error)
	if !ok {
		return errors.New("this call has no gate to ask")
	}
	return permit(access)
}
