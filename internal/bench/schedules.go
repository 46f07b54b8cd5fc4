package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/oa/oa/internal/testkit/modelserver"
)

const (
	latenessTarget = time.Second
	waitingJobs    = 1000
	// jobLead is far enough ahead for a job to be stored, and the daemon restarted, before its time.
	jobLead = 5 * time.Second
)

// A timetable is a bridge whose oa is given jobs.
type timetable struct {
	*bridge
	dir string
}

// A plannedJob has a mark in its task, by which the model's server knows its request.
type plannedJob struct {
	mark string
	due  time.Time
}

func (b *bench) schedules(ctx context.Context) (err error) {
	t := timetable{bridge: &bridge{bench: b}}
	defer t.close()
	if t.dir, err = b.largeProject(ctx); err != nil {
		return err
	}
	if err := t.open(ctx); err != nil {
		return err
	}
	progress("schedules: making %d jobs", waitingJobs)
	if err := t.fill(ctx); err != nil {
		return err
	}
	for _, step := range []struct {
		name    string
		measure func(context.Context) error
	}{{"lateness", t.lateness}, {"killed", t.killed}, {"idle", t.idle}} {
		if len(b.only) > 0 && !slices.Contains(b.only, step.name) {
			continue
		}
		progress("schedules: %s", step.name)
		if err := step.measure(ctx); err != nil {
			return fmt.Errorf("%s: %w", step.name, err)
		}
	}
	return errors.Join(t.server.Violations()...)
}

// create makes a job, and returns its first time.
func (t timetable) create(ctx context.Context, task, schedule string) (time.Time, error) {
	cmd := t.oa.command(ctx, "tool", "--yes", "--json", "scheduler", fmt.Sprintf(`{"action":"create","task":%q,"schedule":%q}`, task, schedule))
	cmd.Dir = t.dir
	out, err := cmd.Output()
	var made struct{ Data struct{ Next []time.Time } }
	if err = errors.Join(err, json.Unmarshal(out, &made)); err != nil || len(made.Data.Next) == 0 {
		return time.Time{}, errors.Join(fmt.Errorf("make a job for %q: %s", schedule, out), err)
	}
	return made.Data.Next[0], nil
}

// fill makes daily jobs in five zones, none of them due in the next two hours.
func (t timetable) fill(ctx context.Context) error {
	zones := []string{"UTC", "America/New_York", "Europe/Rome", "Asia/Kolkata", "Australia/Sydney"}
	for i := range waitingJobs {
		zone, err := time.LoadLocation(zones[i%len(zones)])
		if err != nil {
			return err
		}
		at := time.Now().Add(3*time.Hour + time.Duration(i)*time.Minute).In(zone)
		if _, err := t.create(ctx, fmt.Sprint("Look at report ", i), fmt.Sprint("every day at ", at.Format("15:04 "), zone)); err != nil {
			return err
		}
	}
	return nil
}

func (t timetable) plan(ctx context.Context, ahead time.Duration) (job plannedJob, err error) {
	job.mark = fmt.Sprintf("%s%d.", markPrefix, t.serial.Add(1))
	job.due, err = t.create(ctx, "Tell me about "+job.mark, fmt.Sprint("in ", ahead))
	return job, err
}

// lateness has its jobs far enough apart for the daemon to rest between them.
func (t timetable) lateness(ctx context.Context) (err error) {
	jobs := make([]plannedJob, 20)
	for i := range jobs {
		if jobs[i], err = t.plan(ctx, jobLead+time.Duration(i)*restGap); err != nil {
			return err
		}
	}
	return t.reportLateness(ctx, "a job", jobs)
}

func (t timetable) killed(ctx context.Context) (err error) {
	jobs := make([]plannedJob, 5)
	for i := range jobs {
		if jobs[i], err = t.plan(ctx, jobLead); err != nil {
			return err
		}
		if err := t.killAndRestart(ctx); err != nil {
			return err
		}
		if time.Now().After(jobs[i].due) {
			return fmt.Errorf("the restart took more than %s", jobLead)
		}
		// The run ends before the next kill, which would rightly have it begun again.
		if err := errors.Join(t.awaitRun(ctx, jobs[i]), sleep(ctx, restGap)); err != nil {
			return err
		}
	}
	return t.reportLateness(ctx, "a job after kill -9 and a restart", jobs)
}

func (t timetable) killAndRestart(ctx context.Context) error {
	pid, err := t.oa.daemonPid(ctx)
	if err != nil || pid <= 0 {
		return errors.Join(errors.New("no daemon is running"), err)
	}
	daemon, err := os.FindProcess(pid)
	if err == nil {
		err = daemon.Kill()
	}
	if err = errors.Join(err, sleep(ctx, 200*time.Millisecond)); err != nil {
		return err
	}
	cmd := t.oa.command(ctx, "sessions")
	cmd.Dir = t.dir
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("restart the daemon: %w: %s", err, out)
	}
	return nil
}

func (t timetable) requestsOf(job plannedJob) []modelserver.Request {
	return slices.DeleteFunc(slices.Clone(t.model.Requests()), func(r modelserver.Request) bool {
		mark, _ := newestMark(r)
		return mark != job.mark || isAside(r)
	})
}

func (t timetable) awaitRun(ctx context.Context, job plannedJob) error {
	for len(t.requestsOf(job)) == 0 {
		if time.Since(job.due) > answerLimit {
			return fmt.Errorf("the job that was due at %s did not run", job.due.Format(time.TimeOnly))
		}
		if err := sleep(ctx, 250*time.Millisecond); err != nil {
			return err
		}
	}
	return nil
}

func (t timetable) reportLateness(ctx context.Context, figure string, jobs []plannedJob) error {
	if err := errors.Join(t.awaitRun(ctx, jobs[len(jobs)-1]), sleep(ctx, restGap)); err != nil {
		return err
	}
	var late []time.Duration
	for _, job := range jobs {
		requests := t.requestsOf(job)
		if len(requests) != 1 {
			return fmt.Errorf("the job that was due at %s ran %d times", job.due.Format(time.TimeOnly), len(requests))
		}
		late = append(late, requests[0].Received.Sub(job.due))
	}
	t.report.check(figure+": its time to the model's request", describeTimes(late), "0 to 1 s", slices.Min(late) >= 0 && slices.Max(late) <= latenessTarget)
	return nil
}

func (t timetable) idle(ctx context.Context) error {
	t.report.note("jobs waiting, with Telegram on", fmt.Sprint(waitingJobs))
	return t.bridge.idle(ctx)
}
