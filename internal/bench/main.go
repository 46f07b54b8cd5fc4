package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"github.com/spf13/pflag"

	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/proc"
)

// A bench is one run of the program.
type bench struct {
	program, keep      string
	only               []string
	taskTime, toolTime time.Duration
	noPeer             bool
	every              int
	repository         string
	seed               uint64

	talkTime   time.Duration
	generating bool
	louder     float64

	passes     int
	peerSettle time.Duration

	// work is a scratch folder, and cache is oa's own.
	work, cache string
	report      report
}

type part struct {
	name, about string
	measure     func(*bench, context.Context) error
}

func parts() []part {
	return []part{
		{"start", "start-up time and the idle daemon", (*bench).start},
		{"prompt", "the size of the first request", (*bench).prompt},
		{"rounds", "oa's own time per tool round", (*bench).rounds},
		{"cache", "requests only grow, and the real engine reads only what is new", (*bench).promptCache},
		{"recall", "searching 100,000 stored messages", (*bench).recall},
		{"keys", "drawing a keystroke below 100,000 lines of transcript", (*bench).keys},
		{"speech", "word errors, speed and noise of speech recognition", (*bench).speech},
		{"listening", "turns, noise, the wake phrase and a quiet room, on OA_CORPUS", (*bench).listening},
		{"talking", "from the end of a spoken request to the first sound of its answer", (*bench).talking},
		{"names", "spoken file names and identifiers of a real repository", (*bench).names},
		{"clicks", "finding and clicking controls in real programs, under Xvfb", (*bench).clicks},
		{"macro", "a recorded macro entering 200 rows, with the daemon killed once", (*bench).macro},
		{"tasks", "creations, edits and repairs by the real model", (*bench).tasks},
		{"tools", "finding tools against declaring them, on the real model", (*bench).tools},
		{"speaking", "how well oa's speech is understood, and how soon it starts and stops", (*bench).speaking},
		{"echo", "speaking and listening at once, with the speaker fed back, on OA_CORPUS", (*bench).echo},
		{"screens", "pointing at targets in real screenshots with no vision model, on OA_CORPUS", (*bench).screens},
		{"browser", "bytes and time of browser actions, beside @playwright/mcp", (*bench).browser},
		{"tables", "time and memory of summarising very large tables", (*bench).tables},
		{"telegram", "from an update to typing and to text, the idle bridge, and markup", (*bench).telegram},
		{"dreams", "from a message to the model, in the middle of a dream", (*bench).dreams},
		{"schedules", "how late a job fires, also after kill -9, and the cost of 1,000 that wait", (*bench).schedules},
	}
}

func main() {
	proc.Main()
	b := new(bench)
	chosen, err := b.parse(os.Args[1:])
	if errors.Is(err, pflag.ErrHelp) {
		return
	}
	if err != nil {
		progress("bench: %v; `scripts/bench --help` lists the parts and flags", err)
		os.Exit(2)
	}
	if err := b.run(chosen); err != nil {
		progress("bench: %v", err)
		os.Exit(1)
	}
}

func (b *bench) parse(args []string) (chosen []part, err error) {
	flags := pflag.NewFlagSet("bench", pflag.ContinueOnError)
	flags.StringVar(&b.program, "oa", "", "the oa `program` to measure")
	flags.StringVar(&b.keep, "keep", "", "keep each failed task's project and events under this `folder`")
	flags.StringSliceVar(&b.only, "only", nil, "run only the tasks and questions whose `names` begin so, such as edit-03,long, or those steps of the listening, clicks, telegram and schedules parts, or those pages of the browser part")
	flags.DurationVar(&b.taskTime, "task-time", 5*time.Minute, "the `time` limit of a task")
	flags.DurationVar(&b.toolTime, "tool-time", 20*time.Second, "the `time` limit of a question in the tools part")
	flags.BoolVar(&b.noPeer, "no-peer", false, "do not install or measure opencode, faster-whisper and @playwright/mcp")
	flags.IntVar(&b.every, "every", 1, "in the listening, names and macro parts, take only every `n`th clip or row; in screens, every nth pair of pictures")
	flags.Uint64Var(&b.seed, "seed", 5, "the `number` that chooses where the listening part splices pauses in, and what the names part draws")
	flags.StringVar(&b.repository, "repository", "", "in the names part, draw from this `folder`")
	flags.DurationVar(&b.talkTime, "talk-time", 5*time.Minute, "the `time` that oa talks to itself in the echo part")
	flags.BoolVar(&b.generating, "generating", false, "run the echo part while the real model is generating")
	flags.Float64Var(&b.louder, "louder", 0, "how many `decibels` a voice is above the echo in the echo part")
	flags.IntVar(&b.passes, "passes", 3, "go through the pages of the browser part `n` times")
	flags.DurationVar(&b.peerSettle, "peer-settle", 500*time.Millisecond, "the `time` that @playwright/mcp waits after an action; the default is its own")
	flags.Usage = func() {
		fmt.Print("Usage: scripts/bench [flags] [PART…]\n\nParts:\n")
		for _, p := range parts() {
			fmt.Printf("  %-11s%s\n", p.name, p.about)
		}
		fmt.Print("\nFlags:\n", flags.FlagUsages())
	}
	if err := flags.Parse(args); err != nil {
		return nil, err
	}
	if b.program == "" {
		return nil, errors.New("--oa must name the program to measure")
	}
	if b.program, err = filepath.Abs(b.program); err != nil || flags.NArg() == 0 {
		return parts(), err
	}
	for _, name := range flags.Args() {
		i := slices.IndexFunc(parts(), func(p part) bool { return p.name == name })
		if i < 0 {
			return nil, fmt.Errorf("there is no part %q", name)
		}
		chosen = append(chosen, parts()[i])
	}
	return chosen, nil
}

// run prints what it has measured even when a part fails or the user interrupts.
func (b *bench) run(chosen []part) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	home, err := config.FindHome(os.Getenv)
	if err != nil {
		return err
	}
	b.cache = home.Cache
	if b.work, err = os.MkdirTemp("", "oa-bench-"); err != nil {
		return err
	}
	defer os.RemoveAll(b.work)

	machine := describeMachine()
	var failures []error
	for _, p := range chosen {
		progress("== %s: %s", p.name, p.about)
		b.report.part = p.name
		if err := p.measure(b, ctx); err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", p.name, err))
		}
		if ctx.Err() != nil {
			break
		}
	}
	fmt.Printf("\n%s\n\n", machine)
	failures = append(failures, b.report.print(os.Stdout))
	if unmet := b.report.unmet(); unmet > 0 {
		failures = append(failures, fmt.Errorf("targets unmet: %d", unmet))
	}
	return errors.Join(failures...)
}

func progress(format string, args ...any) { fmt.Fprintf(os.Stderr, format+"\n", args...) }
