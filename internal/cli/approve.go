package cli

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/oa/oa/agent"
	"github.com/oa/oa/internal/api"
	"github.com/oa/oa/internal/display"
)

// An asker puts a task's approvals to the person, while its events keep coming.
type asker struct {
	*app
	client *api.Client
	place  api.Place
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
		answer, instead := k.question(ctx, e)
		if instead != "" {
			// The message is itself the refusal.
			_, err := k.client.Say(ctx, api.Submit{Place: k.place, Session: e.Session, Text: instead})
			if err == nil || ctx.Err() != nil {
				return
			}
			k.notify("Your message was not sent: " + err.Error())
		}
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

// question returns the answer, and with a no what the person wants instead.
func (k *asker) question(ctx context.Context, e agent.Event) (answer agent.Answer, instead string) {
	k.notify("", display.Reveal(fmt.Sprintf("Approve %s? %s.\n  in %s", e.Name, e.Said(), e.Folder)))
	if e.Output != nil {
		k.notify(indent(display.Reveal(*e.Output), "  "))
	}
	// The whole of the diff or of the arguments, since a yes covers all that they hold.
	k.notify(indent(cmp.Or(display.RevealDiff(e.Diff), display.Reveal(spellOut(e.Args))), "  "), "  Anything else that you type refuses it, and tells the model what to do instead.")
	choices := "[y]es, [N]o"
	if len(e.Rules) > 0 {
		choices += ", [a]lways allow " + display.Reveal(strings.Join(e.Rules, " and "))
	}
	line := k.person.ask(ctx, choices+":")
	switch strings.ToLower(strings.Trim(line, ".!")) {
	case "y", "yes":
		return agent.Once, ""
	case "a", "always":
		if len(e.Rules) > 0 {
			return agent.Always, ""
		}
	case "", "n", "no":
	default:
		if _, _, command := api.SplitCommand(line); !command {
			instead = line
		}
	}
	return agent.No, instead
}
