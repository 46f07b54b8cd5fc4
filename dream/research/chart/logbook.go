package chart

import (
	"slices"

	"github.com/oa/oa/dream/research/logbook"
	"github.com/oa/oa/dream/research/noise"
)

// Of returns a log's experiments, newest first.
func Of(book logbook.Book) (experiments []Experiment) {
	for _, logged := range slices.Backward(book.Experiments) {
		e := Experiment{Name: logged.Name, Metric: logged.Metric, Unit: logged.Unit, Higher: logged.Direction == logbook.Higher, Noise: noise.Spread(logged.Readings())}
		for _, r := range logged.Runs {
			e.Runs = append(e.Runs, Run{Number: r.Number, Value: r.Value, Verdict: verdictOf(r), Description: r.Description, Commit: r.Commit, At: r.At, Baseline: r.Site != nil})
		}
		experiments = append(experiments, e)
	}
	return experiments
}

// Export returns the page of a log.
func Export(book logbook.Book) ([]byte, error) { return Page(Of(book)...), nil }

func verdictOf(r logbook.Run) string {
	switch {
	case r.Decision == logbook.Pending:
		return Pending
	case r.Status == logbook.Completed:
		return Retried
	}
	return string(r.Status)
}
