package desktop

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"slices"
	"strings"

	"github.com/oa/oa/agent/tool"
	"github.com/oa/oa/desktop/hands"
	"github.com/oa/oa/desktop/scene"
	"github.com/oa/oa/desktop/screen"
	"github.com/oa/oa/internal/sight"
)

type describeArgs struct {
	Question string `json:"question,omitempty" desc:"For a vision model, if there is one" alias:"prompt,query"`
	Window   string `json:"window,omitempty" alias:"app,program"`
	Offset   int    `json:"offset,omitempty"`
}

// Described is the data of desktop_describe.
type Described struct {
	Windows
	Controls []Control `json:"controls"`
	Answer   string    `json:"answer,omitempty"`
}

// A Control is a line of the outline.
type Control struct {
	Number int `json:"number"`
	Acted
	Value    string `json:"value,omitempty"`
	Focused  bool   `json:"focused,omitempty"`
	Checked  bool   `json:"checked,omitempty"`
	Disabled bool   `json:"disabled,omitempty"`
}

// outlineBytes keeps an outline quick for a small model to read, however large its window.
const outlineBytes = 6000

func describe(ctx context.Context, c call, args describeArgs) (tool.Result, error) {
	s, err := c.look(ctx)
	if err != nil {
		return tool.Result{}, err
	}
	windows, area := s.Windows, s.Layout.Bounds()
	if args.Window != "" {
		named, err := hands.Aim{Window: args.Window}.Windows(s)
		if err != nil {
			return tool.Result{}, err
		}
		windows = slices.DeleteFunc(slices.Clone(windows), func(w *scene.Window) bool {
			return !slices.Contains(named, w) && !slices.Contains(s.Family(named[0]), w)
		})
		area = cmp.Or(named[0].Frame, area)
	}
	s.Survey(ctx, slices.DeleteFunc(s.Open(), func(w *scene.Window) bool { return !slices.Contains(windows, w) })...)
	data := Described{Windows: listed(s), Controls: []Control{}}
	var answer string
	if strings.TrimSpace(args.Question) != "" {
		data.Answer, answer = c.answer(ctx, s, area, args.Question)
	}
	// The rest of the limit is for the headings of the windows that come after the cut.
	text, numbered := s.Outline(windows, args.Offset, min(c.env.Limit*3/4-len(answer), outlineBytes))
	c.Memory.Outlined(s, numbered)
	for i, item := range numbered {
		at := actedOf(hands.Deed{Target: scene.Target{Item: item, At: screen.Centre(cmp.Or(item.Free, item.Box))}, Window: item.In})
		data.Controls = append(data.Controls, Control{i + 1, at, item.Value, item.Focused, item.Checked, item.Obstacle != ""})
	}
	return tool.Result{Output: strings.TrimSpace(answer + "\n" + text), Data: data}, context.Cause(ctx)
}

// answer returns a vision model's, and a line with that or with why there is none.
func (c call) answer(ctx context.Context, s *scene.Scene, area image.Rectangle, question string) (answer, line string) {
	shot, err := s.Capture(ctx, area)
	if err == nil {
		answer, err = c.Eyes.Model.Query(ctx, c.Caller, shot.Image, question)
	}
	switch {
	case errors.Is(err, sight.ErrNoModel):
		return "", "There is no vision model to ask, so answer from this outline."
	case err != nil:
		return "", fmt.Sprintf("The vision model gave no answer (%v), so answer from this outline.", err)
	}
	return answer, "The vision model says: " + answer
}
