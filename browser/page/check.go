package page

import (
	"context"
	"errors"

	"github.com/oa/oa/browser/page/outline"
)

// Check turns a check box, radio button or switch on or off. It does nothing to one that is so already.
func (d *Driver) Check(ctx context.Context, call Call, target string, on bool) (Result, error) {
	return d.act(ctx, call, func(a *action) error {
		return a.setChecked(func() (*outline.Node, error) {
			n, err := a.find(target, (*outline.Node).Toggles)
			if err != nil {
				return nil, err
			}
			n = n.Control()
			if inside := n.Where((*outline.Node).Toggles); len(inside) == 1 || n.Toggles() {
				return inside[0], nil
			}
			return nil, fail(nil, "%s is not a check box, so its state cannot be told. Click it instead", a.page.Brief(n))
		}, on)
	})
}

var errAlready = errors.New("it is so already")

func (a *action) setChecked(find func() (*outline.Node, error), on bool) error {
	state := map[bool]string{true: "checked", false: "unchecked"}
	var n *outline.Node
	s, err := a.reach(func() (_ *outline.Node, err error) {
		switch n, err = find(); {
		case err != nil:
		case n.Checked() == on && n.Attr("aria-checked") != "mixed":
			err = errAlready
		case n.Role == outline.Radio && !on:
			err = fail(nil, "%s is a radio button: check another of its group", a.page.Brief(n))
		}
		return n, err
	}, forClick)
	if errors.Is(err, errAlready) {
		a.note("%s is already %s.", a.page.Brief(n), state[on])
		return nil
	}
	if err == nil {
		err = a.click(s.point, Left)
	}
	if err == nil {
		err = a.settle()
	}
	if err == nil {
		err = a.capture()
	}
	if err != nil {
		return err
	}
	if now := a.page.Node(s.ID); now != nil && now.Toggles() && now.Checked() != on {
		a.note("%s was clicked, but is still %s.", a.page.Brief(now), state[!on])
	}
	return nil
}
