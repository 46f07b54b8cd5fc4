package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"time"

	"github.com/oa/oa/internal/testkit/modelserver"
)

const (
	// Both agents' medians are of this many reads, and this many edits and commands of each kind.
	comparedReads, comparedOthers = 100, 20
	earlyRound, lateRound         = 50, 500
	// spread is how many rounds on each side stand in for one.
	spread = 10
)

func (b *bench) rounds(ctx context.Context) error {
	o, err := b.scriptedOA()
	if err != nil {
		return err
	}
	defer o.shutdown()
	dir, err := b.largeProject(ctx)
	if err != nil {
		return err
	}
	calls := plan(comparedReads, comparedOthers)
	server, err := o.runScript(ctx, dir, calls)
	if err != nil {
		return err
	}
	times, err := server.roundTimes(dir)
	if err != nil {
		return err
	}
	read := median(times[readFile])
	b.report.check("oa: "+string(readFile), millis(read), "≤ 1.5 ms", read <= 1500*time.Microsecond)
	b.noteMedians("oa", times, editFile, quietCommand, writeCommand)
	if err := errors.Join(b.growth(ctx, o, dir), b.syncTime()); err != nil || b.noPeer {
		return err
	}

	o.shutdown()
	if dir, err = b.largeProject(ctx); err != nil {
		return err
	}
	progress("running %s", opencodeName)
	if server, err = b.runOpencode(ctx, dir, calls); err != nil {
		return err
	}
	if times, err = server.roundTimes(dir); err != nil {
		return fmt.Errorf("opencode: %w", err)
	}
	b.noteMedians(opencodeName, times, readFile, editFile, quietCommand, writeCommand)
	return nil
}

func (b *bench) noteMedians(agent string, times map[callKind][]time.Duration, kinds ...callKind) {
	for _, kind := range kinds {
		b.report.note(agent+": "+string(kind), millis(median(times[kind])))
	}
}

// runScript has oa make the calls in dir, in as many turns as they end, and returns the closed server.
func (o *oa) runScript(ctx context.Context, dir string, calls []call) (*scripted, error) {
	server, err := startScripted(oaDialect(), calls)
	if err != nil {
		return nil, err
	}
	defer server.Close()
	o = o.against(server.Server, "openai")
	_, err = o.complete(ctx, dir, "-p", scriptedTask)
	for _, c := range calls {
		if err == nil && c.kind == endTurn {
			_, err = o.complete(ctx, dir, "--continue", "-p", "Look at some more of it.")
		}
	}
	return server, err
}

// growth compares a late round of one conversation with an early one.
func (b *bench) growth(ctx context.Context, o *oa, dir string) error {
	calls := make([]call, lateRound+spread)
	for i := range calls {
		calls[i] = call{readFile, i}
	}
	// An edit may have replaced a file's mark.
	if err := git(ctx, dir, "checkout", "--quiet", "."); err != nil {
		return err
	}
	server, err := o.runScript(ctx, dir, calls)
	if err != nil {
		return err
	}
	times, err := server.roundTimes(dir)
	if err != nil {
		return err
	}
	var own, sending [2]time.Duration
	for i, round := range []int{earlyRound, lateRound} {
		size := int(server.sizes[round].Load())
		if size < round*fileBytes {
			return fmt.Errorf("the request of round %d has only %d bytes, so the history was cut", round, size)
		}
		if sending[i], err = sendTime(ctx, size); err != nil {
			return err
		}
		own[i] = median(times[readFile][round-spread : round+spread])
		b.report.note(fmt.Sprintf("oa: round %d (%d KB)", round, size/1000), millis(own[i]))
		b.report.note("  a plain client's round at that size", millis(sending[i]))
	}
	late := own[1] - (sending[1] - sending[0])
	b.report.check("oa: round 500 less the longer sending", millis(late), "≤ "+millis(2*own[0]), late <= 2*own[0])
	return nil
}

// sendTime returns the round of a client that does nothing but post a ready body of this size.
func sendTime(ctx context.Context, size int) (time.Duration, error) {
	server, err := modelserver.Start(modelserver.Config{API: modelserver.OpenAI, DropBodies: true,
		Script: func(*modelserver.Request) modelserver.Step { return call{kind: readFile}.step(oaDialect()) }})
	if err != nil {
		return 0, err
	}
	defer server.Close()
	const shape = `{"model":"scripted","stream":true,"messages":[{"role":"user","content":"%s"}]}`
	body := fmt.Appendf(nil, shape, bytes.Repeat([]byte("x"), size-len(shape)+len("%s")))
	for range 100 {
		request, err := http.NewRequestWithContext(ctx, http.MethodPost, server.URL+"/v1/chat/completions", bytes.NewReader(body))
		if err != nil {
			return 0, err
		}
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			return 0, err
		}
		_, err = io.Copy(io.Discard, response.Body)
		if err := errors.Join(err, response.Body.Close()); err != nil {
			return 0, err
		}
	}
	return median(gaps(server.Requests())), nil
}

// syncTime shows what the disk adds to a round that changes something. It is about 0 if TMPDIR is in memory.
func (b *bench) syncTime() error {
	file, err := os.CreateTemp(b.work, "sync-")
	if err != nil {
		return err
	}
	defer file.Close()
	times := make([]time.Duration, 50)
	for i := range times {
		started := time.Now()
		_, err := file.Write(make([]byte, fileBytes))
		if err := errors.Join(err, file.Sync()); err != nil {
			return err
		}
		times[i] = time.Since(started)
	}
	b.report.note("a synced write of 1 KB on this disk", millis(median(times)))
	return nil
}
