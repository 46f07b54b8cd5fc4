package web

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/oa/oa/agent/tool"
	"github.com/oa/oa/browser/extract"
	"github.com/oa/oa/browser/web/robots"
	"github.com/oa/oa/browser/web/visit"
	"github.com/oa/oa/internal/download"
	"github.com/oa/oa/internal/netenv"
)

const (
	maxCrawlBytes = 50_000_000
	// maxKept is how much of each page a crawl holds on to.
	maxKept = 20_000
	// maxTroubles is how many failures in a row show that a site is down, or wants no crawler.
	maxTroubles = 3
	// usualPause follows a 429 that names none.
	usualPause = 5 * time.Second
)

var (
	errForbidden = errors.New("robots.txt forbids it")
	errOffSite   = errors.New("it redirects to another site")
	errUndrawn   = errors.New("only scripts show it, and Chrome could not run them")
	errKnown     = errors.New("it leads to a page that is known already")
)

// A crawler reads one site, one request at a time.
type crawler struct {
	*trip
	*frontier
	maxPages, maxDepth int
	// rules has what robots.txt said, for each scheme, host and port.
	rules  map[string]robots.Rules
	texts  map[[sha256.Size]byte]bool
	result Crawl
}

// run returns an error only if the first page could not be read, or the call was stopped.
func (c *crawler) run(ctx context.Context, start *url.URL) error {
	allowed := crawlTime.Get(c.caller.Settings)
	timely, cancel := context.WithTimeoutCause(ctx, allowed, fmt.Errorf("its time of %s is up", allowed))
	defer cancel()
	if err := c.readStop(timely, stop{address: start}); err != nil {
		return err
	}
	for tries, troubles := 1, 0; len(c.stops) > 0 && c.result.Stopped == ""; tries++ {
		if c.result.Stopped = c.exhausted(tries, troubles); c.result.Stopped != "" {
			break
		}
		next := c.take()
		err := c.readStop(timely, next)
		_, tooSoon := errors.AsType[*visit.TooSoonError](err)
		switch {
		case ctx.Err() != nil:
			return context.Cause(ctx)
		case err == nil || errors.Is(err, errKnown):
			troubles = 0
		case tooSoon || timely.Err() != nil:
			c.stops, c.result.Stopped = append(c.stops, next), err.Error()
		default:
			c.result.Skipped = append(c.result.Skipped, Skipped{plain(next.address), reasonOf(err)})
			if errors.Is(err, errForbidden) {
				tries--
			} else if isTrouble(err) {
				troubles++
			}
		}
		c.progress(ctx)
	}
	c.result.Unread = len(c.stops)
	return nil
}

// exhausted names the limit that has been reached, if one has.
func (c *crawler) exhausted(tries, troubles int) string {
	switch {
	case len(c.result.Pages) >= c.maxPages:
		return fmt.Sprintf("max_pages is %d", c.maxPages)
	case c.received > maxCrawlBytes:
		return "it has read " + download.Size(maxCrawlBytes)
	case troubles >= maxTroubles:
		return "the site keeps failing or refusing"
	case tries >= 3*c.maxPages+10:
		return "most links lead to nothing new"
	}
	return ""
}

func isTrouble(err error) bool {
	if refusal, ok := errors.AsType[*statusError](err); ok {
		return refusal.walled || refusal.status == http.StatusTooManyRequests || refusal.status > http.StatusInternalServerError
	}
	_, unreachable := errors.AsType[*net.OpError](err)
	return unreachable
}

func reasonOf(err error) string {
	if refusal, ok := errors.AsType[*statusError](err); ok && !refusal.walled {
		return fmt.Sprintf("HTTP %d", refusal.status)
	}
	return extract.Clip(err.Error(), 100)
}

func (c *crawler) progress(ctx context.Context) {
	if view := tool.ViewerOf(ctx); view != nil {
		view(func() string { return fmt.Sprintf("%d of %d pages", len(c.result.Pages), c.maxPages) })
	}
}

func (c *crawler) readStop(ctx context.Context, at stop) error {
	check := func(ctx context.Context, address *url.URL) error {
		// The first page may redirect anywhere, and where it ends up is the site.
		if c.home != nil && !c.onSite(address) {
			return errOffSite
		}
		return c.admit(ctx, address)
	}
	p, err := c.load(ctx, at.address, false, check)
	if refusal, ok := errors.AsType[*statusError](err); ok && (refusal.status == http.StatusTooManyRequests || refusal.retryAfter > 0) {
		// load has told the pacer of a pause that the site named.
		if refusal.retryAfter == 0 {
			c.pacer.Hold(at.address.Host, usualPause)
		}
		p, err = c.load(ctx, at.address, false, check)
	}
	if err != nil {
		return err
	}
	if at.depth > 0 && extract.Route(at.address.Fragment) != "" && !p.rendered && p.note != "" {
		return errUndrawn
	}
	if c.home == nil {
		c.home = p.address
	}
	if !c.onSite(p.address) {
		return errOffSite
	}
	c.meet(p.address)
	c.stops = slices.DeleteFunc(c.stops, func(s stop) bool { return s.identity == identity(p.address) })
	c.follow(p, at.depth+1)
	// Two copies of a page differ in the addresses of their relative links.
	sum := sha256.Sum256([]byte(p.Title + "\n" + extract.Unlinked(p.Main)))
	if c.texts[sum] {
		return errKnown
	}
	c.texts[sum] = true
	c.result.Pages = append(c.result.Pages, Crawled{
		URL: plain(p.address), Title: p.Title, Depth: at.depth, Bytes: len(p.Main), Content: strings.Clone(extract.Clip(p.Main, maxKept)), Note: p.note,
	})
	return nil
}

func (c *crawler) follow(p *page, depth int) {
	if p.NoFollow || depth > c.maxDepth {
		return
	}
	for _, link := range p.Links {
		if address, err := url.Parse(link.URL); err == nil && !link.NoFollow {
			c.add(address, depth)
		}
	}
}

// admit waits for the site's turn, if its robots.txt allows the address.
func (c *crawler) admit(ctx context.Context, address *url.URL) error {
	origin := address.Scheme + "://" + address.Host
	rules, known := c.rules[origin]
	if !known {
		var err error
		if rules, err = c.readRobots(ctx, address); err != nil {
			return err
		}
		c.rules[origin] = rules
	}
	if !rules.Allows(address) {
		return errForbidden
	}
	return c.pacer.Wait(ctx, address.Host, max(crawlDelay.Get(c.caller.Settings), rules.Delay))
}

func (c *crawler) readRobots(ctx context.Context, page *url.URL) (robots.Rules, error) {
	file := &url.URL{Scheme: page.Scheme, User: page.User, Host: page.Host, Path: "/robots.txt"}
	reply, err := c.get(ctx, file, nil, func(ctx context.Context, address *url.URL) error {
		return c.pacer.Wait(ctx, address.Host, crawlDelay.Get(c.caller.Settings))
	})
	switch {
	case err != nil:
		if _, private := errors.AsType[*netenv.PrivateError](err); private {
			return robots.Rules{}, err
		}
	case reply.StatusCode == http.StatusTooManyRequests || reply.StatusCode >= http.StatusInternalServerError:
		c.pacer.Hold(page.Host, reply.RetryAfter())
		err = errors.New(reply.Code())
	case reply.StatusCode/100 != 2:
		return robots.Rules{}, nil
	case reply.Cut != nil && len(reply.Data) <= robots.MaxBytes:
		err = reply.Cut
	default:
		return robots.Parse(reply.Text(), visit.Product), nil
	}
	return robots.Rules{}, fmt.Errorf("its robots.txt could not be read, which forbids crawling: %w", err)
}
