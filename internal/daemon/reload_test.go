package daemon

import (
	"os"
	"testing"

	"github.com/oa/oa/internal/testkit/modelserver"
)

func TestTheWarmModelFollowsTheSettings(t *testing.T) {
	o := newOffice(t, modelserver.Config{})
	first := o.model
	second := modelserver.Run(t, modelserver.Config{Script: func(*modelserver.Request) modelserver.Step { return modelserver.Say("Ready.") }})
	o.must(o.openSettings(nil))
	o.must(o.jobs().KeepWarm(t.Context(), o.maker()))
	o.must(os.WriteFile(o.home.ConfigFile(), []byte(`{"discover":"none","backendUrl":"`+second.URL+`"}`), 0o600))
	o.owner.reload()
	o.model = second
	o.awaitRequests(1)
	o.holds(string(second.Requests()[0].Body), `"keep_alive":-1`)
	requests := first.Requests()
	o.holds(string(requests[len(requests)-1].Body), `"keep_alive":1800`, `"messages":[]`)
}
