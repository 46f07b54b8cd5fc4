package daemon

import (
	"slices"
	"sync"

	"github.com/oa/oa/agent/policy"
)

// keptRules are granted in memory only, and so end with the daemon at the latest.
type keptRules struct {
	mu    sync.Mutex
	rules []policy.Rule
}

func (k *keptRules) add(rules []policy.Rule) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.rules = append(k.rules, rules...)
}

func (k *keptRules) all() []policy.Rule {
	k.mu.Lock()
	defer k.mu.Unlock()
	return slices.Clone(k.rules)
}

type keptBySession struct{ sessions sync.Map }

func (k *keptBySession) of(session string) *keptRules {
	rules, _ := k.sessions.LoadOrStore(session, new(keptRules))
	return rules.(*keptRules)
}

func (k *keptBySession) forget(session string) { k.sessions.Delete(session) }
