package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/oa/oa/agent"
	"github.com/oa/oa/internal/api"
)

// An asker puts a task's approvals to the person, while its events keep coming.
type asker struct {
	*app
	client *api.Client
	// open ends the question that is on the screen, and waits until it has gone.
	open func()
}

// notice shows an event. Any event after an approval means that the question is settled or has timed out.
func (k *asker) notice(ctx context.Context, e agent.Event, show func(agent.Event)) {
	if e.Type != agent.EventUser && e.Type != agent.EventState {
		k.withdraw()
	}
	show(e)
	if e.Type != agent.EventApproval || !k.person.present() {
		return
	}
	ctx, cancel := context.WithCancel(ctx)
	gone := make(chan struct{})
	k.open = func() { cancel(); <-gone }
	go func() {
		defer close(gone)
		answer := k.question(ctx, e)
		if err := k.client.Answer(ctx, api.Answer{Session: e.Session, ID: e.ID, Answer: answer}); err != nil && ctx.Err() == nil {
			k.notify(err.Error())
		}
	}()
}

func (k *asker) withdraw() {
	if k.open != nil {
		k.open()
		k.open = nil
	}
}

func (k *asker) question(ctx context.Context, e agent.Event) agent.Answer {
	// The whole of the arguments, since a yes covers all that they hold.
	k.notify("", fmt.Sprintf("Approve %s? %s.", e.Name, e.Said()), "  in "+e.Folder, indent(spellOut(e.Args), "  "))
	choices := "[y]es, [N]o"
	if len(e.Rules) > 0 {
		choices += ", [a]lways allow " + printable(strings.Join(e.Rules, " and "))
	}
	switch answer := k.person.ask(ctx, choices+":"); {
	case answer == "y" || answer == "yes":
		return agent.Once
	case (answer == "a" || answer == "always") && len(e.Rules) > 0:
		return agent.Always
	}
	return agent.No
}
