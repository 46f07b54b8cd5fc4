//go:build unix

package senses

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/proc"
	"github.com/oa/oa/internal/version"
	"github.com/oa/oa/senses/wire"
)

const (
	whoAreYou wire.Op[string, wire.None, string]       = "who"
	crash     wire.Op[wire.None, wire.None, wire.None] = "crash"
)

func TestMain(m *testing.M) {
	proc.Main()
	if len(os.Args) == 2 && os.Args[1] == "serve" {
		serveFake()
		return
	}
	os.Exit(m.Run())
}

// serveFake makes this test program an oa-senses.
func serveFake() {
	wire.Serve(os.Stdin, os.Stdout,
		wire.Handle(wire.Hello, func(context.Context, wire.None, func(wire.None)) (wire.Identity, error) {
			return wire.Identity{Protocol: wire.Protocol + len(os.Getenv("NEWER")), Version: version.Name()}, nil
		}),
		wire.Handle(wire.Load, func(context.Context, wire.Parts, func(wire.None)) (wire.None, error) { return wire.None{}, nil }),
		wire.Handle(wire.Read, fakeRead),
		wire.Handle(wire.Embed, fakeEmbed),
		wire.Handle(whoAreYou, func(_ context.Context, variable string, _ func(wire.None)) (string, error) {
			return fmt.Sprint(os.Getpid(), " ", os.Getenv(variable)), nil
		}),
		wire.Handle(crash, func(context.Context, wire.None, func(wire.None)) (wire.None, error) {
			fmt.Fprintln(os.Stderr, "free(): invalid pointer")
			os.Exit(134)
			return wire.None{}, nil
		}))
}

func fakeLink(t *testing.T, environ ...string) Link {
	children, err := proc.Open("")
	self, selfErr := os.Executable()
	if err := errors.Join(err, selfErr); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(children.Close)
	return NewClient(children).link(&feature.Caller{Environ: environ}, kit{program: self})
}

func who(t *testing.T, l Link, variable string) string {
	t.Helper()
	answer, err := Call(t.Context(), l, whoAreYou, variable, nil)
	if err != nil {
		t.Fatal(err)
	}
	return answer
}

func TestACrashCostsOneRequestAndSaysWhy(t *testing.T) {
	l := fakeLink(t)
	first := who(t, l, "")
	if again := who(t, l, ""); again != first {
		t.Errorf("the child was not kept: %s, then %s", first, again)
	}
	_, err := Call(t.Context(), l, crash, wire.None{}, nil)
	if err == nil || !strings.Contains(err.Error(), "status 134") || !strings.Contains(err.Error(), "invalid pointer") {
		t.Errorf("the crash gives %v", err)
	}
	if who(t, l, "") == first {
		t.Error("no new child answered")
	}
}

func TestAnIdleChildStopsAndTheNextCallStartsOne(t *testing.T) {
	l := fakeLink(t)
	first := who(t, l, "")
	ch := l.client.running[childKey{program: l.program}]
	l.client.idleTime = time.Millisecond
	who(t, l, "")
	<-ch.Done()
	if pid := l.client.pid(); pid != 0 || who(t, l, "") == first {
		t.Errorf("after the idle time, process %d runs", pid)
	}
}

func TestTheChildGetsTheSoundServerAndNoKey(t *testing.T) {
	l := fakeLink(t, "PULSE_SERVER=unix:/somewhere", "HF_TOKEN=hf_not_for_the_child")
	if got := who(t, l, "PULSE_SERVER") + who(t, l, "HF_TOKEN"); !strings.Contains(got, "somewhere") || strings.Contains(got, "hf_") {
		t.Errorf("its variables: %s", got)
	}
}

func TestAnotherVersionIsRefused(t *testing.T) {
	_, err := Call(t.Context(), fakeLink(t, "NEWER=1"), whoAreYou, "", nil)
	if _, needed := errors.AsType[*feature.NeedsSetup](err); !needed || !strings.Contains(err.Error(), "protocol") {
		t.Errorf("got %v", err)
	}
	release := func(name string) wire.Identity { return wire.Identity{Protocol: 1, Version: name} }
	if belongTogether(release("v1.0.0"), release("v1.1.0")) || !belongTogether(release("v1.0.0"), release(version.Devel)) {
		t.Error("two releases must match, and a build with no version goes by its protocol")
	}
}
