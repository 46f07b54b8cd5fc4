package browser

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"log"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/oa/oa/browser/chrome"
	"github.com/oa/oa/browser/chrome/jar"
	"github.com/oa/oa/internal/atomicfile"
	"github.com/oa/oa/internal/config"
)

// saveDelay gathers what a page changes between calls.
const saveDelay = time.Second

// A signIn is what outlasts a conversation's context.
type signIn struct {
	jar.State
	Bookmark bookmark `json:"page,omitzero"`
}

// A bookmark is the page that was open.
type bookmark struct {
	URL string `json:"url"`
	// Private is set if its host was allowed to be.
	Private bool `json:"private,omitempty"`
}

func signInFolder(home config.Home) string { return filepath.Join(home.Dir, "browser", "sign-ins") }

func signInPath(home config.Home, key string) string {
	sum := sha256.Sum256([]byte(key))
	return filepath.Join(signInFolder(home), fmt.Sprintf("%x.json", sum[:16]))
}

// pruneSignIns removes those that have not been used for keep.
func pruneSignIns(home config.Home, keep time.Duration) {
	entries, _ := os.ReadDir(signInFolder(home))
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) >= keep {
			logFailure(removeIfThere(filepath.Join(signInFolder(home), entry.Name())))
		}
	}
}

func removeIfThere(path string) error {
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// loadSignIn takes a damaged file for none: signing in again mends it, and an error would never end.
func loadSignIn(path string) signIn {
	var s signIn
	if data, err := os.ReadFile(path); err == nil && json.Unmarshal(data, &s) != nil {
		log.Printf("%s is damaged and is ignored", path)
		return signIn{}
	}
	return s
}

// A keeper saves a context's sign-in as it changes, since a crash gives no warning.
type keeper struct {
	// path is empty if nothing is to be written.
	path      string
	jar       *jar.Jar
	scheduled atomic.Bool
	// stale is set when there may be something new since the last save began.
	stale atomic.Bool
	// emptied is set when the context has lost its cookies, and is to be replaced.
	emptied atomic.Bool

	mu      sync.Mutex
	now     signIn
	written []byte
	stopped bool
}

func keep(path string, tabs *chrome.Context, restored signIn) *keeper {
	k := &keeper{path: path, now: restored}
	k.mu.Lock()
	defer k.mu.Unlock()
	k.jar = jar.Follow(tabs, restored.State, k.saveSoon)
	return k
}

func (k *keeper) saveSoon() {
	k.stale.Store(true)
	if !k.scheduled.Swap(true) {
		time.AfterFunc(saveDelay, func() {
			k.scheduled.Store(false)
			logFailure(k.save())
		})
	}
}

func (k *keeper) mark(page bookmark) (moved bool) {
	k.mu.Lock()
	defer k.mu.Unlock()
	moved, k.now.Bookmark = k.now.Bookmark != page, page
	return moved
}

func (k *keeper) save() error {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.stopped {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), answerLimit/4)
	defer cancel()
	k.stale.Store(false)
	// Of a browser that has gone, the last reading stands.
	state, err := k.jar.Read(ctx)
	if err == nil {
		k.now.State = state
	} else if errors.Is(err, jar.ErrEmptied) {
		k.emptied.Store(true)
	}
	k.written, err = writeSignIn(k.path, k.now, k.written)
	return err
}

// writeSignIn returns what the file holds afterwards, and leaves alone one that held that before.
func writeSignIn(path string, s signIn, before []byte) ([]byte, error) {
	data, err := json.Marshal(s)
	switch {
	case err != nil, path == "", bytes.Equal(data, before):
	case string(data) == "{}":
		err = removeIfThere(path)
	default:
		if err = os.MkdirAll(filepath.Dir(path), 0o700); err == nil {
			err = atomicfile.Write(path, data, 0o600)
		}
	}
	if err != nil {
		return before, fmt.Errorf("the browser's sign-ins could not be saved: %w", err)
	}
	return data, nil
}

// stop saves for the last time, and starts the file's time of keeping.
func (k *keeper) stop() signIn {
	logFailure(k.save())
	k.mu.Lock()
	defer k.mu.Unlock()
	k.stopped = true
	_ = os.Chtimes(k.path, time.Time{}, time.Now())
	return k.now
}

func logFailure(err error) {
	if err != nil {
		log.Print(err)
	}
}
