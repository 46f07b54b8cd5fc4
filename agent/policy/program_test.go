package policy_test

import (
	"testing"

	"github.com/oa/oa/agent/policy"
	"github.com/oa/oa/agent/tool"
)

var (
	clicking = tool.Spec{Name: "desktop_click", Effect: tool.Input, Permits: true}
	typing   = tool.Spec{Name: "desktop_type", Effect: tool.Input, Permits: true}
)

func programRules(t *testing.T, texts ...string) []policy.Rule {
	t.Helper()
	rules, err := policy.ParseRules(texts, nil)
	if err != nil {
		t.Fatal(err)
	}
	return rules
}

func TestInputAsksOncePerProgram(t *testing.T) {
	r := terminal(t)
	if d := r.Check(clicking, tool.Access{}); d.Verdict != policy.Allow {
		t.Errorf("before the program is known: %+v", d)
	}
	d := r.Check(clicking, tool.Access{Program: "Mousepad"})
	if d.Verdict != policy.Ask || d.Flags() != "--allow 'desktop(mousepad)'" || d.ForTask != nil {
		t.Fatalf("the first click: %+v", d)
	}
	r = r.WithGrants(d.ForConversation...)
	if d := r.Check(typing, tool.Access{Program: "mousepad"}); d.Verdict != policy.Allow {
		t.Errorf("typing in the same program: %+v", d)
	}
	if d := r.Check(typing, tool.Access{Program: "firefox"}); d.Verdict != policy.Ask {
		t.Errorf("typing in another: %+v", d)
	}
}

func TestInputFromTelegramAsksOncePerTask(t *testing.T) {
	r := terminal(t)
	r.Origin = policy.TelegramAdminDM
	d := r.Check(clicking, tool.Access{Program: "mousepad"})
	if d.Verdict != policy.Ask || d.ForConversation != nil {
		t.Fatalf("the first click: %+v", d)
	}
	if d := r.WithGrants(d.ForTask...).Check(typing, tool.Access{Program: "firefox"}); d.Verdict != policy.Allow {
		t.Errorf("later in the task: %+v", d)
	}
}

func TestInputToATerminalAlwaysAsks(t *testing.T) {
	xterm := tool.Access{Program: "xterm", Terminal: true}
	r := terminal(t).WithGrants(programRules(t, "desktop", "desktop(xterm)", "desktop_type", "shell")...)
	d := r.Check(typing, xterm)
	if d.Verdict != policy.Ask || d.Grants != nil || d.ForConversation != nil || d.MayApprove(policy.Voice, false, false) {
		t.Errorf("with every grant: %+v", d)
	}
	r.Mode = policy.ModeReadonly
	if d := r.Check(typing, xterm); d.Verdict != policy.Deny {
		t.Errorf("in readonly: %+v", d)
	}
}

func TestRulesAboutPrograms(t *testing.T) {
	for _, c := range []struct {
		allow, ask, deny []string
		want             policy.Verdict
	}{
		{allow: []string{"desktop"}, want: policy.Allow},
		{allow: []string{"desktop_type"}, want: policy.Allow},
		{allow: []string{"desktop_click", "desktop_click(bank)", "desktop(other)"}, want: policy.Ask},
		{allow: []string{"desktop"}, ask: []string{"desktop(bank)"}, want: policy.Ask},
		{allow: []string{"desktop"}, deny: []string{"desktop_click(org.example.Bank)"}, want: policy.Deny},
		{allow: []string{"desktop(bank)"}, deny: []string{"desktop"}, want: policy.Deny},
	} {
		r := terminal(t)
		r.Rules = policy.Rules{Allow: programRules(t, c.allow...), Ask: programRules(t, c.ask...), Deny: programRules(t, c.deny...)}
		if d := r.Check(typing, tool.Access{Program: "bank"}); d.Verdict != c.want {
			t.Errorf("%+v: %+v", c, d)
		}
	}
}
