package browser

import (
	"context"
	"fmt"
	"net/url"
	"path/filepath"
	"slices"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/target"

	"github.com/oa/oa/agent/exposure"
	"github.com/oa/oa/browser/chrome"
	"github.com/oa/oa/internal/config"
)

// A SharedWindow returns the window that the owner has open for a checkout, or the zero one.
// Its tabs take the place of a conversation's own when the owner asks in person.
type SharedWindow func(root string) Window

// A Window stays its owner's: it is watched, never closed, and its traffic is not guarded.
type Window struct {
	Tabs *chrome.Context
	// Identity is what it is signed in as, or "".
	Identity string
	// Hosts are those that the owner opened it at, and not those that its pages have led to.
	Hosts []string
}

func (w Window) wasOpenedAt(host string) bool {
	return slices.ContainsFunc(w.Hosts, func(own string) bool { return exposure.Host(own) == exposure.Host(host) })
}

// enter takes the turn of the visit that a call belongs in: the checkout's shared window, the owner's profile, or the conversation's own.
func (s *Service) enter(ctx context.Context, c *call) (*visit, error) {
	own := visitKey{session: c.env.Session, publicOnly: c.env.PublicOnly, inPerson: c.env.InPerson}
	key := own
	if c.env.InPerson && !c.env.PublicOnly {
		if s.Shared != nil {
			c.window = s.Shared(c.env.Project)
		}
		folder := config.ExpandHome(profile.Get(c.caller.Settings), config.UserHome(c.caller.Getenv))
		switch {
		case c.window.Tabs == nil && folder == "", s.stepsAside(ctx, c, own):
			c.window = Window{}
		case c.window.Tabs != nil:
			key = visitKey{checkout: c.env.Project}
		case !filepath.IsAbs(folder):
			return nil, fmt.Errorf("%s is %q, which is no whole path; correct it with `oa config set %[1]s FOLDER`", profile.Name(), folder)
		default:
			key = visitKey{profile: folder}
		}
	}
	v, err := s.visits.take(ctx, key)
	if err != nil {
		return nil, err
	}
	if v.window != c.window.Tabs {
		v.shut()
	}
	if v.window, v.identity = c.window.Tabs, c.window.Identity; key == own {
		v.path = signInPath(s.host.Home, fmt.Sprintf("%q %t %t", own.session, own.publicOnly, own.inPerson))
	}
	return v, nil
}

// stepsAside reports whether a call belongs in the conversation's own context although the owner lends one. Theirs has
// their sign-ins and no guard, so it is not sent to a file, nor to a host that only strangers have named. The calls that follow stay there.
func (s *Service) stepsAside(ctx context.Context, c *call, own visitKey) bool {
	if c.to == nil || c.to.file == "" && c.to.web == nil {
		return s.visits.isAside(own)
	}
	aside := c.to.file != "" || !c.env.MayBePrivate(c.to.web.Host) && !c.window.wasOpenedAt(c.to.web.Host) && !shows(ctx, c.window.Tabs, c.to.web)
	if aside {
		c.note("This is a private tab, without the owner's sign-ins.")
	}
	s.visits.setAside(own, aside)
	return aside
}

func (vs *visits) isAside(key visitKey) bool {
	vs.mu.Lock()
	defer vs.mu.Unlock()
	return vs.all[key] != nil && vs.all[key].aside.Load()
}

func (vs *visits) setAside(key visitKey, aside bool) {
	if aside != vs.isAside(key) {
		vs.find(key).aside.Store(aside)
	}
}

// shows reports whether one of a window's tabs is at an address's host already.
func shows(ctx context.Context, window *chrome.Context, address *url.URL) bool {
	if window == nil {
		return false
	}
	ctx, cancel := context.WithTimeout(ctx, answerLimit)
	defer cancel()
	return slices.ContainsFunc(window.Tabs(), func(tab *chrome.Session) bool {
		info, err := cdp.Call(ctx, window.Browser, target.GetTargetInfo, target.GetTargetInfoParams{TargetID: tab.Target.TargetID})
		if err != nil {
			return false
		}
		shown, err := url.Parse(info.TargetInfo.URL)
		return err == nil && hostPort(shown) == hostPort(address)
	})
}
