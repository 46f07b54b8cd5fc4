package macro

import (
	"context"
	"slices"
	"strings"

	"github.com/oa/oa/desktop/atspi"
	"github.com/oa/oa/desktop/scene"
	"github.com/oa/oa/desktop/screen"
	"github.com/oa/oa/internal/aim"
)

// A typing is text that the owner is writing.
type typing struct {
	text   []rune
	scene  *scene.Scene
	window *scene.Window
	// field is nil where it cannot be told which has the caret.
	field *scene.Item
	// doubtful is set when it then may be a password field.
	doubtful bool
}

func (w *watcher) key(ctx context.Context, seen sighting) {
	window := seen.scene.Focused()
	if w.typing != nil && seen.Text == "" && seen.scene.Window(w.typing.window.ID) == nil {
		// The key has closed its window already.
		seen.scene, window = w.typing.scene, w.typing.window
	}
	if seen.Text != "" && window != nil && (w.typing == nil || w.typing.window.ID != window.ID) {
		w.beginTyping(ctx, seen, window)
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	switch t := w.typing; {
	case !w.recordable(window):
		w.typing = nil
	case seen.Text != "" && t != nil:
		t.text = append(t.text, []rune(seen.Text)...)
	case seen.Text != "":
	case slices.Equal(seen.Chord, screen.Chord{screen.Backspace}) && t != nil && len(t.text) > 0:
		t.text = t.text[:len(t.text)-1]
	case slices.Equal(seen.Chord, screen.Chord{screen.Enter}) && t != nil && t.field != nil && t.field.Multiline:
		t.text = append(t.text, '\n')
	case slices.Contains(seen.Chord, screen.Super), slices.Contains(seen.Chord, screen.Alt) && slices.Contains(seen.Chord, screen.Tab):
		// Each step raises its own window.
		w.endTyping()
	default:
		w.endTyping()
		w.cause = seen
		if w.latest != nil && w.latest.Window(window.ID) != nil {
			w.cause.scene = w.latest
		}
		if w.open = w.add(Step{Do: Key, Keys: seen.Chord.String()}, seen.scene, window, nil); w.open != nil {
			// Until its result is seen.
			w.open.Quiet = true
		}
	}
}

func (w *watcher) beginTyping(ctx context.Context, seen sighting, window *scene.Window) {
	s := seen.scene
	if !window.RunsCommands(nil) {
		s.Walk(ctx, window)
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.endTyping()
	if w.open = nil; !w.recordable(window) {
		return
	}
	t := &typing{scene: s, window: window}
	items := scene.Items(window)
	last := w.last()
	clicked := last.Do == Click && last.item.Editable() && last.item.In.ID == window.ID
	if clicked {
		t.field, t.scene = last.item, w.cause.scene
	} else if at := slices.IndexFunc(items, func(i *scene.Item) bool { return i.Focused && i.Editable() }); at >= 0 && w.leaps.Load() == seen.leaps {
		// The tree tells of the present, which counts only if the caret has not moved on since this key.
		t.field = items[at]
		t.field.Value = w.valueBefore(t.field, seen.Text)
	}
	// On a busy machine the tree may be a Tab ahead of the keys, or behind them, so its focus does not rule a password out.
	unsure := t.field == nil || !clicked && t.field.Role != aim.Password
	t.doubtful = !s.HasTree(window) || window.Toolkit() == atspi.GTK4 && (t.field == nil || t.field.MayBeMasked()) ||
		unsure && slices.ContainsFunc(items, func(i *scene.Item) bool { return i.Role == aim.Password })
	w.typing = t
}

// endTyping writes the text down as a step.
func (w *watcher) endTyping() {
	t := w.typing
	if w.typing = nil; t == nil || len(t.text) == 0 {
		return
	}
	step, field := Step{Do: Type, Text: string(t.text)}, t.field
	selected := w.last().Keys == "ctrl+a"
	if step.Replace = field != nil && field.Value == "" && !w.filled(field); !step.Replace && !selected && (field == nil || field.Role != aim.Password) {
		// It goes on where the caret was left.
		field = nil
	}
	before := w.last()
	if w.add(step, t.scene, t.window, field); w.last() != before && (t.field == nil || t.doubtful) {
		w.unplaced = append(w.unplaced, unplaced{w.last(), t.doubtful})
	}
}

// filled reports whether a step has typed into a field since the form was last emptied.
func (d *Draft) filled(field *scene.Item) bool {
	for _, e := range slices.Backward(d.steps) {
		if e.Empties != nil {
			break
		}
		if e.Do == Type && e.item != nil && e.item.Same(field) {
			return true
		}
	}
	return false
}

// valueBefore returns what a field held before the typing that began with first, some of which it shows by now.
func (w *watcher) valueBefore(field *scene.Item, first string) string {
	if w.latest != nil {
		items := scene.Items(w.latest.Windows...)
		if at := slices.IndexFunc(items, field.Same); at >= 0 && field.Multiline {
			return items[at].Value
		}
	}
	// Tab selects a field's text, so that typing replaces it.
	if strings.HasPrefix(field.Value, first) {
		return ""
	}
	return field.Value
}
