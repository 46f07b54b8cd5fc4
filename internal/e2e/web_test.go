//go:build linux

package e2e

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/oa/oa/browser/browsertest"
	"github.com/oa/oa/browser/web"
	"github.com/oa/oa/internal/testkit/modelserver"
)

// servePages answers each pattern with its text, in which HOST stands for the server's own.
func (w *world) servePages(pages map[string]string) string {
	mux := http.NewServeMux()
	for pattern, text := range pages {
		mux.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			_, _ = io.WriteString(w, strings.ReplaceAll(text, "HOST", r.Host))
		})
	}
	server := httptest.NewServer(mux)
	w.Cleanup(server.Close)
	return server.URL
}

func TestTheWebToolsFromTheCommandLine(t *testing.T) {
	w := newWorld(t)
	w.writeInvoice("")
	site := w.servePages(map[string]string{
		"/{$}":     `<html><nav><a href=/invoice>Invoice</a></nav><main><h1>Home</h1><p>Welcome</main>`,
		"/invoice": w.read("invoice.docx"),
		"/html/":   `<html><div class=result><h2><a href="http://HOST/">Home</a></h2></div>`,
	})
	w.setenv("OA_SEARCH_URL="+site+"/html/", "OA_WEB_CRAWL_DELAY=0")
	args := fmt.Sprintf(`{"url":%q}`, site)
	w.holds(w.oa("tool", "web_search", `{"query":"home"}`), "[Untrusted text", "1. Home\n"+site)
	if got := decode[struct{ Data web.Fetched }](w, w.oa("tool", "--json", "web_fetch", args)).Data; got.Content != "# Home\n\nWelcome" {
		t.Errorf("got %+v", got)
	}
	w.holds(w.oa("tool", "web_crawl", args), "Pages read: 2.", "240 euros")
	for _, name := range []string{"web_fetch", "web_crawl"} {
		w.holds(w.start("tool", "--json", "--origin", "telegram-public", name, args).exits(1).stdout.String(), "private address")
	}
}

func TestASearchKeyIsKeptByAnyTaskAndNeverShown(t *testing.T) {
	const key = "tvly-0123456789abcdef"
	w := newWorld(t)
	site := w.servePages(map[string]string{"/search": `{"results":[{"title":"Your key is ` + key + `","url":"https://a.test"}]}`})
	w.setenv("OA_SEARCH_PROVIDERS=tavily", "OA_SEARCH_TAVILY_URL="+site, "TAVILY_API_KEY="+key)
	w.model.queue(modelserver.Say("Hello."))
	w.task("Say hello")
	w.environ = w.environ[:len(w.environ)-1]
	w.holds(w.oa("tool", "web_search", `{"query":"key"}`), "Your key is [redacted]")
	if found := filesWith(w.root, key); len(found) != 1 || !strings.HasSuffix(found[0], "secrets.json") {
		t.Errorf("the key is in %v", found)
	}
}

func TestFetchRunsAPagesScriptsInABrowser(t *testing.T) {
	w := newWorld(t)
	browsertest.Path(t)
	site := w.servePages(map[string]string{
		"/{$}":   `<html><div id=root></div><script>fetch("/stock").then(r => r.text()).then(text => root.innerHTML = text)</script>`,
		"/stock": `<h1>42 left</h1>`,
	})
	w.holds(w.oa("tool", "web_fetch", fmt.Sprintf(`{"url":%q}`, site)), "# 42 left")
}
