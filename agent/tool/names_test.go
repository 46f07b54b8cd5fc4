package tool

import (
	"strings"
	"testing"
)

func TestOtherBrowserToolsLeadToOurs(t *testing.T) {
	r := NewRegistry(write, echo[struct{}]("browser_action", "Use a real browser."))
	for _, name := range []string{"browser", "browser_navigate", "browser_click", "browserType", "browser_press_key"} {
		if got, err := r.Find(name); err != nil || got.Name != "browser_action" {
			t.Errorf("Find(%q) = %v, %v", name, got, err)
		}
	}
	for _, name := range []string{"browser_navigate_back", "browser_close", "browser_take_screenshot"} {
		if _, err := r.Find(name); err == nil || !strings.Contains(err.Error(), "the nearest: browser_action(") {
			t.Errorf("Find(%q): %v", name, err)
		}
	}
}
