package page

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/oa/oa/browser/extract"
	"github.com/oa/oa/browser/page/outline"
)

// look is run for an action that only reads the page, or the part of it that the target names. An open dialog is all that it can show.
func (d *Driver) look(ctx context.Context, call Call, target string, show func(a *action, parts []*outline.Node) error) (Result, error) {
	return d.run(ctx, call, func(a *action) error {
		var parts []*outline.Node
		err := a.awaitArrival()
		if err == nil {
			err = a.retry(func() (err error) {
				if parts = []*outline.Node{a.page.Top.Root}; strings.TrimSpace(target) != "" {
					parts, err = a.findParts(target)
				}
				return err
			})
		}
		if errors.Is(err, ErrDialog) {
			return a.showDialog()
		} else if err != nil {
			return err
		}
		if parts[0] != a.page.Top.Root {
			a.narrowed = target
		}
		return show(a, parts)
	})
}

// findParts takes all that match, and a heading for the section that it begins.
func (a *action) findParts(target string) ([]*outline.Node, error) {
	if regions := a.page.Regions(target); len(regions) > 0 {
		return regions, nil
	}
	found, err := a.findAll(target, nil)
	if err != nil {
		return nil, err
	}
	var parts []*outline.Node
	for _, n := range found {
		for _, part := range n.Section() {
			if !slices.ContainsFunc(parts, func(other *outline.Node) bool { return other.Contains(part) }) {
				parts = append(parts, part)
			}
		}
	}
	return parts, nil
}

// Snapshot returns the outline of the page, or of the target if there is one.
func (d *Driver) Snapshot(ctx context.Context, call Call, target string) (Result, error) {
	return d.look(ctx, call, target, func(a *action, parts []*outline.Node) error {
		if parts[0] == a.page.Top.Root {
			a.noteEvents(a.markShown().load != a.page.Top.Load)
			return a.printOutline(false)
		}
		a.page.Lines()
		var lines []outline.Line
		for _, part := range parts {
			lines = append(lines, a.page.LinesOf(part)...)
		}
		if len(lines) == 0 {
			a.note("%s shows nothing.", quote(target))
		}
		return a.print("snapshot", join(lines))
	})
}

// Read returns what the page shows as Markdown, or what the target does if there is one.
func (d *Driver) Read(ctx context.Context, call Call, target string) (Result, error) {
	return d.look(ctx, call, target, func(a *action, parts []*outline.Node) error {
		var source strings.Builder
		for _, part := range parts {
			source.WriteString("<div>" + outline.Readable(part) + "</div>")
		}
		markdown := extract.HTML(source.String(), a.page.Top.URL).Whole
		if strings.TrimSpace(markdown) == "" {
			markdown = "(It shows no text.)"
		}
		if err := a.print("read", a.title()+"\n\n"+markdown); err != nil {
			return err
		}
		// The title has the model's own address, and a field its own text.
		a.result.Links = slices.DeleteFunc(append([]string{}, extract.Links(a.body)...), func(link string) bool { return !a.page.LinksTo(link) })
		return nil
	})
}

// DOM returns the live HTML of the page, or of all that the target matches.
func (d *Driver) DOM(ctx context.Context, call Call, target string) (Result, error) {
	return d.look(ctx, call, target, func(a *action, parts []*outline.Node) error {
		var markup []string
		for _, part := range parts {
			markup = append(markup, outline.Markup(part))
		}
		return a.print("dom", strings.Join(markup, "\n"))
	})
}
