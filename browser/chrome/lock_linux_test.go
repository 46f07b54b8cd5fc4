package chrome_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/target"

	"github.com/oa/oa/browser/browsertest"
	"github.com/oa/oa/browser/chrome"
)

func TestALockCountsOnlyWhileItsOwnerLives(t *testing.T) {
	options := browsertest.Options(t)
	options.Profile = t.TempDir()
	lock := filepath.Join(options.Profile, "SingletonLock")
	relock := func(owner string) {
		if err := errors.Join(os.Remove(lock), os.Symlink(owner, lock)); err != nil {
			t.Fatal(err)
		}
	}

	first := browsertest.Launch(t, options)
	if _, err := chrome.Launch(t.Context(), options); !errors.Is(err, chrome.ErrInUse) {
		t.Fatalf("a second start gave %v", err)
	}
	pages, err := cdp.Call(t.Context(), first, target.GetTargets, target.GetTargetsParams{Filter: target.Filter{{Type: "page"}}})
	if err != nil || len(pages.TargetInfos) != 0 {
		t.Errorf("the holder has %d tabs, and %v", len(pages.TargetInfos), err)
	}
	first.Kill()
	browsertest.Launch(t, options).Kill()

	// The machine has a new name.
	relock("old-name-4242")
	browsertest.Launch(t, options).Kill()

	// The number is another program's now.
	host, _ := os.Hostname()
	relock(fmt.Sprintf("%s-%d", host, os.Getppid()))
	browsertest.Launch(t, options).Close()

	if err := os.Symlink("other-machine-4242", lock); err != nil {
		t.Fatal(err)
	}
	if _, err := chrome.Launch(t.Context(), options); !errors.Is(err, chrome.ErrInUse) {
		t.Errorf("another machine's lock gave %v", err)
	}
}

func TestAThrowAwayProfileLeavesNothing(t *testing.T) {
	options := browsertest.Options(t)
	options.Scratch = t.TempDir()
	b := browsertest.Launch(t, options)
	links, _ := filepath.Glob(filepath.Join(options.Scratch, "*", "SingletonSocket"))
	if len(links) != 1 {
		t.Fatalf("sockets: %v", links)
	}
	socket, _ := os.Readlink(links[0])
	b.Kill()
	left, _ := os.ReadDir(options.Scratch)
	if _, err := os.Stat(filepath.Dir(socket)); len(left) > 0 || err == nil {
		t.Errorf("left %v, and the socket's folder gives %v", left, err)
	}
}
