// Package search asks search providers in turn until one answers.
//
// An empty list means that a provider said that it found nothing. A block, a bad key or a page that
// is not understood is a Failure, and the next provider is asked.
package search

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/oa/oa/browser/extract"
	"github.com/oa/oa/browser/web/visit"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/netenv"
	"github.com/oa/oa/internal/secrets"
)

const (
	// maxQuery is the most that every provider takes.
	maxQuery     = 400
	providerTime = 20 * time.Second
	// gap is the rate of Brave's free plan, and keeps DuckDuckGo from taking calls made side by side for a flood.
	gap = time.Second

	firstRest = 5 * time.Minute
	maxRest   = time.Hour
)

// A Query is what is looked for.
type Query struct {
	Text  string
	Count int
	// Recency is "", "day", "week", "month" or "year".
	Recency string
}

// A Result is one page that was found.
type Result struct {
	Title   string `json:"title"`
	URL     string `json:"url"`
	Snippet string `json:"snippet"`
}

// A Failure is why one provider gave no answer.
type Failure struct {
	Provider string `json:"provider"`
	Blocked  bool   `json:"blocked"`
	Reason   string `json:"reason"`
}

// An Answer has no Provider if all of them failed.
type Answer struct {
	Provider string    `json:"provider"`
	Host     string    `json:"-"`
	Results  []Result  `json:"results"`
	Failures []Failure `json:"failures,omitempty"`
}

// A Searcher remembers which providers have refused. The zero value is ready.
type Searcher struct {
	Network netenv.Network

	pacer visit.Pacer
	mu    sync.Mutex
	rests map[identity]rest
}

// An identity lets a new key or address start afresh.
type identity struct{ address, key string }

func (p provider) identity() identity { return identity{p.address.String(), p.key} }

// A rest follows a failure. Until last the provider is asked after the others, and until quiet not at all.
type rest struct {
	failure     Failure
	refusals    int
	last, quiet time.Time
}

// Search returns the first answer. Its only error is the context's.
func (s *Searcher) Search(ctx context.Context, c *feature.Caller, query Query) (Answer, error) {
	query.Text = strings.TrimSuffix(extract.Clip(strings.Join(strings.Fields(query.Text), " "), maxQuery), "…")
	answer := Answer{Results: []Result{}}
	var fresh, failed []provider
	for _, p := range providers(c) {
		if time.Now().Before(s.restOf(p).last) {
			failed = append(failed, p)
		} else {
			fresh = append(fresh, p)
		}
	}
	for _, p := range slices.Concat(fresh, failed) {
		if r := s.restOf(p); time.Now().Before(r.quiet) {
			r.failure.Reason += fmt.Sprintf(", and is left alone for another %s", time.Until(r.quiet).Round(time.Second))
			answer.Failures = append(answer.Failures, r.failure)
			continue
		}
		results, err := s.ask(ctx, c, p, query)
		if ctx.Err() != nil {
			return answer, context.Cause(ctx)
		}
		kept := tidy(results, query.Count)
		if err == nil && len(results) > 0 && len(kept) == 0 {
			err = errNotUnderstood
		}
		if failure := s.note(p, err); err != nil {
			answer.Failures = append(answer.Failures, failure)
			continue
		}
		answer.Provider, answer.Host, answer.Results = p.name, p.address.Host, kept
		break
	}
	return answer, nil
}

func (s *Searcher) ask(ctx context.Context, c *feature.Caller, p provider, query Query) ([]Result, error) {
	if p.broken != nil {
		return nil, p.broken
	}
	if !netenv.Loopback(p.address.Hostname()) {
		if err := s.pacer.Wait(ctx, p.address.Host, gap); err != nil {
			return nil, err
		}
	}
	ctx, cancel := context.WithTimeoutCause(ctx, providerTime, fmt.Errorf("no answer in %s", providerTime))
	defer cancel()
	// The owner set the address, so it may be private whoever is asking.
	guard := netenv.NewGuard(c.Getenv, s.Network, netenv.Named(p.address, true))
	defer guard.CloseIdleConnections()
	return p.ask(call{ctx: ctx, guard: guard, address: p.address, key: p.key, variables: p.variables, Query: query})
}

func (s *Searcher) restOf(p provider) rest {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.rests[p.identity()]
}

// note records how asking went. One refusal may be chance; after two in a row, asking again only prolongs the block.
func (s *Searcher) note(p provider, err error) Failure {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err == nil {
		delete(s.rests, p.identity())
		return Failure{}
	}
	r := s.rests[p.identity()]
	r.failure = Failure{Provider: p.name, Reason: extract.Clip(secrets.NewRedactor(p.key).Redact(err.Error()), 250)}
	r.last = time.Now().Add(firstRest)
	if refusal, ok := errors.AsType[*blockError](err); ok {
		r.failure.Blocked = true
		r.refusals++
		pause := refusal.retryAfter
		if r.refusals > 1 {
			pause = cmp.Or(pause, min(firstRest<<min(r.refusals-2, 4), maxRest))
		}
		r.quiet = time.Now().Add(pause)
	}
	if s.rests == nil {
		s.rests = map[identity]rest{}
	}
	s.rests[p.identity()] = r
	return r.failure
}

// tidy keeps the first results that are distinct web pages, each field on one line.
func tidy(results []Result, count int) []Result {
	kept := []Result{}
	line := func(text string, limit int) string {
		return extract.Clip(strings.Join(strings.Fields(extract.Visible(text)), " "), limit)
	}
	for _, r := range results {
		address, err := url.Parse(strings.TrimSpace(r.URL))
		if err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https" || len(r.URL) > 2000 {
			continue
		}
		r = Result{line(cmp.Or(r.Title, address.Host), 150), strings.ReplaceAll(address.String(), " ", "%20"), line(r.Snippet, 500)}
		if len(kept) < count && !slices.ContainsFunc(kept, func(k Result) bool { return k.URL == r.URL }) {
			kept = append(kept, r)
		}
	}
	return kept
}
