package vision

import (
	"bytes"
	"encoding/json"
	"errors"
	"image"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/oa/oa/agent/tool"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/sight"
)

// newForm returns a world in which a.png is read as a small form.
func newForm(t *testing.T) *world {
	w := newWorld(t)
	w.save(screen(image.Rect(0, 0, 600, 400)))
	line := func(text string, x, y int) sight.Line {
		box := image.Rect(x, y, x+60, y+20)
		return sight.Line{Text: text, Box: box, Words: []sight.Word{{Text: text, Box: box}}, Confidence: 0.99}
	}
	w.lines = []sight.Line{line("Total", 20, 20), line("42.00", 300, 22), line("Delete", 20, 100), line("Delete", 20, 200), line("Save", 400, 300)}
	return w
}

func (w *world) gives(result tool.Result, err error, parts ...string) {
	w.Helper()
	w.must(err)
	data, err := json.Marshal(result.Data)
	w.must(err)
	for _, part := range parts {
		if all := result.Output + "\n" + string(data); !strings.Contains(all, part) {
			w.Errorf("%q is missing from:\n%s", part, all)
		}
	}
}

func (w *world) points(target string) ([]Point, string) {
	w.Helper()
	result, err := w.call("vision", `{"image":"a.png","action":"point","prompt":"`+target+`"}`, false)
	w.must(err)
	answer, _ := result.Data.(Answer)
	return answer.Points, result.Output
}

func anySure(points []Point) bool {
	return slices.ContainsFunc(points, func(p Point) bool { return p.Sure })
}

func TestOCR(t *testing.T) {
	w := newForm(t)
	result, err := w.call("ocr", `{"path":"a.png"}`, false)
	w.gives(result, err, "Total\t42.00\nDelete\nDelete\nSave", `{"text":"Save","box":{"x":400,"y":300,"width":60,"height":20}`)
	w.lines = nil
	result, err = w.call("ocr", `{"image":"a.png"}`, false)
	w.gives(result, err, "No text was found in a.png", `"lines":[]`)
	w.must(os.WriteFile(filepath.Join(w.dir, "a.png"), []byte("no picture"), 0o644))
	_, err = w.call("ocr", `{"image":"a.png"}`, false)
	w.fails(err, "a.png")
}

func TestImageRead(t *testing.T) {
	w := newForm(t)
	read := func(sees bool) (tool.Result, error) { return w.call("image_read", `{"image":"a.png"}`, sees) }
	result, err := read(false)
	w.gives(result, err, "PNG, 600×400 pixels", "no vision model", "Total\t42.00")

	w.readErr = &feature.NeedsSetup{Feature: "desktop", Cause: errors.New("no OCR")}
	if result, err = read(false); !errors.Is(err, w.readErr) || !strings.Contains(result.Output, "600×400") {
		t.Errorf("with neither: %q, %v", result.Output, err)
	}
	w.model("any", "A blank page.")
	result, err = read(false)
	if w.gives(result, err, "describes it: A blank page.", "no OCR"); len(result.Images) > 0 {
		t.Error("a model that cannot see was given the picture")
	}

	for size, want := range map[image.Point]image.Point{{600, 400}: {600, 400}, {2880, 1800}: {1280, 800}} {
		w.save(screen(image.Rectangle{Max: size}))
		result, err = read(true)
		w.must(err)
		shown, _, err := image.DecodeConfig(bytes.NewReader(result.Images[0].Data))
		if err != nil || image.Pt(shown.Width, shown.Height) != want || strings.Contains(result.Output, "shown at") != (size != want) {
			t.Errorf("%v is shown at %d×%d (%v): %s", size, shown.Width, shown.Height, err, result.Output)
		}
	}
}

func TestTheOtherActionsNeedAModel(t *testing.T) {
	w := newForm(t)
	for _, action := range []string{"caption", "query", "detect"} {
		_, err := w.call("vision", `{"image":"a.png","action":"`+action+`","prompt":"it"}`, false)
		if need, ok := errors.AsType[*feature.NeedsSetup](err); !ok || need.Job != Job {
			t.Errorf("%s: %v", action, err)
		}
		w.fails(err, "oa setup desktop")
	}
	_, err := w.call("vision", `{"image":"a.png","action":"point","prompt":" "}`, false)
	w.fails(err, "needs a prompt")

	w.model("qwen3-vl", "Two.", `[{"bbox_2d": [100, 250, 500, 1000]}]`, "[]")
	result, err := w.call("vision", `{"image":"a.png","question":"How many?"}`, false)
	w.gives(result, err, `"answer":"Two."`)
	for _, want := range []string{`"boxes":[{"x":60,"y":100,"width":240,"height":300}]`, `"boxes":[]`} {
		result, err = w.call("vision", `{"image":"a.png","action":"detect","prompt":"cat"}`, false)
		w.gives(result, err, want)
	}
	w.model("UGround-V1-2B")
	_, err = w.call("vision", `{"image":"a.png","action":"detect","prompt":"cat"}`, false)
	w.fails(err, "use the action point")
}

func TestPointGoesByTextFirst(t *testing.T) {
	w := newForm(t)
	if points, out := w.points("Delete"); len(points) < 2 || anySure(points) || !strings.Contains(out, "Several") {
		t.Errorf("two alike, with no model: %v\n%s", points, out)
	}
	if points, out := w.points("zebra"); points == nil || anySure(points) || !strings.Contains(out, "no vision model") {
		t.Errorf("absent, with no model: %v\n%s", points, out)
	}

	w.model("qwen3-vl")
	if points, _ := w.points("Save"); points[0] != (Point{430, 310, true, "ocr", "Save"}) || anySure(points[1:]) || len(w.own.Requests()) > 0 {
		t.Errorf("text: %v, after %d questions", points, len(w.own.Requests()))
	}
	if _, out := w.points("zebra"); !strings.Contains(out, "Only text was searched") {
		t.Errorf("the model's failure is not told: %s", out)
	}

	agreeing := []string{"[300, 300]", "[333, 333]", "yes"}
	w.model("qwen3-vl", slices.Repeat(agreeing, 3)...)
	if points, _ := w.points("Delete"); anySure(points) || points[0].Via != "ocr" || points[len(points)-1].Via != "vision" {
		t.Errorf("two alike: %v", points)
	}
	for _, w.readErr = range []error{nil, errors.New("no OCR")} {
		if points, _ := w.points("zebra"); points[0] != (Point{X: 180, Y: 120, Sure: true, Via: "vision"}) {
			t.Errorf("an icon, with %v: %v", w.readErr, points)
		}
	}
	w.own = nil
	if _, err := w.call("vision", `{"image":"a.png","action":"point","prompt":"Save"}`, false); !errors.Is(err, w.readErr) {
		t.Errorf("with neither: %v", err)
	}
}
