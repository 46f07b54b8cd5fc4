package scene

import (
	"strings"
	"testing"

	webassets "github.com/oa/oa/assets/web"
)

func TestDashboardCountsAsATerminal(t *testing.T) {
	_, title, _ := strings.Cut(webassets.Page, "<title>")
	title, _, _ = strings.Cut(title, "</title>")
	for title, want := range map[string]bool{"(2) " + title + " - Chromium": true, "News - Chromium": false} {
		var w Window
		if w.Program, w.Title = "chromium", title; w.RunsCommands(nil) != want {
			t.Errorf("%q runs commands: %v", title, !want)
		}
	}
}
