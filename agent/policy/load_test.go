package policy_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/oa/oa/agent/policy"
	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/project"
)

func TestABrokenFileFailsClosed(t *testing.T) {
	for text, want := range map[string]string{
		"allow = []\ndeny = [\"shell\"":                     ":2: not valid TOML",
		"deny = []\ndeny = []":                              "not valid TOML",
		"# mine\ndenny = []":                                `:2: unknown key "denny": the file holds only the lists allow, ask and deny; did you mean "deny"?`,
		"[permissions]\ndeny = []":                          ":1: unknown key",
		"\n[[deny]]\ntool = 'shell'":                        ":2: deny must be a list",
		"deny = 'shell'":                                    ":1: deny must be a list",
		"deny = [1]":                                        ":1: each rule",
		"deny = [\n'shell',\n'shell(rm',\n]":                ":3: bad rule",
		"deny = ['shel(rm *)']":                             `did you mean "shell"`,
		"allow = ['shell(make && make test)']":              "a rule for each part",
		"allow = ['shell(unsandboxed)']":                    "unsandboxed(git push)",
		"deny = ['shell(rm:*)']":                            "a space and *",
		"deny = ['file_read([a)']":                          "open bracket",
		"\xef\xbb\xbfask = []\r\nallow = ['shell($X)']\r\n": ":2: bad rule",
	} {
		home, r := config.Home{Dir: t.TempDir()}, terminal(t)
		must(t, os.WriteFile(filepath.Join(home.Dir, "permissions.toml"), []byte(text), 0o600))
		r.Owner, r.Rules = true, policy.LoadRules(home, r.Project, config.ProjectFile{}, []string{"shell", "file_read"})
		d := read(r, "x")
		if _, typed := errors.AsType[*config.Error](r.Rules.Broken); !typed || d.Verdict != deny || !strings.Contains(d.Reason, want) || r.Readable(r.Project) {
			t.Errorf("%q: %+v, want %q", text, d, want)
		}
	}
}

func TestF24AnUnapprovedChangeOnlyNarrows(t *testing.T) {
	home, r := config.Home{Dir: t.TempDir()}, asking(t)
	approved := []byte("allow = ['shell(make)', 'shell(ls)']\ndeny = ['shell(curl *)']")
	file := config.ProjectFile{Path: "permissions.toml", Data: approved, Approved: approved}
	r.Rules = policy.LoadRules(home, r.Project, file, nil)
	expect(t, r, run, allow, "make", "ls")

	file.Data = []byte("allow = ['shell(make)', 'shell(id)']\ndeny = ['shell(rm *)']")
	r.Rules = policy.LoadRules(home, r.Project, file, nil)
	expect(t, r, run, allow, "make")
	expect(t, r, run, ask, "id", "ls")
	expect(t, r, run, deny, "rm x", "curl x")
	if !strings.Contains(strings.Join(r.Rules.Notices, ""), "`oa trust`") {
		t.Errorf("notices = %q", r.Rules.Notices)
	}

	file.Data = nil
	r.Rules = policy.LoadRules(home, r.Project, file, nil)
	expect(t, r, run, deny, "curl x")
}

func TestF24UnapprovedSettingsOnlyNarrow(t *testing.T) {
	home := config.Home{Dir: t.TempDir()}
	must(t, os.WriteFile(home.ConfigFile(), []byte(`{"approval": "ask", "toolPolicies": {
		"blockedTools": {"shell": ["voice"]}, "contextAllowlist": {"web": ["a", "b"]}}}`), 0o600))
	load := func(text string) string {
		v, err := config.NewLoader(config.NewSchema(policy.Settings()...), home).Load(config.Input{Project: config.ProjectFile{Path: "p", Data: []byte(text)}})
		if err != nil {
			return err.Error()
		}
		return fmt.Sprint(policy.Approval.Get(v), policy.ToolPoliciesOf(v), project.SharedOf(v, "/", ""), len(v.Notices))
	}
	for text, want := range map[string]string{
		`{"approval": "auto", "sharedFolders": ["/"], "toolPolicies": {"blockedTools": {"shell": []}, "contextAllowlist": {"web": ["b", "c"], "mcp": ["a"]}}}`: "ask{map[shell:[voice]] map[mcp:[] web:[b]]} [] 1",
		`{"approval": "readonly", "toolPolicies.blockedTools.shell": "*"}`:                                                                                     "readonly{map[shell:[* voice]] map[web:[a b]]} [] 0",
		`{"toolPolicies.blockedTools.shell": ["voise"]}`:                                                                                                       `p:1: toolPolicies.blockedTools: unknown origin "voise"; did you mean "voice"?`,
	} {
		if got := load(text); got != want {
			t.Errorf("%s:\n got %s\nwant %s", text, got, want)
		}
	}
}

func TestF28GrantsSurviveOtherWriters(t *testing.T) {
	home, r := config.Home{Dir: t.TempDir()}, asking(t)
	var wg sync.WaitGroup
	for i := range 13 {
		wg.Go(func() {
			if err := policy.GrantsFor(home, r.Project).Add(run(r, fmt.Sprint("make job", i)).Grants...); err != nil {
				t.Error(err)
			}
		})
	}
	wg.Wait()
	must(t, policy.GrantsFor(home, r.Project).Remove(rules(t, "shell(make job3)")...))
	r.Rules = policy.LoadRules(home, r.Project, config.ProjectFile{}, nil)
	expect(t, r, run, allow, "make job0 && make job12")
	expect(t, r, run, ask, "make job3")
	if other := policy.LoadRules(home, r.UserHome, config.ProjectFile{}, nil); len(r.Rules.Granted) != 12 || len(other.Granted) != 0 {
		t.Errorf("grants here %v, and in another project %v", r.Rules.Granted, other.Granted)
	}
}
