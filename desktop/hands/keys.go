package hands

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/oa/oa/agent/tool"
	"github.com/oa/oa/desktop/scene"
	"github.com/oa/oa/desktop/screen"
)

// A Press is an order to press chords in the focused window. Its Aim has no Target.
type Press struct {
	Aim
	Chords []screen.Chord
	Expect
	// Pressed, when set, is told of each run of chords that went to one window.
	Pressed func([]screen.Chord, Deed)
}

// Press judges each chord by the window that it will reach, since the one before may have moved the focus.
func (h *Hands) Press(ctx context.Context, o Press) (deed Deed, err error) {
	if err := h.Raise(ctx, o.Aim); err != nil {
		return Deed{}, err
	}
	var said []string
	for rest := o.Chords; len(rest) > 0; {
		n := 1 + slices.IndexFunc(rest[:len(rest)-1], func(c screen.Chord) bool { return !staysInWindow(c) })
		if n == 0 {
			n = len(rest)
		}
		part := o
		if part.Chords, rest = rest[:n], rest[n:]; len(rest) > 0 {
			part.Expect = Expect{}
		}
		if deed, err = h.press(ctx, part); err != nil && said != nil {
			err = fmt.Errorf("%s\nThe rest was not pressed: %w", strings.Join(said, "\n"), err)
		}
		if err != nil {
			return Deed{}, err
		}
		if o.Pressed != nil {
			o.Pressed(part.Chords, deed)
		}
		if len(rest) > 0 {
			said = append(said, deed.String())
		}
		// A key may open a dialog, which is the same program's and has another title.
		o.Window, o.Title = "", ""
	}
	deed.Did = strings.Join(append(said, deed.Did), "\n")
	return deed, nil
}

// digestion is how long a form may take to check what was typed, during which it ignores Enter.
const digestion = 400 * time.Millisecond

// staysInWindow reports whether a chord only moves the caret or selects.
func staysInWindow(c screen.Chord) bool {
	moves := []screen.Key{screen.Tab, screen.LeftKey, screen.RightKey, screen.Up, screen.Down, screen.Home, screen.End, screen.PageUp, screen.PageDown, screen.Backspace}
	return slices.Contains(moves, c[len(c)-1]) && (len(c) == 1 || len(c) == 2 && c[0] == screen.Shift)
}

func (h *Hands) press(ctx context.Context, o Press) (Deed, error) {
	return h.act(ctx, o.Patience, func(ctx context.Context, s *scene.Scene) (plan, error) {
		w, err := h.focused(ctx, s, o.Aim)
		if err != nil && s.Focused() == nil && !o.scoped() {
			// The window manager takes its shortcuts with no window open.
			w, err = s.Background(), s.Unguarded()
		}
		if err != nil {
			return plan{}, err
		}
		p := plan{Deed: Deed{Window: w, Before: s}, access: inputTo(w, nil), patience: reaction}
		if slices.ContainsFunc(o.Chords, reachesShell) {
			p.access = tool.Access{Program: s.Background().Program, Terminal: true}
		}
		if staysInWindow(o.Chords[len(o.Chords)-1]) {
			p.patience = reaction / 3
		}
		o.apply(&p)
		p.Did = fmt.Sprintf("Pressed %s in %s.", Spell(o.Chords), w)
		p.do = func(ctx context.Context, _ *Deed) error {
			if slices.Contains(o.Chords[0], screen.Enter) {
				sleep(ctx, digestion-h.Memory.sinceAct())
			}
			if err := h.checkFocus(ctx, w); err != nil {
				return err
			}
			return h.chords(ctx, o.Chords...)
		}
		return p, nil
	})
}

// Spell writes chords as screen.ParseChords reads them.
func Spell(chords []screen.Chord) string {
	names := make([]string, len(chords))
	for i, c := range chords {
		names[i] = c.String()
	}
	return strings.Join(names, " ")
}

// reachesShell reports whether the desktop's own shell is likely to take a chord, which can then start any program.
func reachesShell(c screen.Chord) bool {
	has := func(k screen.Key) bool { return slices.Contains(c, k) }
	if runtime.GOOS == "darwin" {
		return has(screen.Super) && has(' ')
	}
	return has(screen.Super) || has(screen.Ctrl) && (has(screen.Alt) || has(screen.Escape)) ||
		has(screen.Alt) && (has(' ') || has(screen.F1) || has(screen.F1+1))
}

func (h *Hands) chords(ctx context.Context, chords ...screen.Chord) error {
	for _, c := range chords {
		if err := h.Display.Press(ctx, c); err != nil {
			return err
		}
	}
	return nil
}

// checkFocus is the last look before keys are sent.
func (h *Hands) checkFocus(ctx context.Context, w *scene.Window) error {
	s, err := h.look(ctx)
	if err != nil {
		return err
	}
	switch now := s.Focused(); {
	case now == nil && w.Monitor, now != nil && now.ID == w.ID:
		return nil
	case now == nil:
		return fmt.Errorf("%s has lost the focus", w)
	default:
		h.Memory.SawFocus(s)
		return fmt.Errorf("the focus has moved from %s to %s", w, now)
	}
}
