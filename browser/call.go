package browser

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/oa/oa/agent/tool"
	"github.com/oa/oa/browser/chrome"
	"github.com/oa/oa/browser/page"
	"github.com/oa/oa/browser/page/outline"
	"github.com/oa/oa/internal/feature"
)

func (s *Service) tool() tool.Tool {
	return tool.New(tool.Spec{
		Name: "browser_action", Group: tool.WebGroup, Effect: tool.Web, Permits: true,
		Doc:      "Use a real browser: navigate to a url, then act on the page's outline.",
		Keywords: "chrome chromium web page site website form fill login sign in button link javascript localhost html screenshot",
	}, s.browse)
}

// Data is a result for `oa tool --json`.
type Data struct {
	// URL is the current tab's after the call.
	URL string `json:"url,omitempty"`
	// File is what the call saved.
	File string `json:"file,omitempty"`
}

// A call is a request while it runs.
type call struct {
	request
	env    *tool.Env
	caller *feature.Caller
	// scratch is a folder of the daemon's own.
	scratch string
	// window is the shared one, if the call runs in it.
	window Window

	notes  []string
	result tool.Result
	data   Data
	// refusal is the gate's last no.
	refusal error
}

var errNoPage = errors.New(`no page is open; begin with {"action":"navigate","url":"https://…"}`)

func (s *Service) browse(ctx context.Context, env *tool.Env, r request) (tool.Result, error) {
	c := &call{request: r, env: env, caller: s.host.CallerOf(ctx), scratch: scratchIn(s.host.Home)}
	if c.caller == nil {
		return tool.Result{}, errors.New("the browser cannot tell on whose behalf it is used")
	}
	// A task may run for hours, and its settings change meanwhile.
	if fresh, err := c.caller.Refreshed(); err == nil {
		c.caller = fresh
	}
	v, err := s.enter(ctx, c)
	if err != nil {
		return tool.Result{}, err
	}
	defer s.leave(v, idleTime.Get(c.caller.Settings))
	if c.do == closeAll || c.do == signOut {
		said, err := v.end(c.do == signOut)
		return tool.Result{Output: said}, err
	}
	result, err := s.attempt(ctx, c, v)
	// Asking for a page twice does no harm, and the browser may have died, or lost its cookies, just before.
	if c.do == navigate && v.tabs != nil && v.tabs.broken() && ctx.Err() == nil {
		result, err = s.attempt(ctx, c, v)
	}
	if err != nil && v.tabs != nil && v.tabs.broken() && ctx.Err() == nil {
		v.shut()
		return tool.Result{}, v.lostError()
	}
	return c.finish(v, result, err)
}

func (s *Service) attempt(ctx context.Context, c *call, v *visit) (result page.Result, err error) {
	lastPage, err := s.furnish(ctx, c, v)
	if err != nil {
		return result, err
	}
	t := v.tabs
	ctx, stop := t.watch(ctx)
	defer stop()
	if t.proxy != nil {
		t.proxy.files.heed(c.env)
		t.proxy.takeFailures()
	}
	defer func() {
		if cause := context.Cause(ctx); err != nil && errors.Is(cause, errStuck) {
			err = cause
		}
		if failed := t.remember(err != nil || c.to != nil || c.do == evaluate); failed != nil {
			c.note("%v.", failed)
		}
	}()
	if _, isRef := outline.ParseRef(c.Target); isRef && t.renumbered {
		return c.renumber(ctx, t)
	}
	if lastPage.URL == "" {
		t.renumbered = t.renumbered && c.do != snapshot && c.do != navigate
		return c.perform(ctx, t)
	}

	to, err := c.judge(ctx, t, lastPage.URL)
	if err == nil {
		result, err = c.open(ctx, t, to, lastPage.Private)
	}
	switch _, isRef := outline.ParseRef(c.Target); {
	case err != nil, c.do == reload:
		return result, err
	case c.do.looks() && !isRef:
		t.renumbered = c.do != snapshot
		c.note("The browser had stopped, so the page was loaded again.")
		return c.perform(ctx, t)
	}
	// What was typed is gone and the references are new, so the action might now do something else.
	c.note("The browser had stopped, so the page was loaded again and %s was not done. Go on from here.", c.do)
	c.result.Failed = true
	return result, nil
}

// renumber shows the page in the place of a call whose reference is from before it was loaded again.
func (c *call) renumber(ctx context.Context, t *tabs) (page.Result, error) {
	c.note("The page has been loaded again and its references are new, so %s was not done. Go on from here.", c.do)
	c.result.Failed, t.renumbered, c.Page = true, false, 0
	return t.driver.Snapshot(ctx, c.options(), "")
}

func (c *call) permit(ctx context.Context, access tool.Access) error {
	access.Vouched = c.window.wasOpenedAt(access.Host)
	_, c.refusal = tool.Permit(ctx, access)
	return c.refusal
}

func (c *call) note(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !slices.Contains(c.notes, text) {
		c.notes = append(c.notes, text)
	}
}

func (c *call) limit() int { return cmp.Or(c.env.Limit, 6000) - len("\n") }

// room returns how many bytes of the result the notes have left.
func (c *call) room() int { return c.limit() - len(strings.Join(c.notes, "\n")) }

// finish words what came of a call, and says whose text it is.
func (c *call) finish(v *visit, result page.Result, err error) (tool.Result, error) {
	if v.tabs == nil || err != nil && errors.Is(err, c.refusal) {
		return tool.Result{}, err
	}
	if shown, bad := url.Parse(result.URL); bad == nil && shown.Host == fileHost {
		v.source = c.env.Display(pathOf(shown))
	} else if bad == nil && shown.Host != "" {
		v.source = shown.Host
	}
	c.data.URL = asFiles(result.URL)
	c.result.Data = c.data
	if result.URL != "" {
		c.result.Untrusted = cmp.Or(v.source, "a web page")
	}
	var failures []failure
	if v.tabs.proxy != nil {
		failures = v.tabs.proxy.takeFailures()
	}
	if err != nil {
		return c.fail(err, failures)
	}
	result.Text = asFiles(result.Text)
	c.noteFailures(result.Text, failures)
	// The model may have written a file, or a page with no host, and put what it has read into a link.
	if isSite(result.LinksFrom) {
		c.result.Links = slices.DeleteFunc(result.Links, func(link string) bool { return !isSite(link) })
	}
	c.result.Output = strings.TrimSpace(strings.Join(append(c.notes, result.Text), "\n"))
	return c.result, nil
}

func (c *call) fail(err error, failures []failure) (tool.Result, error) {
	explained, ours := errors.AsType[failure](explainFailure(err, failures))
	switch {
	case !ours && asFiles(err.Error()) != err.Error():
		return c.result, errors.New(asFiles(err.Error()))
	case !ours:
		return c.result, err
	case c.to != nil && c.to.web != nil && explained.host == hostPort(c.to.web):
		// No stranger has had a word in it.
		return tool.Result{}, explained
	}
	return c.result, fmt.Errorf("the page led elsewhere: %w", explained)
}

// noteFailures tells of the last request that oa refused, or that left the tab with an error page.
func (c *call) noteFailures(text string, failures []failure) {
	for _, f := range slices.Backward(failures) {
		if f.refused() || blamesProxy(text) {
			// The page's last line says how to get the rest, so it is this note that gives way.
			if room := c.room() - len(text) - 1; room >= 40 {
				c.note("%s", outline.Clip("A request failed: "+f.Error()+".", min(room, 200)))
			}
			return
		}
	}
}

// asFiles gives local files the addresses that they are asked for by.
func asFiles(text string) string { return strings.ReplaceAll(text, "http://"+fileHost+"/", "file:///") }

func (v *visit) lostError() error {
	if v.window != nil {
		return fmt.Errorf("%w: the shared window has closed; navigate to go on in a private one", chrome.ErrGone)
	}
	return fmt.Errorf("%w in the middle of the call, which may or may not have been done; take a snapshot to start it again with its sign-ins", chrome.ErrGone)
}
