package page

import (
	"cmp"
	"context"
	"errors"
	goruntime "runtime"
	"slices"
	"strings"
	"time"

	"github.com/chromedp/cdproto/runtime"

	"github.com/oa/oa/browser/page/outline"
)

// Select chooses options of a drop-down, a list box or a group of radio buttons by their text.
// With no target, it is the one that has such an option.
func (d *Driver) Select(ctx context.Context, call Call, target string, options []string) (Result, error) {
	return d.act(ctx, call, func(a *action) error {
		if len(options) == 0 {
			return errors.New("give the text of the option to select")
		}
		var list *outline.Node
		err := a.retry(func() (err error) {
			if list, err = a.findList(target, options[0]); err == nil && list.Tag == "select" {
				err = a.selectNative(list, options)
			}
			return err
		})
		for i := 0; err == nil && list.Tag != "select" && i < len(options); i++ {
			err = a.selectDrawn(list.ID, options[i])
		}
		return err
	})
}

func isList(n *outline.Node) bool { return n.Role == outline.Combobox || n.Role == outline.Listbox }

func isChoice(n *outline.Node) bool {
	return n.Shown && slices.Contains([]string{outline.Option, outline.Radio, outline.Checkbox, "menuitem", "treeitem"}, n.Role)
}

// findList returns the list, or the option itself if that is in sight and belongs to no list of that name.
func (a *action) findList(target, option string) (*outline.Node, error) {
	if strings.TrimSpace(target) == "" {
		lists := a.page.Top.Root.Where(func(n *outline.Node) bool {
			return n.Tag == "select" && n.Shown && len(outline.Choose(n.Options(), option)) > 0
		})
		if len(lists) > 1 {
			return nil, fail(ErrAmbiguous, "%d lists have %s. Give the reference of one:\n%s", len(lists), quote(option), a.candidates(lists))
		} else if len(lists) == 1 {
			return lists[0], nil
		}
		return a.find(option, isChoice)
	}
	n, err := a.find(target, isList)
	if err == nil {
		n = n.Control()
		if lists := n.Where(isList); len(lists) > 0 && (lists[0] == n || len(lists) == 1) {
			return lists[0], nil
		}
		if n.Role != "" && !isChoice(n) {
			return n, nil
		}
	} else if !errors.Is(err, ErrNotFound) {
		return nil, err
	}
	if choice := a.page.Find(a.ctx, outline.Quote(option)+" in "+target, isChoice).Equals; len(choice) == 1 && isChoice(choice[0]) {
		return choice[0], nil
	}
	if n != nil {
		n = cmp.Or(a.page.Introduced(n, isList), n)
	}
	return n, err
}

func (a *action) selectNative(list *outline.Node, texts []string) error {
	// A list that is hidden behind a drawn one still takes a choice, and the page's script follows it.
	if list.Disabled() {
		return fail(ErrNotReady, "%s is disabled. The page may want something else done first", a.page.Brief(list))
	}
	all := list.Options()
	if len(texts) == 1 && list.Has("multiple") && len(outline.Choose(all, texts[0])) == 0 {
		texts = strings.Split(texts[0], ",")
	}
	if len(texts) > 1 && !list.Has("multiple") {
		return fail(nil, "%s takes only one option", a.page.Brief(list))
	}
	var chosen []*runtime.CallArgument
	for _, text := range texts {
		option, err := a.chooseOption(list, all, text)
		if err != nil {
			return err
		}
		if option.Checked() && !list.Has("multiple") {
			a.note("%s already has %s.", a.page.Brief(list), quote(option.Content()))
			return nil
		}
		e, err := a.hold(option)
		if err != nil {
			return err
		}
		chosen = append(chosen, e.argument())
	}
	e, err := a.hold(list)
	if err != nil {
		return err
	}
	if list.Shown {
		if _, err := a.bringIntoReach(e, forTyping); err != nil {
			return err
		}
	}
	a.began, a.touched = time.Now(), list.Doc
	arrow := ""
	// On macOS an arrow key opens the list.
	if goruntime.GOOS != "darwin" {
		if arrow, err = invoke[string](a, e.world, "approach", e.argument(), chosen[0]); err == nil && arrow != "" {
			err = a.press(arrow)
		}
	}
	if err != nil {
		return err
	}
	_, err = invoke[bool](a, e.world, "choose", append([]*runtime.CallArgument{e.argument(), value(arrow != "")}, chosen...)...)
	return delivered(err)
}

func (a *action) chooseOption(list *outline.Node, all []*outline.Node, text string) (*outline.Node, error) {
	switch found := outline.Choose(all, strings.TrimSpace(text)); {
	case len(found) == 0:
		return nil, fail(ErrNotFound, "%s has no option %s. It has: %s", a.page.Brief(list), quote(text), outline.ListOptions(all, 300))
	case slices.ContainsFunc(found, func(n *outline.Node) bool {
		return n.Content() != found[0].Content() || n.Attr("value") != found[0].Attr("value")
	}):
		return nil, fail(ErrAmbiguous, "%d options match %s. Give all of one, or its value: %s", len(found), quote(text), outline.ListOptions(found, 20))
	case found[0].Disabled():
		return nil, fail(nil, "the option %s is disabled", quote(found[0].Content()))
	default:
		return found[0], nil
	}
}

// selectDrawn opens a list that the page draws itself, types to narrow it if need be, and clicks the option.
func (a *action) selectDrawn(id outline.ID, text string) error {
	again := func() (*outline.Node, error) {
		if n := a.page.Node(id); n != nil {
			return n, nil
		}
		return nil, errGone
	}
	list, err := again()
	if err != nil {
		return err
	}
	if isChoice(list) {
		return a.setChecked(again, true)
	}
	if list.Tag == "input" && list.Has("list") {
		// Chrome draws these suggestions outside the page.
		return a.typeInto(a.page.Ref(list), text, Typing{})
	}
	// What appears on opening is taken for options, if the page does not say which are.
	before := map[outline.ID]bool{}
	for n := range a.page.Top.Root.All() {
		before[n.ID] = n.Shown
	}
	if len(outline.Choose(a.optionsOf(list, before), text)) == 0 && list.Role != outline.Listbox {
		if err := a.offer(again, before, text); err != nil {
			return err
		}
	}
	s, err := a.reach(func() (*outline.Node, error) { return a.findDrawnOption(list, before, text) }, forClick)
	if err != nil {
		return err
	}
	a.note("Selected %s.", a.page.Brief(s.Node))
	if (s.Attr("aria-selected") == "true" || s.Checked()) && s.Closest(func(n *outline.Node) bool { return n.Attr("aria-multiselectable") == "true" }) != nil {
		return nil
	}
	if err := a.click(s.point, Left); err != nil {
		return err
	}
	if err := a.settle(); err != nil {
		return err
	}
	return a.capture()
}

// offer gets a list to show the option.
func (a *action) offer(again func() (*outline.Node, error), before map[outline.ID]bool, text string) error {
	s, err := a.reach(again, forTyping)
	if err == nil && s.Attr("aria-expanded") != "true" {
		if err = a.click(s.point, Left); err == nil {
			err = a.settle()
		}
	}
	if err != nil {
		return err
	}
	field, err := a.captureFocus()
	if err != nil || len(outline.Choose(a.optionsOf(s.Node, before), text)) > 0 || field == nil || !field.Editable() || field.Has("readonly") || field.Attr("aria-readonly") == "true" {
		return err
	}
	if field.ID != s.ID && before[field.ID] && !a.page.Node(s.ID).Holds(field) {
		return nil
	}
	if err := a.typeInto(a.page.Ref(field), text, Typing{}); err != nil {
		return err
	}
	return a.settle()
}

// optionsOf returns those that the list shows in the latest capture.
func (a *action) optionsOf(list *outline.Node, before map[outline.ID]bool) []*outline.Node {
	if now := a.page.Node(list.ID); now != nil {
		for _, holder := range append(now.Controlled(), now) {
			if own := holder.Where(isChoice); len(own) > 0 {
				return own
			}
		}
	}
	root := a.page.Top.Root
	if fresh := root.Where(func(n *outline.Node) bool {
		return isChoice(n) && (!before[n.ID] || list.Attr("aria-expanded") == "true")
	}); len(fresh) > 0 {
		return fresh
	}
	return root.Where(func(n *outline.Node) bool {
		return n.Shown && !before[n.ID] && !n.Editable() && n.Control() == n && (n.Role != "" || strings.TrimSpace(n.Text) != "")
	})
}

func (a *action) findDrawnOption(list *outline.Node, before map[outline.ID]bool, text string) (*outline.Node, error) {
	all := a.optionsOf(list, before)
	switch found := outline.Choose(all, text); {
	case len(found) == 1:
		return found[0], nil
	case len(found) > 1:
		return nil, fail(ErrAmbiguous, "%d options match %s. Click one:\n%s", len(found), quote(text), a.candidates(found))
	case len(all) == 0:
		return nil, fail(ErrNotFound, "%s shows no options for %s", a.page.Brief(list), quote(text))
	}
	// A long list may hold only the options that are in view.
	if all[0].Closest(func(n *outline.Node) bool { return n.Scrolls }) != nil {
		if e, err := a.hold(all[0]); err == nil {
			if _, err := invoke[scrolled](a, e.world, "scroll", e.argument(), value(false), value(0.9), value(0)); err != nil {
				return nil, err
			}
		}
	}
	return nil, fail(ErrNotFound, "%s has no option %s. It shows: %s", a.page.Brief(list), quote(text), outline.ListOptions(all, 40))
}
