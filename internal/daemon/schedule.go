package daemon

import (
	"time"

	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/scheduler"
	"github.com/oa/oa/scheduler/desk"
)

var jobPatience = config.Duration("jobs.approvalTimeout", time.Hour,
	"How long a job's question waits for you before it counts as refused.").Check(atLeastASecond).HomeOnly()

func (f *features) addScheduler() {
	f.scheduler = new(scheduler.Service)
	described := f.scheduler.Feature()
	described.Settings = append(described.Settings, jobPatience)
	f.all = append(f.all, described)
}

// A jobDesk is the daemon as the scheduler meets it.
type jobDesk struct{ *daemon }

var _ desk.Desk = jobDesk{}

func (d jobDesk) Settings(m desk.Maker) (*config.Values, error) {
	if len(m.Kept) == 0 {
		return d.settings(), nil
	}
	c, err := d.makerCaller(m)
	if err != nil {
		return nil, err
	}
	return c.Settings, nil
}
