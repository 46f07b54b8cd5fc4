package post

import (
	"log"
	"slices"

	"github.com/oa/oa/scheduler/desk"
)

// An Arrival is a sign that the owner may have come.
type Arrival int

// The arrivals.
const (
	// Started means that the daemon has started.
	Started Arrival = iota
	// Opened means that a way to the owner has opened, such as a terminal.
	Opened
	// Asked means that the owner runs a command with no terminal UI.
	Asked
)

// OnArrival has greet called before the unseen notices are offered or listed, so that it can put what belongs with them.
func (o *Office) OnArrival(greet func(Arrival)) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.greeters = append(o.greeters, greet)
}

func (o *Office) greetStart() { o.started.Do(func() { o.greet(Started) }) }

func (o *Office) greet(a Arrival) {
	o.mu.Lock()
	greeters := slices.Clone(o.greeters)
	o.mu.Unlock()
	for _, greet := range greeters {
		greet(a)
	}
}

// owed lists the unseen notices for a command. They stay unseen, since it may die before it prints them.
// One that was asked for elsewhere has its chance there first.
func (o *Office) owed() (notices []desk.Notice) {
	o.greetStart()
	o.greet(Asked)
	o.mu.Lock()
	defer o.mu.Unlock()
	letters, err := o.letters(`TRUE`)
	if err != nil {
		log.Printf("list the notices that wait: %v", err)
	}
	for _, l := range letters {
		if l.To.Via == "" || l.To.Via == desk.Terminal || o.offers[l.id].made {
			notices = append(notices, l.Notice)
		}
	}
	return notices
}
