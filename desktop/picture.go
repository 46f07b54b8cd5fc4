package desktop

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/oa/oa/agent/tool"
	"github.com/oa/oa/desktop/hands"
	"github.com/oa/oa/desktop/scene"
	"github.com/oa/oa/desktop/screen"
	"github.com/oa/oa/internal/atomicfile"
	"github.com/oa/oa/internal/picture"
	"github.com/oa/oa/internal/project"
	"github.com/oa/oa/models/chat"
)

const (
	picturesFolder = "screens"
	keptPictures   = 20
)

// shownSize is the most that a model is shown. More costs tokens, and servers shrink it without telling.
var shownSize = image.Pt(1280, 800)

type screenshotArgs struct {
	Window string `json:"window,omitempty" alias:"app,program,title"`
}

// Pictured is the data of screenshot.
type Pictured struct {
	Path   string `json:"path"`
	Width  int    `json:"width"`
	Height int    `json:"height"`
	// X and Y are the screen position of its top left corner, and Scale is its pixels to one of the screen's units.
	X     int     `json:"x"`
	Y     int     `json:"y"`
	Scale float64 `json:"scale"`
}

func screenshot(ctx context.Context, c call, args screenshotArgs) (tool.Result, error) {
	s, err := c.look(ctx)
	if err != nil {
		return tool.Result{}, err
	}
	area, of := s.Layout.Bounds(), "the screen"
	if args.Window != "" {
		w, err := hands.OneWindow(s, hands.Aim{Window: args.Window})
		switch {
		case err != nil:
			return tool.Result{}, err
		case w.Hidden:
			return tool.Result{}, fmt.Errorf("%s is minimised or on another workspace; focus it first", w)
		case !w.Frame.Empty():
			area, of = w.Frame, w.String()
		}
	}
	shot, err := capture(ctx, s, area)
	if errors.Is(err, errEmptyScreen) {
		return tool.Result{Output: "No window is open and the screen is black, so there is nothing to show."}, nil
	}
	if err != nil {
		return tool.Result{}, err
	}
	// The file is the very picture that the model sees, so that a position means the same in both.
	if c.env.Sees {
		shot = shot.Shrunk(shownSize)
	}
	result, path, err := c.show(shot.Image)
	if err != nil {
		return tool.Result{}, err
	}
	c.Memory.Pictured(s, shot.Mapping)
	result.Output = fmt.Sprintf("Saved a %d×%d picture of %s as %s.", shot.Size.X, shot.Size.Y, of, c.env.Display(path))
	if !c.env.Sees {
		result.Output += " desktop_describe tells what is on the screen."
	}
	result.Data = Pictured{path, shot.Size.X, shot.Size.Y, shot.Area.Min.X, shot.Area.Min.Y, float64(shot.Size.X) / float64(shot.Area.Dx())}
	return result, nil
}

var errEmptyScreen = errors.New("no window is open")

// capture refuses a picture that is all black, which is what a system gives in place of a refusal.
func capture(ctx context.Context, s *scene.Scene, area image.Rectangle) (screen.Shot, error) {
	shot, err := s.Capture(ctx, area)
	if err != nil {
		return shot, err
	}
	for pixel := range slices.Chunk(shot.Image.Pix, 4) {
		if pixel[0]|pixel[1]|pixel[2] != 0 {
			return shot, nil
		}
	}
	if len(s.Open()) == 0 {
		return shot, errEmptyScreen
	}
	return shot, fmt.Errorf("%s gave a picture that is all black; switch the monitor on, and allow screen capture in the system's settings", s.Display.Name())
}

// show saves a picture in the project's state, where git does not list it, and gives it to a model that can see.
func (c call) show(img image.Image) (result tool.Result, path string, err error) {
	data, err := picture.PNG(img)
	if err != nil {
		return result, "", err
	}
	dir, err := project.StateDir(c.env.Project, picturesFolder)
	if err != nil {
		return result, "", err
	}
	path = filepath.Join(dir, "screen-"+time.Now().UTC().Format("20060102-150405.000000")+".png")
	if err := atomicfile.Write(path, data, 0o600); err != nil {
		return result, "", err
	}
	entries, _ := os.ReadDir(dir)
	entries = slices.DeleteFunc(entries, func(e os.DirEntry) bool { ours, _ := filepath.Match("screen-*.png", e.Name()); return !ours })
	for _, old := range entries[:max(len(entries)-keptPictures, 0)] {
		_ = os.Remove(filepath.Join(dir, old.Name()))
	}
	if c.env.Sees {
		result.Images = []chat.Image{{MIME: "image/png", Data: data}}
	}
	return result, path, nil
}

// dryRun marks what would be clicked, or the equal matches by their numbers.
func dryRun(ctx context.Context, c call, order hands.Click) (tool.Result, error) {
	select {
	case <-time.After(order.Delay):
	case <-ctx.Done():
	}
	deed, missed := c.Locate(ctx, order.Aim)
	targets := []scene.Target{deed.Target}
	if several, ok := errors.AsType[*scene.Ambiguous](missed); ok {
		targets = several.Matches
	} else if missed != nil {
		return tool.Result{}, missed
	} else {
		deed.Did = "Would click " + deed.Place() + "."
	}
	result, _ := report(deed, missed)
	shot, err := deed.Before.Capture(ctx, deed.Before.Layout.Bounds())
	if err != nil || targets[0].Unplaced {
		return result, missed
	}
	if c.env.Sees {
		shot = shot.Shrunk(shownSize)
	}
	var boxes []image.Rectangle
	for _, t := range targets {
		// The mark's cross is its centre, which has to be the point of the click.
		at, box := t.At.Floor(), cmp.Or(t.Free, t.Box)
		reach := image.Pt(min(at.X-box.Min.X, box.Max.X-at.X), min(at.Y-box.Min.Y, box.Max.Y-at.Y))
		boxes = append(boxes, shot.Pixels(image.Rectangle{at.Sub(reach), at.Add(reach)}))
	}
	shown, path, err := c.show(picture.Mark(shot.Image, boxes...))
	if err != nil {
		return tool.Result{}, err
	}
	c.Memory.Pictured(deed.Before, shot.Mapping)
	data := result.Data.(Acted)
	data.Picture = path
	shown.Output, shown.Data = strings.TrimSpace(result.Output+" Marked in "+c.env.Display(path)+"."), data
	return shown, missed
}
