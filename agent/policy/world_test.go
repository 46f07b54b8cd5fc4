package policy_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/oa/oa/agent/policy"
	"github.com/oa/oa/agent/tool"
)

const (
	allow = policy.Allow
	ask   = policy.Ask
	deny  = policy.Deny
)

var (
	shell     = tool.Spec{Name: "shell", Effect: tool.Command}
	fileRead  = tool.Spec{Name: "file_read", Effect: tool.Read}
	fileWrite = tool.Spec{Name: "file_write", Effect: tool.Write}
)

// terminal gives the usual rights in a fresh project inside a fresh user's home.
func terminal(t testing.TB) *policy.Rights {
	t.Helper()
	user, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	project := filepath.Join(user, "project")
	must(t, os.MkdirAll(filepath.Join(project, "sub"), 0o755))
	return &policy.Rights{
		Origin: policy.Terminal, Project: project, UserHome: user, Sandbox: true,
		Hidden: []string{filepath.Join(user, ".open-agents"), filepath.Join(user, ".ssh")},
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func rules(t testing.TB, texts ...string) []policy.Rule {
	t.Helper()
	parsed, err := policy.ParseRules(texts, nil)
	must(t, err)
	return parsed
}

func run(r *policy.Rights, command string) policy.Decision {
	return r.Check(shell, tool.Access{Command: command})
}

func runOutside(r *policy.Rights, command string) policy.Decision {
	return r.Check(shell, tool.Access{Command: command, Unsandboxed: true})
}

func read(r *policy.Rights, name string) policy.Decision {
	return r.Check(fileRead, tool.Access{Reads: []string{filepath.Join(r.Project, name)}})
}

func write(r *policy.Rights, name string) policy.Decision {
	return r.Check(fileWrite, tool.Access{Writes: []string{filepath.Join(r.Project, name)}})
}

// expect holds each input against one verdict.
func expect(t *testing.T, r *policy.Rights, judge func(*policy.Rights, string) policy.Decision, want policy.Verdict, inputs ...string) {
	t.Helper()
	for _, input := range inputs {
		d := judge(r, input)
		if d.Verdict != want || (d.Reason == "") != (want == allow) {
			t.Errorf("%q: %v (%s), want %v", input, d.Verdict, d.Reason, want)
		}
		if len(d.Grants) > 0 && judge(r.WithGrants(rules(t, texts(d.Grants)...)...), input).Verdict != allow {
			t.Errorf("%q asks again after the grants %v", input, d.Grants)
		}
	}
}

func texts(rules []policy.Rule) (texts []string) {
	for _, rule := range rules {
		texts = append(texts, rule.String())
	}
	return texts
}
