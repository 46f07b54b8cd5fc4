package scheduler

import (
	"github.com/oa/oa/scheduler/jobs"
)

// Every time in these types is in RFC 3339, with the offset of the zone that was asked for or else the owner's.

// A Preview is the Data of the action preview.
type Preview struct {
	Words string   `json:"words"`
	Zone  string   `json:"zone"`
	Next  []string `json:"next"`
}

// JobData is the Data of the actions that make or change one job.
type JobData struct {
	ID      int64  `json:"id"`
	Name    string `json:"name,omitempty"`
	Task    string `json:"task,omitempty"`
	Command string `json:"command,omitempty"`
	// Schedule is in words. Zone is "" for one that follows the owner's.
	Schedule string     `json:"schedule"`
	Zone     string     `json:"zone,omitempty"`
	State    jobs.State `json:"state"`
	// Next has the next due time, or none. It is a list, as in a Preview.
	Next     []string `json:"next"`
	Missed   string   `json:"missed"`
	Budget   string   `json:"budget,omitempty"`
	Project  string   `json:"project"`
	Problem  string   `json:"problem,omitempty"`
	Failures int      `json:"failures,omitempty"`
	Parent   int64    `json:"parent,omitempty"`
	// Last is the outcome of the newest run.
	Last jobs.Outcome `json:"last,omitempty"`
}

// A JobList is the Data of the action list. It has every job, however few the output shows.
type JobList struct {
	Jobs []JobData `json:"jobs"`
}

// RunData is the Data of the action run, and a line of a History.
type RunData struct {
	Job     int64        `json:"job"`
	Outcome jobs.Outcome `json:"outcome"`
	// It stands for Count due times from Due to Until, and for none if it was run by hand.
	Due     string  `json:"due,omitempty"`
	Until   string  `json:"until,omitempty"`
	Count   int     `json:"count"`
	Late    bool    `json:"late,omitempty"`
	Started string  `json:"started,omitempty"`
	Ended   string  `json:"ended,omitempty"`
	Session string  `json:"session,omitempty"`
	Answer  string  `json:"answer,omitempty"`
	Error   string  `json:"error,omitempty"`
	Quiet   bool    `json:"quiet,omitempty"`
	Tokens  int     `json:"tokens,omitempty"`
	Money   float64 `json:"money,omitempty"`
}

// A History is the Data of the action history, newest first.
type History struct {
	Runs []RunData `json:"runs"`
}

func (w watch) jobData(job jobs.Job) JobData {
	data := JobData{
		ID: job.ID, Name: job.Name, Task: job.Task, Command: job.Command, Schedule: job.Schedule.WordsIn(w.zone), Zone: job.Schedule.Zone,
		State: job.State, Next: []string{}, Missed: "catch-up", Budget: budgetWords(job.Budget), Project: job.Maker.Project,
		Problem: job.Problem, Failures: job.Failures, Parent: job.Parent,
	}
	if job.State == jobs.Active {
		data.Next = []string{w.stamp(job.Next)}
	}
	if job.SkipMissed {
		data.Missed = "skip"
	}
	if job.Last != nil {
		data.Last = job.Last.Outcome
	}
	return data
}

func (w watch) runData(run jobs.Run) RunData {
	data := RunData{
		Job: run.Job, Outcome: run.Outcome, Due: w.stamp(run.Due), Count: run.Count, Late: run.Late, Started: w.stamp(run.Started), Ended: w.stamp(run.Ended),
		Session: run.Session, Answer: run.Answer, Error: run.Error, Quiet: run.Quiet, Tokens: run.Tokens, Money: run.Money,
	}
	if run.Count > 1 {
		data.Until = w.stamp(run.Until)
	}
	return data
}
