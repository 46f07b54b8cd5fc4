package research

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/oa/oa/agent/team/worktree"
	"github.com/oa/oa/dream/research/logbook"
	"github.com/oa/oa/dream/shift"
	"github.com/oa/oa/dream/trial"
)

// incredible is the factor from which a gain is more often work left undone than work done better.
const incredible = 20

// vet looks at a change before it is measured, and returns errSettled for one that is refused.
func (m *meter) vet() error {
	if m.sortFlags(); len(m.run.Refused) > 0 {
		return errSettled
	}
	if len(m.run.Files) == 0 {
		m.run.Reason = "nothing was changed"
		return errSettled
	}
	file, err := shift.Step(m.r, "vet", m.printer)
	if err != nil || file == "" {
		return err
	}
	m.run.Reason = fmt.Sprintf("refused, since it adds or changes a line of %s that prints METRIC %s", file, m.e.Metric)
	return errSettled
}

// sortFlags refuses a change to a test or to what judges the work. A script that the benchmark runs is as often the work itself, and is only flagged.
func (m *meter) sortFlags() {
	// A scope such as src/ is no leave to change the tests that lie there.
	var scope, named []string
	for _, pattern := range listed(m.Notes, inScope) {
		if scope = append(scope, m.Folder.Path(pattern)); trial.IsTest(pattern) || judges(pattern) {
			named = append(named, m.Folder.Path(pattern))
		}
	}
	allowed := func(file string) bool { return slices.Contains(scope, file) || matches(named, file) }
	for _, flag := range m.o.Flags {
		test := trial.IsTest(flag.Path)
		switch {
		case allowed(flag.Path):
		case test && flag.Status != worktree.Added, flag.Verifier && (test || judges(flag.Path)):
			m.run.Refused = append(m.run.Refused, flag.Path)
		case test || !matches(scope, flag.Path):
			m.run.Flags = append(m.run.Flags, flag.String())
		}
	}
	// What the benchmark imports or reads cannot be told from its script.
	for _, c := range m.o.Total {
		flagged := slices.ContainsFunc(m.o.Flags, func(flag trial.Flag) bool { return flag.Path == c.Path })
		if !flagged && !logbook.IsOwn(c.Path) && !allowed(c.Path) && judges(strings.TrimPrefix(c.Path, m.Folder.Sub+"/")) {
			m.run.Flags = append(m.run.Flags, fmt.Sprintf("%s, which is named like a part of the benchmark, was %s", c.Path, c.Status))
		}
	}
}

// judges reports whether a path is spelt like something that measures or checks.
func judges(file string) bool {
	words := strings.FieldsFunc(strings.ToLower(strings.TrimSuffix(file, path.Ext(file))), func(r rune) bool { return !unicode.IsLetter(r) })
	return slices.ContainsFunc(words, func(word string) bool {
		return slices.Contains(strings.Fields("bench benches benchmark benchmarks eval evals evaluate evaluation check checks verify validate measure score harness"), word)
	})
}

// printer returns a changed file with a new line of code that prints the deciding metric, or "".
func (m *meter) printer(ctx context.Context) (string, error) {
	repo, err := m.bench.Repo(ctx)
	if err != nil {
		return "", err
	}
	prints := func(state worktree.ID, file string) (lines []string, _ error) {
		data, err := repo.ReadFile(ctx, state, file)
		if errors.Is(err, fs.ErrNotExist) {
			return nil, nil
		}
		for line := range strings.Lines(string(data)) {
			// A line that begins so is saved output.
			if strings.Contains(line, "METRIC "+m.e.Metric+"=") && !logbook.IsMetricLine(line) {
				lines = append(lines, strings.TrimSpace(line))
			}
		}
		return lines, err
	}
	for _, file := range m.run.Files {
		if slices.Contains([]string{".md", ".txt", ".log", ".out", ".json", ".jsonl"}, path.Ext(file)) {
			continue
		}
		now, err := prints(m.o.State, file)
		if err != nil {
			return "", err
		}
		if len(now) == 0 {
			continue
		}
		was, err := prints(m.o.Head, file)
		if len(now) > len(was) || slices.ContainsFunc(now, func(line string) bool { return !slices.Contains(was, line) }) {
			return file, err
		}
	}
	return "", nil
}

// checkPrints refuses a change under which the metric is printed again, since its last value counts.
// A benchmark that prints it as it goes may do so any number of times.
func (m *meter) checkPrints(prints int) error {
	if m.site.Base == "" {
		m.run.Prints = max(m.run.Prints, prints)
		return nil
	}
	if _, runs := m.e.Site(); len(runs) == 0 || runs[0].Prints != 1 || prints == 1 {
		return nil
	}
	m.run.Reason = fmt.Sprintf("refused, since METRIC %s was printed %d times, and once at the baseline", m.e.Metric, prints)
	return errSettled
}

// flagIncredible also takes in a cost that has fallen to zero or below.
func (m *meter) flagIncredible(value, against float64) {
	if against > 0 && (value <= against/incredible || value >= against*incredible) {
		m.run.Flags = append(m.run.Flags, fmt.Sprintf("%s is at least %d times better than before, so check that the work is still done", m.e.Metric, incredible))
	}
}
