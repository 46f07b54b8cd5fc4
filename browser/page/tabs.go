package page

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/chromedp/cdproto/cdp"
	cdppage "github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/target"

	"github.com/oa/oa/browser/chrome"
	"github.com/oa/oa/browser/page/outline"
)

// Tabs lists the tabs. Each keeps its number for as long as it is open.
func (d *Driver) Tabs(ctx context.Context, call Call) (Result, error) {
	return d.run(ctx, call, func(a *action) error { return a.print("tabs", a.listTabs()) })
}

// SwitchTab makes another tab the current one: by its number, or by words of its title or address.
func (d *Driver) SwitchTab(ctx context.Context, call Call, which string) (Result, error) {
	return d.run(ctx, call, func(a *action) error {
		t, err := a.findTab(which)
		if err != nil {
			return err
		}
		a.enter(t)
		a.note("This is tab %d.", t.number)
		t.shown = shown{}
		return a.conclude(nil)
	})
}

// NewTab opens a tab, at the URL if there is one, and makes it the current one.
func (d *Driver) NewTab(ctx context.Context, call Call, url string) (Result, error) {
	return d.run(ctx, call, func(a *action) error {
		// The call itself has just opened the first.
		if a.tab.number > 1 || a.address(a.tab) != "about:blank" || a.tab.shown.load != "" {
			if err := a.openTab(); err != nil {
				return err
			}
		}
		a.note("This is tab %d.", a.tab.number)
		if url == "" {
			return a.conclude(nil)
		}
		return a.conclude(a.navigate(url))
	})
}

// CloseTab closes a tab, or with "" the current one. A page with unsaved changes gets to ask first.
func (d *Driver) CloseTab(ctx context.Context, call Call, which string) (Result, error) {
	return d.run(ctx, call, func(a *action) error {
		t, was := a.tab, a.tab
		if which != "" {
			var err error
			if t, err = a.findTab(which); err != nil {
				return err
			}
		}
		a.enter(t)
		if err := a.passDialog(true); err != nil {
			return err
		}
		chrome.Send(a.tab.session, cdppage.Close, cdp.Empty{})
		err := a.pause(min(a.options.Hang, 3*time.Second))
		if errors.Is(err, ErrDialog) || a.ctx.Err() != nil {
			return a.conclude(err)
		}
		// A hung or crashed page does not close itself.
		chrome.Send(a.context.Browser.Session, target.CloseTarget, target.CloseTargetParams{TargetID: a.tab.session.Target.TargetID})
		a.update(func() {
			if a.tab.discarded = true; was != t {
				a.current = was
			}
		})
		a.note("Closed tab %d.", t.number)
		if next := read(d, d.usable); next != nil {
			a.enter(next)
			a.note("This is tab %d: %s", next.number, a.address(next))
			return a.conclude(nil)
		}
		a.update(func() { a.current = nil })
		return nil
	})
}

func (a *action) openTabs() []*tab {
	return read(a.Driver, func() []*tab { return slices.DeleteFunc(slices.Clone(a.tabs), (*tab).closed) })
}

func (a *action) openTab() error {
	s, err := a.context.NewTab(a.ctx)
	if err != nil {
		return err
	}
	for _, t := range a.openTabs() {
		if t.session == s {
			a.enter(t)
			return nil
		}
	}
	return errors.New("the new tab closed at once")
}

// enter makes a tab the current one. It comes to the front, since Chrome draws no other and a person should see what is done.
func (a *action) enter(t *tab) {
	var front bool
	a.update(func() {
		front = a.current != t && a.current != nil || len(a.tabs) > 1 && a.tab == nil
		a.current, t.announced = t, true
	})
	if a.tab != t {
		a.tab, a.page, a.sessions, a.worlds, a.touched = t, nil, nil, nil, nil
		a.keyed, a.resting = false, nil
	}
	if front {
		chrome.Send(t.session, cdppage.BringToFront, cdp.Empty{})
	}
}

// newTabs returns those that the model has not been told of, and takes it that it now will be.
func (a *action) newTabs() (fresh []*tab) {
	a.update(func() {
		for _, t := range a.tabs {
			if !t.announced && !t.closed() {
				fresh, t.announced = append(fresh, t), true
			}
		}
	})
	return fresh
}

// followPopup goes to a tab that the current one has just opened, as the window would for a person.
func (a *action) followPopup() (followed bool) {
	from := a.tab
	for _, t := range a.newTabs() {
		if read(a.Driver, func() bool { return t.opener != from }) {
			a.note("Tab %d has opened: %s", t.number, a.address(t))
			continue
		}
		a.note("Tab %d opened, and is now the current tab.", t.number)
		a.enter(t)
		followed = true
	}
	return followed
}

// titleOf asks the browser, which knows it even of a hung page.
func (a *action) titleOf(t *tab) string {
	ctx, cancel := context.WithTimeout(a.ctx, a.options.Hang)
	defer cancel()
	info, err := cdp.Call(ctx, a.context.Browser, target.GetTargetInfo, target.GetTargetInfoParams{TargetID: t.session.Target.TargetID})
	if err != nil || strings.HasSuffix(info.TargetInfo.URL, info.TargetInfo.Title) {
		return ""
	}
	return outline.Clip(a.scrub(info.TargetInfo.Title), 80)
}

func (a *action) listTabs() string {
	var lines []string
	for _, t := range a.openTabs() {
		line := strings.Join(strings.Fields(fmt.Sprintf("%d: %s %s", t.number, a.titleOf(t), a.address(t))), " ")
		if t == a.tab {
			line += " (current)"
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n")
}

func (a *action) findTab(which string) (*tab, error) {
	words := slices.DeleteFunc(strings.Fields(strings.ToLower(which)), func(word string) bool { return word == "tab" || word == "the" })
	name, all := strings.Trim(strings.Join(words, " "), `"'#`), a.openTabs()
	number, err := strconv.Atoi(name)
	numbered := err == nil
	for _, fits := range []func(*tab) bool{
		func(t *tab) bool { return numbered && t.number == number },
		func(t *tab) bool { return !numbered && strings.EqualFold(a.titleOf(t), name) },
		func(t *tab) bool { return name == "first" && t == all[0] || name == "last" && t == all[len(all)-1] },
		func(t *tab) bool { return !numbered && strings.Contains(strings.ToLower(a.titleOf(t)), name) },
		func(t *tab) bool { return !numbered && strings.Contains(strings.ToLower(a.address(t)), name) },
	} {
		switch found := slices.DeleteFunc(slices.Clone(all), func(t *tab) bool { return !fits(t) }); {
		case len(found) == 1:
			return found[0], nil
		case len(found) > 1:
			return nil, fail(ErrAmbiguous, "%d tabs match %s. Give the number of one:\n%s", len(found), quote(which), a.listTabs())
		}
	}
	return nil, fail(ErrNotFound, "no tab matches %s. Give the number of one:\n%s", quote(which), a.listTabs())
}
