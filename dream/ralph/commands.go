package ralph

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/oa/oa/dream/cmdline"
	"github.com/oa/oa/dream/desk"
	"github.com/oa/oa/dream/shift"
	"github.com/oa/oa/internal/feature"
	jobs "github.com/oa/oa/scheduler/desk"
)

const usage = `"TASK" --completion "CONDITION" [--max-iterations N] [--timeout MINUTES] [--until TIME] [--worktree] [--web]`

// Commands returns the slash commands. loops is asked only when one runs, since clients list them too.
func Commands(loops func() *Loops) []feature.Command {
	run := func(method func(*Loops, context.Context, *feature.Caller, string) (string, error)) func(context.Context, *feature.Caller, string) (string, error) {
		return func(ctx context.Context, c *feature.Caller, line string) (string, error) {
			return method(loops(), ctx, c, line)
		}
	}
	return []feature.Command{
		{Name: "ralph", Usage: usage, Doc: "Work on a task again and again, until a command passes.", Long: true, Run: run((*Loops).start)},
		{Name: "ralph-status", Usage: "[NUMBER]", Doc: "Show how a Ralph loop stands, with its report.", Run: run((*Loops).status)},
		{
			Name: "ralph-resume", Usage: "[NUMBER] [--max-iterations N] [--timeout MINUTES] [--until TIME]",
			Doc: "Go on with a Ralph loop that is not done.", Long: true, Run: run((*Loops).resume),
		},
		{Name: "ralph-abort", Doc: "Stop the Ralph loop. What it has changed stays.", Run: run((*Loops).abort)},
	}
}

func (l *Loops) start(ctx context.Context, c *feature.Caller, line string) (string, error) {
	a, err := cmdline.Parse(line, "completion", "max-iterations", "timeout", "until", "worktree", "web")
	if err != nil {
		return "", err
	}
	s := spec{Task: a.Text, Condition: strings.TrimSpace(a.Options["completion"]), Web: a.Options["web"] != "", CheckTime: checkTime.Get(c.Settings)}
	if s.Task == "" || s.Condition == "" {
		return "", feature.Usagef(`a Ralph loop needs a task and a condition, as in /ralph "fix the parser" --completion "go test ./..."`)
	}
	if _, err := parse(strings.TrimPrefix(s.Condition, literally)); err != nil && (!soundsLikeWords(s.Condition) || strings.HasPrefix(s.Condition, literally)) {
		return "", feature.Usagef("the completion command is not valid shell: %v", err)
	}
	budget, most, err := l.bounds(c, a)
	if err != nil {
		return "", err
	}
	maker, err := l.desk.MakerOf(ctx)
	if err != nil {
		return "", err
	}
	s.Most = cmp.Or(most, maxIterations.Get(c.Settings))
	s.Batch, s.Worktree, s.Tests = s.Most, a.Options["worktree"] != "" || unwatched(ctx, maker), l.tests(maker, maker.Project)
	if err := l.mayRun(maker, s); err != nil {
		return "", err
	}
	started, err := l.shifts.Start(shift.Order{Kind: Kind, Maker: maker, Subject: s.Task, Budget: budget, Attended: !s.Worktree}, s)
	if errors.Is(err, shift.ErrRunning) {
		err = fmt.Errorf("%w; `/ralph-status` shows it, and `/ralph-abort` stops it", err)
	}
	if err != nil {
		return "", err
	}
	text := started.Name() + " has started in the checkout."
	if s.Worktree {
		text = started.Name() + " has started in a worktree of its own."
	}
	if unwatched(ctx, maker) {
		return l.introduce(ctx, started, text)
	}
	desk.Follow(ctx, l.shifts.Followed(started))
	return text, nil
}

// unwatched reports whether nobody will follow the loop as it goes.
func unwatched(ctx context.Context, m desk.Maker) bool {
	return desk.Detached(ctx) || m.Via == jobs.Telegram || m.Via == jobs.Voice
}

func (l *Loops) mayRun(m desk.Maker, s spec) error {
	if s.Worktree {
		return l.desk.MayRun(desk.Place{Maker: m, Origin: desk.Lucid, Web: s.Web})
	}
	return l.desk.MayRun(desk.Place{Maker: m, Origin: desk.Starter})
}

// introduceTime is how long the owner is kept waiting for the command's first run, before they may leave.
const introduceTime = 20 * time.Second

// introduce returns what a loop says before its first iteration, so that one who will not follow it still sees the command and any warning.
func (l *Loops) introduce(ctx context.Context, s shift.Shift, text string) (string, error) {
	ctx, enough := context.WithCancel(ctx)
	defer enough()
	lines := []string{text}
	var timer *time.Timer
	now, err := l.shifts.Follow(ctx, s.ID, 0, func(line shift.Line) {
		switch {
		case line.Minor || ctx.Err() != nil:
		case strings.HasPrefix(line.Text, "Iteration"):
			enough()
		default:
			if lines = append(lines, line.Text); timer == nil {
				timer = time.AfterFunc(introduceTime, enough)
			}
		}
	})
	if timer != nil {
		timer.Stop()
	}
	if err == nil && now.State == shift.Failed {
		return "", errors.New(now.Headline())
	}
	return strings.Join(append(lines, "`/ralph-status` shows how it stands, and `/ralph-abort` stops it."), "\n"), nil
}

func (l *Loops) bounds(c *feature.Caller, a cmdline.Args) (budget shift.Budget, iterations int, err error) {
	if iterations, err = a.Iterations(); err == nil {
		budget.Time, err = a.Timeout()
	}
	if text, given := a.Options["until"]; given && err == nil {
		budget.Until, err = l.shifts.Until(c, text)
	}
	return budget, iterations, err
}

var errNoLoop = errors.New(`this project has had no Ralph loop; start one with /ralph "TASK" --completion "CONDITION"`)

// find returns the project's loop with a number, or with "" its latest.
func (l *Loops) find(project, number string) (shift.Shift, error) {
	if number == "" {
		s, err := l.shifts.Latest(Kind, project)
		if errors.Is(err, shift.ErrNoShift) {
			err = errNoLoop
		}
		return s, err
	}
	id, _ := strconv.ParseInt(number, 10, 64)
	s, err := l.shifts.Get(id)
	if errors.Is(err, shift.ErrNoShift) || err == nil && (s.Kind != Kind || s.Maker.Project != project) {
		return s, feature.Usagef("this project has no Ralph loop %q; `/ralph-status` shows the latest", number)
	}
	return s, err
}

func (l *Loops) status(_ context.Context, c *feature.Caller, line string) (string, error) {
	s, err := l.find(c.Project.Root, strings.TrimSpace(line))
	switch {
	case errors.Is(err, errNoLoop):
		return "This project has had no Ralph loop.", nil
	case err != nil:
		return "", err
	case s.State == shift.Running:
		return strings.TrimSpace(s.Headline() + ". Used: " + s.Usage() + "\n\n" + s.Report), nil
	}
	return cmp.Or(s.Report, s.Headline()), nil
}

func (l *Loops) resume(ctx context.Context, c *feature.Caller, line string) (string, error) {
	a, err := cmdline.Parse(line, "max-iterations", "timeout", "until")
	if err != nil {
		return "", err
	}
	budget, more, err := l.bounds(c, a)
	if err != nil {
		return "", err
	}
	maker, err := l.desk.MakerOf(ctx)
	if err != nil {
		return "", err
	}
	old, err := l.find(maker.Project, a.Text)
	switch {
	case err != nil:
		return "", err
	case old.State == shift.Running && len(a.Options) > 0:
		return "", fmt.Errorf("%s is running, so its limits stay; `/ralph-abort` stops it first", old.Name())
	case old.State == shift.Running, old.State == shift.Done:
		// After a crash it has gone on by itself, and may be through by now.
		desk.Follow(ctx, l.shifts.Followed(old))
		return old.Headline() + ".", nil
	}
	var s spec
	var progress Progress
	if err := json.Unmarshal(old.Spec, &s); err != nil {
		return "", fmt.Errorf("%s cannot be read (%w); start a new one", old.Name(), err)
	}
	// A loop that failed before it had a command has published nothing.
	_ = json.Unmarshal(old.Data, &progress)
	if progress.Command == "" {
		s.Reading++
	}
	if more > 0 || progress.Iterations >= s.Most {
		s.Most = progress.Iterations + cmp.Or(more, s.Batch)
	}
	if !s.Worktree && unwatched(ctx, maker) {
		return "", feature.Usagef("%s works in the checkout, so it is resumed from a terminal and without --detach", old.Name())
	}
	if err := l.mayRun(maker, s); err != nil {
		return "", err
	}
	s.CheckTime = checkTime.Get(c.Settings)
	resumed, err := l.shifts.Resume(old.ID, shift.Renewal{Maker: maker, Budget: budget, Spec: s})
	if err != nil {
		return "", err
	}
	desk.Follow(ctx, l.shifts.Followed(resumed))
	return fmt.Sprintf("%s goes on with iteration %d of %d.", resumed.Name(), progress.Iterations+1, s.Most), nil
}

func (l *Loops) abort(ctx context.Context, _ *feature.Caller, line string) (string, error) {
	maker, err := l.desk.MakerOf(ctx)
	if err != nil {
		return "", err
	}
	s, err := l.find(maker.Project, strings.TrimSpace(line))
	if errors.Is(err, errNoLoop) || err == nil && s.State != shift.Running && s.State != shift.Paused {
		return "No Ralph loop is running in this project.", nil
	}
	if err == nil {
		s, err = l.shifts.Stop(ctx, s.ID, "you aborted it")
	}
	return cmp.Or(s.Report, s.Headline()), err
}
