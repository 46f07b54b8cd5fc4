package vision

import (
	"context"
	"fmt"
	"strings"

	"github.com/oa/oa/agent/tool"
)

type visionArgs struct {
	imageArgs
	Action string `json:"action,omitempty" enum:"caption,query,detect,point"`
	Prompt string `json:"prompt,omitempty" desc:"the question, or what to find" alias:"question,query,target,object,text"`
}

// An Answer is the result of the vision tool. The field of its action is set.
type Answer struct {
	Size
	Caption string  `json:"caption,omitempty"`
	Answer  string  `json:"answer,omitempty"`
	Boxes   []Box   `json:"boxes,omitzero"`
	Points  []Point `json:"points,omitzero"`
}

func (s *Service) vision(ctx context.Context, env *tool.Env, args visionArgs) (tool.Result, error) {
	action, prompt := args.Action, strings.TrimSpace(args.Prompt)
	switch {
	case action == "" && prompt == "":
		action = "caption"
	case action == "":
		action = "query"
	case action != "caption" && prompt == "":
		return tool.Result{}, fmt.Errorf("the action %s needs a prompt: the question, or what to find", action)
	}
	p, err := s.open(ctx, env, args.imageArgs)
	if err != nil {
		return tool.Result{}, err
	}
	answer := Answer{Size: p.size()}
	var output string
	switch action {
	case "caption":
		answer.Caption, err = s.Caption(ctx, p.caller, p.pixels)
		output = answer.Caption
	case "query":
		answer.Answer, err = s.Query(ctx, p.caller, p.pixels, prompt)
		output = answer.Answer
	case "detect":
		answer.Boxes, output, err = s.boxes(ctx, p, prompt)
	default:
		answer.Points, output, err = s.points(ctx, p, prompt)
	}
	if err != nil {
		return tool.Result{}, err
	}
	return tool.Result{Output: output, Data: answer}, nil
}

func (s *Service) boxes(ctx context.Context, p subject, target string) ([]Box, string, error) {
	found, err := s.Detect(ctx, p.caller, p.pixels, target)
	if len(found) == 0 {
		return []Box{}, fmt.Sprintf("The vision model found no %q in %s.", target, p.shown), err
	}
	var boxes []Box
	lines := []string{fmt.Sprintf("%q in %s (%s), as left, top, width × height:", target, p.shown, p.size())}
	for i, r := range found {
		boxes = append(boxes, boxOf(r))
		lines = append(lines, fmt.Sprintf("%d. %d, %d, %d × %d", i+1, r.Min.X, r.Min.Y, r.Dx(), r.Dy()))
	}
	return boxes, strings.Join(lines, "\n"), err
}
