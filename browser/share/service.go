package share

import (
	"context"
	"errors"
	"fmt"
	"log"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/oa/oa/browser"
	"github.com/oa/oa/browser/chrome"
	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/project"
	"github.com/oa/oa/internal/trusted"
)

// A Service holds the windows. Its zero value is ready for Feature.
type Service struct {
	host feature.Host

	mu        sync.Mutex
	checkouts map[string]*checkout
}

// A checkout is the place of one window, with a Chrome of its own: a crash or a Quit there leaves the others alone.
type checkout struct {
	// turn is held to replace the window.
	turn   sync.Mutex
	window atomic.Pointer[window]
}

// Feature describes the shared window. Chrome is set up and checked with the rest of the browser.
func (s *Service) Feature() feature.Feature {
	return feature.Feature{
		Name:     "window",
		Settings: []config.Setting{identities, commandTimeout, notifier},
		Commands: []feature.Command{s.slashCommand()},
		Start: func(host feature.Host) (feature.Parts, error) {
			s.host, s.checkouts = host, map[string]*checkout{}
			chrome.Sweep(s.scratch())
			return feature.Parts{Status: s.health, Busy: func() bool { return len(s.windows()) > 0 }, Close: s.closeAll}, nil
		},
	}
}

func (s *Service) scratch() string { return filepath.Join(s.host.Home.Dir, "windows") }

func (s *Service) checkoutAt(root string) *checkout {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.checkouts[root] == nil {
		s.checkouts[root] = new(checkout)
	}
	return s.checkouts[root]
}

// windows returns them by the roots of their checkouts.
func (s *Service) windows() map[string]*window {
	s.mu.Lock()
	defer s.mu.Unlock()
	all := map[string]*window{}
	for root, at := range s.checkouts {
		if w := at.window.Load(); w != nil {
			all[root] = w
		}
	}
	return all
}

// Lend is a browser.SharedWindow.
func (s *Service) Lend(root string) browser.Window {
	if w := s.windows()[root]; w.isOpen() {
		return browser.Window{Tabs: w.context, Identity: w.signIn.Name, Hosts: w.vouched()}
	}
	return browser.Window{}
}

// A Request says how a window is to be. With no Identity, one that is open keeps its own, and its screen unless another is named.
type Request struct {
	Identity string `json:"identity,omitempty"`
	Device   string `json:"device,omitempty"`
	Viewport string `json:"viewport,omitempty"`
	// URL may be a path below the identity's start URL.
	URL string `json:"url,omitempty"`
	// Refresh runs the prepare command however good the saved sign-in looks.
	Refresh bool `json:"refresh,omitempty"`
}

// Opened is what Open did.
type Opened struct {
	Window Window `json:"window"`
	// Reused is set when the checkout had a window already, and Prepared when the prepare command ran.
	Reused   bool     `json:"reused"`
	Prepared bool     `json:"prepared"`
	Warnings []string `json:"warnings,omitempty"`
}

// A wish is a Request that has been checked.
type wish struct {
	signIn signIn
	screen screen
	// address is the page that was named, or "".
	address string
}

func wishOf(c *feature.Caller, r Request, open *window) (wish wish, err error) {
	if wish.screen, err = findScreen(r.Device, r.Viewport); err != nil {
		return wish, err
	}
	var id Identity
	if r.Identity != "" || !open.isOpen() {
		id, err = findIdentity(c, r.Identity)
	} else {
		if r.Device+r.Viewport == "" {
			wish.screen = *open.screen.Load()
		}
		if open.signIn.Name != "" {
			id, err = findIdentity(c, open.signIn.Name)
		}
	}
	if err != nil {
		return wish, err
	}
	if wish.signIn, err = signInOf(c, id); err != nil || r.URL == "" {
		return wish, err
	}
	address, err := resolve(wish.signIn.start, r.URL)
	if err != nil {
		return wish, feature.Usagef("%v", err)
	}
	wish.address = address.String()
	return wish, nil
}

// Open gives the caller's checkout its window, or changes the one that it has. If it fails, that one is left as it was.
func (s *Service) Open(ctx context.Context, c *feature.Caller, r Request) (opened Opened, err error) {
	if known, err := project.NewTrust(c.Home).Trusted(c.Project.Root); err != nil || !known {
		return opened, errors.Join(err, ErrUntrusted)
	}
	at := s.checkoutAt(c.Project.Root)
	before := at.window.Load()
	wish, err := wishOf(c, r, before)
	if err != nil {
		return opened, err
	}
	if before.isOpen() {
		before.endIfHung()
	}
	// A window that cannot open is no reason to have run the project's command.
	if before.isOpen() {
		_ = before.save() // Its close, or the status, reports a failure.
	} else if _, err := s.options(ctx, c); err != nil {
		return opened, err
	}
	if opened.Prepared, err = wish.signIn.ready(ctx, c, s.host.Children, r.Refresh); err != nil {
		return opened, err
	}

	at.turn.Lock()
	defer at.turn.Unlock()
	w := at.window.Load()
	if opened.Reused = w.isOpen(); !opened.Reused {
		logFailure(s.shut(at))
	}
	if !opened.Reused || w.signIn.Name != wish.signIn.Name || w.keeper != nil && w.keeper.superseded() {
		if w, opened.Warnings, err = s.replace(ctx, c, at, wish.signIn); err != nil {
			return opened, err
		}
		if wish.address == "" && wish.signIn.start != nil {
			wish.address = wish.signIn.start.String()
		}
	}
	if wish.signIn.start != nil {
		w.vouch(wish.signIn.start.String())
	}
	w.vouch(wish.address)
	warnings, err := w.show(ctx, wish.screen, wish.address)
	opened.Window, opened.Warnings = w.describe(ctx), append(opened.Warnings, warnings...)
	return opened, err
}

// ErrUntrusted refuses a window to a project whose settings may not be read yet.
var ErrUntrusted = errors.New("this project is not trusted yet, so its identities are not read; run `oa trust`")

func (s *Service) options(ctx context.Context, c *feature.Caller) (chrome.Options, error) {
	if runtime.GOOS != "darwin" && runtime.GOOS != "windows" && c.Getenv("DISPLAY") == "" && c.Getenv("WAYLAND_DISPLAY") == "" {
		return chrome.Options{}, errors.New("there is no display to open a window on: neither DISPLAY nor WAYLAND_DISPLAY is set; run this on the desktop, or use --phone")
	}
	path, err := browser.Locate(ctx, c)
	scratch := s.scratch()
	if _, missing := os.Stat("/snap/bin/chromium"); missing == nil && (path == "/snap/bin/chromium" || path == "/usr/bin/chromium-browser") {
		// Ubuntu's Chromium is a snap, which may open no hidden folder.
		scratch = filepath.Join(config.UserHome(c.Getenv), "snap", "chromium", "common", "oa")
	}
	return chrome.Options{
		Path: path, Children: s.host.Children, Environ: slices.Concat(c.Environ, []string{"PATH=" + trusted.Path(c)}),
		Visible: true, Scratch: scratch, Width: plainWidth, Height: plainHeight,
	}, err
}

// replace opens a window in the place of the checkout's present one, which goes only once the new one stands.
func (s *Service) replace(ctx context.Context, c *feature.Caller, at *checkout, as signIn) (*window, []string, error) {
	old := at.window.Load()
	var b *chrome.Browser
	if old != nil {
		b = old.context.Browser
	} else {
		options, err := s.options(ctx, c)
		if err == nil {
			b, err = chrome.Launch(ctx, options)
		}
		if err != nil {
			return nil, nil, err
		}
	}
	w, warnings, err := openWindow(ctx, b, as, old)
	if err != nil {
		if old == nil {
			b.Kill()
		}
		return nil, nil, err
	}
	at.window.Store(w)
	go s.shutWhenEmpty(at, w)
	if old != nil {
		if err := old.close(); err != nil && !errors.Is(err, errSuperseded) {
			warnings = append(warnings, err.Error())
		}
	}
	return w, warnings, nil
}

func (s *Service) shutWhenEmpty(at *checkout, w *window) {
	for w.isOpen() {
		select {
		case <-w.over.Done():
			return
		case <-w.emptied:
		}
	}
	at.turn.Lock()
	defer at.turn.Unlock()
	if at.window.Load() == w {
		logFailure(s.shut(at))
	}
}

// shut ends a checkout's window, if it has one, and its Chrome. The caller holds the turn.
func (s *Service) shut(at *checkout) error {
	w := at.window.Load()
	if w == nil {
		return nil
	}
	err := w.close()
	w.context.Browser.Close()
	at.window.Store(nil)
	s.host.Changed()
	if errors.Is(err, errSuperseded) {
		return nil
	}
	return err
}

// Close ends a checkout's window and reports whether there was one. An error is about saving its sign-in.
func (s *Service) Close(root string) (bool, error) {
	at := s.checkoutAt(root)
	at.turn.Lock()
	defer at.turn.Unlock()
	w := at.window.Load()
	wasOpen := w.isOpen()
	if wasOpen {
		w.endIfHung()
	}
	return wasOpen, s.shut(at)
}

func (s *Service) closeAll() {
	var closing sync.WaitGroup
	for root := range s.windows() {
		closing.Go(func() {
			_, err := s.Close(root)
			logFailure(err)
		})
	}
	closing.Wait()
}

func logFailure(err error) {
	if err != nil {
		log.Print(err)
	}
}

func (s *Service) health() feature.Status {
	windows := s.windows()
	status := feature.Status{Healthy: true, State: "closed"}
	var details []string
	for _, root := range slices.Sorted(maps.Keys(windows)) {
		status.State, details = "open", append(details, root)
		if err := windows[root].trouble(); err != nil {
			status.Healthy, details[len(details)-1] = false, fmt.Sprintf("%s: %v", root, err)
		}
	}
	status.Detail = strings.Join(details, "; ")
	return status
}
