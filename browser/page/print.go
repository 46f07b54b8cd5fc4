package page

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/chromedp/cdproto/cdp"

	"github.com/oa/oa/browser/extract"
	"github.com/oa/oa/browser/page/outline"
	"github.com/oa/oa/internal/amount"
)

// footerRoom is kept for the line that says how to get the rest.
const footerRoom = 90

// A reading is a text of which the next page has been offered. If the very next call asks for that, it comes from the
// same text: in a page that has changed by itself meanwhile, lines would otherwise be missed or repeated.
type reading struct {
	of   subject
	text string
	next int
}

type subject struct {
	name, target, find string
	load               cdp.LoaderID
}

// print makes the body the part of a text that the call asks for. name is the action that gives the other parts.
func (a *action) print(name, text string) error {
	room := a.call.Limit - len(a.head())
	// Pages keep room for notes that they may not have, so that they break at the same places in every call.
	size := a.full - footerRoom - min(a.full/8, 250)
	more := `, or text="words" to search`
	switch {
	case a.call.Find != "":
		text, more = search(extract.Pages(text, size), a.call.Find, min(size/2, 400)), " and the same text"
	case name == "evaluate":
		more = " and the same script"
	case a.narrowed != "":
		more = " and the same target"
	}
	page := max(a.call.Page, 1)
	var of subject
	if a.page != nil && name != "evaluate" {
		of = subject{name, a.narrowed, a.call.Find, a.page.Top.Load}
	}
	if of.name != "" && of == a.earlier.of && page == a.earlier.next && page > 1 {
		text = a.earlier.text
	}
	if len(text) <= room && page == 1 {
		a.body = text
		return nil
	}
	pages := extract.Pages(text, size)
	if page > len(pages) {
		return fmt.Errorf("there is no page %d: it has %s", page, amount.Of(len(pages), "page"))
	}
	a.body = pages[page-1]
	next := page + 1
	if len(a.body) > room-footerRoom {
		a.body, next = firstPage(a.body, room-footerRoom), page
	}
	if next > len(pages) {
		a.body += fmt.Sprintf("\n[Page %d of %d: the end.]", page, len(pages))
	} else {
		a.reading = reading{of, text, next}
		a.body += fmt.Sprintf("\n[Cut: page %d of %d. Use %s with page=%d%s]", page, len(pages), name, next, more)
	}
	return nil
}

func firstPage(text string, size int) string {
	return extract.Pages(outline.Clip(text, 2*max(size, 20)), max(size, 20))[0]
}

// search lists the lines that have the phrase, or else all its words, each under its page's number.
// A line that has no reference brings the next, since a button mostly follows the words that describe it.
func search(pages []string, phrase string, width int) string {
	whole := strings.ToLower(strings.Join(strings.Fields(strings.Trim(phrase, `"'`)), " "))
	for _, wanted := range [][]string{{whole}, strings.Fields(whole)} {
		var found []string
		matches := 0
		for number, page := range pages {
			hits, n := searchPage(strings.Split(page, "\n"), wanted, width)
			if matches += n; n > 0 && len(pages) > 1 {
				found = append(found, fmt.Sprintf("(page %d)", number+1))
			}
			found = append(found, hits...)
		}
		if matches > 0 {
			return fmt.Sprintf("%s with %s:\n%s", amount.Of(matches, "line"), outline.Quote(outline.Clip(phrase, 60)), strings.Join(found, "\n"))
		}
	}
	return fmt.Sprintf("No line has %s. Try fewer words.", outline.Quote(outline.Clip(phrase, 60)))
}

func searchPage(lines, wanted []string, width int) (hits []string, matches int) {
	const reach = 2
	following := 0
	for _, line := range lines {
		lower := strings.ToLower(line)
		hasRef := strings.Contains(line, "[e")
		switch {
		case len(wanted) > 0 && !slices.ContainsFunc(wanted, func(word string) bool { return !strings.Contains(lower, word) }):
			hits, matches, following = append(hits, excerpt(line, strings.Index(lower, wanted[0]), width)), matches+1, reach
			if hasRef {
				following = 0
			}
		case following > 0:
			if following--; hasRef {
				hits, following = append(hits, outline.Clip(line, width)), 0
			}
		}
	}
	return hits, matches
}

// excerpt returns about width bytes of a line, round the byte at.
func excerpt(line string, at, width int) string {
	from := min(at, len(line)) - width/2
	if len(line) <= width || from <= 0 {
		return outline.Clip(line, width)
	}
	for from > 0 && !utf8.RuneStart(line[from]) {
		from--
	}
	return "…" + outline.Clip(line[from:], width)
}
