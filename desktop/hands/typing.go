package hands

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/oa/oa/desktop/scene"
	"github.com/oa/oa/desktop/screen"
	"github.com/oa/oa/internal/aim"
)

// A Typing is an order to type. With no Target, the text goes where the caret is.
type Typing struct {
	Aim
	Text string
	// Replace takes the place of what the field holds.
	Replace bool
	// Secret keeps it out of what is reported.
	Secret bool
	Expect
}

// SoftBreak is a line break that never sends a form: outside a text area it is a space.
const SoftBreak = "\u2028"

// burst is how many characters are sent between two checks of the focus.
const burst = 64

// Type enters text and reads it back. In a drop-down it chooses the entry of that name.
func (h *Hands) Type(ctx context.Context, o Typing) (Deed, error) {
	o.Text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(o.Text)
	if i := strings.IndexFunc(o.Text, func(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' }); i >= 0 {
		r, _ := utf8.DecodeRuneInString(o.Text[i:])
		return Deed{}, fmt.Errorf("the text holds the control character %U, which no key writes; press keys with desktop_key", r)
	}
	if o.Text == "" && !o.Replace {
		return Deed{}, errors.New("the text is empty; to clear a field, set replace")
	}
	if o.Target == "" {
		if err := h.Raise(ctx, o.Aim); err != nil {
			return Deed{}, err
		}
	}
	return h.act(ctx, o.Patience, func(ctx context.Context, s *scene.Scene) (p plan, err error) {
		var field *scene.Item
		if o.Target == "" {
			p.Before = s
			if p.Window, err = h.focused(ctx, s, o.Aim); err != nil {
				return plan{}, err
			}
			field = caretIn(p.Window)
			p.Field = field
		} else {
			t, err := h.fieldFor(ctx, s, o.Aim)
			if err != nil {
				return plan{}, err
			}
			p.Deed, field = deedAt(s, t), t.Item
		}
		p.access = inputTo(p.Window, p.Target.Item)
		if o.Target != "" && field.Role == aim.DropDown {
			return h.planChoice(p, o.Text)
		}
		if o.Target != "" && field.Role == aim.Slider && field.Via == scene.Accessibility {
			return h.planValue(p, o.Text)
		}
		o := o
		if field != nil && field.Multiline {
			o.Text = strings.ReplaceAll(o.Text, SoftBreak, "\n")
		} else if o.Text = strings.ReplaceAll(o.Text, SoftBreak, " "); strings.HasSuffix(o.Text, "\n") {
			p.patience = reaction
		}
		o.apply(&p)
		p.do = func(ctx context.Context, d *Deed) error { return h.enter(ctx, d, field, o) }
		return p, nil
	})
}

func caretIn(w *scene.Window) *scene.Item {
	items := scene.Items(w)
	// A page's editor may lie inside another focused node, and comes after it.
	for _, item := range slices.Backward(items) {
		if item.Focused && (item.Editable() || item.Role == aim.Terminal) {
			return item
		}
	}
	if i := slices.IndexFunc(items, func(item *scene.Item) bool { return item.Focused }); i >= 0 {
		return items[i]
	}
	return nil
}

// fieldFor finds what can be typed into. "Search" may be both a button and a field, and here it is the field.
func (h *Hands) fieldFor(ctx context.Context, s *scene.Scene, a Aim) (scene.Target, error) {
	takesText := func(t scene.Target) bool {
		return t.Editable() || t.Role == aim.DropDown || t.Role == aim.Slider || t.Role == aim.Terminal || t.Via == scene.Vision || t.Via == scene.Position
	}
	t, err := h.resolve(ctx, s, a)
	if several, ok := errors.AsType[*scene.Ambiguous](err); ok && a.Index == 0 {
		if fields := slices.DeleteFunc(slices.Clone(several.Matches), func(t scene.Target) bool { return !takesText(t) }); len(fields) == 1 {
			return fields[0], nil
		}
	}
	if err != nil || takesText(t) {
		return t, err
	}
	a.Target, a.Strict, s.Brief = a.Target+" field", true, true
	if field, err := h.resolve(ctx, s, a); err == nil && takesText(field) {
		return field, nil
	}
	return t, fmt.Errorf("%s in %s takes no text; name a field or one part of a date, or click first and give no target", t.Label(), t.In)
}

// enter puts the caret in the field, and types. field is nil where nothing tells of one.
func (h *Hands) enter(ctx context.Context, d *Deed, field *scene.Item, o Typing) error {
	if err := h.placeCaret(ctx, d, o); err != nil {
		return err
	}
	where := d.Window.String()
	if field != nil {
		where = field.Label() + " in " + where
	}
	var checks []string
	for rest, first := o.Text, true; rest != "" || first; first = false {
		// Outside a text area these leave the field or send the form, so what came before them is checked first.
		text, key := rest, ""
		if end := strings.IndexAny(rest, "\t\n"); end >= 0 && field != nil && !field.Multiline && field.Role != aim.Terminal {
			text, key = rest[:end], rest[end:end+1]
		}
		rest = rest[len(text)+len(key):]
		check, err := h.typeChecked(ctx, d.Window, field, text, o.Replace && first)
		if err != nil && o.Secret && errors.Is(err, ErrAltered) {
			err = ErrAltered
		}
		if err == nil && key == "\n" {
			sleep(ctx, digestion)
		}
		if err == nil {
			err = h.send(ctx, d.Window, key)
		}
		if err != nil {
			return fmt.Errorf("typing into %s: %w", where, err)
		}
		if checks = append(checks, check); rest != "" {
			if field, err = h.nextField(ctx, d.Window, field); err != nil {
				return err
			}
		}
	}
	d.Did = strings.Join(slices.Concat([]string{fmt.Sprintf("Typed %d characters into %s.", utf8.RuneCountInString(o.Text), where)}, checks), " ")
	return nil
}

func (h *Hands) placeCaret(ctx context.Context, d *Deed, o Typing) error {
	t, w := d.Target, d.Window
	if t.Item == nil || t.Focused && w.Focused && t.Via == scene.Accessibility && t.Multiline {
		return nil
	}
	hasCaret := func() bool { return t.Via != scene.Accessibility || h.Tree.HasFocus(ctx, t.Control) }
	if !w.Focused || !t.Focused || t.Via != scene.Accessibility {
		if err := h.click(ctx, t, screen.Left, false); err != nil {
			return err
		}
		reached := h.until(ctx, 3*reaction, func(s *scene.Scene) bool {
			now := s.Focused()
			return (w.Monitor || now != nil && now.ID == w.ID) && hasCaret()
		})
		if !reached {
			return fmt.Errorf("%s was clicked and did not take the focus, so nothing was typed", d.Place())
		}
	}
	if o.Replace || t.Role == aim.Terminal || t.Value == "" && t.Role != aim.Password {
		return nil
	}
	// The click has left the caret in the middle of the old text.
	_, end := edges(t.Multiline)
	return h.chords(ctx, end)
}

// edges returns the chords for a field's start and end. Ctrl+A would not do, as in some toolkits it selects nothing.
func edges(multiline bool) (start, end screen.Chord) {
	switch {
	case runtime.GOOS == "darwin":
		return screen.Chord{screen.Super, screen.Up}, screen.Chord{screen.Super, screen.Down}
	case multiline:
		return screen.Chord{screen.Ctrl, screen.Home}, screen.Chord{screen.Ctrl, screen.End}
	}
	return screen.Chord{screen.Home}, screen.Chord{screen.End}
}

func (h *Hands) selectAll(ctx context.Context, field *scene.Item) error {
	if field != nil && field.Via == scene.Accessibility {
		return h.chords(ctx, screen.Chord{screen.Ctrl, 'a'})
	}
	start, end := edges(field != nil && field.Multiline)
	return h.chords(ctx, start, append(screen.Chord{screen.Shift}, end...))
}

// nextField returns the control that a tab or a line feed has led to. The rest of the text must stay in the window that passed the gate.
func (h *Hands) nextField(ctx context.Context, w *scene.Window, last *scene.Item) (next *scene.Item, err error) {
	if last.Via == scene.Accessibility {
		h.until(ctx, reaction, func(*scene.Scene) bool { return !h.Tree.HasFocus(ctx, last.Control) })
	}
	s, err := h.Look(ctx)
	if err != nil {
		return nil, err
	}
	now := s.Window(w.ID)
	if now == nil {
		return nil, fmt.Errorf("%s closed before the rest of the text was typed", w)
	}
	if s.Walk(ctx, now); now.RunsCommands(nil) && !w.RunsCommands(last) {
		return nil, errors.New("the focus has moved into a terminal, so the rest of the text was not typed")
	}
	return caretIn(now), nil
}

// send types in bursts, and stops if another window takes the focus.
func (h *Hands) send(ctx context.Context, w *scene.Window, text string) error {
	sent := 0
	for line := range strings.Lines(text) {
		for part := range slices.Chunk([]rune(line), burst) {
			err := h.checkFocus(ctx, w)
			if err == nil {
				err = h.Display.Type(ctx, string(part))
			}
			if err != nil {
				return fmt.Errorf("it stopped after about %d characters: %w", sent, err)
			}
			sent += len(part)
		}
	}
	return nil
}

// typingTime is how long a busy program gets to show what was typed.
func typingTime(text string) time.Duration {
	return 3*reaction + time.Duration(len(text))*2*time.Millisecond
}
