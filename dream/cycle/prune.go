package cycle

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize/english"

	"github.com/oa/oa/dream/proposal"
	"github.com/oa/oa/dream/shift"
	"github.com/oa/oa/internal/retain"
)

// A checked lead has been held against the files. With a Fault it goes no further.
type checked struct {
	lead
	Fault   string  `json:"fault,omitempty"`
	Context passage `json:"context"`
}

// check returns the leads whose citations hold, and whose line is neither an earlier proposal's nor another lead's.
func (c *round) check(r *shift.Run, leads []lead) (sound []checked, _ error) {
	all, err := withFiles(c, r, "check", func(files shelf, _ map[string]bool) (all []checked, _ error) {
		for _, l := range leads {
			one := checked{lead: l}
			if one.Idea, one.Fault = files.verify(l.Idea); one.Fault == "" {
				one.Fault = trivial(one.lead)
				one.Context = files.find(one.Evidence[0].Path).around(one.Evidence[0].Line, c.passageSize()*2/3)
			}
			all = append(all, one)
		}
		return all, nil
	})
	for _, l := range all {
		switch {
		case l.Fault != "":
			c.drop(r, l.lead, l.Fault)
		case c.proposed(l.Evidence[0]):
			c.drop(r, l.lead, "an earlier proposal is about the same line")
		case !slices.ContainsFunc(sound, func(other checked) bool { return other.Cites(l.Evidence[0]) }):
			sound = append(sound, l)
		}
	}
	return sound, err
}

func (c *round) drop(r *shift.Run, l lead, why string) {
	c.dropped++
	r.Say("Pruned %q: %s", shift.OneLine(cmp.Or(l.Title, l.Problem), 80), why)
}

// prune files the ideas that survive, moves the mark, and clears old worktrees away.
func (c *round) prune(r *shift.Run) error {
	r.Doing("pruning")
	ideas, err := c.check(r, c.ideas)
	if err != nil {
		return err
	}
	for i, idea := range ideas {
		r := r.In("idea %d", i+1)
		if why, err := c.objection(r, idea); err != nil {
			return err
		} else if why != "" {
			c.drop(r, idea.lead, why)
			continue
		}
		p, err := shift.Step(r, "file", func(context.Context) (proposal.Proposal, error) {
			return c.Proposals.Add(r.Key("file"), c.maker.Project, c.id, idea.Idea)
		})
		if err != nil {
			return err
		}
		c.made, c.earlier, c.filed = append(c.made, p), append([]proposal.Proposal{p}, c.earlier...), c.filed+1
		r.Say("Proposed %s.", p.Line())
	}
	for _, p := range c.earlier {
		if p.State == proposal.Open {
			c.open++
		}
	}
	r.Say("Prune: %s made.", english.Plural(c.filed, "proposal", ""))
	return c.tidy(r)
}

// objection says why the owner is not to be shown an idea, or "".
func (c *round) objection(r *shift.Run, idea checked) (string, error) {
	if p, repeated := proposal.Repeated(idea.Idea, c.earlier); repeated {
		return repeats(p), nil
	}
	if why := vague(idea.lead, idea.Context); why != "" {
		return why, nil
	}
	if c.filed >= c.bounds.Proposals {
		return "better ones came first (dream.maxProposals)", nil
	}
	near := c.nearest(idea.Idea)
	if c.model.Guided {
		// It cannot tell whether two texts mean the same, so what is close in both place and words counts as a repeat.
		for _, p := range near {
			if at := idea.Evidence[0]; len(p.Evidence) > 0 && p.Evidence[0].Path == at.Path && distance(p.Evidence[0].Line, at.Line) <= 3 && p.Terms().Likeness(idea.Terms()) >= 0.25 {
				return repeats(p), nil
			}
		}
		if near = nil; idea.Sure {
			return "", nil
		}
	}
	return c.doubt(r, idea, near)
}

func repeats(p proposal.Proposal) string {
	return fmt.Sprintf("it repeats %s, which is %s", p.Name(), p.State)
}

// nearest returns the earlier proposals that an idea is most likely to repeat in other words.
func (c *round) nearest(idea proposal.Idea) []proposal.Proposal {
	const most = 8
	terms, closeness := idea.Terms(), map[string]float64{}
	for _, p := range c.earlier {
		if closeness[p.File] = terms.Likeness(p.Terms()); len(p.Evidence) > 0 && p.Evidence[0].Path == idea.Evidence[0].Path {
			closeness[p.File] += 0.3
		}
	}
	near := slices.Clone(c.earlier)
	slices.SortStableFunc(near, func(a, b proposal.Proposal) int { return cmp.Compare(closeness[b.File], closeness[a.File]) })
	return near[:min(len(near), most)]
}

type verdict struct {
	Reason  string
	Holds   bool
	Repeats int
}

// doubt has the model check an idea against the lines, in a conversation that did not think of it.
func (c *round) doubt(r *shift.Run, idea checked, near []proposal.Proposal) (string, error) {
	var earlier []string
	for _, p := range near {
		earlier = append(earlier, shift.OneLine(fmt.Sprintf("%d: %s. %s", p.Number, p.Title, p.Change), 300))
	}
	text := fmt.Sprintf("%s\nThe proposal, on line %d: %s\nProblem: %s\nChange: %s\n\n%s", idea.Context, idea.Evidence[0].Line, idea.Title, idea.Problem, idea.Change,
		listed("Earlier proposals", earlier, c.room()/4))
	v, ok, err := ask[verdict](c.dream, r, "prune", text, object("reason", words(300), "holds", boolean, "repeats", integer))
	switch at := slices.IndexFunc(near, func(p proposal.Proposal) bool { return p.Number == v.Repeats }); {
	case !ok:
		return "it could not be checked", err
	case at >= 0:
		return repeats(near[at]), nil
	case !v.Holds:
		return "it did not hold on a second look: " + shift.OneLine(v.Reason, 200), nil
	}
	return "", nil
}

func (c *round) tidy(r *shift.Run) error {
	if c.asked > 0 && c.failed == c.asked {
		// Nothing has been dreamt, so what is new stays new.
		return nil
	}
	// The proposals are stored before the mark moves, so a crash repeats a reading and never loses one.
	if err := r.Do("mark", func(context.Context) error { return c.advance(c.maker.Project, c.survey.Mark, c.done) }); err != nil {
		return err
	}
	deleted, err := shift.Step(r, "worktrees", func(ctx context.Context) (string, error) {
		settings, err := r.Settings()
		if err != nil {
			return "", err
		}
		return c.Service.Lucid.Prune(ctx, c.maker.Project, retain.Round{Settings: settings, Now: c.Clock.Now()})
	})
	switch {
	case shift.Halted(err):
		return err
	case err != nil:
		c.note("Old worktrees were not pruned: " + err.Error())
	case deleted != "":
		r.Say("Deleted %s.", deleted)
	}
	return nil
}
