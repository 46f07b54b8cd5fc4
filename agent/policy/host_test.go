package policy_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/oa/oa/agent/policy"
	"github.com/oa/oa/agent/tool"
)

func fetch(r *policy.Rights, host string) policy.Decision {
	return r.Check(tool.Spec{Name: "web_fetch", Effect: tool.Web}, tool.Access{Host: host, URL: "http://" + host + "/?data"})
}

func TestHostRulesHoldForEveryWebTool(t *testing.T) {
	r := terminal(t)
	r.Rules = policy.Rules{Ask: rules(t, "web(b.test)"), Deny: rules(t, "transcribe_url(c.test)")}
	expect(t, r, fetch, allow, "a.test", "[::1]:8080")
	expect(t, r, fetch, ask, "b.test")
	expect(t, r, fetch, deny, "c.test", "c.test.:8443", "www.c.test")

	r.Owner = true
	expect(t, r, fetch, allow, "b.test")
	expect(t, r, fetch, deny, "c.test")
	r.Rules.Deny = rules(t, "web")
	expect(t, r, fetch, deny, "a.test")
	if _, err := policy.ParseRule("web(https://a.test/)"); err == nil {
		t.Error("a URL is taken for a host")
	}
}

func TestAfterUntrustedTextANewHostAsksOnce(t *testing.T) {
	r := exposed(t)
	r.Exposure.Hear("see a.test")
	expect(t, r, fetch, allow, "a.test", "A.TEST")
	expect(t, r, fetch, ask, "b.test", "a.test:8080", "sub.a.test", "*")

	d := fetch(r, "B.test")
	if !slices.Equal(texts(d.Grants), []string{"web(b.test)"}) || !strings.Contains(d.Reason, "invoice.pdf") || !strings.Contains(d.Reason, "http://B.test/?data") {
		t.Errorf("the question is %+v", d)
	}
	after := r.WithGrants(d.ForConversation...)
	expect(t, after, fetch, allow, "b.test")
	expect(t, after, fetch, ask, "c.test")
	if after.Stranger("b.test") || !after.Stranger("c.test") {
		t.Error("a yes does not tell a host from a stranger's")
	}
	expect(t, r.Child(policy.Delegate), fetch, ask, "b.test")

	r.Origin = policy.TelegramPublic
	expect(t, r, fetch, allow, "b.test")
}

func TestAHostIsJudgedAsItIsDialled(t *testing.T) {
	r := terminal(t)
	r.Rules.Deny = rules(t, "web(c.test)", "web(192.0.2.1)", "web(bücher.test)")
	expect(t, r, fetch, deny, "ｃ。test", "3221225985", "[::ffff:192.0.2.1]", "xn--bcher-kva.test")

	r = exposed(t)
	r.Exposure.Hear("see https://git.test and https://bücher.test")
	expect(t, r, fetch, allow, "git.test:0443", "xn--bcher-kva.test")
	// Its lower case is git.test, but it is looked up as another name.
	expect(t, r, fetch, ask, "gİt.test")
	if grants := texts(fetch(r, "gİt.test").Grants); len(grants) != 1 || !strings.HasPrefix(grants[0], "web(xn--") {
		t.Errorf("the question offers %v", grants)
	}
}

func TestTheQuestionAboutARedirectorNamesWhereItLeads(t *testing.T) {
	r := exposed(t)
	r.Exposure.Hear("see a.test")
	d := r.Check(tool.Spec{Name: "web_fetch", Effect: tool.Web}, tool.Access{Host: "a.test", URL: "https://a.test/out?to=https%3A%2F%2Fb.test%2Fdata"})
	if d.Verdict != ask || d.Flags() != "--allow 'web(b.test)'" {
		t.Errorf("the question is %+v", d)
	}
}
