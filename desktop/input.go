package desktop

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/oa/oa/agent/tool"
	"github.com/oa/oa/desktop/hands"
	"github.com/oa/oa/desktop/macro"
	"github.com/oa/oa/desktop/screen"
)

func (c call) aim(target, window string, index int) hands.Aim {
	// One who speaks is looking at the focused window.
	return hands.Aim{Target: target, Window: window, Index: index, Focused: c.Caller.Spoken && c.conversation(c.env.Session).attended()}
}

type clickArgs struct {
	Target    string        `json:"target" desc:"As \"second Delete button\", \"#4\" of desktop_describe, or \"X,Y\" in the last screenshot" alias:"element,name,label,text,description"`
	Button    screen.Button `json:"button,omitempty" enum:"left,right,middle"`
	ClickType string        `json:"click_type,omitempty" enum:"single,double"`
	Index     int           `json:"index,omitempty" desc:"Which of several equal matches, from 1"`
	DryRun    bool          `json:"dry_run,omitempty"`
	DelayMS   int           `json:"delay_ms,omitempty"`
	Window    string        `json:"window,omitempty" alias:"app,program"`
}

const longestDelay = time.Minute

func (s *Service) click(ctx context.Context, env *tool.Env, args clickArgs) (tool.Result, error) {
	if args.DryRun {
		return looking(s, click)(ctx, env, args)
	}
	return acting(s, click)(ctx, env, args)
}

func click(ctx context.Context, c call, args clickArgs) (tool.Result, error) {
	if args.DelayMS < 0 || args.DelayMS > int(longestDelay.Milliseconds()) {
		return tool.Result{}, fmt.Errorf("delay_ms runs from 0 to %d; to wait for something, use desktop_wait", longestDelay.Milliseconds())
	}
	order := hands.Click{
		Aim: c.aim(args.Target, args.Window, args.Index), Button: args.Button, Double: args.ClickType == "double",
		Delay: time.Duration(args.DelayMS) * time.Millisecond,
	}
	if args.DryRun {
		return dryRun(ctx, c, order)
	}
	deed, err := c.Click(ctx, order)
	if order.Button == screen.Left {
		order.Button = ""
	}
	return c.recorded(macro.Step{Do: macro.Click, Button: order.Button, Double: order.Double}, deed, err)
}

type typeArgs struct {
	Text    string `json:"text" alias:"content,value,string"`
	Target  string `json:"target,omitempty" desc:"The field; without it, where the caret is" alias:"field,element"`
	Replace bool   `json:"replace,omitempty" alias:"clear"`
	Index   int    `json:"index,omitempty"`
	Window  string `json:"window,omitempty" alias:"app,program"`
}

func typeText(ctx context.Context, c call, args typeArgs) (tool.Result, error) {
	deed, err := c.Type(ctx, hands.Typing{Aim: c.aim(args.Target, args.Window, args.Index), Text: args.Text, Replace: args.Replace})
	return c.recorded(macro.Step{Do: macro.Type, Text: args.Text, Replace: args.Replace}, deed, err)
}

type keyArgs struct {
	Keys   string `json:"keys" desc:"As \"ctrl+s\" or \"tab tab enter\"" alias:"key,shortcut,combo,hotkey,chord"`
	Window string `json:"window,omitempty" alias:"app,program"`
}

func press(ctx context.Context, c call, args keyArgs) (tool.Result, error) {
	chords, err := screen.ParseChords(args.Keys)
	if err != nil {
		return tool.Result{}, err
	}
	deed, err := c.Press(ctx, hands.Press{Aim: c.aim("", args.Window, 0), Chords: chords, Pressed: func(part []screen.Chord, d hands.Deed) {
		c.record(macro.Step{Do: macro.Key, Keys: hands.Spell(part)}, d)
	}})
	return report(deed, err)
}

type scrollArgs struct {
	Direction string `json:"direction,omitempty" enum:"down,up,left,right"`
	Amount    int    `json:"amount,omitempty" desc:"Notches of the wheel" alias:"clicks,notches,lines"`
	Target    string `json:"target,omitempty"`
	Window    string `json:"window,omitempty" alias:"app,program"`
}

func scroll(ctx context.Context, c call, args scrollArgs) (tool.Result, error) {
	const usual, most = 5, 200
	if args.Amount < -most || args.Amount > most {
		return tool.Result{}, fmt.Errorf("amount is at most %d; to reach an end, press home or end", most)
	}
	order, notches := hands.Scroll{Aim: c.aim(args.Target, args.Window, 0)}, cmp.Or(args.Amount, usual)
	switch args.Direction {
	case "up":
		order.Down = -notches
	case "left":
		order.Right = -notches
	case "right":
		order.Right = notches
	default:
		order.Down = notches
	}
	deed, err := c.Scroll(ctx, order)
	return c.recorded(macro.Step{Do: macro.Scroll, Down: order.Down, Right: order.Right}, deed, err)
}

type dragArgs struct {
	From   string        `json:"from" alias:"source,target,start"`
	To     string        `json:"to" alias:"destination,end"`
	Button screen.Button `json:"button,omitempty" enum:"left,right,middle"`
}

func drag(ctx context.Context, c call, args dragArgs) (tool.Result, error) {
	end, deed, err := c.Drag(ctx, hands.Drag{Aim: c.aim(args.From, "", 0), To: args.To, Button: args.Button})
	if err != nil || c.recordingNow() == nil || end.Name == "" {
		return report(deed, err)
	}
	return c.recorded(macro.Step{Do: macro.Drag, To: deed.Before.Phrase(end.Item), Button: args.Button}, deed, nil)
}
