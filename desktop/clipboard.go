package desktop

import (
	"cmp"
	"context"
	"errors"

	"github.com/oa/oa/agent/tool"
)

type clipboardArgs struct {
	Action string  `json:"action,omitempty" enum:"read,write"`
	Text   *string `json:"text,omitempty" alias:"content,value"`
}

// Clipped is the data of clipboard.
type Clipped struct {
	Text string `json:"text"`
}

func clipboard(ctx context.Context, c call, args clipboardArgs) (tool.Result, error) {
	writes := args.Action == "write" || args.Action == "" && args.Text != nil
	if writes && args.Text == nil {
		return tool.Result{}, errors.New("give the text to put on the clipboard")
	}
	if _, err := c.Permit(tool.Access{Program: "clipboard"}); err != nil {
		return tool.Result{}, err
	}
	if err := c.Ready(ctx); err != nil {
		return tool.Result{}, err
	}
	if writes {
		if err := c.Display.Copy(ctx, *args.Text); err != nil {
			return tool.Result{}, err
		}
		c.keepClipboard(c.seat)
		return tool.Result{Output: "It is on the clipboard.", Data: Clipped{*args.Text}}, nil
	}
	text, err := c.Display.Pasted(ctx)
	if err != nil {
		return tool.Result{}, err
	}
	return tool.Result{Output: cmp.Or(text, "The clipboard holds no text."), Data: Clipped{text}}, nil
}
