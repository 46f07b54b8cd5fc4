package research

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/oa/oa/agent/team/worktree"
	"github.com/oa/oa/dream/desk"
	"github.com/oa/oa/dream/research/logbook"
	"github.com/oa/oa/dream/research/noise"
	"github.com/oa/oa/dream/shift"
	"github.com/oa/oa/dream/trial"
	"github.com/oa/oa/internal/amount"
)

// errSettled ends a meter's work early. Its run says why.
var errSettled = errors.New("the run needs no more measuring")

// A meter runs the benchmark and the checks for one run, and fills that in.
type meter struct {
	*study
	r   *shift.Run
	o   trial.Outcome
	run *logbook.Run
	// count is how often the benchmark has run, and swapped is set while the best files are in place of the changed ones.
	count   int
	swapped bool
}

func (m *meter) exec(name, command string, limit time.Duration) (shift.Exit, error) {
	gpu := m.Folder.Config.GPU
	return m.r.Exec(name, shift.Command{Keep: logbook.IsMetricLine, Command: desk.Command{
		Place: m.place(), Text: command, Timeout: limit, Measured: true, GPU: gpu == nil || *gpu,
		// Python takes its cache for fresh if a file has the same size and second, which swapped files can have.
		Env: []string{"PYTHONDONTWRITEBYTECODE=1"},
	}})
}

func limitOf(given, configured float64, usual time.Duration) time.Duration {
	return cmp.Or(time.Duration(cmp.Or(given, configured)*float64(time.Second)), usual)
}

func (m *meter) fail(status logbook.Status, what string, exit shift.Exit, limit time.Duration) error {
	m.run.Status, m.run.ExitCode, m.run.Output = status, exit.Status, tail(strings.TrimSpace(exit.Output), 1500)
	switch exit.Status {
	case 0:
		m.run.Reason = fmt.Sprintf("%s printed no line `METRIC %s=NUMBER`", what, cmp.Or(m.e.Metric, "name"))
	case desk.TimedOut:
		m.run.Reason = fmt.Sprintf("%s did not end within %s", what, shift.Span(limit))
	default:
		m.run.Reason = fmt.Sprintf("%s failed with status %d", what, exit.Status)
	}
	return errSettled
}

// measure runs the benchmark once, on the changed files or on the best ones.
func (m *meter) measure(changed bool) (float64, error) {
	m.count++
	name := fmt.Sprintf("benchmark %d", m.count)
	if err := m.lay(name, changed); err != nil {
		return 0, err
	}
	limit := limitOf(m.timeouts.Benchmark, m.Folder.Config.TimeoutSeconds, benchmarkTime)
	exit, err := m.exec(name, m.Benchmark, limit)
	if err == nil && exit.Disturbed && exit.Status == 0 && !noise.Steady(m.e.Readings()) {
		exit, err = m.exec(name+" undisturbed", m.Benchmark, limit)
	}
	if err != nil {
		return 0, err
	}
	metrics, names := logbook.ParseMetrics(exit.Lines), logbook.MetricNames(exit.Lines)
	wanted := m.e.Metric
	if wanted == "" && len(names) > 0 {
		// The first decides even if it is NaN, where the next would be optimised in its place.
		wanted = names[0]
	}
	metric, found := logbook.Find(metrics, wanted)
	prints := len(slices.DeleteFunc(names, func(name string) bool { return name != wanted }))
	if exit.Status != 0 || !found {
		what := "the benchmark"
		if !changed {
			what += ", run again on the best files so far,"
		}
		err := m.fail(logbook.Crashed, what, exit, limit)
		switch {
		case exit.Status != 0:
		case prints > 0:
			m.run.Reason = fmt.Sprintf("%s printed METRIC %s with no finite number", what, wanted)
		case len(metrics) > 0:
			m.run.Reason += "; its first metric is " + metrics[0].Name
		}
		return 0, err
	}
	if err := m.checkPrints(prints); err != nil {
		return 0, err
	}
	if m.count == 1 {
		m.run.Metrics, m.run.Samples, m.run.Value, m.run.Seconds = metrics, []float64{metric.Value}, &metric.Value, exit.Took.Seconds()
		m.e.Metric, m.e.Unit, m.e.Direction = metric.Name, cmp.Or(m.e.Unit, metric.Unit), cmp.Or(m.e.Direction, metric.Direction, logbook.Lower)
	}
	return metric.Value, nil
}

// lay puts the files in place for a command. It first looks whether the change's own code has touched the harness, which a swap would hide.
func (m *meter) lay(name string, changed bool) error {
	if m.count == 1 && name != "checks" {
		return nil
	}
	refused, err := shift.Step(m.r, "before "+name, func(ctx context.Context) ([]string, error) {
		tree, err := m.bench.Tree(ctx)
		if err != nil {
			return nil, err
		}
		if refused := trial.Recheck(tree, m.bench.Guard, m.o).Refused; len(refused) > 0 || m.swapped != changed {
			return refused, nil
		}
		return nil, tree.Reset(ctx, map[bool]worktree.ID{true: m.o.State, false: m.o.Head}[changed])
	})
	if m.swapped = !changed; len(refused) > 0 {
		return errSettled
	}
	return err
}

// first runs the benchmark and then the checks.
func (m *meter) first() (float64, error) {
	value, err := m.measure(true)
	if err != nil || m.Checks == "" {
		return value, err
	}
	if err := m.lay("checks", true); err != nil {
		return 0, err
	}
	limit := limitOf(m.timeouts.Checks, m.Folder.Config.ChecksTimeoutSeconds, checksTime)
	exit, err := m.exec("checks", m.Checks, limit)
	if m.run.ChecksSeconds = exit.Took.Seconds(); err == nil && exit.Status != 0 {
		err = m.fail(logbook.ChecksFailed, "the checks", exit, limit)
	}
	return value, err
}

func (m *meter) baseline() error {
	first, err := m.first()
	if err != nil {
		return err
	}
	m.r.Say("The benchmark takes %s in the sandbox, and gives %s = %s. It is run again to measure the noise.", seconds(m.run.Seconds), m.e.Metric, m.e.Format(first))
	readings, err := noise.Calibrate(first, func() (float64, error) { return m.measure(true) })
	if err == nil {
		m.run.Samples, m.run.Readings, m.run.Gain = readings, readings, true
		m.run.Reason = noiseWords(m.e.Header, readings)
		m.settleOn(noise.Median(readings))
	}
	return err
}

func (m *meter) change() error {
	if err := m.vet(); err != nil {
		return err
	}
	first, err := m.first()
	if err != nil {
		return err
	}
	v, err := noise.Gauge{Sign: m.e.Direction.Sign(), Readings: m.e.Readings(), Stale: m.run.Stale}.Judge(first, m.measure)
	if err != nil {
		return err
	}
	m.run.Samples, m.run.Readings, m.run.Stale, m.run.Gain = v.Samples, v.Gauge.Readings, v.Gauge.Stale, v.Gain
	m.settleOn(v.Value)
	switch against := m.e.Format(v.Against); {
	case v.Gain:
		m.flagIncredible(v.Value, v.Against)
		m.run.Reason = fmt.Sprintf("better than %s, also in %s of each", against, amount.Of(v.Pairs, "re-run"))
	case v.Pairs > 0:
		m.run.Reason = fmt.Sprintf("it did not beat %s by more than the noise in %s of each", against, amount.Of(v.Pairs, "re-run"))
	default:
		m.run.Reason = "no better than " + against
	}
	return nil
}

func (m *meter) settleOn(value float64) {
	m.run.Value = &value
	i := slices.IndexFunc(m.run.Metrics, func(metric logbook.Metric) bool { return metric.Name == m.e.Metric })
	m.run.Metrics[i] = logbook.Metric{Name: m.e.Metric, Value: value, Unit: m.e.Unit, Direction: m.e.Direction}
}
