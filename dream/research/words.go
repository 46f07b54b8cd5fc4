package research

import (
	"cmp"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/oa/oa/agent/team/worktree"
	"github.com/oa/oa/dream/research/logbook"
	"github.com/oa/oa/dream/research/noise"
	"github.com/oa/oa/dream/shift"
	"github.com/oa/oa/internal/amount"
)

// mostListed is how many runs of a sort a summary lists.
const mostListed = 10

func outcomeWord(run logbook.Run) string {
	switch {
	case run.Status != logbook.Completed:
		return string(run.Status)
	case run.Decision == logbook.Retry:
		return "retried"
	}
	return "pending"
}

// describe says in a line what became of a run.
func describe(h logbook.Header, run logbook.Run) string {
	text := fmt.Sprintf("Run %d, %s: %s", run.Number, outcomeWord(run), cmp.Or(strings.TrimSuffix(shift.OneLine(run.Description, longestDescription), "."), "no description"))
	if run.Value != nil {
		text += fmt.Sprintf(". %s = %s", h.Metric, h.Format(*run.Value))
	}
	if run.Reason != "" {
		text += " (" + run.Reason + ")"
	}
	if len(run.Flags) > 0 {
		text += ". Look at this: " + strings.Join(run.Flags, "; ")
	}
	return shift.OneLine(text, 1000) + "."
}

// standing sets the best against the baseline.
func standing(e logbook.Experiment) string {
	baseline, found := e.Baseline()
	best, _ := e.Best()
	switch {
	case !found:
		return "no baseline yet"
	case best.Number == baseline.Number:
		return fmt.Sprintf("%s is %s, the baseline", e.Metric, e.Format(*baseline.Value))
	}
	text := fmt.Sprintf("%s went from %s to %s", e.Metric, e.Format(*baseline.Value), e.Format(*best.Value))
	if gain := e.Gain(); gain != 0 {
		text += fmt.Sprintf(", %.1f%% %s", 100*math.Abs(gain), map[bool]string{true: "better", false: "worse"}[gain > 0])
	}
	return text
}

// Summary describes an experiment in Markdown, with no heading.
func Summary(e logbook.Experiment) string {
	var text strings.Builder
	fmt.Fprintf(&text, "%s\n", shift.OneLine(fmt.Sprintf("%s: %s (%s is better).", cmp.Or(e.Name, "The experiment"), standing(e), cmp.Or(e.Direction, logbook.Lower)), 500))
	counts := map[string]int{}
	for _, run := range e.Runs {
		counts[outcomeWord(run)]++
	}
	parts := []string{}
	if baselines := counts["kept"] - len(e.Kept()); baselines > 0 {
		parts, counts["kept"] = append(parts, amount.Of(baselines, "baseline")), len(e.Kept())
	}
	for _, word := range []string{"kept", "discarded", "crashed", "checks_failed", "retried", "pending"} {
		if counts[word] > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", counts[word], word))
		}
	}
	if len(parts) > 0 {
		fmt.Fprintf(&text, "%s: %s.", amount.Of(len(e.Runs), "run"), strings.Join(parts, ", "))
	}
	if readings := e.Readings(); len(readings) > 0 {
		fmt.Fprintf(&text, " The best files show %s.", shift.OneLine(noiseWords(e.Header, readings), 100))
	}
	text.WriteString("\n")
	list := func(heading string, runs []logbook.Run) {
		if len(runs) > 0 {
			fmt.Fprintf(&text, "\n%s:\n\n", heading)
		}
		for _, run := range runs {
			fmt.Fprintf(&text, "- %s\n", strings.TrimSpace(describe(e.Header, run)+" "+shift.OneLine(worktree.ID(run.Commit).Short(), 8)))
		}
	}
	kept := e.Kept()
	list("Latest kept", kept[max(len(kept)-mostListed, 0):])
	var others []logbook.Run
	for _, run := range e.Runs[max(len(e.Runs)-mostListed/2, 0):] {
		if run.Status != logbook.Kept {
			others = append(others, run)
		}
	}
	list("Latest not kept", others)
	if site, runs := e.Site(); len(runs) > 0 && e.Head() != site.Base {
		fmt.Fprintf(&text, "\nThe kept changes are %s. `/autoresearch finalize` prepares them for review. %s\n", whereKept(site), shift.OneLine(site.Caution, 500))
	}
	return strings.TrimSpace(text.String())
}

func whereKept(site logbook.Site) string {
	if site.NoGit {
		return "in oa's home"
	}
	return "on the branch " + shift.OneLine(site.Branch, 100)
}

// outputOf shows what a failed command printed, indented so that nothing in it is taken for Markdown or a terminal's order.
func outputOf(run logbook.Run) string {
	if run.Output == "" {
		return ""
	}
	lines := []string{"\n\nThe end of its output:\n"}
	for line := range strings.Lines(run.Output) {
		lines = append(lines, shift.OneLine(line, 300))
	}
	return strings.Join(lines, "\n    ")
}

func noiseWords(h logbook.Header, readings []float64) string {
	level, spread := noise.Median(readings), noise.Spread(readings)
	switch {
	case noise.Steady(readings):
		return fmt.Sprintf("no noise in %d runs", len(readings))
	case spread >= 0.99*math.Abs(level):
		return fmt.Sprintf("noise of %s in %d runs", h.Format(spread), len(readings))
	}
	return fmt.Sprintf("noise of %.2g%% in %d runs", 100*spread/math.Abs(level), len(readings))
}

func seconds(n float64) string { return shift.Span(time.Duration(n * float64(time.Second))) }
