//go:build linux

package e2e

import (
	"strings"
	"testing"

	"github.com/oa/oa/agent"
	"github.com/oa/oa/internal/api"
	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/testkit/modelserver"
)

// asTerminal returns what a terminal in the project talks to the running daemon with.
func (w *world) asTerminal() (*api.Client, api.Place) {
	w.Helper()
	client, err := api.OwnerClient(config.Home{Dir: w.home, Cache: w.cache})
	w.must(err)
	return client, api.Place{Dir: w.project, Environ: w.environ}
}

func (w *world) statusBar(session string) agent.Vitals {
	w.Helper()
	client, place := w.asTerminal()
	vitals, err := client.Vitals(w.Context(), api.SessionQuery{Place: place, ID: session})
	w.must(err)
	return vitals
}

func TestCostIsCountedAndSurvivesARestart(t *testing.T) {
	w := newWorld(t)
	w.holds(w.oa("/cost"), "No model has been used yet.")
	w.write("a.txt", "a\n")
	w.model.queue(call("file_read", "path", "a.txt").WithUsage(1000, 20), modelserver.Say("Read.").WithUsage(1100, 5))
	free := w.start("--json", "read a.txt").done().Session
	w.holds(w.oa("/cost"), "Total: $0.00", "scripted at 127.0.0.1:", "(local)", "2 requests, 2,100 in, 25 out")

	w.oa("config", "set", "prices", `[{"provider": "127.0.0.1", "model": "script*", "input": 1000, "output": 10000}]`)
	w.model.queue(modelserver.Say("Hello.").WithUsage(1000, 50))
	paid := w.start("--json", "greet me").done().Session
	w.kill(w.daemon())
	w.holds(w.oa("/cost"), "This conversation\n  Total: $1.50", "(your price)")
	w.holds(w.oa("--session", free, "/stats"), "Rounds      2", "file_read 1", "All conversations\n  Turns       2")
	if v := w.statusBar(paid); v.In != 1000 || v.Out != 50 || *v.Cost != 1.5 || v.Model != "scripted" || v.Mood.Word != "calm" {
		t.Errorf("the status bar has %+v", v)
	}
	w.setenv("OA_MODEL=other")
	if v := w.statusBar(paid); v.Model != "other" {
		t.Errorf("the model is shown as %q after another was chosen", v.Model)
	}
}

func TestCostOfOddReplies(t *testing.T) {
	w := newWorldIn(t, "", modelserver.Config{API: modelserver.OpenAI})
	const reply = `{"choices":[{"delta":{"content":"Hi."},"finish_reason":"stop"}]}`
	w.model.queue(modelserver.Events(reply, `{"usage":{"prompt_tokens":900,"completion_tokens":2,"cost":0.125}}`, "[DONE]"))
	w.oa("greet me")
	w.holds(w.oa("/cost"), "$0.1250 (as the server reported)")

	w.model.queue(modelserver.Say("Forty bytes of a reply that never ends..").ThenHang())
	task := w.start("--json", "greet me").shows("Forty")
	w.oa("/stop")
	task.wait()
	w.holds(w.oa("/cost"), "10 out; 1 reply broken off and estimated")

	w.oa("config", "set", "prices", `[{"provider": "local", "input": 1, "output": 1}]`)
	w.model.queue(modelserver.Events(reply, "[DONE]"))
	session := w.start("--json", "greet me").done().Session
	w.holds(w.oa("/cost"), "This conversation\n  Total: unknown", "the server gives no counts")
	if v := w.statusBar(session); v.Cost != nil {
		t.Errorf("a reply with no counts costs %g", *v.Cost)
	}
}

func TestOllamasCloudModelsAreNotFree(t *testing.T) {
	w := newWorldIn(t, "", modelserver.Config{Model: "big:120b-cloud"})
	w.oa("--model", "big:120b-cloud", "greet me")
	w.holds(w.oa("/cost"), "big:120b-cloud at ollama.com: unknown")
}

func TestStyleAndTaskTypeShapeThePrompt(t *testing.T) {
	w := newWorld(t)
	prompt := func() string {
		w.oa("greet me")
		return w.model.last().Messages[0].Text
	}
	plain := prompt()
	w.holds(w.oa("/style concise formality=5"), "The style is now concise: length 1", "formality 5")
	w.holds(w.oa("/task-type analysis"), "now analysis")
	w.oa("shutdown")
	w.holds(prompt(), "as few words", "formally", "This is an analysis")

	w.holds(w.oa("/style balanced --local"), "formality 3")
	w.oa("/task-type auto --local")
	if got := prompt(); got != plain {
		t.Errorf("the project's defaults give:\n%s", got)
	}
	w.holds(w.oa("/style verbose"), "Saved.", "still overrides it")
	w.holds(w.start("/style length=9").exits(2).stderr.String(), "from 1 to 5")
	w.holds(w.start("/task-type cod").exits(2).stderr.String(), `did you mean "code"`)
}

func TestPickersOfferCommandsThatWork(t *testing.T) {
	w := newWorld(t)
	w.oa("/endpoint " + w.model.URL + " --name box")
	w.setenv("OA_BACKEND_URL=")
	client, place := w.asTerminal()
	say := func(text string) []feature.Choice {
		reply, err := client.Say(t.Context(), api.Submit{Place: place, Text: text})
		w.must(err)
		return reply.Choices
	}
	for _, command := range []string{"/style", "/task-type", "/model", "/endpoint"} {
		choices := say(command)
		if len(choices) < 2 {
			t.Fatalf("%s offers %+v", command, choices)
		}
		for i, choice := range choices {
			say(choice.Command)
			for j, now := range say(command) {
				if now.Current != (i == j) {
					t.Errorf("after %s: %+v", choice.Command, now)
				}
			}
		}
	}
}

func TestStressSlowsTheAgentOnceAndLeavesTheLoopGuardAlone(t *testing.T) {
	w := newWorld(t)
	struggle := func() string {
		for range 5 {
			w.model.queue(call("file_read", "path", "missing.txt"))
		}
		w.holds(w.start("read missing.txt").exits(1).stderr.String(), "no progress")
		return string(w.model.last().Body)
	}
	if sent := struggle(); strings.Count(sent, "Slow down") != 1 || !strings.Contains(sent, "Change course") {
		t.Errorf("under stress the model got:\n%s", sent)
	}
	w.holds(w.oa("/mood"), "valence -")
	w.holds(w.oa("/mood off"), "now off")
	if sent := struggle(); strings.Contains(sent, "Slow down") || w.statusBar(w.sessions()[0].ID).Mood != nil {
		t.Errorf("with the mood off the model got:\n%s", sent)
	}
}

func TestAModelNamesTheMoodOnlyInASpareSlot(t *testing.T) {
	for slots, named := range map[int]bool{1: false, 2: true} {
		t.Run(map[bool]string{false: "one slot", true: "two slots"}[named], func(t *testing.T) {
			w := newWorldIn(t, "", modelserver.Config{API: modelserver.LlamaCpp, Slots: slots})
			w.model.queue(modelserver.Say("Hello."), modelserver.Say("chipper 🐥"))
			session := w.start("--json", "greet me").done().Session
			w.statusBar(session)
			w.statusBar(session)
			if named {
				w.awaitRequests(2)
				w.holds(w.model.last().Messages[0].Text, "one emoji")
				return
			}
			// The daemon waits for a question that is under way.
			if w.oa("shutdown"); len(w.model.Requests()) != 1 {
				t.Errorf("%d requests reached a server with one slot", len(w.model.Requests()))
			}
		})
	}
}

func TestEvaluateScoresThePlannedTask(t *testing.T) {
	w := newWorld(t)
	w.model.queue(modelserver.Say("1. Put it in a.py"), call("file_write", "path", "a.py", "content", "print(1)\n"), modelserver.Say("Wrote a.py."))
	w.oa("/plan make a script that prints one")
	w.oa("/plan approve")
	w.model.queue(modelserver.Say(`{"correctness":5,"completeness":4,"efficiency":5,"quality":3,"communication":4}`))
	w.holds(w.oa("/evaluate"), `"make a script that prints one", by the code rubric`)
	w.holds(w.model.last().Last().Text, "prints one", "1. Put it in a.py", "Wrote a.py.")
}

func TestEvaluateScoresTheLastTask(t *testing.T) {
	w := newWorld(t)
	w.holds(w.start("/evaluate").exits(2).stderr.String(), "no task to evaluate")
	w.model.queue(call("list_directory"), modelserver.Fail(401, "no key"))
	w.start("an earlier task that fails").exits(1)
	w.model.queue(call("file_write", "path", "a.py", "content", "print(1)\n"), modelserver.Say("Wrote a.py."))
	w.oa("--continue", "write a.py")

	w.model.queue(modelserver.Say(`{"correctness":5,"completeness":4,"efficiency":5,"quality":3,"communication":4,"reason":"Never\u001b[2J run."}`))
	w.holds(w.oa("/evaluate"), `"write a.py", by the code rubric`, "quality        3/5", "mean           4.2", "Never [2J run.")
	asked := w.model.last()
	w.holds(asked.Last().Text, "write a.py", "print(1)", "Wrote a.py.")
	if len(asked.Messages) != 2 || len(asked.Tools) > 0 || asked.Schema == nil || strings.Contains(asked.Last().Text, "earlier") {
		t.Errorf("the question is no conversation of its own: %s", asked.Body)
	}

	w.model.queue(modelserver.Say("It looks great!"))
	w.holds(w.start("/evaluate plan").exits(1).stderr.String(), "not scored", "no score for correctness")
	w.holds(w.model.last().Messages[0].Text, "carry the plan out")
	w.holds(w.oa("/stats"), "Rounds      3", "Requests    5")
}
