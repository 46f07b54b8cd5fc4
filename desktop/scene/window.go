package scene

import (
	"cmp"
	"context"
	"fmt"
	"image"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/oa/oa/agent/tool"
	"github.com/oa/oa/desktop/atspi"
	"github.com/oa/oa/desktop/screen"
	"github.com/oa/oa/internal/suggest"
)

// A Window is one of a Scene's.
type Window struct {
	screen.Window
	// Program is its name in rules and macros.
	Program string
	Private bool
	// Monitor is set for one that stands for all that a monitor shows, in a Blind scene.
	Monitor bool

	frame *atspi.Frame
	// walked and read say which sources have been asked.
	walked, read bool
	items        []*Item
	// picture is what OCR or a vision model was shown of it.
	picture screen.Shot
}

// Showing reports whether it is on the screen and takes clicks.
func (w *Window) Showing() bool { return !w.Hidden && !w.Tooltip }

// Ordinary reports whether a user would call it a window.
func (w *Window) Ordinary() bool { return !w.Popup && !w.Panel && !w.Monitor }

func (w *Window) String() string {
	switch {
	case w.Monitor:
		return "the screen"
	case w.Private:
		return "a private window (" + w.Program + ")"
	case w.Popup:
		return "a menu of " + w.Program
	case w.Title == "":
		return "a window of " + w.Program
	}
	return Quote(w.Title) + " (" + w.Program + ")"
}

// addBlindWindows makes do with the windows that programs tell of, and with the monitors.
func (s *Scene) addBlindWindows(ctx context.Context) {
	if len(s.Windows) == 0 {
		for _, f := range s.allFrames(ctx) {
			w := screen.Window{ID: f.Owner + string(f.Path), Title: f.Title, App: f.App, PID: f.PID, Focused: f.Active, Popup: f.Popup, Modal: f.Modal}
			s.Windows = append(s.Windows, &Window{Window: w, frame: &f})
		}
	}
	for _, m := range s.Layout {
		s.Windows = append(s.Windows, &Window{Window: screen.Window{ID: m.Name, Bounds: m.Bounds, Frame: m.Bounds}, Monitor: true})
	}
}

func (s *Scene) identify() {
	for _, w := range s.Windows {
		if owner := s.ownerOf(w); owner != nil {
			w.App, w.PID = cmp.Or(owner.App, w.App), cmp.Or(w.PID, owner.PID)
		}
		w.Program = tool.ProgramName(w.App)
		if w.Private = s.isPrivate(w.App, w.PID); w.Private {
			w.Title = ""
		}
	}
}

// ownerOf returns the main window of a menu or a dialog, which may have another class or none.
func (s *Scene) ownerOf(w *Window) *Window {
	if parent := s.Window(w.Parent); parent != nil && parent.PID == w.PID && !s.isPrivate(w.App, 0) {
		return parent
	}
	if !w.Popup {
		return nil
	}
	if w.PID == 0 {
		return s.Focused()
	}
	return s.first(func(other *Window) bool { return other.PID == w.PID && other.Ordinary() })
}

func (e *Eyes) isPrivate(app string, pid int) bool {
	if len(e.Private) == 0 {
		return false
	}
	names := strings.ToLower(app + "\n" + processName(pid))
	return slices.ContainsFunc(e.Private, func(private string) bool {
		return strings.TrimSpace(private) != "" && strings.Contains(names, tool.ProgramName(private))
	})
}

// Named returns the windows that a name fits best: an ID, a title or a part of one, or a program.
func (s *Scene) Named(name string) ([]*Window, error) {
	lower := strings.ToLower(strings.Trim(name, ` "'`))
	bare := strings.TrimSuffix(strings.TrimSuffix(strings.TrimPrefix(lower, "the "), " window"), " dialog")
	for _, fits := range []func(w *Window, title string) bool{
		func(w *Window, title string) bool { return w.ID == name || title == lower },
		func(w *Window, title string) bool { return title == bare || w.Program == tool.ProgramName(bare) },
		func(w *Window, title string) bool {
			return hasAtWord(title, bare) || strings.Contains(w.Program, bare)
		},
	} {
		found := slices.DeleteFunc(slices.Clone(s.Windows), func(w *Window) bool { return !w.Ordinary() || !fits(w, strings.ToLower(w.Title)) })
		if len(found) > 0 && bare != "" {
			return found, nil
		}
	}
	var programs []string
	for _, w := range s.Windows {
		programs = append(programs, w.Program)
	}
	return nil, &Missing{Why: fmt.Sprintf("no window is called %s%s\n%s", Quote(name), suggest.Hint(lower, programs), s.List())}
}

// hasAtWord reports whether part begins one of a title's words, as "save" does in "Save As" and not in "Unsaved".
func hasAtWord(title, part string) bool {
	for at := range title {
		if before, _ := utf8.DecodeLastRuneInString(title[:at]); strings.HasPrefix(title[at:], part) && !unicode.In(before, unicode.Latin, unicode.Cyrillic, unicode.Greek) {
			return true
		}
	}
	return false
}

// OfProgram returns a program's windows and panels.
func (s *Scene) OfProgram(program string) ([]*Window, error) {
	found := slices.DeleteFunc(slices.Clone(s.Windows), func(w *Window) bool { return w.Popup || w.Monitor || w.Program != tool.ProgramName(program) })
	if len(found) == 0 {
		return nil, &Missing{Why: fmt.Sprintf("%s has no window open; start it first\n%s", program, s.List())}
	}
	return found, nil
}

// One is Named for an act on one window. Of several of one program, the focused one is meant.
func (s *Scene) One(name string) (*Window, error) {
	found, err := s.Named(name)
	if err != nil {
		return nil, err
	}
	if focused := s.Focused(); slices.Contains(found, focused) && focused.Program == tool.ProgramName(name) {
		return focused, nil
	}
	if len(found) > 1 {
		return nil, fmt.Errorf("%d windows fit %s; give more of the title, or the id:\n%s", len(found), Quote(name), list(found))
	}
	return found[0], nil
}

// List has a line for each window.
func (s *Scene) List() string {
	return cmp.Or(list(s.Windows), "No window is open.")
}

func list(windows []*Window) string {
	var lines []string
	for _, w := range windows {
		if !w.Ordinary() {
			continue
		}
		line := w.String() + " id " + w.ID
		if !w.Frame.Empty() {
			line += fmt.Sprintf(", %d×%d at %d,%d", w.Frame.Dx(), w.Frame.Dy(), w.Frame.Min.X, w.Frame.Min.Y)
		}
		lines = append(lines, line+w.marks())
	}
	return strings.Join(lines, "\n")
}

func (w *Window) marks() string {
	switch {
	case w.Hidden:
		return ", minimised or on another workspace"
	case w.Focused:
		return ", focused"
	}
	return ""
}

// uncovered returns the parts of r that no window above w hides, and the first that hides any. Those that pass are not counted.
func (s *Scene) uncovered(w *Window, r image.Rectangle, pass func(*Window) bool) (pieces []image.Rectangle, cover *Window) {
	for _, m := range s.Layout {
		if part := r.Intersect(m.Bounds); !part.Empty() {
			pieces = append(pieces, part)
		}
	}
	for _, above := range s.Windows[:slices.Index(s.Windows, w)] {
		if above.Showing() && above.Frame.Overlaps(r) && (pass == nil || !pass(above)) {
			pieces, cover = screen.Without(pieces, above.Frame), cmp.Or(cover, above)
		}
	}
	return pieces, cover
}

// blocker returns the dialog that keeps a window from taking input, or nil.
func (s *Scene) blocker(w *Window) *Window {
	return s.first(func(dialog *Window) bool {
		return dialog != w && dialog.Modal && dialog.Showing() && !w.Popup &&
			(dialog.Parent == w.ID || dialog.Parent == "" && !w.Modal && dialog.PID == w.PID && w.PID != 0)
	})
}
