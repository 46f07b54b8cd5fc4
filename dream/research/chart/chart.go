// Package chart draws an experiment: as HTML with an SVG chart for the dashboard, and as a page that needs no other file.
// It escapes every text that it is given, and what it writes has no script and no style attribute.
package chart

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"
)

// An Experiment is a series of runs that measure one thing.
type Experiment struct {
	Name   string `json:"name"`
	Metric string `json:"metric"`
	Unit   string `json:"unit,omitempty"`
	// Higher is set if a higher value is better.
	Higher bool `json:"higher,omitempty"`
	// Noise is the standard deviation of repeated measurements, in the metric's unit. It is 0 if that is not known.
	Noise float64 `json:"noise,omitempty"`
	// State says in a few words how it stands, such as "running".
	State string `json:"state,omitempty"`
	// Runs are in order. The first that was kept, with a value, is the baseline.
	Runs []Run `json:"runs"`
}

// The verdicts that have a mark of their own. Any other, such as "crashed", is drawn as a failure.
const (
	Kept      = "kept"
	Discarded = "discarded"
	Retried   = "retried"
	Pending   = "pending"
)

// A Run is one try.
type Run struct {
	Number int `json:"number"`
	// Value is nil if nothing was measured.
	Value       *float64  `json:"value,omitempty"`
	Verdict     string    `json:"verdict"`
	Description string    `json:"description,omitempty"`
	Commit      string    `json:"commit,omitempty"`
	At          time.Time `json:"at,omitzero"`
	// Baseline marks a later run that measured the files afresh, and so tried nothing.
	Baseline bool `json:"baseline,omitempty"`
}

func (r Run) measured() bool {
	return r.Value != nil && !math.IsNaN(*r.Value) && !math.IsInf(*r.Value, 0)
}

// mark is the class that a run is drawn with.
func (r Run) mark() string {
	switch r.Verdict {
	case Kept, Discarded:
		return r.Verdict
	case Retried, Pending:
		return "open"
	}
	return "failed"
}

// kept returns the values that were kept. The first is the baseline, and the last is what the files now give.
func (e Experiment) kept() (values []float64) {
	for _, r := range e.Runs {
		if r.Verdict == Kept && r.measured() {
			values = append(values, *r.Value)
		}
	}
	return values
}

// changes counts the runs that are no baseline, and those of them that were kept.
func (e Experiment) changes() (kept, tried int) {
	begun := false
	for _, r := range e.Runs {
		if begun && !r.Baseline {
			if tried++; r.Verdict == Kept {
				kept++
			}
		}
		begun = begun || r.Verdict == Kept
	}
	return kept, tried
}

// Summary says in a sentence what the runs have gained. It is plain text.
func (e Experiment) Summary() string {
	kept := e.kept()
	switch len(kept) {
	case 0:
		return e.Metric + " has no baseline yet."
	case 1:
		return fmt.Sprintf("%s stands at its baseline, %s. No change has been kept.", e.Metric, e.amount(kept[0]))
	}
	first, last := kept[0], kept[len(kept)-1]
	return fmt.Sprintf("%s went from %s to %s, %s.", e.Metric, e.amount(first), e.amount(last), e.change(first, last))
}

func (e Experiment) change(from, to float64) string {
	if from == to {
		return "no change"
	}
	way := " worse"
	if to > from == e.Higher {
		way = " better"
	}
	if share := math.Abs(to/from-1) * 100; share < 1e6 {
		return strconv.FormatFloat(share, 'f', 1, 64) + "%" + way
	}
	return e.amount(math.Abs(to-from)) + way
}

func (e Experiment) amount(v float64) string { return strings.TrimSpace(number(v, 5) + " " + e.Unit) }

// number keeps so many digits, and has an exponent only where it would else be long.
func number(v float64, digits int) string {
	short := strconv.FormatFloat(v, 'g', digits, 64)
	size := math.Abs(v)
	if size != 0 && (size >= 1e12 || size < 1e-4) {
		return short
	}
	rounded, _ := strconv.ParseFloat(short, 64)
	if size >= math.Pow10(digits) {
		// A count of bytes is not to end in zeros that it does not have.
		rounded = math.Round(v)
	}
	return strconv.FormatFloat(rounded, 'f', -1, 64)
}
