package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// A suite is tasks of one kind, with how many must pass; 0 only reports.
type suite struct {
	name  string
	tasks []task
	least int
}

func suites() []suite {
	return []suite{
		{"files created", creations(), 9},
		{"edits right", slices.Concat(shortEdits(), longEdits()), 8},
		{"  of those, in files of 200 lines", longEdits(), 3},
		{"bugs fixed from a failing test alone", repairs(), 0},
	}
}

func allTasks() []task { return slices.Concat(creations(), shortEdits(), longEdits(), repairs()) }

// judgePrograms are what the tasks' checks run.
func judgePrograms() []string { return []string{"bash", "python3", "node", "go", "git"} }

func (b *bench) selected(name string) bool {
	return len(b.only) == 0 || slices.ContainsFunc(b.only, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

type outcome struct {
	passed bool
	took   time.Duration
}

func (b *bench) tasks(ctx context.Context) error {
	chosen := slices.DeleteFunc(allTasks(), func(t task) bool { return !b.selected(t.name) })
	if len(chosen) == 0 {
		return fmt.Errorf("--only %s selects no task; names begin with create, edit, long or repair", strings.Join(b.only, ","))
	}
	for _, program := range judgePrograms() {
		if _, err := exec.LookPath(program); err != nil {
			return fmt.Errorf("the tasks are judged with %s; install it", program)
		}
	}
	o, err := b.realOA(ctx)
	if err != nil {
		return err
	}
	defer o.shutdown()
	outcomes := map[string]outcome{}
	for _, t := range chosen {
		result, err := b.attempt(ctx, o, t)
		if err != nil {
			b.score(outcomes)
			return fmt.Errorf("%s: %w", t.name, err)
		}
		outcomes[t.name] = result
	}
	b.score(outcomes)
	if len(b.only) > 0 {
		return nil
	}
	return b.idle(ctx, o, "after these tasks")
}

// score holds a suite to its target only when all of it has run.
func (b *bench) score(outcomes map[string]outcome) {
	for _, s := range suites() {
		passed, times := 0, []time.Duration(nil)
		for _, t := range s.tasks {
			if result, ran := outcomes[t.name]; ran {
				times = append(times, result.took)
				if result.passed {
					passed++
				}
			}
		}
		if len(times) == 0 {
			continue
		}
		value := fmt.Sprintf("%s, median %.0f s", outOf(passed, len(times)), median(times).Seconds())
		if s.least == 0 || len(times) < len(s.tasks) {
			b.report.note(s.name, value)
		} else {
			b.report.check(s.name, value, fmt.Sprint("≥ ", s.least), passed >= s.least)
		}
	}
}

func (b *bench) attempt(ctx context.Context, o *oa, t task) (outcome, error) {
	dir, err := b.newProject(ctx, t.files)
	if err != nil {
		return outcome{}, err
	}
	run, fault := o.run(ctx, dir, io.Discard, "--max-time", b.taskTime.String(), "-p", t.ask)
	if fault == nil {
		fault = t.judge(ctx, dir)
	}
	if ctx.Err() != nil {
		return outcome{}, ctx.Err()
	}
	verdict := "pass"
	if fault != nil {
		verdict = "FAIL"
	}
	fmt.Printf("%-10s %s %5.0f s  %2d requests  %s\n", t.name, verdict, run.took.Seconds(), len(run.usages()), run.done.Status)
	if fault != nil {
		err = b.keepFailure(t.name, dir, run, fault)
	}
	return outcome{fault == nil, run.took}, err
}

// keepFailure is the only place that says why a task failed, so that a plain run gives no task away.
func (b *bench) keepFailure(name, dir string, run turn, fault error) error {
	if b.keep == "" {
		return nil
	}
	if err := os.MkdirAll(b.keep, 0o755); err != nil {
		return err
	}
	kept, err := os.MkdirTemp(b.keep, name+"-")
	if err != nil {
		return err
	}
	if err := (files{"events.ndjson": string(run.log), "verdict.txt": fault.Error() + "\n"}).write(kept); err != nil {
		return err
	}
	progress("  kept in %s", kept)
	return os.CopyFS(filepath.Join(kept, "project"), os.DirFS(dir))
}
