package web

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"path"
	"strings"
	"time"

	"github.com/oa/oa/agent/tool"
	"github.com/oa/oa/browser/extract"
	"github.com/oa/oa/browser/web/visit"
	"github.com/oa/oa/internal/download"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/netenv"
)

const (
	maxRedirects = 10
	// maxForwarder is the most text that a page has whose only purpose is to send its reader on.
	maxForwarder = 1000
)

// A page is what an address turned out to hold.
type page struct {
	extract.Document
	// address is where the redirects ended.
	address *url.URL
	// note says what the text lacks.
	note     string
	rendered bool
}

// A statusError is a server's refusal. Its text may quote the server.
type statusError struct {
	text       string
	status     int
	retryAfter time.Duration
	walled     bool
}

func (e *statusError) Error() string { return e.text }

// A trip is the requests of one call, which share their connections and cookies.
type trip struct {
	*Service
	caller *feature.Caller
	env    *tool.Env
	guard  *netenv.Guard
	jar    http.CookieJar
	// received counts the bytes of all bodies.
	received int
}

// A checkpoint is asked before each request for a page, also when a redirect leads to it.
type checkpoint func(ctx context.Context, address *url.URL) error

func anywhere(context.Context, *url.URL) error { return nil }

// beginTrip starts the requests of a call that named an address. The caller closes the guard's connections.
func (s *Service) beginTrip(ctx context.Context, env *tool.Env, named *url.URL) (*trip, error) {
	c := s.callerOf(ctx)
	if c == nil {
		return nil, errors.New("this call has no caller")
	}
	var reach netenv.Reach
	if !env.PublicOnly {
		reach = netenv.Named(named, env.MayBePrivate(named.Host))
	}
	jar, err := cookiejar.New(nil)
	return &trip{Service: s, caller: c, env: env, guard: netenv.NewGuard(c.Getenv, s.Network, reach), jar: jar}, err
}

// get follows redirects to a reply. from is the response that led to the address, if one did.
func (t *trip) get(ctx context.Context, address *url.URL, from *http.Response, check checkpoint) (*visit.Reply, error) {
	for range maxRedirects + 1 {
		if err := check(ctx, address); err != nil {
			return nil, err
		}
		request, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
		if err != nil {
			return nil, err
		}
		request.Response = from
		request.Header.Set("Accept", "text/html,application/xhtml+xml,*/*;q=0.8")
		reply, err := visit.Do(t.guard, t.jar, request)
		if err != nil {
			return nil, err
		}
		t.received += len(reply.Data)
		next := reply.Redirect()
		if next == nil {
			return reply, nil
		}
		next.Fragment = cmp.Or(next.Fragment, address.Fragment)
		address, from = next, reply.Response
	}
	return nil, fmt.Errorf("the server redirected %d times", maxRedirects)
}

// load reads the page at an address: in Chrome if it needs scripts, if it is a route, which no server sees, or if render is set.
func (t *trip) load(ctx context.Context, address *url.URL, render bool, check checkpoint) (*page, error) {
	var from *http.Response
	for range maxRedirects + 1 {
		reply, err := t.get(ctx, address, from, check)
		if err != nil {
			return nil, err
		}
		p, err := t.read(ctx, reply)
		if err != nil {
			return nil, err
		}
		if next, err := url.Parse(p.Refresh); err == nil && strings.HasPrefix(p.Refresh, "http") && len(p.Main) < maxForwarder {
			address, from = next, reply.Response
			continue
		}
		if p.NeedsScripts || (render || extract.Route(p.address.Fragment) != "") && reply.Kind() == visit.HTML {
			return t.render(ctx, p, check)
		}
		return p, nil
	}
	return nil, fmt.Errorf("the pages sent their reader on %d times", maxRedirects)
}

func (t *trip) read(ctx context.Context, reply *visit.Reply) (*page, error) {
	p := &page{address: reply.Request.URL}
	kind := reply.Kind()
	switch kind {
	case visit.HTML:
		p.Document = extract.HTML(reply.Text(), plain(p.address))
		p.NoFollow = p.NoFollow || extract.ForbidsFollowing(strings.Join(reply.Header.Values("X-Robots-Tag"), ","))
	case visit.Text:
		p.setText(reply.Text())
	default:
	}
	if err := t.refusal(reply, p); err != nil {
		return nil, err
	}
	switch {
	case kind == visit.Binary:
		return nil, unreadable(reply.MediaType())
	case reply.Cut != nil && (kind == visit.Document || p.Whole == "" || ctx.Err() != nil):
		return nil, reply.Cut
	case reply.Cut != nil:
		p.note = "Incomplete: " + reply.Cut.Error()
	case kind == visit.Document:
		name := path.Base(p.address.Path)
		if len(name) < 2 {
			name = "the file"
		}
		text, err := t.Documents.Text(ctx, t.caller, name, reply.Data)
		p.setText(text)
		return p, err
	}
	return p, nil
}

func (p *page) setText(text string) {
	p.Whole = strings.TrimRight(extract.Visible(text), " \t\n")
	p.Main = p.Whole
}

func (t *trip) refusal(reply *visit.Reply, p *page) error {
	refusal := &statusError{text: reply.Code(), status: reply.StatusCode, retryAfter: reply.RetryAfter()}
	if refusal.retryAfter > 0 && reply.StatusCode >= http.StatusBadRequest {
		t.pacer.Hold(p.address.Host, refusal.retryAfter)
		refusal.text += fmt.Sprintf("; it asks for a pause of %s", refusal.retryAfter)
	}
	switch {
	case reply.Walled(p.Title + "\n" + p.Whole):
		return walled(reply.Code())
	case reply.StatusCode/100 == 2:
		return nil
	case reply.StatusCode == http.StatusNotFound || reply.StatusCode == http.StatusGone:
		refusal.text += "; check the address, or find the page with web_search"
	case reply.StatusCode == http.StatusUnauthorized || reply.StatusCode == http.StatusForbidden:
		refusal.text += "; it may want a sign-in, which browser_action can do"
	}
	if said := strings.Join(strings.Fields(p.Main), " "); said != "" {
		refusal.text += ". It says: " + extract.Clip(said, min(t.env.Limit/4, 500))
	}
	return refusal
}

func walled(how string) error {
	return &statusError{text: "blocked by a check for robots (" + how + "), so the page was not read; use another source", walled: true}
}

func unreadable(mediaType string) error {
	repair := "a shell command can download it"
	switch family, _, _ := strings.Cut(mediaType, "/"); family {
	case "audio", "video":
		repair = "transcribe_url gives its words"
	case "image":
		repair = "download it with a shell command, and use image_read"
	}
	return fmt.Errorf("it is %s, not text; %s", extract.Clip(mediaType, 60), repair)
}

// render reads a page again in Chrome. If that cannot be done, the page stays as it is and says so.
func (t *trip) render(ctx context.Context, p *page, check checkpoint) (*page, error) {
	if err := check(ctx, p.address); err != nil {
		return nil, err
	}
	env := *t.env
	if !t.guard.Inside(p.address) {
		// Chrome looks the name up again, and takes it for one that the owner named.
		env.Stranger = func(string) bool { return true }
	}
	source, final, err := t.Chrome.Render(ctx, t.caller, &env, p.address.String())
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	if err != nil && env.Sealed {
		// Chrome's own error names its path, and may quote its log.
		err = errors.New("it is not available here")
	}
	if err != nil && p.Whole == "" {
		return nil, fmt.Errorf("it has no text until its scripts have run, and Chrome could not run them: %w", err)
	}
	if err != nil {
		p.note = "Text may be missing, as Chrome could not run the page's scripts: " + err.Error()
		return p, nil
	}
	shown := &page{address: p.address, rendered: true}
	if address, err := url.Parse(final); err == nil && address.Host != "" {
		shown.address = address
	}
	shown.Document = extract.HTML(source[:min(len(source), visit.MaxText)], plain(shown.address))
	shown.NoFollow = shown.NoFollow || p.NoFollow
	switch {
	case visit.SaysWall(shown.Title + "\n" + shown.Whole):
		return nil, walled("in Chrome too")
	case shown.Whole == "":
		return p, nil
	case len(source) > visit.MaxText:
		shown.note = "Incomplete: it is over " + download.Size(visit.MaxText)
	}
	return shown, nil
}
