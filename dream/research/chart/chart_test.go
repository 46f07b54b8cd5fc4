package chart

import (
	"math"
	"strings"
	"testing"

	"github.com/oa/oa/dream/research/logbook"
)

func series(verdict string, values ...float64) (runs []Run) {
	for i, v := range values {
		runs = append(runs, Run{Number: i + 1, Value: &v, Verdict: verdict})
	}
	return runs
}

func TestSummaryKnowsWhichWayIsBetter(t *testing.T) {
	for want, e := range map[string]Experiment{
		"t went from 200 ms to 150 ms, 25.0% better.":           {Unit: "ms", Runs: series(Kept, 200, 150)},
		"t went from 200 to 150, 25.0% worse.":                  {Higher: true, Runs: series(Kept, 200, 150)},
		"t went from -4 to -2, 50.0% better.":                   {Higher: true, Runs: series(Kept, -4, -2)},
		"t went from 0 to 3, 3 better.":                         {Higher: true, Runs: series(Kept, 0, 3)},
		"t stands at its baseline, 1. No change has been kept.": {Runs: append(series(Kept, 1), series(Discarded, 0.5)...)},
		"t has no baseline yet.":                                {Runs: series("crashed", 1)},
	} {
		if e.Metric = "t"; e.Summary() != want {
			t.Errorf("got %q, want %q", e.Summary(), want)
		}
	}
}

func TestAnyValuesCanBeDrawn(t *testing.T) {
	for _, values := range [][]float64{
		{0}, {5, 5}, {-1, 1}, {1e-300, 2e-300}, {math.MaxFloat64, -math.MaxFloat64}, {math.NaN(), math.Inf(1)}, {1, math.Nextafter(1, 2)}, {0, 5e-324},
	} {
		svg := SVG(Experiment{Runs: series(Kept, values...)})
		_, marks, _ := strings.Cut(svg, ">")
		if strings.Contains(marks, "NaN") || strings.Contains(marks, "Inf") || strings.Count(marks, "<title>") != len(values) {
			t.Errorf("%v: %s", values, svg)
		}
	}
}

func TestOutlierFlattensNothing(t *testing.T) {
	e := Experiment{Runs: append(series(Kept, 10, 9), series(Discarded, 5000)...)}
	if s := scaleOf(e); s.y(9)-s.y(10) < 15 || !strings.Contains(SVG(e), "↑") {
		t.Errorf("the gain is %.1f%% of the height: %s", s.y(9)-s.y(10), SVG(e))
	}
}

func TestExport(t *testing.T) {
	run := func(status logbook.Status, decision logbook.Decision, value float64) logbook.Run {
		return logbook.Run{Status: status, Decision: decision, Value: &value, Description: "<b>"}
	}
	page, _ := Export(logbook.Book{Experiments: []logbook.Experiment{
		{Header: logbook.Header{Name: "Old", Metric: "size"}},
		{Header: logbook.Header{Name: "New", Metric: "ms"}, Runs: []logbook.Run{
			run(logbook.Kept, logbook.Keep, 10), run(logbook.Kept, logbook.Keep, 8), run(logbook.ChecksFailed, logbook.Discard, 1), run(logbook.Kept, logbook.Pending, 7),
		}},
	}})
	text := string(page)
	for _, want := range []string{"ms went from 10 to 8, 20.0% better.", "1 of 3", "checks failed", "pending", "&lt;b&gt;", "No run has been made"} {
		if !strings.Contains(text, want) {
			t.Errorf("the page lacks %q", want)
		}
	}
	if strings.Index(text, "<h2>New") > strings.Index(text, "<h2>Old") || strings.Contains(text, "<script") || strings.Contains(text, "//") {
		t.Errorf("the newest is not first, or the page has a script or an address:\n%s", text)
	}
}
