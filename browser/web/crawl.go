package web

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/oa/oa/agent/tool"
	"github.com/oa/oa/browser/extract"
	"github.com/oa/oa/browser/web/robots"
)

const (
	usualPages = 10
	mostPages  = 200
	usualDepth = 10
	// leastExcerpt is the shortest beginning of a page that is worth its bytes.
	leastExcerpt = 40
	maxSkipped   = 5
)

type crawlArgs struct {
	URL      string `json:"url" alias:"link,address,site,start_url"`
	MaxPages int    `json:"max_pages,omitempty" alias:"limit,pages,count"`
	MaxDepth *int   `json:"max_depth,omitempty" alias:"depth"`
	Page     int    `json:"page,omitempty" desc:"Of a long list" alias:"part"`
}

func (a *crawlArgs) Access(*tool.Env) (tool.Access, error) { return accessTo(a.URL) }

// A Crawl is the data of web_crawl.
type Crawl struct {
	Pages   []Crawled `json:"pages"`
	Skipped []Skipped `json:"skipped,omitempty"`
	// Unread counts the addresses that were found and not tried. Stopped says why.
	Unread  int    `json:"unread"`
	Stopped string `json:"stopped,omitempty"`
}

// Crawled is one page of a site. Content is the beginning of its text, which has Bytes in all.
type Crawled struct {
	URL     string `json:"url"`
	Title   string `json:"title"`
	Depth   int    `json:"depth"`
	Bytes   int    `json:"bytes"`
	Content string `json:"content"`
	Note    string `json:"note,omitempty"`
}

// Skipped is an address that could not or may not be read.
type Skipped struct {
	URL    string `json:"url"`
	Reason string `json:"reason"`
}

func (s *Service) crawl(ctx context.Context, env *tool.Env, args crawlArgs) (tool.Result, error) {
	address, err := parseAddress(args.URL)
	if err != nil {
		return tool.Result{}, err
	}
	key := keyOf(env, "crawl", address)
	if kept := s.shelf.get(key); kept != nil && args.Page > 1 {
		return kept.crawl.show(address.Host, args.Page, env.Limit)
	}
	t, err := s.beginTrip(ctx, env, address)
	if err != nil {
		return tool.Result{}, err
	}
	defer t.guard.CloseIdleConnections()
	c := crawler{
		trip: t, frontier: newFrontier(), maxPages: min(cmp.Or(max(args.MaxPages, 0), usualPages), mostPages), maxDepth: usualDepth,
		rules: map[string]robots.Rules{}, texts: map[[sha256.Size]byte]bool{},
	}
	if args.MaxDepth != nil {
		c.maxDepth = *args.MaxDepth
	}
	if err := c.run(ctx, address); errors.Is(err, errForbidden) {
		return failure(address, errors.New("the site's robots.txt forbids crawling from here"), env)
	} else if err != nil {
		return failure(address, err, env)
	}
	crawl := c.result
	s.shelf.put(&shelved{key: key, crawl: &crawl, bytes: len(crawl.Pages) * maxKept})
	return crawl.show(address.Host, max(args.Page, 1), env.Limit)
}

// show gives each page an equal share of the limit. If their addresses alone are too long, the list comes in pages.
func (c *Crawl) show(host string, number, limit int) (tool.Result, error) {
	result := tool.Result{Untrusted: host, Data: c}
	heads, bodies := make([]string, len(c.Pages)), make([]string, len(c.Pages))
	summary, skipped := c.summary(), c.skipped()
	room := limit - len(summary) - len(skipped)
	for i, p := range c.Pages {
		heads[i] = fmt.Sprintf("\n\n%d. %s\n", i+1, strings.TrimSpace(extract.Clip(p.Title, 80)+" "+p.URL))
		if p.Note != "" {
			heads[i] += "[" + extract.Clip(p.Note, 150) + "]\n"
		}
		bodies[i] = p.Content
		room -= len(heads[i])
	}
	if fairShare(bodies, room) < maxKept {
		for i, p := range c.Pages {
			bodies[i] = extract.Gist(p.Content, p.Title)
		}
	}
	text, share := summary, fairShare(bodies, room)
	for i, head := range heads {
		if share >= leastExcerpt || len(bodies[i]) <= share {
			head += extract.Clip(bodies[i], share)
		}
		text += strings.TrimRight(head, "\n")
	}
	pages := []string{text + skipped}
	if len(pages[0]) > limit {
		pages = extract.Pages(pages[0], limit-footerRoom)
	}
	if number > len(pages) {
		return result, fmt.Errorf("there is no page %d of the list: the last is %d", number, len(pages))
	}
	result.Output, result.Links = pages[number-1], extract.Links(pages[number-1])
	if number < len(pages) {
		result.Output += fmt.Sprintf("\n\n[Part %d of %d of the list. For more, call again with page=%d.]", number, len(pages), number+1)
	}
	return result, nil
}

func (c *Crawl) summary() string {
	summary := "Pages read: " + strconv.Itoa(len(c.Pages)) + "."
	if c.Stopped != "" {
		summary += fmt.Sprintf(" Links left unread: %d, as %s.", c.Unread, c.Stopped)
	}
	return summary + " web_fetch gives any page in full."
}

func (c *Crawl) skipped() (list string) {
	others := slices.DeleteFunc(slices.Clone(c.Skipped), func(s Skipped) bool { return s.Reason == errForbidden.Error() })
	if forbidden := len(c.Skipped) - len(others); forbidden > 0 {
		list += fmt.Sprintf("\nLinks that robots.txt forbids: %d.", forbidden)
	}
	for _, s := range others[:min(len(others), maxSkipped)] {
		list += "\nNot read: " + s.URL + " (" + s.Reason + ")"
	}
	if len(others) > maxSkipped {
		list += fmt.Sprintf("\n%d more were not read.", len(others)-maxSkipped)
	}
	if list == "" {
		return ""
	}
	return "\n" + list
}
