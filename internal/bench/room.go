package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"time"

	"github.com/oa/oa/senses/sensestest/soundserver"
)

// quietRoom ends with a request, which shows that oa was listening all the while.
func (b *bench) quietRoom(ctx context.Context, o *oa) error {
	if runtime.GOOS != "linux" {
		b.report.note("a quiet room", "measured on Linux only")
		return nil
	}
	request, err := b.synthesise(ctx, o, "What time is it?")
	if err != nil {
		return err
	}
	server, err := soundserver.Start()
	if err != nil {
		return err
	}
	defer server.Close()
	ctx, stop := context.WithTimeout(ctx, 5*time.Minute)
	defer stop()
	cmd := o.with(server.Environ()...).command(ctx, "listen", "--yes")
	output, input := io.Pipe()
	cmd.Dir, cmd.Stdout, cmd.Stderr = b.work, input, input
	if err := cmd.Start(); err != nil {
		return err
	}
	go func() { input.CloseWithError(cmd.Wait()) }()
	defer output.Close()
	lines := bufio.NewScanner(output)
	await := func(text string) error {
		for lines.Scan() {
			if progress("%s", lines.Text()); strings.Contains(lines.Text(), text) {
				return nil
			}
		}
		return errors.Join(fmt.Errorf("oa listen never printed %q", text), lines.Err())
	}
	if err := errors.Join(await("The microphone is on"), server.Play(ctx, soundserver.Microphone, hiss(settleTime))); err != nil {
		return err
	}
	before, started := treeTime(cmd.Process.Pid), time.Now()
	if err := server.Play(ctx, soundserver.Microphone, hiss(idleTime)); err != nil {
		return err
	}
	percent := 100 * (treeTime(cmd.Process.Pid) - before).Seconds() / time.Since(started).Seconds()
	if err := errors.Join(server.Play(ctx, soundserver.Microphone, request), await("time")); err != nil {
		return err
	}
	b.report.check("share of a core that a quiet room takes", fmt.Sprintf("%.2f%%", percent), "≤ 2%", percent <= 2)
	return nil
}

// hiss is a microphone's own noise, 60 dB below full scale.
func hiss(length time.Duration) []float32 {
	random := rand.New(rand.NewPCG(6, 6))
	samples := make([]float32, int(length.Seconds()*soundserver.Rate))
	for i := range samples {
		samples[i] = float32(random.NormFloat64() / 1000)
	}
	return samples
}

// treeTime is the processor time of a process and all below it.
func treeTime(pid int) time.Duration {
	total, _ := cpuTime(pid)
	lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", pid))
	for _, path := range lists {
		children, _ := os.ReadFile(path)
		for field := range strings.FieldsSeq(string(children)) {
			child, _ := strconv.Atoi(field)
			total += treeTime(child)
		}
	}
	return total
}
