package macos

import (
	"encoding/json"
	"os"

	"github.com/gofrs/flock"
)

// held is what a gesture may have down.
type held struct {
	Buttons []button
	Keys    []keyCode
}

// A heldNote is the path of a file that says what is held. It is locked for as long as its writer lives.
// A gesture goes ahead even where it cannot be written.
type heldNote string

// write returns what to call once all is released.
func (n heldNote) write(h held) (erase func()) {
	lock := flock.New(string(n) + ".lock")
	if mine, _ := lock.TryLock(); !mine {
		return func() {}
	}
	text, _ := json.Marshal(h)
	_ = os.WriteFile(string(n), text, 0o600)
	return func() {
		_ = os.Remove(string(n))
		_ = lock.Unlock()
	}
}

// inherit calls release with what a dead writer left.
func (n heldNote) inherit(release func(held)) {
	if _, err := os.Stat(string(n)); err != nil {
		return
	}
	lock := flock.New(string(n) + ".lock")
	if mine, _ := lock.TryLock(); !mine {
		return
	}
	defer func() { _ = lock.Unlock() }()
	var left held
	if text, err := os.ReadFile(string(n)); err == nil && json.Unmarshal(text, &left) == nil {
		release(left)
	}
	_ = os.Remove(string(n))
}
