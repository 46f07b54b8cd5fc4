package hands

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/oa/oa/desktop/scene"
	"github.com/oa/oa/desktop/screen"
)

// A Memory is what one conversation was last shown, to which its numbers and positions refer.
type Memory struct {
	mu       sync.Mutex
	numbered []*scene.Item
	mapping  screen.Mapping
	pictured *scene.Scene
	focus    string
	lastAct  time.Time
}

// Outlined keeps the items of an outline, in the order of their numbers.
func (m *Memory) Outlined(s *scene.Scene, numbered []*scene.Item) {
	m.SawFocus(s)
	m.mu.Lock()
	defer m.mu.Unlock()
	m.numbered = numbered
}

// Pictured keeps the mapping of a screenshot.
func (m *Memory) Pictured(s *scene.Scene, mapping screen.Mapping) {
	m.SawFocus(s)
	m.mu.Lock()
	defer m.mu.Unlock()
	m.pictured, m.mapping = s, mapping
}

// ForgetFocus is for when the owner has had the desktop, and knows where the focus is.
func (m *Memory) ForgetFocus() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.focus = ""
}

// SawFocus notes the focused window, and returns the ID of the one that was noted before.
func (m *Memory) SawFocus(s *scene.Scene) (before string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	before, m.focus = m.focus, ""
	if w := s.Focused(); w != nil {
		m.focus = w.ID
	}
	return before
}

// byNumber finds an outline's item again, wherever its window has gone.
func (m *Memory) byNumber(ctx context.Context, s *scene.Scene, n int) (scene.Target, error) {
	m.mu.Lock()
	numbered := m.numbered
	m.mu.Unlock()
	if n < 1 || n > len(numbered) {
		return scene.Target{}, fmt.Errorf("there is no #%d; the numbers are those of the last desktop_describe", n)
	}
	old := numbered[n-1]
	if w := s.Window(old.In.ID); w != nil && w.Showing() {
		if s.Walk(ctx, w); old.Via == scene.OCR {
			if err := s.Read(ctx, w); err != nil {
				return scene.Target{}, err
			}
		}
		for _, item := range scene.Items(w) {
			// A list reuses its nodes for other rows.
			if item.Same(old) && (item.Name == old.Name || item.Editable()) {
				return s.TargetOf(ctx, item)
			}
		}
	}
	return scene.Target{}, fmt.Errorf("#%d, %s, is no longer on the screen; call desktop_describe again", n, old.Label())
}

// byPosition maps a point of the last screenshot, unless what it showed there has moved.
func (m *Memory) byPosition(ctx context.Context, s *scene.Scene, pixel screen.Point) (scene.Target, error) {
	m.mu.Lock()
	then, mapping := m.pictured, m.mapping
	m.mu.Unlock()
	if then == nil {
		return scene.Target{}, errors.New("a position is a pixel of the last screenshot, and none was taken; call screenshot first, or name the target")
	}
	at, err := mapping.Locate(pixel)
	if err != nil {
		return scene.Target{}, err
	}
	was, is := then.At(at), s.At(at)
	switch {
	case !slices.Equal(then.Layout, s.Layout):
		return scene.Target{}, errors.New("the monitors have changed since the last screenshot; take a new one")
	case (was == nil) != (is == nil), was != nil && (was.ID != is.ID || was.Frame != is.Frame):
		return scene.Target{}, errors.New("the windows at that position have changed since the last screenshot; take a new one")
	}
	return s.Under(ctx, at, scene.Position)
}

func (m *Memory) hasOutline() bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.numbered != nil
}

func (m *Memory) acted() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.lastAct = time.Now()
}

func (m *Memory) sinceAct() time.Duration {
	m.mu.Lock()
	defer m.mu.Unlock()
	return time.Since(m.lastAct)
}
