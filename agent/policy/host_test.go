package policy_test

import (
	"slices"
	"testing"

	"github.com/oa/oa/agent/policy"
	"github.com/oa/oa/agent/tool"
)

func fetch(r *policy.Rights, host string) policy.Decision {
	return r.Check(tool.Spec{Name: "transcribe_url", Effect: tool.Web}, tool.Access{Reads: []string{r.Project}, Host: host})
}

func TestAURLAsksForEachHost(t *testing.T) {
	r := terminal(t)
	expect(t, r, fetch, ask, "a.test", "[::1]:8080", "*")
	if got := texts(fetch(r, "A.test").Grants); !slices.Equal(got, []string{"transcribe_url(a.test)"}) {
		t.Errorf("always would save %q", got)
	}
	r.Mode, r.Plan = policy.ModeReadonly, true
	r.Rules.Allow = rules(t, "transcribe_url(a.test)")
	expect(t, r, fetch, allow, "a.test", "A.TEST")
	expect(t, r, fetch, ask, "b.test", "a.test:8080", "sub.a.test")

	r.Rules = policy.Rules{Allow: rules(t, "transcribe_url"), Ask: rules(t, "transcribe_url(b.test)"), Deny: rules(t, "transcribe_url(c.test)")}
	expect(t, r, fetch, allow, "a.test")
	expect(t, r, fetch, ask, "b.test")
	expect(t, r, fetch, deny, "c.test", "c.test.:443")

	r.Rules.Allow, r.Owner = nil, true
	expect(t, r, fetch, allow, "a.test", "b.test")
	expect(t, r, fetch, deny, "c.test")
	if _, err := policy.ParseRule("transcribe_url(https://a.test/)"); err == nil {
		t.Error("a URL is taken for a host")
	}
}
