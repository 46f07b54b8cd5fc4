package cycle

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize/english"

	"github.com/oa/oa/dream/desk"
	"github.com/oa/oa/dream/lucid"
	"github.com/oa/oa/dream/proposal"
	"github.com/oa/oa/dream/report"
	"github.com/oa/oa/dream/shift"
)

// mostCycles bounds a deep dream that has a time to end at.
const mostCycles = 100

// A dream is one shift's work. All that it holds follows from the journal, so it is the same after a restart.
type dream struct {
	*Service
	spec
	maker  desk.Maker
	id     int64
	model  desk.Model
	bounds bounds

	read, unread, dropped, merged int
	// asked counts the questions. Of those, failed got no answer, the last for the reason failure, and unreadable got no JSON.
	asked, failed, unreadable int
	failure                   error
	made                      []proposal.Proposal
	// tried has the Source of each proposal that it has tried to implement, of which kept are on branches.
	tried []string
	kept  int
	// reply answers the owner's question.
	reply string
	// experiment is the latest word of InREM, which outdates those of earlier cycles.
	experiment string
	notes      []string
}

type bounds struct{ Cycles, Proposals, Open int }

func (s *Service) work(r *shift.Run) (_ shift.End, err error) {
	d := &dream{Service: s, maker: r.Maker(), id: r.Shift().ID}
	if err := r.Spec(&d.spec); err != nil {
		return shift.End{}, err
	}
	r.OnEnd(func(_ context.Context, end shift.End) error { return d.wake(r, end) })
	if d.Only != nil {
		return d.implementOnly(r)
	}
	if d.bounds, err = shift.Step(r, "bounds", func(context.Context) (bounds, error) { return d.boundsOf(r) }); err != nil {
		return shift.End{}, err
	}
	if d.model, err = r.Model("model"); err != nil {
		return shift.End{}, err
	}
	if d.Web && d.model.Guided {
		d.note("The dream did not search the web, since this model calls no tools.")
	}
	for n := 1; ; n++ {
		if end, err := d.cycle(r.In("cycle %d", n), n); err != nil || end.State != "" {
			return end, err
		}
	}
}

func (d *dream) boundsOf(r *shift.Run) (bounds, error) {
	settings, err := r.Settings()
	b := bounds{1, maxProposals.Get(settings), maxOpen.Get(settings)}
	if d.Deep {
		if b.Cycles = deepCycles.Get(settings); !r.Shift().Budget.Until.IsZero() {
			b.Cycles = mostCycles
		}
	}
	return b, err
}

// cycle returns the zero End if another is to follow.
func (d *dream) cycle(r *shift.Run, n int) (end shift.End, err error) {
	if d.Deep {
		r.Say("Cycle %d.", n)
	}
	c := &round{dream: d}
	for i, stage := range []func(*shift.Run) error{c.lightSleep, c.findPatterns, c.deepSleep, c.rem, c.prune} {
		r := r.In("stage %d", i+1)
		unplugged, err := shift.Step(r, "power", func(context.Context) (bool, error) { return r.Shift().Automatic && d.Desk.OnBattery(), nil })
		if unplugged {
			return shift.Ended(shift.Limit, "the machine went on battery"), nil
		}
		if err == nil {
			err = stage(r)
		}
		if err != nil {
			return end, err
		}
	}
	d.unread, end = c.reading.Unread, c.ending(n)
	if end.State == shift.Failed {
		return end, nil
	}
	if d.Lucid {
		if err := d.implement(r.In("lucid")); err != nil {
			return end, err
		}
	}
	if d.InREM != nil {
		note, err := d.InREM(r.In("rem"), Cycle{n, end.State != "", d.Deep, d.Lucid, d.Web, d.Question})
		if d.experiment = cmp.Or(note, d.experiment); shift.Halted(err) {
			return end, err
		} else if err != nil {
			d.note("The experiment did not run: " + err.Error())
		}
	}
	return end, r.Publish(d.outcome(false))
}

func (c *round) ending(n int) shift.End {
	switch {
	case c.asked > 0 && c.failed == c.asked:
		return shift.Ended(shift.Failed, "the model answered no question: %v", c.failure)
	case c.survey.Texts == 0:
		return shift.Ended(shift.Done, "the project has no text to read")
	case !c.Deep:
		return shift.Ended(shift.Done, "its cycle is complete")
	case n >= c.bounds.Cycles:
		return shift.Ended(shift.Done, "its %d cycles are complete", n)
	case n > 1 && c.open >= c.bounds.Open:
		return shift.Ended(shift.Done, "%d proposals are waiting for you (dream.maxOpen)", c.open)
	case n > 1 && c.asked == c.failed+c.unreadable:
		return shift.Ended(shift.Done, "further cycles would be of no use")
	case n > 1 && c.filed == 0 && c.reading.Unread == 0:
		return shift.Ended(shift.Done, "everything has been read, and cycle %d brought nothing new", n)
	}
	return shift.End{}
}

// implement tries what this dream has proposed, and, unless it has a question, a few open proposals that were never tried.
func (d *dream) implement(r *shift.Run) error {
	due, err := shift.Step(r, "choose", func(context.Context) (due []lucid.Proposal, _ error) {
		open, err := d.Proposals.List(d.maker.Project, proposal.Open)
		changes, changesErr := d.Service.Lucid.List(d.maker.Project)
		for _, p := range open {
			tried := slices.ContainsFunc(changes, func(c lucid.Record) bool { return c.Proposal.Source == p.Source() })
			if !tried && (p.Shift == d.id || d.Question == "" && len(due) < d.bounds.Proposals) {
				due = append(due, d.taskOf(p))
			}
		}
		slices.Reverse(due)
		return due, cmp.Or(err, changesErr)
	})
	for i := 0; i < len(due) && err == nil; i++ {
		_, err = d.try(r.In("proposal %d", i+1), due[i])
	}
	return err
}

func (s *Service) taskOf(p proposal.Proposal) lucid.Proposal {
	return lucid.Proposal{Title: p.Title, Text: s.Proposals.Text(p), Source: p.Source()}
}

func (d *dream) try(r *shift.Run, p lucid.Proposal) (lucid.Record, error) {
	change, err := d.Service.Lucid.Implement(r, p, d.Web)
	if d.tried = append(d.tried, p.Source); change.State == lucid.Ready {
		d.kept++
	}
	return change, err
}

func (d *dream) implementOnly(r *shift.Run) (shift.End, error) {
	change, err := d.try(r.In("proposal"), *d.Only)
	if change.State == lucid.Ready {
		return shift.Ended(shift.Done, "change %d is ready for review", change.ID), err
	}
	return shift.Ended(shift.Done, "change %d was tried and not kept", change.ID), err
}

func (d *dream) note(text string) {
	if text != "" && !slices.Contains(d.notes, text) {
		d.notes = append(d.notes, text)
	}
}

// outcome calls nothing unworthy unless the dream is complete and the model was understood.
func (d *dream) outcome(complete bool) (o report.Outcome) {
	// The report shows only the first few notes.
	if d.experiment != "" {
		o.Notes = append(o.Notes, d.experiment)
	}
	if d.reply != "" {
		o.Notes = append(o.Notes, "The model's answer, unchecked: "+d.reply)
	}
	if d.merged > 0 {
		o.Notes = append(o.Notes, fmt.Sprintf("Merged %s of duplicate memories; `/dream undo %d` takes that back.", english.Plural(d.merged, "pair", ""), d.id))
	}
	lost := d.failed + d.unreadable
	if lost > 0 {
		o.Notes = append(o.Notes, fmt.Sprintf("Of the model's %d answers, %d could not be used.", d.asked, lost))
	}
	if o.Notes = append(o.Notes, d.notes...); d.Only != nil {
		return o
	}
	o.Summary = fmt.Sprintf("It read %s, made %s and pruned %s.",
		english.Plural(d.read, "passage", ""), english.Plural(len(d.made), "proposal", ""), english.Plural(d.dropped, "idea", ""))
	if len(d.tried) > 0 {
		o.Summary += fmt.Sprintf(" It kept %d of %s.", d.kept, english.Plural(len(d.tried), "change", ""))
	}
	nothing := "Nothing worth proposing. "
	if d.unread > 0 {
		nothing = "Nothing worth proposing in what was read. "
		o.Summary += fmt.Sprintf(" Later dreams have %s still to read.", english.Plural(d.unread, "passage", ""))
	}
	if complete && len(d.made) == 0 && 2*lost < d.asked {
		o.Summary = nothing + o.Summary
	}
	return o
}

// wake writes the report of the night, which is also the dream's own.
func (d *dream) wake(r *shift.Run, end shift.End) error {
	if err := r.Publish(d.outcome(end.State == shift.Done)); err != nil {
		return err
	}
	ending := r.Shift()
	ending.End = end
	text, err := d.Reports.Write(ending)
	return cmp.Or(r.Report(text), err)
}
