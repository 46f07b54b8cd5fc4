package desktop

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/oa/oa/agent/tool"
	"github.com/oa/oa/desktop/hands"
	"github.com/oa/oa/desktop/macro"
	"github.com/oa/oa/desktop/scene"
)

type waitArgs struct {
	Target  string  `json:"target,omitempty" alias:"text,element,name"`
	Window  string  `json:"window,omitempty" alias:"app,program,title"`
	Gone    bool    `json:"gone,omitempty" desc:"Wait until it is not there"`
	Timeout float64 `json:"timeout,omitempty" desc:"Seconds" alias:"seconds"`
}

func wait(ctx context.Context, c call, args waitArgs) (tool.Result, error) {
	const usual, longest = 15, 600
	switch {
	case args.Target == "" && args.Window == "":
		return tool.Result{}, errors.New("give the target or the window to wait for")
	case args.Timeout < 0 || args.Timeout > longest:
		return tool.Result{}, fmt.Errorf("timeout is in seconds, and at most %d", longest)
	}
	a := hands.Aim{Target: args.Target, Window: args.Window, Patience: time.Duration(cmp.Or(args.Timeout, usual) * float64(time.Second))}
	deed, err := c.Await(ctx, a, args.Gone)
	if _, late := errors.AsType[*scene.Missing](err); late {
		return tool.Result{}, fmt.Errorf("after %s, %w", a.Patience, err)
	}
	if args.Gone || c.conversation(c.env.Session).attended() {
		return report(deed, err)
	}
	return c.recorded(macro.Step{Do: macro.Wait, Seconds: int(a.Patience.Seconds())}, deed, err)
}
