package daemon

import (
	"slices"
	"testing"

	"github.com/oa/oa/internal/testkit/modelserver"
	"github.com/oa/oa/telegram/desk"
)

func TestWhatTheOwnerDidMeanwhileIsNeitherResumedNorRepeated(t *testing.T) {
	o, p := newOffice(t, modelserver.Config{}), admin
	o.queue(modelserver.Hang(), modelserver.Call("file_write", `{"path":"a.txt","content":"a"}`), modelserver.Hang())
	key, _ := o.send(&p, "write a")
	o.awaitRequests(1)
	o.restart()
	_, err := o.typed(p.Session, "go on with that")
	o.must(err)
	o.awaitRequests(3)
	o.must(o.Stop(t.Context(), p.Session))
	if fate := o.fate(key); fate.State != desk.Interrupted || !slices.Equal(fate.Changed, []string{"file_write"}) {
		t.Errorf("the order would be given again unasked: %+v", fate)
	}
	if outcome, err := o.Resume(t.Context(), p); err == nil {
		t.Errorf("a task that the owner had stopped was taken up: %+v", outcome)
	}
}
