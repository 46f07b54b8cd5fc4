package hands

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
	"golang.org/x/text/unicode/norm"

	"github.com/oa/oa/desktop/atspi"
	"github.com/oa/oa/desktop/scene"
	"github.com/oa/oa/desktop/screen"
	"github.com/oa/oa/internal/aim"
)

// ErrAltered is wrapped when a field does not hold what was typed into it.
var ErrAltered = errors.New("the text did not arrive as it was typed")

// typeChecked types text that stays in one field, and returns a sentence on how that was checked.
func (h *Hands) typeChecked(ctx context.Context, w *scene.Window, field *scene.Item, text string, replace bool) (string, error) {
	enter := func() error {
		if !replace {
			return h.send(ctx, w, text)
		}
		err := h.checkFocus(ctx, w)
		if err == nil {
			err = h.selectAll(ctx, field)
		}
		if err == nil && text == "" {
			err = h.chords(ctx, screen.Chord{screen.Backspace})
		}
		if err != nil {
			return err
		}
		return h.send(ctx, w, text)
	}
	switch {
	case text == "" && !replace:
		return "", nil
	case field != nil && field.Role == aim.Password:
		return "It is a password field, so it was not read back.", enter()
	case field != nil && field.Editable() && field.Ref != atspi.Ref{}:
		check, err := h.checkByTree(ctx, field, text, replace, enter)
		if field.MayBeMasked() && !h.showsText(ctx, field) {
			if errors.Is(err, ErrAltered) {
				err = ErrAltered
			}
			check = "It arrived. The field may hide its text, so that is not repeated."
		}
		return check, err
	}
	return h.checkByPixels(ctx, w, field, text, replace, enter)
}

// showsText looks at a field again, once its program has had the time to draw.
func (h *Hands) showsText(ctx context.Context, field *scene.Item) bool {
	sleep(ctx, moment)
	s, err := h.Look(ctx)
	if err != nil || s.Window(field.In.ID) == nil {
		return false
	}
	s.Walk(ctx, s.Window(field.In.ID))
	return slices.ContainsFunc(scene.Items(s.Windows...), func(i *scene.Item) bool { return i.Same(field) && i.Value != "" })
}

func (h *Hands) checkByTree(ctx context.Context, field *scene.Item, text string, replace bool, enter func() error) (string, error) {
	// An editor may add as much again in indentation.
	reach := 2*utf8.RuneCountInString(text) + 80
	before, _ := h.Tree.Read(ctx, field.Control, reach)
	if err := enter(); err != nil {
		return "", err
	}
	var now atspi.Content
	steady := time.Now()
	for deadline := steady.Add(typingTime(text)); ctx.Err() == nil; sleep(ctx, glancePause/4) {
		last := now
		var err error
		if now, err = h.Tree.Read(ctx, field.Control, reach); err != nil {
			return "", fmt.Errorf("the text was sent, but the field could not be read back: %w", err)
		}
		if now != last {
			steady = time.Now()
		}
		whole, changed := now.Before+now.After, now != before
		exact := replace && nfc(whole) == nfc(text) || !replace && changed && strings.HasSuffix(nfc(now.Before), nfc(text))
		if exact {
			return "Read back: it holds " + tail(whole) + ".", nil
		}
		// A field may complete, indent or format what is typed. That is judged once it has stopped.
		if changed && time.Since(steady) > moment && reworded(text, before, now, replace) {
			return "Read back: the program has made it " + tail(whole) + ".", nil
		}
		if time.Now().After(deadline) {
			return "", fmt.Errorf("%w: the field holds %s", ErrAltered, tail(whole))
		}
	}
	return "", context.Cause(ctx)
}

// reworded reports whether a field has taken a text and only laid it out its own way, or offers a completion behind it.
func reworded(text string, before, now atspi.Content, replace bool) bool {
	whole, fresh := now.Before+now.After, replace || before.Length == 0
	if now.Before == text && now.After != before.Before+before.After {
		return true
	}
	// Its sign and its point are part of a number. A phone number may be spaced out.
	if number, err := strconv.ParseFloat(text, 64); err == nil && fresh {
		shown, err := strconv.ParseFloat(strings.NewReplacer(",", "", " ", "").Replace(whole), 64)
		if err == nil || strings.ContainsAny(text, "-.") {
			return err == nil && shown == number
		}
	}
	if fresh {
		return essence(text) != "" && essence(whole) == essence(text)
	}
	return essence(text) != "" && strings.HasSuffix(essence(now.Before), essence(text))
}

func nfc(text string) string { return norm.NFC.String(text) }

// essence is a text's letters and digits.
func essence(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, nfc(text))
}

func tail(text string) string {
	const most = 120
	if runes := []rune(text); len(runes) > most {
		text = "…" + string(runes[len(runes)-most:])
	}
	return fmt.Sprintf("%q", text)
}

// checkByPixels fails where nothing was drawn, or the field plainly shows something else.
func (h *Hands) checkByPixels(ctx context.Context, w *scene.Window, field *scene.Item, text string, replace bool, enter func() error) (string, error) {
	picture := func() (*scene.Scene, screen.Shot) {
		s, err := h.Look(ctx)
		if err != nil || s.Window(w.ID) == nil {
			return nil, screen.Shot{}
		}
		shot, _ := s.Picture(ctx, s.Window(w.ID))
		return s, shot
	}
	_, before := picture()
	if err := enter(); err != nil {
		return "", err
	}
	if before.Image == nil {
		return "It could not be read back.", nil
	}
	// What is typed over itself, or is blank, leaves the same picture. A terminal shows no password.
	maySeemSame := strings.TrimSpace(text) == "" || replace && field != nil && Alike(field.Value, text) || w.RunsCommands(field)
	deadline := time.Now().Add(typingTime(text))
	if maySeemSame {
		deadline = time.Now().Add(moment)
	}
	s, shot := picture()
	for last := before; ctx.Err() == nil && time.Now().Before(deadline) && (!scene.Differ(before, shot) || scene.Differ(last, shot)); {
		sleep(ctx, 2*glancePause)
		last = shot
		s, shot = picture()
	}
	switch {
	case ctx.Err() != nil:
		return "", context.Cause(ctx)
	case !scene.Differ(before, shot) && !maySeemSame:
		return "", errors.New("nothing on the screen changed, so the text did not arrive; click the field first, or give it as the target")
	case s == nil || s.ReadPicture(ctx, s.Window(w.ID), shot) != nil:
		return "It could not be read back.", nil
	}
	return seenIn(scene.Items(s.Window(w.ID)), field, text, replace)
}

func seenIn(items []*scene.Item, field *scene.Item, text string, replace bool) (string, error) {
	if field != nil && field.Via == scene.OCR {
		if i := slices.IndexFunc(items, field.Same); i >= 0 && items[i].Role == aim.Password {
			return "It is a password field, so it was not read back.", nil
		} else if i >= 0 && items[i].Value != "" {
			if (replace || field.Value == "") && contradicts(items[i].Value, text) {
				return "", fmt.Errorf("%w: OCR reads the field as %s", ErrAltered, tail(items[i].Value))
			}
			return "Read back by OCR: it shows " + tail(items[i].Value) + ".", nil
		}
	}
	for _, item := range items {
		for _, seen := range []string{item.Value, item.Name} {
			if wanted := essence(text); wanted != "" && (strings.Contains(essence(seen), wanted) || Alike(seen, text)) {
				return "Read back by OCR: the window shows " + tail(seen) + ".", nil
			}
		}
	}
	return "The window changed, but OCR did not find the text in it.", nil
}

// contradicts reports whether what OCR has seen in a field cannot be a text. A figure has to be exact, but for the caret behind it.
// A long text shows only its end, and OCR may not know a script.
func contradicts(seen, text string) bool {
	const short = 16
	if len(text) > short || strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII }) {
		return false
	}
	if strings.ContainsFunc(text, unicode.IsLetter) {
		return !Alike(seen, text) && !Alike(shapes(seen), shapes(text)) && !strings.Contains(essence(seen), essence(text))
	}
	seen, text = strings.ReplaceAll(shapes(seen), ",", "."), strings.ReplaceAll(shapes(text), ",", ".")
	return seen != text && seen != text+"l"
}

// Alike reports whether what OCR has seen may be a text.
func Alike(seen, text string) bool {
	a, b := essence(seen), essence(text)
	return 4*levenshtein.ComputeDistance(a, b) <= utf8.RuneCountInString(b)
}
