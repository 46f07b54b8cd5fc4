package main

import (
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

const (
	storedMessages = 100_000
	recallTarget   = 50 * time.Millisecond
	recallRuns     = 21
)

// recall times the whole command, from the start of its process to its exit, against a running daemon.
func (b *bench) recall(ctx context.Context) error {
	o, err := b.scriptedOA()
	if err != nil {
		return err
	}
	defer o.shutdown()
	dir, err := b.newProject(ctx, files{"README.md": "# Notes\n"})
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil {
		return err
	}
	progress("storing %d messages", storedMessages)
	size, err := storeMessages(ctx, o, dir)
	if err != nil {
		return err
	}
	took, err := o.timeRecall(ctx, dir, oldestFact, oldestFact)
	if err != nil {
		return err
	}
	b.report.note(fmt.Sprintf("indexing %d messages (%d MB) at once, as after an upgrade", storedMessages, size/1e6), fmt.Sprintf("%.1f s", took.Seconds()))

	for _, q := range []struct{ kind, query, want string }{
		{"a word of the oldest message", oldestFact, oldestFact},
		{"the commonest word", "the", "the"},
		{"common words", "if the error is nil", "nil"},
		{"rarer words", "deadline connection", "deadline"},
		{"a phrase", `"returns an error"`, "error"},
		{"common words that never meet in that order", `"the of the of the"`, ""},
		{"common words of code that never meet in that order", `"err nil if err func return"`, ""},
		{"an identifier", "ErrUnexpectedEOF", "errunexpectedeof"},
		{"a common prefix", "err*", "err"},
		{"a question that no text holds whole", "which function returns an error for a xylophonist", "error"},
		{"one CJK character", "的", "的"},
		{"two CJK characters", "数据", "数据"},
		{"a CJK phrase", "数据库连接", "数据库连接"},
		{"no match", "xylophonist", ""},
	} {
		times := make([]time.Duration, recallRuns)
		for i := range times {
			if times[i], err = o.timeRecall(ctx, dir, q.query, q.want); err != nil {
				return err
			}
		}
		b.report.check("oa recall, "+q.kind, fmt.Sprintf("%s (slowest %s)", millis(median(times)), millis(slices.Max(times))),
			"≤ 50 ms", median(times) <= recallTarget)
	}
	return b.idle(ctx, o, "after those searches")
}

// timeRecall fails unless the first hit quotes want, or with "" there is none.
func (o *oa) timeRecall(ctx context.Context, dir, query, want string) (time.Duration, error) {
	cmd := o.command(ctx, "recall", "--json", query)
	cmd.Dir = dir
	started := time.Now()
	out, err := cmd.Output()
	took := time.Since(started)
	var results struct {
		Hits []struct{ Lines json.RawMessage }
	}
	if err == nil {
		err = json.Unmarshal(out, &results)
	}
	switch {
	case err != nil:
		return 0, fmt.Errorf("oa recall %s: %w", query, err)
	case (want == "") != (len(results.Hits) == 0), want != "" && !strings.Contains(strings.ToLower(string(results.Hits[0].Lines)), want):
		return 0, fmt.Errorf("oa recall %s should quote %q, and printed %s", query, want, out)
	}
	return took, nil
}
