package page

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/oa/oa/browser/page/outline"
)

// Until says what to wait for. With neither Text nor Target it is the Time, or with none of that, a page at rest.
type Until struct {
	// Text is to be shown anywhere in the page, in any case.
	Text string
	// Target is to be shown.
	Target string
	// Gone turns either round.
	Gone bool
	// Time is how long to wait at most: three times Options.Patience if zero, and never more than two minutes.
	Time time.Duration
}

// Wait waits, and returns what has changed meanwhile.
func (d *Driver) Wait(ctx context.Context, call Call, until Until) (Result, error) {
	return d.act(ctx, call, func(a *action) error {
		limit := min(until.Time, 2*time.Minute)
		if until.Text == "" && until.Target == "" {
			if limit == 0 {
				// Whatever is under way counts, whoever began it.
				a.began = time.Time{}
			}
			return a.pause(limit)
		}
		limit = cmp.Or(limit, 3*a.options.Patience)
		for start := time.Now(); ; {
			round := time.Now()
			there, err := a.present(until)
			switch {
			case err != nil:
				return err
			case there != until.Gone:
				a.note("%s %s.", quote(cmp.Or(until.Text, until.Target)), map[bool]string{true: "is there", false: "is gone"}[there])
				return nil
			case time.Since(start) >= limit:
				return a.waitedInVain(until, limit)
			}
			// A large page is left at least as much time as it takes to read it.
			if err := a.pause(max(50*time.Millisecond, time.Since(round))); err != nil {
				return err
			}
			a.followPopup()
		}
	})
}

func (a *action) present(until Until) (bool, error) {
	if err := a.capture(); err != nil {
		return false, err
	}
	if until.Text != "" {
		wanted := strings.ToLower(strings.Join(strings.Fields(until.Text), " "))
		has := func(text string) bool { return strings.Contains(strings.ToLower(text), wanted) }
		root := a.page.Top.Root
		named := root.Where(func(n *outline.Node) bool { return n.Role != "" && n.Shown && (has(n.Name) || has(n.Value())) })
		return has(root.Content()) || len(named) > 0 || !until.Gone && has(a.page.Top.Title), nil
	}
	if ref, ok := outline.ParseRef(until.Target); ok {
		n, _ := a.page.ByRef(ref)
		return n != nil && n.Shown, nil
	}
	found, err := a.findAll(until.Target, nil)
	if errors.Is(err, ErrNotFound) || transient(err) {
		return a.present(Until{Text: until.Target, Gone: until.Gone})
	}
	return slices.ContainsFunc(found, func(n *outline.Node) bool { return n.Shown }), err
}

func (a *action) waitedInVain(until Until, limit time.Duration) error {
	verb := "did not appear within"
	if until.Gone {
		verb = "is still there after"
	}
	a.note("%s %s %v.", quote(cmp.Or(until.Text, until.Target)), verb, limit)
	if err := a.report(); err != nil {
		return err
	}
	return fail(ErrNotFound, "%s", a.body)
}
