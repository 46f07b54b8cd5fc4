package botapi

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http/httptrace"
	"sync"
	"time"
)

// shortestSleep is well above any ordinary correction of the clock.
const shortestSleep = 30 * time.Second

var errSlept = errors.New("the connection is from before this machine slept")

// A watcher ends the requests whose connections have died without a word.
type watcher struct {
	closeIdle func()
	// slept returns for how long the machine was suspended between two times.
	slept func(from, to time.Time) time.Duration

	mu   sync.Mutex
	last time.Time
	open map[*watch]struct{}
}

func newWatcher(closeIdle func()) *watcher {
	return &watcher{closeIdle: closeIdle, last: time.Now(), open: map[*watch]struct{}{},
		// The monotonic clock stands still during a suspend, and the wall clock does not.
		slept: func(from, to time.Time) time.Duration { return to.Round(0).Sub(from.Round(0)) - to.Sub(from) },
	}
}

// A watch bounds the silences of one request and not its length, so a slow line can still carry a large file.
type watch struct {
	caller, ctx context.Context
	cancel      context.CancelCauseFunc
	watcher     *watcher
	patience    time.Duration
	timer       *time.Timer
	conn        net.Conn // guarded by watcher.mu
}

func (ws *watcher) watch(caller context.Context, patience time.Duration) *watch {
	ws.dropAfterSleep()
	w := &watch{caller: caller, watcher: ws, patience: patience}
	w.ctx, w.cancel = context.WithCancelCause(httptrace.WithClientTrace(caller, &httptrace.ClientTrace{
		GotConn: func(info httptrace.GotConnInfo) {
			ws.mu.Lock()
			defer ws.mu.Unlock()
			w.conn = info.Conn
		},
	}))
	ws.mu.Lock()
	defer ws.mu.Unlock()
	ws.open[w] = struct{}{}
	w.timer = time.AfterFunc(patience, func() {
		w.abort(fmt.Errorf("the connection was silent for %s", patience))
		ws.closeIdle()
	})
	return w
}

// dropAfterSleep spares the first request after a suspend the wait on a connection that the other end has forgotten.
func (ws *watcher) dropAfterSleep() {
	ws.mu.Lock()
	now := time.Now()
	slept := ws.slept(ws.last, now) >= shortestSleep
	ws.last = now
	var stale []*watch
	if slept {
		for w := range ws.open {
			stale = append(stale, w)
		}
	}
	ws.mu.Unlock()
	for _, w := range stale {
		w.abort(errSlept)
	}
	if slept {
		ws.closeIdle()
	}
}

// abort closes the connection too: HTTP/2 would only reset the stream, and send the next request the same dead way.
func (w *watch) abort(cause error) {
	w.watcher.mu.Lock()
	_, open := w.watcher.open[w]
	conn := w.conn
	w.watcher.mu.Unlock()
	w.cancel(cause)
	if !open || conn == nil {
		return
	}
	// Closing TLS itself would first try to say goodbye.
	if secure, ok := conn.(interface{ NetConn() net.Conn }); ok {
		conn = secure.NetConn()
	}
	_ = conn.Close()
}

func (w *watch) end() {
	w.watcher.mu.Lock()
	defer w.watcher.mu.Unlock()
	delete(w.watcher.open, w)
	w.timer.Stop()
	w.cancel(nil)
}

// reader returns r, with every byte from it counting as a sign of life.
func (w *watch) reader(r io.Reader) *watchedReader { return &watchedReader{from: r, watch: w} }

type watchedReader struct {
	from  io.Reader
	watch *watch
	err   error // guarded by watcher.mu
}

func (r *watchedReader) Read(p []byte) (int, error) {
	n, err := r.from.Read(p)
	w := r.watch
	w.watcher.mu.Lock()
	defer w.watcher.mu.Unlock()
	if n > 0 && w.ctx.Err() == nil {
		w.timer.Reset(w.patience)
	}
	if err != nil && err != io.EOF {
		r.err = err
	}
	return n, err
}

// failure tells a copy that failed in reading from one that failed in writing.
func (r *watchedReader) failure() error {
	r.watch.watcher.mu.Lock()
	defer r.watch.watcher.mu.Unlock()
	return r.err
}
