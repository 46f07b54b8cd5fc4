package macro

import (
	"cmp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/oa/oa/desktop/hands"
	"github.com/oa/oa/desktop/scene"
	"github.com/oa/oa/desktop/screen"
	"github.com/oa/oa/internal/aim"
)

// A Draft is a macro that is being recorded. It writes what was meant, not what the hand did:
// a click into a field and the typing are one step, and so are opening a list and picking from it.
type Draft struct {
	mu    sync.Mutex
	steps []*entry
	notes []string
}

// An entry is a step with what was known as it was taken.
type entry struct {
	Step
	// item is nil for a step with no target.
	item *scene.Item
}

// passwordText takes the place of a password, which is never written down.
const passwordText = "{" + variablePrefix + "PASSWORD}"

// Add records an act of oa's own. Of step, only what the order said is filled in.
func (d *Draft) Add(step Step, deed hands.Deed) {
	d.mu.Lock()
	defer d.mu.Unlock()
	item := cmp.Or(deed.Target.Item, deed.Field)
	if item != nil && item.Name == "" && item.Via != scene.Accessibility && item.Via != scene.OCR {
		if item = nil; step.Do != Scroll {
			d.note("A step at a place with no name was left out.")
			return
		}
	}
	if step.Do == Type {
		step.Replace = step.Replace || item != nil && item.Editable() && item.Value == ""
		if deed.Target.Item == nil && !step.Replace && (item == nil || item.Role != aim.Password) {
			item = nil
		}
	}
	if e := d.add(step, deed.Before, deed.Window, item); e != nil && deed.Compared {
		d.expect(e, deed.Change)
	}
}

func (d *Draft) note(text string) {
	if !slices.Contains(d.notes, text) {
		d.notes = append(d.notes, text)
	}
}

func (d *Draft) last() *entry {
	if len(d.steps) == 0 {
		return &entry{}
	}
	return d.steps[len(d.steps)-1]
}

func (d *Draft) drop() { d.steps = d.steps[:len(d.steps)-1] }

// add returns the new step if its result is worth noting.
func (d *Draft) add(step Step, s *scene.Scene, w *scene.Window, item *scene.Item) *entry {
	e := &entry{Step: step, item: item}
	e.Text = literal(e.Text)
	if step.Do != Launch && w != nil {
		if e.Program = w.Program; w.Ordinary() {
			e.Window = w.Title
		} else if w.Monitor {
			e.Program = ""
		}
	}
	last := d.last()
	if step.Do == Click && item.Floats && last.Do == Click && last.item.Role == aim.DropDown {
		last.Step = Step{Do: Type, Program: last.Program, Window: last.Window, Target: last.Target, Text: literal(item.Name), Replace: true}
		return nil
	}
	if item != nil {
		if e.name(s); e.Target == "" {
			d.note("A step on a control that cannot be told from others was left out.")
			return nil
		}
	}
	if e.Do == Type && e.Target != "" {
		d.dropApproach(e)
	}
	if d.steps = append(d.steps, e); e.Do == Click && e.Checked == "" || e.Do == Key || e.Do == Drag || e.Do == Type && strings.HasSuffix(e.Text, "\n") {
		return e
	}
	return nil
}

func (e *entry) name(s *scene.Scene) {
	e.Target = literal(s.Phrase(e.item))
	switch role := e.item.Role; {
	case e.Do == Type && role == aim.Password:
		e.Text, e.Replace = passwordText+closingKeys(e.Text), true
	case e.Do == Type && role == aim.DropDown:
		e.Replace = true
	case e.Do != Click || e.Double || e.Button != "":
	case role == aim.Radio:
		// The role in its target is what lets a column choose among its kind.
		if e.Checked = yes; e.Target == literal(e.item.Name) {
			e.Target += " " + string(aim.Radio)
		}
	case (role == aim.CheckBox || role == aim.Switch) && !e.item.Checked:
		e.Checked = yes
	case role == aim.CheckBox, role == aim.Switch:
		e.Checked = no
	}
}

// dropApproach removes the steps that only led the caret to a field which e names.
func (d *Draft) dropApproach(e *entry) {
	for {
		switch last := d.last(); {
		case last.Do == Key && last.Keys == "ctrl+a":
			e.Replace = true
		case last.Do == Key && strings.Trim(strings.NewReplacer("shift+", "", "tab", "").Replace(last.Keys), " ") == "":
		case last.Do == Click && last.Button == "" && last.item.Editable():
		default:
			return
		}
		d.drop()
	}
}

// expect has a step ask again for what it brought about, as far as that will be the same each time.
func (d *Draft) expect(e *entry, c scene.Change) {
	title := func(windows []*scene.Window) string {
		if at := slices.IndexFunc(windows, (*scene.Window).Ordinary); at >= 0 {
			if title := windows[at].Title; title != "" && !d.echoes(title) {
				return title
			}
			return anyTitle
		}
		return ""
	}
	e.Opens, e.Closes, e.Empties, e.Shows = title(c.Opened), title(c.Closed), d.emptied(e, c), ""
	if e.Opens == "" && slices.ContainsFunc(c.Opened, func(w *scene.Window) bool { return w.Popup }) {
		e.Opens = menuTitle
	}
	texts := slices.DeleteFunc(slices.Clone(c.Appeared), func(i *scene.Item) bool { return i.Role != aim.Text })
	for _, a := range c.Altered {
		if a.Is.Role == aim.Text && a.Is.Name != a.Was.Name {
			texts = append(texts, a.Is)
		}
	}
	if len(texts) == 1 && e.Opens == "" && texts[0].Via == scene.Accessibility && !strings.ContainsFunc(texts[0].Name, unicode.IsDigit) &&
		!d.echoes(texts[0].Name) && len(texts[0].Name) < 60 && !strings.Contains(texts[0].Name, `"`) {
		e.Shows = literal(texts[0].Name)
	}
	// Keys and clicks into a field move a caret, which not every program tells of.
	e.Quiet = e.Do != Type && !e.expectsChange() && e.Shows == "" && (!c.Telling() || e.Do == Click && e.item.Editable())
}

// echoes reports whether a text repeats something that was typed, and so will differ with other data.
func (d *Draft) echoes(text string) bool {
	return slices.ContainsFunc(d.steps, func(e *entry) bool { return e.Do == Type && len(e.Text) > 1 && strings.Contains(text, e.Text) })
}

// emptied returns the fields that were filled since the last step to empty any, and are blank now.
func (d *Draft) emptied(by *entry, c scene.Change) (names []string) {
	if c.After == nil {
		return nil
	}
	items := scene.Items(c.After.Windows...)
	for _, e := range slices.Backward(d.steps[:slices.Index(d.steps, by)+1]) {
		if e.Empties != nil && e != by {
			break
		}
		if e.Do != Type || e.Text == "" || e.item == nil || e.item.Name == "" || e.item.Role != aim.Field {
			continue
		}
		// A page that has loaded again has new fields of the old names.
		namesake := func(i *scene.Item) bool {
			return i.Role == aim.Field && i.Name == e.item.Name && i.In.ID == e.item.In.ID
		}
		if at := slices.IndexFunc(items, namesake); at >= 0 && items[at].Value == "" && !slices.Contains(names, e.item.Name) {
			names = slices.Insert(names, 0, e.item.Name)
		}
	}
	return names
}

// Steps returns the macro, and what the owner should know of it.
func (d *Draft) Steps() (steps []Step, notes []string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, e := range d.steps {
		if strings.HasPrefix(e.Text, passwordText) {
			d.note("A password was not stored: the macro types the variable PASSWORD in its place.")
		}
		if e.Button == screen.Left {
			e.Button = ""
		}
		steps = append(steps, e.Step)
	}
	return steps, d.notes
}
