package supervise_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/oa/oa/internal/supervise"
)

type logged struct {
	mu      sync.Mutex
	entries []string
}

func (l *logged) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.entries = append(l.entries, string(p))
	return len(p), nil
}

func (l *logged) count(text string) (n int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, entry := range l.entries {
		if strings.Contains(entry, text) {
			n++
		}
	}
	return n
}

func captureLog(t *testing.T) *logged {
	l := new(logged)
	log.SetOutput(l)
	t.Cleanup(func() { log.SetOutput(os.Stderr) })
	return l
}

func stay(ctx context.Context) error {
	<-ctx.Done()
	return ctx.Err()
}

func TestOnlyThePartThatFailedIsStartedAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		logs := captureLog(t)
		var s supervise.Supervisor
		var steady, shaky atomic.Int32
		go s.Run(t.Context(), //nolint:errcheck // It ends with the test.
			supervise.Part{Name: "outbox", Serve: func(ctx context.Context) error {
				steady.Add(1)
				return stay(ctx)
			}},
			supervise.Part{Name: "polling", Serve: func(ctx context.Context) error {
				switch shaky.Add(1) {
				case 1, 2:
					panic("a test's own")
				case 3:
					return nil
				case 4:
					return errors.New("no room")
				}
				return stay(ctx)
			}})
		time.Sleep(2 * time.Second)
		health := s.Health()
		if h := health[1]; steady.Load() != 1 || !health[0].Healthy || h.Healthy || h.State != supervise.Recovering || h.Restarts != 4 || h.LastError != "no room" {
			t.Errorf("the steady part started %d times, and the health is %+v", steady.Load(), health)
		}
		if err := s.Recent(); err == nil || !strings.Contains(err.Error(), `"polling" failed, and is started again: no room`) || logs.count("goroutine ") != 1 {
			t.Errorf("the fault is %v, with %d traces in the log", err, logs.count("goroutine "))
		}
		time.Sleep(time.Hour)
		if h := s.Health()[1]; s.Recent() != nil || !h.Healthy || h.LastError != "no room" || time.Since(h.LastErrorAt) < time.Hour {
			t.Errorf("an hour later: %v, %+v", s.Recent(), h)
		}
	})
}

func TestPausesGrowAndARepeatedFailureIsLoggedOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		logs := captureLog(t)
		var s supervise.Supervisor
		var pauses []time.Duration
		ctx, cancel := context.WithCancel(t.Context())
		failed := time.Now()
		_ = s.Run(ctx, supervise.Part{Name: "jobs", Serve: func(context.Context) error {
			switch pauses = append(pauses, time.Since(failed)); len(pauses) {
			case 20:
				if logs.count("refused") != 1 {
					t.Errorf("the log is %q", logs.entries)
				}
				time.Sleep(time.Hour)
			case 21:
				cancel()
			}
			failed = time.Now()
			return fmt.Errorf("port %d refused", 40000+len(pauses))
		}})
		if growing := pauses[1:20]; !slices.IsSorted(growing) || growing[0] != 100*time.Millisecond || growing[18] != 30*time.Second || pauses[20] != growing[0] {
			t.Errorf("the pauses are %v", pauses)
		}
		if logs.count("refused") != 2 || logs.count("after 19 failures") != 1 || len(s.Health()) != 0 {
			t.Errorf("the log is %q, and the health %v", logs.entries, s.Health())
		}
	})
}

func TestTrySurvivesAPanic(t *testing.T) {
	captureLog(t)
	var s supervise.Supervisor
	if s.Try(t.Context(), "settings", func() error { return nil }); s.Recent() != nil {
		t.Errorf("a success is noted as %v", s.Recent())
	}
	if s.Try(t.Context(), "settings", func() error { panic("a test's own") }); s.Recent() == nil {
		t.Error("a panic is not noted")
	}
}
