package jobs

import (
	"cmp"
	"errors"
	"time"

	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/scheduler/desk"
)

var (
	maxRuns     = config.Int("jobs.maxRuns", 2, 1, "How many jobs work with the model at once.").FileOnly()
	maxCommands = config.Int("jobs.maxCommands", 4, 1, "How many jobs' commands run at once.").FileOnly()
	maxFailures = config.Int("jobs.maxFailures", 5, 1, "After how many failed runs in a row a job is paused.").FileOnly()

	maxTime     = config.Duration("jobs.maxTime", 30*time.Minute, "How long the model may work on one run of a job.").Check(positive).HomeOnly()
	commandTime = config.Duration("jobs.commandTime", 5*time.Minute, "How long a job's command may take.").Check(positive).HomeOnly()
	maxTokens   = config.Int("jobs.maxTokens", 500_000, 1, "The most tokens in one run of a job with no budget of its own.").HomeOnly()
	maxCents    = config.Int("jobs.maxCents", 100, 1, "The most that one run of a job with no budget of its own may cost, in US cents.").HomeOnly()

	maxJobs       = config.Int("jobs.maxJobs", 2000, 1, "How many jobs may be active or paused.").FileOnly()
	maxChildren   = config.Int("jobs.maxChildren", 5, 0, "How many jobs one job may have made and keep going; 0 lets no job make any.").FileOnly()
	maxDepth      = config.Int("jobs.maxDepth", 2, 1, "How many generations of jobs may descend from one that a person made.").FileOnly()
	maxChain      = config.Int("jobs.maxChain", 24, 1, "How many one-time jobs in a row may each make the next.").FileOnly()
	childInterval = config.Duration("jobs.childInterval", 5*time.Minute, "The shortest interval of a job that a job makes.").FileOnly()

	keepRuns = config.Retention("retention.jobRuns", 90, "How many days the history of jobs, and a job that is done, are kept.")
)

// Settings lists the package's settings.
func Settings() []config.Setting {
	return []config.Setting{
		maxRuns, maxCommands, maxFailures, maxTime, commandTime, maxTokens, maxCents,
		maxJobs, maxChildren, maxDepth, maxChain, childInterval, keepRuns,
	}
}

func positive(d time.Duration) error {
	if d <= 0 {
		return errors.New("must be longer than 0, since unattended work needs a bound")
	}
	return nil
}

// budgetIn is the bound of one run in a lane, with no field left open.
func budgetIn(l lane, own desk.Budget, settings *config.Values) desk.Budget {
	longest := maxTime
	if l == commandLane {
		longest = commandTime
	}
	return desk.Budget{
		Time:   cmp.Or(own.Time, longest.Get(settings)),
		Tokens: cmp.Or(own.Tokens, maxTokens.Get(settings)),
		Money:  cmp.Or(own.Money, float64(maxCents.Get(settings))/100),
	}
}
