package tui

import (
	"slices"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/oa/oa/internal/feature"
)

func TestArgumentItems(t *testing.T) {
	const usage = "[show TOPIC | forget TOPIC] [--local]"
	values := []feature.Argument{{Value: "maxTurns"}, {After: "show", Value: "db-port"}, {After: "forget", Value: "shell(go test)"}}
	for line, want := range map[string][]string{
		"/c ":                  {"maxTurns", "show", "forget", "--local"},
		"/c --local maxt":      {"maxTurns"},
		"/c turns":             {"maxTurns"},
		"/c show d":            {"db-port"},
		"/c show db-port":      nil,
		"/c show db-port -":    {"--local"},
		"/c forget d":          nil,
		"/c forget shell(go t": {"test)"},
	} {
		var got []string
		for _, item := range argumentItems(usage, values, line, line[strings.LastIndex(line, " ")+1:]) {
			got = append(got, item.Value)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%q offers %q, want %q", line, got, want)
		}
	}
}

func TestTabWaitsForTheDaemonsValuesAndOpensAMenuOnAnEmptyWord(t *testing.T) {
	withRig(t, "s", func(r *rig) {
		r.types("/model ti")
		r.press(tea.KeyTab)
		r.wait(2 * time.Second)
		r.press(tea.KeyEnter)
		r.types("/style ")
		r.press(tea.KeyTab)
		r.sees("❯ concise")
		r.wait(2 * time.Second)
		r.press(tea.KeyDown, tea.KeyEnter, tea.KeyEnter)
		r.sent("/model tiny", "/style verbose")
	})
}
