package jobs

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/oa/oa/scheduler/desk"
)

const longestText = 32 << 10

var priorities = []string{"low", "normal", "high", "critical"}

// tidy checks what can be checked of a Spec alone.
func (s *Spec) tidy() error {
	s.Name, s.Priority = strings.Join(strings.Fields(s.Name), " "), strings.ToLower(strings.TrimSpace(s.Priority))
	s.Task, s.Command = strings.TrimSpace(s.Task), strings.TrimSpace(s.Command)
	_, isNumber := number(s.Name)
	switch {
	case s.Task == "" && s.Command == "":
		return errors.New("a job needs a task for the model, a command, or both")
	case len(s.Task) > longestText || len(s.Command) > longestText:
		return fmt.Errorf("a job's task or command can have at most %d bytes; put the rest in a file, and name that", longestText)
	case s.Schedule.Check() != nil:
		return errors.New(`a job needs a schedule, such as "every day at 9"`)
	case isNumber:
		return fmt.Errorf("the name %q would be taken for a job's number; put a word in it", s.Name)
	case utf8.RuneCountInString(s.Name) > labelLength:
		return fmt.Errorf("a job's name can have at most %d characters", labelLength)
	case s.Priority != "" && !slices.Contains(priorities, s.Priority):
		return fmt.Errorf("there is no priority %q; use one of %s", s.Priority, strings.Join(priorities, ", "))
	case s.Budget.Time < 0 || s.Budget.Tokens < 0 || !(s.Budget.Money >= 0) || math.IsInf(s.Budget.Money, 0):
		return errors.New("a budget must be a positive amount; leave it out to have that of the settings")
	}
	return nil
}

// secretless refuses words that hold one of their writer's secrets. They are stored, and shown in lists and notices.
func (s Spec) secretless(writer desk.Maker) error {
	if words := strings.Join([]string{s.Name, s.Task, s.Command}, "\n"); writer.HoldsSecret != nil && writer.HoldsSecret(words) {
		return errors.New("the job's words hold a secret, which is not kept with a job; put it in a file, and have the job read it there")
	}
	return nil
}

func number(text string) (int64, bool) {
	n, err := strconv.ParseInt(strings.TrimPrefix(text, "#"), 10, 64)
	return n, err == nil
}

// twin is the same for two jobs that would do the same at the same times for the same person.
func (r *row) twin(zone *time.Location) string {
	times := r.Schedule.Words()
	if r.Schedule.Once() {
		times = calendar{schedule: r.Schedule, zone: zone}.after(time.UnixMilli(0)).UTC().String()
	}
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", []string{strings.ToLower(r.Name), r.Task, r.Command, times, r.Maker.Origin, r.Maker.Project, r.Maker.Chat}))
	return hex.EncodeToString(sum[:12])
}

// Create stores a job, synced. It fails with a DuplicateError if there is one like it.
func (e *Engine) Create(spec Spec) (Job, error) {
	if err := spec.tidy(); err != nil {
		return Job{}, err
	}
	if err := spec.secretless(spec.Maker); err != nil {
		return Job{}, err
	}
	if err := e.Desk.MayRun(spec.Maker, spec.Command); err != nil {
		return Job{}, err
	}
	r := &row{Job: Job{Spec: spec, State: Active, Parent: spec.Maker.Job}}
	if err := e.manage(func(c *change) error { return c.create(r) }); err != nil {
		return Job{}, err
	}
	return r.Job, nil
}

// justPast lets in a time that passed between the reading of its words and the commit.
const justPast = 2 * time.Second

func (c *change) create(r *row) (err error) {
	r.Created = c.now
	if err := c.planNew(r); err != nil {
		return err
	}
	if err := c.unique(r); err != nil {
		return err
	}
	if err := c.roomForOne(); err != nil {
		return err
	}
	if r.Parent != 0 {
		if err := c.breed(r); err != nil {
			return err
		}
	}
	r.ID, err = c.insert(`INSERT INTO jobs (spec, name, twin, created, state, through, parent, root, depth, link) VALUES ('', '', '', ?, '', 0, ?, ?, ?, ?)`,
		c.now.UnixMilli(), r.Parent, r.root, r.depth, r.link)
	if err != nil {
		return err
	}
	return c.saveWhole(r)
}

// planNew plans a job for a schedule that it has just been given.
func (c *change) planNew(r *row) error {
	cal := calendar{schedule: r.Schedule, zone: c.zone}
	from := c.now
	if r.Schedule.Once() {
		from = from.Add(-justPast)
	}
	if cal.after(from).IsZero() {
		return fmt.Errorf("%q has no time to come; give a later one", r.Schedule.Words())
	}
	if r.State == Done {
		r.State, r.Problem = Active, ""
	}
	r.spent = time.Time{}
	r.plan(cal, from)
	return nil
}

func (c *change) saveWhole(r *row) error {
	spec, err := json.Marshal(r.Spec)
	if err != nil {
		return fmt.Errorf("store the job: %w", err)
	}
	if err := c.exec(`UPDATE jobs SET spec = ?, name = ?, twin = ? WHERE id = ?`, string(spec), strings.ToLower(r.Name), r.twin(c.zone), r.ID); err != nil {
		return err
	}
	return c.save(r)
}

// unique refuses a second job with the same name, or the same work and times.
func (c *change) unique(r *row) error {
	twin, err := first(c, scanJob, selectJobs+`WHERE twin = ? AND id != ? AND state != 'done' AND fault = ''`, r.twin(c.zone), r.ID)
	if err != nil {
		return err
	} else if twin != nil {
		return &DuplicateError{twin.Job}
	}
	if r.Name == "" {
		return nil
	}
	namesake, err := first(c, scanNumber, `SELECT id FROM jobs WHERE name = ? AND id != ? AND state != 'done'`, strings.ToLower(r.Name), r.ID)
	if namesake != 0 {
		return fmt.Errorf("job %d is already called %q; change that one, or choose another name", namesake, r.Name)
	}
	return err
}

func (c *change) roomForOne() error {
	// Numbers are never used again, so while the highest is under the limit there is no need to count.
	most := int64(maxJobs.Get(c.settings))
	count, err := first(c, scanNumber, `SELECT CASE WHEN (SELECT max(id) FROM jobs) >= ? THEN (SELECT count(*) FROM jobs WHERE state != 'done') ELSE 0 END`, most)
	if count >= most {
		return fmt.Errorf("there are %d jobs already; delete some, or raise %s", count, maxJobs.Name())
	}
	return err
}

var errOvertaken = errors.New("the job was changed by somebody else meanwhile; try again")

// Change edits a job. If its task or command changes, by becomes its maker: a job has no more rights than who wrote its words.
// A new schedule brings back a job that is done.
func (e *Engine) Change(id int64, by desk.Maker, edit func(*Spec)) (Job, error) {
	was, err := loadJob(e.DB, id)
	if err != nil {
		return Job{}, err
	}
	if was.State == Unreadable {
		return Job{}, was.unreadable()
	}
	spec := was.Spec
	edit(&spec)
	if err := spec.tidy(); err != nil {
		return Job{}, err
	}
	if err := spec.secretless(by); err != nil {
		return Job{}, err
	}
	if spec.Task != was.Task || spec.Command != was.Command {
		if err := was.mayPassTo(by, spec); err != nil {
			return Job{}, err
		}
		spec.Maker = by
		if err := e.Desk.MayRun(by, spec.Command); err != nil {
			return Job{}, err
		}
	}
	return e.alter(id, by, notItself, func(c *change, r *row) error {
		if r.spec != was.spec {
			return errOvertaken
		}
		return c.respecify(r, spec, by)
	})
}

// mayPassTo refuses a new maker under whom the job would work in another project, or a stranger's words would count as the owner's.
func (r *row) mayPassTo(by desk.Maker, spec Spec) error {
	if by.Project != r.Maker.Project {
		return fmt.Errorf("job %d works in %s, and new words from here would move it to %s; change it from its own project, or delete it and make it again", r.ID, r.Maker.Project, by.Project)
	}
	wordsStay := r.Task != "" && spec.Task == r.Task || r.Command != "" && spec.Command == r.Command
	if wordsStay && r.Maker.Untrusted != "" && by.Untrusted == "" {
		return fmt.Errorf("job %d was written after untrusted text (%s), and the words that you leave would get your rights; delete it and make it again", r.ID, r.Maker.Untrusted)
	}
	return nil
}

func (c *change) respecify(r *row, spec Spec, by desk.Maker) error {
	if spec.Command != r.Command {
		if err := c.exec(`DELETE FROM job_outputs WHERE job = ?`, r.ID); err != nil {
			return err
		}
	}
	retimed := r.Schedule != spec.Schedule
	if retimed {
		if err := c.closeBooks(r); err != nil {
			return err
		}
	}
	revived := retimed && r.State == Done
	r.Spec, r.Failures = spec, 0
	if revived {
		if err := c.roomForOne(); err != nil {
			return err
		}
	}
	if by.Job != 0 {
		if err := c.withinParent(r, by.Job, revived); err != nil {
			return err
		}
	}
	if by.Job != 0 && retimed {
		if err := c.chargeFamily(r); err != nil {
			return err
		}
	}
	if retimed {
		if err := c.planNew(r); err != nil {
			return err
		}
	}
	if err := c.unique(r); err != nil {
		return err
	}
	return c.saveWhole(r)
}

// closeBooks accounts for a job's due times up to now.
func (c *change) closeBooks(r *row) error {
	if r.State == Active && !r.Next.After(c.now) {
		return c.claim(r)
	}
	if r.State != Paused {
		return nil
	}
	cal, err := calendarOf(c, r, c.zone)
	if err != nil {
		return err
	}
	err = c.account(r, WhilePaused, cal.every(cal.dueAfter(r.through), c.now))
	r.through = later(r.through, c.now)
	return err
}
