package agent_test

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/oa/oa/agent"
	"github.com/oa/oa/agent/history"
	"github.com/oa/oa/agent/policy"
	"github.com/oa/oa/agent/tool"
	ms "github.com/oa/oa/internal/testkit/modelserver"
)

// newLatch returns a tool that runs until it is released or stopped, and says when it has begun.
func newLatch(effect tool.Effect) (p *probe, begun, release chan struct{}) {
	begun, release = make(chan struct{}, 8), make(chan struct{})
	return newProbe("latch", effect, func(ctx context.Context, _ string) (string, error) {
		begun <- struct{}{}
		select {
		case <-release:
			return "released", nil
		case <-ctx.Done():
			return "", ctx.Err()
		}
	}), begun, release
}

func TestF09SteeringWaitsForTheCallsResult(t *testing.T) {
	latch, begun, release := newLatch(tool.Read)
	w := newWorld(t, ms.Config{API: ms.OpenAI}, latch.call(""), ms.Say("Blue it is.")).with(latch.Tool)
	turn := w.start("Paint it")
	<-begun
	steer := w.start("Make it blue")
	close(release)
	turn.finish().wantAnswer("Blue it is.")
	if steer.finish().wantAnswer("Blue it is."); !steer.feed.Steered || w.heard(1) != "Make it blue" {
		t.Errorf("steered %t, heard %q", steer.feed.Steered, w.heard(1))
	}
	w.wantGrowth(0)
}

func TestSteeringThatRacesTheEndIsAnsweredOnce(t *testing.T) {
	w := newWorld(t, ms.Config{Script: func(*ms.Request) ms.Step { return ms.Say("Noted.") }})
	const messages = 60
	var turns []*follower
	for i := range messages {
		turns = append(turns, w.start(fmt.Sprintf("<%d>", i)))
		if i%3 > 0 {
			turns[i].await(agent.EventUsage)
		}
	}
	for _, turn := range turns {
		turn.finish().wantAnswer("Noted.")
	}
	requests := w.server.Requests()
	var heard, want string
	for _, m := range requests[len(requests)-1].Messages {
		if m.Role == "user" {
			heard += strings.ReplaceAll(m.Text, "\n", "")
		}
	}
	for i := range messages {
		want += fmt.Sprintf("<%d>", i)
	}
	if heard != want {
		t.Errorf("heard %s", heard)
	}
	w.wantGrowth(0)
}

func TestSteeringDropsACutAnswer(t *testing.T) {
	gate, asked := make(chan struct{}), make(chan struct{})
	w := newWorld(t, ms.Config{Script: func(r *ms.Request) ms.Step {
		if r.Index > 0 {
			return ms.Say("Stopping there.")
		}
		close(asked)
		return ms.Cut(ms.Say("One, tw")).When(gate)
	}})
	turn := w.start("Count")
	<-asked
	w.start("Enough")
	close(gate)
	turn.finish().wantAnswer("Stopping there.")
}

func TestPauseHoldsAtTheRoundsEnd(t *testing.T) {
	latch, begun, release := newLatch(tool.Read)
	w := newWorld(t, ms.Config{}, latch.call(""), ms.Say("Done.")).with(latch.Tool)
	turn := w.start("go")
	<-begun
	must(t, w.agent.Pause(w.session))
	close(release)
	turn.await(agent.EventToolResult)
	wantIn(t, turn.await(agent.EventNotice).Said(), "Paused")
	w.wantRequests(1)
	w.run("").wantAnswer("Done.")
	if err := w.agent.Pause(w.session); !errors.Is(err, agent.ErrIdle) || w.heard(1) != "released" {
		t.Errorf("pause when idle: %v; heard %q", err, w.heard(1))
	}
}

// The ledger leaves waits for a person out of the working time by these events.
func TestCompanionsSeeEachWaitBeginAndEnd(t *testing.T) {
	latch, begun, release := newLatch(tool.Write)
	w := newWorld(t, ms.Config{}, latch.call(""), ms.Say("Done.")).with(latch.Tool)
	w.mode, w.canAsk = policy.ModeAsk, true
	states := make(chan string, 10)
	feed, err := w.agent.Submit(agent.Message{Project: w.dir, Text: "go", Prepare: func(id string, planning bool) (*agent.Setup, error) {
		setup, err := w.prepare(id, planning)
		setup.Companions = []agent.Companion{{Observe: func(e agent.Event) {
			if e.Type == agent.EventState || e.Type == agent.EventApproval || e.Type == agent.EventSettled {
				states <- string(e.Type) + string(e.Status)
			}
		}}}
		return setup, err
	}})
	must(t, err)
	turn := &follower{t: t, feed: feed}
	w.session = feed.Session
	must(t, w.agent.Answer(w.session, turn.await(agent.EventApproval).ID, agent.Once))
	<-begun
	must(t, w.agent.Pause(w.session))
	close(release)
	wantIn(t, turn.await(agent.EventNotice).Said(), "Paused")
	w.run("").wantAnswer("Done.")
	close(states)
	var seen []string
	for state := range states {
		seen = append(seen, state)
	}
	wantIn(t, strings.Join(seen, " "), "approval settled statepaused staterunning")
}

func TestStopEndsAStreamAndResumeGoesOn(t *testing.T) {
	onBothAPIs(t, func(t *testing.T, server ms.Config) {
		w := newWorld(t, server, ms.Say("Once upon a time").ThenHang(), ms.Say("The end."))
		turn := w.start("Tell a story")
		turn.await(agent.EventText)
		must(t, w.agent.Stop(t.Context(), w.session))
		turn.finish().wantEnd(history.Stopped, "/resume")
		if session, _ := w.history.Find(w.session); session.Offer != history.Continue || turn.done.Said() != "" {
			t.Errorf("offer %q, answer %q", session.Offer, turn.done.Said())
		}
		w.run("").wantAnswer("The end.")
		wantIn(t, w.server.Requests()[1].Messages[2].Text, "Once", "interrupted")
		w.wantGrowth(0)
	})
}

func TestF09UnknownOutcomeIsNeverRerunBlind(t *testing.T) {
	pay, begun, release := newLatch(tool.Memory)
	again := pay.call("rent")
	w := newWorld(t, ms.Config{API: ms.OpenAI},
		ms.Calls(again, writeStep("receipt", "x")),
		again, ms.Fail(400, "no"),
		ms.Calls(readStep("ledger"), ms.Call("use_tool", `{"name":"latch","args":{"input":"rent"}}`)),
		again, ms.Say("Paid.")).with(pay.Tool)
	w.write("ledger", "unpaid")
	turn := w.start("Pay")
	<-begun
	must(t, w.agent.Stop(t.Context(), w.session))
	turn.finish().wantEnd(history.Stopped, "")
	close(release)

	w.restart()
	w.run("").wantEnd(history.Failed, "")
	messages := w.server.Requests()[1].Messages
	wantIn(t, messages[3].Text, "Outcome unknown")
	wantIn(t, messages[4].Text, "Not run")
	wantIn(t, w.heard(2), "Refused")

	w.run("").wantAnswer("Paid.")
	wantIn(t, w.heard(4), "Refused")
	if pay.ran() != "rent rent" || w.heard(5) != "released" || w.read("receipt") != "" {
		t.Errorf("ran %q; only the call after the check should have", pay.ran())
	}
}

func numberedReads(rounds int) (*probe, ms.Config) {
	echo := newProbe("echo", tool.Read, func(_ context.Context, input string) (string, error) { return input, nil })
	return echo, ms.Config{Script: func(r *ms.Request) ms.Step {
		if r.Index >= rounds {
			return ms.Say("Done.")
		}
		return ms.Calls(ms.Say("Working."), echo.call(fmt.Sprint(r.Index)))
	}}
}

func TestRoundLimitIsNoSuccess(t *testing.T) {
	echo, server := numberedReads(4)
	w := newWorld(t, server).with(echo.Tool)
	w.flags["maxTurns"] = "3"
	if turn := w.run("go").wantEnd(history.Limit, "--max-turns"); turn.done.Said() != "" {
		t.Errorf("answer %q", turn.done.Said())
	}
	w.wantRequests(3)
	w.run("").wantAnswer("Done.")
	w.wantGrowth(0)
}

func TestKeepGoingRenewsTheLimitWithinABudget(t *testing.T) {
	echo, server := numberedReads(25)
	w := newWorld(t, server).with(echo.Tool)
	w.flags["maxTurns"], w.flags["keepGoing"] = "2", "true"
	w.run("go").wantEnd(history.Limit, "used all 10 renewals")
	w.wantRequests(22)
	wantIn(t, w.heard(2), "renewed")
	w.run("").wantAnswer("Done.")
	w.wantGrowth(0)
}

func TestKeepGoingNeedsProgress(t *testing.T) {
	w := newWorld(t, ms.Config{}, readStep("gone"), readStep("gone"))
	w.flags["maxTurns"], w.flags["keepGoing"] = "2", "true"
	w.run("go").wantEnd(history.Limit, "no progress")
}

func TestTimeLimitBreaksOffASilentModel(t *testing.T) {
	for _, keepGoing := range []string{"false", "true"} {
		w := newWorld(t, ms.Config{}, ms.Hang())
		w.flags["maxTime"], w.flags["keepGoing"] = "30ms", keepGoing
		w.run("go").wantEnd(history.Limit, "--max-time")
	}
}

func TestSlowStartHoldsUpNoOtherConversation(t *testing.T) {
	w := newWorld(t, ms.Config{}, ms.Say("Hello."))
	preparing, release, failed := make(chan struct{}), make(chan struct{}), make(chan error)
	go func() {
		_, err := w.agent.Submit(agent.Message{Project: w.dir, Text: "slow", Prepare: func(string, bool) (*agent.Setup, error) {
			close(preparing)
			<-release
			return nil, errors.New("no model")
		}})
		failed <- err
	}()
	<-preparing
	w.run("hi").wantAnswer("Hello.")
	close(release)
	err := <-failed
	if sessions, _ := w.history.List("", 10); err == nil || len(sessions) != 1 {
		t.Errorf("error %v, sessions %v", err, sessions)
	}
}

func TestCloseStopsTurnsAndRefusesNewOnes(t *testing.T) {
	w := newWorld(t, ms.Config{}, ms.Hang())
	turn := w.start("go")
	w.agent.Close()
	turn.finish().wantEnd(history.Stopped, "")
	if _, err := w.agent.Submit(agent.Message{Text: "more"}); !errors.Is(err, agent.ErrClosed) {
		t.Error(err)
	}
}
