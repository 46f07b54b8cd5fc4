package agent

import (
	"context"
	"fmt"
)

const (
	errSpokenOver = stopError("you spoke over the answer; `oa /resume` goes on with it")
	errWithdrawn  = stopError("you went on speaking, so the message waits for the rest")
)

// CutOff ends an answer that the user has spoken over, and keeps of it only what they heard.
// It leaves a turn that has gone on to its calls, which their message will steer. It reports whether it cut one.
func (a *Agent) CutOff(ctx context.Context, session, heard string) (bool, error) {
	if _, err := a.breakOff(ctx, session, errSpokenOver, func(t *turn) bool { return !t.calling }); err != nil {
		return false, err
	}
	switch t, starting, err := a.claim(session); {
	case err != nil:
		return false, err
	case t != nil || starting != nil:
		// It is at its calls, or a newer message has been sent with the whole answer.
		return false, nil
	}
	defer a.release(session)
	conv, err := a.history.Load(session)
	if err != nil {
		return false, err
	}
	cut, err := conv.CutReply(heard)
	if err != nil {
		return false, fmt.Errorf("record the interruption: %w", err)
	}
	return cut, nil
}

// Withdraw ends a turn whose message proved to be half of one, unless it has called a tool. It reports whether it ended one.
func (a *Agent) Withdraw(ctx context.Context, session string) (bool, error) {
	return a.breakOff(ctx, session, errWithdrawn, func(t *turn) bool { return !t.called })
}

// breakOff asks may and stops the turn under one lock, so that no call starts in between.
func (a *Agent) breakOff(ctx context.Context, session string, why error, may func(*turn) bool) (ended bool, err error) {
	t, idle := a.turnOf(session)
	if idle != nil {
		return false, nil //nolint:nilerr // With no turn there is nothing to end.
	}
	t.mu.Lock()
	if ended = may(t); ended {
		t.cancel(why)
	}
	t.mu.Unlock()
	if !ended {
		return false, nil
	}
	select {
	case <-t.ended:
		return true, nil
	case <-ctx.Done():
		return false, ctx.Err()
	}
}

func (t *turn) setCalling(calling bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.calling, t.called = calling, true
}
