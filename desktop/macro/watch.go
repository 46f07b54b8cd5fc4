package macro

import (
	"context"
	"math"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/oa/oa/desktop/hands"
	"github.com/oa/oa/desktop/scene"
	"github.com/oa/oa/desktop/screen"
	"github.com/oa/oa/internal/aim"
)

const (
	// lull is the pause after which a gesture's result is looked at, and the pace at which an open menu is followed.
	lull       = 250 * time.Millisecond
	doubleTime = 400 * time.Millisecond
	// resultTime is how long what happens is put down to the last gesture.
	resultTime = 3 * time.Second
)

// A sighting is a gesture with the screen as it was then.
type sighting struct {
	screen.Gesture
	time  time.Time
	scene *scene.Scene
	// picture is of the window that was clicked, if that has no tree.
	picture screen.Shot
	// leaps counts the gestures so far that may have moved the caret to another field.
	leaps int64
}

// A watcher turns the owner's gestures into steps. Only its own goroutine touches what is not atomic.
type watcher struct {
	*Draft
	eyes  *scene.Eyes
	leaps atomic.Int64

	// taken is the leaps of the last sighting.
	taken int64
	// latest is the last look that knows the controls.
	latest *scene.Scene
	// typing is the text that is being written.
	typing   *typing
	unplaced []unplaced
	// choice is the drop-down that was last opened, and picking is set while its list takes the gestures.
	choice  *entry
	picking bool
	// open is the step whose result may still come, and cause its gesture.
	open  *entry
	cause sighting
}

// An unplaced step has typed text that has not been seen in a field yet.
type unplaced struct {
	*entry
	// doubtful is set if it may have gone into a password field.
	doubtful bool
}

// Watch records the owner's clicks and keys until stop is called, which returns once all are written down.
// Reading pixels takes a while, so stop may too.
func (d *Draft) Watch(ctx context.Context, eyes *scene.Eyes, recorder screen.Recorder, unlocked func(context.Context) error) (stop func(), err error) {
	w := &watcher{Draft: d, eyes: eyes}
	queue := make(chan sighting, 4096)
	recording, cancel := context.WithCancel(ctx)
	err = recorder.Record(recording, func(g screen.Gesture) {
		// A lock screen takes the keys without taking the focus.
		if seen, ok := w.see(ctx, g); ok && unlocked(ctx) == nil {
			select {
			case queue <- seen:
			case <-recording.Done():
			}
		}
	})
	if err != nil {
		cancel()
		return nil, err
	}
	done := make(chan struct{})
	go func() {
		defer close(done)
		w.follow(ctx, recording.Done(), queue)
	}()
	return func() { cancel(); <-done }, nil
}

// see runs while a click is held back, so it leaves OCR for later.
func (w *watcher) see(ctx context.Context, g screen.Gesture) (seen sighting, ok bool) {
	if g.Text == "" && !slices.Equal(g.Chord, screen.Chord{screen.Backspace}) {
		w.leaps.Add(1)
	}
	s, err := w.eyes.Look(ctx)
	if err != nil {
		return seen, false
	}
	seen = sighting{Gesture: g, time: time.Now(), scene: s, leaps: w.leaps.Load()}
	if under := s.At(g.At); g.Button != "" && under != nil && !under.Private {
		if s.Walk(ctx, programOf(s, under)...); !s.HasTree(under) {
			seen.picture, _ = s.Picture(ctx, under)
		}
	}
	return seen, true
}

func programOf(s *scene.Scene, w *scene.Window) []*scene.Window {
	return slices.DeleteFunc(s.Open(), func(other *scene.Window) bool { return w == nil || other.Program != w.Program })
}

func (w *watcher) follow(ctx context.Context, ended <-chan struct{}, queue <-chan sighting) {
	var look <-chan time.Time
	for {
		select {
		case seen := <-queue:
			w.take(ctx, seen)
			look = time.After(lull)
		case <-look:
			if look = nil; w.refresh(ctx) {
				look = time.After(lull)
			}
		case <-ended:
			for len(queue) > 0 {
				w.take(ctx, <-queue)
			}
			w.locked(w.endTyping)
			w.refresh(ctx)
			w.locked(w.hideUnplaced)
			return
		}
	}
}

func (w *watcher) locked(change func()) {
	w.mu.Lock()
	defer w.mu.Unlock()
	change()
}

// refresh looks at the focused program, and reports whether it is worth looking again.
func (w *watcher) refresh(ctx context.Context) (again bool) {
	s, err := w.eyes.Look(ctx)
	if err != nil {
		return false
	}
	focused := s.Focused()
	if w.open != nil && w.cause.scene.Focused() != nil {
		s.Walk(ctx, programOf(s, s.Window(w.cause.scene.Focused().ID))...)
	}
	if focused != nil && !focused.RunsCommands(nil) {
		s.Survey(ctx, programOf(s, focused)...)
	}
	// A look counts only if it can show nothing of a gesture that is still on its way here.
	if w.leaps.Load() == w.taken {
		w.locked(func() { w.learn(s) })
	}
	return s.Menu() != nil || w.picking && time.Since(w.cause.time) < resultTime || w.open != nil && time.Since(w.cause.time) < resultTime
}

// learn takes from a look the result of the last step, and the fields that text has turned up in.
func (w *watcher) learn(s *scene.Scene) {
	if w.latest = s; w.open != nil && slices.Contains(w.steps, w.open) {
		w.expect(w.open, scene.Compare(w.cause.scene, s))
	}
	w.learnChoice(s)
	w.unplaced = slices.DeleteFunc(w.unplaced, func(u unplaced) bool { return w.place(u.entry, s) })
}

// place reports whether a step's text can be read on the screen, and so is no password. It names the field, if the step does not.
func (w *watcher) place(e *entry, s *scene.Scene) bool {
	text := strings.ReplaceAll(e.Text, "{{", "{")
	items := slices.DeleteFunc(scene.Items(s.Windows...), func(i *scene.Item) bool { return i.App != e.Program || i.Role == aim.Password })
	fields := slices.DeleteFunc(slices.Clone(items), func(i *scene.Item) bool {
		return !i.Editable() || i.Value != text && (i.Via != scene.OCR || !hands.Alike(i.Value, text))
	})
	// OCR often misses one or two signs, and those are no password.
	if len(fields) == 0 && len(text) <= 2 && !slices.ContainsFunc(scene.Items(s.Windows...), func(i *scene.Item) bool { return i.Role == aim.Password }) {
		return true
	}
	if at := slices.Index(w.steps, e); len(fields) == 1 && at >= 0 && e.item == nil {
		rest := slices.Clone(w.steps[at:])
		e.item, e.Replace, w.steps = fields[0], true, w.steps[:at]
		if e.name(s); e.Target != "" {
			w.dropApproach(e)
		}
		w.steps = append(w.steps, rest...)
	}
	// A long text shows only its end in a field, and only its start on the first line of a page.
	const enough = 12
	runes := []rune(text)
	start, end := string(runes[:min(len(runes), enough)]), string(runes[max(len(runes)-enough, 0):])
	return len(fields) > 0 || slices.ContainsFunc(items, func(i *scene.Item) bool {
		return i.Via == scene.OCR && (strings.Contains(i.Value, end) || len(runes) > enough && strings.Contains(i.Name, start))
	})
}

// hideUnplaced keeps out of the file what may have gone into a password field unnoticed.
func (w *watcher) hideUnplaced() {
	for _, u := range w.unplaced {
		if u.doubtful {
			u.Text = passwordText
			w.note("Typing that was never seen on the screen was taken for a password. If it was none, write it into the file.")
		}
	}
}

func (w *watcher) take(ctx context.Context, seen sighting) {
	switch w.taken = seen.leaps; {
	case w.picking:
		w.pick(seen)
	case seen.Button != "":
		w.click(ctx, seen)
	case seen.Wheel != 0:
		w.locked(func() { w.scroll(seen) })
	default:
		w.key(ctx, seen)
	}
}

// recordable leaves out terminals, in one of which the owner ends the recording, and where passwords are typed blind.
func (w *watcher) recordable(window *scene.Window) bool {
	if window != nil && window.Private {
		w.note("What you did in a private program was left out.")
	}
	return window != nil && !window.Private && !window.RunsCommands(nil)
}

func (w *watcher) click(ctx context.Context, seen sighting) {
	s := seen.scene
	if w.latest != nil && w.latest.At(seen.At) != nil && w.latest.At(seen.At).Popup {
		// A menu does not hold its click back, and may be gone by now.
		if under := s.At(seen.At); under == nil || !under.Popup || s.ItemAt(seen.At) == nil && seen.picture.Image == nil {
			s = w.latest
		}
	}
	under := s.At(seen.At)
	if s == seen.scene && under != nil && !under.RunsCommands(nil) {
		_ = s.ReadPicture(ctx, under, seen.picture)
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.endTyping()
	if last := w.last(); last.Do == Click && seen.Button == w.cause.Button && seen.time.Sub(w.cause.time) < doubleTime &&
		math.Hypot(seen.At.X-w.cause.At.X, seen.At.Y-w.cause.At.Y) < 4 && (last.item.Role == aim.Item || last.item.Role == aim.Text || last.item.Role == aim.Image) {
		last.Double = true
		return
	}
	if s == seen.scene {
		w.learn(s)
	}
	w.open, w.cause = nil, seen
	// A click on the title bar only moves or raises the window.
	if !w.recordable(under) || !seen.At.In(under.Bounds) {
		return
	}
	item := s.ItemAt(seen.At)
	if item == nil || item.Obstacle != "" {
		w.note("A click on nothing that can be named was left out.")
		return
	}
	step := Step{Do: Click}
	if seen.Button != screen.Left {
		step.Button = seen.Button
	}
	w.cause.scene = s
	if w.open = w.add(step, s, item.In, item); w.open != nil && item.Role == aim.DropDown && step.Button == "" {
		w.choice, w.picking, w.open = w.open, true, nil
	}
}

func (w *watcher) scroll(seen sighting) {
	w.endTyping()
	under := seen.scene.At(seen.At)
	switch last := w.last(); {
	case !w.recordable(under) || under.Popup:
	case last.Do == Scroll && last.Program == under.Program:
		if last.Down += seen.Wheel; last.Down == 0 {
			w.drop()
		}
	default:
		w.open = w.add(Step{Do: Scroll, Down: seen.Wheel}, seen.scene, under, nil)
	}
}
