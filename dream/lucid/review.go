package lucid

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/oa/oa/agent/team/worktree"
	"github.com/oa/oa/dream/shift"
	"github.com/oa/oa/internal/feature"
)

const (
	maxFilesListed = 50
	maxShownDiff   = 100 << 10
	maxDiscarded   = 5
)

// Line says in one line how a record stands.
func (r Record) Line() string {
	line := fmt.Sprintf("Change %d, %q, ", r.ID, r.Proposal.Title)
	switch r.State {
	case Working:
		return line + "is being worked on."
	case Ready:
		line += "is ready on " + r.Branch + ": " + r.Checks.Words() + "."
		if len(r.Flagged) > 0 {
			line += " Look closely: " + names(r.Flagged) + "."
		}
		if r.Caution != "" {
			line += " " + r.Caution
		}
		if r.Reason != "" {
			line += " The last try to accept it failed: " + shift.OneLine(r.Reason, 400) + "."
		}
		return line
	default:
		return strings.TrimSuffix(line+"was "+string(r.State)+": "+shift.OneLine(r.Reason, 400), ": ") + "."
	}
}

// Find returns the project's record that a word names: its number, its branch or its proposal's Source.
// With "" it is the one that is Ready, if there is just one.
func (s *Service) Find(project, word string) (Record, error) {
	records, err := s.List(project)
	if err != nil {
		return Record{}, err
	}
	var ready []Record
	for _, r := range records {
		if word != "" && (strings.TrimPrefix(word, "#") == strconv.FormatInt(r.ID, 10) || word == r.Branch || word == r.Proposal.Source) {
			return r, nil
		}
		if r.State == Ready {
			ready = append(ready, r)
		}
	}
	switch {
	case word != "":
		return Record{}, feature.Usagef("this project has no change %q; `/dream review` lists them", word)
	case len(ready) == 0:
		return Record{}, errors.New("no change is waiting for review; `/dream lucid` makes some")
	case len(ready) > 1:
		return Record{}, feature.Usagef("%d changes are waiting; give the number of one, which `/dream review` shows", len(ready))
	}
	return ready[0], nil
}

// Review lists, in Markdown, the project's changes that wait for the owner, and the last that were discarded.
func (s *Service) Review(project string) (string, error) {
	records, err := s.List(project, Ready, Working, Discarded)
	var waiting, discarded []string
	for _, r := range records {
		if r.State != Discarded {
			waiting = append(waiting, "- "+r.Line()+"\n")
		} else if len(discarded) < maxDiscarded {
			discarded = append(discarded, "- "+r.Line()+"\n")
		}
	}
	text := "No change is waiting for review.\n"
	if len(waiting) > 0 {
		text = strings.Join(waiting, "") + "\n`/dream review N` shows one, and `/dream accept N` or `/dream reject N` settles it.\n"
	}
	if len(discarded) > 0 {
		text += "\nNot kept:\n" + strings.Join(discarded, "")
	}
	return text, err
}

// Show describes one record in Markdown, with its test results and its diff.
func (s *Service) Show(r Record) (string, error) {
	diff, err := s.Diff(r.ID)
	parts := []string{r.Line() + "\n", fenced("markdown", r.Proposal.Text), fileList(r.Files)}
	if r.Claim != "" {
		parts = append(parts, "The model's own account, unchecked: "+shift.OneLine(r.Claim, maxClaim)+"\n")
	}
	if r.Checks.Ran {
		parts = append(parts, r.Checks.Words()+":\n\n"+fenced("", tail(r.Checks.Output, maxFeedback)))
	}
	if len(diff) > maxShownDiff {
		diff = strings.ToValidUTF8(diff[:maxShownDiff], "") + "\n[the rest of the diff is not shown]"
	}
	if diff != "" {
		parts = append(parts, fenced("diff", diff))
	}
	return strings.Join(parts, "\n"), err
}

func fileList(files []worktree.Change) (list string) {
	for i, f := range files {
		if i == maxFilesListed {
			return list + fmt.Sprintf("- and %d more\n", len(files)-i)
		}
		list += fmt.Sprintf("- %s: %s, +%d -%d\n", shift.OneLine(f.Path, 200), f.Status, f.Added, f.Removed)
	}
	return list
}

// fenced shows a text as it is. Characters that could hide a line of a diff from its reader are replaced.
func fenced(language, text string) string {
	text = strings.Map(func(r rune) rune {
		if r != '\n' && r != '\t' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) {
			return unicode.ReplacementChar
		}
		return r
	}, strings.ReplaceAll(text, "\r\n", "\n"))
	fence := "```"
	for strings.Contains(text, fence) {
		fence += fence
	}
	return fence + language + "\n" + strings.TrimRight(text, "\n") + "\n" + fence + "\n"
}
