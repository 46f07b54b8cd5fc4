package daemon

import (
	"context"
	"slices"

	"github.com/oa/oa/agent"
	"github.com/oa/oa/agent/character"
	"github.com/oa/oa/agent/evaluate"
	"github.com/oa/oa/agent/ledger"
	"github.com/oa/oa/agent/mood"
	"github.com/oa/oa/agent/policy"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/models"
	"github.com/oa/oa/models/price"
	"github.com/oa/oa/models/queue"
)

func (f *features) addCharacter() {
	f.ledger, f.mood = &ledger.Ledger{Price: price.Of}, new(mood.Keeper)
	// Counting at the lease takes in summaries and questions, and the replies that bring no counts and so no usage event.
	f.models.Used = func(c *feature.Caller, use models.Use) { f.ledger.Record(c, ledger.Request(use)) }
	f.add(namingLedger{f.ledger}, new(character.Character), f.mood, new(evaluate.Judge))
}

// companionsFor returns those that follow an origin's turns. A chat that others read gets only its own memory, and is counted:
// whatever else follows a turn knows the owner, and a new companion stays out until it is named here.
func (f *features) companionsFor(origin policy.Origin) []companion {
	if origin.Lesser() {
		return []companion{f.memory, f.ledger}
	}
	if origin == policy.Schedule || origin == policy.Delegate {
		// How a run goes is nothing that the owner should hear of as stress.
		return slices.DeleteFunc(slices.Clone(f.companions), func(c companion) bool { return c == companion(f.mood) })
	}
	return f.companions
}

// connectCharacter lends the companions what only the daemon has. The store and the features have started.
func (d *daemon) connectCharacter() {
	for _, c := range d.companions {
		if judge, ok := c.(*evaluate.Judge); ok {
			judge.History, judge.Window = d.history, d.modelWindow
		}
	}
}

func (d *daemon) modelWindow(ctx context.Context, c *feature.Caller) (int, error) {
	lease, err := d.models.Open(ctx, c, queue.Owner)
	if err != nil {
		return 0, err
	}
	defer lease.Close()
	// A conversation may have found the window smaller than the server says.
	if gauge, err := d.history.Gauge(c.Session); err == nil && gauge.Model == lease.Identity() && gauge.Window > 0 {
		return gauge.Window, nil
	}
	info, err := lease.Info(ctx)
	return info.Window, err
}

// A namingLedger shows the model that the conversation used last only until the settings name another.
type namingLedger struct{ *ledger.Ledger }

func (l namingLedger) Gauge(c *feature.Caller, v *agent.Vitals) {
	l.Ledger.Gauge(c, v)
	v.Model = models.Expected(c, v.Model)
}
