package api

import (
	"errors"
	"slices"
)

// Needs are those that a client has seen to for one message, so that none is met twice.
type Needs []Error

// Next returns the trust or the set-up that an error asks for, unless it has been asked for before.
func (met *Needs) Next(err error) *Error {
	need, ok := errors.AsType[*Error](err)
	if !ok || need.Code != NeedsTrust && need.Code != NeedsSetup {
		return nil
	}
	if slices.ContainsFunc(*met, func(old Error) bool { return old.Code == need.Code && old.Subject == need.Subject }) {
		return nil
	}
	*met = append(*met, *need)
	return need
}
