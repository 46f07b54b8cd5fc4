package vision

import (
	"fmt"
	"image"
	"math"
	"strings"
	"testing"

	"github.com/oa/oa/internal/sight"
	"github.com/oa/oa/internal/testkit/modelserver"
)

func TestAConventionGoesByTheName(t *testing.T) {
	for want, names := range map[convention][]string{
		qwen25:   {"qwen2.5vl:7b", "Qwen/Qwen2.5-VL-3B-Instruct", "qwen2_5_vl"},
		qwen3:    {"qwen3-vl:8b", "/m/Qwen3VL-2B-Instruct-Q4_K_M.gguf", "qwen3.5:2b", "unsloth/Qwen3.8-27B-GGUF", "qwen3_5_2b"},
		uiTars10: {"UI-TARS-7B-DPO", "ui-tars-2b-sft", "bytedance/ui-tars-72b"},
		uiTars15: {"ByteDance-Seed/UI-TARS-1.5-7B", "ui-tars1.5:7b", "UI-TARS-1.5-7B-qwen2.5-vl"},
		uGround:  {"osunlp/UGround-V1-7B"},
		"":       {"gpt-4o", "SmolVLM-256M", "Qwen2-VL-7B", "qwen3:8b", "qwen3_8b", "osunlp/UGround", "UI-TARS-2", "moondream", "default"},
	} {
		for _, name := range names {
			if got := conventionOf(name); got != want {
				t.Errorf("%s has %q, want %q", name, got, want)
			}
		}
	}
}

// served is the size that a server makes of a picture: whole squares of 28, from 100 to 1,280 of them.
func served(size image.Point) (w, h float64) {
	x, y := float64(size.X)/28, float64(size.Y)/28
	w, h = math.Round(x), math.Round(y)
	if scale := math.Sqrt(x * y / 1280); w*h > 1280 {
		w, h = math.Floor(x/scale), math.Floor(y/scale)
	} else if scale := math.Sqrt(x * y / 100); w*h < 100 {
		w, h = math.Ceil(x/scale), math.Ceil(y/scale)
	}
	return w * 28, h * 28
}

func TestAServerLeavesTheSizeAlone(t *testing.T) {
	for width := 1; width < 9000; width += 1 + width/3 {
		for height := 1; height < 9000; height += 1 + height/3 {
			sent := qwen25.size(image.Pt(width, height))
			if w, h := served(sent); image.Pt(int(w), int(h)) != sent || max(w, h) >= 200*min(w, h) {
				t.Fatalf("%d×%d is sent at %v, which becomes %v×%v", width, height, sent, w, h)
			}
		}
	}
}

// pointing plays a model that points at the red in a picture. Its positions run up to scale, or with 0 are pixels as served.
func pointing(t *testing.T, format string, scale float64) modelserver.Script {
	return func(r *modelserver.Request) modelserver.Step {
		if r.Temperature == nil || *r.Temperature != 0 || len(r.Last().Images) != 1 || !strings.Contains(r.Last().Text, "red square") {
			return modelserver.Fail(400, "a bad request")
		}
		if raw := string(r.Last().Raw); strings.Index(raw, "red square") < strings.Index(raw, "image_url") {
			return modelserver.Fail(400, "the question comes before its picture")
		}
		size, red := redIn(t, r.Last().Images[0])
		if strings.Contains(r.Last().Text, "yes or no") {
			return modelserver.Say(map[bool]string{false: "**Yes**", true: "No"}[red.Empty()])
		}
		w, h := scale, scale
		if scale == 0 {
			w, h = served(size)
		}
		middle := red.Min.Add(red.Max).Div(2)
		return modelserver.Say(fmt.Sprintf(format, float64(middle.X)/float64(size.X)*w, float64(middle.Y)/float64(size.Y)*h))
	}
}

func TestEachConventionHitsTheTarget(t *testing.T) {
	const asJSON = "```json\n[\n\t{\"point_2d\": [%.0f, %.0f], \"label\": \"square (1, 2)\"}\n]\n```"
	for _, c := range []struct {
		model, setting, format string
		scale                  float64
	}{
		{"qwen2.5vl:7b", "", asJSON, 0},
		{"qwen3.5:4b", "", asJSON, 1000},
		{"UI-TARS-7B-DPO", "", "Thought: Not (5,5).\nAction: click(start_box='(%.0f,%.0f)')", 1000},
		{"UI-TARS-1.5-7B", "", "Action: click(start_box='<|box_start|>(%.0f,%.0f)<|box_end|>')", 0},
		{"UGround-V1-2B", "", "(%.0f, %.0f)", 1000},
		{"my-model", "fractions", "[%.3f, %.3f]", 1},
		{"qwen3.5:4b", "qwen2.5-vl", `<points x1="%.0f" y1="%.0f" alt="square">square</points>`, 0},
	} {
		t.Run(c.model+c.setting, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			w.flags[coordinates.Name()] = c.setting
			w.own = modelserver.Run(t, modelserver.Config{API: modelserver.OpenAI, Model: c.model, Script: pointing(t, c.format, c.scale)})
			// A monitor to the left of the main one.
			target := image.Pt(-130, 777)
			spots, err := w.Point(t.Context(), w.caller(), screen(image.Rect(-1600, 0, 0, 900), target), "the red square")
			w.must(err)
			if len(spots) != 1 || !spots[0].Sure || distance(spots[0], sight.Spot{X: -130, Y: 777}) > 2 {
				t.Errorf("got %+v, want %v", spots, target)
			}
		})
	}
}

// A screen of 1440×900 points at scale 2 is shrunk to 1280×800, where the model picks (640, 200).
func TestAShrunkenPictureMapsBackToItsOwnPixels(t *testing.T) {
	capture, want := screen(image.Rect(0, 0, 2880, 1800)), sight.Spot{X: 1440, Y: 450}
	shrunk := view{capture, capture.Bounds(), image.Pt(1280, 800)}
	if got := shrunk.spot(regionsIn("[640, 200]", qwen25, shrunk.size)[0]); got != want {
		t.Errorf("in pixels: got %+v", got)
	}
	w := newWorld(t)
	w.model("qwen3-vl", `[{"point_2d": [500, 250]}]`, "[]")
	spots, err := w.Point(t.Context(), w.caller(), capture, "Save")
	w.must(err)
	if sent, _ := redIn(t, w.own.Requests()[0].Last().Images[0]); sent != shrunk.size || len(spots) != 1 || spots[0] != want {
		t.Errorf("on the grid: sent %v, got %+v", sent, spots)
	}
}

func TestWhenAPointIsSure(t *testing.T) {
	// The first spot lies a third into the closer look.
	const first, again = "[300, 300]", "[333, 333]"
	for name, c := range map[string]struct {
		model   string
		replies []string
		spots   int
		sure    bool
		failure string
	}{
		"all agree":            {replies: []string{first, again, "Yes, it does."}, spots: 1, sure: true},
		"named twice":          {replies: []string{first + "[301, 300]", again, "yes"}, spots: 1, sure: true},
		"denied":               {replies: []string{first, again, "No."}, spots: 1},
		"half denied":          {replies: []string{first, again, "Yes or no: it is not there."}, spots: 1},
		"elsewhere":            {replies: []string{first, "[450, 333]"}, spots: 1},
		"always the middle":    {replies: []string{"[500, 500]", "[500, 500]"}, spots: 1},
		"gone":                 {replies: []string{first, "[]"}, spots: 1},
		"two when closer":      {replies: []string{first, again + "[600, 333]"}, spots: 1},
		"outside when closer":  {replies: []string{first, "[333, 1200]"}, spots: 1},
		"several":              {replies: []string{first + "[700, 300]"}, spots: 2},
		"absent":               {replies: []string{"I see no such thing."}},
		"unknown convention":   {model: "gpt-4o", replies: []string{first}, spots: 1},
		"beyond the grid":      {replies: []string{"[1001, 300]"}, failure: "outside the picture"},
		"negative":             {replies: []string{first + "[-4, 300]"}, failure: "vision.coordinates"},
		"fails when confirmed": {replies: []string{first, again}, failure: "the vision model (qwen3-vl)"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			if c.model == "" {
				c.model = "qwen3-vl"
			}
			w.model(c.model, c.replies...)
			spots, err := w.Point(t.Context(), w.caller(), screen(image.Rect(0, 0, 600, 400)), "Save")
			if c.failure != "" {
				w.fails(err, c.failure)
			} else if asked := len(w.own.Requests()); err != nil || asked != len(c.replies) {
				t.Errorf("asked %d times: %v", asked, err)
			}
			if len(spots) != c.spots || len(spots) > 0 && spots[0].Sure != c.sure {
				t.Errorf("got %+v", spots)
			}
		})
	}
}

func TestTheCloserLookNeverCentresTheSpot(t *testing.T) {
	bounds := image.Rect(-100, 0, 1820, 1080)
	for x := bounds.Min.X; x < bounds.Max.X; x += 7 {
		for y := 0; y < bounds.Max.Y; y += 7 {
			area := aside(sight.Spot{X: float64(x), Y: float64(y)}, 480, bounds)
			off := image.Pt(x, y).Sub(area.Min.Add(area.Max).Div(2))
			if !area.In(bounds) || !image.Pt(x, y).In(area) || math.Hypot(float64(off.X), float64(off.Y)) < 100 {
				t.Fatalf("%d,%d is looked at in %v", x, y, area)
			}
		}
	}
}

func TestTheFormsOfAPosition(t *testing.T) {
	point, box := region{.1, .2, .1, .2}, region{.1, .2, .3, .4}
	for reply, want := range map[string]region{
		`{"x": 100, "y": 200}`:                            point,
		"<point>100 200</point>":                          point,
		"It is at (0.1, 0.2).":                            point,
		`[{"bbox_2d":[100,200,300,400],"label":"[1,2]"}]`: box,
		"<|box_start|>(100,200),(300,400)<|box_end|>":     box,
	} {
		if got := regionsIn(reply, "", image.Pt(280, 280)); len(got) != 1 || got[0] != want {
			t.Errorf("%s: got %v", reply, got)
		}
	}
}

func TestATinyPictureAndAnEmptyOne(t *testing.T) {
	w := newWorld(t)
	w.model("qwen3-vl", "[1000, 1000]", "[500, 500]", "no")
	if spots, err := w.Point(t.Context(), w.caller(), screen(image.Rect(0, 0, 1, 1)), "it"); err != nil || len(spots) != 1 || spots[0] != (sight.Spot{}) {
		t.Errorf("got %v, %v", spots, err)
	}
	_, err := w.Query(t.Context(), w.caller(), screen(image.Rectangle{}), "What?")
	w.fails(err, "empty")
}
