package desktop

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/oa/oa/agent/tool"
	"github.com/oa/oa/desktop/hands"
	"github.com/oa/oa/desktop/launch"
	"github.com/oa/oa/desktop/macro"
	"github.com/oa/oa/desktop/scene"
	"github.com/oa/oa/desktop/session"
	"github.com/oa/oa/internal/secrets"
)

type windowArgs struct {
	Action string `json:"action,omitempty" enum:"list,launch,focus,move,close"`
	Name   string `json:"name,omitempty" desc:"A program, or a window's title" alias:"window,title,program,app,application,target,command,id"`
	File   string `json:"file,omitempty" desc:"For launch to open" alias:"path"`
	X      *int   `json:"x,omitempty"`
	Y      *int   `json:"y,omitempty"`
	Width  *int   `json:"width,omitempty"`
	Height *int   `json:"height,omitempty"`
}

func (a *windowArgs) Access(env *tool.Env) (_ tool.Access, err error) {
	if a.File == "" {
		return tool.Access{}, nil
	}
	path, err := env.Resolve(a.File)
	if err != nil {
		return tool.Access{}, fmt.Errorf("cannot use the path %q: %w", a.File, err)
	}
	a.File = path
	return tool.Access{Reads: []string{path}}, nil
}

// A Listed window is part of the data of desktop_window and desktop_describe.
type Listed struct {
	ID      string `json:"id"`
	Title   string `json:"title"`
	Program string `json:"program"`
	X       int    `json:"x"`
	Y       int    `json:"y"`
	Width   int    `json:"width"`
	Height  int    `json:"height"`
	Focused bool   `json:"focused"`
	Hidden  bool   `json:"hidden"`
}

// Windows is the data of a listing, topmost first.
type Windows struct {
	Windows []Listed `json:"windows"`
}

func listed(s *scene.Scene) Windows {
	all := []Listed{}
	for _, w := range s.Windows {
		if w.Ordinary() {
			all = append(all, Listed{w.ID, w.Title, w.Program, w.Frame.Min.X, w.Frame.Min.Y, w.Frame.Dx(), w.Frame.Dy(), w.Focused, w.Hidden})
		}
	}
	return Windows{all}
}

func (s *Service) window(ctx context.Context, env *tool.Env, args windowArgs) (tool.Result, error) {
	if args.Action == "list" || args.Action == "" && args.Name == "" {
		return looking(s, listWindows)(ctx, env, args)
	}
	return acting(s, arrange)(ctx, env, args)
}

func arrange(ctx context.Context, c call, args windowArgs) (tool.Result, error) {
	a := hands.Aim{Window: args.Name}
	switch args.Action {
	case "launch":
		deed, err := c.launch(ctx, args.Name, args.File)
		return c.recorded(macro.Step{Do: macro.Launch, Program: args.Name, File: args.File}, deed, err)
	case "focus":
		return report(c.Focus(ctx, a))
	case "move":
		if cmp.Or(args.X, args.Y, args.Width, args.Height) == nil {
			return tool.Result{}, errors.New("move needs x and y, or width and height")
		}
		return report(c.Place(ctx, hands.Placing{Aim: a, X: args.X, Y: args.Y, Width: args.Width, Height: args.Height}))
	case "close":
		deed, err := c.Dismiss(ctx, a)
		return c.recorded(macro.Step{Do: macro.Close}, deed, err)
	}
	return tool.Result{}, fmt.Errorf("say what to do with %q: action is launch, focus, move or close", args.Name)
}

func listWindows(ctx context.Context, c call, _ windowArgs) (tool.Result, error) {
	s, err := c.look(ctx)
	if err != nil {
		return tool.Result{}, err
	}
	c.Memory.SawFocus(s)
	return tool.Result{Output: s.List(), Data: listed(s)}, nil
}

func (c call) launch(ctx context.Context, name, file string) (hands.Deed, error) {
	program, err := launch.Find(c.Caller, name, file)
	if err != nil {
		return hands.Deed{}, err
	}
	_, login := secrets.ToolEnviron(session.Complete(ctx, c.Caller.Environ))
	return c.Launch(ctx, hands.Launch{Name: program.Title, Access: program.Access, Start: func() (<-chan error, error) {
		return program.Start(c.env.Dir, login)
	}})
}
