package macro

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/oa/oa/desktop/hands"
	"github.com/oa/oa/desktop/scene"
	"github.com/oa/oa/desktop/screen"
)

// defaultSeconds is how long a step waits for its target, and again for its result.
const defaultSeconds = 5

// A Player carries steps out.
type Player struct {
	*hands.Hands
	Launch func(ctx context.Context, program, file string) (hands.Deed, error)
}

// playAll plays steps[from:to]. written are the same with their placeholders.
func (p Player) playAll(ctx context.Context, written, steps []Step, from, to int) error {
	for i := from; i < to; i++ {
		if err := p.play(ctx, written[i], steps[i]); err != nil {
			return fmt.Errorf("step %d (%s): %w", i+1, steps[i], err)
		}
	}
	return nil
}

func (s Step) aim() hands.Aim {
	patience := time.Duration(cmp.Or(s.Seconds, defaultSeconds)) * time.Second
	return hands.Aim{Target: s.Target, Program: s.Program, Title: s.Window, Focused: true, Strict: true, Patience: patience}
}

func (p Player) play(ctx context.Context, written, s Step) (err error) {
	a := s.aim()
	if s.Do != Launch && s.Do != Wait {
		if err := p.Raise(ctx, a); err != nil {
			return err
		}
	}
	var deed hands.Deed
	expect := hands.Expect{Result: func(c scene.Change) bool { return s.unmet(c) == "" }, Within: a.Patience}
	if s.Quiet {
		expect = hands.Expect{}
	}
	if p.Committing != nil && (s.Do == Launch || s.Do == Wait) {
		// These give no input, before which the hands would call it.
		if _, err := p.Committing(ctx); err != nil {
			return err
		}
	}
	switch s.Do {
	case Click:
		click := hands.Click{Aim: a, Button: s.Button, Double: s.Double, Expect: expect}
		if s.Checked != "" {
			click.Checked = new(s.Checked == yes)
		}
		deed, err = p.Click(ctx, click)
	case Type:
		typing := hands.Typing{Aim: a, Text: s.Text, Replace: s.Replace, Secret: slices.ContainsFunc(written.names(), isVariable)}
		if s.expectsChange() || s.Shows != "" {
			typing.Expect = expect
		}
		if s.Text != "" || s.Replace {
			deed, err = p.Type(ctx, typing)
		}
		if errors.Is(err, hands.ErrAltered) && s.Quiet && !strings.ContainsAny(s.Text, "\t\n") {
			err = nil
		}
	case Key:
		chords, _ := screen.ParseChords(s.Keys)
		deed, err = p.Press(ctx, hands.Press{Aim: a, Chords: chords, Expect: expect})
	case Scroll:
		_, err = p.Scroll(ctx, hands.Scroll{Aim: a, Right: s.Right, Down: s.Down})
	case Drag:
		_, deed, err = p.Drag(ctx, hands.Drag{Aim: a, To: s.To, Button: s.Button})
	case Launch:
		if deed, err = p.Launch(ctx, s.Program, s.File); err == nil && deed.Window == nil {
			err = errors.New(deed.Did)
		}
	case Close:
		deed, err = p.Dismiss(ctx, a)
	case Wait:
		_, err = p.Await(ctx, a, false)
	}
	if err != nil {
		return err
	}
	return p.verify(ctx, s, deed)
}

func (p Player) verify(ctx context.Context, s Step, deed hands.Deed) error {
	if deed.Compared && s.unmet(deed.Change) != "" {
		return fmt.Errorf("it did not verify: %s. %s", s.unmet(deed.Change), deed.Change)
	}
	if s.Shows == "" {
		return nil
	}
	a := s.aim()
	a.Target, a.Title = `"`+s.Shows+`"`, ""
	if _, err := p.Await(ctx, a, false); err != nil {
		return fmt.Errorf("it did not verify: %w", err)
	}
	return nil
}

func (s Step) expectsChange() bool {
	return s.Opens != "" || s.Closes != "" || s.Empties != nil || s.Checked != ""
}

// unmet returns what a step expects and a change lacks, or "".
func (s Step) unmet(c scene.Change) string {
	titled := func(windows []*scene.Window, title string) bool {
		return slices.ContainsFunc(windows, func(w *scene.Window) bool {
			return title == menuTitle && w.Popup || w.Ordinary() && (title == anyTitle || hands.SameTitle(w.Title, title))
		})
	}
	switch {
	case s.Opens != "" && !titled(c.Opened, s.Opens):
		return scene.Quote(s.Opens) + " did not open"
	case s.Closes != "" && !titled(c.Closed, s.Closes):
		return scene.Quote(s.Closes) + " did not close"
	case s.Opens == "" && s.Do != Close && s.Do != Launch && slices.ContainsFunc(c.Opened, func(w *scene.Window) bool {
		return w.Ordinary() && (w.Modal || w.Parent != "" || w.Program == s.Program)
	}):
		return "a window opened, which the step does not name under opens"
	case s.Checked != "" && !slices.ContainsFunc(c.Altered, func(a scene.Alteration) bool {
		return a.Is.Checked != a.Was.Checked && a.Is.Checked == (s.Checked == yes)
	}):
		return "it did not change its state"
	case s.Shows != "" && !s.Quiet && !s.expectsChange() && !showsAnew(c, s.Shows):
		return scene.Quote(s.Shows) + " did not appear anew (if it stays from one entry to the next, give the step quiet = true)"
	case !s.expectsChange() && !s.Quiet && s.Shows == "" && !c.Any() && c.Caret == nil:
		return "nothing happened"
	}
	for _, name := range s.Empties {
		fields := slices.DeleteFunc(scene.Items(c.After.Windows...), func(i *scene.Item) bool { return !i.Editable() || !strings.EqualFold(i.Name, name) })
		// A window that opens or closes may take the field out of sight.
		unseen := len(fields) == 0 && s.Opens == "" && s.Closes == ""
		if unseen || !c.Telling() || slices.ContainsFunc(fields, func(i *scene.Item) bool { return i.Value != "" }) {
			return "the field " + scene.Quote(name) + " was not emptied"
		}
	}
	return ""
}

// showsAnew reports whether a text has appeared. One that the last row has left there proves nothing.
func showsAnew(c scene.Change, text string) bool {
	showing := func(s *scene.Scene) []*scene.Item {
		return slices.DeleteFunc(scene.Items(s.Windows...), func(i *scene.Item) bool { return !strings.Contains(strings.ToLower(i.Name), strings.ToLower(text)) })
	}
	old := showing(c.Before)
	return slices.ContainsFunc(showing(c.After), func(i *scene.Item) bool {
		return !slices.ContainsFunc(old, func(o *scene.Item) bool { return i.Same(o) && i.Name == o.Name })
	})
}

// These stand in opens and closes for a window with no title of its own.
const (
	menuTitle = "(menu)"
	anyTitle  = "*"
)
