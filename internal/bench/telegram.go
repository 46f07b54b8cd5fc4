package main

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/oa/oa/telegram/markup"
	"github.com/oa/oa/telegram/telegramtest"
)

const (
	typingTarget = 50 * time.Millisecond
	// chatGap lets a chat's pace of one message a second pass, and is too short for the daemon to rest. restGap is long enough.
	chatGap, restGap = 1200 * time.Millisecond, 4 * time.Second
	crowd            = 20
	// quietTime holds two long polls.
	quietTime = 2 * time.Minute
)

func (b *bench) telegram(ctx context.Context) error {
	wanted := func(step string) bool { return len(b.only) == 0 || slices.Contains(b.only, step) }
	if wanted("markup") {
		b.markupSpeed()
	}
	steps := []struct {
		name    string
		measure func(*bridge, context.Context) error
	}{
		{"quiet", (*bridge).quiet}, {"rested", (*bridge).rested}, {"strangers", (*bridge).strangers}, {"busy", (*bridge).busy}, {"idle", (*bridge).idle},
	}
	var running *bridge
	for _, step := range steps {
		if !wanted(step.name) {
			continue
		}
		if running == nil {
			running = &bridge{bench: b}
			defer running.close()
			if err := running.open(ctx); err != nil {
				return err
			}
		}
		progress("telegram: %s", step.name)
		if err := step.measure(running, ctx); err != nil {
			return fmt.Errorf("%s: %w", step.name, err)
		}
	}
	if running == nil {
		return nil
	}
	return errors.Join(running.server.Violations()...)
}

func (b *bench) markupSpeed() {
	for _, c := range []struct {
		figure, text string
		runs         int
	}{
		{"markup of an answer", sections(0, 14, "\n"), 201},
		{"markup of a long answer", sections(0, 3300, "\n"), 5},
		{"markup of links that never close", strings.Repeat("[a](", 1<<18), 5},
	} {
		times, parts := make([]time.Duration, c.runs), 0
		for i := range times {
			started := time.Now()
			parts = len(markup.Render(c.text))
			times[i] = time.Since(started)
		}
		b.report.note(fmt.Sprintf("%s, %d KB", c.figure, len(c.text)/1000), fmt.Sprintf("%s; messages: %d", millis(median(times)), parts))
	}
}

func (b *bridge) quiet(ctx context.Context) error { return b.adminAsks(ctx, "admin", 40, chatGap) }

func (b *bridge) rested(ctx context.Context) error {
	return b.adminAsks(ctx, "admin, daemon at rest", 20, restGap)
}

func (b *bridge) adminAsks(ctx context.Context, figure string, count int, gap time.Duration) error {
	var asked []message
	for range count {
		if err := sleep(ctx, gap); err != nil {
			return err
		}
		q, err := b.ask(ctx, b.admin, "")
		if err != nil {
			return err
		}
		asked = append(asked, q)
	}
	return b.reportDelays(figure, asked, true)
}

// strangers has people write for the first time: one after the other, and then a crowd in the same instant.
func (b *bridge) strangers(ctx context.Context) error {
	var asked []message
	for range crowd {
		q, err := b.ask(ctx, b.stranger(), "")
		if err != nil {
			return err
		}
		asked = append(asked, q)
	}
	if err := errors.Join(b.reportDelays("a new public chat", asked, true), sleep(ctx, chatGap)); err != nil {
		return err
	}
	asked = make([]message, crowd)
	drafts := make([]telegramtest.Draft, crowd)
	for i := range asked {
		asked[i], drafts[i] = b.compose(b.stranger(), "")
	}
	b.server.SendTogether(drafts...)
	for _, q := range asked {
		if err := b.awaitAnswer(ctx, q); err != nil {
			return err
		}
	}
	return b.reportDelays(fmt.Sprintf("%d new chats at once", crowd), asked, false)
}

// busy has the admin ask while each of a crowd asks for a long answer as soon as it has the last.
func (b *bridge) busy(ctx context.Context) error {
	var others sync.WaitGroup
	failures := make([]error, crowd+1)
	done, finish := context.WithCancel(ctx)
	for i := range crowd {
		user := b.stranger()
		others.Go(func() {
			for done.Err() == nil && failures[i] == nil {
				_, failures[i] = b.ask(ctx, user, atLength)
			}
		})
	}
	failures[crowd] = b.adminAsks(ctx, fmt.Sprintf("admin, %d other chats busy", crowd), 40, chatGap)
	finish()
	others.Wait()
	return errors.Join(failures...)
}

func (b *bridge) idle(ctx context.Context) error {
	pid, err := b.oa.daemonPid(ctx)
	if err != nil {
		return err
	}
	calls := len(b.model.Requests())
	if err := b.bench.idle(ctx, b.oa, "with the bridge on"); err != nil {
		return err
	}
	requests := len(b.server.Requests())
	before, beforeErr := cpuTime(pid)
	if err := sleep(ctx, quietTime); err != nil {
		return err
	}
	if !b.server.Polling() {
		return errors.New("the idle bridge has stopped polling")
	}
	calls, requests = len(b.model.Requests())-calls, len(b.server.Requests())-requests
	b.report.check("idle bridge's model calls", fmt.Sprint(calls), "0", calls == 0)
	b.report.note("idle bridge's requests to Telegram", fmt.Sprintf("%.1f a minute", float64(requests)/quietTime.Minutes()))
	if runtime.GOOS != "linux" {
		return nil
	}
	// Each poll runs code whose pages the daemon gave back when it went to rest.
	clean, cleanErr := mebibytes(pid, "Private_Clean")
	dirty, dirtyErr := mebibytes(pid, "Private_Dirty")
	now, nowErr := cpuTime(pid)
	if err := errors.Join(cleanErr, dirtyErr, beforeErr, nowErr); err != nil {
		return err
	}
	percent := 100 * (now - before).Seconds() / quietTime.Seconds()
	b.report.check("idle daemon's share of a core over some polls", fmt.Sprintf("%.2f%%", percent), "≤ 0.1%", percent <= 0.1)
	b.report.check("idle daemon's private memory after some polls", fmt.Sprintf("%.1f MiB", clean+dirty), "≤ 20 MiB", clean+dirty <= 20)
	return nil
}

// reportDelays finds in the two servers' logs what each message led to, and when. Where messages wait for each other, only
// the typing indicator tells of oa's own time.
func (b *bridge) reportDelays(figure string, asked []message, alone bool) error {
	var typing, request, text []time.Duration
	sent, calls := b.server.Requests("sendChatAction", "sendMessage", "editMessageText"), b.model.Requests()
	for _, q := range asked {
		d, err := q.delays(sent, calls)
		if err != nil {
			return err
		}
		typing, request, text = append(typing, d.typing), append(request, d.request), append(text, d.text)
	}
	b.report.check(figure+": update to typing", describeTimes(typing), "p95 ≤ 50 ms", percentile95(typing) <= typingTarget)
	if alone {
		b.report.note("  to the model's request", describeTimes(request))
		b.report.note("  to first text, less the model's time", describeTimes(text))
	}
	return nil
}
