package tui

import (
	"fmt"
	"slices"

	"github.com/oa/oa/agent/history"
	"github.com/oa/oa/agent/policy"
	"github.com/oa/oa/internal/amount"
	"github.com/oa/oa/internal/api"
	"github.com/oa/oa/internal/tui/stream"
)

// tellLastTime opens a new conversation with how the last one ended, and the earlier tasks that it can take up.
func (m *model) tellLastTime() {
	if m.session != "" {
		return
	}
	request := m.request("/context")
	m.background(func() step {
		// Without an answer there is only less to tell.
		var sessions []history.Session
		_ = m.Host.Call(m.ctx, false, func(d Daemon) (err error) {
			sessions, err = d.Sessions(m.ctx, api.SessionQuery{Place: request.Place})
			return err
		})
		reply, _ := m.post(m.ctx, request, nil)
		return func() {
			if m.session != "" {
				return
			}
			m.stream.Add(stream.Notice, lastTime(sessions))
			// The first choice restores them all.
			if n := len(reply.Choices) - 1; n > 0 {
				m.stream.Add(stream.Notice, "/context offers "+amount.Of(n, "earlier task")+".")
			}
		}
	})
}

var endings = map[history.Status]string{
	history.Complete: "finished", history.Failed: "failed", history.Stopped: "was stopped", history.Limit: "reached a limit",
	history.Interrupted: "was cut short", history.Running: "is still running",
}

// Own reports whether an origin is the owner at this machine, typing or speaking.
func Own(origin string) bool {
	return origin == string(policy.Terminal) || origin == string(policy.Voice) || origin == string(policy.Web)
}

// lastTime takes a project's conversations, the newest first.
func lastTime(sessions []history.Session) string {
	at := slices.IndexFunc(sessions, func(s history.Session) bool { return Own(s.Origin) })
	if at < 0 {
		return ""
	}
	s := sessions[at]
	way := "/sessions " + s.ID + " opens it"
	switch {
	case s.Planning && s.Status == history.Complete:
		way += ", and its plan waits there"
	case s.Offer == "":
	case at == 0 && !slices.ContainsFunc(sessions, func(s history.Session) bool { return s.Status == history.Running }):
		way += ", and /resume goes on with it"
	default:
		// From here, /resume would take another conversation.
		way += ", and /resume then goes on with it"
	}
	return fmt.Sprintf("The last task in “%s” %s.\n%s.", clip(s.Title, 60), endings[s.Status], way)
}

// leftBehind says what becomes of the task on the screen, as the terminal turns to another conversation.
func (m *model) leftBehind() (notices []string) {
	if m.card != nil && m.card.approval != "" {
		notices = append(notices, "The open approval counts as refused, unless another terminal shows it.")
	}
	switch way := " /sessions " + m.session + " returns to it, and Esc there stops it."; {
	case m.turn.running:
		notices = append(notices, "The task that you left goes on."+way)
	case m.turn.paused:
		notices = append(notices, "The task that you left stays paused."+way)
	}
	return notices
}
