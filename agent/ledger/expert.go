package ledger

import (
	"encoding/json"
	"sync"
	"time"

	"github.com/oa/oa/assets"
)

// A pace is how many seconds a human expert is supposed to need.
type pace struct {
	PerCall, PerRound, Default int
	Tools                      map[string]int
}

var expertPace = sync.OnceValue(func() (p pace) {
	if err := json.Unmarshal(assets.Expert, &p); err != nil {
		panic(err)
	}
	return p
})

func (a *account) expertTime() time.Duration {
	p := expertPace()
	seconds := a.rounds * p.PerRound
	for _, use := range a.tools {
		each, listed := p.Tools[use.name]
		if !listed {
			each = p.Default
		}
		seconds += use.calls * (each + p.PerCall)
	}
	return time.Duration(seconds) * time.Second
}

// leastWork keeps a divisor near zero from making a figure in the thousands.
const leastWork = 5 * time.Second

// exp is the expert's time over the time taken. There is none before the first round and leastWork.
func (a *account) exp() (float64, bool) {
	if a.rounds == 0 || a.working < leastWork {
		return 0, false
	}
	return float64(a.expertTime()) / float64(a.working), true
}
