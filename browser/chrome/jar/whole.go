package jar

import (
	"context"
	_ "embed"
	"errors"
	"maps"
	"math"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"

	"github.com/oa/oa/browser/chrome"
)

//go:embed cookies.js
var cookiesScript string

const cookiesBinding = "oaCookies"

// A Whole is a Jar for a context that a person uses, which cannot be swapped for a new one, and whose saved
// state others read too. It has no bounds, shows no tab of its own, and puts lost cookies back in place.
type Whole struct {
	changed func()
	stage   *backstage
	// cookies are those of the last Read.
	cookies []*network.CookieParam
	jar     *Jar

	mu sync.Mutex
	// places has the origin that each tab is on, and left those that tabs have gone from.
	places map[*chrome.Session]string
	left   map[string]bool
}

// Refusals are the parts of a State that Chrome would not take.
type Refusals struct {
	Cookies []string
	// Origins has the reason for each.
	Origins map[string]error
}

// FollowWhole restores s into a new context, and follows that. It calls changed, which must not block, when there may be
// something new to Read. A Whole's methods are for one goroutine at a time.
func FollowWhole(ctx context.Context, c *chrome.Context, s State, changed func()) (_ *Whole, refused Refusals, err error) {
	w := &Whole{changed: changed, places: map[*chrome.Session]string{}, left: map[string]bool{}}
	if err := Restore(ctx, c, State{Cookies: s.Cookies}); err != nil {
		return nil, refused, err
	}
	defer func() {
		if err != nil && w.stage != nil {
			w.Close()
		}
	}()
	if w.stage, err = openBackstage(ctx, c); err != nil {
		return nil, refused, err
	}
	refused.Origins = map[string]error{}
	origins := copyOrigins(s.Origins)
	for _, o := range origins {
		// One site's storage is no reason to go without the others'.
		if err := w.stage.fill(ctx, o); err != nil {
			refused.Origins[o.Name] = err
		}
	}
	w.jar = (&Jar{context: c, changed: changed, origins: origins, room: math.MaxInt}).start()
	// What a page stored last may arrive only after the backstage has read its origin.
	w.jar.follow(w.stage.page)
	c.Prepare(w.follow)

	taken, err := w.Read(ctx)
	if err != nil {
		return nil, refused, err
	}
	for _, given := range s.Cookies {
		live := given.Expires == 0 || float64(given.Expires) > float64(time.Now().Unix())
		if live && !slices.ContainsFunc(taken.Cookies, func(t *network.CookieParam) bool { return t.Name == given.Name }) {
			refused.Cookies = append(refused.Cookies, given.Name)
		}
	}
	return w, refused, nil
}

func (w *Whole) follow(tab *chrome.Session) {
	chrome.On(tab, page.FrameNavigated, func(e page.EventFrameNavigated) {
		if e.Frame.ParentID != "" {
			return
		}
		// With Runtime events off, a binding reaches only the pages that are there. They stay off, since
		// Chrome hands a page's past console messages only to the first who turns them on.
		for _, name := range []string{leavingBinding, cookiesBinding} {
			chrome.Send(tab, runtime.AddBinding, runtime.AddBindingParams{Name: name, ExecutionContextName: world})
		}
		w.move(tab, e.Frame.SecurityOrigin)
	})
	chrome.On(tab, runtime.BindingCalled, func(e runtime.EventBindingCalled) {
		if e.Name == cookiesBinding {
			w.changed()
		}
	})
	// A response sets its cookies before its loading finishes, which that of a stream never does.
	chrome.On(tab, cdp.Event[cdp.Empty]{Method: network.ResponseReceived.Method}, func(cdp.Empty) { w.changed() })
	chrome.On(tab, cdp.Event[cdp.Empty]{Method: network.LoadingFailed.Method}, func(cdp.Empty) { w.changed() })
	chrome.Send(tab, page.Enable, page.EnableParams{})
	chrome.Send(tab, network.Enable, network.EnableParams{MaxTotalBufferSize: new(int64(0)), MaxResourceBufferSize: new(int64(0)), MaxPostDataSize: new(int64(1))})
	chrome.Send(tab, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: cookiesScript, WorldName: world})
	go func() {
		<-tab.Done()
		w.move(tab, "")
	}()
}

func (w *Whole) move(tab *chrome.Session, to string) {
	defer w.changed()
	w.mu.Lock()
	defer w.mu.Unlock()
	if from, known := w.places[tab]; known {
		w.left[from] = true
	}
	if delete(w.places, tab); strings.HasPrefix(to, "http") {
		w.places[tab] = to
	}
}

// Doubt has the next Read ask for the storage of each open tab, whose last events may still be on their way.
func (w *Whole) Doubt() {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, origin := range w.places {
		w.left[origin] = true
	}
}

// Read returns the last that it knew along with an error.
func (w *Whole) Read(ctx context.Context) (State, error) {
	w.catchUp(ctx)
	now, err := w.jar.Read(ctx)
	if errors.Is(err, ErrEmptied) {
		// Ours replace any of the same name, which a site will have given to someone whom it took for a stranger.
		seal := &network.CookieParam{Name: "seal", Value: "1", Domain: sealDomain, Path: "/"}
		if err = Restore(ctx, w.jar.context, State{Cookies: append(slices.Clone(w.cookies), seal)}); err == nil {
			now, err = w.jar.Read(ctx)
		}
	}
	if err == nil {
		w.cookies = now.Cookies
	}
	return State{Cookies: w.cookies, Origins: w.origins()}, err
}

// catchUp reads the origins that tabs have left. Nothing tells of what a page stores as it unloads, or of a Clear-Site-Data
// on the way to another site. What it cannot read soon is left for the next time, so that the cookies need not wait.
func (w *Whole) catchUp(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, 4*time.Second)
	defer cancel()
	w.mu.Lock()
	due := w.left
	w.left = map[string]bool{}
	w.mu.Unlock()
	for origin := range due {
		before := itemsOf(w.origins(), origin)
		found, err := w.stage.read(ctx, origin)
		again := err != nil && ctx.Err() != nil
		if err == nil && !maps.Equal(found, before) {
			w.jar.edit(origin, func(items map[string]string) {
				// A reading never replaces what came after it.
				if again = !maps.Equal(items, before); !again {
					clear(items)
					maps.Copy(items, found)
				}
			})
		}
		if again {
			w.mu.Lock()
			w.left[origin] = true
			w.mu.Unlock()
			w.changed()
		}
	}
}

func (w *Whole) origins() []Origin {
	w.jar.mu.Lock()
	defer w.jar.mu.Unlock()
	return copyOrigins(w.jar.origins)
}

// Close must come before that of the context: Chrome leaves a hidden page behind, and may crash on it.
func (w *Whole) Close() {
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	_ = w.stage.page.Close(ctx) // It ends with Chrome at the latest.
}

func itemsOf(origins []Origin, name string) map[string]string {
	if i := slices.IndexFunc(origins, func(o Origin) bool { return o.Name == name }); i >= 0 {
		return origins[i].Items
	}
	return nil
}

// copyOrigins leaves out the empty ones.
func copyOrigins(origins []Origin) (copies []Origin) {
	for _, o := range origins {
		if len(o.Items) > 0 {
			copies = append(copies, Origin{o.Name, maps.Clone(o.Items)})
		}
	}
	return copies
}
