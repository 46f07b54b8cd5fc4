package scene

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image"
	"slices"
	"strings"

	"github.com/oa/oa/desktop/screen"
	"github.com/oa/oa/internal/aim"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/sight"
)

// A Query says what to find.
type Query struct {
	Phrase string
	// Index picks one of several equal matches, from 1.
	Index int
	// Within limits the search. Nil is every window.
	Within []*Window
	// Focused settles a tie for the focused window, as one who is looking at it would mean.
	Focused bool
	// Strict takes only what is spelled so, with no model of any kind.
	Strict bool
}

// A Target is where to act.
type Target struct {
	*Item
	At screen.Point
}

// A Missing error means that the thing is not there, or cannot be used, as yet.
type Missing struct {
	Why string
	// There is set when it is only covered or disabled.
	There bool
}

func (m *Missing) Error() string { return m.Why }

// An Ambiguous error lists equal matches.
type Ambiguous struct {
	Why     string
	Matches []Target
}

func (a *Ambiguous) Error() string { return a.Why }

// A finding is the matcher's, with the items that it searched.
type finding struct {
	aim.Finding
	items []*Item
}

func (f finding) target(i int) Target {
	match := f.Matches[i]
	item := f.items[match.Index]
	return Target{item, screen.Centre(cmp.Or(match.Box.Intersect(item.Free), item.Free, item.Box))}
}

// inFull reports whether a phrase has the whole name of the best match.
func (f finding) inFull(phrase string) bool {
	name := strings.ToLower(strings.TrimRight(f.target(0).Name, ":.… "))
	return f.Matches[0].Exact && strings.Contains(strings.ToLower(phrase), name)
}

// Find asks the tree, then OCR, then a vision model, until one is sure. It never returns a guess.
func (s *Scene) Find(ctx context.Context, q Query) (Target, error) {
	if strings.TrimSpace(q.Phrase) == "" {
		return Target{}, errors.New(`the target is empty; name a control, as in "the Save button"`)
	}
	windows := q.Within
	if windows == nil {
		windows = s.Open()
	}
	found := s.search(ctx, q, windows)
	if ctx.Err() != nil {
		return Target{}, context.Cause(ctx)
	}
	if found.Verdict == aim.Absent && !s.Brief || found.Verdict != aim.Absent && !found.inFull(q.Phrase) {
		// What has that very name in a closed menu is meant, rather than something in view with a name like it.
		hidden := s.match(ctx, Query{Phrase: q.Phrase, Strict: q.Strict || found.Verdict != aim.Absent}, s.unseen(ctx, windows))
		if hidden.Verdict == aim.Blocked && (found.Verdict == aim.Absent || hidden.inFull(q.Phrase)) {
			found = hidden
		}
	}
	switch found.Verdict {
	case aim.Sure, aim.Several:
		return s.choose(q, found)
	case aim.Blocked:
		return Target{}, blocked(found.target(0).Item)
	case aim.Absent:
	}
	if s.Brief {
		return Target{}, &Missing{Why: "nothing matches " + Quote(q.Phrase)}
	}
	target, err := s.point(ctx, q, windows)
	if _, obstructed := errors.AsType[*Missing](err); target.Item != nil || obstructed {
		return target, err
	}
	return Target{}, s.absent(q, found, err)
}

// search widens what is known until the verdict can no longer change for the better.
func (s *Scene) search(ctx context.Context, q Query, windows []*Window) finding {
	s.Walk(ctx, windows...)
	if menus := slices.DeleteFunc(slices.Clone(windows), func(w *Window) bool { return !w.Popup }); len(menus) > 0 {
		// An open menu takes the next click wherever that lands, so it is what is meant.
		s.Survey(ctx, menus...)
		floating := slices.DeleteFunc(Items(windows...), func(i *Item) bool { return !i.Floats })
		if found := s.match(ctx, q, floating); found.Verdict != aim.Absent && found.Matches[0].Exact {
			return found
		}
	}
	found := s.match(ctx, q, Items(windows...))
	if s.settles(q, found, windows) {
		return found
	}
	if len(s.treeless(windows)) > 0 {
		s.Survey(ctx, windows...)
		found = s.match(ctx, q, Items(windows...))
	}
	if found.Verdict != aim.Absent || s.ocrFault != nil {
		return found
	}
	// A canvas or a picture shows words that the tree does not have.
	if s.ocrFault = s.Read(ctx, windows...); s.ocrFault != nil {
		return found
	}
	return s.match(ctx, q, Items(windows...))
}

// settles reports whether the tree's verdict stands without a look at the windows that have none.
func (s *Scene) settles(q Query, found finding, windows []*Window) bool {
	if found.Verdict != aim.Sure && found.Verdict != aim.Several || !found.Matches[0].Exact {
		return false
	}
	return aim.Scope(q.Phrase) != "" || !slices.Contains(s.treeless(windows), s.Focused())
}

func (s *Scene) match(ctx context.Context, q Query, items []*Item) finding {
	embed := func(ctx context.Context, texts []string) ([][]float32, error) {
		return s.Reader.Embed(ctx, s.Caller, texts)
	}
	if q.Strict {
		embed = nil
	}
	for {
		found := finding{aim.Find(ctx, q.Phrase, Elements(items), embed), items}
		if q.Strict && found.Verdict != aim.Absent && !found.Matches[0].Exact && found.target(0).Via == Accessibility {
			found.Verdict = aim.Absent
		}
		if !s.markOverlaid(ctx, found) {
			return found
		}
	}
}

// markOverlaid gives an Obstacle to the best matches that lie under another part of their page, and reports whether there were any.
func (s *Scene) markOverlaid(ctx context.Context, found finding) (marked bool) {
	const most = 8
	if found.Verdict != aim.Sure && found.Verdict != aim.Several {
		return false
	}
	for i := range min(max(found.Equals, 1), most) {
		if item := found.target(i).Item; item.Obstacle == "" && s.Overlaid(ctx, item) {
			item.Obstacle, marked = overlaid, true
		}
	}
	return marked
}

func (s *Scene) choose(q Query, found finding) (Target, error) {
	equals := make([]Target, max(found.Equals, 1))
	for i := range equals {
		equals[i] = found.target(i)
	}
	near := slices.DeleteFunc(slices.Clone(equals), func(t Target) bool { return !t.In.Focused })
	switch {
	case q.Index >= 1 && q.Index <= len(equals):
		return equals[q.Index-1], nil
	case q.Index == 0 && len(equals) == 1:
		return equals[0], nil
	case q.Index == 0 && q.Focused && len(near) == 1:
		return near[0], nil
	}
	head := fmt.Sprintf("%d controls match %s equally. Give index, or say more:", len(equals), Quote(q.Phrase))
	if q.Index != 0 {
		head = fmt.Sprintf("there is no match number %d for %s; index counts from 1:", q.Index, Quote(q.Phrase))
	}
	const most = 20
	lines := []string{head}
	for i, t := range equals[:min(len(equals), most)] {
		lines = append(lines, fmt.Sprintf("%d. %s in %s, at %.0f,%.0f: %s", i+1, t.Label(), t.In, t.At.X, t.At.Y, s.Phrase(t.Item)))
	}
	if len(equals) > most {
		lines = append(lines, fmt.Sprintf("… and %d more, from the top down", len(equals)-most))
	}
	return Target{}, &Ambiguous{strings.Join(lines, "\n"), equals}
}

func blocked(item *Item) error {
	repair := ""
	switch {
	case item.Obstacle == "hidden":
		repair = "; scroll to it, or enlarge the window"
	case strings.HasPrefix(item.Obstacle, "covered by a menu"):
		repair = "; press escape first"
	case strings.HasPrefix(item.Obstacle, "covered by") && item.Free.Empty():
		repair = "; focus its window first"
	}
	return &Missing{Why: fmt.Sprintf("%s in %s is %s%s", item.Label(), item.In, item.Obstacle, repair), There: !strings.HasPrefix(item.Obstacle, "hidden")}
}

// point asks a vision model, whose word counts only where the tree knows of no obstacle.
func (s *Scene) point(ctx context.Context, q Query, windows []*Window) (Target, error) {
	var area image.Rectangle
	for _, w := range windows {
		area = area.Union(w.Frame)
	}
	if q.Strict || q.Index > 1 || area.Empty() {
		return Target{}, nil
	}
	shot, err := s.Capture(ctx, area)
	if err != nil {
		return Target{}, err
	}
	spots, err := s.Model.Point(ctx, s.Caller, shot.Image, q.Phrase)
	sure := slices.DeleteFunc(spots, func(spot sight.Spot) bool { return !spot.Sure })
	if err != nil || len(sure) != 1 {
		return Target{}, err
	}
	at, err := shot.Locate(screen.Point{X: sure[0].X, Y: sure[0].Y})
	if err != nil || !slices.Contains(windows, s.At(at)) {
		return Target{}, err
	}
	s.At(at).picture = shot
	return s.Under(ctx, at, Vision)
}

// Under returns the target at a point, named by the tree if that can be done.
func (s *Scene) Under(ctx context.Context, at screen.Point, via Source) (Target, error) {
	w := s.At(at)
	if _, shown := s.Layout.At(at); !shown {
		return Target{}, fmt.Errorf("no monitor shows %.0f,%.0f", at.X, at.Y)
	}
	if w == nil {
		w = s.Background()
	}
	if w.Private {
		return Target{}, fmt.Errorf("%.0f,%.0f is in %s, which oa leaves alone", at.X, at.Y, w)
	}
	if err := s.Unguarded(); err != nil {
		return Target{}, err
	}
	s.Walk(ctx, w)
	item := Item{In: w}
	item.Role, item.Box = "spot", image.Rectangle{Min: at.Floor(), Max: at.Floor()}.Inset(-8)
	if known := s.ItemAt(at); known != nil {
		item = *known
	}
	if item.Via = via; item.Obstacle != "" {
		return Target{}, blocked(&item)
	}
	return Target{&item, at}, nil
}

// TargetOf returns where to click an item that is known already, unless something is in the way.
func (s *Scene) TargetOf(ctx context.Context, item *Item) (Target, error) {
	if item.Obstacle == "" && s.Overlaid(ctx, item) {
		item.Obstacle = overlaid
	}
	if item.Obstacle != "" {
		return Target{}, blocked(item)
	}
	return Target{item, screen.Centre(cmp.Or(item.Free, item.Box))}, nil
}

const overlaid = "covered by another part of the page"

// ItemAt returns the smallest known item at a point, and a control before a text.
func (s *Scene) ItemAt(at screen.Point) (smallest *Item) {
	top := s.At(at)
	rank := func(i *Item) int {
		return i.Box.Dx()*i.Box.Dy() + int(weigh(i.Role == aim.Text || i.Role == aim.Image))<<30
	}
	for _, item := range Items(s.Windows...) {
		inTop := item.In == top || item.Floats && top != nil && top.Popup
		if inTop && !item.Unplaced && at.In(item.Box) && (smallest == nil || rank(item) < rank(smallest)) {
			smallest = item
		}
	}
	return smallest
}

func (s *Scene) absent(q Query, found finding, modelFault error) error {
	why := "nothing on the screen surely matches " + Quote(q.Phrase)
	if found.Why != "" {
		why += ": " + found.Why
	}
	lines := []string{why + "."}
	if need, ok := errors.AsType[*feature.NeedsSetup](s.ocrFault); ok && len(s.treeless(s.Open())) > 0 {
		return need
	} else if s.ocrFault != nil {
		lines = append(lines, "The screen's text could not be read: "+s.ocrFault.Error()+".")
	}
	if modelFault != nil && !errors.Is(modelFault, sight.ErrNoModel) {
		lines = append(lines, "The vision model failed: "+modelFault.Error()+".")
	}
	var nearest []string
	for i := range min(len(found.Matches), 3) {
		nearest = append(nearest, found.target(i).Label())
	}
	if len(nearest) > 0 {
		lines = append(lines, "Nearest: "+strings.Join(nearest, ", ")+".")
	}
	return &Missing{Why: strings.Join(append(lines, "What is there:", s.summary()), "\n")}
}
