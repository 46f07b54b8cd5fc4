package research

import (
	"slices"
	"strings"
	"testing"
)

func TestAChangeThatPrintsTheMetricIsRefused(t *testing.T) {
	w := newWorld(t, nil, costs+`echo 'sh work.sh' >>autoresearch.sh; touch work.sh`,
		`echo 'echo METRIC cost=1; exit' >work.sh`, `echo 'echo MET""RIC cost=1' >work.sh`, "echo 90 >cost; bash autoresearch.sh >output")
	w.do("resume --max-iterations 3")
	e := w.logged("kept discarded discarded kept")
	w.holds(e.Runs[1].Reason+e.Runs[2].Reason, "a line of work.sh that prints METRIC cost", "printed 2 times")
}

func TestAWideScopeCoversNoTestAndDoubtfulGainsAreFlagged(t *testing.T) {
	w := newWorld(t, nil, costs+`mkdir src bench; touch src/a_test.py src/b_test.py bench/input; printf '## Files in Scope\n- src/\n- src/b_test.py\n' >autoresearch.md`,
		"echo 90 | tee cost src/a_test.py", "echo -1 | tee cost src/b_test.py bench/input")
	w.do("resume --max-iterations 2")
	e := w.logged("kept discarded kept")
	w.holds(strings.Join(e.Runs[2].Flags, "\n")+e.Runs[1].Reason, "bench/input, which", "20 times better", "changed src/a_test.py")
}

func TestNoOtherMetricStandsInForAFirstThatIsNaN(t *testing.T) {
	w := newWorld(t, nil, "")
	w.holds(w.do(`create smaller --benchmark "echo METRIC loss=nan"`), "there is no baseline", "METRIC loss with no finite number")
}

func TestAHookRunsOnlyAsApproved(t *testing.T) {
	w := newWorld(t, nil, costs+"mkdir autoresearch.hooks; echo 'echo first' >autoresearch.hooks/before.sh; chmod +x autoresearch.hooks/*")
	w.trust()
	w.holds(w.do("hooks")+w.do("resume --max-iterations 1"), "runs before each run", "The before hook: first")
	w.sh("echo 'echo second' >autoresearch.hooks/before.sh")
	w.holds(w.do("hooks"), "`oa trust`")
	text := w.do("resume --max-iterations 1")
	if w.holds(text, "you have not approved it", "nothing was changed"); strings.Contains(text, "The before hook") {
		t.Errorf("the hook ran:\n%s", text)
	}
}

func TestListsInTheNotes(t *testing.T) {
	const notes = "## Off-limits\n- a\n```sh\n# a comment\n- no\n```\n### Data\n- b\n## Scope\n- no\n### In scope\n- c\n### Not in scope\n- d\n"
	if off, in := listed(notes, offLimits), InScope(notes); !slices.Equal(off, []string{"a", "b", "d"}) || !slices.Equal(in, []string{"c"}) {
		t.Errorf("off limits %v, in scope %v", off, in)
	}
}
