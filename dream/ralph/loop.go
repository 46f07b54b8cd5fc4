package ralph

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/oa/oa/agent/team/worktree"
	"github.com/oa/oa/dream/desk"
	"github.com/oa/oa/dream/shift"
	"github.com/oa/oa/dream/trial"
)

// A loop is one shift's state. It is built anew from the journal after a restart.
type loop struct {
	spec
	run   *shift.Run
	bench *trial.Bench
	model desk.Model
	// command is the condition as shell text.
	command  string
	warnings []string
	// before is the command's answer before any work, and last its latest.
	before, last shift.Exit
	iterations   []iteration
	// unfinished is set while an iteration has begun and is not verified.
	unfinished bool
	branch     string
}

// An iteration is one that has been verified.
type iteration struct {
	turn desk.Result
	exit shift.Exit
	trial.Outcome
}

func (l *Loops) work(r *shift.Run) (shift.End, error) {
	p := &loop{run: r}
	if err := r.Spec(&p.spec); err != nil {
		return shift.End{}, err
	}
	r.OnEnd(func(ctx context.Context, end shift.End) error {
		err := r.Report(p.report(end))
		if err == nil && end.State == shift.Done && !p.Worktree {
			err = p.bench.Remove(ctx)
		}
		return err
	})
	site := trial.Site{Home: l.home, Name: fmt.Sprint("ralph-", r.Shift().ID), Checkout: !p.Worktree, Web: p.Web}
	if err := p.prepare(site); err != nil {
		return shift.End{}, err
	}
	for n := 1; n <= p.Most; n++ {
		it, err := p.iterate(r.In("iteration %d", n), n)
		if err != nil {
			return shift.End{}, err
		}
		if it.exit.Status == 0 {
			return p.finish(it)
		}
	}
	return shift.Ended(shift.Limit, "the task is not done after %s", english.Plural(p.Most, "iteration", "")), nil
}

// prepare settles the command and runs it once, so that a useless one shows before any work is paid for.
func (p *loop) prepare(site trial.Site) (err error) {
	r := p.run
	r.Doing("reading the condition")
	if p.bench, err = trial.Open(r, site, trial.Guard{}); err != nil {
		return err
	}
	if p.command, err = p.settleCondition(r.In("condition %d", p.Reading)); err != nil {
		return err
	}
	p.bench.Guard.Verifier = []string{p.command}
	if p.command == p.Condition {
		r.Say("The loop ends when this exits with 0: %s", p.command)
	} else {
		r.Say("%q is taken as this command, and the loop ends when it exits with 0: %s", p.Condition, p.command)
	}
	why := neverFails(p.command)
	if why != "" {
		p.warn("The command can never fail: " + why + ". Its pass proves nothing.")
	}
	if err := p.publish(); err != nil {
		return err
	}
	_, err = p.bench.Run(r.In("before"), trial.Trial{Verify: func(r *shift.Run, _ trial.Outcome) (_ trial.Judgement, err error) {
		p.before, err = p.check(r)
		return trial.Judgement{Verdict: trial.Retried}, err
	}})
	if err != nil {
		return err
	}
	if p.last = p.before; p.before.Status == 0 && why == "" {
		p.warn("The condition was already true before any work, so its pass does not show that the task was done.")
	}
	p.model, err = r.Model("model")
	return err
}

func (p *loop) warn(text string) {
	p.warnings = append(p.warnings, text)
	p.run.Say("Warning: %s", text)
}

func (p *loop) check(r *shift.Run) (shift.Exit, error) {
	exit, err := r.Exec("check", shift.Command{Command: desk.Command{Place: p.bench.Place, Text: p.command, Timeout: p.CheckTime}})
	if err != nil && !shift.Halted(err) {
		err = fmt.Errorf("the completion command could not be run: %w", err)
	}
	return exit, err
}

func (p *loop) iterate(r *shift.Run, n int) (it iteration, err error) {
	r.Doing("iteration %d of %d", n, p.Most)
	it.Outcome, err = p.bench.Run(r, trial.Trial{
		Try: func(r *shift.Run) error {
			r.Say("Iteration %d begins.", n)
			p.unfinished = true
			turn, err := p.turn(r, n)
			if err == nil {
				it.turn, err = r.Turn("work", turn)
			}
			return err
		},
		Verify: func(r *shift.Run, _ trial.Outcome) (_ trial.Judgement, err error) {
			if it.exit, err = p.check(r); err != nil || it.exit.Status != 0 {
				return trial.Judgement{Verdict: trial.Retried}, err
			}
			return trial.Judgement{Verdict: trial.Kept, Message: shift.OneLine(p.Task, 72) + "\n\nVerified with: " + p.command}, nil
		},
	})
	if err != nil {
		return it, err
	}
	known := p.flags()
	p.iterations, p.last, p.unfinished = append(p.iterations, it), it.exit, false
	r.Say("Iteration %d: %s; the command %s.", n, it.changed(), verdict(it.exit))
	for _, flag := range p.flags() {
		if !slices.Contains(known, flag) {
			r.Say("Flagged: %s.", flag)
		}
	}
	return it, p.publish()
}

// caution warns of the owner's uncommitted work in the branch.
func (p *loop) caution() error {
	text, err := shift.Step(p.run, "caution", func(ctx context.Context) (string, error) {
		repo, err := p.bench.Repo(ctx)
		if err != nil {
			return "", err
		}
		return repo.Caution(ctx, p.bench.Base)
	})
	if text != "" {
		p.warn(text)
	}
	return err
}

// finish ends a loop whose command has passed.
func (p *loop) finish(it iteration) (_ shift.End, err error) {
	if p.Worktree && it.Verdict == trial.Pending {
		p.warn("The work is in the worktree alone, since " + it.Reason + ".")
	} else if p.Worktree && len(it.Total) > 0 {
		name := fmt.Sprintf("oa/ralph-%d-%s", p.run.Shift().ID, worktree.Slug(p.Task))
		p.branch, err = shift.Step(p.run, "branch", func(ctx context.Context) (string, error) {
			repo, err := p.bench.Repo(ctx)
			if err != nil || !repo.HasGit() {
				return "", err
			}
			return name, repo.Branch(ctx, name, it.Commit)
		})
		if shift.Halted(err) {
			return shift.End{}, err
		}
		if err != nil {
			p.warn("The work is in the worktree alone, since no branch could be made: " + err.Error() + ".")
		} else if err := p.caution(); shift.Halted(err) {
			return shift.End{}, err
		}
	}
	reason := "the command passed after " + english.Plural(len(p.iterations), "iteration", "")
	switch {
	case len(p.flags()) > 0:
		reason += ", but the tests or the verifier were changed"
	case p.before.Status == 0:
		reason += ", as it did before any work"
	}
	return shift.Ended(shift.Done, "%s", reason), p.publish()
}

func (p *loop) publish() error {
	progress := Progress{Command: p.command, Iterations: len(p.iterations), Flags: p.flags(), Notes: p.warnings, Branch: p.branch}
	if len(p.iterations) > 0 {
		progress.Summary = fmt.Sprintf("When last run, %s %s.", code(p.command), verdict(p.last))
	}
	return cmp.Or(p.run.Report(p.report(shift.End{State: shift.Running})), p.run.Publish(progress))
}

// flags names what now differs from the start in the tests and the verifier.
func (p *loop) flags() (flags []string) {
	if n := len(p.iterations); n > 0 {
		for _, flag := range p.iterations[n-1].Flags {
			flags = append(flags, flag.String())
		}
	}
	return flags
}

func (it iteration) changed() string {
	files := slices.DeleteFunc(worktree.Paths(it.Changes), trial.IsLitter)
	const shown = 8
	switch {
	case len(files) == 0:
		return "changed nothing"
	case len(files) > shown:
		return fmt.Sprintf("changed %s and %d more", strings.Join(files[:shown], ", "), len(files)-shown)
	}
	return "changed " + strings.Join(files, ", ")
}

// note is what the model said at its end, or why it said nothing.
func (it iteration) note() string {
	switch it.turn.State {
	case desk.Complete:
		return it.turn.Answer
	case desk.Interrupted:
		return "It was cut short, so any change of its may be half made."
	default:
		return strings.TrimSpace("It did not finish: " + cmp.Or(it.turn.Error, string(it.turn.State)) + "\n" + it.turn.Answer)
	}
}

func verdict(exit shift.Exit) string {
	switch exit.Status {
	case 0:
		return "passed"
	case desk.TimedOut:
		return "ran out of time"
	}
	return fmt.Sprint("failed with status ", exit.Status)
}
