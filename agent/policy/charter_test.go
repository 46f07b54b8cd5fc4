package policy

import (
	"encoding/json"
	"math/rand/v2"
	"path/filepath"
	"testing"

	"github.com/oa/oa/agent/exposure"
	"github.com/oa/oa/agent/tool"
	"github.com/oa/oa/internal/config"
)

type probe struct {
	spec   tool.Spec
	access tool.Access
}

// A lottery draws rights, and has calls that tell them apart.
type lottery struct {
	*testing.T
	*rand.Rand
	root   string
	probes []probe
}

func newLottery(t *testing.T) lottery {
	l := lottery{T: t, Rand: rand.New(rand.NewPCG(9, 28)), root: t.TempDir()}
	shell, write := tool.Spec{Name: "shell", Effect: tool.Command}, tool.Spec{Name: "file_write", Effect: tool.Write}
	for _, command := range []string{"make build", "git push", "rm -rf x"} {
		l.probes = append(l.probes, probe{shell, tool.Access{Command: command}}, probe{shell, tool.Access{Command: command, Unsandboxed: true}},
			probe{shell, tool.Access{Command: command, Network: true}})
	}
	for _, path := range []string{"project/docs/a", "project/b", "notes/c", "notes/deep/d"} {
		l.probes = append(l.probes, probe{write, tool.Access{Writes: []string{filepath.Join(l.root, path)}}})
	}
	l.probes = append(l.probes, probe{tool.Spec{Name: "web_fetch", Effect: tool.Web}, tool.Access{Host: "example.com"}},
		probe{tool.Spec{Name: "scheduler", Effect: tool.Settings}, tool.Access{}})
	return l
}

func (l lottery) rules(oneIn int) (rules []Rule) {
	for _, text := range []string{"shell", "shell(make build)", "shell(git *)", "unsandboxed(git push)", "file_write(docs/**)", "network", "web(example.com)", "scheduler"} {
		if l.IntN(oneIn) == 0 {
			rule, err := ParseRule(text)
			if err != nil {
				l.Fatal(err)
			}
			rules = append(rules, rule)
		}
	}
	return rules
}

func pick[T any](l lottery, choices ...T) T { return choices[l.IntN(len(choices))] }

func (l lottery) rights() Rights {
	r := Rights{
		Origin: pick(l, Terminal, Terminal, TelegramAdminDM), Mode: pick(l, ModeAuto, ModeAuto, ModeAsk, ModeReadonly), Sandbox: true,
		Project: filepath.Join(l.root, "project"), CommandsUnasked: l.IntN(2) == 0, Exposure: exposure.New(),
		Shared: pick(l, nil, []string{filepath.Join(l.root, "notes")}, []string{filepath.Join(l.root, "notes", "deep")}),
		Rules:  Rules{Allow: l.rules(8), Granted: l.rules(8), Ask: l.rules(16), Deny: l.rules(24)},
	}
	r.Tools.Blocked = pick(l, nil, nil, nil, map[string]config.List{"shell": {pick(l, "*", "terminal", "schedule")}})
	r.Tools.Allowlist = pick(l, nil, nil, nil, map[string]config.List{pick(l, "terminal", "schedule"): {"shell", "scheduler"}})
	r.Exposure.Expose(pick(l, "", "", "a page"))
	return r
}

// run returns the rights of a job of maker's, after its charter has been stored, when the files say what now has.
func (l lottery) run(maker *Rights, now Rights) *Rights {
	stored, err := json.Marshal(maker.Charter())
	var charter Charter
	if err != nil || json.Unmarshal(stored, &charter) != nil {
		l.Fatal(err, string(stored))
	}
	now.Exposure = exposure.New()
	now.Exposure.Restore(charter.Exposure)
	return charter.Bind(now, nil)
}

func (l lottery) neverMore(what string, narrow, wide *Rights) {
	l.Helper()
	for _, p := range l.probes {
		if got, bound := narrow.Check(p.spec, p.access), wide.Check(p.spec, p.access); got.Verdict > bound.Verdict {
			l.Fatalf("%s: %s %+v gets %v, not %v (%s)\n%+v\n%+v", what, p.spec.Name, p.access, got.Verdict, bound.Verdict, bound.Reason, narrow.Charter(), wide.Charter())
		}
	}
	if wide.Offline() && !narrow.Offline() {
		l.Fatalf("%s: it has the network", what)
	}
}

func TestJobHasNoMoreThanItsMakerHadOrHasNow(t *testing.T) {
	l := newLottery(t)
	for range 500 {
		maker, now := l.rights(), l.rights()
		job := l.run(&maker, now)
		l.neverMore("against its maker", job, &maker)
		now.Origin, now.Exposure = maker.Origin, maker.Exposure
		l.neverMore("against the files", job, &now)
		l.neverMore("a job's job", l.run(job, l.rights()), job)
	}
}

func TestJobHasAllOfItsMakersRightsWhileNothingChanges(t *testing.T) {
	l := newLottery(t)
	for range 300 {
		maker := l.rights()
		maker.Tools = ToolPolicies{}
		job := l.run(&maker, maker)
		l.neverMore("the maker", &maker, job)
		if err := job.Charter().Covers(maker.Charter()); err != nil {
			t.Fatalf("a job does not cover itself: %v", err)
		}
	}
}

func TestCharterCoversOnlyWhatIsNoWider(t *testing.T) {
	l, covered := newLottery(t), 0
	for range 3000 {
		a, b := l.rights(), l.rights()
		if l.IntN(2) == 0 {
			b.Rules, b.Shared = a.Rules, a.Shared
		}
		if a.Charter().Covers(b.Charter()) == nil {
			covered++
			l.neverMore("covered", l.run(&b, b), l.run(&a, a))
		}
	}
	if covered < 100 {
		t.Errorf("only %d pairs were covered", covered)
	}
}

func TestLookingAtJobsNeedsNeitherAnApprovedPlanNorAnAnswer(t *testing.T) {
	spec, exposed := tool.Spec{Name: "scheduler", Effect: tool.Settings}, exposure.New()
	exposed.Expose("a page")
	for want, r := range map[Verdict]Rights{Deny: {Origin: Terminal, Plan: true}, Ask: {Origin: Terminal, Exposure: exposed}} {
		if look, change := r.Check(spec, tool.Access{Looks: true}), r.Check(spec, tool.Access{}); look.Verdict != Allow || change.Verdict != want {
			t.Errorf("looking gets %v, and changing %v where %v is due", look.Verdict, change.Verdict, want)
		}
	}
}
