package page

import (
	"context"

	"github.com/chromedp/cdproto/input"

	"github.com/oa/oa/browser/chrome"
	"github.com/oa/oa/browser/page/outline"
)

// Drag drops one target on another, whether the page uses the browser's drag and drop or follows the pointer itself.
func (d *Driver) Drag(ctx context.Context, call Call, from, to string) (Result, error) {
	return d.act(ctx, call, func(a *action) error {
		var goal *outline.Node
		start, err := a.reach(func() (n *outline.Node, err error) {
			if goal, err = a.find(to, nil); err != nil {
				return nil, err
			}
			return a.find(from, nil)
		}, forClick)
		if err != nil {
			return err
		}
		end, err := a.hold(goal)
		if err != nil {
			return err
		}
		// Chrome would hand the drag to the window system, which knows nothing of this pointer.
		chrome.Send(a.tab.session, input.SetInterceptDrags, input.SetInterceptDragsParams{Enabled: true})
		defer chrome.Send(a.tab.session, input.SetInterceptDrags, input.SetInterceptDragsParams{Enabled: false})
		a.update(func() { a.tab.dragged = nil })
		if err := a.drag(start.point, end); err != nil {
			chrome.Send(a.tab.session, input.DispatchMouseEvent, held(input.DispatchMouseEventTypeMouseReleased, start.point))
			return err
		}
		a.note("Dragged %s to %s.", a.page.Brief(start.Node), a.page.Brief(goal))
		return nil
	})
}

func held(kind input.DispatchMouseEventType, at point) input.DispatchMouseEventParams {
	event := input.DispatchMouseEventParams{Type: kind, X: at.X, Y: at.Y, Button: input.MouseButtonLeft, Buttons: 1, ClickCount: 1}
	if kind == input.DispatchMouseEventTypeMouseReleased {
		event.Buttons = 0
	}
	return event
}

func (a *action) drag(from point, goal element) error {
	const steps, nudge = 6, 8
	to, err := a.aim(goal, "", forHover)
	if err != nil {
		return err
	}
	if err := a.mouse(held(input.DispatchMouseEventTypeMousePressed, from)); err != nil {
		return err
	}
	// The drag has to begin before the page scrolls, or it would take whatever has come under the pointer.
	if err := a.dragTo(point{from.X + nudge, from.Y + nudge}); err != nil {
		return err
	}
	if to.Problem != "" {
		if to, err = a.bringIntoReach(goal, forHover); err != nil {
			return err
		}
	}
	for step := 1; step <= steps+1; step++ {
		share := min(float64(step)/steps, 1)
		if err := a.dragTo(point{from.X + (to.X-from.X)*share, from.Y + (to.Y-from.Y)*share}); err != nil {
			return err
		}
	}
	if data := read(a.Driver, func() *input.DragData { return a.tab.dragged }); data != nil {
		if _, err := ask(a, a.tab.session, input.DispatchDragEvent, input.DispatchDragEventParams{Type: input.DispatchDragEventTypeDrop, X: to.X, Y: to.Y, Data: data}); err != nil {
			return err
		}
	}
	return a.mouse(held(input.DispatchMouseEventTypeMouseReleased, to.point))
}

func (a *action) dragTo(at point) error {
	data := read(a.Driver, func() *input.DragData { return a.tab.dragged })
	if data == nil {
		if err := a.mouse(held(input.DispatchMouseEventTypeMouseMoved, at)); err != nil {
			return err
		}
		return a.nextFrame(a.tab.top())
	}
	for _, kind := range []input.DispatchDragEventType{input.DispatchDragEventTypeDragEnter, input.DispatchDragEventTypeDragOver} {
		if _, err := ask(a, a.tab.session, input.DispatchDragEvent, input.DispatchDragEventParams{Type: kind, X: at.X, Y: at.Y, Data: data}); err != nil {
			return err
		}
	}
	return nil
}
