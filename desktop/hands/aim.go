package hands

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/oa/oa/desktop/scene"
	"github.com/oa/oa/desktop/screen"
)

// An Aim says what to act on.
type Aim struct {
	// Target is a phrase, "#12" from an outline, or "640,200" in the last screenshot.
	Target string
	// Index picks one of several equal matches, from 1.
	Index int
	// Window is a title, a program or an ID.
	Window string
	// Program stands in for Window, and is never taken for a title.
	Program string
	// Title narrows either to those of that title, digits aside, if there are any.
	Title string
	// Focused and Strict are those of scene.Query.
	Focused, Strict bool
	// Patience is how long the target gets to appear.
	Patience time.Duration
}

// Windows returns those that an Aim's Window and Title name, best first. They may be hidden.
func (a Aim) Windows(s *scene.Scene) ([]*scene.Window, error) {
	named, err := s.Named(a.Window)
	if a.Program != "" {
		named, err = s.OfProgram(a.Program)
	}
	if err != nil {
		return nil, err
	}
	if titled := slices.DeleteFunc(slices.Clone(named), func(w *scene.Window) bool { return !SameTitle(w.Title, a.Title) }); len(titled) > 0 {
		named = titled
	}
	if i := slices.IndexFunc(named, func(w *scene.Window) bool { return w.Private }); i >= 0 {
		return nil, private(named[i])
	}
	return named, nil
}

func (a Aim) scoped() bool { return a.Window != "" || a.Program != "" }

// SameTitle ignores what programs change by themselves: numbers, and the mark of unsaved work.
func SameTitle(a, b string) bool {
	letters := func(title string) string {
		return strings.Map(func(r rune) rune {
			if unicode.IsLetter(r) {
				return unicode.ToLower(r)
			}
			return -1
		}, title)
	}
	return letters(a) == letters(b)
}

func private(w *scene.Window) error {
	return fmt.Errorf("%s is listed in desktop.private, so oa neither looks into it nor gives it input", w.Program)
}

func (h *Hands) resolve(ctx context.Context, s *scene.Scene, a Aim) (scene.Target, error) {
	target := strings.TrimSpace(a.Target)
	if digits, numbered := strings.CutPrefix(target, "#"); numbered {
		// An outline's line may be copied whole.
		digits, _, _ = strings.Cut(digits, " ")
		if n, err := strconv.Atoi(digits); err == nil && h.Memory.hasOutline() {
			return h.Memory.byNumber(ctx, s, n)
		}
	}
	if pixel, ok := position(target); ok {
		return h.Memory.byPosition(ctx, s, pixel)
	}
	q := scene.Query{Phrase: target, Index: a.Index, Focused: a.Focused, Strict: a.Strict}
	if a.scoped() {
		named, err := a.Windows(s)
		if err != nil {
			return scene.Target{}, err
		}
		for _, w := range s.Open() {
			if slices.ContainsFunc(named, func(n *scene.Window) bool { return slices.Contains(s.Family(n), w) }) {
				q.Within = append(q.Within, w)
			}
		}
		if q.Within == nil {
			return scene.Target{}, &scene.Missing{Why: named[0].String() + " is minimised or on another workspace; focus it first"}
		}
	}
	return s.Find(ctx, q)
}

// position reads "640,200" or "(640, 200)".
func position(target string) (p screen.Point, ok bool) {
	x, y, _ := strings.Cut(strings.Trim(target, "()[]"), ",")
	var errX, errY error
	p.X, errX = strconv.ParseFloat(strings.TrimSpace(x), 64)
	p.Y, errY = strconv.ParseFloat(strings.TrimSpace(y), 64)
	return p, errX == nil && errY == nil
}

// Locate finds a target and does nothing to it.
func (h *Hands) Locate(ctx context.Context, a Aim) (Deed, error) {
	return await(ctx, h, a.Patience, func(ctx context.Context, s *scene.Scene) (Deed, error) {
		t, err := h.resolve(ctx, s, a)
		return deedAt(s, t), err
	})
}

func deedAt(s *scene.Scene, t scene.Target) Deed {
	if t.Item == nil {
		return Deed{Before: s}
	}
	return Deed{Target: t, Window: t.In, Before: s}
}

// Place says what and where a deed's target is, and how it was found.
func (d Deed) Place() string {
	t := d.Target
	if t.Unplaced {
		return fmt.Sprintf("%s in %s (via %s)", t.Label(), t.In, t.Via)
	}
	at := t.At.Floor()
	return fmt.Sprintf("%s in %s at %d,%d (via %s)", t.Label(), t.In, at.X, at.Y, t.Via)
}

// focused returns the window that keys would reach, once it is known to be the one that is meant.
func (h *Hands) focused(ctx context.Context, s *scene.Scene, a Aim) (*scene.Window, error) {
	w := s.Focused()
	before := h.Memory.SawFocus(s)
	switch {
	case w == nil && s.Blind && !a.scoped():
		return s.Windows[len(s.Windows)-1], s.Unguarded()
	case w == nil:
		return nil, &scene.Missing{Why: "no window has the focus; give a target, or focus one with desktop_window\n" + s.List()}
	case w.Private:
		return nil, private(w)
	case a.scoped():
		named, err := a.Windows(s)
		if err != nil {
			return nil, err
		}
		if !slices.ContainsFunc(named, func(n *scene.Window) bool { return n == w || n.ID == w.Parent }) {
			return nil, &scene.Missing{Why: fmt.Sprintf("the focus is in %s, not in %s, so no key was pressed", w, named[0])}
		}
	case before != "" && before != w.ID:
		return nil, fmt.Errorf("the focus has moved to %s since the last look, so no key was pressed. If that window is meant, call again", w)
	}
	s.Walk(ctx, s.Family(w)...)
	return w, nil
}
