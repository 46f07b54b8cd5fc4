package daemon

import (
	"github.com/oa/oa/agent"
	"github.com/oa/oa/browser/web"
	"github.com/oa/oa/internal/feature"
)

func (f *features) addWeb() {
	f.add(keyKeeper{&web.Service{Chrome: f.browser, Documents: f.documents}})
}

// A keyKeeper follows turns so that a job has the search keys even if no client has searched yet.
type keyKeeper struct{ *web.Service }

func (k keyKeeper) Join(o agent.Occasion) agent.Companion {
	k.KeepKeys(o.Caller)
	return agent.Companion{}
}

func (keyKeeper) Gauge(*feature.Caller, *agent.Vitals) {}
