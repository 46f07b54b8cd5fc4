package agent

import (
	"cmp"
	"fmt"
	"time"
)

// A Budget bounds a turn that nobody watches, and is never renewed. A zero Time leaves maxTime, and a zero Tokens or Money is no bound.
type Budget struct {
	Time   time.Duration
	Tokens int
	// Money is in US dollars.
	Money float64
	// Spent returns what the turn's requests have used so far, those of its tools too.
	Spent func() (tokens int, money float64)
}

// overdrawn is asked before each request, so the last one may pass the bound.
func (b *Budget) overdrawn() error {
	if b == nil {
		return nil
	}
	switch tokens, money := b.Spent(); {
	case b.Tokens > 0 && tokens >= b.Tokens:
		return budgetError(fmt.Sprintf("%d tokens", b.Tokens))
	case b.Money > 0 && money >= b.Money:
		return budgetError(fmt.Sprintf("$%g", b.Money))
	}
	return nil
}

func budgetError(bound string) error {
	return limitError("the run is not finished: it used up its budget of " + bound + "; give the job a larger one, or a smaller task")
}

func (t *turn) timeLimit() time.Duration {
	if t.Budget == nil {
		return maxTime.Get(t.Settings)
	}
	return cmp.Or(t.Budget.Time, maxTime.Get(t.Settings))
}

func (t *turn) renews() bool { return t.Budget == nil && keepGoing.Get(t.Settings) }

// spareQueueTime stops the clock while the model serves others. Work that goes last would else use up its time without a word.
func (t *turn) spareQueueTime() {
	if model, ok := t.Model.(interface{ WhileQueued(begin, end func()) }); ok && t.Budget != nil {
		model.WhileQueued(func() { t.clock.stop() }, func() { t.clock.resume() })
	}
}
