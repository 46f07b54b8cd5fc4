// Package logbook reads and writes the files of a project's experiments. The append-only log is the source of truth.
//
// It reads the logs of pi-autoresearch and its ports, and appends in the form that a log already has. No line is ever
// rewritten, so fields that it does not know stay. Nothing outside the project is opened, wherever a link leads.
package logbook

import (
	"encoding/json"
	"math"
	"path"
	"slices"
	"strings"
	"time"
)

// The files of an experiment.
const (
	LogFile       = "autoresearch.jsonl"
	StateFile     = "autoresearch.state.json"
	NotesFile     = "autoresearch.md"
	IdeasFile     = "autoresearch.ideas.md"
	BenchmarkFile = "autoresearch.sh"
	ChecksFile    = "autoresearch.checks.sh"
	ConfigFile    = "autoresearch.config.json"
	DashboardFile = "autoresearch.dashboard.html"
	HooksFolder   = "autoresearch.hooks"
	// HarnessFolder may hold what the benchmark runs.
	HarnessFolder = "autoresearch.harness"
	BackupsFolder = ".autoresearch.backups"
)

// IsOwn reports whether a path, with slashes, is one of those files or lies in one of those folders. None belongs in a result.
func IsOwn(file string) bool {
	return slices.Contains([]string{LogFile, StateFile, NotesFile, IdeasFile, BenchmarkFile, ChecksFile, ConfigFile, DashboardFile}, path.Base(file)) ||
		slices.ContainsFunc(strings.Split(file, "/"), func(part string) bool { return part == HooksFolder || part == BackupsFolder })
}

// A Book is a project's log as it was read. Any text in it may be a model's.
type Book struct {
	// Experiments are the log's segments, oldest first.
	Experiments []Experiment `json:"experiments"`
	// Damage says what is wrong with the log and how to repair it. Experiments then hold what could be read, and nothing may be added.
	Damage string `json:"damage,omitempty"`
	// Warning names a fault that blocks nothing.
	Warning string `json:"warning,omitempty"`

	nested bool
	// sound is the log without a torn last line.
	sound []byte
	torn  bool
}

// Current returns the last experiment, or the zero one.
func (b Book) Current() Experiment {
	if len(b.Experiments) == 0 {
		return Experiment{}
	}
	return b.Experiments[len(b.Experiments)-1]
}

// Next returns the number of the next run.
func (b Book) Next() (n int) {
	for _, e := range b.Experiments {
		for _, run := range e.Runs {
			n = max(n, run.Number)
		}
	}
	return n + 1
}

// A Direction says which way a metric is better.
type Direction string

// The directions. Where none is stated, lower is better.
const (
	Lower  Direction = "lower"
	Higher Direction = "higher"
)

// Sign is what a value is multiplied by so that more is better.
func (d Direction) Sign() float64 {
	if d == Higher {
		return 1
	}
	return -1
}

// A Header opens an experiment.
type Header struct {
	// ID is set in those that oa wrote.
	ID   string `json:"id,omitempty"`
	Name string `json:"name"`
	// Metric is the one that decides.
	Metric    string    `json:"metric"`
	Unit      string    `json:"unit,omitempty"`
	Direction Direction `json:"direction,omitempty"`
	// MaxIterations is set where another program's log bounds the runs.
	MaxIterations int `json:"maxIterations,omitempty"`
}

// An Experiment is a segment of the log: runs that are measured against one baseline.
type Experiment struct {
	Header
	// Segment counts from 0.
	Segment int   `json:"segment"`
	Runs    []Run `json:"runs"`
}

// A Status says how a run ended.
type Status string

// The statuses. A Completed run has been measured and is not settled, or is to be retried.
const (
	Kept         Status = "kept"
	Discarded    Status = "discarded"
	Crashed      Status = "crashed"
	ChecksFailed Status = "checks_failed"
	Completed    Status = "completed"
)

// A Decision says what was done with a run's change.
type Decision string

// The decisions.
const (
	Keep    Decision = "keep"
	Discard Decision = "discard"
	Retry   Decision = "retry"
	Pending Decision = "pending"
)

// A Run is one change, with all the times that the benchmark was run for it.
type Run struct {
	// Number counts through the whole log, from 1.
	Number      int       `json:"run"`
	ID          string    `json:"id,omitempty"`
	At          time.Time `json:"at,omitzero"`
	Description string    `json:"description"`
	Status      Status    `json:"status"`
	Decision    Decision  `json:"decision"`
	// Value is the deciding metric, or nil if the run gave none. Metrics hold all, that one too.
	Value    *float64 `json:"metric"`
	Metrics  []Metric `json:"metrics,omitempty"`
	ExitCode int      `json:"exitCode"`
	// Commit is set for a kept run.
	Commit string `json:"commit,omitempty"`
	// Notes is what the proposer wanted remembered: the log's "asi" object.
	Notes json.RawMessage `json:"asi,omitempty"`
	Detail
	// Line is the entry as another program wrote it.
	Line json.RawMessage `json:"line,omitempty"`
}

// Detail is what oa adds to a run's line, under "oa".
type Detail struct {
	// Reason says why it was kept or not.
	Reason string `json:"reason,omitempty"`
	// Files are those that it changed, from the project's root, without the experiment's own.
	Files []string `json:"files,omitempty"`
	// Refused names the parts of the benchmark or the checks that it changed. Flags are changes that a person should look at.
	Refused []string `json:"refused,omitempty"`
	Flags   []string `json:"flags,omitempty"`
	// Samples are its own measurements. Readings are the latest of the best files after it, whose scatter is the noise.
	Samples  []float64 `json:"samples,omitempty"`
	Readings []float64 `json:"readings,omitempty"`
	// Stale counts the runs since the best files were last measured.
	Stale int `json:"stale,omitempty"`
	// Prints, for a baseline, is how often one run of the benchmark printed the deciding metric.
	Prints int `json:"prints,omitempty"`
	// Gain is set if it passed the checks and beat the noise.
	Gain bool `json:"gain,omitempty"`
	// Seconds is how long one run of the benchmark took, and ChecksSeconds the checks.
	Seconds       float64 `json:"seconds,omitempty"`
	ChecksSeconds float64 `json:"checksSeconds,omitempty"`
	// Output is the end of what a failed command printed.
	Output string `json:"output,omitempty"`
	// State names the checkpoint of its files. Checkout, for a run made by hand, names that of the owner's files.
	State    string `json:"state,omitempty"`
	Checkout string `json:"checkout,omitempty"`
	// Committed, for a run made by hand, is the owner's git HEAD at that time.
	Committed string `json:"committed,omitempty"`
	// Site is set for a baseline that oa measured.
	Site *Site `json:"site,omitempty"`
}

// A Site says where an experiment's commits are.
type Site struct {
	// Tree names its worktree. Base is the commit of the baseline, and Branch is at the last kept run.
	Tree   string `json:"tree"`
	Base   string `json:"base"`
	Branch string `json:"branch"`
	// NoGit is set where the project has no repository, and so the branch is in oa's home alone.
	NoGit bool `json:"noGit,omitempty"`
	// Caution says what else of the owner's the branch holds.
	Caution string `json:"caution,omitempty"`
	// Harness is a digest of the benchmark and the checks.
	Harness string `json:"harness"`
}

// Baseline returns the first run that was kept.
func (e Experiment) Baseline() (Run, bool) {
	for _, run := range e.Runs {
		if run.Status == Kept && run.Value != nil {
			return run, true
		}
	}
	return Run{}, false
}

// Best returns the kept run that stands. One of oa's beat its forerunner side by side, so it stands even where the machine has slowed since.
func (e Experiment) Best() (best Run, found bool) {
	sign := e.Direction.Sign()
	for _, run := range e.Runs {
		if run.Status == Kept && run.Value != nil && (!found || run.Gain || run.Site != nil || sign**run.Value > sign**best.Value) {
			best, found = run, true
		}
	}
	return best, found
}

// Gain returns how much better the best is than the baseline, as a share of that.
func (e Experiment) Gain() float64 {
	baseline, found := e.Baseline()
	if !found || *baseline.Value == 0 {
		return 0
	}
	best, _ := e.Best()
	return e.Direction.Sign() * (*best.Value - *baseline.Value) / math.Abs(*baseline.Value)
}

// Site returns where oa works on it, and the runs from the baseline that was measured there. It is zero for one that oa has not run.
func (e Experiment) Site() (Site, []Run) {
	for i, run := range slices.Backward(e.Runs) {
		if run.Site != nil {
			return *run.Site, e.Runs[i:]
		}
		if run.Line != nil && run.Status == Kept {
			// Another program has gone on from there, in the checkout.
			break
		}
	}
	return Site{}, nil
}

// Kept returns the kept changes, oldest first, without baselines.
func (e Experiment) Kept() (kept []Run) {
	baseline, _ := e.Baseline()
	for _, run := range e.Runs {
		if run.Status == Kept && run.Site == nil && run.Number != baseline.Number {
			kept = append(kept, run)
		}
	}
	return kept
}

// Head returns the commit of the last kept run, or "".
func (e Experiment) Head() string {
	for _, run := range slices.Backward(e.Runs) {
		if run.Status == Kept && run.Commit != "" {
			return run.Commit
		}
	}
	return ""
}

// Last returns the latest run, or the zero one.
func (e Experiment) Last() Run {
	if len(e.Runs) == 0 {
		return Run{}
	}
	return e.Runs[len(e.Runs)-1]
}

// Readings returns the latest measurements of the best files.
func (e Experiment) Readings() []float64 {
	for _, run := range slices.Backward(e.Runs) {
		if len(run.Readings) > 0 && run.Decision != Pending {
			return run.Readings
		}
	}
	return nil
}

// Put adds a run, or replaces the one that has its ID.
func (e *Experiment) Put(run Run) {
	if i := slices.IndexFunc(e.Runs, func(old Run) bool { return old.ID == run.ID }); i >= 0 && run.ID != "" {
		e.Runs[i] = run
		return
	}
	e.Runs = append(e.Runs, run)
}
