package proc

import (
	"strings"
	"sync"
)

const defaultTailSize = 4096

// A Tail is a writer that keeps the last bytes written to it, such as the end
// of a child's stderr. The zero value is ready, and safe for concurrent use.
type Tail struct {
	// Size is how many bytes to keep: 4,096 if zero.
	Size int

	mu  sync.Mutex
	buf []byte
}

func (t *Tail) size() int {
	if t.Size > 0 {
		return t.Size
	}
	return defaultTailSize
}

// Write never fails.
func (t *Tail) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.buf = append(t.buf, last(p, t.size())...)
	// Trimming only at twice the size keeps the copying linear.
	if len(t.buf) > 2*t.size() {
		t.buf = append(t.buf[:0], last(t.buf, t.size())...)
	}
	return len(p), nil
}

// Bytes returns a copy of what is kept.
func (t *Tail) Bytes() []byte { return t.Last(t.size()) }

// Last returns a copy of at most n bytes from its end.
func (t *Tail) Last(n int) []byte {
	t.mu.Lock()
	defer t.mu.Unlock()
	return append([]byte(nil), last(t.buf, min(n, t.size()))...)
}

// String returns what is kept as valid UTF-8, without surrounding space.
func (t *Tail) String() string {
	return strings.TrimSpace(strings.ToValidUTF8(string(t.Bytes()), ""))
}

func last(p []byte, n int) []byte { return p[max(0, len(p)-n):] }
