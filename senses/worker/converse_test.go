//go:build cgo && linux

package worker

import (
	"bytes"
	"context"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/oa/oa/senses/sensestest"
	"github.com/oa/oa/senses/sensestest/soundserver"
	"github.com/oa/oa/senses/wire"
)

func TestVoiceConversationFromOpenToFinish(t *testing.T) {
	parts := sensestest.Parts(t)
	// The runtime's own C++ library must be found before PortAudio loads the system's, as oa sees to for oa-senses.
	if dir := filepath.Dir(parts.Runtime); os.Getenv(wire.LibraryPath) != dir {
		cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.v", "-test.run="+t.Name())
		cmd.Env = append(os.Environ(), wire.LibraryPath+"="+dir)
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		} else if bytes.Contains(out, []byte("--- SKIP")) {
			t.Skipf("%s", out)
		}
		return
	}
	server := soundserver.New(t)
	server.Use(t)
	must := func(err error) {
		if t.Helper(); err != nil {
			t.Fatal(err)
		}
	}
	requests, asking, err := os.Pipe()
	must(err)
	replies, answering := io.Pipe()
	served := make(chan struct{})
	go func() { Serve(requests, answering); _ = answering.Close(); close(served) }()
	defer func() { _ = asking.Close(); <-served }()
	conn := wire.Dial(replies, asking)
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	defer cancel()
	attune := func(tuning wire.Tuning) error {
		_, err := wire.Call(ctx, conn, wire.Attune, tuning, nil)
		return err
	}
	cue := func(chime wire.Chime) error {
		_, err := wire.Call(ctx, conn, wire.Cue, wire.CueRequest{Chime: chime}, nil)
		return err
	}
	if must(cue(wire.Taken)); attune(wire.Tuning{}) == nil || cue("gong") == nil {
		t.Error("Attune with no Room, or an unknown chime, did not fail")
	}

	request := wire.ListenRequest{Parts: parts, Room: &wire.Room{Echo: wire.MuteEcho}}
	told, ended := make(chan wire.Listened, 64), make(chan error, 1)
	go func() {
		_, err := wire.Call(ctx, conn, wire.Listen, request, func(l wire.Listened) { told <- l })
		close(told)
		ended <- err
	}()
	if first := <-told; !first.Open {
		t.Fatalf("it began with %+v", first)
	}
	second, giveUp := context.WithCancel(ctx)
	defer giveUp()
	opened := make(chan struct{}, 1)
	go func() {
		_, _ = wire.Call(second, conn, wire.Listen, request, func(wire.Listened) { opened <- struct{}{} })
	}()
	must(cue(wire.Rising))
	for _, want := range []bool{true, false} {
		if l := <-told; l.Deaf == nil || *l.Deaf != want {
			t.Fatalf("got %+v, want Deaf to be %v", l, want)
		}
	}
	if len(opened) > 0 {
		t.Error("a second Room opened beside the first")
	}
	must(attune(wire.Tuning{Finish: true}))
	must(<-ended)
	select {
	case <-opened:
	case <-ctx.Done():
		t.Error("the second Room did not get its turn")
	}
}
