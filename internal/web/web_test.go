package web

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/oa/oa/agent"
	"github.com/oa/oa/agent/history"
	"github.com/oa/oa/internal/api"
)

// request sends what the page would, with some headers changed.
func (s *stage) request(t *testing.T, method, path, body string, headers ...string) (status int, answer string) {
	t.Helper()
	origin := "http://127.0.0.1:" + s.port
	r, _ := http.NewRequestWithContext(t.Context(), method, origin+path, strings.NewReader(body))
	r.Header.Set("Origin", origin)
	for pair := range slices.Chunk(headers, 2) {
		if r.Header.Set(pair[0], pair[1]); pair[0] == "Host" {
			r.Host = pair[1]
		}
	}
	response, err := http.DefaultClient.Do(r)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	text, _ := io.ReadAll(response.Body)
	if response.Header.Get("Set-Cookie") != "" || response.Header.Get("Access-Control-Allow-Origin") != "" || response.Header.Get("Content-Security-Policy") == "" {
		t.Errorf("%s has the headers %v", path, response.Header)
	}
	return response.StatusCode, string(text)
}

func keyOf(link Link) string {
	_, key, _ := strings.Cut(link.URL, api.LinkMark)
	return key
}

func (s *stage) enterWith(t *testing.T, link Link) (token string) {
	_, answer := s.request(t, http.MethodPost, "/enter", fmt.Sprintf(`{"key":%q}`, keyOf(link)))
	var entered struct{ Token string }
	_ = json.Unmarshal([]byte(answer), &entered)
	return entered.Token
}

func TestLinkWorksOnceAndNotForLong(t *testing.T) {
	s := newStage(t)
	if keys := api.LinkKeys(s.options.Home); !slices.Equal(keys, []string{keyOf(s.link)}) {
		t.Errorf("the daemon would hide %q, and the link is %s", keys, s.link.URL)
	}
	if s.enterWith(t, Link{}) != "" || s.enterWith(t, s.link) == "" || s.enterWith(t, s.link) != "" || s.enterWith(t, Link{}) != "" {
		t.Error("only the first use of the link may give a token")
	}
	if _, err := os.Stat(s.link.File); err == nil {
		t.Error("a used link's file is still there")
	}
	replaced, _ := s.NewLink()
	old, _ := s.NewLink()
	if s.enterWith(t, replaced) != "" {
		t.Error("a link works after another was made")
	}
	s.keys.mu.Lock()
	s.keys.lapses = time.Now().Add(-time.Second)
	s.keys.mu.Unlock()
	if s.enterWith(t, old) != "" {
		t.Error("a lapsed link works")
	}
}

func TestOnlyThePageItselfIsServed(t *testing.T) {
	s := newStage(t)
	if status, _ := s.request(t, http.MethodPost, "/say", `{"text":"/help"}`, "Authorization", "Bearer "); status != http.StatusUnauthorized {
		t.Errorf("no token, before any was given: %d", status)
	}
	bearer := "Bearer " + s.enterWith(t, s.link)
	for _, path := range []string{"/watch", "/say", "/answer"} {
		for _, c := range []struct {
			header, value string
			want          int
		}{
			{"Authorization", "", 401}, {"Authorization", "Bearer " + keyOf(s.link), 401},
			{"Origin", "", 403}, {"Origin", "null", 403}, {"Origin", "http://127.0.0.1:1", 403}, {"Origin", "https://example.com", 403},
			{"Host", "example.com:" + s.port, 403}, {"Host", "127.0.0.1", 403},
		} {
			if status, _ := s.request(t, http.MethodPost, path, `{"text":"/help"}`, "Authorization", bearer, c.header, c.value); status != c.want {
				t.Errorf("%s with %s %q: %d, want %d", path, c.header, c.value, status, c.want)
			}
		}
	}
	rebound := "example.com:" + s.port
	if status, _ := s.request(t, http.MethodGet, "/", "", "Host", rebound, "Origin", "http://"+rebound); status != http.StatusForbidden {
		t.Errorf("a name that resolves to this machine: %d", status)
	}
	for body, want := range map[string]string{"{": "cannot be read", `{"text":" "}`: "empty"} {
		if _, answer := s.request(t, http.MethodPost, "/say", body, "Authorization", bearer); !strings.Contains(answer, want) {
			t.Errorf("%s: %s", body, answer)
		}
	}
}

func TestMarkdown(t *testing.T) {
	const opens = `" target="_blank" rel="noopener noreferrer">`
	for text, want := range map[string]string{
		"# T\n**b** `<i>`":                 "<h4>T</h4><p><strong>b</strong> <code>&lt;i&gt;</code></p>",
		"a <b onclick=x>":                  "<p>a &lt;b onclick=x&gt;</p>",
		"<script>\nx</script>":             "<pre>&lt;script&gt;\nx&lt;/script&gt;</pre>",
		"[a](javascript:x) [b](/say)":      "<p>a b</p>",
		"[a](java&#115;cript:x) <data:x>":  "<p>a data:x</p>",
		"![p](https://example.com/p.png)":  `<p><a href="https://example.com/p.png` + opens + `picture: p</a> <small class="quiet">(example.com)</small></p>`,
		"<https://example.com/a>":          `<p><a href="https://example.com/a` + opens + `https://example.com/a</a></p>`,
		"[x](http://bank.test@evil.test/)": `<p><a href="http://bank.test@evil.test/` + opens + `x</a> <small class="quiet">(evil.test)</small></p>`,
	} {
		if got := strings.TrimSpace(string(markdown(text))); got != want {
			t.Errorf("%q:\n got %s\nwant %s", text, got, want)
		}
	}
	if got := string(markdown("| a | b |\n|--:|--|\n| 1 | ~~2~~ |\n\n- [x] done")); !strings.Contains(got, `<td align="right">1</td>`) || !strings.Contains(got, "checked") {
		t.Errorf("a table and a task list: %s", got)
	}
}

func TestDiffHidesNoChange(t *testing.T) {
	var got []string
	for _, line := range diffLines("diff --git a/f b/f\nindex 1..2\n--- a/f\n+++ b/f\n@@ -7,2 +7,3 @@\n x\n--- a/f\n+++ b/f\n+a\u202eb\n\\ No newline\n") {
		got = append(got, line.Kind+line.Number+":"+line.Sign+line.Text)
	}
	want := []string{"file:f", "hunk:@@ -7,2 +7,3 @@", "same7: x", "removed8:--- a/f", "added8:+++ b/f"}
	if len(got) != 7 || !slices.Equal(got[:5], want) || !strings.Contains(strings.ToLower(got[5]), "202e") {
		t.Errorf("got %q", got)
	}
}

func TestTranscriptSendsOnlyItsTail(t *testing.T) {
	var log transcript
	var page []string
	for _, e := range []agent.Event{
		{Type: agent.EventUser, Text: new("go")}, {Type: agent.EventToolCall, ID: "1", Name: "shell"}, {Type: agent.EventToolResult, ID: "1", OK: new(true), Output: new("ran")},
		{Type: agent.EventText, Text: new("void")}, {Type: agent.EventRetry, Text: new("again")},
		{Type: agent.EventText, Text: new("Hel")}, {Type: agent.EventText, Text: new("lo")}, {Type: agent.EventDone, Status: history.Complete, Text: new("Hello")},
	} {
		log.add(e)
		if news := log.news(); news != nil {
			if page = append(page[:news.From], news.Items...); len(news.Items) > 1 {
				t.Errorf("%s sends %q", e.Type, news.Items)
			}
		}
	}
	if all := strings.Join(page, ""); len(page) != 4 || strings.Contains(all, "void") || !strings.Contains(page[1], "ran") || !strings.Contains(page[3], "Hello") {
		t.Errorf("the page has %q", page)
	}
}
