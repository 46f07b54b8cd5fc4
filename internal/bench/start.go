package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"strings"
	"time"
)

const settleTime, idleTime = 5 * time.Second, 30 * time.Second

func (b *bench) start(ctx context.Context) error {
	o, err := b.scriptedOA()
	if err != nil {
		return err
	}
	defer o.shutdown()
	times := make([]time.Duration, 50)
	for i := range times {
		started := time.Now()
		if err := o.command(ctx, "--version").Run(); err != nil {
			return fmt.Errorf("oa --version: %w", err)
		}
		times[i] = time.Since(started)
	}
	b.report.check("oa --version", millis(median(times)), "≤ 40 ms", median(times) <= 40*time.Millisecond)

	dir, err := b.largeProject(ctx)
	if err != nil {
		return err
	}
	server, err := o.runScript(ctx, dir, plan(10, 3))
	if err != nil {
		return err
	}
	if _, err := server.conversation(dir); err != nil {
		return err
	}
	return b.idle(ctx, o, "after a task in 10,000 files")
}

// idle measures a daemon that has just finished its work.
func (b *bench) idle(ctx context.Context, o *oa, after string) error {
	if runtime.GOOS != "linux" {
		b.report.note("idle daemon", "measured on Linux only")
		return nil
	}
	progress("watching the idle daemon for %s", settleTime+idleTime)
	pid, err := o.daemonPid(ctx)
	if err != nil {
		return err
	}
	if err := sleep(ctx, settleTime); err != nil {
		return err
	}
	clean, cleanErr := mebibytes(pid, "Private_Clean")
	dirty, dirtyErr := mebibytes(pid, "Private_Dirty")
	anonymous, anonymousErr := mebibytes(pid, "Anonymous")
	before, beforeErr := cpuTime(pid)
	if err := errors.Join(cleanErr, dirtyErr, anonymousErr, beforeErr, sleep(ctx, idleTime)); err != nil {
		return err
	}
	now, err := cpuTime(pid)
	if err != nil {
		return err
	}
	percent := 100 * (now - before).Seconds() / idleTime.Seconds()
	b.report.check("idle daemon's private memory, "+after, fmt.Sprintf("%.1f MiB", clean+dirty), "≤ 20 MiB", clean+dirty <= 20)
	b.report.note("  of that, not pages of files", fmt.Sprintf("%.1f MiB", anonymous))
	b.report.check("idle daemon's share of a core", fmt.Sprintf("%.2f%%", percent), "≤ 0.1%", percent <= 0.1)
	return nil
}

func mebibytes(pid int, field string) (float64, error) {
	path := fmt.Sprintf("/proc/%d/smaps_rollup", pid)
	var kibibytes float64
	if _, err := fmt.Sscan(procField(path, field), &kibibytes); err != nil {
		return 0, fmt.Errorf("read %s from %s: %w", field, path, err)
	}
	return kibibytes / 1024, nil
}

func cpuTime(pid int) (time.Duration, error) {
	// The unit is fixed by Linux's interface, whatever the kernel's own tick.
	const tick = 10 * time.Millisecond
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	if err != nil {
		return 0, err
	}
	// The program's name may hold spaces; utime and stime are the 12th and 13th fields after it.
	fields := strings.Fields(string(stat[strings.LastIndex(string(stat), ")")+1:]))
	var user, system time.Duration
	_, err = fmt.Sscan(fields[11]+" "+fields[12], &user, &system)
	return (user + system) * tick, err
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
