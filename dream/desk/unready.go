package desk

import "errors"

// ErrUnready is wrapped by the error of Ask or Model when the model's server was away, loading or overloaded, so that a later try may succeed.
var ErrUnready = errors.New("the model is not ready")
