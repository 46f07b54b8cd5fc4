// Package browsertest starts a real headless Chromium for tests, and skips them where there is none.
// The package under test needs: func TestMain(m *testing.M) { browsertest.Main(m) }
package browsertest

import (
	"context"
	"os"
	"sync"
	"testing"
	"time"

	"github.com/oa/oa/browser/chrome"
	"github.com/oa/oa/internal/install"
	"github.com/oa/oa/internal/proc"
)

var shared struct {
	sync.Mutex
	browser *chrome.Browser
}

// Main runs the tests, and then stops the browser that they shared.
func Main(m *testing.M) {
	proc.Main()
	m.Run()
	if shared.browser != nil {
		shared.browser.Kill()
	}
}

// Path returns the browser's program.
func Path(t testing.TB) string {
	t.Helper()
	path, err := install.Installer{Cache: t.TempDir(), Getenv: os.Getenv}.Find(t.Context(), chrome.Program())
	if err != nil {
		t.Skip("needs Chrome or Chromium:", err)
	}
	return path
}

// Options returns those of a headless browser with a throw-away profile.
func Options(t testing.TB) chrome.Options {
	t.Helper()
	children, err := proc.Open("")
	if err != nil {
		t.Fatal(err)
	}
	return chrome.Options{Path: Path(t), Children: children, Environ: []string{"PATH=" + os.Getenv("PATH"), "HOME=" + os.Getenv("HOME"), "LANG=C.UTF-8"}}
}

// Launch starts a browser for this test alone, which may crash it.
func Launch(t testing.TB, options chrome.Options) *chrome.Browser {
	t.Helper()
	b, err := chrome.Launch(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(b.Kill)
	return b
}

// Browser returns the one that the package's tests share.
func Browser(t testing.TB) *chrome.Browser {
	t.Helper()
	shared.Lock()
	defer shared.Unlock()
	if shared.browser == nil || shared.browser.Err() != nil {
		b, err := chrome.Launch(t.Context(), Options(t))
		if err != nil {
			t.Fatal(err)
		}
		shared.browser = b
	}
	return shared.browser
}

// Context returns a new context of the shared browser, which is closed with the test.
func Context(t testing.TB) *chrome.Context {
	t.Helper()
	c, err := Browser(t).NewContext(t.Context(), chrome.ContextOptions{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
		defer cancel()
		_ = c.Close(ctx)
	})
	return c
}
