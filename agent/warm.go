package agent

import (
	"context"
	"slices"

	"github.com/oa/oa/agent/history"
	"github.com/oa/oa/models/chat"
)

// Warm has the model loaded, and has it read what a conversation's next request will begin with.
// m names the conversation, or the project of a new one, and prepares as for a turn. Nothing is said or stored.
func (a *Agent) Warm(ctx context.Context, m Message) error {
	if running, _ := a.turnOf(m.Session); running != nil {
		return nil
	}
	setup, err := m.Prepare(m.Session, false)
	if err != nil {
		return err
	}
	defer setup.Close()
	// Loading is slow, so it comes before the conversation is held.
	info, err := setup.Model.Info(ctx)
	if err != nil {
		return err
	}
	request, err := a.opening(m, setup, info)
	if err != nil || request.Messages == nil {
		return err
	}
	_, err = setup.Model.Stream(ctx, request, func(chat.Delta) {})
	return err
}

// opening returns the next request but for its newest message, or none if a turn has begun meanwhile.
func (a *Agent) opening(m Message, setup *Setup, info chat.Info) (chat.Request, error) {
	switch t, starting, err := a.claim(m.Session); {
	case err != nil:
		return chat.Request{}, err
	case t != nil || starting != nil:
		return chat.Request{}, nil
	}
	defer a.release(m.Session)
	var conv *history.Conversation
	if m.Session == "" {
		conv = a.history.New(m.Project, string(m.Origin))
	} else if loaded, err := a.history.Load(m.Session); err == nil {
		conv = loaded
	} else {
		return chat.Request{}, err
	}
	t := &turn{Setup: new(*setup), agent: a, conv: conv, info: info}
	if err := t.adoptPrefix(); err != nil {
		return chat.Request{}, err
	}
	messages := conv.Request()
	if last := messages[len(messages)-1].Role; last == chat.System || last == chat.Assistant {
		// Many templates render nothing until a user has spoken.
		messages = append(slices.Clip(messages), &chat.Message{Role: chat.User, Text: "."})
	}
	return chat.Request{Messages: messages, Tools: conv.Prefix().Tools, MaxTokens: 1, Think: think.Get(setup.Settings)}, nil
}
