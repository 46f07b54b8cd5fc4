package provider

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/oa/oa/models/chat"
)

// longestWait is the most that a server may ask a turn to wait.
const longestWait = 2 * time.Minute

// A patience is how often one kind of failure is tried, and the longest wait between tries in units of Options.Backoff.
type patience struct{ attempts, longest int }

var (
	afterRefusedConnection = patience{attempts: 3, longest: 2}
	afterSilence           = patience{attempts: 2, longest: 1}
	afterFault             = patience{attempts: 5, longest: 8}
	afterLimit             = patience{attempts: 6, longest: 16}
	whileLoading           = patience{attempts: 150, longest: 4}
)

// A transient is a failure that may pass.
type transient struct {
	error
	patience patience
	// asked is the wait that the server named, if any.
	asked time.Duration
}

func (t *transient) Unwrap() error { return t.error }

// An outlasted is a failure that may pass, and has not within a request's patience.
type outlasted struct{ error }

func (o outlasted) Unwrap() error { return o.error }

// Unready reports whether a request failed because the server was away, loading or overloaded, so that a later one may succeed.
func Unready(err error) bool {
	_, passing := errors.AsType[outlasted](err)
	return passing || errors.Is(err, ErrUnreachable)
}

func (r *refusal) passing(p patience, err error) error {
	return &transient{error: err, patience: p, asked: r.retryAfter(time.Now())}
}

func (r *refusal) retryAfter(now time.Time) time.Duration {
	const year = 365 * 24 * time.Hour
	for _, form := range []struct {
		header string
		unit   time.Duration
	}{{"Retry-After-Ms", time.Millisecond}, {"Retry-After", time.Second}} {
		if n, err := strconv.ParseFloat(r.header.Get(form.header), 64); err == nil && n >= 0 {
			return time.Duration(min(n*float64(form.unit), float64(year)))
		}
	}
	if at, err := http.ParseTime(r.header.Get("Retry-After")); err == nil {
		// The date is by the server's clock, which need not agree with this one.
		if theirs, err := http.ParseTime(r.header.Get("Date")); err == nil {
			now = theirs
		}
		return max(at.Sub(now), 0)
	}
	wait, _ := time.ParseDuration(captured(phrases().wait, r.words()))
	return wait
}

// retry calls try until it succeeds, fails for good or runs out of patience.
func (m *model) retry(ctx context.Context, onDelta func(chat.Delta), try func() error) error {
	if m.invalid != nil {
		return m.invalid
	}
	failures := map[patience]int{}
	for attempt := 1; ; attempt++ {
		err := try()
		if err != nil && ctx.Err() != nil {
			return ctx.Err()
		}
		failure, ok := errors.AsType[*transient](err)
		if !ok {
			return err
		}
		if failure.asked > longestWait {
			return fmt.Errorf("the server asks for a wait of %s: %w", failure.asked.Round(time.Second), failure.error)
		}
		failures[failure.patience]++
		n := failures[failure.patience]
		if n >= failure.patience.attempts {
			return outlasted{fmt.Errorf("%w (tried %d times)", failure.error, attempt)}
		}
		// Jitter keeps the turns that failed together from returning together.
		wait := m.options.Backoff * time.Duration(min(1<<min(n-1, 8), failure.patience.longest))
		wait -= rand.N(max(wait/4, 1))
		if failure.asked > 0 {
			wait = failure.asked + rand.N(max(m.options.Backoff/4, 1))
		}
		onDelta(chat.Delta{Retry: fmt.Sprintf("%s; trying again in %s", withoutRepair(failure), wait.Round(10*time.Millisecond))})
		select {
		case <-time.After(wait):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// withoutRepair cuts the advice off a failure, since there is nothing to repair while retries go on.
func withoutRepair(failure *transient) string {
	text := failure.Error()
	if at := strings.LastIndex(text, "; "); at > 0 {
		return text[:at]
	}
	return text
}
