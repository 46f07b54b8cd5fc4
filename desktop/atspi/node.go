package atspi

import (
	"context"
	"errors"
	"image"
	"strconv"
	"time"

	"github.com/godbus/dbus/v5"

	"github.com/oa/oa/internal/aim"
)

func (b *Bus) text(ctx context.Context, r Ref, most int32) string {
	// Qt gives nothing for an end that lies beyond the text.
	count := answerOrZero[int32](b.askProperty(ctx, r, "Text", "CharacterCount"))
	if count <= 0 {
		return ""
	}
	return answerOrZero[string](b.ask(ctx, r, prefix+"Text.GetText", int32(0), min(count, most)))
}

func (b *Bus) number(ctx context.Context, r Ref) string {
	value, err := answer[float64](b.askProperty(ctx, r, "Value", "CurrentValue"))
	if err != nil {
		return ""
	}
	return strconv.FormatFloat(value, 'g', 6, 64)
}

func (b *Bus) at(ctx context.Context, r Ref, p image.Point) Ref {
	return answerOrZero[Ref](b.ask(ctx, r, prefix+"Component.GetAccessibleAtPoint", int32(p.X), int32(p.Y), uint32(0)))
}

// A Content is the part of a field around its caret.
type Content struct {
	// Before ends at the caret, and After begins there.
	Before, After string
	// Length is that of the whole, in characters.
	Length int
}

// Read returns up to reach characters on each side of a field's caret.
func (b *Bus) Read(ctx context.Context, c Control, reach int) (Content, error) {
	if c.Role == aim.Password {
		return Content{}, errors.New("a password field is never read")
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	caretAt := b.askProperty(ctx, c.Ref, "Text", "CaretOffset")
	count, err := answer[int32](b.askProperty(ctx, c.Ref, "Text", "CharacterCount"))
	if err != nil {
		return Content{}, err
	}
	if count == 0 && c.Role == aim.Spinner {
		// The parts of a page's date have a number and no text.
		return Content{Before: b.number(ctx, c.Ref)}, ctx.Err()
	}
	caret := answerOrZero[int32](caretAt)
	if caret < 0 || caret > count {
		caret = count
	}
	between := func(from, to int32) string {
		if from >= to {
			return ""
		}
		return answerOrZero[string](b.ask(ctx, c.Ref, prefix+"Text.GetText", from, to))
	}
	content := Content{between(max(caret-int32(reach), 0), caret), between(caret, min(caret+int32(reach), count)), int(count)}
	return content, ctx.Err()
}

// HasFocus reports whether keys would go to a control now.
func (b *Bus) HasFocus(ctx context.Context, c Control) bool {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	return stateOf(b.ask(ctx, c.Ref, prefix+"Accessible.GetState")).has(focused)
}

// Activate does what a click would, for a control whose place on the screen cannot be known.
func (b *Bus) Activate(ctx context.Context, c Control) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	var asked question
	switch c.Role {
	case aim.Field, aim.Password, aim.Spinner, aim.Terminal:
		// The action of a field is Enter.
		asked = b.ask(ctx, c.Ref, prefix+"Component.GrabFocus")
	case aim.Tab, aim.Item:
		parent := answerOrZero[Ref](b.askProperty(ctx, c.Ref, "Accessible", "Parent"))
		index := answerOrZero[int32](b.ask(ctx, c.Ref, prefix+"Accessible.GetIndexInParent"))
		if answerOrZero[bool](b.ask(ctx, parent, prefix+"Selection.SelectChild", index)) {
			return nil
		}
		fallthrough
	default:
		asked = b.ask(ctx, c.Ref, prefix+"Action.DoAction", int32(0))
	}
	done, err := answer[bool](asked)
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		// A program answers only once the dialog that the action opened has closed.
		return nil
	case err == nil && !done:
		return errors.New("the program refused the action")
	}
	return err
}

// Overlaid reports whether a web page draws something else over a control at p, such as a dialog's backdrop.
func (b *Bus) Overlaid(ctx context.Context, c Control, p image.Point) bool {
	if c.Page.null() || c.Floats {
		return false
	}
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	// Chromium first answers with a guess, and has the truth only when it is asked again.
	const tries, pause = 4, 15 * time.Millisecond
	agreed := 0
	for try := 0; try < tries && agreed < 2 && ctx.Err() == nil; try++ {
		if try > 0 {
			time.Sleep(pause)
		}
		// The parts of a date are hit as a whole.
		if hit := b.deepestAt(ctx, c.Page, p); hit.null() || b.within(ctx, hit, c.Ref) || c.Role == aim.Spinner && b.within(ctx, c.Ref, hit) {
			agreed++
		} else {
			agreed = 0
		}
	}
	return agreed == 0
}

func (b *Bus) deepestAt(ctx context.Context, from Ref, p image.Point) (hit Ref) {
	for range maxDepth {
		next := b.at(ctx, from, p)
		if next.null() || next == from {
			break
		}
		hit, from = next, next
	}
	return hit
}

func (b *Bus) within(ctx context.Context, inner, outer Ref) bool {
	for depth := 0; depth < maxDepth && !inner.null() && inner.Path != rootPath; depth++ {
		if inner == outer {
			return true
		}
		inner = answerOrZero[Ref](b.askProperty(ctx, inner, "Accessible", "Parent"))
	}
	return false
}

// SetValue moves a slider, and returns the value that it has taken.
func (b *Bus) SetValue(ctx context.Context, c Control, value float64) (float64, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	set := b.ask(ctx, c.Ref, properties+"Set", prefix+"Value", "CurrentValue", dbus.MakeVariant(value))
	select {
	case <-set.call.Done:
	case <-ctx.Done():
	}
	// A page takes it a moment later.
	const tries, pause = 10, 30 * time.Millisecond
	for try := 0; ; try++ {
		now, err := answer[float64](b.askProperty(ctx, c.Ref, "Value", "CurrentValue"))
		if err != nil || now == value || try == tries {
			return now, err
		}
		time.Sleep(pause)
	}
}
