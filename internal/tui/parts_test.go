package tui

import (
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"
	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/oa/oa/agent"
	"github.com/oa/oa/internal/tui/editor"
	"github.com/oa/oa/internal/tui/theme"
)

func TestStatusBar(t *testing.T) {
	colours := theme.New(true, true)
	full := agent.Vitals{
		In: 1_234_567, Out: 45_600, Fill: agent.Fill{Tokens: 123_000, Window: 262_144},
		SNR: new(0.74), Mood: &agent.Mood{Word: "determined", Emoji: "😤"}, Exp: new(3.21), Cost: new(0.0123),
	}
	for _, c := range []struct {
		vitals agent.Vitals
		width  int
		want   string
	}{
		{full, 118, "In 1.2M | Out 45.6k | Ctx 123k 53% left | SNR 74% | 😤 determined | Exp 3.2× | Cost $0.0123"},
		{full, 58, "In 1.2M | Out 45.6k | Ctx 123k 53% left\nSNR 74% | 😤 determined | Exp 3.2× | Cost $0.0123"},
		{agent.Vitals{}, 78, "In 0 | Out 0 | Ctx – | SNR – | mood – | Exp – | Cost unknown"},
	} {
		if got := ansi.Strip(strings.Join(statusBar(colours, c.vitals, c.width), "\n")); got != c.want {
			t.Errorf("in %d columns:\n%s\nwant:\n%s", c.width, got, c.want)
		}
	}
	for _, c := range []struct {
		left, snr int
		style     lipgloss.Style
	}{{51, 70, colours.Good}, {50, 69, colours.Warn}, {25, 40, colours.Warn}, {24, 39, colours.Bad}} {
		line := statusBar(colours, agent.Vitals{Fill: agent.Fill{Tokens: 100 - c.left, Window: 100}, SNR: new(float64(c.snr) / 100)}, 200)[0]
		for _, text := range []string{fmt.Sprintf("%d %d%% left", 100-c.left, c.left), fmt.Sprint(c.snr, "%")} {
			if !strings.Contains(line, c.style.Render(text)) {
				t.Errorf("%s has the wrong colour in %q", text, line)
			}
		}
	}
}

func TestDroppedPaths(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("these are Unix paths")
	}
	for text, want := range map[string][]string{
		`/a/b\ c.png `:                           {"/a/b c.png"},
		`'/a/it'\''s.png' "/d e.wav"`:            {"/a/it's.png", "/d e.wav"},
		"file:///a/b%20c.png\nfile:///d.png\n":   {"/a/b c.png", "/d.png"},
		"/a/Tom's shot 1.png":                    {"/a/Tom's shot 1.png"},
		"~/a.png":                                {"/home/a.png"},
		"logo.png":                               nil,
		"look at /a/b.png":                       nil,
		"https://example.com/a.png":              nil,
		"file://elsewhere/a.png":                 nil,
		"/a/b.png\nis what the build then wants": nil,
		"":                                       nil,
	} {
		if got := droppedPaths(text, "/home"); !slices.Equal(got, want) {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
}

func TestMasked(t *testing.T) {
	m := &model{Options: Options{Secrets: []string{"", "a-known-key"}}}
	for text, want := range map[string]string{
		"/endpoint http://h --auth k1 --local":         "/endpoint http://h --auth •••••••• --local",
		"/telegram --key 12:short":                     "/telegram --key ••••••••",
		"/telegram 123456:cut-short":                   "/telegram ••••••••",
		"my bot is 123456:" + strings.Repeat("Ab", 17): "my bot is ••••••••",
		"/telegram --key $TOKEN":                       "/telegram --key $TOKEN",
		"/endpont h --auth=a-known-key":                "/endpont h --auth=••••••••",
		"/endpoint http://h:1/v1 k1":                   "/endpoint http://h:1/v1 ••••••••",
		"/endpoint http://me:pw@h":                     "/endpoint http://me:••••••••@h",
		"/endpoint http://me:p@ss@h":                   "/endpoint http://me:••••••••@h",
		"why is a-known-key refused?":                  "why is •••••••• refused?",
		"/endpoint http://h --auth $KEY":               "/endpoint http://h --auth $KEY",
		"/endpoint rm work":                            "/endpoint rm work",
	} {
		if got := m.masked(text); got != want {
			t.Errorf("%q shows as %q", text, got)
		}
	}
}

func TestHistoryIsSharedAndPrivate(t *testing.T) {
	file := t.TempDir() + "/project/history"
	open := func() *inputHistory {
		h := &inputHistory{file: file, secretsIn: new(model).secretsIn}
		h.load()
		return h
	}
	terminals := []*inputHistory{open(), open()}
	for i, text := range []string{"again", "two\nlines", "/endpoint h --auth key", "again"} {
		terminals[i%2].add(editor.Plain(text))
		if err := terminals[i%2].save(); err != nil {
			t.Fatal(err)
		}
	}
	h := open()
	var got []string
	for _, by := range []int{-1, -1, -1, 1, 1, 1} {
		d, _ := h.move(by, editor.Plain("unsent"))
		got = append(got, d.Text())
	}
	if want := []string{"again", "two\nlines", "", "again", "unsent", ""}; !slices.Equal(got, want) {
		t.Errorf("recalled %q, want %q", got, want)
	}
	if info, err := os.Stat(file); err != nil || runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
		t.Errorf("the file is %v, %v", info, err)
	}
}

func TestSelectionRunsEitherWay(t *testing.T) {
	lines := []string{"one \x1b[1mtwo\x1b[m   ", "日本 three"}
	a, b := tea.Mouse{X: 4}, tea.Mouse{X: 3, Y: 1}
	for _, s := range []selection{{lines: lines, from: a, to: b}, {lines: lines, from: b, to: a}} {
		if got := s.text(); got != "two\n日本" {
			t.Errorf("selected %q", got)
		}
	}
}
