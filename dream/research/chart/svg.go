package chart

import (
	"fmt"
	"html"
	"math"
	"slices"
	"strconv"
	"strings"
)

// A scale places values in the plot, in percent of its height. Everything is placed in percent,
// so that the chart fills any width and its letters and marks keep their size.
type scale struct{ low, high float64 }

// The plot leaves room below for the runs that have no value, and for the runs' numbers.
const plotTop, plotBottom, failureRow = 4.0, 80.0, 87.0

// scaleOf covers what was kept and the noise. A run far beyond that, which would flatten the rest, is drawn at the edge.
func scaleOf(e Experiment) scale {
	var values []float64
	for _, r := range e.Runs {
		if r.measured() {
			values = append(values, *r.Value)
		}
	}
	if len(values) == 0 {
		return scale{0, 1}
	}
	s := scale{slices.Min(values), slices.Max(values)}
	if kept := e.kept(); len(kept) > 0 {
		low, high := min(slices.Min(kept), kept[0]-e.noise()), max(slices.Max(kept), kept[0]+e.noise())
		if room := 2 * (high - low); room > 0 {
			near := append(slices.DeleteFunc(values, func(v float64) bool { return v < low-room || v > high+room }), low, high)
			s = scale{slices.Min(near), slices.Max(near)}
		}
	}
	margin := s.high/20 - s.low/20
	if margin == 0 {
		margin = max(math.Abs(s.high)/20, 1e-9)
	}
	return scale{max(s.low-margin, -math.MaxFloat64), min(s.high+margin, math.MaxFloat64)}
}

func (e Experiment) noise() float64 {
	if e.Noise > 0 && !math.IsInf(e.Noise, 0) {
		return e.Noise
	}
	return 0
}

func (s scale) y(v float64) float64 {
	// Halves cannot overflow.
	share := (min(max(v, s.low), s.high)/2 - s.low/2) / (s.high/2 - s.low/2)
	return plotBottom - share*(plotBottom-plotTop)
}

// ticks returns a few round values, and the decimals that tell them apart.
func (s scale) ticks() (values []float64, decimals int) {
	rough := s.high/5 - s.low/5
	step := math.Pow(10, math.Floor(math.Log10(rough)))
	for _, factor := range []float64{1, 2, 5, 10} {
		if step*factor >= rough {
			step *= factor
			break
		}
	}
	for i := range 7 {
		if v := (math.Ceil(s.low/step) + float64(i)) * step; v >= s.low && v <= s.high {
			values = append(values, v)
		}
	}
	return values, max(int(-math.Floor(math.Log10(step))), 0)
}

// tickLabel is short enough for the margin.
func tickLabel(v float64, decimals int) string {
	if label := strconv.FormatFloat(v, 'f', min(decimals, 9), 64); len(label) <= 8 {
		return label
	}
	return strconv.FormatFloat(v, 'g', 4, 64)
}

// SVG draws a mark for each run, a line for what was kept, and a band for the noise. Style gives it its looks.
func SVG(e Experiment) string {
	var b strings.Builder
	s := scaleOf(e)
	x := func(i int) float64 { return 100 * (float64(i) + 0.5) / float64(len(e.Runs)) }
	fmt.Fprintf(&b, `<svg class="plot" role="img" aria-label="%s">`, html.EscapeString(e.Summary()))
	if kept := e.kept(); len(kept) > 0 && e.noise() > 0 {
		top, bottom := s.y(kept[0]+e.noise()), s.y(kept[0]-e.noise())
		fmt.Fprintf(&b, `<rect class="noise" width="100%%" y="%.2f%%" height="%.2f%%"/>`, top, bottom-top)
	}
	ticks, decimals := s.ticks()
	for _, v := range ticks {
		fmt.Fprintf(&b, `<line class="grid" x2="100%%" y1="%.2[1]f%%" y2="%.2[1]f%%"/><text class="value" x="-8" y="%.2[1]f%%">%[2]s</text>`, s.y(v), tickLabel(v, decimals))
	}
	line := func(x1, y1, x2, y2 float64) {
		fmt.Fprintf(&b, `<line class="best" x1="%.2f%%" y1="%.2f%%" x2="%.2f%%" y2="%.2f%%"/>`, x1, y1, x2, y2)
	}
	from, level := -1, 0.0
	for i, r := range e.Runs {
		if r.Verdict != Kept || !r.measured() {
			continue
		}
		if from >= 0 {
			line(x(from), level, x(i), level)
			line(x(i), level, x(i), s.y(*r.Value))
		}
		from, level = i, s.y(*r.Value)
	}
	if from >= 0 {
		line(x(from), level, 100, level)
	}
	const mostLabels = 7
	for i, r := range e.Runs {
		b.WriteString(e.point(r, x(i), s))
		if i%((len(e.Runs)+mostLabels-1)/mostLabels) == 0 {
			fmt.Fprintf(&b, `<text class="run" x="%.2f%%" y="99%%">%d</text>`, x(i), r.Number)
		}
	}
	return b.String() + "</svg>"
}

func (e Experiment) point(r Run, x float64, s scale) string {
	title := "<title>" + html.EscapeString(strings.TrimSpace(fmt.Sprintf("Run %d, %s: %s\n%s", r.Number, r.Verdict, e.valueOf(r), r.Description))) + "</title>"
	y, sign := failureRow, "×"
	if r.measured() {
		switch y = s.y(*r.Value); {
		case *r.Value > s.high:
			sign = "↑"
		case *r.Value < s.low:
			sign = "↓"
		case r.mark() != "failed":
			return fmt.Sprintf(`<circle class="%s" cx="%.2f%%" cy="%.2f%%" r="3.5">%s</circle>`, r.mark(), x, y, title)
		}
	}
	return fmt.Sprintf(`<text class="sign %s" x="%.2f%%" y="%.2f%%">%s%s</text>`, r.mark(), x, y, sign, title)
}

func (e Experiment) valueOf(r Run) string {
	if !r.measured() {
		return "no value"
	}
	return e.amount(*r.Value)
}
