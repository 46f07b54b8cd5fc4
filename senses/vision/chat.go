package vision

import (
	"context"
	"fmt"
	"image"
	"strconv"

	"github.com/oa/oa/assets"
	"github.com/oa/oa/internal/picture"
	"github.com/oa/oa/models/chat"
)

// maxAnswer is in tokens. It has room for some fifty boxes.
const maxAnswer = 1536

// A chatEye is a chat model that takes pictures. It joins the queue with its first question, and keeps its place until closed.
type chatEye struct {
	seer  Seer
	kind  convention
	lease Lease
}

func (e *chatEye) String() string         { return e.seer.Title }
func (e *chatEye) convention() convention { return e.kind }

func (e *chatEye) close() {
	if e.lease != nil {
		e.lease.Close()
	}
}

func (e *chatEye) caption(ctx context.Context, v view) (string, error) {
	return e.query(ctx, v, assets.Prompt("vision-caption"))
}

func (e *chatEye) query(ctx context.Context, v view, question string) (string, error) {
	reply, err := e.ask(ctx, v, question)
	if reply.Cut && reply.Text != "" {
		reply.Text += "\n(The answer was cut off here.)"
	}
	return reply.Text, err
}

func (e *chatEye) detect(ctx context.Context, v view, target string) ([]region, error) {
	if e.kind == uiTars10 || e.kind == uiTars15 || e.kind == uGround {
		return nil, fmt.Errorf("%s gives points and no boxes; use the action point", e)
	}
	return e.locate(ctx, v, "vision-detect", target)
}

func (e *chatEye) point(ctx context.Context, v view, target string) ([]region, error) {
	switch e.kind {
	case uiTars10, uiTars15:
		return e.locate(ctx, v, "vision-point-action", target)
	case uGround:
		return e.locate(ctx, v, "vision-point-pair", target)
	default:
		return e.locate(ctx, v, "vision-point", target)
	}
}

func (e *chatEye) locate(ctx context.Context, v view, prompt, target string) ([]region, error) {
	width, height := e.kind.extent(v.size)
	number := func(n float64) string { return strconv.Itoa(int(n)) }
	reply, err := e.ask(ctx, v, assets.Prompt(prompt, "target", target, "width", number(width), "height", number(height)))
	if err != nil {
		return nil, err
	}
	if reply.Cut {
		return nil, fmt.Errorf("the answer of %s was cut off; name the target more closely", e)
	}
	return regionsIn(reply.Text, e.kind, v.size), nil
}

func (e *chatEye) ask(ctx context.Context, v view, text string) (chat.Reply, error) {
	shown, err := encode(v.pixels())
	if err != nil {
		return chat.Reply{}, err
	}
	if e.lease == nil {
		e.lease = e.seer.Open()
	}
	reply, err := e.lease.Stream(ctx, chat.Request{
		Messages:  []*chat.Message{{Role: chat.User, Text: text, Images: []chat.Image{shown}}},
		MaxTokens: maxAnswer, Temperature: new(0.0),
	}, func(chat.Delta) {})
	if err != nil {
		return chat.Reply{}, fmt.Errorf("the vision model (%s): %w", e, err)
	}
	return reply, nil
}

// encode keeps a screenshot's small text sharp, and a photograph small.
func encode(img image.Image) (chat.Image, error) {
	const largestPNG = 1 << 20
	data, err := picture.PNG(img)
	if err == nil && len(data) > largestPNG {
		data, err = picture.JPEG(img)
		return chat.Image{MIME: "image/jpeg", Data: data}, err
	}
	return chat.Image{MIME: "image/png", Data: data}, err
}
