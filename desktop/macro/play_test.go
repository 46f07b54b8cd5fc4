package macro

import (
	"context"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/oa/oa/agent/tool"
	"github.com/oa/oa/desktop/hands"
	"github.com/oa/oa/desktop/scene"
	"github.com/oa/oa/desktop/screen"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/sight"
)

// A stage is a display whose windows have no controls, and get a shade darker with each text that is typed.
type stage struct {
	screen.Display
	windows []screen.Window
	input   []string
	entered func()
	gesture func(screen.Gesture)
}

func windowOf(program, title string) screen.Window {
	frame := image.Rect(0, 0, 200, 200)
	return screen.Window{ID: title, Title: title, App: program, Bounds: frame, Frame: frame, Focused: true}
}

func stageOf(program, title string) *stage {
	return &stage{windows: []screen.Window{windowOf(program, title)}, entered: func() {}}
}

func (*stage) Name() string { return "X11" }

func (*stage) Monitors(context.Context) (screen.Layout, error) {
	return screen.Layout{{Bounds: image.Rect(0, 0, 400, 300), Scale: 1}}, nil
}

func (s *stage) Windows(context.Context) ([]screen.Window, error) {
	return slices.Clone(s.windows), nil
}

func (s *stage) Capture(_ context.Context, _ screen.Monitor, area image.Rectangle) (*image.RGBA, error) {
	img := image.NewRGBA(image.Rectangle{Max: area.Size()})
	draw.Draw(img, img.Rect, image.NewUniform(color.Gray{Y: uint8(250 - len(s.input))}), image.Point{}, draw.Src)
	return img, nil
}

func (s *stage) Type(_ context.Context, text string) error {
	s.input = append(s.input, text)
	return nil
}

func (s *stage) Press(_ context.Context, chord screen.Chord) error {
	if s.input = append(s.input, "<"+chord.String()+">"); chord[0] == screen.Enter {
		s.entered()
	}
	return nil
}

func (s *stage) Record(_ context.Context, on func(screen.Gesture)) error {
	s.gesture = on
	return nil
}

func (*stage) Read(context.Context, *feature.Caller, image.Image) ([]sight.Line, error) {
	return nil, nil
}

func (*stage) Embed(context.Context, *feature.Caller, []string) ([][]float32, error) {
	return nil, errors.ErrUnsupported
}

func (s *stage) player() Player {
	return Player{Hands: &hands.Hands{
		Eyes: &scene.Eyes{Display: s, Reader: s}, Memory: new(hands.Memory), Hold: context.Background,
		Ready: func(context.Context) error { return nil }, Permit: func(tool.Access) (bool, error) { return false, nil },
	}}
}

// enter runs steps for one row on a clock of its own, and returns what became of it.
func enter(t *testing.T, p Player, cell string, steps ...Step) (r Row) {
	synctest.Test(t, func(t *testing.T) {
		job := newClub(t).withOnly(steps...).mustOpen("Name\n" + cell)
		_ = job.Run(t.Context(), p, func(int) {})
		r = job.Rows[0]
	})
	return r
}

var (
	typeName = Step{Do: Type, Program: "club", Text: "{Name}", Replace: true}
	submit   = Step{Do: Key, Program: "club", Keys: "enter", Empties: []string{"Name"}}
)

func TestAWindowWithTheProgramsNameInItsTitleGetsNothing(t *testing.T) {
	s := stageOf("xterm", "club")
	if r := enter(t, s.player(), "Ann", typeName, submit); r.State != Failed || s.input != nil {
		t.Errorf("%+v after %q", r, s.input)
	}
}

func TestOnlyTheStepsOwnLineFeedSendsTheForm(t *testing.T) {
	s := stageOf("club", "Club")
	r := enter(t, s.player(), "\"Bo\nBo\tB\"", Step{Do: Type, Program: "club", Text: "{Name}\n"})
	if got := strings.Join(s.input, ""); r.State != Done || got != "Bo Bo B\n" {
		t.Errorf("%+v after %q", r, got)
	}
}

func TestARowIsNotDoneWhenItsResultIsNotSeen(t *testing.T) {
	for name, dialog := range map[string]bool{"a window opened": true, "was not emptied": false} {
		s := stageOf("club", "Club")
		if dialog {
			s.entered = func() { s.windows = slices.Insert(s.windows, 0, windowOf("club", "Error")) }
		}
		if r := enter(t, s.player(), "Ann", typeName, submit); r.State != Unknown || !strings.Contains(r.Detail, name) {
			t.Errorf("%+v", r)
		}
	}
}

func TestTakingOverLetsTheSubmittingStepFinish(t *testing.T) {
	s := stageOf("club", "Club")
	p := s.player()
	var take context.CancelCauseFunc
	p.Hold = func() (grip context.Context) {
		grip, take = context.WithCancelCause(context.Background())
		return grip
	}
	s.entered = func() { s.windows = nil; take(screen.ErrMoved) }
	if r := enter(t, p, "Ann", typeName, Step{Do: Key, Program: "club", Keys: "enter", Closes: "Club"}); r.State != Done {
		t.Errorf("%+v", r)
	}

	s.windows = []screen.Window{windowOf("club", "Club")}
	_, err := p.Press(t.Context(), hands.Press{Chords: []screen.Chord{{screen.Enter}}})
	if got := fmt.Sprint(err); !strings.HasPrefix(got, "Pressed enter") || !strings.Contains(got, "result was not seen") {
		t.Errorf("outside a macro: %s", got)
	}
}

func TestTypingThatNeverShowsIsNotWrittenDown(t *testing.T) {
	for _, lock := range []error{nil, screen.ErrLocked} {
		s, d := stageOf("club", "Club"), new(Draft)
		stop, err := d.Watch(t.Context(), s.player().Eyes, s, func(context.Context) error { return lock })
		if err != nil {
			t.Fatal(err)
		}
		for _, r := range "swordfish" {
			s.gesture(screen.Gesture{Text: string(r)})
		}
		stop()
		if steps, _ := d.Steps(); lock != nil && steps != nil || lock == nil && (len(steps) != 1 || steps[0].Text != passwordText) {
			t.Errorf("with %v: %+v", lock, steps)
		}
	}
}
