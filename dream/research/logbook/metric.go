package logbook

import (
	"math"
	"slices"
	"strconv"
	"strings"
)

// A Metric is one value that the benchmark printed.
type Metric struct {
	Name      string    `json:"name"`
	Value     float64   `json:"value"`
	Unit      string    `json:"unit,omitempty"`
	Direction Direction `json:"direction,omitempty"`
}

// mostMetrics bounds a run's line.
const mostMetrics = 64

// IsMetricLine reports whether a line of the benchmark's output is meant as a metric.
func IsMetricLine(line string) bool {
	_, ok := afterMark(line)
	return ok
}

func afterMark(line string) (string, bool) {
	// A progress bar leaves its last state before a carriage return.
	line = strings.TrimSpace(line)
	line = strings.TrimLeft(line[strings.LastIndexByte(line, '\r')+1:], " \t"+bom)
	rest, ok := strings.CutPrefix(line, "METRIC")
	return rest, ok && strings.IndexAny(rest, " \t") == 0
}

// splitMetric returns no name for a line that is no metric.
func splitMetric(line string) (name string, words []string) {
	rest, ok := afterMark(line)
	name, rest, found := strings.Cut(rest, "=")
	if name = strings.TrimSpace(name); !ok || !found || len(name) > 100 || strings.ContainsAny(name, " \t") {
		return "", nil
	}
	return name, strings.Fields(rest)
}

// MetricNames returns the name of each line that has one, whatever its value.
func MetricNames(lines []string) (names []string) {
	for _, line := range lines {
		if name, _ := splitMetric(line); name != "" {
			names = append(names, name)
		}
	}
	return names
}

// ParseMetrics reads lines of the form `METRIC name=value [unit] [higher|lower]`, in the order in which names first appear.
// The last value of a name counts, and if that is no finite number the name has none.
func ParseMetrics(lines []string) (metrics []Metric) {
	for _, line := range lines {
		name, words := splitMetric(line)
		if name == "" {
			continue
		}
		m := Metric{Name: name, Value: math.NaN()}
		if len(words) > 0 {
			m.read(words)
		}
		if i := slices.IndexFunc(metrics, func(old Metric) bool { return old.Name == name }); i >= 0 {
			metrics[i] = m
		} else if len(metrics) < mostMetrics {
			metrics = append(metrics, m)
		}
	}
	return slices.DeleteFunc(metrics, func(m Metric) bool { return math.IsNaN(m.Value) || math.IsInf(m.Value, 0) })
}

func (m *Metric) read(words []string) {
	number := strings.TrimRight(words[0], "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZµ%/")
	if value, err := strconv.ParseFloat(number, 64); err == nil {
		m.Value, m.Unit = value, words[0][len(number):]
	}
	for _, word := range words[1:] {
		if direction := ParseDirection(word); direction != "" {
			m.Direction = direction
		} else if m.Unit == "" && len(word) <= 20 {
			m.Unit = word
		}
	}
}

// ParseDirection returns "" for a word that names none.
func ParseDirection(word string) Direction {
	switch strings.ToLower(word) {
	case "lower", "minimize", "minimise", "lower_is_better":
		return Lower
	case "higher", "maximize", "maximise", "higher_is_better":
		return Higher
	}
	return ""
}

// Find returns the metric of a name, or with "" the first.
func Find(metrics []Metric, name string) (Metric, bool) {
	for _, m := range metrics {
		if m.Name == name || name == "" {
			return m, true
		}
	}
	return Metric{}, false
}

// Format words a value of the deciding metric.
func (h Header) Format(value float64) string {
	text := strconv.FormatFloat(value, 'g', 6, 64)
	if size := math.Abs(value); size >= 1e5 && size < 1e15 {
		text = strconv.FormatFloat(value, 'f', 0, 64)
	}
	return strings.TrimSpace(text + " " + h.Unit)
}
