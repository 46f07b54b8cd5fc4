package dmn

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/oa/oa/dream/desk"
	"github.com/oa/oa/dream/lucid"
	"github.com/oa/oa/dream/proposal"
	"github.com/oa/oa/dream/research"
	"github.com/oa/oa/dream/research/logbook"
	"github.com/oa/oa/dream/shift"
)

// A situation is all that a cycle knows before it asks the model.
type situation struct {
	Now time.Time `json:"now"`
	// Evidence is what candidates may cite, as E1 and so on. Orders holds every directive, since each binds every task.
	Evidence []Evidence `json:"evidence"`
	Orders   []string   `json:"orders,omitempty"`
	// Earlier words the latest tasks and what became of them.
	Earlier []string `json:"earlier,omitempty"`
	// NoEdits, NoSocial and NoSandbox say why such a task cannot be done now, if it cannot.
	NoEdits   string `json:"noEdits,omitempty"`
	NoSocial  string `json:"noSocial,omitempty"`
	NoSandbox string `json:"noSandbox,omitempty"`
	Least     int    `json:"least"`
}

func (c *round) gather(ctx context.Context) (s situation, _ error) {
	settings, err := c.Desk.Settings(desk.Maker{})
	if err != nil {
		return s, err
	}
	seen, err := c.look(ctx, c.maker)
	if err != nil {
		return s, err
	}
	s = situation{Now: c.Clock.Now(), Least: minConfidence.Get(settings)}
	tasks, tasksErr := c.Tasks(c.maker.Project)
	facts, factsErr := c.Desk.Facts(c.maker)
	leads, leadsErr := seen.view.Leads(s.Now)
	waiting, waitingErr := c.Lucid.List(c.maker.Project, lucid.Ready)
	if err := errors.Join(tasksErr, factsErr, leadsErr, waitingErr); err != nil {
		return s, err
	}
	if err := c.Lucid.MayImplement(c.maker); err != nil {
		s.NoSandbox, s.NoEdits = err.Error(), err.Error()
	} else if len(waiting) >= maxBranches.Get(settings) {
		s.NoEdits = fmt.Sprintf("%d changes are waiting for your review (dmn.maxBranches)", len(waiting))
	}
	spent := s.recall(tasks)
	for _, d := range slices.Backward(seen.directives) {
		s.Orders = append(s.Orders, d.Text)
	}
	groups := slices.Concat(seen.ownersEvidence(facts), seen.projectEvidence(leads))
	if s.NoSandbox == "" && c.mayExperiment() {
		groups = append(groups, []Evidence{{Source: FromExperiment, Name: logbook.BenchmarkFile, Text: "the project has a benchmark that could be improved on", Key: seen.Files}})
	}
	s.Evidence = c.pick(groups, spent)
	for i, e := range s.Evidence {
		if e.Source == FromFile {
			s.Evidence[i].Context = seen.view.Around(cmp.Or(e.Line.Path, e.Name), max(e.Line.Line, 1), c.contextSize())
		}
	}
	return s, nil
}

// recall returns the keys of the evidence that has had its task. A directive stands, and is never used up.
func (s *situation) recall(tasks []Task) map[string]bool {
	const mostEarlier = 8
	spent := map[string]bool{}
	for _, t := range tasks {
		if len(s.Earlier) < mostEarlier && (t.tried() || t.Criticised) {
			s.Earlier = append(s.Earlier, fmt.Sprintf("%s (%s: %s)", t.Title, t.State, shift.OneLine(t.Result, 100)))
		}
		if !t.tried() {
			continue
		}
		if t.Category == Social && s.Now.Sub(t.At) < day {
			s.NoSocial = "you have had a message in the last 24 hours"
		}
		for i, e := range t.Evidence {
			if e.Source != FromDirective && (i == 0 || e.Source == FromExperiment) {
				spent[e.Key] = true
			}
		}
	}
	return spent
}

// mayExperiment leaves alone one that the owner has halted.
func (c *round) mayExperiment() bool {
	project := c.maker.Project
	last, _ := c.Shifts.Latest(research.Kind, project)
	return c.Lab != nil && research.Has(project) && c.Lab.Holder(project) == "" && last.State != shift.Paused && last.State != shift.Stopped
}

func evidence(source Source, name, text string) Evidence {
	return Evidence{Source: source, Name: shift.OneLine(name, 80), Text: shift.OneLine(text, maxDirective), Key: digest(string(source), name, text)}
}

// ownersEvidence leaves out what unattended work has remembered, so that it never feeds on its own notes.
func (s sight) ownersEvidence(facts []desk.Fact) [][]Evidence {
	var orders, talks, items, notes []Evidence
	for _, d := range s.directives {
		orders = append(orders, evidence(FromDirective, fmt.Sprint(d.ID), d.Text))
	}
	for _, t := range s.talks {
		if t.Failed {
			t.Summary = "(it failed) " + t.Summary
		}
		talks = append(talks, evidence(FromTalk, t.Session, shift.OneLine(t.Title+": "+t.Summary, 300)))
	}
	for _, item := range s.items {
		if item.Text != "" {
			items = append(items, evidence(FromItem, fmt.Sprint(item.ID), shift.OneLine(item.Text, 200)))
		}
	}
	slices.SortStableFunc(facts, func(a, b desk.Fact) int { return b.Changed.Compare(a.Changed) })
	for _, f := range facts {
		if f.Source == "" {
			notes = append(notes, evidence(FromMemory, f.Topic, shift.OneLine(f.Text, 200)))
		}
	}
	return [][]Evidence{orders, talks, items, notes}
}

func (s sight) projectEvidence(leads []proposal.Idea) [][]Evidence {
	const most = 200
	var lines, files, commits []Evidence
	for _, l := range leads[:min(len(leads), most)] {
		e := lineEvidence(l.Evidence[0])
		e.Text = l.Problem
		lines = append(lines, e)
	}
	for _, f := range s.files {
		if f.Text && len(files) < most {
			files = append(files, Evidence{Source: FromFile, Name: f.Path, Text: "last changed on " + f.Modified.Format(time.DateOnly), Key: digest(f.Path, f.Digest)})
		}
	}
	for _, c := range s.commits {
		commits = append(commits, evidence(FromCommit, c.id, shift.OneLine(c.subject, 120)))
	}
	return [][]Evidence{lines, files, commits}
}

func lineEvidence(c proposal.Citation) Evidence {
	return Evidence{Source: FromFile, Name: c.String(), Text: c.Quote, Key: digest(c.Path, c.Quote), Line: c}
}

// pick takes from each group in turn. A later cycle of a waking begins further down, so that it does not ask the same again.
func (c *round) pick(groups [][]Evidence, spent map[string]bool) (picked []Evidence) {
	each, room := 4, c.room()/2
	if c.model.Guided {
		each = 2
	}
	for i, group := range groups {
		group = slices.DeleteFunc(group, func(e Evidence) bool { return spent[e.Key] })
		if from := (c.Cycle - 1) * each; from < len(group) {
			group = slices.Concat(group[from:], group[:from])
		}
		groups[i] = group
	}
	for rank := range each {
		for _, group := range groups {
			if rank >= len(group) {
				continue
			}
			size := len(group[rank].String())
			if group[rank].Source == FromFile {
				size += c.contextSize()
			}
			if size <= room {
				picked, room = append(picked, group[rank]), room-size
			}
		}
	}
	return picked
}

// words puts what must not be cut off first.
func (s situation) words() string {
	var text strings.Builder
	text.WriteString("Evidence:\n")
	for i, e := range s.Evidence {
		fmt.Fprintf(&text, "%s is %s\n%s", label(i), e, e.Context)
	}
	return text.String() + listed("The owner's standing orders", s.Orders) + listed("Dealt with already, so not to be repeated", s.Earlier)
}

func label(index int) string { return fmt.Sprint("E", index+1) }

func listed(heading string, items []string) string {
	if len(items) == 0 {
		return ""
	}
	return "\n" + heading + ":\n- " + strings.Join(items, "\n- ") + "\n"
}
