package wire

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"sync"
)

// A Handler carries out one operation. Make one with Handle.
type Handler struct {
	op  string
	run func(ctx context.Context, body json.RawMessage, emit func(json.RawMessage)) (json.RawMessage, error)
}

// Handle gives an operation its code. emit may be called from any goroutine. The result is sent even with an error.
func Handle[Request, Event, Result any](op Op[Request, Event, Result], run func(ctx context.Context, r Request, emit func(Event)) (Result, error)) Handler {
	return Handler{string(op), func(ctx context.Context, body json.RawMessage, emit func(json.RawMessage)) (json.RawMessage, error) {
		var r Request
		if err := json.Unmarshal(body, &r); err != nil {
			return nil, fmt.Errorf("read the %s request: %w", op, err)
		}
		ctx, fail := context.WithCancelCause(ctx)
		defer fail(nil)
		outcome, err := run(ctx, r, func(e Event) {
			if body, err := json.Marshal(e); err != nil {
				fail(err)
			} else {
				emit(body)
			}
		})
		body, unwritable := json.Marshal(outcome)
		return body, cmp.Or(context.Cause(ctx), err, unwritable)
	}}
}

// Serve answers each request on a goroutine of its own. When the requests end it cancels those in flight, and waits for them.
func Serve(requests io.Reader, replies io.Writer, handlers ...Handler) {
	out := &frameWriter{out: replies}
	var running sync.WaitGroup
	defer running.Wait()
	all, stopAll := context.WithCancel(context.Background())
	defer stopAll()
	var mu sync.Mutex
	stops := map[uint64]context.CancelFunc{}
	readFrames(requests, func(f frame) {
		mu.Lock()
		defer mu.Unlock()
		if f.Kind == cancel {
			if stop := stops[f.ID]; stop != nil {
				stop()
			}
			return
		}
		ctx, stop := context.WithCancel(all)
		stops[f.ID] = stop
		running.Go(func() {
			defer stop()
			_ = out.write(answer(ctx, f, handlers, out))
			mu.Lock()
			defer mu.Unlock()
			delete(stops, f.ID)
		})
	})
}

func answer(ctx context.Context, f frame, handlers []Handler, out *frameWriter) frame {
	for _, h := range handlers {
		if h.op != f.Op {
			continue
		}
		body, err := h.run(ctx, f.Body, func(body json.RawMessage) { _ = out.write(frame{ID: f.ID, Kind: event, Body: body}) })
		reply := frame{ID: f.ID, Kind: result, Body: body}
		if err != nil {
			reply.Error = err.Error()
		}
		return reply
	}
	return frame{ID: f.ID, Kind: result, Error: fmt.Sprintf("this oa-senses has no operation %q; run `oa setup voice`", f.Op)}
}
