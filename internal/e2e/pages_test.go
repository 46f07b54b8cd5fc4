//go:build linux

package e2e

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/oa/oa/browser/specimen"
	"github.com/oa/oa/internal/api"
)

// The pages share one browser, as they would in a conversation. A page goes on after a fault, so that a run has a score.
func TestBrowserOnSpecimenPages(t *testing.T) {
	if _, err := exec.LookPath("chromium"); err != nil {
		t.Skip("needs chromium")
	}
	w := newWorld(t)
	site, err := specimen.Start()
	w.must(err)
	t.Cleanup(site.Close)
	for name, text := range specimen.Uploads() {
		w.write(name, text)
	}
	var pages, pagesRight, steps, stepsRight, scripted int
	for _, page := range specimen.Cases() {
		t.Run(page.Name, func(t *testing.T) {
			for _, step := range site.Begin(page) {
				c := w.start("tool", "--json", "browser_action", step.Arguments()).wait()
				if !strings.HasPrefix(c.stdout.String(), "{") {
					t.Fatalf("%v: %s", step, &c.stderr)
				}
				result := decode[api.ToolResult](w, c.stdout.String())
				verdict := site.Judge(step, specimen.Reply{OK: result.OK, Output: result.Output, Folder: w.root})
				if steps++; verdict.Fault != nil {
					t.Errorf("%v: %v\n%.1500s", step, verdict.Fault, result.Output)
					continue
				}
				if stepsRight++; verdict.Scripted {
					scripted++
				}
			}
			if pages++; !t.Failed() {
				pagesRight++
			}
		})
	}
	t.Logf("%d of %d pages and %d of %d steps are right; %d set a native picker by script", pagesRight, pages, stepsRight, steps, scripted)
}
