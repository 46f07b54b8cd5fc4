package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"
)

func (b *bench) promptCache(ctx context.Context) error {
	return errors.Join(b.requestsGrow(ctx), b.engineReadsWhatIsNew(ctx))
}

func (b *bench) requestsGrow(ctx context.Context) error {
	o, err := b.scriptedOA()
	if err != nil {
		return err
	}
	defer o.shutdown()
	dir, err := b.largeProject(ctx)
	if err != nil {
		return err
	}
	calls := plan(26, 6)
	for _, at := range []int{34, 17} {
		calls = slices.Insert(calls, at, call{kind: endTurn})
	}
	server, err := o.runScript(ctx, dir, calls)
	if err != nil {
		return err
	}
	requests, err := server.conversation(dir)
	if err != nil {
		return err
	}
	extending := 0
	for i, next := range requests[1:] {
		if err := next.Extends(requests[i]); err != nil {
			progress("%.1000v", err)
			continue
		}
		extending++
	}
	b.report.check("requests that extend the last (50 rounds, 3 turns)", outOf(extending, len(calls)), "all", extending == len(calls))
	return nil
}

func (b *bench) engineReadsWhatIsNew(ctx context.Context) error {
	const warmTurns = 5
	o, err := b.realOA(ctx)
	if err != nil {
		return err
	}
	defer o.shutdown()
	dir, err := b.newProject(ctx, files{"README.md": "# Weather notes\n"})
	if err != nil {
		return err
	}
	var times []time.Duration
	known := 0
	for week := range warmTurns + 1 {
		if week == warmTurns {
			o.shutdown()
			known = 0
		}
		t, err := o.run(ctx, dir, io.Discard, fmt.Sprint("--continue=", week > 0), "--max-turns", "4", "-p", weatherQuestion(week))
		if err != nil {
			return err
		}
		var took time.Duration
		var longest usage
		for _, u := range t.usages() {
			took += time.Duration(u.PromptMillis * float64(time.Millisecond))
			if u.Prompt > longest.Prompt {
				longest = u
			}
		}
		if took == 0 {
			return fmt.Errorf("the server reported no prompt time for turn %d, which ended as %s %s", week+1, t.done.Status, t.done.Error)
		}
		figure := fmt.Sprintf("turn %d: %d prompt tokens, %d of them new", week+1, longest.Prompt, longest.Prompt-known)
		progress("%s", figure)
		b.report.note(figure, fmt.Sprintf("%.1f s", took.Seconds()))
		times, known = append(times, took), longest.Prompt+longest.Output
	}
	second, last, cold := times[1].Seconds(), times[warmTurns-1].Seconds(), times[warmTurns].Seconds()
	b.report.check("prompt time of turn 5 over turn 2", fmt.Sprintf("%.2f", last/second), "≤ 2", last <= 2*second)
	b.report.check("prompt time of turn 5 over the cold turn 6", fmt.Sprintf("%.2f", last/cold), "≤ 0.5", last <= cold/2)
	return nil
}

// weatherQuestion is about as long for each week, and needs no tool.
func weatherQuestion(week int) string {
	skies := []string{"clear", "overcast", "foggy", "rainy", "windy"}
	var question strings.Builder
	for i, day := range []string{"Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"} {
		fmt.Fprintf(&question, "On %s of week %d the morning was %s, and the afternoon reached %d degrees. ",
			day, week+1, skies[(week+2*i)%len(skies)], 10+(5*week+3*i)%17)
	}
	return question.String() + "Which day of that week was the warmest? Answer in one short sentence."
}
