package vision

import (
	"context"
	"errors"
	"fmt"
	"image"

	"github.com/oa/oa/agent/tool"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/picture"
)

func (s *Service) tools() []tool.Tool {
	const keywords = "image picture photo screenshot scan png jpeg jpg webp gif "
	return []tool.Tool{
		tool.New(tool.Spec{
			Name: "ocr", Doc: "Read the text in an image file.",
			Keywords: keywords + "ocr recognise extract words", Group: tool.Senses, Effect: tool.Read,
		}, s.ocr),
		tool.New(tool.Spec{
			Name: "image_read", Doc: "Look at an image file.",
			Keywords: keywords + "view see show open size format", Group: tool.Senses, Effect: tool.Read,
		}, s.imageRead),
		tool.New(tool.Spec{
			Name: "vision", Doc: "Describe an image file, answer a question about it, or find something in it.",
			Keywords: keywords + "caption query detect point locate object moondream", Group: tool.Senses, Effect: tool.Read,
		}, s.vision),
	}
}

type imageArgs struct {
	Image string `json:"image" desc:"the file's path" alias:"path,file_path,image_path,file,filename"`
	// judged is the place that the gate saw.
	judged string
}

func (a *imageArgs) Access(env *tool.Env) (_ tool.Access, err error) {
	if a.judged, err = env.Resolve(a.Image); err != nil {
		err = fmt.Errorf("cannot use the path %q: %w", a.Image, err)
	}
	return tool.Access{Reads: []string{a.judged}}, err
}

// A subject is the upright picture that a call is about.
type subject struct {
	caller *feature.Caller
	pixels *image.RGBA
	info   picture.Info
	// shown is its path for the model.
	shown string
}

func (s *Service) open(ctx context.Context, env *tool.Env, args imageArgs) (p subject, err error) {
	if p.caller = s.callerOf(ctx); p.caller == nil {
		return p, errors.New("no picture can be read from here")
	}
	if now, err := env.Resolve(args.judged); err != nil || now != args.judged {
		return p, errors.New("the path was replaced while the call was waiting; call again")
	}
	p.shown = env.Display(args.judged)
	p.pixels, p.info, err = picture.Load(args.judged)
	return p, err
}

// A Box is a rectangle in pixels of the upright picture.
type Box struct {
	X      int `json:"x"`
	Y      int `json:"y"`
	Width  int `json:"width"`
	Height int `json:"height"`
}

func boxOf(r image.Rectangle) Box { return Box{r.Min.X, r.Min.Y, r.Dx(), r.Dy()} }

// A Size is that of the upright picture.
type Size struct {
	Width  int `json:"width"`
	Height int `json:"height"`
}

func (p subject) size() Size { return Size{p.info.Width, p.info.Height} }

func (s Size) String() string { return fmt.Sprintf("%d×%d", s.Width, s.Height) }
