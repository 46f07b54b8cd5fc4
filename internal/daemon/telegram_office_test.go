package daemon

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/oa/oa/internal/api"
	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/project"
	"github.com/oa/oa/internal/testkit/modelserver"
	"github.com/oa/oa/telegram/desk"
)

var (
	admin    = desk.Party{Rank: desk.Admin, Chat: "c1", Label: "@ann"}
	stranger = desk.Party{Rank: desk.Public, Chat: "c2", Label: "@bob"}
	member   = desk.Party{Rank: desk.Public, Chat: "g3", Label: "Club", Group: true}
	inGroup  = desk.Party{Rank: desk.AdminInGroup, Chat: "g3", Label: "Club", Group: true}
)

// An office is a daemon with no socket and no bridge, in which a test takes the bridge's place.
type office struct {
	*testing.T
	chatDesk
	place  api.Place
	model  *modelserver.Server
	steps  chan modelserver.Step
	events chan desk.Event
	// deafen ends the listening, and shut the daemon.
	deafen, shut func()
	keys         int
}

// newOffice has a seat whose model is named by a variable alone, as are any further settings.
func newOffice(t *testing.T, model modelserver.Config, environ ...string) *office {
	t.Parallel()
	o := &office{T: t, steps: make(chan modelserver.Step, 100)}
	model.Script = func(*modelserver.Request) modelserver.Step {
		select {
		case step := <-o.steps:
			return step
		default:
			return modelserver.Say("That is all.")
		}
	}
	o.model = modelserver.Run(t, model)
	root, err := filepath.EvalSymlinks(t.TempDir())
	o.must(err)
	home := config.Home{Dir: filepath.Join(root, "home"), Cache: filepath.Join(root, "cache")}
	o.place = api.Place{Dir: filepath.Join(root, "project")}
	o.place.Environ = append([]string{"OA_BACKEND_URL=" + o.model.URL, "HOME=" + root, "OA_HOME=" + home.Dir, "OA_CACHE=" + home.Cache, "PATH=" + os.Getenv("PATH")}, environ...)
	o.must(errors.Join(os.Mkdir(home.Dir, 0o700), os.Mkdir(o.place.Dir, 0o700), os.WriteFile(home.ConfigFile(), []byte(`{"discover":"none"}`), 0o600)))
	o.must(project.NewTrust(home).Grant(o.place.Dir))
	o.start(home)
	t.Cleanup(func() { o.shut() })
	c, err := o.caller(o.place)
	o.must(err)
	o.must(o.Sit(c))
	return o
}

func (o *office) start(home config.Home) {
	d := &daemon{features: newFeatures(), home: home, schema: Schema(), tokens: newTokens()}
	d.loader, d.life = config.NewLoader(d.schema, home), newLife(d.busy, func() {}, func() {}, true)
	settings, err := d.loader.Load(config.Input{})
	o.must(err)
	closeState, err := d.open(settings)
	o.must(err)
	o.chatDesk = chatDesk{d}
	o.listen()
	o.shut = sync.OnceFunc(func() {
		o.deafen()
		d.agent.Close()
		closeState()
	})
}

func (o *office) listen() {
	events := make(chan desk.Event, 10_000)
	stop, err := o.Listen(func(e desk.Event) { events <- e })
	o.must(err)
	o.events, o.deafen = events, stop
}

func (o *office) restart() {
	o.shut()
	o.start(o.home)
}

func (o *office) must(err error) {
	if o.Helper(); err != nil {
		o.Fatal(err)
	}
}

func (o *office) queue(steps ...modelserver.Step) {
	for _, step := range steps {
		o.steps <- step
	}
}

// next returns the next event of a step, and fails at a question that nobody expects.
func (o *office) next(step desk.Step) desk.Event {
	o.Helper()
	for patience := time.After(time.Minute); ; {
		select {
		case e := <-o.events:
			if e.Step == step {
				return e
			}
			if e.Step == desk.Asked || e.Step == desk.Ended {
				o.Fatalf("waiting for step %d, got %+v", step, e)
			}
		case <-patience:
			o.Fatalf("gave up waiting for step %d", step)
		}
	}
}

func (o *office) awaitRequests(n int) {
	o.Helper()
	for deadline := time.Now().Add(time.Minute); len(o.model.Requests()) < n; time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			o.Fatalf("gave up waiting for request %d", n)
		}
	}
}

// send submits a text, and moves the party to the conversation that comes of it.
func (o *office) send(p *desk.Party, text string, quotes ...desk.Quote) (key string, outcome desk.Outcome) {
	o.Helper()
	o.keys++
	key = fmt.Sprint("key", o.keys)
	outcome, err := o.Submit(o.Context(), desk.Message{Party: *p, Key: key, Text: text, Command: strings.HasPrefix(text, "/"), Quotes: quotes, Speaker: "Bob"})
	o.must(err)
	p.Session = outcome.Session
	return key, outcome
}

// ask is send, and returns what became of the turn.
func (o *office) ask(p *desk.Party, text string, quotes ...desk.Quote) desk.Fate {
	o.Helper()
	key, _ := o.send(p, text, quotes...)
	o.next(desk.Ended)
	return o.fate(key)
}

func (o *office) command(p *desk.Party, text string) string {
	o.Helper()
	_, outcome := o.send(p, text)
	return outcome.Text
}

func (o *office) fate(key string) desk.Fate {
	o.Helper()
	fate, err := o.Fate(key)
	o.must(err)
	return fate
}

// typed is a message from a terminal.
func (o *office) typed(session, text string) (api.Reply, error) {
	return o.say(o.Context(), api.Submit{Place: o.place, Session: session, Text: text, CanAsk: true})
}

func (o *office) lastRequest() modelserver.Request {
	requests := o.model.Requests()
	return requests[len(requests)-1]
}

func (o *office) holds(text string, parts ...string) {
	o.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			o.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

func (o *office) lacks(text string, parts ...string) {
	o.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			o.Errorf("%q is in:\n%s", part, text)
		}
	}
}

func (o *office) needsSandbox() {
	if !o.toolbox.Sandboxed() {
		o.Skip("commands have no sandbox here, so each of them asks")
	}
}

func shellCall(command string) modelserver.Step {
	return modelserver.Call("shell", fmt.Sprintf(`{"command":%q}`, command))
}
