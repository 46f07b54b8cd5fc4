package desktop

import (
	"context"
	"errors"

	"github.com/oa/oa/agent/tool"
	"github.com/oa/oa/desktop/hands"
	"github.com/oa/oa/desktop/scene"
	"github.com/oa/oa/desktop/screen"
)

var (
	errNoDisplay = errors.New("there is no display")
	errAsking    = errors.New("an approval is waiting for the owner, and oa gives no input meanwhile, so that it can never answer its own question")
)

// A call is one tool call's use of the desktop.
type call struct {
	*hands.Hands
	*Service
	env  *tool.Env
	seat *seat
}

// looking makes a tool's function of one that only looks.
func looking[A any](s *Service, run func(context.Context, call, A) (tool.Result, error)) func(context.Context, *tool.Env, A) (tool.Result, error) {
	return func(ctx context.Context, env *tool.Env, args A) (tool.Result, error) {
		c := s.host.CallerOf(ctx)
		if c == nil {
			return tool.Result{}, errors.New("the desktop cannot be reached from here")
		}
		at, err := s.seatOf(ctx, c)
		if err != nil {
			return tool.Result{}, err
		}
		defer s.leave(at)
		h := &hands.Hands{Eyes: s.eyes(ctx, c, at), Ready: at.wake, Memory: &s.conversation(env.Session).memory}
		return run(ctx, call{h, s, env, at}, args)
	}
}

// acting is looking with the display to itself, the gate to ask and a watch for the owner's hand.
func acting[A any](s *Service, run func(context.Context, call, A) (tool.Result, error)) func(context.Context, *tool.Env, A) (tool.Result, error) {
	return looking(s, func(ctx context.Context, c call, args A) (tool.Result, error) {
		stop, err := screen.ParseChords(stopKey.Get(c.Caller.Settings))
		if err != nil {
			return tool.Result{}, err
		}
		if s.Asking() {
			return tool.Result{}, errAsking
		}
		release, err := c.seat.take(ctx)
		if err != nil {
			return tool.Result{}, err
		}
		defer release()
		kept := s.conversation(c.env.Session)
		defer kept.rest()
		if kept.attended() {
			c.Memory.ForgetFocus()
		}
		c.Hold = func() context.Context { return kept.hold(ctx, c.Display, stop[0], func() { s.Stop(c.env.Session) }) }
		c.Permit = func(access tool.Access) (bool, error) { return tool.Permit(ctx, access) }
		c.Ready = func(ctx context.Context) error {
			if s.Asking() {
				return errAsking
			}
			return c.seat.wake(ctx)
		}
		return run(ctx, c, args)
	})
}

// look wakes the display first.
func (c call) look(ctx context.Context) (*scene.Scene, error) {
	if err := c.Ready(ctx); err != nil {
		return nil, err
	}
	return c.Look(ctx)
}

// Acted is the data of every tool that gives input.
type Acted struct {
	// X and Y are where the pointer went, in the screen's own units.
	X *int `json:"x,omitempty"`
	Y *int `json:"y,omitempty"`
	// Via is accessibility, ocr, vision or position.
	Via     scene.Source `json:"via,omitempty"`
	Role    string       `json:"role,omitempty"`
	Name    string       `json:"name,omitempty"`
	Window  string       `json:"window,omitempty"`
	Program string       `json:"program,omitempty"`
	// Changed is absent where no change was looked for.
	Changed *bool `json:"changed,omitempty"`
	// Picture is the marked one of a dry run.
	Picture string `json:"picture,omitempty"`
	// Matches are the equal ones, of which none was clicked.
	Matches []Acted `json:"matches,omitempty"`
}

func actedOf(d hands.Deed) (a Acted) {
	if t := d.Target; t.Item != nil {
		a.Via, a.Role, a.Name = t.Via, string(t.Role), t.Name
		if at := t.At.Floor(); !t.Unplaced {
			a.X, a.Y = &at.X, &at.Y
		}
	}
	if d.Window != nil {
		a.Window, a.Program = d.Window.Title, d.Window.Program
	}
	if d.Compared {
		a.Changed = new(d.Change.Any())
	}
	return a
}

func report(d hands.Deed, err error) (tool.Result, error) {
	if several, ok := errors.AsType[*scene.Ambiguous](err); ok {
		var data Acted
		for _, t := range several.Matches {
			data.Matches = append(data.Matches, actedOf(hands.Deed{Target: t, Window: t.In}))
		}
		return tool.Result{Data: data}, err
	}
	if err != nil {
		return tool.Result{}, err
	}
	return tool.Result{Output: d.String(), Data: actedOf(d)}, nil
}
