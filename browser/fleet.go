package browser

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"

	"github.com/oa/oa/browser/chrome"
	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/install"
	"github.com/oa/oa/internal/netenv"
	"github.com/oa/oa/internal/trusted"
)

// answerLimit is how long Chrome may take over what needs no page.
const answerLimit = 10 * time.Second

// proxiedOnly leaves Chrome no way out but its contexts' proxies: no DNS, no UDP, and so no requests of its own.
var proxiedOnly = []string{
	"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--disable-quic",
	"--webrtc-ip-handling-policy=disable_non_proxied_udp", "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
}

// A fleet holds the running browsers: one, unless callers differ in how it is to be started.
type fleet struct {
	changed func()

	// turn is held to start or stop one, so that two never meet in a profile.
	turn sync.Mutex
	mu   sync.Mutex
	all  map[string]*instance
}

// An instance runs while it has users.
type instance struct {
	*chrome.Browser
	key   string
	users int
}

// acquire returns a running browser, and the function that gives it back.
func (f *fleet) acquire(ctx context.Context, o chrome.Options) (*chrome.Browser, func(), error) {
	f.turn.Lock()
	defer f.turn.Unlock()
	key := launchKey(o)
	f.mu.Lock()
	in := f.all[key]
	f.mu.Unlock()
	if in != nil && !answers(in.Browser) {
		in.Kill()
		in = nil
	}
	if in == nil {
		b, err := chrome.Launch(ctx, o)
		if err != nil {
			return nil, nil, err
		}
		in = &instance{Browser: b, key: key}
		f.mu.Lock()
		f.all[key] = in
		f.mu.Unlock()
		f.changed()
	}
	in.users++
	return in.Browser, sync.OnceFunc(func() { f.release(in) }), nil
}

func (f *fleet) release(in *instance) {
	f.turn.Lock()
	defer f.turn.Unlock()
	if in.users--; in.users > 0 {
		return
	}
	in.Close()
	f.mu.Lock()
	if f.all[in.key] == in {
		delete(f.all, in.key)
	}
	f.mu.Unlock()
	f.changed()
}

func (f *fleet) close() {
	for _, b := range f.running() {
		b.Close()
	}
}

func (f *fleet) running() (browsers []*chrome.Browser) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, in := range f.all {
		if in.Err() == nil {
			browsers = append(browsers, in.Browser)
		}
	}
	return browsers
}

func answers(b *chrome.Browser) bool {
	ctx, cancel := context.WithTimeout(context.Background(), answerLimit)
	defer cancel()
	_, err := cdp.Call(ctx, b, browser.GetVersion, cdp.Empty{})
	return err == nil
}

func dispose(c *chrome.Context) {
	ctx, cancel := context.WithTimeout(context.Background(), answerLimit)
	defer cancel()
	_ = c.Close(ctx) // A browser that does not answer is ended by its next user, or its last.
}

// launchKey is equal for options that one browser can serve.
func launchKey(o chrome.Options) string {
	if o.Profile != "" {
		return o.Profile
	}
	parts := []string{o.Path, fmt.Sprint(o.Visible)}
	for _, entry := range o.Environ {
		if name, _, _ := strings.Cut(entry, "="); netenv.Relevant(name) || o.Visible && strings.HasSuffix(name, "DISPLAY") {
			parts = append(parts, entry)
		}
	}
	slices.Sort(parts)
	return strings.Join(parts, "\x00")
}

func installer(c *feature.Caller) install.Installer {
	return install.Installer{Cache: c.Home.Cache, Getenv: func(name string) string {
		if name == "PATH" {
			return trusted.Path(c)
		}
		return c.Getenv(name)
	}}
}

// Locate returns the browser's program, or a *feature.NeedsSetup.
func Locate(ctx context.Context, c *feature.Caller) (string, error) {
	named := config.ExpandHome(program.Get(c.Settings), config.UserHome(c.Getenv))
	wanted := chrome.Program()
	if filepath.IsAbs(named) {
		if _, err := exec.LookPath(named); err != nil {
			return "", fmt.Errorf("%s is %s, which cannot be run; correct it with `oa config set %[1]s PATH`", program.Name(), named)
		}
		return named, nil
	} else if named != "" {
		wanted.Commands = []string{named}
	}
	path, err := installer(c).Find(ctx, wanted)
	switch {
	case err != nil && named != "":
		return "", fmt.Errorf("%s is %s, which is not on PATH; correct it with `oa config set %[1]s PATH`", program.Name(), named)
	case err != nil:
		return "", &feature.NeedsSetup{Feature: featureName, Cause: errors.New("no Chrome or Chromium is installed")}
	}
	return path, nil
}

// launchOptions are those of a browser with a throw-away profile, unless one is given.
func launchOptions(ctx context.Context, c *feature.Caller, visible bool, ownProfile string) (chrome.Options, error) {
	path, err := Locate(ctx, c)
	o := chrome.Options{
		Path: path, Visible: visible && hasDisplay(c), Profile: ownProfile, Scratch: scratchFor(c, path),
		Environ: slices.Concat(c.Environ, []string{"PATH=" + trusted.Path(c)}),
	}
	if ownProfile == "" {
		// The guard talks to the owner's proxy. Chrome would use it for its own requests.
		o.Environ = slices.DeleteFunc(o.Environ, func(entry string) bool {
			name, _, _ := strings.Cut(entry, "=")
			return strings.HasSuffix(strings.ToUpper(name), "_PROXY")
		})
		o.Flags = append(slices.Clip(proxiedOnly), "--proxy-server=http://nowhere.invalid")
	}
	return o, err
}

func hasDisplay(c *feature.Caller) bool {
	return runtime.GOOS == "darwin" || runtime.GOOS == "windows" || c.Getenv("DISPLAY") != "" || c.Getenv("WAYLAND_DISPLAY") != ""
}

func scratchIn(home config.Home) string { return filepath.Join(home.Dir, "browser", "scratch") }

// scratchFor allows for Ubuntu's Chromium, a snap, which may open no hidden folder.
func scratchFor(c *feature.Caller, path string) string {
	if _, err := os.Stat("/snap/bin/chromium"); err == nil && (path == "/snap/bin/chromium" || path == "/usr/bin/chromium-browser") {
		return filepath.Join(config.UserHome(c.Getenv), "snap", "chromium", "common", "oa")
	}
	return scratchIn(c.Home)
}
