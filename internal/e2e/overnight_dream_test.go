//go:build linux

package e2e

import (
	"strings"
	"sync/atomic"
	"testing"

	"github.com/oa/oa/internal/testkit/modelserver"
)

const faultyMean = "def mean(values):\n    return sum(values) / len(values)\n"

// findsTheFaultyMean answers a dream's questions by their shape, and mends the fault in a lucid one.
func findsTheFaultyMean(r *modelserver.Request) modelserver.Step {
	switch shape := string(r.Schema); {
	case strings.Contains(shape, `"findings"`):
		return modelserver.Say(`{"findings":[{"quote":"sum(values) / len(values)","line":9,"problem":"mean divides by zero when values is empty."}]}`)
	case strings.Contains(shape, `"holds"`):
		return modelserver.Say(`{"holds":true}`)
	case strings.Contains(r.Messages[0].Text, "Pragmatist"):
		return modelserver.Say(`{"change":"Raise ValueError first.","title":"Refuse an empty list"}`)
	case r.Last().Role == "user" && strings.Contains(r.Last().Text, "Raise ValueError first."):
		return shell("echo '# ValueError' >>stats.py")
	}
	return modelserver.Say("{}")
}

func TestDreamGoesOnAfterKillAndItsProposalCanBeAccepted(t *testing.T) {
	var held atomic.Int32
	w := newWorldIn(t, "", modelserver.Config{Script: func(r *modelserver.Request) modelserver.Step {
		if strings.Contains(string(r.Schema), `"holds"`) && held.Add(1) == 1 {
			return modelserver.Hang()
		}
		return findsTheFaultyMean(r)
	}})
	w.setenv("OA_LUCID_CHECKS=grep -q ValueError stats.py")
	w.oa("config", "set", "unattended.yield", "0s")
	w.write("stats.py", faultyMean)
	w.write("payroll.py", "salary = 123456\n")
	w.write(".oa/permissions.toml", "deny = [\"file_read(payroll.py)\"]\n")
	w.oa("tool", "memory_write", `{"topic":"tests","content":"Run the tests with pytest."}`)
	w.write(".oa/memory/testing.md", "Run the tests with pytest\n")

	w.holds(w.oa("/dream", "--detach"), "Dream 1 has started")
	w.await("the last question", func() bool { return held.Load() == 1 })
	asked := len(w.model.Requests())
	w.kill(w.daemon())
	w.await("the dream's end", func() bool { return strings.Contains(w.oa("/dream status"), "is done") })
	if again := len(w.model.Requests()) - asked; again != 1 {
		t.Errorf("%d requests were made after the kill", again)
	}
	for _, r := range w.model.Requests() {
		if strings.Contains(string(r.Body), "123456") {
			t.Errorf("a denied file was sent: %s", r.Body)
		}
	}
	w.holds(w.read(".oa/dreams/REPORT.md"), "Why it ended: Dream 1 is done", "P1 Refuse an empty list (`stats.py:2`)", "Merged 1 pair")
	w.holds(w.oa("/dream undo"), "testing")
	w.holds(w.read(".oa/memory/testing.md")+w.read(".oa/memory/tests.md"), "pytest\n", "pytest.\n")

	w.holds(w.oa("/dream lucid --proposal .oa/dreams/P1-refuse-an-empty-list.md"), "is ready on oa/dream-1", "passed")
	if w.read("stats.py") != faultyMean {
		t.Error("the checkout has changed")
	}
	w.oa("/dream accept P1")
	w.holds(w.read("stats.py")+w.read(".oa/dreams/PROPOSAL-INDEX.md"), "# ValueError", "`accepted` P1")
}

func TestDreamF22ByItselfOnceAndToTelegram(t *testing.T) {
	b := newScriptedBridge(t, findsTheFaultyMean, "dream.minGap", "0s")
	b.write("stats.py", faultyMean)
	b.holds(b.oa("/dream status"), "are off here")
	b.oa("/dream auto --idle 1s")
	b.sees(b.admin.ID, "Refuse an empty list")
	b.await("the dream's end", func() bool { return strings.Contains(b.oa("/dream status"), "is done") })
	b.oa("/dream reject P1")
	b.await("a skip", func() bool { return strings.Contains(b.oa("/dream status"), "nothing had changed") })

	b.holds(b.oa("/dream", "what is wrong?"), "Dream 2 (what is wrong?) is done", "Nothing worth proposing")
	b.sees(b.admin.ID, "Nothing worth proposing")
}
