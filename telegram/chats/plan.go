package chats

import (
	"database/sql"

	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/telegram/remote"
)

// offerPlan puts buttons below the plan that a job's turn has made.
func (e *engine) offerPlan(j *job) {
	ch := j.chat
	ch.Plan = j.letterKey("plan")
	picker := remote.Picker{
		To: ch.place, Key: ch.Plan, Title: "Carry out this plan?",
		Note:    "Write what to change in it, or answer later with `/plan approve` or `/plan cancel`.",
		Choices: []feature.Choice{{Label: "Approve", Command: "/plan approve"}, {Label: "Cancel", Command: "/plan cancel"}},
	}
	e.send(ch, nil, func(also func(*sql.Tx) error) error { return e.Remote.Offer(also, picker) })
}

// retractPlan takes a plan's buttons away before they can come to mean another plan, or one in another conversation.
func (e *engine) retractPlan(ch *chat) {
	if key := ch.Plan; key != "" {
		_ = e.insist(func() error { return e.Remote.Retract(key, "The chat has moved on.") })
		ch.Plan = ""
	}
}
