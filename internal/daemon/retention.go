package daemon

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"github.com/oa/oa/agent/prune"
	"github.com/oa/oa/internal/atomicfile"
	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/config/statefile"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/retain"
	"github.com/oa/oa/internal/store"
	"github.com/oa/oa/internal/supervise"
)

var keepBackups = config.Retention("retention.backups", config.Forever, "Days to keep the copies of state.db that upgrades make. The newest always stays.")

// retention has every feature prune what it stores.
type retention struct {
	d          *daemon
	db         *store.DB
	changed    wakeUp
	supervisor supervise.Supervisor
	last       atomic.Pointer[feature.Status]
	// abandon ends the round that goes by retentions which have since changed.
	abandon atomic.Pointer[context.CancelFunc]
}

func (r *retention) Feature() feature.Feature {
	return feature.Feature{Name: "retention", Settings: append(prune.Settings(), keepBackups), Tables: []store.Tables{prune.Tables}, Start: r.start}
}

func (r *retention) start(host feature.Host) (feature.Parts, error) {
	r.db, r.changed, r.supervisor.Name = host.DB, newWakeUp(), "retention"
	r.last.Store(&feature.Status{Healthy: true, State: "idle"})
	chosen := retentions(host.Settings)
	return feature.Parts{
		Serve: r.serve, Supervisor: &r.supervisor, Prune: r.prune, Status: func() feature.Status { return *r.last.Load() },
		Reconfigure: func(settings *config.Values) {
			if now := retentions(settings); !slices.Equal(now, chosen) {
				chosen = now
				r.changed.ring()
				if abandon := r.abandon.Load(); abandon != nil {
					(*abandon)()
				}
			}
		},
	}, nil
}

func retentions(settings *config.Values) (values []string) {
	for _, item := range settings.List() {
		if strings.HasPrefix(item.Key, "retention.") {
			values = append(values, item.Value)
		}
	}
	return values
}

func (r *retention) serve(ctx context.Context) error {
	// The task that started the daemon goes first. A timer stands still while the machine sleeps, so half a day of it is about a laptop's day.
	const afterStart, between = time.Second, 12 * time.Hour
	// An editor may save the 3 of a 365, or leave the file empty for a moment, which brings the defaults back.
	const afterChange = 10 * time.Second
	timer := time.NewTimer(afterStart)
	for {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-r.changed:
			timer.Reset(afterChange)
		case <-timer.C:
			r.round(ctx)
			timer.Reset(between)
			r.d.life.stirred()
		}
	}
}

// round notes its failures and leaves them to the next, where a restart would go through the whole store every half minute.
func (r *retention) round(ctx context.Context) {
	ctx, abandon := context.WithCancel(ctx)
	defer abandon()
	r.abandon.Store(&abandon)
	status := feature.Status{Healthy: true, State: "idle"}
	var deleted []string
	try := func(work func() (string, error)) {
		failure := "a bug in oa, of which `oa logs` has the trace"
		r.supervisor.Try(ctx, "retention", func() error {
			some, err := work()
			if failure = ""; some != "" {
				deleted = append(deleted, some)
			}
			if err != nil {
				failure = err.Error()
			}
			return err
		})
		if failure != "" && ctx.Err() == nil {
			status = feature.Status{State: "failed", Detail: failure}
		}
	}
	round := retain.Round{Settings: r.d.settings()}
	try(func() (_ string, err error) {
		round.Now, err = r.now()
		return "", err
	})
	for _, p := range r.d.parts {
		if p.Prune != nil && !round.Now.IsZero() && ctx.Err() == nil {
			try(func() (string, error) { return p.Prune(ctx, round) })
		}
	}
	var freed int64
	try(func() (_ string, err error) {
		freed, err = r.db.Reclaim(ctx, r.d.life.idle)
		return "", err
	})
	if said := pruned(deleted, freed, round.Now); said != "" {
		if log.Print("retention: ", said); status.Healthy {
			status.Detail = said
		}
	}
	r.last.Store(&status)
}

func pruned(deleted []string, freed int64, believed time.Time) string {
	var said []string
	if len(deleted) > 0 {
		said = append(said, "deleted "+strings.Join(deleted, ", "))
	}
	if freed > 0 {
		said = append(said, "state.db is "+humanize.IBytes(uint64(freed))+" smaller")
	}
	if !believed.IsZero() && time.Since(believed) > retain.LongestGap {
		said = append(said, fmt.Sprintf("the clock has leapt, or oa was off for long, so ages are counted up to %s for now", believed.Local().Format(time.DateOnly)))
	}
	return strings.Join(said, "; ")
}

// now returns the time to prune by. That it cannot be saved, as on a full disk, is no reason not to prune.
func (r *retention) now() (time.Time, error) {
	path := filepath.Join(r.d.home.Dir, "retention.json")
	clock, _ := statefile.ReadJSON[retain.Clock](path)
	if clock.Believed.IsZero() {
		// With no record, or a damaged one, the history is the witness.
		newest, err := r.pruner().Newest(r.d.started)
		if err != nil {
			return time.Time{}, err
		}
		clock = retain.Clock{Read: newest, Believed: newest}
	}
	now := clock.Advance(time.Now())
	data, err := json.Marshal(clock)
	if err == nil {
		err = atomicfile.Write(path, data, 0o600)
	}
	return now, homeError(r.d.home, err)
}

func (r *retention) pruner() prune.Pruner {
	d := r.d
	return prune.Pruner{DB: r.db, Index: d.memory.Index(), Forget: d.memory.ForgetSummaries, WhileIdle: func(session string, change func() error) error {
		if d.inUse(session) {
			return nil
		}
		return d.agent.WhileIdle(session, change)
	}}
}

func (r *retention) prune(ctx context.Context, round retain.Round) (string, error) {
	var deleted []string
	var backupErr error
	// These go first, since deleting rows needs room on the disk.
	if before, limited := round.Before(keepBackups); limited {
		var count int
		if count, backupErr = r.db.PruneBackups(before); count > 0 {
			deleted = append(deleted, english.Plural(count, "backup", ""))
		}
	}
	history, err := r.pruner().Prune(ctx, round)
	return strings.Join(append(deleted, history...), ", "), errors.Join(backupErr, err)
}
