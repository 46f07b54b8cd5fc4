package jobs

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/oa/oa/internal/amount"
	"github.com/oa/oa/scheduler/desk"
)

// A lineage places a job among those that jobs have made.
type lineage struct {
	// root is the first job of the family, or 0 for that one itself.
	root int64
	// depth counts generations. A one-time job that hands on to one other adds a link instead.
	depth, link int
	// made counts the jobs that it has ever made.
	made int
}

const (
	// A family makes, reschedules or runs by hand at most mostBirths jobs in birthWindow, whatever it deletes.
	mostBirths  = 50
	birthWindow = 24 * time.Hour
	// gapsTried is how many of a schedule's gaps are looked at for its shortest.
	gapsTried = 100
)

// breed holds a job that a job's run asks for to the limits, and counts it.
func (c *change) breed(child *row) error {
	if err := c.withinParent(child, child.Parent, true); err != nil {
		return err
	}
	if child.depth = 1; child.Parent < 0 {
		// Other unattended work has no row. Its jobs start a family of their own, a generation down.
		return nil
	}
	parent, err := loadJob(c, child.Parent)
	if err != nil {
		return err
	}
	child.lineage = lineage{root: cmp.Or(parent.root, parent.ID), depth: parent.depth + 1, link: parent.link}
	if parent.Schedule.Once() && child.Schedule.Once() && parent.made == 0 {
		child.depth, child.link = parent.depth, parent.link+1
	}
	if most := maxDepth.Get(c.settings); child.depth > most {
		return fmt.Errorf("job %d may make no job, since it is itself %s below one that a person made (%s); do the work in this run, or ask the owner",
			parent.ID, amount.Of(parent.depth, "generation"), maxDepth.Name())
	}
	if most := maxChain.Get(c.settings); child.link > most {
		return fmt.Errorf("%d one-time jobs in a row have each made the next, which is the limit (%s); tell the owner how things stand, and that a repeating job would serve",
			most, maxChain.Name())
	}
	if err := c.chargeFamily(child); err != nil {
		return err
	}
	return c.exec(`UPDATE jobs SET made = made + 1 WHERE id = ?`, parent.ID)
}

// chargeFamily counts a job that a job's run makes, gives new times or runs by hand. Each is a run with a fresh budget,
// so without the count one run could multiply its own by every generation below it.
func (c *change) chargeFamily(r *row) error {
	root := cmp.Or(r.root, r.ID)
	if err := c.exec(`UPDATE jobs SET born = 0, born_since = ?1 WHERE id = ?2 AND abs(?1 - born_since) >= ?3`, c.now.UnixMilli(), root, birthWindow.Milliseconds()); err != nil {
		return err
	}
	counted, err := c.affected(`UPDATE jobs SET born = born + 1 WHERE id = ? AND born < ?`, root, mostBirths)
	if err == nil && counted == 0 {
		return fmt.Errorf("job %d and the jobs that it made have made, rescheduled or run %d jobs within a day, which is the limit; do the work in this run, or ask the owner", root, mostBirths)
	}
	return err
}

// withinParent holds a job to what the job by may ask for. added is set if it is to be one more that is going.
func (c *change) withinParent(child *row, by int64, added bool) error {
	if added {
		going, err := first(c, scanNumber, `SELECT count(*) FROM jobs WHERE parent = ? AND state != 'done'`, child.Parent)
		if err != nil {
			return err
		}
		if most := maxChildren.Get(c.settings); going >= int64(most) {
			return fmt.Errorf("a job may keep at most %s of its own making (%s); delete one, or do the work in this run", amount.Of(most, "job"), maxChildren.Name())
		}
	}
	cal, least := calendar{schedule: child.Schedule, zone: c.zone}, childInterval.Get(c.settings)
	for i, t := 0, cal.after(c.now); i < gapsTried && !t.IsZero(); i++ {
		next := cal.after(t)
		if !next.IsZero() && next.Sub(t) < least {
			return fmt.Errorf("a job that a job makes may run at most every %v (%s); give a longer interval", least, childInterval.Name())
		}
		t = next
	}
	var own desk.Budget
	if by > 0 {
		parent, err := loadJob(c, by)
		if err != nil {
			return err
		}
		own = parent.Budget
	}
	bound := budgetIn(modelLane, own, c.settings)
	child.Budget = desk.Budget{
		Time:   within(child.Budget.Time, own.Time, bound.Time),
		Tokens: within(child.Budget.Tokens, own.Tokens, bound.Tokens),
		Money:  within(child.Budget.Money, own.Money, bound.Money),
	}
	return nil
}

// within gives a child what it asks for up to the bound, and else its parent's own figure.
func within[T time.Duration | int | float64](asked, parents, bound T) T {
	if asked == 0 {
		return parents
	}
	return min(asked, bound)
}

// A reach says whether a job's run may do something to its own job. It may always do it to those that it made.
type reach bool

const (
	itselfToo reach = true
	// A job that could give itself new times would get round every limit.
	notItself reach = false
)

// mayTouch keeps a job's run to its own family.
func (c *change) mayTouch(r *row, by desk.Maker, far reach) error {
	if by.Job == 0 {
		return nil
	}
	if by.Job == r.ID {
		if far == notItself {
			return errors.New("a job may pause or delete itself, but not change, resume or run itself; make a new job, or ask the owner")
		}
		return nil
	}
	// A parent is always older than its child, which bounds the walk even in a damaged table.
	for child, parent := r.ID, r.Parent; parent != 0 && parent < child; {
		if parent == by.Job {
			return nil
		}
		above, err := first(c, scanNumber, `SELECT parent FROM jobs WHERE id = ?`, parent)
		if err != nil {
			return err
		}
		child, parent = parent, above
	}
	return fmt.Errorf("a job may manage only itself and the jobs that it made, and job %d is neither; ask the owner", r.ID)
}

// descendants lists the jobs that a job made, and theirs, oldest first.
func (c *change) descendants(id int64) ([]*row, error) {
	return all(c, scanJob, `WITH RECURSIVE below (id) AS (SELECT id FROM jobs WHERE parent = ?1 UNION SELECT jobs.id FROM jobs JOIN below ON parent = below.id) `+
		selectJobs+`WHERE id IN below AND id != ?1 ORDER BY id`, id)
}
