package report

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/oa/oa/dream/lucid"
	"github.com/oa/oa/dream/proposal"
	"github.com/oa/oa/dream/shift"
)

const (
	// These keep it to a page. Of each kind of work, mostOfAKind are shown.
	mostItems   = 10
	mostOfAKind = 3
	mostNotes   = 5
	// longestNote has room for the answer to a dream's question, and for an experiment's result with its flags.
	longestNote = 1200
)

// Why says why the night ended, or that it has not.
func (n Night) Why() string {
	if len(n.Shifts) == 0 {
		return "Nothing has run unattended here yet."
	}
	if at := slices.IndexFunc(n.Shifts, func(s shift.Shift) bool { return s.State == shift.Running }); at >= 0 {
		return "The night goes on. " + sentence(n.Shifts[at].Headline())
	}
	return "Why it ended: " + sentence(n.Shifts[0].Headline())
}

// Markdown is the page.
func (n Night) Markdown() string {
	if len(n.Shifts) == 0 {
		return n.Why() + "\n"
	}
	page := fmt.Sprintf("# The night in %s\n\n%s to %s. %s\n", line(filepath.Base(n.Project), 80),
		n.From.Local().Format("Mon 2 Jan 15:04"), n.To.Local().Format("Mon 15:04"), n.Why())
	page += section("Branches", n.changes(), mostItems) + section("Proposals", n.proposals(), mostItems) + section("Work", n.work(), 2*mostItems)
	page += fmt.Sprintf("\nSpent: %s of work, %s tokens, $%.2f.\n", shift.Span(n.Spent.Time), humanize.Comma(int64(n.Spent.Tokens)), n.Spent.Money)
	if n.Older > 0 {
		page += fmt.Sprintf("From earlier nights, %d still %s for you.\n", n.Older, english.PluralWord(n.Older, "waits", "wait"))
	}
	if n.Older+len(n.Proposals)+len(n.Changes) > 0 {
		page += "\nNext: `/dream review`, then `/dream accept` or `/dream reject` with a number. Or `oa web`.\n"
	}
	return page
}

func section(title string, items []string, most int) string {
	if len(items) == 0 {
		return ""
	}
	if len(items) > most {
		items = append(items[:most:most], fmt.Sprintf("and %d more", len(items)-most))
	}
	return "\n## " + title + "\n\n- " + strings.Join(items, "\n- ") + "\n"
}

func (n Night) changes() []string {
	var ready, rest []string
	for _, c := range n.Changes {
		if c.State == lucid.Ready {
			ready = append(ready, line(c.Line(), 600))
		} else {
			rest = append(rest, line(c.Line(), 300))
		}
	}
	return append(ready, rest...)
}

func (n Night) proposals() []string {
	var open, settled []string
	for _, p := range n.Proposals {
		if p.State == proposal.Open {
			open = append(open, p.Line()+": "+line(p.Problem, 200))
		} else {
			settled = append(settled, p.Line()+": "+string(p.State))
		}
	}
	return append(open, settled...)
}

// work shows of each kind first what failed or had a result, so that many empty rounds hide neither.
func (n Night) work() (items []string) {
	var titles []string
	telling, quiet := map[string][]shift.Shift{}, map[string][]shift.Shift{}
	for _, s := range n.Shifts {
		if !slices.Contains(titles, s.Title) {
			titles = append(titles, s.Title)
		}
		if o := OutcomeOf(s); s.State != shift.Done || o.Summary != "" || o.Branch != "" || len(o.Flags) > 0 {
			telling[s.Title] = append(telling[s.Title], s)
		} else {
			quiet[s.Title] = append(quiet[s.Title], s)
		}
	}
	for _, title := range titles {
		shifts := slices.Concat(telling[title], quiet[title])
		for _, s := range shifts[:min(len(shifts), mostOfAKind)] {
			items = append(items, describe(s))
		}
		if rest := shifts[min(len(shifts), mostOfAKind):]; len(rest) > 0 {
			more := len(rest)
			failed := more - len(slices.DeleteFunc(rest, func(s shift.Shift) bool { return s.State == shift.Failed }))
			items = append(items, fmt.Sprintf("%s: %d more, of which %d failed.", title, more, failed))
		}
	}
	return items
}

func describe(s shift.Shift) string {
	text, o := sentence(s.Headline()), OutcomeOf(s)
	if s.Subject != "" {
		text = strings.Replace(text, s.Name(), s.Name()+" ("+line(s.Subject, 100)+")", 1)
	}
	if o.Summary != "" {
		text += " " + sentence(o.Summary)
	}
	if o.Branch != "" {
		text += " Its work is on " + proposal.Code(shift.OneLine(o.Branch, 100)) + "."
	}
	if len(o.Flags) > 0 {
		text += " Look closely: " + sentence(strings.Join(o.Flags, ", "))
	}
	for _, note := range o.Notes[:min(len(o.Notes), mostNotes)] {
		text += "\n  - " + line(note, longestNote)
	}
	return text
}

func line(text string, most int) string { return proposal.Plain(shift.OneLine(text, most)) }

func sentence(text string) string { return strings.TrimSuffix(line(text, 400), ".") + "." }
