// Package web searches the web, reads a page and crawls a site.
//
// Every result fits its limit and says how to get the rest. Every connection goes through a netenv.Guard.
package web

import (
	"context"
	"log"
	"strings"
	"time"

	"github.com/oa/oa/agent/tool"
	"github.com/oa/oa/browser/web/search"
	"github.com/oa/oa/browser/web/visit"
	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/doctor"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/netenv"
)

var (
	crawlDelay = config.Duration("web.crawlDelay", 500*time.Millisecond, "The least pause between a crawl's requests to one site.").Guarded()
	crawlTime  = config.Duration("web.crawlTime", 2*time.Minute, "How long one crawl may take.").Guarded()
)

// A Renderer returns a page's HTML after its scripts have run, and the address at which it ended up.
type Renderer interface {
	Render(ctx context.Context, c *feature.Caller, env *tool.Env, address string) (html, finalURL string, err error)
}

// A Reader returns the text of a PDF or a Word file.
type Reader interface {
	Text(ctx context.Context, c *feature.Caller, name string, data []byte) (string, error)
}

// A Service is the web as a feature.
type Service struct {
	Chrome    Renderer
	Documents Reader
	Network   netenv.Network

	callerOf func(context.Context) *feature.Caller
	searcher search.Searcher
	pacer    visit.Pacer
	shelf    shelf
}

// Feature describes the service to the daemon.
func (s *Service) Feature() feature.Feature {
	return feature.Feature{Name: "web", Settings: append(search.Settings(), crawlDelay, crawlTime), Check: check, Start: s.start}
}

func (s *Service) start(host feature.Host) (feature.Parts, error) {
	s.callerOf, s.searcher.Network = host.CallerOf, s.Network
	spec := func(name, doc, keywords string) tool.Spec {
		return tool.Spec{Name: name, Doc: doc, Keywords: keywords, Group: tool.WebGroup, Effect: tool.Web}
	}
	return feature.Parts{Close: s.shelf.clear, Tools: []tool.Tool{
		tool.New(spec("web_search", "Search the web.", "internet online google look up news documentation api"), s.search),
		tool.New(spec("web_fetch", "Read a web page or PDF by its URL.", "internet online http link article documentation json"), s.fetch),
		tool.New(spec("web_crawl", "List a site's pages, each with its beginning.", "internet website spider scrape links sitemap documentation"), s.crawl),
	}}, nil
}

// KeepKeys keeps the caller's search keys for work that has no client. The caller's own work does not depend on that.
func (*Service) KeepKeys(c *feature.Caller) {
	if err := search.KeepKeys(c); err != nil {
		log.Printf("keep the search keys: %v", err)
	}
}

// check asks no provider, since nothing leaves unasked.
func check(_ context.Context, c *feature.Caller) []doctor.Finding {
	names, problems := search.Providers(c)
	finding := doctor.Finding{Name: "web search", Level: doctor.OK, Detail: strings.Join(names, ", then ")}
	switch {
	case problems != nil:
		finding.Level, finding.Detail = doctor.Warn, strings.ReplaceAll(problems.Error(), "\n", "; ")
		finding.Repair = "set it up, or leave it out of search.providers"
	case len(names) == 0:
		finding.Level, finding.Detail, finding.Repair = doctor.Warn, "no provider is set up", "set search.url, or export TAVILY_API_KEY"
	}
	return []doctor.Finding{finding}
}
