package daemon

import (
	"github.com/oa/oa/agent"
	"github.com/oa/oa/agent/character"
	"github.com/oa/oa/agent/history"
	"github.com/oa/oa/assets"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/senses"
	"github.com/oa/oa/senses/narrate"
	"github.com/oa/oa/senses/talk"
)

// A voice follows every turn, since the microphone or the speech may be switched on in the middle of one.
type voice struct{ *senses.Service }

func (v voice) Join(o agent.Occasion) agent.Companion {
	c := o.Caller
	if c.Clientless() {
		// Whoever is in the room has not asked.
		return agent.Companion{}
	}
	follow := v.Talk.Follow(c, narrate.Style{Name: character.StyleName(c.Settings)})
	return agent.Companion{
		Brief: func(b agent.Briefing) string {
			if note := assets.Prompt("spoken"); c.Spoken && senses.Speak.Get(c.Settings) && !b.Guided && !b.Holds(note) {
				return note
			}
			return ""
		},
		Observe: func(e agent.Event) {
			if step, ok := stepOf(e); ok {
				follow(step)
			}
		},
	}
}

func (voice) Gauge(*feature.Caller, *agent.Vitals) {}

func stepOf(e agent.Event) (talk.Event, bool) {
	step := talk.Event{Text: e.Said(), ID: e.ID, Name: e.Name, Args: e.Args, Folder: e.Folder}
	switch e.Type {
	case agent.EventState:
		return talk.Event{Step: talk.Working}, e.Status == history.Running
	case agent.EventUser:
		step.Step = talk.Told
	case agent.EventText:
		step.Step = talk.Wrote
	case agent.EventRetry:
		step.Step = talk.Retried
	case agent.EventNotice:
		step.Step = talk.Noted
	case agent.EventToolCall:
		step.Step = talk.Called
	case agent.EventToolResult:
		step.Step, step.Text, step.Failed = talk.Returned, *e.Output, !*e.OK && !e.Declined
	case agent.EventApproval:
		step.Step = talk.Asked
	case agent.EventSettled:
		step.Step = talk.Settled
	case agent.EventDone:
		if step.Step, step.Text, step.Failed = talk.Ended, e.Error, e.Status != history.Complete; e.Status == history.Stopped {
			step.Text = ""
		}
	default:
		return step, false
	}
	return step, true
}
