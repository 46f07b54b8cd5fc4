package page

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/chromedp/cdproto/runtime"

	"github.com/oa/oa/browser/page/outline"
)

const mostCandidates = 8

// suits says which controls an action can use.
type suits func(*outline.Node) bool

// retry captures the page and calls try, until that no longer fails for a reason that time may cure.
func (a *action) retry(try func() error) error {
	var deadline, early time.Time
	var content string
	for wait := 30 * time.Millisecond; ; wait = min(2*wait, 250*time.Millisecond) {
		if err := a.capture(); err != nil {
			return err
		}
		if deadline.IsZero() {
			deadline = time.Now().Add(a.options.Patience)
			// A page that has been left alone has had that much of its time already.
			early = deadline.Add(-min(a.page.Unwatched, a.options.Patience*9/10))
		}
		err := try()
		if !errors.Is(err, ErrNotFound) && !errors.Is(err, ErrNotReady) && !transient(err) || time.Now().After(deadline.Add(a.excused)) {
			return err
		}
		if errors.Is(err, ErrNotFound) {
			before := content
			if content = a.page.Top.Root.Content(); before != "" && content != before || a.fetching(a.options.Patience) {
				early = deadline
			} else if before != "" && time.Now().After(early.Add(a.excused)) {
				return err
			}
		}
		if err := a.pause(wait); err != nil {
			return err
		}
	}
}

// fetching reports whether the page is loading, or awaits the answer to a request that it made within so long.
func (a *action) fetching(within time.Duration) bool {
	return read(a.Driver, func() bool { return a.tab.load.loading || a.tab.traffic.busy(time.Now().Add(-within)) })
}

// locate waits until the target names one node.
func (a *action) locate(target string, wanted suits) (n *outline.Node, err error) {
	err = a.retry(func() (err error) {
		n, err = a.find(target, wanted)
		return err
	})
	return n, err
}

// find returns the node that the target names in the latest capture.
func (a *action) find(target string, wanted suits) (*outline.Node, error) {
	found, err := a.resolve(target, func(phrase string) outline.Finding {
		found := a.page.Find(a.ctx, phrase, wanted)
		// "Download" is not yet "Download the app" while the button of that very name may be on its way.
		if grace := a.options.Patience / 2; found.Loose && time.Since(a.began) < grace && a.fetching(grace) {
			return outline.Finding{Near: found.Equals, Why: "the page is still loading"}
		}
		return found
	})
	if err != nil {
		return nil, err
	}
	if len(found) > 1 {
		return nil, fail(ErrAmbiguous, "%d elements match %s. Give the reference of one:\n%s", len(found), quote(target), a.candidates(found))
	}
	return found[0], nil
}

// findAll returns all that the target names. With no wanted it is for looking, so that a heading is not taken for a control under it.
func (a *action) findAll(target string, wanted suits) ([]*outline.Node, error) {
	return a.resolve(target, func(phrase string) outline.Finding {
		if wanted == nil {
			return a.page.FindText(a.ctx, phrase)
		}
		return a.page.Find(a.ctx, phrase, wanted)
	})
}

// resolve takes a target as a reference, a selector or words.
func (a *action) resolve(target string, byWords func(phrase string) outline.Finding) ([]*outline.Node, error) {
	target = strings.TrimSpace(target)
	if target == "" {
		return nil, errors.New(`give a target: a reference such as e12, or words such as "the Save button"`)
	}
	if ref, ok := outline.ParseRef(target); ok {
		n, err := a.byRef(ref)
		return []*outline.Node{n}, err
	}
	selector, form := readSelector(target)
	if form == certain || form == likely {
		found, err := a.query(selector)
		if len(found) > 0 || err != nil && !errors.Is(err, errSyntax) {
			return found, err
		}
		if err != nil && form == certain {
			return nil, fmt.Errorf("%s is %w. Give CSS, XPath, a reference or plain words", quote(target), err)
		}
	}
	finding := byWords(readPhrase(target))
	if form == possible && (len(finding.Equals) == 0 || finding.Loose) {
		if found, _ := a.query(selector); len(found) > 0 {
			return found, nil
		}
	}
	// A selector that matches nothing is no description: #save is not "Save draft".
	if len(finding.Equals) > 0 && form != certain && (form != likely || !finding.Loose) {
		return finding.Equals, nil
	}
	return nil, a.absent(target, finding)
}

func (a *action) absent(target string, finding outline.Finding) error {
	text := "nothing on the page matches " + quote(target)
	if finding.Why != "" {
		text += ": " + finding.Why
	}
	if len(finding.Near) > 0 {
		return fail(ErrNotFound, "%s. The nearest:\n%s", text, a.candidates(finding.Near[:min(len(finding.Near), 5)]))
	}
	controls := a.page.Top.Root.Where(func(n *outline.Node) bool { return n.Role != "" && n.Shown })
	if len(controls) == 0 {
		return fail(ErrNotFound, "%s, and it has no controls. %s", text, a.title())
	}
	return fail(ErrNotFound, "%s. If it is in a menu, open or hover over that first. The page has:\n%s", text, a.candidates(controls))
}

func (a *action) candidates(nodes []*outline.Node) string {
	// References are given in the outline's order, whichever of them is shown first.
	a.page.Lines()
	var lines []string
	for _, n := range nodes[:min(len(nodes), mostCandidates)] {
		lines = append(lines, a.page.Candidate(n))
	}
	if len(nodes) > mostCandidates {
		lines = append(lines, fmt.Sprintf("and %d more: see snapshot", len(nodes)-mostCandidates))
	}
	return strings.Join(lines, "\n")
}

func (a *action) byRef(ref int) (*outline.Node, error) {
	n, was := a.page.ByRef(ref)
	if n != nil {
		return n, nil
	}
	text := fmt.Sprintf("e%d (%s) is no longer on the page", ref, outline.Clip(was, 70))
	if was == "" {
		text = fmt.Sprintf("this page has no e%d", ref)
	}
	for _, t := range a.openTabs() {
		if t != a.tab && t.refs.Has(ref) {
			return nil, fail(ErrStale, "e%d is in tab %d, and this is tab %d. Switch to it with tabs", ref, t.number, a.tab.number)
		}
	}
	a.note("%s. Nothing was done. Now:", text)
	if err := a.report(); err != nil {
		return nil, err
	}
	if a.body == unchanged {
		if err := a.printOutline(true); err != nil {
			return nil, err
		}
	}
	return nil, fail(ErrStale, "%s", a.body)
}

// query runs a selector in every frame and shadow tree. What is shown hides what is not.
func (a *action) query(selector string) (all []*outline.Node, err error) {
	xpath := strings.HasPrefix(strings.TrimLeft(selector, "(."), "/")
	for _, d := range a.page.Documents {
		args := []*runtime.CallArgument{value(selector), value(xpath)}
		for _, n := range d.ClosedTrees() {
			if e, err := a.hold(n); err == nil {
				args = append(args, e.argument())
			}
		}
		found, err := a.invokeForNodes(d, "query", args...)
		if err != nil && (d == a.page.Top || !transient(err)) {
			return nil, err
		}
		all = append(all, found...)
	}
	if visible := slices.DeleteFunc(slices.Clone(all), func(n *outline.Node) bool { return !n.Shown }); len(visible) > 0 {
		return visible, nil
	}
	return all, nil
}

// focused returns the element that gets the keys, or nil.
func (a *action) focused() (*outline.Node, error) {
	found, err := a.query(":focus")
	var innermost *outline.Node
	for _, n := range found {
		if innermost == nil || innermost.Contains(n) {
			innermost = n
		}
	}
	return innermost, err
}

// A likelihood is how sure it is that a target is a selector. "Node.js" and "main" could be either.
type likelihood int

const (
	never likelihood = iota
	possible
	likely
	certain
)

var (
	selectorMarks = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^[#.][\pL_-]|^\[[\w-]+[\]=*^$~|]|^\*|^[a-z][a-z0-9-]*([#.\[:][\pL_:-]|\s*[>+~]\s*[a-z#.\[*]| [#.][\pL_])`)
	})
	tagsOnly = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[a-z][a-z0-9-]*(,? \S+)*$`) })
	// textSelector is how Playwright and jQuery name an element by its text, which models have learnt.
	textSelector = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?:text=(.+)|(\w*):(?:has-text|text|contains)\((.+)\)|role=(\w+)\[name=(.+)\])$`)
	})
)

func readSelector(target string) (string, likelihood) {
	for _, prefix := range []string{"css=", "xpath="} {
		if selector, ok := strings.CutPrefix(target, prefix); ok {
			return selector, certain
		}
	}
	switch {
	case textSelector().MatchString(target):
		return "", never
	case strings.HasPrefix(strings.TrimLeft(target, "(."), "//") || strings.HasPrefix(target, "/html"):
		return target, certain
	case selectorMarks().MatchString(target):
		return target, likely
	case tagsOnly().MatchString(target):
		return target, possible
	}
	return "", never
}

func readPhrase(target string) string {
	parts := textSelector().FindStringSubmatch(target)
	if parts == nil {
		return target
	}
	kind := map[string]string{"a": "link", "link": "link", "button": "button"}[parts[2]+parts[4]]
	return strings.TrimSpace(outline.Quote(strings.Trim(parts[1]+parts[3]+parts[5], `"'`)) + " " + kind)
}

func quote(text string) string { return outline.Quote(outline.Clip(text, 80)) }
