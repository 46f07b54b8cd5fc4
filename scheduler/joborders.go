package scheduler

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/oa/oa/agent/tool"
	"github.com/oa/oa/internal/amount"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/scheduler/desk"
	"github.com/oa/oa/scheduler/jobs"
)

// obeyJobOrder serves the tool and /schedule alike. c is nil when the caller is not known.
func (s *Service) obeyJobOrder(ctx context.Context, c *feature.Caller, o jobOrder) (tool.Result, error) {
	w, err := s.watchOf(c, o.Zone)
	if err != nil {
		return tool.Result{}, err
	}
	if o.Count < 0 || o.Count > mostListed {
		return tool.Result{}, feature.Usagef("count must be between 1 and %d", mostListed)
	}
	if (o.action() == "create" || o.action() == "edit") && (o.From != "" || o.Count > 1) {
		return tool.Result{}, feature.Usagef(`from and count are for a preview; put them in the schedule, as in "every hour starting tomorrow 9am 3 times"`)
	}
	switch o.action() {
	case "create":
		return s.createJob(ctx, w, o)
	case "preview":
		return s.preview(w, o)
	case "list":
		return s.listJobs(w, o)
	case "history":
		return s.history(w, o)
	}
	job, err := s.findJob(o)
	if err != nil {
		return tool.Result{}, err
	}
	if err := s.Desk.MayManage(ctx, job.Maker, job.Command); err != nil {
		return tool.Result{}, err
	}
	by, err := s.Desk.MakerOf(ctx, o.allow)
	if err != nil {
		return tool.Result{}, err
	}
	return s.manageJob(ctx, w, o, job, by)
}

func (s *Service) findJob(o jobOrder) (jobs.Job, error) {
	which := strings.TrimSpace(o.which())
	if which == "" {
		return jobs.Job{}, feature.Usagef("say which job to %s, by its number or name; the list shows them", o.action())
	}
	if number := dropWords(which, "job"); isNumber(number) {
		which = number
	}
	job, err := s.jobs.Find(which)
	if errors.Is(err, jobs.ErrNoJob) {
		err = feature.Usagef("%v", err)
	}
	return job, err
}

func (s *Service) createJob(ctx context.Context, w watch, o jobOrder) (tool.Result, error) {
	var err error
	if strings.TrimSpace(o.Schedule) == "" {
		if o.Schedule, o.Task, err = w.split(o.Task); err != nil {
			return tool.Result{}, err
		}
	}
	if o.Schedule == "" {
		return tool.Result{}, feature.Usagef(`the job has no time; give a schedule such as "in 30m", "tomorrow 9am", "weekdays at 8:15" or a cron line`)
	}
	if strings.TrimSpace(o.Task+o.Command) == "" {
		return tool.Result{}, feature.Usagef("say what the job is to do %s: a task, or a command", o.Schedule)
	}
	spec := jobs.Spec{Name: o.which()}
	if err := o.apply(w, &spec); err != nil {
		return tool.Result{}, err
	}
	if spec.Maker, err = s.Desk.MakerOf(ctx, o.allow); err != nil {
		return tool.Result{}, err
	}
	job, err := s.jobs.Create(spec)
	if err != nil {
		return tool.Result{}, err
	}
	lines := append([]string{fmt.Sprintf("Job %d is set: %s.", job.ID, job.Schedule.WordsIn(w.zone))}, w.jobFacts(job)...)
	reply := strings.Join(lines, "\n")
	if !job.Schedule.Once() || w.day(job.Next) > 0 {
		reply = s.withAdvice(reply, spec.Maker)
	}
	// The caller wrote these words, so they bring nothing untrusted back.
	return tool.Result{Output: reply, Data: w.jobData(job)}, nil
}

// apply writes what the order gives into a spec, and leaves the rest of it.
func (o jobOrder) apply(w watch, spec *jobs.Spec) (err error) {
	switch {
	case strings.TrimSpace(o.Schedule) != "":
		spec.Schedule, err = w.schedule(o.Schedule)
	case o.Zone != "" && spec.Schedule.Once():
		err = feature.Usagef("a single run is fixed in time; give its time again with the zone")
	case o.Zone != "" && w.foreign:
		spec.Schedule.Zone = w.zone.String()
	case o.Zone != "":
		spec.Schedule.Zone = ""
	}
	if err != nil {
		return err
	}
	spec.Task, spec.Command = cmp.Or(strings.TrimSpace(o.Task), spec.Task), cmp.Or(strings.TrimSpace(o.Command), spec.Command)
	spec.Priority = cmp.Or(o.priority, spec.Priority)
	if o.Missed != "" {
		spec.SkipMissed = o.Missed == "skip"
	}
	if o.keepOn != nil {
		spec.KeepOn = *o.keepOn
	}
	spec.Budget, err = withBudget(spec.Budget, o.Budget)
	return err
}

func (s *Service) manageJob(ctx context.Context, w watch, o jobOrder, job jobs.Job, by desk.Maker) (tool.Result, error) {
	var said string
	var err error
	switch o.action() {
	case "run":
		return s.runJob(ctx, w, o, job, by)
	case "edit":
		job, err = s.editJob(w, o, job, by)
		said = strings.Join(append([]string{fmt.Sprintf("Job %d is changed: %s.", job.ID, job.Schedule.WordsIn(w.zone))}, w.jobFacts(job)...), "\n")
	case "pause":
		job, err = s.jobs.Pause(job.ID, by)
		said = fmt.Sprintf("%s is paused. `/schedule resume %d` starts it again.", title(job), job.ID)
	case "resume":
		job, err = s.jobs.Resume(job.ID, by)
		said = fmt.Sprintf("%s is resumed: %s.\n%s", title(job), job.Schedule.WordsIn(w.zone), w.standing(job))
	case "stop":
		err = s.jobs.Stop(job.ID, by)
		said = fmt.Sprintf("%s: this run is stopped.\n%s", title(job), w.standing(job))
	default:
		var deleted []jobs.Job
		deleted, err = s.jobs.Delete(job.ID, by)
		job.State, said = "deleted", title(job)+" is deleted."
		if by.Job == job.ID {
			job.State, said = jobs.Done, title(job)+" will not run again."
		} else if len(deleted) > 1 {
			said += fmt.Sprintf(" So is the work that it had scheduled: %s.", amount.Of(len(deleted)-1, "job"))
		}
	}
	if err != nil {
		return tool.Result{}, err
	}
	return tool.Result{Output: said, Data: w.jobData(job), Untrusted: job.Maker.Untrusted}, nil
}

func (s *Service) editJob(w watch, o jobOrder, job jobs.Job, by desk.Maker) (jobs.Job, error) {
	edit := func(spec *jobs.Spec) error {
		if o.ID != "" && o.Name != "" {
			spec.Name = o.Name
		}
		return o.apply(w, spec)
	}
	trial := job.Spec
	if err := edit(&trial); err != nil {
		return job, err
	}
	if len(o.allow) > 0 && trial.Task == job.Task && trial.Command == job.Command {
		return job, feature.Usagef("a job's rights come with its words; to widen them, delete it and make it again with --allow")
	}
	if o.Schedule+o.Task+o.Command+o.Zone+o.Missed+o.Budget+o.priority == "" && o.keepOn == nil && trial.Name == job.Name {
		return job, feature.Usagef("say what to change in job %d: its schedule, task, command, name, zone, missed or budget", job.ID)
	}
	// The same order has just been applied without a fault.
	return s.jobs.Change(job.ID, by, func(spec *jobs.Spec) { _ = edit(spec) })
}

func (s *Service) runJob(ctx context.Context, w watch, o jobOrder, job jobs.Job, by desk.Maker) (tool.Result, error) {
	var run jobs.Run
	var err error
	if o.detach {
		run, err = s.jobs.RunNow(job.ID, by)
	} else if run, err = s.jobs.RunAndWait(ctx, job.ID, by); errors.Is(err, context.DeadlineExceeded) {
		run, err = jobs.Run{Job: job.ID, Outcome: jobs.Running}, nil
	}
	if err != nil {
		return tool.Result{}, err
	}
	result := tool.Result{Data: w.runData(run), Untrusted: sourceOf(job, run)}
	switch {
	case run.Outcome.Open():
		result.Output = fmt.Sprintf("%s is running. Its result goes to where the job was asked for, and into `/schedule history %d`.", title(job), job.ID)
	case run.Outcome != jobs.Ran:
		result.Failed = true
		result.Output = strings.TrimSpace(fmt.Sprintf("%s: %s\n%s", title(job), strings.TrimSuffix(string(run.Outcome)+": "+run.Error, ": "), run.Answer))
	case run.Answer == "":
		result.Output = title(job) + " ran, and had nothing new to tell."
	default:
		result.Output = run.Answer
	}
	return result, nil
}

// sourceOf names the strangers whose words may be in what a run gave.
func sourceOf(job jobs.Job, run jobs.Run) string {
	if job.Command != "" && run.Answer+run.Error != "" {
		return cmp.Or(run.Untrusted, fmt.Sprintf("the output of job %d", job.ID))
	}
	return cmp.Or(run.Untrusted, job.Maker.Untrusted)
}
