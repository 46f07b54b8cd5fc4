package talk

import (
	"context"
	"io"
	"sync"
)

// A script is a text that may still be growing. It can be read again from any point, as speech that was broken off needs.
type script struct {
	mu    sync.Mutex
	text  []byte
	whole bool
	// grown is closed, and replaced, at each change.
	grown chan struct{}
}

func newScript() *script { return &script{grown: make(chan struct{})} }

func (s *script) add(piece string, last bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.text, s.whole = append(s.text, piece...), s.whole || last
	close(s.grown)
	s.grown = make(chan struct{})
}

func (s *script) String() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return string(s.text)
}

func (s *script) from(ctx context.Context, offset int) io.Reader {
	return readerFunc(func(buffer []byte) (int, error) {
		for {
			s.mu.Lock()
			n := copy(buffer, s.text[offset:])
			over, grown := s.whole && offset+n == len(s.text), s.grown
			s.mu.Unlock()
			switch offset += n; {
			case over:
				return n, io.EOF
			case n > 0:
				return n, nil
			}
			select {
			case <-grown:
			case <-ctx.Done():
				return 0, ctx.Err()
			}
		}
	})
}

type readerFunc func([]byte) (int, error)

func (read readerFunc) Read(buffer []byte) (int, error) { return read(buffer) }
