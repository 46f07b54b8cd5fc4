package table

import (
	"context"
	"fmt"
	"io"
)

var errLongRow = fmt.Errorf("it has a row or value of more than %d MB, which is too large for a table", maxRowBytes>>20)

// A cancellable reader ends with its context.
type cancellable struct {
	ctx context.Context
	io.Reader
}

func (c cancellable) Read(p []byte) (int, error) {
	if c.ctx.Err() != nil {
		return 0, context.Cause(c.ctx)
	}
	return c.Reader.Read(p)
}

// A rationed reader bounds a decoder that would hold a token of any size. It gives maxRowBytes between renewals.
type rationed struct {
	io.Reader
	used int
}

func (r *rationed) renew() { r.used = 0 }

func (r *rationed) Read(p []byte) (int, error) {
	if r.used > maxRowBytes {
		return 0, errLongRow
	}
	n, err := r.Reader.Read(p)
	r.used += n
	return n, err
}
