package tui

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/oa/oa/internal/atomicfile"
	"github.com/oa/oa/internal/tui/editor"
)

const (
	maxEntries    = 1000
	maxEntryBytes = 64 << 10
)

// An inputHistory is what was typed in this project. Its file has one JSON string a line,
// and is only appended to, so that several terminals can share it.
type inputHistory struct {
	file      string
	secretsIn func(string) [][2]int
	entries   []entry
	// back counts the steps from the unsent draft, which is kept meanwhile.
	back   int
	unsent editor.Draft

	// mu guards unsaved, and writing keeps the saves in order.
	mu, writing sync.Mutex
	unsaved     []byte
}

// An entry of this run still has its draft, with the chips.
type entry struct {
	text  string
	draft editor.Draft
}

func (e entry) recall() editor.Draft {
	if e.draft != nil {
		return e.draft
	}
	return draftOf(e.text)
}

// load blocks. A file that cannot be read is left as it is.
func (h *inputHistory) load() {
	data, _ := os.ReadFile(h.file)
	lines := slices.Collect(bytes.Lines(data))
	kept := lines[max(len(lines)-maxEntries, 0):]
	seen := map[string]bool{"": true}
	for _, line := range slices.Backward(kept) {
		var text string
		if json.Unmarshal(line, &text) == nil && !seen[text] {
			seen[text], h.entries = true, append(h.entries, entry{text: text})
		}
	}
	slices.Reverse(h.entries)
	if len(lines) > 2*maxEntries {
		// If this fails the file is only longer than it need be.
		_ = atomicfile.Write(h.file, bytes.Join(kept, nil), 0o600)
	}
}

// add does no I/O. It leaves out what holds a secret.
func (h *inputHistory) add(d editor.Draft) {
	h.rewind()
	text := strings.TrimSpace(d.Text())
	if text == "" || len(h.secretsIn(text)) > 0 {
		return
	}
	h.entries = append(slices.DeleteFunc(h.entries, func(e entry) bool { return e.text == text }), entry{text, d})
	if len(text) <= maxEntryBytes {
		line, _ := json.Marshal(text)
		h.mu.Lock()
		h.unsaved = append(append(h.unsaved, line...), '\n')
		h.mu.Unlock()
	}
}

// hold keeps a draft for this run alone, even if it holds a secret.
func (h *inputHistory) hold(d editor.Draft) {
	if text := strings.TrimSpace(d.Text()); text != "" && !slices.ContainsFunc(h.entries, func(e entry) bool { return e.text == text }) {
		h.entries = append(h.entries, entry{text, d})
	}
}

func (h *inputHistory) rewind() { h.back, h.unsent = 0, nil }

// move goes to an older entry with -1 and a newer one with 1, and from the newest back to the draft.
func (h *inputHistory) move(by int, current editor.Draft) (editor.Draft, bool) {
	to := h.back - by
	if to < 0 || to > len(h.entries) {
		return nil, false
	}
	if h.back == 0 {
		h.unsent = current
	}
	if h.back = to; to == 0 {
		return h.unsent, true
	}
	return h.entries[len(h.entries)-to].recall(), true
}

// save blocks. What it fails to write is tried again by the next.
func (h *inputHistory) save() error {
	h.writing.Lock()
	defer h.writing.Unlock()
	h.mu.Lock()
	lines := h.unsaved
	h.mu.Unlock()
	if len(lines) == 0 {
		return nil
	}
	if err := appendTo(h.file, lines); err != nil {
		return fmt.Errorf("keep the history of what you typed: %w", err)
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.unsaved = h.unsaved[len(lines):]
	return nil
}

func appendTo(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	return errors.Join(err, file.Close())
}
