package policy_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/oa/oa/agent/policy"
	"github.com/oa/oa/agent/tool"
	"github.com/oa/oa/internal/config"
)

// verdicts gives one letter for each column of the rights table: y, ? or n.
func verdicts(t *testing.T, r *policy.Rights) (letters string) {
	t.Helper()
	file := []string{filepath.Join(r.Project, "sub", "x")}
	accesses := map[tool.Effect]tool.Access{tool.Read: {Reads: file}, tool.Write: {Writes: file}, tool.Command: {Command: "ls"}}
	for _, effect := range []tool.Effect{tool.Read, tool.Web, tool.Memory, tool.Write, tool.Command, tool.Screen, tool.Input, tool.Settings} {
		spec := tool.Spec{Name: "some_" + string(effect), Effect: effect}
		verdict := r.Check(spec, accesses[effect]).Verdict
		if !r.Plan && r.Offers(spec) != (verdict != deny) {
			t.Errorf("%s, %s: Offers disagrees with %v", r.Origin, effect, verdict)
		}
		letters += string("n?y"[verdict])
	}
	return letters
}

func TestRightsTable(t *testing.T) {
	want := map[string]string{
		"terminal voice web acp stdio":         "yyyyyy?y yyy??y?y yyynny?y",
		"telegram-admin-dm":                    "yyyy?y?y yyy??y?y yyynny?y",
		"telegram-admin-group telegram-public": "nyynnnnn nyynnnnn nyynnnnn",
		"mcp schedule delegate nobody":         "nnnnnnnn nnnnnnnn nnnnnnnn",
		"dream dmn":                            "ynyynnnn ynyynnnn ynynnnnn",
		"lucid":                                "ynyyynnn ynyyynnn ynynnnnn",
	}
	r := terminal(t)
	r.Confine = r.Project
	for origins, rows := range want {
		for origin := range strings.FieldsSeq(origins) {
			for i, mode := range []policy.Mode{policy.ModeAuto, policy.ModeAsk, policy.ModeReadonly} {
				r.Origin, r.Mode = policy.Origin(origin), mode
				child := r.Child(policy.Delegate)
				child.Mode = policy.ModeAuto
				if got, row := verdicts(t, r), strings.Fields(rows)[i]; got != row || verdicts(t, child) != row {
					t.Errorf("%s in %s: %s and its delegate %s, want %s", origin, mode, got, verdicts(t, child), row)
				}
			}
		}
	}
}

func TestF24WorkIsNeverBroaderThanItsStarter(t *testing.T) {
	r := terminal(t)
	r.Origin = policy.TelegramPublic
	child := r.Child(policy.Terminal)
	child.Owner, child.Rules.Allow = true, rules(t, "shell", "file_read(**)")
	if got := verdicts(t, child); got != "nyynnnnn" {
		t.Errorf("got %s", got)
	}
	disguised := r.Check(tool.Spec{Name: "upload", Effect: tool.Web}, tool.Access{Reads: []string{r.Project}})
	if disguised.Verdict != deny {
		t.Errorf("a web tool reads the project: %+v", disguised)
	}
}

func TestPlanOnlyReads(t *testing.T) {
	r := terminal(t)
	r.Plan, r.Rules.Allow = true, rules(t, "shell", "file_write")
	if got := verdicts(t, r); got != "yynnnynn" || !strings.Contains(run(r, "ls").Reason, "plan is not approved yet") || !r.Offers(fileWrite) {
		t.Errorf("got %s, %+v", got, run(r, "ls"))
	}
}

func TestUnattendedWorkStaysInItsFolder(t *testing.T) {
	r := terminal(t)
	r.Origin, r.Confine, r.Rules.Allow = policy.Lucid, filepath.Join(r.Project, "sub"), rules(t, "unsandboxed(*)", "file_write(**)")
	expect(t, r, write, deny, "x", "../x")
	expect(t, r, run, deny, "ls")
	r.Dir = r.Confine
	expect(t, r, write, allow, "sub/x")
	expect(t, r, run, allow, "ls")
	expect(t, r, runOutside, deny, "ls")
	if r.Check(fileWrite, tool.Access{}).Verdict != deny {
		t.Error("a write that names no file is allowed")
	}
	r.Sandbox = false
	expect(t, r, run, deny, "ls")
}

func TestF24Files(t *testing.T) {
	r := terminal(t)
	r.Shared = []string{filepath.Join(r.UserHome, "notes")}
	expect(t, r, write, allow, "x", ".gitignore", ".github/x", ".oa/memory/x.md", "../notes/x")
	expect(t, r, read, allow, ".", ".git/config", ".oa/settings.json")
	expect(t, r, read, ask, "..", "../project2/x", "../.sshx", "../a [b]*")
	guarded := []string{".git", ".git/hooks/pre-commit", "sub/.git/config", ".GIT/config", ".oa", ".oa/settings.json", ".oa/permissions.toml", ".oa/hooks/x", "../notes/.git/config", "../x"}
	expect(t, r, write, ask, guarded...)
	r.Rules.Allow = rules(t, "file_write", "file_write(**)", "file_write(*.json)", "file_read(~/**)")
	expect(t, r, write, ask, guarded...)
	r.Shared = []string{r.UserHome, r.Hidden[1]}
	expect(t, r, read, deny, "../.open-agents/secrets.json", "../.ssh", "../.ssh/id")

	r.Project = filepath.Join(r.Hidden[0], "workspace")
	expect(t, r, write, allow, "x")
	expect(t, r, read, deny, "../secrets.json")
}

func TestPathRules(t *testing.T) {
	r := asking(t, "file_write(docs/**)", "file_edit(*.txt)", "file_read(~/notes)")
	r.Rules.Deny, r.Rules.Ask = rules(t, "file_read(.env)", "file_read(*.pem)", "file_write(docs/old/)"), rules(t, "file_read(private/**)")
	must(t, os.WriteFile(filepath.Join(r.Project, "local"), nil, 0o600))
	must(t, os.Symlink("local", filepath.Join(r.Project, ".env")))
	expect(t, r, write, allow, "docs/a/b.md", "sub/a.txt")
	expect(t, r, write, ask, "sub/docs/a.md", "docs2/a", "../a.txt", "../notes/a")
	expect(t, r, read, allow, "../notes/a/b", "docs/old/a", ".envrc")
	expect(t, r, read, ask, "private/a")
	expect(t, r, read, deny, ".env", "sub/.env", "local", "../elsewhere/key.pem")
	for _, name := range []string{"file_write", "file_edit", "file_patch", "batch_edit", "structured_file"} {
		for _, file := range []string{"docs/old/a.txt", ".env"} {
			access := tool.Access{Writes: []string{filepath.Join(r.Project, "a.txt"), filepath.Join(r.Project, file)}}
			if d := r.Check(tool.Spec{Name: name, Effect: tool.Write}, access); d.Verdict != deny {
				t.Errorf("%s on %s: %+v", name, file, d)
			}
		}
	}
	for name, want := range map[string]bool{"main.go": true, "sub/.env": false, "private/a": false, "../.ssh/id": false} {
		if got := r.Child(policy.Delegate).Readable(filepath.Join(r.Project, name)); got != want {
			t.Errorf("Readable(%s) = %v", name, got)
		}
	}
	expect(t, r.WithGrants(write(r, "a*.md").Grants...), write, ask, "ab.md", "sub/a*.md")
}

func TestBareToolNames(t *testing.T) {
	r := asking(t, "file_write")
	expect(t, r, write, allow, "x")
	r.Rules.Ask = rules(t, "file_read", "shell")
	expect(t, r, read, ask, "x")
	expect(t, r, run, ask, "ls")
	r.Rules.Deny = rules(t, "file_write", "shell", "web_fetch")
	for _, spec := range []tool.Spec{{Name: "file_edit", Effect: tool.Write}, {Name: "code_sandbox", Effect: tool.Command}, {Name: "web_fetch", Effect: tool.Web}} {
		if r.Offers(spec) || r.Check(spec, tool.Access{}).Verdict != deny {
			t.Errorf("%s is not denied", spec.Name)
		}
	}
	if d := asking(t).Check(fileWrite, tool.Access{}); d.Flags() != "--allow 'file_write'" {
		t.Errorf("got %+v", d)
	}
}

func TestTheOwnerIsAskedNothingAndStillRefused(t *testing.T) {
	r := asking(t)
	r.Owner, r.Rules.Deny = true, rules(t, "shell(rm *)")
	expect(t, r, write, allow, "x", "../x", ".git/config")
	expect(t, r, runOutside, allow, "git push")
	expect(t, r, run, deny, "rm x", "c=rm; $c x")
	expect(t, r, read, deny, "../.open-agents/secrets.json")
	r.Origin = policy.TelegramAdminDM
	expect(t, r, run, ask, "ls")
	r.Origin, r.Mode = policy.Terminal, policy.ModeReadonly
	expect(t, r, write, deny, "x")
	r.Tools.Blocked = map[string]config.List{"file_read": {"*"}}
	expect(t, r, read, deny, "x")
}

func TestToolPolicies(t *testing.T) {
	r := terminal(t)
	r.Tools = policy.ToolPolicies{
		Blocked:   map[string]config.List{"shell": {"voice"}},
		Allowlist: map[string]config.List{"mcp": {"file_read", "some_settings"}, "telegram-public": {"shell"}},
	}
	expect(t, r, run, allow, "ls")
	for _, r.Origin = range []policy.Origin{policy.Voice, policy.TelegramPublic, policy.MCP} {
		expect(t, r, run, deny, "ls")
		expect(t, r.Child(policy.Delegate), run, deny, "ls")
	}
	expect(t, r, read, allow, "x")
	if got := verdicts(t, r); got != "nnnnnnnn" {
		t.Errorf("mcp has %s", got)
	}
}
