package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/oa/oa/agent"
	"github.com/oa/oa/agent/history"
	"github.com/oa/oa/agent/policy"
	"github.com/oa/oa/internal/api"
	"github.com/oa/oa/senses/talk"
	"github.com/oa/oa/senses/wire"
)

// A scriptedDaemon plays its events to the first watch, which then ends with end.
type scriptedDaemon struct {
	events  []api.Watched
	end     func() error
	watched atomic.Bool
	said    []string
}

func (d *scriptedDaemon) Watch(ctx context.Context, _ api.Watch, onEvent func(api.Watched)) error {
	if !d.watched.Swap(true) {
		onEvent(api.Watched{Event: agent.Event{Type: agent.EventAttached}})
		for _, e := range d.events {
			onEvent(e)
		}
		if d.end != nil {
			return d.end()
		}
	}
	<-ctx.Done()
	return ctx.Err()
}

func (d *scriptedDaemon) Say(_ context.Context, r api.Submit) (api.Reply, error) {
	d.said = append(d.said, fmt.Sprintf("%s %s:%s %v %s", r.Terminal, r.Dir, r.Session, r.Spoken, r.Text))
	return api.Reply{}, nil
}

func (*scriptedDaemon) Draft(context.Context, api.Draft) error { return nil }

func (*scriptedDaemon) Receipt(context.Context, api.Receipt) error { return nil }

func (d *scriptedDaemon) run(ctx context.Context, asJSON bool) (stdout, stderr string, err error) {
	var out, log strings.Builder
	a := &app{options: options{asJSON: asJSON}, stdout: &out, stderr: &log, person: new(person)}
	a.person.once.Do(func() {})
	h := &headless{view: &view{app: a}, daemon: d, asker: asker{app: a}, name: "me", place: api.Place{Dir: "/a"}}
	err = h.run(ctx, api.Submit{})
	return out.String(), log.String(), err
}

func seated(project, session string, u talk.Update) api.Watched {
	u.State = talk.State{Mode: talk.Auto, Ear: talk.Hearing, Seat: talk.Seat{Project: project, Session: session, Terminal: "me"}}
	return api.Watched{Event: agent.Event{Type: api.EventVoice}, Voice: &u}
}

func conversation() []api.Watched {
	off := api.Watched{Event: agent.Event{Type: api.EventVoice}, Voice: &talk.Update{}}
	return []api.Watched{
		off,
		seated("/a", "", talk.Update{}),
		{Event: agent.Event{Type: agent.EventUser, Session: "s", Text: new("build it")}, Origin: policy.Voice},
		seated("/a", "s", talk.Update{}),
		{Event: agent.Event{Type: agent.EventApproval, Session: "s", Name: "shell", Args: []byte(`{"command":"make"}`)}},
		{Event: agent.Event{Type: agent.EventDone, Session: "other", Status: history.Complete, Text: new("Not ours.")}},
		{Event: agent.Event{Type: agent.EventDone, Session: "s", Status: history.Complete, Text: new("Built.")}},
		seated("/b", "", talk.Update{Notice: "Now in b."}),
		seated("/b", "", talk.Update{Edit: &talk.Edit{Now: "test at"}}),
		seated("/b", "", talk.Update{Edit: &talk.Edit{Was: "test at", Now: "test it"}, Send: true}),
		off,
	}
}

func TestHeadlessConversation(t *testing.T) {
	d := &scriptedDaemon{events: conversation()}
	stdout, stderr, err := d.run(t.Context(), false)
	if want := []string{"me /a: false /listen auto", "me /b: true test it"}; err != nil || stdout != "Built.\n" || !slices.Equal(d.said, want) {
		t.Errorf("error %v, stdout %q, sent %q", err, stdout, d.said)
	}
	for _, part := range []string{"● REC", "› build it", "Say yes or no", "command: make", "Now in b.", "Not sent yet: test at", "The microphone is off."} {
		var found bool
		if _, stderr, found = strings.Cut(stderr, part); !found {
			t.Fatalf("%q is missing or out of order", part)
		}
	}
}

func TestHeadlessJSON(t *testing.T) {
	stdout, _, err := (&scriptedDaemon{events: conversation()}).run(t.Context(), true)
	var types []string
	for line := range strings.Lines(stdout) {
		var e api.Watched
		err = errors.Join(err, json.Unmarshal([]byte(line), &e))
		types = append(types, string(e.Type))
	}
	if got := strings.Join(types, " "); err != nil || got != "voice voice user voice approval done voice voice voice voice" {
		t.Errorf("error %v, events %s", err, got)
	}
}

func TestHowAHeadlessConversationEnds(t *testing.T) {
	for want, arrange := range map[int]func(d *scriptedDaemon, interrupt func()){
		0: func(d *scriptedDaemon, _ func()) {
			d.events = append(d.events, seated("/a", "", talk.Update{Leave: true}))
		},
		exitFailed: func(d *scriptedDaemon, _ func()) { d.end = func() error { return api.ErrLost } },
		exitInterrupted: func(d *scriptedDaemon, interrupt func()) {
			d.end = func() error { interrupt(); return context.Canceled }
		},
	} {
		ctx, interrupt := context.WithCancel(t.Context())
		d := &scriptedDaemon{events: []api.Watched{seated("/a", "", talk.Update{})}}
		arrange(d, interrupt)
		if _, _, err := d.run(ctx, false); exitOf(ctx, err) != want {
			t.Errorf("%v, want exit status %d", err, want)
		}
		interrupt()
	}
}

func TestCheckDevices(t *testing.T) {
	both := []wire.Device{{Name: "in0", Description: "USB Headset", Input: true}, {Name: "out0"}}
	for _, c := range []struct {
		devices          []wire.Device
		microphone, want string
	}{
		{both, "", "<nil>"}, {both, "headset", "<nil>"}, {both, "out0", `no microphone named "out0"`},
		{both[:1], "", "needs a speaker"}, {both[1:], "", "needs a microphone"},
	} {
		if got := fmt.Sprint(checkDevices(c.devices, c.microphone, "")); !strings.Contains(got, c.want) {
			t.Errorf("%v with %q: %s, want %s", c.devices, c.microphone, got, c.want)
		}
	}
}
