package research

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"time"

	"github.com/oa/oa/dream/cmdline"
	"github.com/oa/oa/dream/desk"
	"github.com/oa/oa/dream/research/logbook"
	"github.com/oa/oa/dream/shift"
	"github.com/oa/oa/internal/amount"
	"github.com/oa/oa/internal/feature"
	jobs "github.com/oa/oa/scheduler/desk"
)

// A spec is what a loop was asked to do.
type spec struct {
	// Header is set if it begins a new experiment.
	Header *logbook.Header `json:"header,omitempty"`
	Tries  int             `json:"tries,omitempty"`
	Web    bool            `json:"web,omitempty"`
}

// Progress is a loop's shift.Shift.Data.
type Progress struct {
	Summary string `json:"summary"`
	// Tries counts the changes that it has judged.
	Tries int `json:"tries"`
	// Branch is set once a change has been kept, and Flags say what to look at in those.
	Branch string   `json:"branch,omitempty"`
	Flags  []string `json:"flags,omitempty"`
}

func (l *Lab) work(r *shift.Run) (shift.End, error) {
	var sp spec
	if err := r.Spec(&sp); err != nil {
		return shift.End{}, err
	}
	var out Outcome
	var progress Progress
	r.OnEnd(func(_ context.Context, end shift.End) error {
		s := r.Shift()
		s.End = end
		text := "# " + s.Headline() + "\n\n"
		if len(out.Experiment.Runs) > 0 {
			text += Summary(out.Experiment)
		}
		if _, found := out.Experiment.Baseline(); !found {
			text += outputOf(out.Experiment.Last())
		}
		return r.Report(strings.TrimSpace(text) + "\n\nUsed: " + s.Usage() + "\n")
	})
	out, err := l.drive(r, Plan{Tries: sp.Tries, Web: sp.Web, Observe: func(r *shift.Run, e logbook.Experiment, run logbook.Run) error {
		if run.Site == nil {
			progress.Tries++
		}
		if site, _ := e.Site(); run.Status == logbook.Kept && run.Site == nil {
			if progress.Flags = append(progress.Flags, run.Flags...); !site.NoGit {
				progress.Branch = site.Branch
			}
		}
		progress.Summary = fmt.Sprintf("%s; %s tried, %d kept in all.", standing(e), amount.Of(progress.Tries, "change"), len(e.Kept()))
		return r.Publish(progress)
	}}, sp.Header)
	return out.End, err
}

var loopOptions = []string{"max-iterations", "timeout", "until", "web"}

func (l *Lab) bounds(c *feature.Caller, a cmdline.Args) (sp spec, budget shift.Budget, err error) {
	sp.Web = a.Options["web"] != ""
	if sp.Tries, err = a.Iterations(); err == nil {
		budget.Time, err = a.Timeout()
	}
	if text, given := a.Options["until"]; given && err == nil {
		budget.Until, err = l.c.Engine.Until(c, text)
	}
	return sp, budget, err
}

// maker returns the one who asks, if the experiment is free and they may run it.
func (l *Lab) maker(ctx context.Context, web bool) (desk.Maker, error) {
	maker, err := l.c.Desk.MakerOf(ctx)
	if err != nil {
		return maker, err
	}
	if err := l.held(maker.Project, func() error { return nil }); err != nil {
		return maker, err
	}
	return maker, l.c.Desk.MayRun(desk.Place{Maker: maker, Origin: desk.Lucid, Web: web})
}

// held does something to a project's files while no loop runs there.
func (l *Lab) held(project string, do func() error) error {
	// One that has just been started, or goes on after a restart, may not have made its claim yet.
	if s, err := l.c.Engine.Latest(Kind, project); err == nil && s.State == shift.Running {
		return fmt.Errorf("%w by %s; `/autoresearch pause` stops it", ErrBusy, s.Name())
	}
	release, err := l.hold(project, "another command")
	if err != nil {
		return err
	}
	defer release()
	return do()
}

func (l *Lab) create(ctx context.Context, c *feature.Caller, line string) (string, error) {
	a, err := cmdline.Parse(line, append([]string{"benchmark", "checks", "metric", "direction"}, loopOptions...)...)
	if err != nil {
		return "", err
	}
	sp, budget, err := l.bounds(c, a)
	if err != nil {
		return "", err
	}
	if sp.Header, err = newHeader(a.Text, a.Options["metric"], "", a.Options["direction"]); err != nil {
		return "", err
	}
	maker, err := l.maker(ctx, sp.Web)
	if err != nil {
		return "", err
	}
	f, err := logbook.Open(maker.Project)
	if err == nil {
		_, err = f.Sound()
	}
	if err != nil {
		return "", err
	}
	if a.Text == "" && !f.Has(logbook.NotesFile) && !f.Has(logbook.BenchmarkFile) {
		return "", feature.Usagef(`an experiment needs a goal, as in /autoresearch create "sort faster" --benchmark "python3 bench.py"`)
	}
	text, err := scaffold(f, sp.Header.Name, a.Options["benchmark"], a.Options["checks"])
	if err != nil {
		return "", err
	}
	if !f.Has(logbook.BenchmarkFile) {
		return text + "Now write " + f.Path(logbook.BenchmarkFile) + ", which prints `METRIC name=value [unit] [higher|lower]`, or give --benchmark \"COMMAND\". Then run this command again.", nil
	}
	started, err := l.start(ctx, maker, budget, sp)
	return text + started, err
}

func newHeader(name, metric, unit, direction string) (*logbook.Header, error) {
	h := &logbook.Header{Name: shift.OneLine(name, 200), Metric: strings.TrimSpace(metric), Unit: shift.OneLine(unit, 20), Direction: logbook.ParseDirection(direction)}
	if direction != "" && h.Direction == "" {
		return nil, feature.Usagef("the direction is lower or higher, not %q", direction)
	}
	if strings.ContainsAny(h.Metric, " \t\n=") {
		return nil, feature.Usagef("%q cannot name a metric; give the name as the benchmark prints it, before the =", metric)
	}
	return h, nil
}

// scaffold writes those of the files that are missing, and says which.
func scaffold(f logbook.Folder, goal, benchmark, checks string) (string, error) {
	for _, given := range [][2]string{{logbook.BenchmarkFile, benchmark}, {logbook.ChecksFile, checks}} {
		if text, _ := f.Text(given[0]); given[1] != "" && f.Has(given[0]) && !strings.Contains(text, "\n"+given[1]+"\n") {
			return "", feature.Usagef("%s is there already, and is never overwritten; edit it or delete it, or leave the option out", f.Path(given[0]))
		}
	}
	var wrote []string
	for _, file := range []struct {
		name, content string
		mode          fs.FileMode
	}{
		{logbook.NotesFile, cmp.Or(goal, "Experiment"), 0o644}, {logbook.IdeasFile, "Ideas", 0o644},
		{logbook.BenchmarkFile, benchmark, 0o755}, {logbook.ChecksFile, checks, 0o755},
	} {
		if file.content == "" || f.Has(file.name) {
			continue
		}
		if err := writeTemplate(f, file.name, file.name, file.content, file.mode); err != nil {
			return "", err
		}
		wrote = append(wrote, f.Path(file.name))
	}
	if len(wrote) == 0 {
		return "", nil
	}
	return "Wrote " + strings.Join(wrote, ", ") + ".\n", nil
}

func writeTemplate(f logbook.Folder, file, template, data string, mode fs.FileMode) error {
	text, err := render(template+".tmpl", data)
	if err != nil {
		return err
	}
	return f.WriteFile(file, []byte(text), mode)
}

// resume starts a new shift each time. The log carries the experiment, and may have been restored or added to by hand since the last.
func (l *Lab) resume(ctx context.Context, c *feature.Caller, line string) (string, error) {
	a, err := cmdline.Parse(line, loopOptions...)
	if err != nil {
		return "", err
	}
	if a.Text != "" {
		return "", feature.Usagef("resume takes no goal; `/autoresearch create %q` begins a new experiment", a.Text)
	}
	sp, budget, err := l.bounds(c, a)
	if err != nil {
		return "", err
	}
	last, _ := l.c.Engine.Latest(Kind, c.Project.Root)
	if last.State == shift.Running && len(a.Options) == 0 {
		desk.Follow(ctx, l.c.Engine.Followed(last))
		return last.Headline() + ".", nil
	}
	if last.State == shift.Paused && len(a.Options) == 0 {
		sp, budget = remainder(last)
	}
	maker, err := l.maker(ctx, sp.Web)
	if err != nil {
		return "", err
	}
	return l.start(ctx, maker, budget, sp)
}

// remainder returns what a paused loop had left.
func remainder(s shift.Shift) (sp spec, budget shift.Budget) {
	var progress Progress
	_, _ = json.Unmarshal(s.Spec, &sp), json.Unmarshal(s.Data, &progress)
	if sp.Tries > 0 {
		sp.Tries = max(sp.Tries-progress.Tries, 1)
	}
	if progress.Summary != "" {
		sp.Header = nil
	}
	budget = shift.Budget{Time: max(s.Budget.Time-s.Spent.Time, 0), Tokens: max(s.Budget.Tokens-s.Spent.Tokens, 0), Money: max(s.Budget.Money-s.Spent.Money, 0)}
	if s.Budget.Until.After(time.Now()) {
		budget.Until = s.Budget.Until
	}
	return sp, budget
}

func (l *Lab) start(ctx context.Context, maker desk.Maker, budget shift.Budget, sp spec) (string, error) {
	now, book, err := look(maker.Project)
	if err != nil {
		return "", err
	}
	subject := cmp.Or(cmp.Or(sp.Header, new(book.Current().Header)).Name, title(now.Notes))
	if last, err := l.c.Engine.Latest(Kind, maker.Project); err == nil && last.State == shift.Paused {
		if _, err := l.c.Engine.Stop(ctx, last.ID, "it was paused, and a later one took over"); err != nil {
			return "", err
		}
	}
	s, err := l.c.Engine.Start(shift.Order{Kind: Kind, Maker: maker, Subject: subject, Budget: budget}, sp)
	if err != nil {
		return "", err
	}
	text := s.Name() + " has started in a worktree of its own."
	if now.Checks == "" {
		text += " There is no " + logbook.ChecksFile + ", so nothing checks that the results stay right."
	}
	if script, _ := now.Folder.Text(logbook.BenchmarkFile); strings.Contains(script, maker.Project) {
		text += " The benchmark names " + maker.Project + ", where no change is made: use relative paths for what is to be measured."
	}
	sentences := []string{text}
	for _, event := range now.Hooks {
		if l.waits(now.Folder, event) {
			sentences = append(sentences, unapproved(now.Folder, event))
		}
	}
	text = strings.Join(sentences, " ")
	if desk.Detached(ctx) || maker.Via == jobs.Telegram || maker.Via == jobs.Voice {
		return l.introduce(ctx, s, text)
	}
	desk.Follow(ctx, l.c.Engine.Followed(s))
	return text, nil
}

// introduce waits for the baseline and the forecast, so that one who will not follow the loop knows before they leave whether it works.
func (l *Lab) introduce(ctx context.Context, s shift.Shift, text string) (string, error) {
	ctx, enough := context.WithCancel(ctx)
	defer enough()
	lines := []string{text}
	now, err := l.c.Engine.Follow(ctx, s.ID, 0, func(line shift.Line) {
		if !line.Minor && ctx.Err() == nil {
			lines = append(lines, line.Text)
		}
		if strings.HasPrefix(line.Text, forecastMark) {
			enough()
		}
	})
	if err == nil && ctx.Err() == nil && now.State != shift.Done {
		return "", errors.New(strings.TrimPrefix(cmp.Or(now.Report, now.Headline()), "# "))
	}
	return strings.Join(append(lines, "`/autoresearch status` shows how it stands, and `/autoresearch pause` stops it."), "\n"), nil
}

func (l *Lab) pause(ctx context.Context, c *feature.Caller, _ string) (string, error) {
	s, _ := l.c.Engine.Latest(Kind, c.Project.Root)
	if s.State != shift.Running {
		if holder := l.Holder(c.Project.Root); holder != "" {
			return "", fmt.Errorf("the experiment is being run by %s; `/stop` ends that", holder)
		}
		return "No experiment is running in this project.", nil
	}
	s, err := l.c.Engine.Pause(ctx, s.ID, "you paused it")
	return cmp.Or(s.Report, s.Headline()) + "\n`/autoresearch resume` goes on.", err
}
