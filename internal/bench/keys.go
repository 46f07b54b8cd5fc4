package main

import (
	"context"
	"encoding/json"
	"fmt"
	"runtime"
	"strings"
	"sync/atomic"
	"time"

	"github.com/oa/oa/internal/testkit/modelserver"
)

const (
	transcriptTurns, turnSections = 20, 250
	transcriptLines               = 100_000
	keyTarget                     = 16 * time.Millisecond
	keyRuns                       = 300
	// pieceGap makes the streamed answer come at 200 pieces a second.
	pieceGap = 5 * time.Millisecond
	// These are characters that nothing else on the screen has, so that a redraw cannot send them in parts.
	firstMark, lastMark, streamMark = "α", "ω", "λ"
)

// section is 20 lines of Markdown that no other section has.
func section(n int) string {
	return strings.NewReplacer("N", fmt.Sprint(n), "'", "`").Replace(`## Step N
Call 'stepN' **once**, and *then* go on to [the next](stepN.md).
- reads N files
- writes N files
  1. first N
  2. second N
| Key N | Value |
|---|--:|
| size | N |
| count | N |
> Mind N.
'''go
// stepN adds.
func stepN(x int) int {
	if x > N {
		log.Print("N")
	}
	return x + N
}
'''
`)
}

func sections(first, count int, after string) string {
	var text strings.Builder
	for n := range count {
		text.WriteString(section(first+n) + after)
	}
	return text.String()
}

// transcriptScript gives the long answers, and after those one that is streamed word by word and never ends.
func transcriptScript(streaming *atomic.Bool) modelserver.Script {
	var turns atomic.Int64
	return func(r *modelserver.Request) modelserver.Step {
		switch {
		case isAside(*r):
			return modelserver.Say("Steps")
		case !streaming.Load():
			turn := int(turns.Add(1))
			return modelserver.Say(sections(turn*turnSections, turnSections, "") + map[int]string{transcriptTurns: lastMark}[turn])
		}
		var pieces []string
		for word := range strings.SplitAfterSeq(sections(0, turnSections, streamMark+"\n"), " ") {
			quoted, _ := json.Marshal(word) // Strings always encode.
			pieces = append(pieces, `{"choices":[{"delta":{"content":`+string(quoted)+`}}]}`)
		}
		return modelserver.Events(pieces...).ThenHang()
	}
}

func (b *bench) keys(ctx context.Context) error {
	if runtime.GOOS == "windows" {
		b.report.note("keystrokes", "not measured on Windows")
		return nil
	}
	var streaming atomic.Bool
	server, err := modelserver.Start(modelserver.Config{
		API: modelserver.OpenAI, Window: 4 * scriptedWindow, Parameters: 70e9, DropBodies: true, Script: transcriptScript(&streaming),
	})
	if err != nil {
		return err
	}
	defer server.Close()
	slow, err := paced(server.URL, pieceGap)
	if err != nil {
		return err
	}
	defer slow.Close()
	o, err := b.scriptedOA()
	if err != nil {
		return err
	}
	defer o.shutdown()
	o = o.against(server, "openai").with("OA_BACKEND_URL="+slow.URL, "OA_TRUST_PROJECT=1", "TERM=xterm-256color", "NO_COLOR=")
	dir, err := b.newProject(ctx, files{"README.md": "# Notes\n"})
	if err != nil {
		return err
	}
	if err := o.writeTranscript(ctx, dir); err != nil {
		return err
	}
	streaming.Store(true)

	started := time.Now()
	t, err := openTerminal(ctx, o, dir, "--continue")
	if err != nil {
		return err
	}
	defer t.close()
	attached, err := t.await(lastMark)
	if err != nil {
		return err
	}
	b.report.note(fmt.Sprintf("from starting oa to the last of %d lines", transcriptLines), millis(attached.Sub(started)))
	return b.timeTerminal(t)
}

func (o *oa) writeTranscript(ctx context.Context, dir string) error {
	progress("writing %d lines of transcript", transcriptLines)
	lines := 0
	for args := []string{"-p", firstMark}; lines < transcriptLines; args = []string{"--continue", "-p", "Go on."} {
		t, err := o.complete(ctx, dir, args...)
		if err != nil {
			return err
		}
		if lines += strings.Count(t.done.Text, "\n") + 1; len(t.done.Text) < turnSections*len(section(0)) {
			return fmt.Errorf("an answer was cut to %d bytes", len(t.done.Text))
		}
	}
	return nil
}

func (b *bench) timeTerminal(t *terminal) error {
	typed := '一'
	// Each key is a character that has not been on the screen before.
	key := func(run int) (time.Duration, error) {
		if typed++; run%40 == 39 {
			_, _ = t.WriteString("\x15") // Ctrl+U. A terminal that has gone fails the key below.
			time.Sleep(typingGap(run))
		}
		return t.press(string(typed), string(typed))
	}
	jump := func(run int) (time.Duration, error) {
		if run%2 == 0 {
			return t.press("\x1b[1;5H", firstMark)
		}
		return t.press("\x1b[1;5F", lastMark)
	}
	resize := func(run int) (time.Duration, error) { return t.resize([]uint16{60, terminalColumns}[run%2], lastMark) }
	for _, m := range []struct {
		figure  string
		runs    int
		act     func(int) (time.Duration, error)
		checked bool
	}{{"a key, idle", keyRuns, key, true}, {"a jump to the first or last line", 40, jump, false}, {"a resize", 40, resize, false}} {
		if err := b.timeRuns(m.figure, m.runs, m.act, m.checked); err != nil {
			return err
		}
	}
	if _, err := t.press("\x15Go on.\r", streamMark); err != nil {
		return err
	}
	if err := b.timeRuns("a key, while an answer streams", keyRuns, key, true); err != nil {
		return err
	}
	if _, err := t.press("", streamMark); err != nil {
		return fmt.Errorf("the answer ended before the keys did: %w", err)
	}
	return nil
}

// typingGap is that of a fast typist, and varies so that keys meet every phase of the frame clock.
func typingGap(run int) time.Duration { return time.Duration(30+run*7%41) * time.Millisecond }

func (b *bench) timeRuns(figure string, runs int, act func(run int) (time.Duration, error), checked bool) (err error) {
	times := make([]time.Duration, runs)
	for run := range times {
		time.Sleep(typingGap(run))
		if times[run], err = act(run); err != nil {
			return fmt.Errorf("%s: %w", figure, err)
		}
	}
	if checked {
		b.report.check(figure, describeTimes(times), "p95 ≤ 16 ms", percentile95(times) <= keyTarget)
	} else {
		b.report.note(figure, describeTimes(times))
	}
	return nil
}
