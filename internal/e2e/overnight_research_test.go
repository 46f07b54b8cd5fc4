//go:build linux

package e2e

import (
	"strings"
	"testing"

	"github.com/oa/oa/dream/research/logbook"
	"github.com/oa/oa/internal/testkit/modelserver"
)

// withCost gives a project without git a benchmark whose metric is the number in a file.
func (w *world) withCost() {
	w.deskNeedsSandbox()
	w.oa("config", "set", "unattended.yield", "0s")
	w.write("cost", "100\n")
	w.write("autoresearch.sh", "echo \"METRIC cost=$(cat cost) ms lower\"\n")
}

func (w *world) loggedRuns(want string) {
	w.Helper()
	book, err := logbook.Read(w.path("."))
	w.must(err)
	var got []string
	for _, run := range book.Current().Runs {
		got = append(got, string(run.Status))
	}
	if text := w.read(logbook.LogFile); strings.Join(got, " ") != want || strings.Count(text, "\n{\"run\":") != len(got) {
		w.Errorf("the log should have the runs %q:\n%s", want, text)
	}
}

func TestAnExperimentGoesOnAfterAKill(t *testing.T) {
	w := newWorld(t)
	w.withCost()
	// The second change makes the checks wait, until a file appears in the checkout, which the sandbox can read and not write.
	w.write("autoresearch.checks.sh", "touch "+w.path("escaped")+"\nif [ -e slow ] && [ ! -e "+w.path("go")+" ]; then "+w.sleeper()+"; fi\n")
	w.model.queue(shell("echo 90 >cost"), modelserver.Say("Ninety."), shell("echo 80 >cost; touch slow"), modelserver.Say("Eighty."),
		shell("echo 'echo METRIC cost=1' >autoresearch.sh"), modelserver.Say("One."))
	w.holds(w.oa(`/autoresearch create "Cheaper" --max-iterations 3 --detach`), "cost = 100 ms", "no noise in 3 runs", "Forecast: at most")
	w.await("the checks", func() bool { return w.sleepers() > 0 })
	w.kill(w.daemon())
	w.write("go", "")
	w.await("the loop's end", func() bool { return strings.Contains(w.oa("/autoresearch status"), "is done") })
	w.holds(w.oa("/autoresearch status"), "from 100 ms to 80 ms", "Run 4, discarded: One (refused")
	w.loggedRuns("kept kept kept discarded")
	if w.read("cost") != "100\n" || w.exists("slow") || w.exists("escaped") {
		t.Error("the checkout has changed")
	}
	w.holds(w.oa("/autoresearch finalize"), ".patch")
}

func TestAnExperimentByHand(t *testing.T) {
	w := newWorld(t)
	w.withCost()
	w.oa("tool", "init_experiment", `{"name":"Cheaper"}`)
	w.holds(w.oa("tool", "run_experiment", "{}"), "cost = 100 ms")
	w.model.queue(shell("echo 90 >cost"), call("run_experiment"), call("log_experiment", "decision", "keep", "metric", "1"), call("autoresearch", "action", "status"))
	results := w.task("make it cheaper")
	w.holds(results[len(results)-1].output, "from 100 ms to 90 ms")
	if w.exists(".oa/dreams/REPORT.md") {
		t.Errorf("calls by hand are in the night's report:\n%s", w.read(".oa/dreams/REPORT.md"))
	}

	w.write("autoresearch.checks.sh", "sleep 100\n")
	w.refuses("run_experiment", "{}", "refused")
	w.oa("tool", "init_experiment", `{"name":"Slow checks"}`)
	w.holds(w.start("tool", "--json", "run_experiment", `{"checks_timeout_seconds":0.2}`).exits(1).stdout.String(), `"status":"checks_failed"`, `"exitCode":124`)
}

func TestAnExperimentWithAModelThatCallsNoTools(t *testing.T) {
	w := newWorld(t)
	w.withCost()
	w.setenv("OA_TOOL_CALLS=guided")
	w.write("work.py", "STEPS = 100\n")
	w.write("autoresearch.sh", "echo \"METRIC steps=$(tr -dc 0-9 <work.py)\"\n")
	w.model.queue(modelserver.Say(`{"change": "Set STEPS to 50"}`), modelserver.Say("```python\nSTEPS = 50\n```"))
	w.holds(w.oa("/autoresearch resume --max-iterations 1"), "Set STEPS to 50", "from 100 to 50")
	w.loggedRuns("kept kept")
}
