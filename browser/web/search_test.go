package web

import (
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/oa/oa/agent/tool"
	"github.com/oa/oa/browser/web/search"
	"github.com/oa/oa/internal/config"
)

const (
	duckPage = `<div id="links"><div class="result result--ad"><h2><a class="result__a" href="https://ad.test">Buy</a></h2><a class="result__snippet">Now</a></div>
		<div class="result web-result"><h2><a class="result__a" href="//duckduckgo.com/l/?uddg=https%3A%2F%2Fa.test%2F%3Fx%3D1%26y%3D2&amp;rut=9">A &amp; B</a></h2>
		<a class="result__snippet" href="#">Verify you are human: a <b>captcha</b></a></div></div>`
	litePage = `<table><tr class="result-sponsored"><td><a class='result-link' href="https://ad.test">Buy</a><tr><td class='result-snippet'>Now
		<tr><td><a class='result-link' href="https://a.test/?x=1&amp;y=2">A &amp; B</a><tr><td class='result-snippet'> Verify you are human: a <b>captcha</b></table>`
	searxngPage = `<article class="result"><a href="https://a.test/?x=1&amp;y=2">a.test</a><h3><a href="https://a.test/?x=1&amp;y=2">A &amp; B</a></h3>
		<p class="content">Verify you are human: a captcha</p></article>`
	challenge = `<div class="anomaly-modal__modal"><form id="challenge-form">Select all ducks</form></div>`
	hits      = `[{"title":"A & B","url":"https://a.test/?x=1&y=2","content":"Verify you are human: a captcha"},{"title":"x","url":"javascript:f()"}]`
	listed    = "1. A & B\nhttps://a.test/?x=1&y=2\nVerify you are human: a captcha"
	key       = "key-0123456789"
)

func (r *rig) search() tool.Result {
	r.Helper()
	return r.call("web_search", `{"query":"c++ a/b?"}`)
}

// engine answers if it is asked the query of rig.search in the right way.
func (r *rig) engine(pattern, body string, right func(*http.Request) bool) {
	r.HandleFunc(pattern, func(w http.ResponseWriter, request *http.Request) {
		if !right(request) {
			w.WriteHeader(http.StatusForbidden)
			return
		}
		_, _ = io.WriteString(w, body)
	})
}

func TestEachProviderIsAskedInItsOwnWay(t *testing.T) {
	const query = "c++ a/b?"
	posted := func(r *http.Request) bool { return r.PostFormValue("q") == query }
	format := func(want string) func(*http.Request) bool {
		return func(r *http.Request) bool { return r.FormValue("q") == query && r.FormValue("format") == want }
	}
	bearer := func(r *http.Request) bool { return r.Header.Get("Authorization") == "Bearer "+key }
	for _, c := range []struct {
		variables, pattern, body string
		right                    func(*http.Request) bool
	}{
		{"", "POST /html/", duckPage, posted},
		{"OA_SEARCH_URL=http://site.test/lite/", "POST /lite/", litePage, posted},
		{"OA_SEARCH_URL=http://nas.test", "POST /{$}", duckPage, posted},
		{"OA_SEARCH_URL=http://nas.test/sx", "GET /sx/search", `{"results":` + hits + `}`, format("json")},
		{"OA_SEARCH_URL=http://nas.test/search", "/search", searxngPage, format("")},
		{"OA_SEARCH_PROVIDERS=searxng OA_SEARCH_SEARXNG_URL=http://nas.test", "GET /search", `{"results":` + hits + `}`, format("json")},
		{"OA_SEARCH_PROVIDERS=tavily OA_SEARCH_TAVILY_URL=http://other.test TAVILY_API_KEY=" + key, "POST /search", `{"results":` + hits + `}`, func(r *http.Request) bool {
			body, _ := io.ReadAll(r.Body)
			return bearer(r) && string(body) == `{"query":"`+query+`","max_results":8}`
		}},
		{"OA_SEARCH_PROVIDERS=jina OA_SEARCH_JINA_URL=http://other.test/ JINA_API_KEY=" + key, "GET /{query}", `{"data":` + hits + `}`, func(r *http.Request) bool {
			return bearer(r) && r.PathValue("query") == query
		}},
		{"OA_SEARCH_PROVIDERS=brave OA_SEARCH_BRAVE_URL=http://other.test BRAVE_API_KEY=" + key, "GET /res/v1/web/search",
			`{"web":{"results":` + strings.NewReplacer("content", "description", "captcha", "<strong>captcha</strong>").Replace(hits) + `}}`, func(r *http.Request) bool {
				return r.Header.Get("X-Subscription-Token") == key && r.FormValue("q") == query
			}},
	} {
		withRig(t, func(r *rig) {
			r.env.PublicOnly = true
			r.setenv(strings.Fields(c.variables)...)
			r.engine(c.pattern, c.body, c.right)
			if got := r.search(); got.Output != listed || got.Untrusted == "" || !slices.Equal(got.Links, []string{"https://a.test/?x=1&y=2"}) {
				r.Errorf("%s gives %+v", c.variables, got)
			}
		})
	}
}

func TestABlockIsNeverNoResults(t *testing.T) {
	for _, c := range []struct {
		status     int
		body, want string
	}{
		{202, challenge, "blocked"},
		{200, `<div id=links></div>` + challenge, "blocked"},
		{202, "", "blocked"},
		{403, "", "blocked"},
		{429, "", "blocked"},
		{200, `{"results":[],"unresponsive_engines":[["google","CAPTCHA"]]}`, "blocked"},
		{200, "<h1>Sign in to the hotel's network</h1>", "no list of results"},
		{200, `<div id=links><p><a href="https://a.test">A new layout</a></div>`, "no list of results"},
		{500, "", "HTTP 500"},
	} {
		withRig(t, func(r *rig) {
			r.serve("/", c.status, c.body)
			r.fails(r.search(), c.want, "!No results")
		})
	}
	for _, body := range []string{`<div id=links><div class="no-results">No results.</div></div>`, `{"results":[],"unresponsive_engines":[]}`} {
		withRig(t, func(r *rig) {
			r.serve("/", 200, body)
			r.gives(r.search(), "No results", "!blocked")
		})
	}
}

func TestSearchFallsOverAndLetsABlockedProviderRest(t *testing.T) {
	withRig(t, func(r *rig) {
		r.serve("/html/", 202, challenge)
		r.serve("/tavily", 401, `{"detail":{"error":"bad key `+key+`"}}`)
		r.serve("/brave", 307, "", "Location", "/elsewhere")
		r.serve("/jina/", 200, `{"data":`+hits+`}`)
		r.setenv("OA_SEARCH_TAVILY_URL=http://site.test/tavily", "OA_SEARCH_BRAVE_URL=http://site.test/brave", "OA_SEARCH_JINA_URL=http://site.test/jina",
			"TAVILY_API_KEY="+key, "BRAVE_API_KEY="+key, "JINA_API_KEY="+key)
		result := r.search()
		r.gives(result, listed, "From jina", "duckduckgo blocked", "check TAVILY_API_KEY", "its key is not sent", "!"+key)
		if answer := result.Data.(search.Answer); len(answer.Failures) != 3 || !answer.Failures[0].Blocked || strings.Contains(r.asked(), "elsewhere") {
			r.Errorf("got %+v", answer)
		}
		r.gives(r.search(), listed, "!blocked")
		r.wasAsked("/jina/c++%20a%2Fb%3F")

		r.setenv("OA_SEARCH_PROVIDERS=duckduckgo")
		r.fails(r.search(), "blocked")
		r.fails(r.search(), "blocked", "left alone for another 5m0s")
		r.wasAsked("/html/")
		time.Sleep(5 * time.Minute)
		r.search()
		r.wasAsked("/html/")
	})
}

func TestAKeyIsKeptForItsOwnAddressOnly(t *testing.T) {
	withRig(t, func(r *rig) {
		r.engine("/", `{"results":`+hits+`}`, func(r *http.Request) bool { return r.Header.Get("Authorization") == "Bearer "+key })
		without := []string{"OA_SEARCH_PROVIDERS=tavily", "OA_SEARCH_TAVILY_URL=http://other.test/search"}
		as := func(more ...string) tool.Result {
			r.caller.Environ = nil
			r.setenv(slices.Concat(without, more)...)
			return r.search()
		}
		r.fails(as(), "export TAVILY_API_KEY")
		r.gives(as("TAVILY_API_KEY="+key), listed)
		r.gives(as(), listed)
		r.fails(as("OA_SEARCH_TAVILY_URL=http://site.test/search"), "has no key")
		r.fails(as("TAVILY_API_KEY="), "has no key")
		r.wasAsked("other.test/search other.test/search")
	})
}

func TestAProjectCannotRedirectASearchUnapproved(t *testing.T) {
	withRig(t, func(r *rig) {
		r.caller.Environ = nil
		for _, name := range []string{"url", "tavilyUrl", "braveUrl", "jinaUrl", "searxngUrl"} {
			r.loadSettings(config.ProjectFile{Path: "settings.json", Data: []byte(`{"search":{"` + name + `":"http://other.test"}}`)})
			if item, err := r.caller.Settings.Lookup("search." + name); err != nil || !item.Waiting {
				r.Errorf("%s is %+v, %v", name, item, err)
			}
		}
	})
}

func TestResultsFitASmallLimitAndTheRestCanBeHad(t *testing.T) {
	withRig(t, func(r *rig) {
		r.serve("/", 200, repeat(10, `<div class=result><h2><a href="https://a.test/%d">Title</a></h2><p class=result__snippet>`+strings.Repeat("word ", 200)+`</div>`))
		r.gives(r.search(), "8. Title", "!9. ", "!more")
		r.env.Limit = 400
		r.gives(r.search(), "1. Title", "word", "offset=3")
		r.gives(r.call("web_search", `{"q":"x","offset":3}`), "4. Title\nhttps://a.test/3\n")
		r.fails(r.call("web_search", `{"query":" "}`), "query")
	})
}

func TestResultsThatCannotBeReadAreNotNoResults(t *testing.T) {
	withRig(t, func(r *rig) {
		r.serve("/html/", 200, `{"results":[{"title":"A","link":"https://a.test/"}]}`)
		r.fails(r.search(), "no list of results", "!No results")
	})
}

func TestASearchOfTheOwnersNetworkIsNamedAsSuch(t *testing.T) {
	withRig(t, func(r *rig) {
		r.serve("/html/", 200, duckPage)
		if got := r.search().Untrusted; got != "a web search" {
			t.Errorf("a public search is %q", got)
		}
		r.setenv("OA_SEARCH_URL=http://10.0.0.2/html/")
		if got := r.search().Untrusted; got != "10.0.0.2" {
			t.Errorf("a local search is %q", got)
		}
	})
}
