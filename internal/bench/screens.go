package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"image/png"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/oa/oa/senses/sensestest"
)

// A screenTarget is a line of targets.jsonl.
type screenTarget struct {
	Image, Instruction, Kind string
	// Box is x, y, width and height.
	Box [4]int `json:"bbox"`
}

// A screenshot is a picture with its targets.
type screenshot struct {
	name    string
	targets []screenTarget
	heldOut bool
}

type pointed struct {
	X, Y int
	Sure bool
	Via  string
}

func (t screenTarget) holds(p pointed) bool {
	return p.X >= t.Box[0] && p.X <= t.Box[0]+t.Box[2] && p.Y >= t.Box[1] && p.Y <= t.Box[1]+t.Box[3]
}

// A share is a count out of a total.
type share struct{ count, total int }

func (s *share) add(counts bool) {
	if s.total++; counts {
		s.count++
	}
}

func (s share) String() string {
	return fmt.Sprintf("%s (%.1f%%)", outOf(s.count, s.total), 100*float64(s.count)/float64(max(s.total, 1)))
}

// A pointing is the score on a set of pictures. Covered counts only the text targets that were both sure and right.
type pointing struct{ text, icons, sure, covered share }

func (p *pointing) add(t screenTarget, hit, sure bool) {
	if sure {
		p.sure.add(hit)
	}
	if t.Kind != "text" {
		p.icons.add(hit)
		return
	}
	p.text.add(hit)
	p.covered.add(hit && sure)
}

func (b *bench) screens(ctx context.Context) error {
	shots, dir, err := b.copyScreens(ctx)
	if err != nil {
		return err
	}
	paddle, err := sensestest.Prepare(ctx, os.Stderr)
	if err != nil {
		return err
	}
	// Naming a server with no model keeps oa from one that the cache may hold.
	empty := httptest.NewServer(http.NotFoundHandler())
	defer empty.Close()
	for _, engine := range []struct {
		name, model string
		textTarget  int
	}{{"PP-OCR", paddle, 85}, {"Tesseract", "tesseract", 75}} {
		o, err := b.scriptedOA()
		if err != nil {
			return err
		}
		progress("pointing with %s", engine.name)
		err = b.pointAtAll(ctx, o.with("OA_OCR_MODEL="+engine.model, "OA_VISION_URL="+empty.URL), dir, shots, engine.name, engine.textTarget)
		if o.shutdown(); err != nil {
			return err
		}
	}
	return nil
}

const warmUpPicture = "blank.png"

// copyScreens puts the pictures in a project. --every takes them in pairs, so that both halves remain.
func (b *bench) copyScreens(ctx context.Context) (shots []screenshot, dir string, err error) {
	source := filepath.Join(os.Getenv("OA_CORPUS"), "screens")
	table, err := os.ReadFile(filepath.Join(source, "targets.jsonl"))
	if err != nil {
		return nil, "", fmt.Errorf("%w; set OA_CORPUS to the folder of the test data", err)
	}
	targets := map[string][]screenTarget{}
	for line := range strings.Lines(string(table)) {
		var t screenTarget
		if err := json.Unmarshal([]byte(line), &t); err != nil {
			return nil, "", fmt.Errorf("targets.jsonl: %w", err)
		}
		targets[t.Image] = append(targets[t.Image], t)
	}
	if len(targets) == 0 {
		return nil, "", errors.New("targets.jsonl is empty")
	}
	var blank strings.Builder
	if err := png.Encode(&blank, image.NewGray(image.Rect(0, 0, 320, 200))); err != nil {
		return nil, "", err
	}
	content := files{warmUpPicture: blank.String()}
	for i, path := range slices.Sorted(maps.Keys(targets)) {
		if i/2%max(1, b.every) != 0 {
			continue
		}
		picture, err := os.ReadFile(filepath.Join(source, path))
		if err != nil {
			return nil, "", err
		}
		content[filepath.Base(path)] = string(picture)
		shots = append(shots, screenshot{filepath.Base(path), targets[path], i%2 == 1})
	}
	dir, err = b.newProject(ctx, content)
	return shots, dir, err
}

func (b *bench) pointAtAll(ctx context.Context, o *oa, dir string, shots []screenshot, engine string, textTarget int) error {
	if _, err := o.point(ctx, dir, warmUpPicture, "anything"); err != nil {
		return err
	}
	var tuning, heldOut, whole pointing
	var times []time.Duration
	for _, shot := range shots {
		half := &tuning
		if shot.heldOut {
			half = &heldOut
		}
		for i, t := range shot.targets {
			started := time.Now()
			points, err := o.point(ctx, dir, shot.name, t.Instruction)
			if err != nil {
				return err
			}
			// oa remembers what it has read, so only the first call pays for OCR.
			if i == 0 {
				times = append(times, time.Since(started))
			}
			hit, sure := len(points) > 0 && t.holds(points[0]), len(points) > 0 && points[0].Sure
			half.add(t, hit, sure)
			whole.add(t, hit, sure)
		}
	}
	b.reportPointing(engine+", tuning half", tuning, textTarget)
	b.reportPointing(engine+", held-out half", heldOut, textTarget)
	b.reportPointing(engine+", all", whole, textTarget)
	b.report.check(engine+": median call on a new picture", millis(median(times)), "≤ 1000 ms", median(times) <= time.Second)
	return nil
}

func (b *bench) reportPointing(set string, p pointing, textTarget int) {
	check := func(figure string, s share, percent int) {
		b.report.check(set+": "+figure, s.String(), fmt.Sprintf("≥ %d%%", percent), s.total > 0 && s.count*100 >= s.total*percent)
	}
	check("text targets hit", p.text, textTarget)
	b.report.note(set+": icons hit", p.icons.String())
	check("sure points that are right", p.sure, 90)
	check("text targets sure and right", p.covered, 60)
}

func (o *oa) point(ctx context.Context, dir, picture, prompt string) ([]pointed, error) {
	args, err := json.Marshal(map[string]string{"image": picture, "action": "point", "prompt": prompt})
	if err != nil {
		return nil, err
	}
	cmd := o.command(ctx, "tool", "--yes", "--json", "vision", string(args))
	cmd.Dir, cmd.Stderr = dir, os.Stderr
	out, runErr := cmd.Output()
	var result struct {
		OK     bool
		Output string
		Data   struct{ Points []pointed }
	}
	if err := json.Unmarshal(out, &result); err != nil || !result.OK {
		return nil, errors.Join(fmt.Errorf("pointing in %s: %s", picture, result.Output), runErr, err)
	}
	if slices.ContainsFunc(result.Data.Points, func(p pointed) bool { return p.Via != "ocr" }) {
		return nil, errors.New("a vision model gave a point, and this part measures oa without one")
	}
	return result.Data.Points, nil
}
