package research

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/oa/oa/agent/team/worktree"
	"github.com/oa/oa/dream/desk"
	"github.com/oa/oa/dream/research/logbook"
	"github.com/oa/oa/dream/shift"
	"github.com/oa/oa/dream/trial"
)

const (
	benchmarkTime, checksTime = 600 * time.Second, 300 * time.Second
	// treePrefix keeps a worktree from being pruned.
	treePrefix = "keep-research-"
)

var errNoBenchmark = errors.New("there is no " + logbook.BenchmarkFile + ", the only benchmark that may be run; `/autoresearch create \"GOAL\" --benchmark \"COMMAND\"` writes one")

// A study is an experiment while a shift has it open. Its fields follow from steps alone.
type study struct {
	lab *Lab
	web bool
	sight
	e     logbook.Experiment
	next  int
	site  logbook.Site
	bench *trial.Bench
	// timeouts, where set, outrank the config's.
	timeouts timeouts
	// steer is what the hooks have said since the last try. skipped says which wait for approval.
	steer, skipped []string
}

type timeouts struct{ Benchmark, Checks float64 }

// A sight is the owner's files at one moment.
type sight struct {
	Folder       logbook.Folder
	Notes, Ideas string
	// Harness is a digest of the files that measure and check. Benchmark and Checks are the commands for that; Checks may be "".
	Harness, Benchmark, Checks string
	Hooks                      []string
}

// look fails if the log is damaged.
func look(project string) (s sight, book logbook.Book, err error) {
	if s.Folder, err = logbook.Open(project); err != nil {
		return s, book, err
	}
	f := s.Folder
	if book, err = f.Sound(); err != nil {
		return s, book, err
	}
	text := map[string]string{}
	for _, name := range []string{logbook.NotesFile, logbook.IdeasFile, logbook.BenchmarkFile, logbook.ChecksFile} {
		if text[name], err = f.Text(name); err != nil {
			return s, book, err
		}
	}
	if !f.Has(logbook.BenchmarkFile) {
		return s, book, errNoBenchmark
	}
	s.Notes, s.Ideas = head(text[logbook.NotesFile], 16<<10), head(text[logbook.IdeasFile], 16<<10)
	if s.Harness, err = harnessDigest(f); err != nil {
		return s, book, err
	}
	s.Benchmark = commandFor(logbook.BenchmarkFile, text[logbook.BenchmarkFile])
	if f.Has(logbook.ChecksFile) {
		s.Checks = commandFor(logbook.ChecksFile, text[logbook.ChecksFile])
	}
	s.Hooks = slices.DeleteFunc([]string{before, after}, func(event string) bool { return !isExecutable(f, hookFile(event)) })
	return s, book, nil
}

// commandFor runs a script whether or not it is executable, by the program that its first line names.
func commandFor(file, script string) string {
	first, _, _ := strings.Cut(script, "\n")
	program, named := strings.CutPrefix(first, "#!")
	if !named || strings.Contains(program, "bash") && !strings.Contains(program, " -") {
		program = "bash"
	}
	return strings.TrimSpace(program) + " ./" + file
}

// An opening is how things stood when a study began.
type opening struct {
	sight
	Experiment logbook.Experiment
	Next       int
	Warning    string
	// Site has no Base if a baseline has to be measured. Header is then set if that begins a new experiment, and Why may say why.
	Site   logbook.Site
	Header *logbook.Header
	Why    string
}

// open finds the experiment's worktree, or makes one from the checkout. With a header, a new experiment begins.
func (l *Lab) open(r *shift.Run, header *logbook.Header, web bool) (*study, opening, error) {
	o, err := shift.Step(r, "survey", func(ctx context.Context) (opening, error) { return l.survey(ctx, r, header) })
	if err != nil {
		return nil, o, err
	}
	s := &study{lab: l, web: web, sight: o.sight, e: o.Experiment, next: o.Next, site: o.Site}
	for _, line := range []string{o.Warning, o.Why} {
		if line != "" {
			r.Say("%s", line)
		}
	}
	s.bench, err = trial.Open(r, trial.Site{Home: l.c.Home, Name: o.Site.Tree, Web: web}, trial.Guard{})
	return s, o, err
}

func (l *Lab) survey(ctx context.Context, r *shift.Run, header *logbook.Header) (o opening, err error) {
	var book logbook.Book
	if o.sight, book, err = look(r.Maker().Project); err != nil {
		return o, err
	}
	o.Experiment, o.Next, o.Warning = book.Current(), book.Next(), book.Warning
	repo, err := l.repo(ctx, r.Maker())
	if err != nil {
		return o, err
	}
	old, _ := o.Experiment.Site()
	_, missing := repo.Find(old.Tree)
	switch {
	case header != nil:
	case len(book.Experiments) == 0:
		header = &logbook.Header{}
	case old.Tree == "":
	case old.Harness != o.Harness:
		header = new(o.Experiment.Header)
		o.Why = "The benchmark or the checks have been changed in the checkout, so a new segment begins from there."
	case missing != nil:
		header = new(o.Experiment.Header)
		o.Why = "The experiment's worktree is gone, so a new segment begins from the checkout."
	default:
		o.Site = old
		return o, nil
	}
	if o.Why != "" && len(o.Experiment.Kept()) > 0 {
		o.Why += fmt.Sprintf(" What was kept stays %s, and `/autoresearch finalize %d` prepares it for review.", whereKept(old), len(book.Experiments))
	}
	id := strings.ToLower(rand.Text()[:6])
	if o.Header = header; header != nil {
		c := o.Folder.Config
		header.ID, header.Name = id, cmp.Or(header.Name, title(o.Notes), filepath.Base(o.Folder.Project))
		header.Metric, header.Unit = cmp.Or(header.Metric, c.MetricName), cmp.Or(header.Unit, c.MetricUnit)
		header.Direction = cmp.Or(header.Direction, logbook.ParseDirection(c.Direction))
		o.Experiment = logbook.Experiment{Header: *header, Segment: len(book.Experiments)}
		if len(book.Experiments) > 0 && len(book.Current().Runs) == 0 {
			o.Experiment.Segment--
		}
	}
	o.Site = logbook.Site{Tree: treePrefix + id, Branch: "autoresearch/" + worktree.Slug(o.Experiment.Name) + "-" + id, NoGit: !repo.HasGit(), Harness: o.Harness}
	return o, nil
}

func (l *Lab) repo(ctx context.Context, m desk.Maker) (*worktree.Repo, error) {
	settings, err := l.c.Desk.Settings(m)
	if err != nil {
		return nil, err
	}
	return worktree.Open(ctx, l.c.Home, m.Project, settings)
}

// dropTrees deletes the worktrees of experiments but one. What they kept is on their branches.
func dropTrees(repo *worktree.Repo, but string) (err error) {
	for _, tree := range repo.List() {
		if strings.HasPrefix(tree.Name, treePrefix) && tree.Name != but {
			err = errors.Join(err, repo.Remove(tree.Name))
		}
	}
	return err
}

// refresh reads the owner's files again, since they may edit the notes, the ideas, the hooks and the config while the loop runs.
func (s *study) refresh(r *shift.Run) error {
	now, err := shift.Step(r, "look", func(context.Context) (sight, error) {
		now, _, err := look(s.Folder.Project)
		if err == nil && (now.Harness != s.site.Harness || now.Folder.Sub != s.Folder.Sub) {
			err = errors.New("the benchmark or the checks were changed in the checkout; `/autoresearch resume` measures a new baseline with them")
		}
		return now, err
	})
	if err == nil {
		s.sight = now
	}
	return err
}

// place is where the benchmark runs.
func (s *study) place() desk.Place {
	p := s.bench.Place
	p.Dir = filepath.Join(p.Dir, s.Folder.Sub)
	return p
}

// lend copies some of the owner's files into the worktree, where those that git ignores would be missing. Scripts get plain line ends.
func (s *study) lend(tree *worktree.Tree, names ...string) error {
	there := logbook.Folder{Project: tree.Dir, Sub: s.Folder.Sub}
	for _, name := range names {
		info := s.Folder.Stat(name)
		if info == nil || !info.Mode().IsRegular() {
			continue
		}
		data, err := s.Folder.ReadFile(name)
		if path.Ext(name) == ".sh" {
			data = logbook.Plain(data)
		}
		if err == nil {
			err = there.WriteFile(name, data, info.Mode().Perm())
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// harness lists the files that measure and check. It is for use inside a step.
func harness(f logbook.Folder) []string {
	names := []string{logbook.BenchmarkFile, logbook.ChecksFile}
	for _, name := range f.Names(logbook.HarnessFolder) {
		if info := f.Stat(path.Join(logbook.HarnessFolder, name)); info != nil && info.Mode().IsRegular() {
			names = append(names, path.Join(logbook.HarnessFolder, name))
		}
	}
	return names
}

func harnessDigest(f logbook.Folder) (string, error) {
	sum := sha256.New()
	for _, name := range harness(f) {
		// Editors and file managers leave such files.
		if path.Base(name)[0] == '.' || strings.HasSuffix(name, "~") {
			continue
		}
		text, err := f.Text(name)
		if err != nil {
			return "", err
		}
		fmt.Fprintf(sum, "%s\x00%s\x00", name, text)
	}
	return fmt.Sprintf("%.8x", sum.Sum(nil)), nil
}

// inTree is a step on the worktree.
func (s *study) inTree(r *shift.Run, name string, do func(context.Context, *worktree.Tree) error) error {
	return r.Do(name, func(ctx context.Context) error {
		tree, err := s.bench.Tree(ctx)
		if err != nil {
			return err
		}
		return do(ctx, tree)
	})
}

// rewind makes the worktree what the log says. A pause may have left half a try there, and a restored log may end before its last commit.
func (s *study) rewind(r *shift.Run) error {
	return s.inTree(r, "rewind", func(ctx context.Context, tree *worktree.Tree) error {
		logged := worktree.ID(s.e.Head())
		if logged != tree.Head() {
			changes, err := tree.Repo().Changes(ctx, tree.Head(), logged)
			if err == nil && len(changes) > 0 {
				_, err = tree.Commit(ctx, logged, "Go back to the last run that the log keeps")
			}
			if err != nil {
				return err
			}
		}
		if err := tree.Reset(ctx, tree.Head()); err != nil {
			return err
		}
		return s.lendIgnored(ctx, tree)
	})
}

// lendIgnored puts back the scripts that no checkpoint holds, which a try that was cut short may have changed unseen.
func (s *study) lendIgnored(ctx context.Context, tree *worktree.Tree) error {
	for _, name := range harness(s.Folder) {
		if _, err := tree.Repo().ReadFile(ctx, tree.Head(), s.Folder.Path(name)); errors.Is(err, fs.ErrNotExist) {
			if err := s.lend(tree, name); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *study) guard() trial.Guard {
	g := trial.Guard{Protected: []string{logbook.ConfigFile}}
	own := []string{logbook.BenchmarkFile, logbook.ChecksFile, logbook.LogFile, logbook.HooksFolder, logbook.HarnessFolder}
	for _, pattern := range slices.Concat(own, s.Folder.Config.Protected, listed(s.Notes, offLimits)) {
		g.Protected = append(g.Protected, path.Join(s.Folder.Sub, pattern))
	}
	for _, command := range []string{s.Benchmark, s.Checks} {
		if command != "" {
			g.Verifier = append(g.Verifier, fmt.Sprintf("cd %q; %s", cmp.Or(s.Folder.Sub, "."), command))
		}
	}
	return g
}

// head and tail keep a text within so many bytes, and whole letters.
func head(text string, most int) string { return strings.ToValidUTF8(text[:min(len(text), most)], "") }

func tail(text string, most int) string {
	return strings.ToValidUTF8(text[max(len(text)-most, 0):], "")
}
