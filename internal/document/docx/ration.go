package docx

import (
	"bytes"
	"fmt"
	"io"

	"github.com/oa/oa/internal/document"
)

// One attribute may hold a whole drawing, so the bytes alone cannot be held tight.
const (
	longestToken   = 16 << 20
	mostAttributes = 100_000
)

// A rationed reader bounds the XML decoder, which builds a token of any size before it returns one.
// An attribute costs it thirty times its bytes, and is counted by its equals sign.
type rationed struct {
	io.Reader
	bytes, signs int
}

func (r *rationed) renew() { r.bytes, r.signs = 0, 0 }

func (r *rationed) Read(p []byte) (int, error) {
	if r.bytes > longestToken || r.signs > mostAttributes {
		return 0, fmt.Errorf("%w (one of its elements is too long); save it again from a word processor", document.ErrTooLarge)
	}
	n, err := r.Reader.Read(p)
	r.bytes, r.signs = r.bytes+n, r.signs+bytes.Count(p[:n], []byte("="))
	return n, err
}
