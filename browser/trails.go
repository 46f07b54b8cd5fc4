package browser

import (
	"cmp"
	"net"
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/target"

	"github.com/oa/oa/browser/chrome"
	"github.com/oa/oa/internal/netenv"
)

// trails decides which private addresses a context may reach. The proxy cannot tell which page a request is from,
// so it goes by how the tabs came to be where they are. A tab is at home while it has seen only private hosts since
// one that a call was allowed to name. Its own hosts can be reached, and while every tab is at home any other too,
// as an application in development needs for its API. One public page on the way ends that, and once any
// has been shown, the others are only those on the same machine and those that calls have named.
type trails struct {
	inside func(*url.URL) bool

	mu   sync.Mutex
	tabs map[target.ID]*trail
	// named holds the hosts that calls have named, and whether each may be private.
	named map[string]bool
	// steering is set from when a call sends a tab somewhere until it sets off, and heading is the host if the call names it.
	steering bool
	heading  string
	// strayed is set once a tab has shown a public page. That page's workers and last requests can outlive it.
	strayed bool
	// withheld has, by host, the addresses that a local file's page set out for in vain. They stay in the tab's history.
	withheld map[string][]string
}

type trail struct {
	// shown is the way to the page that the tab shows, and ahead the way that it is taking to the next, or nil.
	shown way
	ahead *way
}

// A way is the hosts that a tab has passed through. It is rooted if the first may be private.
type way struct {
	rooted bool
	// steered is set while the tab is following a call, and not its page.
	steered bool
	// local is set for a local file's page and for all that it leads to short of a site's answer: a blank page, a blob, an error.
	local bool
	hosts []string
	// back is set if the tab left home for a sign-in.
	back *callback
}

func (t *trail) now() way {
	if t.ahead != nil {
		return *t.ahead
	}
	return t.shown
}

func newTrails() *trails {
	return &trails{tabs: map[target.ID]*trail{}, named: map[string]bool{}, withheld: map[string][]string{}}
}

// hostPort spells an address's host as a Guard does.
func hostPort(address *url.URL) string {
	port := cmp.Or(address.Port(), map[string]string{"http": "80", "https": "443"}[address.Scheme])
	return net.JoinHostPort(strings.TrimSuffix(strings.ToLower(address.Hostname()), "."), port)
}

// steer says that a call is sending a tab to an address, or with nil to one in its history, until done.
func (t *trails) steer(to *url.URL, mayBePrivate bool) (done func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.steering = true; to != nil {
		t.heading = hostPort(to)
		t.named[t.heading] = mayBePrivate
	}
	return func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.steering, t.heading = false, ""
	}
}

func (t *trails) follow(tab *chrome.Session) {
	id, own := tab.Target.TargetID, new(trail)
	locked := func(do func()) {
		t.mu.Lock()
		defer t.mu.Unlock()
		do()
	}
	locked(func() {
		if opener := t.tabs[tab.Target.OpenerID]; opener != nil {
			own.shown = opener.shown
		}
		t.tabs[id] = own
	})
	chrome.On(tab, network.RequestWillBeSent, func(e network.EventRequestWillBeSent) {
		if e.Type == network.ResourceTypeDocument && e.FrameID == cdp.FrameID(id) && e.Request != nil {
			locked(func() { t.step(own, e.Request.URL, e.RedirectResponse != nil) })
		}
	})
	chrome.On(tab, page.FrameNavigated, func(e page.EventFrameNavigated) {
		if e.Frame.ParentID == "" {
			locked(func() {
				// A pop-up's first request can be on its way before its events are on.
				if address, err := url.Parse(e.Frame.URL); own.ahead == nil && err == nil && strings.HasPrefix(address.Scheme, "http") {
					t.step(own, e.Frame.URL, false)
				}
				local := t.staysLocal(own.now(), e.Frame)
				own.shown, own.ahead = own.now().arrivedAt(e.Frame.URL), nil
				own.shown.local = local
				if end := own.shown.end(); end != "" && end != fileHost+":80" && e.Frame.UnreachableURL == "" && !t.inside(&url.URL{Host: end}) {
					t.strayed = true
				}
			})
		}
	})
	// A download, or a navigation that was called off, leaves the page where it was.
	chrome.On(tab, page.FrameStoppedLoading, func(e page.EventFrameStoppedLoading) {
		if e.FrameID == cdp.FrameID(id) {
			locked(func() { own.ahead = nil })
		}
	})
	chrome.Send(tab, network.Enable, network.EnableParams{MaxTotalBufferSize: new(int64(0)), MaxResourceBufferSize: new(int64(0)), MaxPostDataSize: new(int64(1))})
	chrome.Send(tab, page.Enable, page.EnableParams{})
	go func() {
		<-tab.Done()
		locked(func() { delete(t.tabs, id) })
	}()
}

// staysLocal says whether the page at the end of a way is a local file's doing.
func (t *trails) staysLocal(w way, frame *cdp.Frame) bool {
	failed, _, _ := strings.Cut(frame.UnreachableURL, "#")
	if address, err := url.Parse(failed); err == nil && w.local && isSite(failed) && !slices.Contains(t.withheld[hostPort(address)], failed) {
		t.withheld[hostPort(address)] = append(t.withheld[hostPort(address)], failed)
	}
	return !isSite(frame.URL) && (w.local || asFiles(frame.URL) != frame.URL)
}

func (t *trails) step(own *trail, to string, redirected bool) {
	address, err := url.Parse(to)
	if err != nil {
		address = &url.URL{Host: "unknown"}
	}
	host := hostPort(address)
	next := own.now()
	next.steered = next.steered && redirected
	if t.heading != host && slices.Contains(t.withheld[host], to) {
		// Going back to it, or reloading it, would send what the file's page could not.
		next.local, next.steered = true, false
	} else if rooted, named := t.named[host]; named && t.steering && !redirected && (t.heading == "" || t.heading == host) {
		next, t.steering, t.heading = way{rooted: rooted, steered: true}, false, ""
	}
	if t.atHome(next, "") {
		next.back = callbackIn(address, next.hosts)
	}
	// Of a way that leads nowhere private only the end matters, so it need not grow.
	if !next.rooted {
		next.hosts = nil
	}
	next.hosts = append(slices.DeleteFunc(slices.Clone(next.hosts), func(h string) bool { return h == host }), host)
	own.ahead = &next
}

// mayBePrivate is a netenv.Reach.
func (t *trails) mayBePrivate(host string) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	allowed, named := t.named[host]
	if named && !allowed {
		return false
	}
	home, abroad := false, false
	for _, tab := range t.tabs {
		switch way := tab.now(); {
		case len(way.hosts) == 0:
		case !t.atHome(way, host):
			abroad = true
		case slices.Contains(way.hosts, host):
			return true
		default:
			home = home || allowed || !t.strayed || slices.ContainsFunc(way.hosts, func(own string) bool { return sameMachine(own, host) })
		}
	}
	// Chrome may connect before it tells of the request.
	return host == t.heading || home && !abroad
}

func sameMachine(a, b string) bool {
	a, b = (&url.URL{Host: a}).Hostname(), (&url.URL{Host: b}).Hostname()
	return a == b || netenv.Loopback(a) && netenv.Loopback(b)
}

// atHome leaves out the host that is being judged, which may not have been reached yet.
func (t *trails) atHome(w way, except string) bool {
	return w.rooted && !slices.ContainsFunc(w.hosts, func(host string) bool { return host != except && !t.inside(&url.URL{Host: host}) })
}

// fileMayAsk reports whether a request for a host may be the doing of a local file's page.
func (t *trails) fileMayAsk(host string) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.steering && t.heading == "" && len(t.withheld[host]) > 0 {
		// It is not known yet which page of its history the tab is going to.
		return true
	}
	if _, named := t.named[host]; named && t.steering {
		return false
	}
	for _, tab := range t.tabs {
		if tab.now().local || tab.shown.local && !tab.now().steered {
			return true
		}
	}
	return false
}

func (w way) end() string {
	if len(w.hosts) == 0 {
		return ""
	}
	return w.hosts[len(w.hosts)-1]
}
