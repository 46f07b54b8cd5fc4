package main

import (
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/oa/oa/models/hardware"
)

// A report is the table of figures.
type report struct {
	// part names the rows that follow.
	part string
	rows []row
}

// A row with no target is only reported.
type row struct {
	part, figure, value, target string
	met                         bool
}

func (r *report) note(figure, value string) { r.check(figure, value, "", true) }

func (r *report) check(figure, value, target string, met bool) {
	r.rows = append(r.rows, row{r.part, figure, value, target, met})
}

func (r *report) unmet() (count int) {
	for _, row := range r.rows {
		if !row.met {
			count++
		}
	}
	return count
}

func (r *report) print(out io.Writer) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "PART\tFIGURE\tMEASURED\tTARGET\tRESULT")
	for _, row := range r.rows {
		result := "UNMET"
		if row.target == "" {
			result = ""
		} else if row.met {
			result = "met"
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\n", row.part, row.figure, row.value, row.target, result)
	}
	return table.Flush()
}

// describeMachine names the load too, since a busy machine spoils every timing.
func describeMachine() string {
	facts := []string{hardware.Detect().String(), runtime.GOOS + "/" + runtime.GOARCH, runtime.Version()}
	if cpu := procField("/proc/cpuinfo", "model name"); cpu != "" {
		facts = slices.Insert(facts, 0, cpu)
	}
	if load, err := os.ReadFile("/proc/loadavg"); err == nil {
		minute, _, _ := strings.Cut(string(load), " ")
		facts = append(facts, "load "+minute+" at the start")
	}
	return strings.Join(facts, "; ")
}

// procField returns the first value of a "name: value" file, or "".
func procField(path, name string) string {
	text, _ := os.ReadFile(path)
	for line := range strings.Lines(string(text)) {
		if key, value, _ := strings.Cut(line, ":"); strings.TrimSpace(key) == name {
			return strings.TrimSpace(value)
		}
	}
	return ""
}

func median(times []time.Duration) time.Duration {
	sorted := slices.Sorted(slices.Values(times))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

func percentile95(times []time.Duration) time.Duration {
	return slices.Sorted(slices.Values(times))[(len(times)*95+99)/100-1]
}

func describeTimes(times []time.Duration) string {
	if len(times) == 1 {
		return millis(times[0])
	}
	return fmt.Sprintf("median %s, p95 %s, worst %s", millis(median(times)), millis(percentile95(times)), millis(slices.Max(times)))
}

func millis(d time.Duration) string { return fmt.Sprintf("%.2f ms", d.Seconds()*1000) }

func outOf(count, total int) string { return fmt.Sprintf("%d of %d", count, total) }
