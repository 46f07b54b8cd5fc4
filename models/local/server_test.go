//go:build unix

package local

import (
	"context"
	"errors"
	"io"
	"net/http"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/oa/oa/internal/proc"
)

func (w *world) server(idle time.Duration) *Server {
	children, err := proc.Open("")
	w.must(err)
	w.t.Cleanup(children.Close)
	s := NewServer(ServerOptions{Cache: w.Cache, Children: children, Getenv: w.Getenv, Idle: idle})
	w.t.Cleanup(s.Close)
	return s
}

// launched returns the fake engine's arguments and environment.
func (w *world) launched(r Running) string {
	w.t.Helper()
	resp, err := http.Get(r.URL)
	w.must(err)
	defer resp.Body.Close()
	text, _ := io.ReadAll(resp.Body)
	return string(text)
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("never saw " + what)
		}
	}
}

func TestADeadEngineComesBackAtItsAddress(t *testing.T) {
	t.Setenv("OPENAI_API_KEY", "sk_secret")
	w := newWorld(t)
	m, s := w.setup(w.own("sound")), w.server(0)
	first, release, err := s.Acquire(t.Context(), m, 0)
	w.must(err)
	defer release()
	if env := w.launched(first); strings.Contains(env, "_secret") || !strings.Contains(env, "OLLAMA_NO_CLOUD=1") || !strings.Contains(env, "HOME="+w.Cache) {
		t.Errorf("the engine got %s", env)
	}
	w.must(syscall.Kill(s.Status().Pid, syscall.SIGKILL))
	eventually(t, "the death", func() bool { return s.Status().State == "failed" })
	var callers sync.WaitGroup
	for range 3 {
		callers.Go(func() {
			if second, _, err := s.Acquire(t.Context(), m, 0); err != nil || second != first {
				t.Errorf("Acquire = %+v, %v; want %+v", second, err, first)
			}
		})
	}
	callers.Wait()
	w.launched(first)
}

func TestRestartsAreBoundedAndExplained(t *testing.T) {
	w := newWorld(t)
	m, s := w.setup(w.own("sound")), w.server(0)
	w.engines("99.0.0", "echo out of memory >&2; exit 3")
	for attempt := 1; attempt <= crashLimit+1; attempt++ {
		_, _, err := s.Acquire(t.Context(), m, 0)
		if err == nil || !strings.Contains(err.Error(), "out of memory") || strings.Contains(err.Error(), "oa doctor") != (attempt > crashLimit) {
			t.Errorf("attempt %d: %v", attempt, err)
		}
	}
}

func TestAnotherWindowWaitsForTheEngine(t *testing.T) {
	w := newWorld(t)
	w.Engine = "llamacpp"
	m, s := w.setup(w.own("sound")), w.server(0)
	first, release, err := s.Acquire(t.Context(), m, 2048)
	w.must(err)
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if _, _, err := s.Acquire(ctx, m, 4096); !errors.Is(err, context.DeadlineExceeded) || !strings.Contains(w.launched(first), "--ctx-size 2048") {
		t.Errorf("while in use: %v", err)
	}
	go release()
	second, _, err := s.Acquire(t.Context(), m, 4096)
	w.must(err)
	if got := w.launched(second); second.Key == "" || !strings.Contains(got, "--ctx-size 4096") || !strings.Contains(got, "LLAMA_API_KEY="+second.Key) {
		t.Errorf("the engine got %s", got)
	}
}

func TestF27TheEngineEndsWhenIdleAndOnClose(t *testing.T) {
	w := newWorld(t)
	m, s := w.setup(w.own("sound")), w.server(time.Millisecond)
	for _, end := range []func(release func()){func(release func()) { release() }, func(func()) { s.Close() }} {
		_, release, err := s.Acquire(t.Context(), m, 0)
		w.must(err)
		time.Sleep(20 * time.Millisecond)
		status := s.Status()
		if status.State != "running" {
			t.Fatalf("an engine in use is %s", status.State)
		}
		end(release)
		eventually(t, "the engine end", func() bool { return syscall.Kill(status.Pid, 0) != nil })
	}
	if _, _, err := s.Acquire(t.Context(), m, 0); !errors.Is(err, errClosed) {
		t.Errorf("after Close: %v", err)
	}
}

func TestAnEngineThatWasKeptIdlesOutWithNoFurtherUse(t *testing.T) {
	w := newWorld(t)
	m, s := w.setup(w.own("sound")), w.server(-1)
	_, release, err := s.Acquire(t.Context(), m, 0)
	w.must(err)
	if release(); s.Status().State != "running" {
		t.Fatalf("a kept engine is %s", s.Status().State)
	}
	s.SetIdle(time.Millisecond)
	eventually(t, "the idle engine stop", func() bool { return s.Status().State == "stopped" })
}

func TestTheNewestOptionsHold(t *testing.T) {
	w := newWorld(t)
	m, s := w.setup(w.own("sound")), w.server(-1)
	for _, gpu := range []string{"3", "5"} {
		s.Configure(func(name string) string {
			if name == "CUDA_VISIBLE_DEVICES" {
				return gpu
			}
			return w.Getenv(name)
		}, time.Millisecond)
		running, release, err := s.Acquire(t.Context(), m, 0)
		w.must(err)
		if env := w.launched(running); !strings.Contains(env, "CUDA_VISIBLE_DEVICES="+gpu) {
			t.Errorf("want GPU %s, and the engine got %s", gpu, env)
		}
		release()
		eventually(t, "the idle engine stop", func() bool { return s.Status().State == "stopped" })
	}
}
