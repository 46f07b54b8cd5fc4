package markdown

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/net/html"
)

// A terminal cannot look like a browser, but it must not lose a word that a browser shows.
func TestTheSpecificationsExamplesLoseNoWord(t *testing.T) {
	corpus := os.Getenv("OA_CORPUS")
	if corpus == "" {
		t.Skip("OA_CORPUS is not set")
	}
	word := regexp.MustCompile(`[A-Za-z]{2,}`)
	for _, name := range []string{"commonmark.json", "gfm-extensions.json"} {
		var examples []struct {
			Example        int
			Markdown, HTML string
		}
		text, err := os.ReadFile(filepath.Join(corpus, "markdown", name))
		if err != nil || json.Unmarshal(text, &examples) != nil || len(examples) == 0 {
			t.Fatalf("%s holds no examples: %v", name, err)
		}
		for _, e := range examples {
			shown := picture(written(e.Markdown), 200, true)
			page := html.NewTokenizer(strings.NewReader(e.HTML))
			for kind := page.Next(); kind != html.ErrorToken; kind = page.Next() {
				for _, want := range word.FindAllString(page.Token().Data, -1) {
					if kind == html.TextToken && !strings.Contains(shown, want) {
						t.Errorf("%s, example %d: %q is missing from %q, drawn for %q", name, e.Example, want, shown, e.Markdown)
					}
				}
			}
		}
	}
}
