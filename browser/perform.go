package browser

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/oa/oa/agent/tool"
	"github.com/oa/oa/agent/toolbox/place"
	"github.com/oa/oa/browser/page"
)

// perform does what the call asks in open tabs. An address beside another action is opened first.
func (c *call) perform(ctx context.Context, t *tabs) (page.Result, error) {
	if c.to == nil {
		return c.act(ctx, t)
	}
	to, err := c.destination(ctx, t)
	if err != nil {
		return page.Result{}, err
	}
	// Small models repeat the first address in each call, wherever they have got to since.
	repeated := to.String() == t.asked && c.do != read && c.do != screenshot && c.do != printPDF
	switch {
	case c.do == navigate, c.do == newTab:
		return c.open(ctx, t, to, c.mayBePrivate(to))
	case c.do == download && c.Target == "":
		defer t.steer(to, c.mayBePrivate(to))()
		return c.download(ctx, t.driver, to.String())
	case !repeated && strings.TrimSuffix(t.driver.URL(), "/") != strings.TrimSuffix(to.String(), "/"):
		if result, err := c.open(ctx, t, to, c.mayBePrivate(to)); err != nil {
			return result, err
		}
	}
	return c.act(ctx, t)
}

func (c *call) mayBePrivate(to *url.URL) bool {
	return to.Host != "" && to.Host != fileHost && c.env.MayBePrivate(to.Host)
}

// destination returns the address for Chrome. One that depends on the open page comes before the gate only now.
func (c *call) destination(ctx context.Context, t *tabs) (*url.URL, error) {
	to := *c.to
	if to.relative != "" {
		base, err := url.Parse(t.driver.URL())
		if err != nil || base.Host == "" {
			return nil, fmt.Errorf("%q is no whole address and no file here; give one such as https://example.com/", to.relative)
		}
		whole, err := base.Parse(to.relative)
		if err != nil {
			return nil, fmt.Errorf("%q is no address; give one such as https://example.com/", to.relative)
		}
		return c.judge(ctx, t, whole.String())
	}
	return c.admit(ctx, t, to)
}

// judge puts an address before the gate as if the call had named it.
func (c *call) judge(ctx context.Context, t *tabs, text string) (*url.URL, error) {
	named := request{URL: text}
	access, err := named.aim(c.env)
	if err == nil {
		err = c.permit(ctx, access)
	}
	if err != nil {
		return nil, err
	}
	return c.admit(ctx, t, *named.to)
}

func (c *call) admit(ctx context.Context, t *tabs, to address) (*url.URL, error) {
	switch {
	case to.web != nil:
		return to.web, nil
	case to.file == "":
		return &url.URL{Scheme: "about", Opaque: "blank"}, nil
	case t.proxy == nil:
		return nil, errors.New("give the file's whole path")
	}
	file, _, err := place.Open(c.env, to.file)
	if err != nil {
		return nil, place.Explain(ctx, c.env, to.file, err)
	}
	t.proxy.files.open(c.env, to.file)
	local := fileURL(to.file)
	local.RawQuery, local.Fragment = to.rest.RawQuery, to.rest.Fragment
	return local, file.Close()
}

func (c *call) open(ctx context.Context, t *tabs, to *url.URL, mayBePrivate bool) (page.Result, error) {
	defer t.steer(to, mayBePrivate)()
	t.asked = to.String()
	options := c.options()
	options.Page, options.Permit = 0, nil
	if c.do == newTab {
		return t.driver.NewTab(ctx, options, t.asked)
	}
	return t.driver.Navigate(ctx, options, t.asked)
}

// options leave room for the notes so far, and for one more.
func (c *call) options() page.Call {
	limit := c.limit()
	return page.Call{Limit: limit - min(limit/8, 200), Taken: limit - c.room(), Page: c.Page, Permit: func(ctx context.Context, host string) error {
		return c.permitSending(ctx, tool.Access{Host: host, Acts: true})
	}}
}

// permitSending knows that what goes to a local file's page stays here, or has the network as commands do.
func (c *call) permitSending(ctx context.Context, access tool.Access) error {
	switch access.Host {
	case fileHost:
		access.Host = ""
	case "":
		// A page with no host may be any site's.
		access.Network = true
	}
	if access.Host == "" && !access.Network {
		return nil
	}
	return c.permit(ctx, access)
}

func (c *call) act(ctx context.Context, t *tabs) (page.Result, error) {
	d, o := t.driver, c.options()
	search := o
	search.Find = c.Text
	switch c.do {
	case snapshot:
		return d.Snapshot(ctx, search, c.Target)
	case read:
		return d.Read(ctx, search, c.Target)
	case dom:
		return d.DOM(ctx, search, c.Target)
	case console, requests:
		return d.Console(ctx, search, c.do == requests)
	case click, doubleClick, rightClick:
		return d.Click(ctx, o, c.Target, map[action]page.Button{click: page.Left, doubleClick: page.Double, rightClick: page.Right}[c.do])
	case tick, untick:
		return d.Check(ctx, o, c.Target, c.do == tick)
	case typeText:
		return d.Type(ctx, o, c.Target, c.Text, page.Typing{Append: c.Append, Submit: c.Submit})
	case choose:
		if c.Text == "" {
			return d.Select(ctx, o, "", []string{c.Target})
		}
		return d.Select(ctx, o, c.Target, strings.Split(c.Text, "\n"))
	case press:
		return d.Press(ctx, o, c.Target, c.Text)
	case hover:
		return d.Hover(ctx, o, c.Target)
	case drag:
		return d.Drag(ctx, o, c.Target, c.Text)
	case scroll:
		return d.Scroll(ctx, o, c.Target, strings.TrimSpace(c.Text))
	case wait:
		return d.Wait(ctx, o, c.until())
	case accept, dismiss:
		return d.Answer(ctx, o, c.do == accept, c.Text)
	case back:
		defer t.steer(nil, false)()
		return d.Back(ctx, o)
	case forward:
		defer t.steer(nil, false)()
		return d.Forward(ctx, o)
	case reload:
		defer t.steer(nil, false)()
		return d.Reload(ctx, o)
	case listTabs:
		if c.Target == "" {
			return d.Tabs(ctx, o)
		}
		return d.SwitchTab(ctx, o, c.Target)
	case newTab:
		return d.NewTab(ctx, o, "")
	case closeTab:
		return d.CloseTab(ctx, o, c.Target)
	case upload:
		return c.upload(ctx, d)
	case download:
		return c.download(ctx, d, "")
	case screenshot:
		return c.screenshot(ctx, d)
	case printPDF:
		return c.pdf(ctx, d)
	case evaluate:
		return c.evaluate(ctx, d)
	default:
		return page.Result{}, fmt.Errorf("%s is not done in a page", c.do)
	}
}

// evaluate asks for nothing while Chrome can vouch that the script only looks.
func (c *call) evaluate(ctx context.Context, d *page.Driver) (page.Result, error) {
	o := c.options()
	result, err := d.Evaluate(ctx, o, page.Script{Source: c.Text, Target: c.Target, Pure: true})
	if !errors.Is(err, page.ErrSideEffect) {
		return result, err
	}
	o.Permit = func(ctx context.Context, host string) error {
		return c.permitSending(ctx, tool.Access{Host: host, Network: true, Acts: true})
	}
	return d.Evaluate(ctx, o, page.Script{Source: c.Text, Target: c.Target})
}

func (c *call) upload(ctx context.Context, d *page.Driver) (page.Result, error) {
	for _, path := range c.uploads {
		file, _, err := place.Open(c.env, path)
		if err != nil {
			return page.Result{}, place.Explain(ctx, c.env, path, err)
		}
		_ = file.Close()
	}
	return d.Upload(ctx, c.options(), c.Target, c.uploads)
}

// until reads a wait's text as a length of time where it is one, and "gone" as the opposite of shown.
func (r *request) until() page.Until {
	u := page.Until{Text: strings.TrimSpace(r.Text), Target: r.Target}
	seconds := r.Seconds
	if m := regexp.MustCompile(`(?i)^(\d+(?:\.\d+)?) ?(ms|s|secs?|seconds?)?$`).FindStringSubmatch(u.Text); m != nil && seconds == 0 {
		u.Text = ""
		if seconds, _ = strconv.ParseFloat(m[1], 64); strings.EqualFold(m[2], "ms") {
			seconds /= 1000
		}
	}
	// No wait is that long, so these are milliseconds.
	if seconds >= 200 {
		seconds /= 1000
	}
	u.Time = time.Duration(min(max(seconds, 0), 3600) * float64(time.Second))
	if word := squash(u.Text); u.Target != "" && (word == "gone" || word == "hidden" || word == "disappear" || word == "detached") {
		u.Text, u.Gone = "", true
	} else if u.Target != "" && word == "visible" {
		u.Text = ""
	}
	return u
}
