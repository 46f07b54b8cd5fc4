package provider

import (
	"errors"
	"time"
)

var errSilent = errors.New("the stream went silent")

// How much work fits into one Options.Silence on a slow processor. At the
// default of 90 seconds, that is 20 tokens a second read and 5 written.
const (
	tokensReadPerSilence    = 1800
	tokensWrittenPerSilence = 450
	silencesToLoad          = 3
	// longestCall is assumed of a request with no MaxTokens.
	longestCall = 4096
	// keepAliveStretch is how many times over keep-alives may extend a wait.
	keepAliveStretch = 3
)

// limits returns how long to wait for a reply's first piece, and for each later one.
func (x *exchange) limits() (first, next time.Duration) {
	silence := x.options.Silence
	first, next = silencesToLoad*silence, silence
	if x.hosted() {
		return first, next
	}
	first += silence / tokensReadPerSilence * time.Duration(promptTokens(x.req)+imageTokens(x.req))
	if x.wholeCalls && len(x.req.Tools) > 0 {
		tokens := longestCall
		if x.req.MaxTokens > 0 {
			tokens = min(x.req.MaxTokens, 4*longestCall)
		}
		call := silence / tokensWrittenPerSilence * time.Duration(tokens)
		first, next = first+call, next+call
	}
	return first, next
}

// A watchdog barks when a stream makes no progress. Only the reader's goroutine calls its methods.
type watchdog struct {
	timer *time.Timer
	limit time.Duration
	fed   time.Time
}

func newWatchdog(limit time.Duration, bark func()) *watchdog {
	return &watchdog{timer: time.AfterFunc(limit, bark), limit: limit, fed: time.Now()}
}

// progress starts a new wait.
func (w *watchdog) progress(limit time.Duration) {
	w.limit, w.fed = limit, time.Now()
	w.timer.Reset(limit)
}

// alive notes bytes that said nothing. They show that the server is there, not
// that the model is working, so they count only for a while.
func (w *watchdog) alive() {
	w.timer.Reset(min(w.limit, keepAliveStretch*w.limit-time.Since(w.fed)))
}

func (w *watchdog) stop() { w.timer.Stop() }
