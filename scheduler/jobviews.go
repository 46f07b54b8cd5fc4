package scheduler

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/oa/oa/agent/tool"
	"github.com/oa/oa/internal/amount"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/scheduler/jobs"
	"github.com/oa/oa/scheduler/when"
)

// How much a list shows unless it is given a count, and the most that it can be given.
const (
	usualPreview = 5
	usualHistory = 10
	usualListed  = 30
	mostListed   = 1000
)

func (s *Service) preview(w watch, o jobOrder) (tool.Result, error) {
	if o.From != "" {
		from, err := when.ParseInstant(o.From, w.now, w.zone)
		if err != nil {
			return tool.Result{}, feature.Usagef("from: %v", err)
		}
		w.now = from
	}
	var schedule when.Schedule
	var err error
	follows := w.zone
	switch {
	case strings.TrimSpace(o.Schedule) != "":
		schedule, err = w.schedule(o.Schedule)
	case o.which() != "":
		var job jobs.Job
		job, err = s.findJob(o)
		schedule, follows = job.Schedule, s.ownersZone()
	default:
		err = feature.Usagef(`give the schedule to preview, such as "weekdays at 8:15", or a job's number`)
	}
	if err != nil {
		return tool.Result{}, err
	}
	if zone, err := when.Zone(schedule.Zone); err == nil && schedule.Zone != "" && o.Zone == "" {
		w.zone = zone
	}
	data := Preview{Words: schedule.Words(), Zone: w.zone.String(), Next: []string{}}
	lines := []string{capital(data.Words) + ". Next:"}
	for at, more := schedule.Next(w.now, follows); more && len(data.Next) < cmp.Or(o.Count, usualPreview); at, more = schedule.Next(at, follows) {
		data.Next = append(data.Next, w.stamp(at))
		lines = append(lines, "  "+strings.Replace(at.In(w.zone).Format("Mon 2 Jan 2006 15:04:05 MST"), ":00 ", " ", 1))
	}
	if len(data.Next) == 0 {
		lines[0] += " never again."
	}
	return tool.Result{Output: strings.Join(lines, "\n"), Data: data}, nil
}

func (s *Service) listJobs(w watch, o jobOrder) (tool.Result, error) {
	if o.which() != "" {
		return s.showJob(w, o)
	}
	all, err := s.sortedJobs()
	if err != nil {
		return tool.Result{}, err
	}
	if o.Task != "" {
		all = slices.DeleteFunc(all, func(job jobs.Job) bool {
			return !hasWords(strings.Join([]string{job.Name, job.Task, job.Command, string(job.State), job.Schedule.Words()}, " "), o.Task)
		})
	}
	data := JobList{Jobs: []JobData{}}
	var lines []string
	var source string
	for i, job := range all {
		data.Jobs = append(data.Jobs, w.jobData(job))
		source = cmp.Or(source, job.Maker.Untrusted)
		if i < cmp.Or(o.Count, usualListed) {
			lines = append(lines, fmt.Sprintf("[%d] %s\n   %s", job.ID, job.Label(), w.jobSummary(job)))
		}
	}
	switch left := len(all) - len(lines); {
	case len(all) == 0 && o.Task != "":
		lines = []string{fmt.Sprintf("No job has the words %q.", o.Task)}
	case len(all) == 0:
		lines = []string{"There are no jobs. To make one: `/schedule weekdays at 8:15 summarise the new commits`"}
	case left > 0:
		lines = append(lines, fmt.Sprintf("… and %d more; `/schedule list WORD` finds one, and a count shows more.", left))
	}
	return tool.Result{Output: strings.Join(lines, "\n"), Data: data, Untrusted: source}, nil
}

// sortedJobs puts first the jobs that are in trouble, then those to come by their time, and last those that are over.
func (s *Service) sortedJobs() ([]jobs.Job, error) {
	rank := func(job jobs.Job) int {
		if job.Problem != "" {
			return -1
		}
		return slices.Index([]jobs.State{jobs.Active, jobs.Paused, jobs.Done}, job.State)
	}
	all, err := s.jobs.List()
	slices.SortFunc(all, func(a, b jobs.Job) int {
		return cmp.Or(cmp.Compare(rank(a), rank(b)), a.Next.Compare(b.Next), cmp.Compare(a.ID, b.ID))
	})
	return all, err
}

func (s *Service) showJob(w watch, o jobOrder) (tool.Result, error) {
	job, err := s.findJob(o)
	if err != nil {
		return tool.Result{}, err
	}
	lines := append([]string{fmt.Sprintf("Job %d: %s.", job.ID, job.Schedule.WordsIn(w.zone))}, w.jobFacts(job)...)
	source := job.Maker.Untrusted
	if job.Last != nil {
		lines, source = append(lines, "Last run: "+w.runLines(*job.Last, excerptLength)), sourceOf(job, *job.Last)
	}
	return tool.Result{Output: strings.Join(lines, "\n"), Data: JobList{Jobs: []JobData{w.jobData(job)}}, Untrusted: source}, nil
}

func title(job jobs.Job) string { return fmt.Sprintf("Job %d (%s)", job.ID, job.Label()) }

func isRunning(job jobs.Job) bool { return job.Last != nil && job.Last.Outcome.Open() }

// jobSummary is a job's times and state in one line.
func (w watch) jobSummary(job jobs.Job) string {
	if job.State == jobs.Unreadable {
		return "cannot be read; it can only be deleted"
	}
	parts := []string{job.Schedule.WordsIn(w.zone)}
	if job.State != jobs.Active {
		parts = append(parts, string(job.State))
	} else if !job.Schedule.Once() {
		parts = append(parts, "next "+w.short(job.Next))
	}
	if isRunning(job) {
		parts = append(parts, "running now")
	} else if job.Failures > 0 {
		parts = append(parts, "failed "+amount.Of(job.Failures, "time"))
	}
	return strings.Join(parts, "; ")
}

// standing says when a job runs next, or why it does not.
func (w watch) standing(job jobs.Job) string {
	switch job.State {
	case jobs.Active:
		return "Next run: " + w.say(job.Next) + "."
	case jobs.Paused:
		return fmt.Sprintf("It is paused%s. `/schedule resume %d` starts it again.", strings.TrimRight(": "+clip(job.Problem, excerptLength), ": ."), job.ID)
	case jobs.Unreadable:
		return "It cannot be read: " + job.Problem
	}
	return "It has no more runs to come."
}

// jobFacts says all that was understood of a job, but for what is as usual.
func (w watch) jobFacts(job jobs.Job) []string {
	lines := []string{w.standing(job)}
	add := func(name, value string) {
		if value != "" {
			lines = append(lines, name+": "+value)
		}
	}
	add("Name", job.Name)
	add("Command", job.Command)
	switch {
	case job.Command != "" && job.Schedule.Once():
		add("When it has run", cmp.Or(job.Task, "you get its output"))
	case job.Command != "":
		add("When its output changes or it fails", cmp.Or(job.Task, "you are told"))
	default:
		add("Task", job.Task)
	}
	add("In", job.Maker.Project)
	add("Rights", job.Maker.Rights)
	add("Budget for a run", budgetWords(job.Budget))
	add("Priority", job.Priority)
	if job.SkipMissed {
		add("A missed run", "is skipped")
	}
	if job.KeepOn {
		add("Failures of the command", "do not pause it")
	}
	if job.Parent != 0 {
		add("Made by", fmt.Sprint("job ", job.Parent))
	}
	return lines
}

// An excerpt stands for an answer in a list. The newest run of one job gets more.
const excerptLength, answerLength = 160, 2000

func (s *Service) history(w watch, o jobOrder) (tool.Result, error) {
	var one jobs.Job
	var err error
	if o.which() != "" {
		if one, err = s.findJob(o); err != nil {
			return tool.Result{}, err
		}
	}
	runs, err := s.jobs.History(one.ID, cmp.Or(o.Count, usualHistory))
	if err != nil {
		return tool.Result{}, err
	}
	data := History{Runs: []RunData{}}
	var lines []string
	var source string
	for i, run := range runs {
		job, lead, length := one, "", excerptLength
		if one.ID == 0 {
			// A job that has been deleted since is known by its number alone.
			job, _ = s.jobs.Get(run.Job)
			lead = fmt.Sprintf("Job %d, ", run.Job)
		} else if i == 0 {
			length = answerLength
		}
		data.Runs, source = append(data.Runs, w.runData(run)), cmp.Or(source, sourceOf(job, run))
		lines = append(lines, lead+w.runLines(run, length))
	}
	switch {
	case one.ID != 0 && len(runs) == 0:
		lines = []string{title(one) + " has not run yet. " + w.standing(one)}
	case one.ID != 0:
		lines = slices.Insert(lines, 0, title(one)+", newest first:")
	case len(runs) == 0:
		lines = []string{"No job has run yet."}
	}
	return tool.Result{Output: strings.Join(lines, "\n"), Data: data, Untrusted: source}, nil
}

// runLines tells what became of a due time, and below it what the run gave.
func (w watch) runLines(run jobs.Run, length int) string {
	at := w.short(cmp.Or(run.Due, run.Started))
	if run.Count > 1 {
		if until := w.short(run.Until); until != at {
			at += " to " + until
		}
		at += fmt.Sprintf(" (%s%d times)", map[bool]string{true: "about "}[run.About], run.Count)
	}
	facts := []string{outcomeWords(run.Outcome)}
	add := func(holds bool, fact string) {
		if holds {
			facts = append(facts, fact)
		}
	}
	add(run.ByHand(), "by hand")
	add(run.Late, "late, at "+strings.TrimPrefix(w.short(run.Started), "today "))
	add(!run.Started.IsZero() && run.Ended.Sub(run.Started) >= time.Second, "took "+spanWords(run.Ended.Sub(run.Started).Round(time.Second)))
	add(run.Quiet, "nothing new")
	add(run.Session != "", "conversation "+run.Session)
	lines := []string{at + ": " + strings.Join(facts, ", ")}
	if cause, ok := strings.CutPrefix(run.Error, "its command failed: "); ok && strings.Contains(run.Answer, cause) {
		run.Error = ""
	}
	for _, gave := range []string{run.Error, run.Answer} {
		if length == excerptLength {
			gave = oneLine(unfenced(gave))
		}
		if gave != "" {
			lines = append(lines, strings.Split(clip(gave, length), "\n")...)
		}
	}
	return strings.Join(lines, "\n   ")
}

// unfenced drops the lines that open and close a block of code, which are noise once all is on one line.
func unfenced(text string) string {
	return strings.Join(slices.DeleteFunc(strings.Split(text, "\n"), func(line string) bool { return strings.HasPrefix(line, "```") }), "\n")
}

func outcomeWords(outcome jobs.Outcome) string {
	switch outcome {
	case jobs.Merged:
		return "missed, and caught up by one run"
	case jobs.Skipped:
		return "skipped, as the last run was still going"
	case jobs.WhilePaused:
		return "skipped while paused"
	}
	return string(outcome)
}
