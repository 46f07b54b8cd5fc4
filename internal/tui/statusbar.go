package tui

import (
	"cmp"
	"fmt"
	"strings"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/oa/oa/agent"
	"github.com/oa/oa/internal/tui/theme"
)

// none stands for a figure that there is nothing to work out from yet.
const none = "–"

// statusBar draws In | Out | Ctx | SNR | mood | Exp | Cost, on more rows than one where it must.
func statusBar(t *theme.Theme, v agent.Vitals, width int) []string {
	field := func(name, value string) string { return t.Faint.Render(name+" ") + value }
	snr, mood, exp := none, field("mood", none), none
	if v.SNR != nil {
		percent := int(*v.SNR*100 + 1e-9)
		snr = grade(t, percent >= 70, percent < 40).Render(fmt.Sprint(percent, "%"))
	}
	if v.Mood != nil {
		mood = strings.TrimSpace(clip(v.Mood.Emoji, 2) + " " + clip(v.Mood.Word, 16))
	}
	if v.Exp != nil {
		exp = short(*v.Exp) + "×"
	}
	fields := []string{
		field("In", tokens(v.In)), field("Out", tokens(v.Out)), field("Ctx", fill(t, v.Fill)),
		field("SNR", snr), mood, field("Exp", exp), field("Cost", dollars(v.Cost)),
	}
	bar := t.Border.Render(" | ")
	if line := strings.Join(fields, bar); ansi.StringWidth(line) <= width {
		return []string{line}
	}
	// The break is fixed, so that no field jumps between the rows as the figures grow.
	return append(flow(fields[:3], bar, width), flow(fields[3:], bar, width)...)
}

func grade(t *theme.Theme, good, bad bool) lipgloss.Style {
	switch {
	case good:
		return t.Good
	case bad:
		return t.Bad
	}
	return t.Warn
}

func fill(t *theme.Theme, f agent.Fill) string {
	if f.Window <= 0 {
		return cmp.Or(strings.TrimPrefix(tokens(f.Tokens), "0"), none)
	}
	left := max(f.Window-f.Tokens, 0)
	return grade(t, left*2 > f.Window, left*4 < f.Window).Render(fmt.Sprintf("%s %d%% left", tokens(f.Tokens), left*100/f.Window))
}

func tokens(n int) string {
	switch {
	case n < 1000:
		return fmt.Sprint(n)
	case n < 999_500:
		return short(float64(n)/1e3) + "k"
	}
	return short(float64(n)/1e6) + "M"
}

func short(x float64) string {
	if x < 99.95 {
		return fmt.Sprintf("%.1f", x)
	}
	return fmt.Sprintf("%.0f", x)
}

func dollars(cost *float64) string {
	switch {
	case cost == nil:
		return "unknown"
	case *cost == 0:
		return "$0"
	case *cost < 0.0001:
		return "<$0.0001"
	case *cost < 1:
		return fmt.Sprintf("$%.4f", *cost)
	}
	return fmt.Sprintf("$%.2f", *cost)
}

// modes names the model and the modes that are on. The model's name gives way first.
func modes(t *theme.Theme, v agent.Vitals, width int) string {
	var parts []string
	if v.Chat != "" {
		parts = append(parts, t.Accent.Render(clip(v.Chat, 24)))
	}
	if v.Approval != "" {
		style := t.Warn
		if v.Approval == "auto" {
			style = t.Faint
		}
		parts = append(parts, style.Render(clip(v.Approval, 16)))
	}
	if v.Planning {
		parts = append(parts, t.Accent.Render("plan"))
	}
	if v.Deep {
		parts = append(parts, t.Accent.Render("deep"))
	}
	dot := t.Faint.Render(" · ")
	line := strings.Join(parts, dot)
	if room := width - ansi.StringWidth(line+dot); v.Model != "" && room > 4 {
		line = t.Faint.Render(clip(v.Model, room)) + dot + line
	}
	return line
}
