package search

import (
	"cmp"
	"encoding/json"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/oa/oa/browser/extract"
)

// A hit is a result as the services with JSON write it.
type hit struct {
	Title       string `json:"title"`
	URL         string `json:"url"`
	Content     string `json:"content"`
	Description string `json:"description"`
}

func resultsOf(hits []hit) (results []Result) {
	for _, h := range hits {
		results = append(results, Result{h.Title, h.URL, cmp.Or(h.Description, h.Content)})
	}
	return results
}

// askJSON sends a request whose header holds the key, and decodes the answer.
func askJSON[T any](c call, address *url.URL, header http.Header, body string) (answer T, err error) {
	header.Set("Accept", "application/json")
	reply, err := c.send(address, header, body)
	switch {
	case err != nil:
	case !json.Valid(reply.Data) && reply.Walled(extract.Text(reply.Text())):
		err = &blockError{how: "a check for robots"}
	case c.refusal(reply) != nil:
		err = c.refusal(reply)
	case json.Unmarshal(reply.Data, &answer) != nil:
		err = errNotUnderstood
	}
	return answer, err
}

// endpoint lets a setting name a service's root alone.
func endpoint(address *url.URL, usualPath string) *url.URL {
	if strings.Trim(address.Path, "/") == "" {
		return address.JoinPath(usualPath)
	}
	return address
}

func askTavily(c call) ([]Result, error) {
	body, err := json.Marshal(struct {
		Query      string `json:"query"`
		MaxResults int    `json:"max_results"`
		TimeRange  string `json:"time_range,omitempty"`
	}{c.Text, c.Count, c.Recency})
	if err != nil {
		return nil, err
	}
	header := http.Header{"Authorization": {"Bearer " + c.key}, "Content-Type": {"application/json"}}
	answer, err := askJSON[struct{ Results []hit }](c, endpoint(c.address, "/search"), header, string(body))
	if err == nil && answer.Results == nil {
		err = errNotUnderstood
	}
	return resultsOf(answer.Results), err
}

func askBrave(c call) ([]Result, error) {
	freshness := ""
	if c.Recency != "" {
		freshness = "p" + c.Recency[:1]
	}
	address := withQuery(endpoint(c.address, "/res/v1/web/search"), "q", c.Text, "count", strconv.Itoa(c.Count), "freshness", freshness)
	answer, err := askJSON[struct {
		Type string
		Web  *struct{ Results []hit }
	}](c, address, http.Header{"X-Subscription-Token": {c.key}}, "")
	if answer.Web == nil {
		// It leaves the list out when it has found nothing.
		if err == nil && answer.Type != "search" {
			err = errNotUnderstood
		}
		return nil, err
	}
	results := resultsOf(answer.Web.Results)
	for i, r := range results {
		results[i].Snippet = extract.Text(r.Snippet)
	}
	return results, err
}

func askJina(c call) ([]Result, error) {
	address := *c.address
	address.RawPath = strings.TrimSuffix(address.EscapedPath(), "/") + "/" + url.PathEscape(c.Text)
	address.Path = strings.TrimSuffix(address.Path, "/") + "/" + c.Text
	// It would load each page that it finds.
	header := http.Header{"Authorization": {"Bearer " + c.key}, "X-Respond-With": {"no-content"}}
	answer, err := askJSON[struct{ Data []hit }](c, &address, header, "")
	if err == nil && answer.Data == nil {
		err = errNotUnderstood
	}
	return resultsOf(answer.Data), err
}
