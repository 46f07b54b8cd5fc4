package cycle

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/oa/oa/dream/desk"
	"github.com/oa/oa/dream/lucid"
	"github.com/oa/oa/dream/proposal"
	"github.com/oa/oa/dream/shift"
	"github.com/oa/oa/internal/feature"
)

// An item is what the owner has named: a change, or a proposal with the change that waits for them, if it has one.
type item struct {
	proposal proposal.Proposal
	change   lucid.Record
}

// find reads P3 as a proposal, and a bare number as a change if there is one with it. With "" it is the only one that waits.
func (s *Service) find(project, which string) (it item, err error) {
	if err := s.Proposals.Sync(project); err != nil {
		return it, err
	}
	change, notFound := s.Lucid.Find(project, which)
	if notFound == nil {
		return item{change: change}, nil
	}
	ready, err := s.Lucid.List(project, lucid.Ready)
	if err != nil {
		return it, err
	}
	if which == "" {
		open, err := s.Proposals.List(project, proposal.Open)
		switch {
		case err != nil || len(ready) > 0 || len(open) == 0:
			return it, cmp.Or(err, notFound)
		case len(open) > 1:
			return it, feature.Usagef("%d proposals are open; name one, such as %s, which `/dream review` shows", len(open), open[0].Name())
		}
		return item{proposal: open[0]}, nil
	}
	if it.proposal, err = s.Proposals.Find(project, which); err == nil {
		it.change = changeFor(it.proposal, ready)
	}
	return it, err
}

func changeFor(p proposal.Proposal, changes []lucid.Record) lucid.Record {
	if at := slices.IndexFunc(changes, func(c lucid.Record) bool { return c.Proposal.Source == p.Source() }); at >= 0 {
		return changes[at]
	}
	return lucid.Record{}
}

// named reads the value of --proposal: a file, or a proposal's name.
func (s *Service) named(c *feature.Caller, name string) (*lucid.Proposal, error) {
	task, err := lucid.ReadProposal(c, name)
	if err != nil {
		p, notFound := s.Proposals.Find(c.Project.Root, name)
		if notFound != nil {
			return nil, err
		}
		task = s.taskOf(p)
	}
	return &task, nil
}

func (s *Service) review(project, which string) (string, error) {
	if which == "" {
		return s.waiting(project)
	}
	it, err := s.find(project, which)
	if err != nil {
		return "", err
	}
	if it.change.ID != 0 {
		return s.Lucid.Show(it.change)
	}
	p := it.proposal
	text := strings.Map(func(r rune) rune {
		if r != '\n' && r != '\t' && unicode.IsControl(r) {
			return -1
		}
		return r
	}, s.Proposals.Text(p))
	return fmt.Sprintf("%s\n%s is %s. It is the %s's, from Dream %d, and lies in %s.", text, p.Name(), p.State, p.Role, p.Shift, p.Source()), nil
}

func (s *Service) waiting(project string) (string, error) {
	if err := s.Proposals.Sync(project); err != nil {
		return "", err
	}
	open, err := s.Proposals.List(project, proposal.Open)
	ready, readyErr := s.Lucid.List(project, lucid.Ready)
	changes, changesErr := s.Lucid.Review(project)
	text := ""
	for _, p := range slices.Backward(open) {
		if changeFor(p, ready).ID == 0 {
			text += "- " + p.Line() + "\n"
		}
	}
	if text != "" {
		text = "Open proposals:\n" + text + "\n`/dream review P1` shows one, `/dream accept P1` has it implemented on a branch, and `/dream reject P1` ends it for good.\n\n"
	}
	return text + changes, cmp.Or(err, readyErr, changesErr)
}

func (s *Service) accept(ctx context.Context, project, which string) (string, error) {
	it, err := s.find(project, which)
	if err != nil {
		return "", err
	}
	if p := it.proposal; it.change.ID == 0 {
		if p.State != proposal.Open {
			return "", feature.Usagef("%s is %s already; `/dream lucid --proposal %s` implements it all the same", p.Name(), p.State, p.Name())
		}
		text, err := s.launch(ctx, spec{Lucid: true, Only: new(s.taskOf(p))}, shift.Budget{})
		if err != nil {
			return "", err
		}
		return p.Name() + " is being implemented on a branch, for you to accept once you have seen the diff. " + text, nil
	}
	maker, err := s.Desk.MakerOf(ctx)
	if err != nil {
		return "", err
	}
	started, err := s.Lucid.Accept(maker, it.change.ID)
	if err != nil {
		return "", err
	}
	desk.Follow(ctx, s.Shifts.Followed(started))
	return fmt.Sprintf("Change %d is being rebased and tested again.", it.change.ID), nil
}

func (s *Service) reject(ctx context.Context, project, which, why string) (text string, _ error) {
	if _, err := s.Desk.MakerOf(ctx); err != nil {
		return "", err
	}
	it, err := s.find(project, which)
	if err != nil {
		return "", err
	}
	reason := shift.OneLine(strings.Trim(why, `"“”`), 500)
	switch p := it.proposal; {
	case it.change.ID != 0:
		text, err = s.Lucid.Reject(ctx, it.change.ID, reason)
	case p.State != proposal.Open:
		err = feature.Usagef("%s is %s already", p.Name(), p.State)
	default:
		text, err = "Rejected "+p.Line()+". It will not be proposed again.", s.Proposals.Decide(p, proposal.Rejected, reason)
	}
	if err != nil {
		return "", err
	}
	s.Reports.Refresh(shift.Shift{Order: shift.Order{Maker: desk.Maker{Project: project}}})
	return text, nil
}
