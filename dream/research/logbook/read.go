package logbook

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Read returns a project's log. With none, the book is empty.
func Read(project string) (Book, error) {
	f, err := Open(project)
	if err != nil {
		return Book{}, err
	}
	return f.Read()
}

// Read returns the log.
func (f Folder) Read() (Book, error) {
	data, err := f.ReadFile(LogFile)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return Book{}, err
	}
	b := parse(data)
	if b.Damage == "" && len(b.Experiments) == 0 && f.Has(StateFile) {
		b.Damage = "it is missing or empty, though " + StateFile + " is there"
	}
	if b.Damage != "" {
		repair := "There is no sound backup: mend it by hand, or start anew with `/autoresearch clear`"
		if backup, found := f.newestSound(); found {
			repair = fmt.Sprintf("`/autoresearch restore %s` puts back the backup in %s, which has %d runs", backup.Name, f.Path(BackupsFolder, backup.Name), backup.Runs)
		}
		b.Damage = fmt.Sprintf("%s is damaged: %s. %s", f.Path(LogFile), b.Damage, repair)
	}
	return b, nil
}

// Sound is Read for one who will add to the log: damage is an error.
func (f Folder) Sound() (Book, error) {
	b, err := f.Read()
	if err == nil && b.Damage != "" {
		err = errors.New(b.Damage)
	}
	return b, err
}

func parse(data []byte) Book {
	b, n := Book{sound: data}, 0
	for line := range bytes.Lines(data) {
		n++
		text := bytes.TrimSpace(bytes.TrimPrefix(line, []byte(bom)))
		if len(text) == 0 {
			continue
		}
		// A power cut can leave zeros where the end of a line should be.
		if !bytes.HasSuffix(line, []byte("\n")) && (text[0] == '{' || text[0] == 0) && !json.Valid(text) {
			b.sound, b.torn = data[:len(data)-len(line)], true
			b.Warning = fmt.Sprintf("Line %d of %s was cut short, and does not count.", n, LogFile)
		} else if err := b.take(text); err != nil && b.Damage == "" {
			b.Damage = fmt.Sprintf("line %d %v", n, err)
		}
	}
	return b
}

// fields is a line. The ports differ in the names and the types of its members.
type fields map[string]json.RawMessage

// get returns the first of some members that is there and has the type.
func get[T any](f fields, names ...string) T {
	for _, name := range names {
		var value T
		if raw := f[name]; string(raw) != "null" && json.Unmarshal(raw, &value) == nil {
			return value
		}
	}
	var none T
	return none
}

func (b *Book) take(line []byte) error {
	var f fields
	if json.Unmarshal(line, &f) != nil || f == nil {
		return errors.New("is no JSON object")
	}
	switch kind, inner := get[string](f, "type"), get[fields](f, "run", "entry"); {
	case kind == "config":
		b.open(f)
	case kind == "session":
		b.nested = true
		b.open(get[fields](f, "config"))
	case inner != nil && (kind == "run" || kind == "pending"):
		return b.add(inner, line)
	case kind == "" && (f["run"] != nil || f["iteration"] != nil || f["status"] != nil), kind == "run", kind == "result":
		return b.add(f, line)
	}
	return nil
}

func (b *Book) open(f fields) {
	e := Experiment{Header: Header{
		ID: get[string](f, "id"), Name: get[string](f, "name", "objective", "goal"),
		Metric: get[string](f, "metricName", "metric_name", "primaryMetric"), Unit: get[string](f, "metricUnit", "metric_unit"),
		Direction: ParseDirection(get[string](f, "bestDirection", "direction", "best_direction")), MaxIterations: get[int](f, "maxIterations"),
	}}
	// A header that no run followed is replaced.
	if n := len(b.Experiments); n > 0 && len(b.Experiments[n-1].Runs) == 0 {
		b.Experiments = b.Experiments[:n-1]
	}
	e.Segment = len(b.Experiments)
	b.Experiments = append(b.Experiments, e)
}

func (b *Book) add(f fields, line []byte) error {
	if len(b.Experiments) == 0 {
		b.open(nil)
	}
	e := &b.Experiments[len(b.Experiments)-1]
	run := Run{
		Number: get[int](f, "run", "iteration"), ID: get[string](f, "id"), At: timeOf(f), Description: get[string](f, "description", "summary"),
		ExitCode: get[int](f, "exitCode", "exit_code"), Metrics: metricsOf(f["metrics"]), Value: numberOf(f["metric"]), Notes: f["asi"],
	}
	if run.Number < 1 {
		run.Number = b.Next()
	}
	if f["oa"] == nil {
		run.Line = line
	} else if json.Unmarshal(f["oa"], &run.Detail) != nil {
		return errors.New(`has an "oa" member that cannot be read`)
	}
	run.Status, run.Decision = outcomeOf(get[string](f, "status"), Decision(get[string](f, "decision")))
	if run.Status == Kept {
		run.Commit = get[string](f, "commit")
	}
	m, listed := Find(run.Metrics, e.Metric)
	switch {
	case run.Status == Crashed, f["oa"] != nil && len(run.Samples) == 0:
		// Such a line has 0 for its metric.
		run.Value = nil
	case run.Value == nil && listed:
		run.Value, e.Metric, e.Unit, e.Direction = &m.Value, m.Name, cmp.Or(e.Unit, m.Unit), cmp.Or(e.Direction, m.Direction)
	case run.Value != nil && !listed && e.Metric != "":
		run.Metrics = slices.Insert(run.Metrics, 0, Metric{e.Metric, *run.Value, e.Unit, e.Direction})
	}
	e.Put(run)
	return nil
}

func outcomeOf(word string, decision Decision) (Status, Decision) {
	status, usual := Completed, Pending
	switch strings.ToLower(word) {
	case "keep", "kept", "baseline":
		status, usual = Kept, Keep
	case "discard", "discarded", "revert", "reverted":
		status, usual = Discarded, Discard
	case "crash", "crashed", "failed", "timeout", "error":
		status, usual = Crashed, Discard
	case "checks_failed":
		status, usual = ChecksFailed, Discard
	case "retry", "retried":
		usual = Retry
	}
	switch {
	case !slices.Contains([]Decision{Keep, Discard, Retry, Pending}, decision):
		decision = usual
	case decision == Keep:
		status = Kept
	case decision != Discard && (status == Discarded || status == Kept):
		status = Completed
	}
	return status, decision
}

// numberOf takes a number in quotes too, as a shell script writes it.
func numberOf(raw json.RawMessage) *float64 {
	var number json.Number
	if json.Unmarshal(raw, &number) != nil {
		return nil
	}
	value, err := strconv.ParseFloat(string(number), 64)
	if err != nil {
		return nil
	}
	return &value
}

// timeOf takes a date, seconds or milliseconds.
func timeOf(f fields) time.Time {
	switch n := get[float64](f, "timestamp"); {
	case n <= 0 || n > 1e14:
		return get[time.Time](f, "timestamp", "endedAt", "startedAt")
	case n < 1e11:
		return time.Unix(int64(n), 0)
	default:
		return time.UnixMilli(int64(n))
	}
}

func metricsOf(raw json.RawMessage) (metrics []Metric) {
	var listed []ListedMetric
	if json.Unmarshal(raw, &listed) == nil {
		for _, m := range listed {
			metrics = append(metrics, m.metric())
		}
		return metrics
	}
	var named fields
	_ = json.Unmarshal(raw, &named)
	for _, name := range slices.Sorted(maps.Keys(named)) {
		if value := numberOf(named[name]); value != nil {
			metrics = append(metrics, Metric{Name: name, Value: *value})
		}
	}
	return metrics
}
