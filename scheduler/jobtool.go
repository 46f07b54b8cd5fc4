package scheduler

import (
	"cmp"
	"context"
	"time"

	"github.com/oa/oa/agent/tool"
)

// A jobOrder is what a model or a person asks of the jobs.
type jobOrder struct {
	Action   string `json:"action,omitempty" enum:"create|add|new|set|schedule,list|ls|show|get|status,preview|next|validate,edit|update|change|modify|reschedule,pause|disable|suspend,resume|enable|unpause,run|run_now|trigger|execute,stop|abort|kill,delete|remove|cancel|rm|del,history|runs|log|logs" alias:"op,operation"`
	Task     string `json:"task,omitempty" desc:"What to do at each run" alias:"prompt,message,text,instruction,instructions"`
	Schedule string `json:"schedule,omitempty" desc:"Plain words or cron: in 30m, weekdays at 8:15" alias:"when,cron,time,at,expression,cron_expression,spec"`
	ID       string `json:"id,omitempty" desc:"A job's number or name" alias:"job,job_id,task_id,schedule_id"`
	Name     string `json:"name,omitempty" alias:"title,label,job_name"`
	Command  string `json:"command,omitempty" desc:"Shell text; task then runs only if its output changes or it fails" alias:"shell,script"`
	Zone     string `json:"zone,omitempty" alias:"timezone,tz"`
	Missed   string `json:"missed,omitempty" enum:"catch-up|run|once|run_once|late|fire,skip|drop|ignore" alias:"missed_policy,on_missed,if_missed,misfire"`
	Budget   string `json:"budget,omitempty" desc:"Such as 10m, 20k tokens, $0.50"`
	From     string `json:"from,omitempty" alias:"after,start"`
	Count    int    `json:"count,omitempty" alias:"n,limit"`

	// The rest only a person can give.
	allow    []string
	priority string
	keepOn   *bool
	detach   bool
}

// action is the one that was named, or else the one that the other arguments imply.
func (o jobOrder) action() string {
	switch {
	case o.Action != "":
		return o.Action
	case o.ID == "" && o.Task+o.Command != "":
		return "create"
	case o.Schedule != "":
		return "preview"
	}
	return "list"
}

// which names the job that is meant.
func (o jobOrder) which() string { return cmp.Or(o.ID, o.Name) }

// Access tells the gate whether the call only looks.
func (o jobOrder) Access(*tool.Env) (tool.Access, error) {
	action := o.action()
	return tool.Access{Looks: action == "list" || action == "preview" || action == "history"}, nil
}

// runPatience is how long a conversation waits for a run that it asked for. A longer one is delivered like any other.
const runPatience = 2 * time.Minute

func (s *Service) jobTool() tool.Tool {
	return tool.New(tool.Spec{
		Name: "scheduler", Doc: "Run a task later or repeatedly, and manage such jobs.", Group: tool.Time, Effect: tool.Settings,
		Keywords: "schedule cron job recurring periodic every daily hourly weekly later automate watch monitor",
	}, func(ctx context.Context, _ *tool.Env, o jobOrder) (tool.Result, error) {
		if o.action() == "run" {
			var cancel func()
			ctx, cancel = context.WithTimeout(ctx, runPatience)
			defer cancel()
		}
		return s.obeyJobOrder(ctx, s.host.CallerOf(ctx), o)
	})
}
