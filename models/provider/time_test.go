package provider

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/oa/oa/models/chat"
)

// A fakeWire stands in for the network under a fake clock. It answers probes with a 404.
type fakeWire struct {
	answer func(ctx context.Context, attempt int) *http.Response
	sent   []time.Duration
	start  time.Time
}

func (w *fakeWire) RoundTrip(req *http.Request) (*http.Response, error) {
	if !strings.Contains(req.URL.Path, "/chat") {
		return respond(404, ""), nil
	}
	w.sent = append(w.sent, time.Since(w.start))
	return w.answer(req.Context(), len(w.sent)), nil
}

func (w *fakeWire) stream(t *testing.T, backend Backend, req chat.Request, onDelta func(chat.Delta)) (time.Duration, error) {
	w.start = time.Now()
	m := New(Endpoint{Backend: backend, URL: "http://model.test"}, Options{Model: "m", Client: &http.Client{Transport: w}})
	_, err := m.Stream(t.Context(), req, onDelta)
	return time.Since(w.start), err
}

func respond(status int, body string, headers ...string) *http.Response {
	recorder := httptest.NewRecorder()
	for i := 0; i < len(headers); i += 2 {
		recorder.Header().Set(headers[i], headers[i+1])
	}
	recorder.WriteHeader(status)
	_, _ = recorder.WriteString(body)
	return recorder.Result()
}

// trickle sends each piece after a pause, and then filler for ever.
func trickle(pause time.Duration, filler string, pieces ...string) *fakeWire {
	return &fakeWire{answer: func(ctx context.Context, _ int) *http.Response {
		reader, writer := io.Pipe()
		context.AfterFunc(ctx, func() { writer.CloseWithError(ctx.Err()) })
		go func() {
			for i := 0; ; i++ {
				select {
				case <-time.After(pause):
				case <-ctx.Done():
					return
				}
				if i < len(pieces) {
					_, _ = io.WriteString(writer, pieces[i])
				} else if filler != "" {
					_, _ = io.WriteString(writer, filler)
				}
			}
		}()
		return &http.Response{StatusCode: http.StatusOK, Body: reader}
	}}
}

func TestRetryAfterForms(t *testing.T) {
	for _, tc := range []struct {
		body    string
		headers []string
		want    time.Duration
	}{
		{"", []string{"Retry-After", "7"}, 7 * time.Second},
		{"", []string{"Retry-After", "1.5"}, 1500 * time.Millisecond},
		{"", []string{"Retry-After", "7", "retry-after-ms", "2500"}, 2500 * time.Millisecond},
		{"", []string{"Retry-After", "Sat, 01 Jan 2000 00:00:09 GMT"}, 9 * time.Second},
		{"", []string{"Retry-After", "Mon, 01 Jan 2001 00:00:09 GMT", "Date", "Mon, 01 Jan 2001 00:00:05 GMT"}, 4 * time.Second},
		{`{"error":{"message":"Please try again in 1m2.5s."}}`, nil, 62500 * time.Millisecond},
		{"", []string{"Retry-After", "soon"}, 375 * time.Millisecond},
		{"", []string{"Retry-After", "-3"}, 375 * time.Millisecond},
	} {
		synctest.Test(t, func(t *testing.T) {
			wire := &fakeWire{answer: func(_ context.Context, attempt int) *http.Response {
				if attempt == 1 {
					return respond(429, tc.body, tc.headers...)
				}
				return respond(200, okStream)
			}}
			var h heard
			took, err := wire.stream(t, OpenAI, hello(), h.add)
			if err != nil || took < tc.want || took > tc.want+125*time.Millisecond || len(h.retries) != 1 || !strings.Contains(h.retries[0], "trying again in") {
				t.Errorf("%v %s: took %s, %v, retries %q", tc.headers, tc.body, took, err, h.retries)
			}
		})
	}
}

func TestBackoffGrowsAndEnds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		wire := &fakeWire{answer: func(context.Context, int) *http.Response { return respond(502, "<html>") }}
		_, err := wire.stream(t, OpenAI, hello(), nil)
		wantError(t, err, "HTTP 502", "tried 5 times")
		for i := range 4 {
			if wait, most := wire.sent[i+1]-wire.sent[i], time.Second<<i/2; wait > most || wait < most*3/4 {
				t.Errorf("wait %d = %s", i, wait)
			}
		}
	})
}

func TestLoadingModelIsWaitedFor(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ready := time.Now().Add(3 * time.Minute)
		wire := &fakeWire{answer: func(context.Context, int) *http.Response {
			if time.Now().Before(ready) {
				return respond(503, `{"error":{"code":503,"message":"Loading model"}}`)
			}
			return respond(200, okStream)
		}}
		if _, err := wire.stream(t, LlamaCpp, hello(), nil); err != nil {
			t.Error(err)
		}
	})
}

func TestWatchdog(t *testing.T) {
	piece, empty := "data: "+says("x")+"\n\n", "data: "+delta("")+"\n\n"
	line, done := `{"message":{"content":"x"}}`+"\n", `{"done":true}`+"\n"
	long := chat.Request{Messages: []*chat.Message{{Role: chat.User, Text: strings.Repeat("word", 30000)}}}
	noTools := chat.Request{Messages: hello().Messages}
	for name, tc := range map[string]struct {
		wire    *fakeWire
		backend Backend
		req     chat.Request
		silent  bool
		within  time.Duration
	}{
		"no first byte":          {trickle(time.Hour, ""), OpenAI, hello(), true, 10 * time.Minute},
		"stall":                  {trickle(time.Second, "", piece), OpenAI, hello(), true, 4 * time.Minute},
		"comments for ever":      {trickle(time.Second, ": wait\n\n", piece), OpenAI, hello(), true, 10 * time.Minute},
		"empty deltas for ever":  {trickle(time.Second, empty, piece), OpenAI, hello(), true, 10 * time.Minute},
		"comments for a while":   {trickle(time.Minute, "", piece, ":\n", ":\n", okStream), OpenAI, hello(), false, 5 * time.Minute},
		"slow and steady":        {trickle(80*time.Second, "", piece, piece, piece, piece, piece, okStream), OpenAI, hello(), false, time.Hour},
		"long prompt":            {trickle(20*time.Minute, "", okStream), OpenAI, long, false, time.Hour},
		"open after the reason":  {trickle(time.Second, ":\n", piece, "data: "+ends("stop")+"\n\n"), OpenAI, hello(), false, 10 * time.Second},
		"Ollama writes a call":   {trickle(10*time.Minute, "", line, done), Ollama, hello(), false, time.Hour},
		"Ollama stalls, no tool": {trickle(time.Second, "", line), Ollama, noTools, true, 4 * time.Minute},
	} {
		synctest.Test(t, func(t *testing.T) {
			took, err := tc.wire.stream(t, tc.backend, tc.req, nil)
			if silent := err != nil && strings.Contains(err.Error(), "went silent"); silent != tc.silent || !silent && err != nil || took > tc.within {
				t.Errorf("%s: %v after %s", name, err, took)
			}
			if retried := len(tc.wire.sent) > 1; retried != tc.silent {
				t.Errorf("%s: sent at %v", name, tc.wire.sent)
			}
			time.Sleep(time.Minute)
		})
	}
}

func TestSlowConsumerIsNotSilence(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		wire := trickle(time.Second, "", "data: "+says("x")+"\n\n", okStream)
		if _, err := wire.stream(t, OpenAI, hello(), func(chat.Delta) { time.Sleep(time.Hour) }); err != nil || len(wire.sent) != 1 {
			t.Errorf("%v; sent at %v", err, wire.sent)
		}
		time.Sleep(time.Minute)
	})
}
