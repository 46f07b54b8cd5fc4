package hands

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/oa/oa/agent/tool"
	"github.com/oa/oa/desktop/scene"
	"github.com/oa/oa/desktop/screen"
	"github.com/oa/oa/internal/aim"
)

// A Click is an order to click.
type Click struct {
	Aim
	Button screen.Button
	Double bool
	// Delay is waited before the target is looked for.
	Delay time.Duration
	// Checked, when set, is the state that a check box is to have. One that has it is left alone.
	Checked *bool
	Expect
}

// An Expect makes an act wait for a certain result. The zero value takes any.
type Expect struct {
	Result func(scene.Change) bool
	Within time.Duration
}

func (e Expect) apply(p *plan) {
	if e.Result != nil {
		p.done, p.patience = e.Result, e.Within
	}
}

// Click finds a target and clicks it.
func (h *Hands) Click(ctx context.Context, c Click) (Deed, error) {
	if c.Delay > 0 {
		held, release := h.holding(ctx)
		sleep(held, c.Delay)
		release()
	}
	c.Button = cmp.Or(c.Button, screen.Left)
	return h.act(ctx, c.Patience, func(ctx context.Context, s *scene.Scene) (plan, error) {
		t, err := h.resolve(ctx, s, c.Aim)
		if err != nil {
			return plan{}, err
		}
		p := plan{Deed: deedAt(s, t), access: inputTo(t.In, t.Item), patience: reaction}
		if c.Checked != nil && *c.Checked == t.Checked {
			p.Did = fmt.Sprintf("Left %s as it was.", p.Place())
			return p, nil
		}
		if t.Unplaced && (c.Button != screen.Left || c.Double) {
			return plan{}, fmt.Errorf("%s can take only a plain click, as this desktop does not tell where it is; "+
				"for another, take a screenshot and give the position", t.Label())
		}
		if t.Editable() {
			p.done = func(change scene.Change) bool {
				return change.Caret != nil && c.Button == screen.Left || change.Telling()
			}
		}
		c.apply(&p)
		p.Did = c.verb() + " " + p.Place() + "."
		p.do = func(ctx context.Context, _ *Deed) error { return h.click(ctx, t, c.Button, c.Double) }
		return p, nil
	})
}

func (c Click) verb() string {
	verb := "clicked"
	if c.Double {
		verb = "double-" + verb
	}
	if c.Button != screen.Left {
		verb = string(c.Button) + "-" + verb
	}
	return strings.ToUpper(verb[:1]) + verb[1:]
}

func (h *Hands) click(ctx context.Context, t scene.Target, b screen.Button, double bool) error {
	switch {
	case t.Unplaced:
		return h.Tree.Activate(ctx, t.Control)
	case double:
		return h.Display.Click(ctx, t.At, b, 2)
	}
	return h.Display.Click(ctx, t.At, b, 1)
}

// A Scroll is an order to turn the wheel. With no Target, it is over the middle of the window.
type Scroll struct {
	Aim
	// Right and Down are notches, and may be negative.
	Right, Down int
}

// Scroll turns the wheel.
func (h *Hands) Scroll(ctx context.Context, o Scroll) (Deed, error) {
	return h.act(ctx, o.Patience, func(ctx context.Context, s *scene.Scene) (plan, error) {
		t, err := h.scrollTarget(ctx, s, o.Aim)
		if err != nil {
			return plan{}, err
		}
		// The wheel runs no command, even in a terminal.
		p := plan{Deed: deedAt(s, t), access: tool.Access{Program: t.In.Program}, patience: reaction}
		p.done = scene.Change.Any
		p.Did = fmt.Sprintf("Scrolled %s.", t.In)
		p.do = func(ctx context.Context, _ *Deed) error { return h.Display.Scroll(ctx, t.At, o.Right, o.Down) }
		return p, nil
	})
}

var errUnplaced = errors.New("this desktop does not tell where that is; take a screenshot and give the position as the target, as in 640,200")

func (h *Hands) scrollTarget(ctx context.Context, s *scene.Scene, a Aim) (scene.Target, error) {
	if a.Target != "" {
		t, err := h.resolve(ctx, s, a)
		if err == nil && t.Unplaced {
			err = errUnplaced
		}
		return t, err
	}
	w := cmp.Or(s.Menu(), s.Focused())
	if a.scoped() {
		named, err := a.Windows(s)
		if err != nil {
			return scene.Target{}, err
		}
		w = named[0]
	}
	switch {
	case w == nil:
		return scene.Target{}, errors.New("no window has the focus; name a window or a target to scroll")
	case w.Private:
		return scene.Target{}, private(w)
	case w.Frame.Empty():
		return scene.Target{}, errUnplaced
	}
	s.Walk(ctx, w)
	at := screen.Centre(w.Frame)
	// Over these the wheel would change a value.
	for step := range 20 {
		item := s.ItemAt(at)
		if item == nil || item.Role != aim.DropDown && item.Role != aim.Spinner && item.Role != aim.Slider && item.Role != aim.Tab {
			break
		}
		at.X = float64(w.Frame.Min.X + w.Frame.Dx()*(step+1)/22)
	}
	if s.At(at) != w {
		return scene.Target{}, &scene.Missing{Why: w.String() + " is covered or hidden; focus it first"}
	}
	return scene.Target{Item: &scene.Item{In: w, Via: scene.Position}, At: at}, nil
}

// A Drag is an order to drag from its Aim to another target.
type Drag struct {
	Aim
	To     string
	Button screen.Button
}

// Drag holds a button down from one target to another. Both programs pass the gate.
func (h *Hands) Drag(ctx context.Context, o Drag) (end scene.Target, _ Deed, _ error) {
	deed, err := h.act(ctx, o.Patience, func(ctx context.Context, s *scene.Scene) (plan, error) {
		from, err := h.resolve(ctx, s, o.Aim)
		if err != nil {
			return plan{}, err
		}
		if end, err = h.resolve(ctx, s, Aim{Target: o.To, Strict: o.Strict}); err != nil {
			return plan{}, err
		}
		if from.Unplaced || end.Unplaced {
			return plan{}, errUnplaced
		}
		p := plan{Deed: deedAt(s, from), access: inputTo(from.In, from.Item), patience: reaction, done: scene.Change.Any}
		if into := inputTo(end.In, end.Item); into.Program != p.access.Program || into.Terminal && !p.access.Terminal {
			p.also = &into
		}
		p.Did = fmt.Sprintf("Dragged %s to %s.", p.Place(), deedAt(s, end).Place())
		p.do = func(ctx context.Context, _ *Deed) error {
			if now, err := h.Look(ctx); err != nil || !s.StillHolds(end, now, screen.Shot{}) {
				return cmp.Or(err, errStale)
			}
			return h.Display.Drag(ctx, []screen.Point{from.At, end.At}, cmp.Or(o.Button, screen.Left))
		}
		return p, nil
	})
	return end, deed, err
}
