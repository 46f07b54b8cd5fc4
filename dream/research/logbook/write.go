package logbook

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"os"
	"path"
	"slices"
	"time"

	"github.com/oa/oa/internal/atomicfile"
)

// A ListedMetric is a metric as a commit's trailer and a nested log have it.
type ListedMetric struct {
	Name           string  `json:"name"`
	Value          float64 `json:"value"`
	Unit           string  `json:"unit,omitempty"`
	HigherIsBetter *bool   `json:"higherIsBetter,omitempty"`
}

func (l ListedMetric) metric() Metric {
	m := Metric{Name: l.Name, Value: l.Value, Unit: l.Unit}
	if l.HigherIsBetter != nil {
		m.Direction = map[bool]Direction{true: Higher, false: Lower}[*l.HigherIsBetter]
	}
	return m
}

// Listed returns the run's metrics in that form.
func (r Run) Listed() []ListedMetric {
	listed := []ListedMetric{}
	for _, m := range r.Metrics {
		l := ListedMetric{Name: m.Name, Value: m.Value, Unit: m.Unit}
		if m.Direction != "" {
			l.HigherIsBetter = new(m.Direction == Higher)
		}
		listed = append(listed, l)
	}
	return listed
}

// shared is what a run's line has in both forms.
type shared struct {
	ID       string          `json:"id"`
	Decision Decision        `json:"decision"`
	ExitCode int             `json:"exitCode"`
	Commit   string          `json:"commit"`
	Segment  int             `json:"segment"`
	Notes    json.RawMessage `json:"asi,omitempty"`
	Detail   Detail          `json:"oa"`
}

// Entry returns a run as the flat line of pi-autoresearch, which is also what hooks are given.
func (e Experiment) Entry(r Run) json.RawMessage {
	if len(r.Line) > 0 && get[int](get[fields](fields{"line": r.Line}, "line"), "run") > 0 {
		return r.Line
	}
	others := map[string]float64{}
	for _, m := range r.Metrics {
		if m.Name != e.Metric {
			others[m.Name] = m.Value
		}
	}
	// Its readers know four words, and take any other for "keep".
	status := cmp.Or(map[Status]string{Kept: "keep", Crashed: "crash", ChecksFailed: "checks_failed"}[r.Status], "discard")
	return encode(struct {
		Number      int                `json:"run"`
		Status      string             `json:"status"`
		Metric      float64            `json:"metric"`
		Metrics     map[string]float64 `json:"metrics"`
		Description string             `json:"description"`
		Timestamp   int64              `json:"timestamp"`
		shared
	}{r.Number, status, *cmp.Or(r.Value, new(0.0)), others, r.Description, r.At.UnixMilli(), shared{r.ID, r.Decision, r.ExitCode, r.Commit, e.Segment, r.Notes, r.Detail}})
}

func (e Experiment) nestedEntry(r Run) json.RawMessage {
	return encode(struct {
		Iteration int            `json:"iteration"`
		Status    Status         `json:"status"`
		Metrics   []ListedMetric `json:"metrics"`
		Summary   string         `json:"summary"`
		Command   string         `json:"command"`
		StartedAt time.Time      `json:"startedAt"`
		shared
	}{r.Number, r.Status, r.Listed(), r.Description, "./" + BenchmarkFile, r.At.UTC(), shared{r.ID, r.Decision, r.ExitCode, r.Commit, e.Segment + 1, r.Notes, r.Detail}})
}

// An envelope is a line that holds its entry as a member.
type envelope struct {
	Type   string          `json:"type"`
	At     time.Time       `json:"at"`
	Config json.RawMessage `json:"config,omitempty"`
	Run    json.RawMessage `json:"run,omitempty"`
	Entry  json.RawMessage `json:"entry,omitempty"`
}

// encode is for this package's own types, whose numbers are finite. It returns nil for any other, which add refuses.
func encode(value any) json.RawMessage {
	data, _ := json.Marshal(value)
	return data
}

// Begin opens an experiment, unless the one with that ID has been opened.
func (f Folder) Begin(h Header, now time.Time) error {
	b, err := f.Sound()
	if err != nil || slices.ContainsFunc(b.Experiments, func(e Experiment) bool { return e.ID == h.ID }) {
		return err
	}
	line := struct {
		Type          string    `json:"type,omitempty"`
		Name          string    `json:"name"`
		MetricName    string    `json:"metricName"`
		MetricUnit    string    `json:"metricUnit"`
		BestDirection Direction `json:"bestDirection,omitempty"`
		ID            string    `json:"id"`
		CreatedAt     time.Time `json:"createdAt"`
		PrimaryMetric string    `json:"primaryMetric,omitempty"`
		Command       string    `json:"command,omitempty"`
	}{"config", h.Name, h.Metric, h.Unit, h.Direction, h.ID, now.UTC().Truncate(time.Second), "", ""}
	if !b.nested {
		return f.add(b, encode(line))
	}
	line.Type, line.PrimaryMetric, line.Command = "", h.Metric, "./"+BenchmarkFile
	return f.add(b, encode(envelope{Type: "session", At: line.CreatedAt, Config: encode(line)}))
}

// Append adds a run to the current experiment, and syncs it. It can be repeated: only a pending run is ever entered again, once it has changed.
func (f Folder) Append(r Run) error {
	b, err := f.Sound()
	if err != nil {
		return err
	}
	e := b.Current()
	for _, old := range e.Runs {
		if old.ID == r.ID && (old.Decision != Pending || r.Decision == Pending && old.Reason == r.Reason) {
			return f.Derive()
		}
	}
	switch {
	case b.nested:
		return f.add(b, encode(envelope{Type: "run", At: r.At.UTC(), Run: e.nestedEntry(r)}))
	case r.Decision == Pending:
		// Other programs pass over this line, and so count the run once.
		return f.add(b, encode(envelope{Type: "pending", At: r.At.UTC(), Entry: e.Entry(r)}))
	}
	return f.add(b, e.Entry(r))
}

func (f Folder) add(b Book, line []byte) error {
	if len(line) == 0 {
		return errors.New("a fault in oa: an entry of the log cannot be written as JSON")
	}
	if b.torn {
		if _, err := f.Backup("torn", time.Now()); err != nil {
			return err
		}
		if err := f.WriteFile(LogFile, b.sound, 0o644); err != nil {
			return err
		}
	}
	end := []byte("\n")
	if bytes.HasSuffix(b.sound, []byte("\r\n")) {
		end = []byte("\r\n")
	}
	if len(b.sound) > 0 && !bytes.HasSuffix(b.sound, end) {
		line = slices.Concat(end, line)
	}
	err := f.within(func(root *os.Root) error {
		file, err := root.OpenFile(f.Path(LogFile), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o644)
		if err != nil {
			return err
		}
		_, err = file.Write(slices.Concat(line, end))
		return errors.Join(err, file.Sync(), file.Close(), atomicfile.SyncDir(f.Abs("")))
	})
	if err != nil {
		return err
	}
	return f.Derive()
}

// Derive writes what follows from the log: the state file, and the automatic backup.
func (f Folder) Derive() error {
	b, err := f.Sound()
	if err != nil || len(b.Experiments) == 0 {
		return err
	}
	e := b.Current()
	baseline, _ := e.Baseline()
	best, _ := e.Best()
	site, _ := e.Site()
	state, err := json.MarshalIndent(struct {
		Experiment
		Baseline *float64 `json:"baseline"`
		Best     *float64 `json:"best"`
		Branch   string   `json:"branch,omitempty"`
	}{e, baseline.Value, best.Value, site.Branch}, "", "  ")
	if err != nil {
		return err
	}
	// A git checkout or stash can leave a log that is sound and lacks the latest runs.
	if old, _ := f.ReadFile(path.Join(BackupsFolder, automatic, LogFile)); !bytes.HasPrefix(b.sound, old) {
		if err := f.setAside(time.Now()); err != nil {
			return err
		}
	}
	return errors.Join(f.WriteFile(StateFile, append(state, '\n'), 0o644), f.keep(path.Join(automatic, LogFile), b.sound, 0o644))
}
