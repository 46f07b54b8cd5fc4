package supervise

import (
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"
)

// A State says how a part stands.
type State string

// The states.
const (
	Running State = "running"
	// Restarting is the pause after a failure, and Recovering the minute that follows one.
	Restarting State = "restarting"
	Recovering State = "recovering"
	ended      State = "ended"
)

// Health is a part as `oa status --json` shows it.
type Health struct {
	Name    string `json:"name"`
	Healthy bool   `json:"healthy"`
	State   State  `json:"state"`
	Failures
	NextTry time.Time `json:"next_try,omitzero"`
}

// Failures are counted from the daemon's start.
type Failures struct {
	Restarts    int       `json:"restarts"`
	LastError   string    `json:"last_error,omitempty"`
	LastErrorAt time.Time `json:"last_error_at,omitzero"`
}

// Add takes in the failures of another part.
func (f *Failures) Add(other Failures) {
	f.Restarts += other.Restarts
	if other.LastErrorAt.After(f.LastErrorAt) {
		f.LastError, f.LastErrorAt = other.LastError, other.LastErrorAt
	}
}

type record struct {
	Health
	// trouble is the last failure, until the part has been steady. streak counts those since it last was, and logged holds their gists.
	trouble error
	streak  int
	logged  []string
	steady  *time.Timer
}

// fail needs s.mu. told is the failure in full, and cause what `oa status` puts beside the part's name.
func (s *Supervisor) fail(r *record, told, cause error, trace []byte) {
	const mostLogged = 10
	r.trouble, r.LastError, r.LastErrorAt = told, cause.Error(), time.Now()
	r.streak++
	// Ports, addresses and counts differ between two failures of one kind.
	gist := strings.Join(strings.FieldsFunc(r.LastError, unicode.IsDigit), "")
	if !slices.Contains(r.logged, gist) && len(r.logged) < mostLogged {
		r.logged = append(r.logged, gist)
		s.log(r.Name, strings.TrimSpace(told.Error()+"\n"+string(trace)))
	}
	if r.steady != nil {
		r.steady.Stop()
	}
	streak := r.streak
	r.steady = time.AfterFunc(steadyAfter+max(time.Until(r.NextTry), 0), func() {
		s.change(r.Name, func(r *record) {
			if r.streak != streak {
				return
			}
			if streak > 1 && r.State == Running {
				s.log(r.Name, fmt.Sprintf("the part %q has not failed for a minute, after %d failures", r.Name, streak))
			}
			r.trouble, r.streak, r.logged = nil, 0, nil
		})
	})
}

// Health lists the parts that are meant to run, in the order of their first start.
func (s *Supervisor) Health() (parts []Health) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, r := range s.parts {
		if r.State == ended {
			continue
		}
		health := r.Health
		if health.Healthy = r.trouble == nil; !health.Healthy && health.State == Running {
			health.State = Recovering
		}
		parts = append(parts, health)
	}
	return parts
}

// Recent returns the newest failure of a part that has not been steady since.
func (s *Supervisor) Recent() (err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	var at time.Time
	for _, r := range s.parts {
		if r.trouble != nil && !r.LastErrorAt.Before(at) {
			err, at = r.trouble, r.LastErrorAt
		}
	}
	return err
}
