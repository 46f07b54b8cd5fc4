package x11

import (
	"bytes"
	"context"
	"io"
	"log"
	"sync"

	"github.com/jezek/xgb"
)

// prepareXGB runs before the first connection. The Init of an extension's package writes to maps that
// every connection reads without a lock, so none is called, and all possible errors are entered here.
var prepareXGB = sync.OnceFunc(func() {
	xgb.Logger = log.New(io.Discard, "", 0)
	for code := range 256 {
		if xgb.NewErrorFuncs[code] == nil {
			xgb.NewErrorFuncs[code] = func(packet []byte) xgb.Error { return refusal(packet) }
		}
	}
})

// A link hands xgb a wire that is admitted already, since xgb would look for the cookie in the
// process's own environment. It also gathers xgb's requests into few writes, none of which blocks.
type link struct {
	*wire
	from io.Reader

	mu               sync.Mutex
	greeted, writing bool
	unsent           []byte
}

// connectXGB returns a connection, and a way to end it that does not wait for the server.
func connectXGB(ctx context.Context, a address) (*xgb.Conn, func(), error) {
	prepareXGB()
	w, err := connect(ctx, a)
	if err != nil {
		return nil, nil, err
	}
	conn, err := xgb.NewConnNet(&link{wire: w, from: io.MultiReader(bytes.NewReader(w.setup), w.in)})
	if err != nil {
		w.close()
		return nil, nil, err
	}
	return conn, w.close, nil
}

func (l *link) Read(p []byte) (int, error) { return l.from.Read(p) }

func (l *link) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.greeted {
		l.greeted = true
		return len(p), nil
	}
	l.unsent = append(l.unsent, p...)
	if !l.writing {
		l.writing = true
		go l.flush()
	}
	return len(p), nil
}

func (l *link) flush() {
	for {
		l.mu.Lock()
		data := l.unsent
		l.unsent, l.writing = nil, data != nil
		l.mu.Unlock()
		if data == nil {
			return
		}
		if _, err := l.wire.Write(data); err != nil {
			l.close()
		}
	}
}
