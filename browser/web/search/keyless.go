package search

import (
	"cmp"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/oa/oa/browser/extract"
	"github.com/oa/oa/browser/web/visit"
)

func isDuckDuckGo(address *url.URL) bool {
	last := path.Base(address.Path)
	return strings.HasSuffix("."+address.Hostname(), ".duckduckgo.com") || last == "html" || last == "lite"
}

// An attempt is one way to put a query. It posts form, if there is one.
type attempt struct {
	address *url.URL
	form    string
}

// askKeyless speaks to whichever is at the address: a page like DuckDuckGo's, or SearXNG.
func askKeyless(c call) ([]Result, error) {
	form := withQuery(new(url.URL), "q", c.Text, "kl", "wt-wt", "df", c.Recency[:min(len(c.Recency), 1)])
	if isDuckDuckGo(c.address) {
		return c.try(attempt{c.address, form.RawQuery}, attempt{address: withQuery(c.address, "q", c.Text)})
	}
	either := []string{"q", c.Text, "format", "json", "time_range", c.Recency}
	return c.try(append([]attempt{{withQuery(c.address, either...), withQuery(form, either...).RawQuery}}, c.searxngAttempts()...)...)
}

func askSearXNG(c call) ([]Result, error) { return c.try(c.searxngAttempts()...) }

// searxngAttempts end with the page for people, since an instance has JSON switched off until its keeper allows it.
func (c call) searxngAttempts() []attempt {
	address := c.address
	if path.Base(address.Path) != "search" {
		address = address.JoinPath("search")
	}
	address = withQuery(address, "q", c.Text, "time_range", c.Recency)
	return []attempt{{address: withQuery(address, "format", "json")}, {address: address}}
}

// try goes on to the next attempt only while the answer suggests that the question was put in the wrong way.
func (c call) try(attempts ...attempt) (results []Result, failure error) {
	for _, a := range attempts {
		header := http.Header{"Accept": {"text/html,application/json;q=0.9"}, "Accept-Language": {"en"}}
		if a.form != "" {
			header.Set("Content-Type", "application/x-www-form-urlencoded")
		}
		reply, err := c.send(a.address, header, a.form)
		if err != nil {
			return nil, err
		}
		results, err = c.read(reply)
		_, blocked := errors.AsType[*blockError](err)
		switch {
		case reply.StatusCode == http.StatusForbidden && a.address.Query().Has("format"):
			failure = err
		case !blocked && (errors.Is(err, errNotUnderstood) || slices.Contains([]int{400, 403, 404, 405, 501}, reply.StatusCode)):
			failure = cmp.Or(failure, err)
		default:
			return results, err
		}
	}
	return nil, failure
}

func (c call) read(reply *visit.Reply) ([]Result, error) {
	var listing struct {
		Results      []hit             `json:"results"`
		Unresponsive []json.RawMessage `json:"unresponsive_engines"`
	}
	if reply.StatusCode == http.StatusOK && json.Unmarshal(reply.Data, &listing) == nil && listing.Results != nil {
		if len(listing.Results) == 0 && len(listing.Unresponsive) > 0 {
			return nil, &blockError{how: "the engines behind it did not answer"}
		}
		return resultsOf(listing.Results), nil
	}
	source := reply.Text()
	page := readPage(source, reply.Request.URL)
	switch {
	case len(page.results) > 0 && !page.challenged:
		return page.results, nil
	case page.enginesFailed:
		return nil, &blockError{how: "the engines behind it did not answer"}
	case page.empty && !page.challenged && reply.StatusCode == http.StatusOK:
		return nil, nil
	case page.challenged || reply.StatusCode == http.StatusAccepted || reply.Walled(extract.Text(source)):
		return nil, &blockError{"a check for robots", reply.RetryAfter()}
	}
	return nil, cmp.Or(c.refusal(reply), errNotUnderstood)
}
