package daemon

import (
	"github.com/oa/oa/agent"
	"github.com/oa/oa/browser/web"
	"github.com/oa/oa/internal/feature"
)

func (f *features) addWeb() {
	f.web = &web.Service{Chrome: f.browser, Documents: f.documents}
	f.add(keyKeeper{f.web})
}

// A keyKeeper follows turns so that a job has the search keys even if no client has searched yet.
type keyKeeper struct{ *web.Service }

func (k keyKeeper) Join(o agent.Occasion) agent.Companion {
	if !o.Caller.Clientless() {
		k.KeepKeys(o.Caller)
	}
	return agent.Companion{}
}

func (keyKeeper) Gauge(*feature.Caller, *agent.Vitals) {}
