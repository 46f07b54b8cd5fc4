package research

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/oa/oa/agent/team/worktree"
	"github.com/oa/oa/dream/research/chart"
	"github.com/oa/oa/dream/research/finalize"
	"github.com/oa/oa/dream/research/logbook"
	"github.com/oa/oa/dream/shift"
	"github.com/oa/oa/internal/amount"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/suggest"
)

const usage = `create "GOAL" [--benchmark "COMMAND"] [--checks "COMMAND"] [--metric NAME] [--direction lower|higher] [--max-iterations N] [--timeout MINUTES] [--until TIME] [--web]` +
	` | status | pause | resume | hooks [before|after] | backup | backups | restore [NAME] | export | finalize [SEGMENT] | clear | setup`

// Commands returns the slash command. lab is asked only when it runs, since clients list commands too.
func Commands(lab func() *Lab) []feature.Command {
	return []feature.Command{{
		Name: "autoresearch", Usage: usage, Doc: "Try changes against a benchmark, and keep the real gains.", Long: true,
		Run: func(ctx context.Context, c *feature.Caller, line string) (string, error) {
			name, args, _ := strings.Cut(strings.TrimSpace(line), " ")
			return lab().act(ctx, c, cmp.Or(name, "status"), strings.TrimSpace(args))
		},
	}}
}

// An action is a word of /autoresearch.
type action struct {
	name string
	run  Action
	// looks is set if it changes nothing, alone if no loop may run meanwhile, and bare if it takes no arguments.
	looks, alone, bare bool
}

func (l *Lab) actions() []action {
	return []action{
		{name: "status", run: l.status, looks: true, bare: true},
		{name: "create", run: l.create},
		{name: "pause", run: l.pause, bare: true},
		{name: "resume", run: l.resume},
		{name: "hooks", run: onFolder(l.hooks)},
		{name: "backup", run: onFolder(backup), bare: true},
		{name: "backups", run: onFolder(backups), looks: true, bare: true},
		{name: "restore", run: onFolder(restore), alone: true},
		{name: "export", run: onFolder(export), bare: true},
		{name: "finalize", run: l.finalize, alone: true},
		{name: "clear", run: l.clear, alone: true, bare: true},
		{name: "setup", run: l.Setup, alone: true},
	}
}

func (l *Lab) act(ctx context.Context, c *feature.Caller, name, args string) (text string, err error) {
	var names []string
	for _, a := range l.actions() {
		if a.run == nil {
			continue
		}
		if names = append(names, a.name); a.name != name {
			continue
		}
		if a.bare && args != "" {
			return "", feature.Usagef("/autoresearch %s takes no arguments", name)
		}
		if !a.looks {
			if _, err := l.c.Desk.MakerOf(ctx); err != nil {
				return "", err
			}
		}
		if !a.alone {
			return a.run(ctx, c, args)
		}
		err = l.held(c.Project.Root, func() (err error) {
			text, err = a.run(ctx, c, args)
			return err
		})
		return text, err
	}
	nearest, _ := suggest.Nearest(name, names)
	return "", feature.Usagef("/autoresearch has no %q; the nearest is %s. It has %s", name, nearest, strings.Join(names, ", "))
}

func onFolder(do func(f logbook.Folder, args string) (string, error)) Action {
	return func(_ context.Context, c *feature.Caller, args string) (string, error) {
		f, err := logbook.Open(c.Project.Root)
		if err != nil {
			return "", err
		}
		return do(f, args)
	}
}

const noExperiment = "this project has no experiment; `/autoresearch create \"GOAL\" --benchmark \"COMMAND\"` begins one"

func (l *Lab) status(_ context.Context, c *feature.Caller, _ string) (string, error) {
	book, err := logbook.Read(c.Project.Root)
	if err != nil {
		return "", err
	}
	var parts []string
	add := func(part string) {
		if part != "" {
			parts = append(parts, part)
		}
	}
	s, err := l.c.Engine.Latest(Kind, c.Project.Root)
	if holder := l.Holder(c.Project.Root); holder != "" && s.State != shift.Running {
		add("It is being run by " + holder + ".")
	} else if err == nil && (s.State == shift.Running || len(book.Experiments) > 0) {
		add(s.Headline() + ". Used: " + s.Usage())
	}
	add(book.Damage)
	add(book.Warning)
	if n := len(book.Experiments); n > 0 {
		add(Summary(book.Current()) + outputOf(book.Current().Last()))
		if n > 1 {
			add(fmt.Sprintf("The log also holds %s.", amount.Of(n-1, "earlier segment")))
		}
	}
	if len(parts) == 0 && Has(c.Project.Root) {
		add("There is a benchmark, and no run yet. `/autoresearch resume` begins.")
	}
	return cmp.Or(strings.Join(parts, "\n\n"), "T"+noExperiment[1:]+"."), nil
}

// hooks writes the hook that is named. With none it says how both stand.
func (l *Lab) hooks(f logbook.Folder, event string) (string, error) {
	if event != "" && event != before && event != after {
		return "", feature.Usagef("a hook is before or after, not %q", event)
	}
	var lines []string
	for _, each := range []string{before, after} {
		file := hookFile(each)
		switch {
		case each == event && !f.Has(file):
			if err := writeTemplate(f, file, "hook.sh", event, 0o755); err != nil {
				return "", err
			}
			lines = append(lines, "Wrote "+f.Path(file)+". Edit it, and approve it with `oa trust`.")
		case l.waits(f, each):
			lines = append(lines, unapproved(f, each))
		case isExecutable(f, file):
			lines = append(lines, f.Path(file)+" runs "+each+" each run.")
		case f.Has(file):
			lines = append(lines, f.Path(file)+" is skipped, since it is not executable; `chmod +x` turns it on.")
		default:
			lines = append(lines, "There is no "+each+" hook; `/autoresearch hooks "+each+"` writes one.")
		}
	}
	return strings.Join(lines, "\n"), nil
}

func backup(f logbook.Folder, _ string) (string, error) {
	name, err := f.Backup("", time.Now())
	if err == nil && name == "" {
		err = errors.New(noExperiment)
	}
	if err != nil {
		return "", err
	}
	return fmt.Sprintf("Saved the experiment's files in %s.", f.Path(logbook.BackupsFolder, name)), nil
}

func backups(f logbook.Folder, _ string) (string, error) {
	var lines []string
	for _, b := range f.Backups() {
		state := amount.Of(b.Runs, "run")
		if !b.Sound {
			state = "no sound log"
		}
		lines = append(lines, fmt.Sprintf("%-36s %s  %s, %s", shift.OneLine(b.Name, 100), b.At.Format("2006-01-02 15:04"), state, amount.Of(len(b.Files), "file")))
	}
	return cmp.Or(strings.Join(lines, "\n"), "There is no backup; `/autoresearch backup` makes one."), nil
}

func restore(f logbook.Folder, name string) (string, error) {
	b, before, err := f.Restore(strings.Trim(name, `"'`), time.Now())
	if err != nil {
		return "", err
	}
	text := fmt.Sprintf("Restored %s from backup %s, with %s.", strings.Join(b.Files, ", "), b.Name, amount.Of(b.Runs, "run"))
	if before != "" {
		text += " What was there is in backup " + before + "."
	}
	return text, nil
}

func export(f logbook.Folder, _ string) (string, error) {
	book, err := f.Read()
	if err == nil && len(book.Experiments) == 0 {
		err = errors.New(cmp.Or(book.Damage, noExperiment))
	}
	if err != nil {
		return "", err
	}
	page, err := chart.Export(book)
	if err == nil {
		err = f.WriteFile(logbook.DashboardFile, page, 0o644)
	}
	if err != nil {
		return "", err
	}
	return strings.TrimSpace("Wrote " + f.Abs(logbook.DashboardFile) + ".\n" + book.Damage), nil
}

// segment returns the one of a number, from 1, or with "" the latest that has kept a change.
func segment(book logbook.Book, number string) (logbook.Experiment, error) {
	if number == "" {
		for _, e := range slices.Backward(book.Experiments) {
			if len(e.Kept()) > 0 {
				return e, nil
			}
		}
		return logbook.Experiment{}, finalize.ErrNothingKept
	}
	n, err := strconv.Atoi(number)
	if err != nil || n < 1 || n > len(book.Experiments) {
		return logbook.Experiment{}, feature.Usagef("the log has %s, and %q is not the number of one", amount.Of(len(book.Experiments), "segment"), number)
	}
	if len(book.Experiments[n-1].Kept()) == 0 {
		return logbook.Experiment{}, finalize.ErrNothingKept
	}
	return book.Experiments[n-1], nil
}

func (l *Lab) finalize(ctx context.Context, c *feature.Caller, number string) (string, error) {
	f, err := logbook.Open(c.Project.Root)
	if err != nil {
		return "", err
	}
	book, err := f.Sound()
	if err != nil {
		return "", err
	}
	e, err := segment(book, number)
	if err != nil {
		return "", err
	}
	site, runs := e.Site()
	repo, err := worktree.Open(ctx, l.c.Home, f.Project, c.Settings)
	if err != nil {
		return "", err
	}
	// Finalizing needs the commits and no files, so it works after the experiment's worktree is gone, and on another program's runs.
	tree, err := repo.Checkout(ctx, treePrefix+"finalize")
	if err != nil {
		return "", err
	}
	// One that stays holds no files, and the next finalize uses it again.
	defer func() { _ = repo.Remove(tree.Name) }()
	baseline, _ := e.Baseline()
	q := finalize.Request{Name: e.Name, Base: worktree.ID(baseline.Commit), Result: worktree.ID(e.Head())}
	if len(runs) > 0 {
		// Base may be a commit later, with the scripts' line ends mended.
		q.Base = worktree.ID(cmp.Or(runs[0].Checkout, site.Base))
	}
	result, err := finalize.Run(ctx, tree, q)
	if err != nil {
		return "", err
	}
	return result.Text(), nil
}

// clear leaves the worktree until the next baseline, so that a restored log can go on where it was.
func (l *Lab) clear(_ context.Context, c *feature.Caller, _ string) (string, error) {
	f, err := logbook.Open(c.Project.Root)
	if err != nil {
		return "", err
	}
	if !f.Has(logbook.LogFile) && !f.Has(logbook.StateFile) {
		return "There is no log to clear.", nil
	}
	name, err := f.Clear(time.Now())
	if err != nil {
		return "", err
	}
	text := "Cleared the log. Your notes, scripts, hooks, backups and branches stay."
	if name != "" {
		text += " `/autoresearch restore " + name + "` brings it back."
	}
	return text, nil
}
