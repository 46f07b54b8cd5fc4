package scene

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/oa/oa/internal/aim"
)

// State is what an item's Label leaves out, as in: = "Ann", focused.
func (i *Item) State() string {
	var parts []string
	if i.Value != "" && i.Role != aim.Password {
		parts = append(parts, "= "+Quote(i.Value))
	}
	for _, mark := range []struct {
		holds bool
		word  string
	}{
		{i.Checked, "checked"}, {i.Selected && i.Role != aim.MenuItem, "selected"}, {i.Expanded, "open"},
		{i.Focused && i.In.Focused && i.Role != aim.Tab, "focused"}, {i.Obstacle == "disabled", "disabled"},
	} {
		if mark.holds {
			parts = append(parts, mark.word)
		}
	}
	return strings.Join(parts, ", ")
}

// labelAmong adds the group that tells an item from others of its name.
func (i *Item) labelAmong(items []*Item) string {
	group := func(item *Item) string { return cmp.Or(item.Groups...) }
	if group(i) != "" && slices.ContainsFunc(items, func(other *Item) bool {
		return other.Name == i.Name && other.Role == i.Role && group(other) != group(i)
	}) {
		return i.Label() + " in " + group(i)
	}
	return i.Label()
}

// inView returns a window's items that a person could see, an open menu's first and then in reading order.
func (w *Window) inView() []*Item {
	items := slices.DeleteFunc(slices.Clone(w.items), func(i *Item) bool {
		captions := i.Role == aim.Text && slices.ContainsFunc(w.items, func(control *Item) bool {
			return control.Role != aim.Text && strings.TrimRight(control.Name, ": ") == strings.TrimRight(i.Name, ": ")
		})
		return captions || i.Obstacle != "" && i.Obstacle != "disabled"
	})
	slices.SortStableFunc(items, func(a, b *Item) int { return cmp.Compare(a.Box.Min.Y, b.Box.Min.Y) })
	for start := 0; start < len(items); {
		end, first := start+1, items[start].Box
		for end < len(items) && items[end].Box.Min.Y < first.Min.Y+min(first.Dy(), items[end].Box.Dy())/2 {
			end++
		}
		slices.SortStableFunc(items[start:end], func(a, b *Item) int { return cmp.Compare(a.Box.Min.X, b.Box.Min.X) })
		start = end
	}
	slices.SortStableFunc(items, func(a, b *Item) int { return cmp.Compare(weigh(b.Floats), weigh(a.Floats)) })
	return items
}

// byInterest puts open menus first, and then the focused window.
func byInterest(windows []*Window) []*Window {
	windows = slices.Clone(windows)
	rank := func(w *Window) float64 { return 2*weigh(w.Popup) + weigh(w.Focused) - weigh(w.Panel) }
	slices.SortStableFunc(windows, func(a, b *Window) int { return cmp.Compare(rank(b), rank(a)) })
	return windows
}

// Outline numbers what is known of some windows, and shows from the first'th on as many as fit in about limit bytes.
func (s *Scene) Outline(windows []*Window, first, limit int) (text string, numbered []*Item) {
	var out strings.Builder
	next := 0
	for _, w := range byInterest(windows) {
		items := w.inView()
		if w.Tooltip || len(items) == 0 && !w.Ordinary() {
			continue
		}
		out.WriteString(s.heading(w, len(items)) + "\n")
		for _, item := range items {
			numbered = append(numbered, item)
			switch n := len(numbered); {
			case n < first, next != 0:
			case out.Len() > limit:
				next = n
			default:
				out.WriteString(strings.TrimSpace(fmt.Sprintf("#%d %s %s", n, item.labelAmong(items), item.State())) + "\n")
			}
		}
	}
	if next != 0 {
		fmt.Fprintf(&out, "(#%d to #%d are left out: give offset %d, or a window.)\n", next, len(numbered), next)
	}
	if s.ocrFault != nil {
		fmt.Fprintf(&out, "(Windows with no accessibility tree could not be read: %v.)\n", s.ocrFault)
	}
	return cmp.Or(strings.TrimSpace(out.String()), "No window is open."), numbered
}

func (s *Scene) heading(w *Window, items int) string {
	heading := "Window " + w.String()
	if !w.Ordinary() || w.Private || w.Title == "" {
		heading = strings.ToUpper(w.String()[:1]) + w.String()[1:]
	}
	heading += w.marks()
	if dialog := s.blocker(w); dialog != nil {
		return heading + ", blocked by a dialog"
	}
	if _, cover := s.uncovered(w, w.Frame, nil); cover != nil && items == 0 && !w.Hidden {
		return heading + ", covered"
	}
	if w.read && !s.HasTree(w) {
		return heading + ", read by OCR"
	}
	return heading
}

// summary is a few lines on what could be clicked.
func (s *Scene) summary() string {
	const mostWindows, mostItems = 6, 24
	var lines []string
	for _, w := range byInterest(s.Windows) {
		items := slices.DeleteFunc(w.inView(), func(i *Item) bool { return i.Name == "" && i.Hint == "" })
		if len(lines) == mostWindows || len(items) == 0 && !w.Ordinary() {
			continue
		}
		slices.SortStableFunc(items, func(a, b *Item) int { return cmp.Compare(weigh(a.Role == aim.Text), weigh(b.Role == aim.Text)) })
		shown := mostItems / (1 + 2*min(len(lines), 1))
		lines = append(lines, strings.TrimSuffix(s.heading(w, len(items))+": "+labels(items, shown), ": "))
	}
	return cmp.Or(strings.Join(lines, "\n"), "No window is open.")
}

func labels(items []*Item, most int) string {
	var names []string
	for _, item := range items[:min(len(items), most)] {
		names = append(names, item.Label())
	}
	if len(items) > most {
		names = append(names, fmt.Sprintf("and %d more", len(items)-most))
	}
	return strings.Join(names, ", ")
}
