package agent

import (
	"fmt"

	"github.com/oa/oa/agent/history"
)

// WhileIdle calls change unless the conversation is in a turn or open in a terminal, and lets no turn begin meanwhile.
func (a *Agent) WhileIdle(session string, change func() error) error {
	if t, starting, err := a.claim(session); err != nil || t != nil || starting != nil {
		return err
	}
	defer a.release(session)
	watched := false
	a.watchers.each(func(w *Watch) { watched = watched || w.session == session })
	if watched {
		return nil
	}
	return change()
}

// prunedNotice stands for the turns whose events were deleted, if there are any.
func prunedNotice(session string, logs []history.TurnLog) []Event {
	events := []Event{}
	for _, turn := range logs {
		if len(turn.Lines) == 0 {
			events = []Event{{Type: EventNotice, Session: session, Time: turn.Started, Text: new(fmt.Sprintf(
				"What this conversation showed up to %s was deleted (retention.events). The model still has it, and `oa recall` searches it.",
				turn.Started.Format("2 January 2006")))}}
		}
	}
	return events
}
