package scheduler

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/oa/oa/agent/tool"
	"github.com/oa/oa/internal/amount"
	"github.com/oa/oa/internal/autostart"
	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/retain"
	"github.com/oa/oa/internal/store"
	"github.com/oa/oa/scheduler/alarm"
	"github.com/oa/oa/scheduler/bless"
	"github.com/oa/oa/scheduler/desk"
	"github.com/oa/oa/scheduler/jobs"
	"github.com/oa/oa/scheduler/post"
	"github.com/oa/oa/scheduler/reminders"
)

// A Service is the scheduler. The daemon sets Desk before the feature starts.
type Service struct {
	Desk desk.Desk
	// Idle, if set before that too, is what blessed mode does with nothing queued; see bless.Config.
	Idle func(ctx context.Context, blesser desk.Maker)

	host  feature.Host
	clock alarm.Clock
	// zoneName is the setting timeZone as it was last read.
	zoneName atomic.Pointer[string]

	post      *post.Office
	jobs      *jobs.Engine
	reminders *reminders.Book
	blessing  *bless.Mode
}

// Feature describes the scheduler.
func (s *Service) Feature() feature.Feature {
	return feature.Feature{
		Name:     "scheduler",
		Settings: slices.Concat([]config.Setting{TimeZone}, jobs.Settings(), reminders.Settings(), bless.Settings()),
		Tables:   []store.Tables{post.Tables, jobs.Tables, reminders.Tables, bless.Tables},
		Commands: slices.Concat([]feature.Command{s.scheduleCommand()}, s.remindCommands(), []feature.Command{s.agendaCommand()}, s.blessCommands()),
		Check:    check,
		Start:    s.open,
	}
}

func (s *Service) open(host feature.Host) (feature.Parts, error) {
	if s.host = host; s.clock == nil {
		s.clock = alarm.Reporting(host.Stirred)
	}
	s.zoneName.Store(new(TimeZone.Get(host.Settings)))
	s.post = post.New(post.Config{DB: host.DB, Desk: s.Desk, Clock: s.clock})
	s.jobs = jobs.New(jobs.Config{DB: host.DB, Desk: s.Desk, Post: s.post, Clock: s.clock, Zone: s.ownersZone, Changed: host.Changed})
	s.reminders = reminders.New(reminders.Config{DB: host.DB, Desk: s.Desk, Post: s.post, Clock: s.clock, Zone: s.ownersZone, Changed: host.Changed})
	s.blessing = bless.New(bless.Config{
		DB: host.DB, Desk: s.Desk, Post: s.post, Reminders: s.reminders, Clock: s.clock, Zone: s.ownersZone, Changed: host.Changed, Idle: s.Idle,
	})
	return feature.Parts{
		Tools:      []tool.Tool{s.jobTool(), s.reminderTool(), s.agendaTool()},
		Status:     s.status,
		Busy:       func() bool { return s.jobs.Busy() || s.blessing.Busy() },
		AlwaysOn:   func() bool { return s.jobs.Pending() || s.reminders.Pending() || s.blessing.On() },
		Unattended: func() bool { return s.jobs.Busy() || s.blessing.On() },
		Waiting:    s.waiting,
		Services: []feature.Service{
			{Name: "jobs", Serve: s.jobs.Serve}, {Name: "reminders", Serve: s.reminders.Serve},
			{Name: "notices", Serve: s.post.Serve}, {Name: "blessed queue", Serve: s.blessing.Serve},
		},
		Reconfigure: s.reconfigure,
		Prune:       s.prune,
	}, nil
}

func (s *Service) reconfigure(settings *config.Values) {
	s.zoneName.Store(new(TimeZone.Get(settings)))
	s.jobs.Reconfigure()
	s.reminders.Ring()
	s.blessing.Ring()
}

func (s *Service) waiting() (what []string) {
	if n := s.jobs.Count(); n > 0 {
		what = append(what, amount.Of(n, "job"))
	}
	if n := s.reminders.Waiting(); n > 0 {
		what = append(what, amount.Of(n, "reminder"))
	}
	if s.blessing.On() {
		what = append(what, "blessed mode")
	}
	return what
}

func (s *Service) status() feature.Status {
	status := s.jobs.Status()
	status.Name = "scheduler"
	var details []string
	if status.Detail != "" {
		details = append(details, "jobs: "+status.Detail)
	}
	if n := s.reminders.Waiting(); n > 0 {
		details = append(details, amount.Of(n, "reminder")+" to come")
	}
	if s.blessing.On() {
		details = append(details, "blessed mode is on")
	}
	if status.State == "idle" && (s.reminders.Pending() || s.blessing.On()) {
		status.State = "waiting"
	}
	status.Detail = strings.Join(details, "; ")
	return status
}

// withAdvice warns that what was just set would not outlast a reboot. It is for what lies beyond today, and not for a job's run, which could do nothing about it.
func (s *Service) withAdvice(reply string, by desk.Maker) string {
	if advice := autostart.Advice(s.host.Home); advice != "" && by.Job == 0 {
		return reply + "\n" + advice
	}
	return reply
}

func (s *Service) prune(ctx context.Context, r retain.Round) (string, error) {
	deleted, err := s.jobs.Prune(ctx, r)
	if before, ok := r.Before(reminders.Retention); ok {
		err = errors.Join(err, s.reminders.Prune(ctx, before), s.blessing.Prune(ctx, before), s.post.Prune(ctx, before))
	}
	return deleted, err
}
