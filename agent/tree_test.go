package agent_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/oa/oa/agent"
	"github.com/oa/oa/agent/history"
	"github.com/oa/oa/agent/policy"
	ms "github.com/oa/oa/internal/testkit/modelserver"
)

// lastSent returns the texts of the last request, after the system prompt.
func (w *world) lastSent() []string {
	requests := w.server.Requests()
	var texts []string
	for _, m := range requests[len(requests)-1].Messages[1:] {
		texts = append(texts, m.Text)
	}
	return texts
}

// shown returns the messages and answers that a terminal which attaches would show.
func (w *world) shown() []string {
	events, err := w.agent.Events(w.session, false)
	must(w.t, err)
	var texts []string
	for _, e := range events {
		if e.Type == agent.EventUser || e.Type == agent.EventDone {
			texts = append(texts, e.Said())
		}
	}
	return texts
}

func wantTexts(t testing.TB, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestEditAndRetryForkAndBothBranchesGoOn(t *testing.T) {
	t.Parallel()
	w := newWorld(t, ms.Config{}, ms.Say("A"), ms.Say("B"), ms.Say("C"), ms.Say("D"), ms.Say("E"))
	w.run("one")
	w.run("two")
	w.submit(agent.Message{Text: "other", Replaces: 2}).finish().wantAnswer("C")
	wantTexts(t, w.lastSent(), "one", "A", "other")
	w.submit(agent.Message{Replaces: 1}).finish().wantAnswer("D")
	wantTexts(t, w.lastSent(), "one")
	wantTexts(t, w.shown(), "one", "D")

	must(t, w.agent.Switch(w.session, 1))
	w.restart()
	wantTexts(t, w.shown(), "one", "A", "two", "B")
	w.run("three")
	wantTexts(t, w.lastSent(), "one", "A", "two", "B", "three")
	requests := w.server.Requests()
	must(t, requests[4].Extends(requests[1]))
	if err := w.agent.Switch(w.session, 4); err == nil || !strings.Contains(err.Error(), "the 3 of") {
		t.Errorf("a branch that is not there: %v", err)
	}
}

func TestForkAtASteeringMessageKeepsTheCallsBeforeIt(t *testing.T) {
	t.Parallel()
	gate := make(chan struct{})
	w := newWorld(t, ms.Config{}, ms.Call("file_read", `{"path":"a.txt"}`).When(gate), ms.Say("A"), ms.Say("B"))
	w.write("a.txt", "apples")
	first := w.start("read")
	for len(w.server.Requests()) == 0 {
		time.Sleep(time.Millisecond)
	}
	w.start("in French").feed.Close()
	close(gate)
	first.finish().wantAnswer("A")

	w.submit(agent.Message{Text: "in German", Replaces: 2}).finish().wantAnswer("B")
	sent := strings.Join(w.lastSent(), "|")
	if wantIn(t, sent, "apples", "in German"); strings.Contains(sent, "French") {
		t.Errorf("the old message is still sent: %s", sent)
	}
	wantTexts(t, w.shown(), "read", "in German", "B")
}

func TestForkThatCannotStartChangesNothing(t *testing.T) {
	t.Parallel()
	w := newWorld(t, ms.Config{}, ms.Say("A"), ms.Say("B"), ms.Hang())
	w.run("one")
	w.run("two")
	broken := errors.New("no model")
	_, err := w.agent.Submit(agent.Message{Session: w.session, Text: "x", Replaces: 1, Prepare: func(string, bool) (*agent.Setup, error) { return nil, broken }})
	if !errors.Is(err, broken) {
		t.Fatal(err)
	}
	wantTexts(t, w.shown(), "one", "A", "two", "B")

	w.start("three")
	_, err = w.agent.Submit(agent.Message{Session: w.session, Replaces: 1})
	if !errors.Is(err, agent.ErrBusy) || !errors.Is(w.agent.Switch(w.session, 1), agent.ErrBusy) {
		t.Errorf("a running turn was forked: %v", err)
	}
}

func TestEditedPlanIsStillOnlyAPlan(t *testing.T) {
	t.Parallel()
	w := newWorld(t, ms.Config{}, ms.Say("Plan."), ms.Say("Fine."), ms.Call("file_write", `{"path":"a.txt","content":"x"}`), ms.Say("Plan two."))
	w.submit(agent.Message{Text: "think", Plan: agent.PlanBegin}).finish()
	w.submit(agent.Message{Text: "go", Plan: agent.PlanApprove}).finish()
	w.submit(agent.Message{Text: "think again", Replaces: 1}).finish()
	if w.read("a.txt") != "" {
		t.Error("the new branch wrote before its plan was approved")
	}
	must(t, w.agent.Switch(w.session, 1))
	if session, _ := w.history.Find(w.session); session.Planning || session.Status != history.Complete {
		t.Errorf("back on the approved branch: %+v", session)
	}
}

func TestAnyWalkThroughTheTreeSendsAndShowsItsOwnBranch(t *testing.T) {
	t.Parallel()
	w := newWorld(t, ms.Config{Script: func(r *ms.Request) ms.Step { return ms.Say("re " + r.Last().Text) }})
	dice := rand.New(rand.NewPCG(1, 2))
	for range 10 {
		w.session = ""
		branches, on := [][]string{nil}, 0
		for step := range 8 {
			m := agent.Message{Text: fmt.Sprint("m", step)}
			switch action := dice.IntN(3); {
			case step > 0 && action == 1:
				m.Replaces = 1 + dice.IntN(len(branches[on])/2)
				branches, on = append(branches, slices.Clone(branches[on][:2*m.Replaces-2])), len(branches)
			case step > 0 && action == 2:
				on = dice.IntN(len(branches))
				must(t, w.agent.Switch(w.session, on+1))
			}
			w.submit(m).finish()
			branches[on] = append(branches[on], m.Text, "re "+m.Text)
			if want := branches[on]; !slices.Equal(w.shown(), want) || !slices.Equal(w.lastSent(), want[:len(want)-1]) {
				t.Fatalf("shown %q and sent %q on the branch %q", w.shown(), w.lastSent(), want)
			}
		}
	}
}

// next returns a watch's events up to one of a type.
func next(t *testing.T, watch *agent.Watch, last agent.EventType) (events []agent.Event) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	for !slices.ContainsFunc(events, func(e agent.Event) bool { return e.Type == last }) {
		sightings, err := watch.Next(ctx)
		must(t, err)
		for _, s := range sightings {
			events = append(events, s.Event)
		}
	}
	return events
}

func TestWatchMissesAndRepeatsNothingWheneverItAttaches(t *testing.T) {
	t.Parallel()
	var steps []ms.Step
	for i := range 30 {
		steps = append(steps, ms.Call("file_read", fmt.Sprintf(`{"path":"%d.txt"}`, i)))
	}
	gate := make(chan struct{})
	w := newWorld(t, ms.Config{}, append(steps, ms.Say("All read.").When(gate))...)
	for i := range steps {
		w.write(fmt.Sprint(i, ".txt"), fmt.Sprint("file ", i))
	}
	f := w.start("read")
	var watches []*agent.Watch
	for range steps {
		watch, err := w.agent.Watch(w.session)
		must(t, err)
		defer watch.Close()
		watches = append(watches, watch)
		f.await(agent.EventToolResult)
	}
	close(gate)
	f.finish()
	for i, watch := range watches {
		seen := slices.Concat(watch.Past, next(t, watch, agent.EventDone))
		same := func(a, b agent.Event) bool { return a.Seq == b.Seq && a.Type == b.Type && a.Time.Equal(b.Time) }
		if watch.Status != history.Running || !slices.EqualFunc(seen, f.events, same) {
			t.Errorf("watch %d (%s) saw %d events, and the follower %d", i, watch.Status, len(seen), len(f.events))
		}
	}
}

func TestApprovalWaitsForATerminalAndIsRefusedWhenTheLastLeaves(t *testing.T) {
	t.Parallel()
	w := newWorld(t, ms.Config{}, ms.Call("file_write", `{"path":"a.txt","content":"x"}`), ms.Say("I may not."))
	w.mode, w.canAsk = policy.ModeAsk, true
	f := w.start("write")
	asked := f.await(agent.EventApproval)
	f.feed.Close()

	attach := func(session string) *agent.Watch {
		watch, err := w.agent.Watch(session)
		must(t, err)
		return watch
	}
	first, elsewhere := attach(w.session), attach("")
	defer elsewhere.Close()
	attach(w.session).Close()
	second := attach(w.session)
	if open := next(t, second, agent.EventApproval); open[0].ID != asked.ID {
		t.Fatalf("a terminal that came late was asked %+v", open[0])
	}
	first.Close()
	second.Close()
	if events := next(t, elsewhere, agent.EventDone); events[0].Type != agent.EventSettled || w.read("a.txt") != "" {
		t.Errorf("the question ended with %+v", events[0])
	}
	wantIn(t, w.heard(1), "no answer")
}

func TestMentionedFilesRideWithTheMessage(t *testing.T) {
	t.Parallel()
	w := newWorld(t, ms.Config{}, ms.Call("file_write", `{"path":"a.txt","content":"pears"}`), ms.Say("Fine."))
	w.write("a.txt", "apples")
	w.write("my notes/b.txt", "bananas")
	w.write("../outside.txt", "hidden words")
	f := w.run(`see @a.txt, @"my notes/b.txt" and @../outside.txt; tell @someone, me@a.txt, @app.route("/x.py") @angular/core @pytest.fixture of @nofile.py.`).wantAnswer("Fine.")
	if heard := w.heard(0); strings.Count(heard, "apples") != 1 || !strings.Contains(heard, "bananas") || strings.Contains(heard, "hidden words") {
		t.Errorf("the model heard %q", heard)
	}
	wantIn(t, f.said(agent.EventNotice), "@../outside.txt is not attached", "@nofile.py is not attached: there is no such", "Attached @a.txt, @my notes/b.txt.")
	if len(f.all(agent.EventNotice)) != 3 {
		t.Errorf("notices: %q", f.said(agent.EventNotice))
	}
	if w.read("a.txt") != "pears" {
		t.Error("a mention did not count as reading the file")
	}
}
