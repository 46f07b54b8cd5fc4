package agent_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/oa/oa/agent"
	"github.com/oa/oa/agent/history"
	"github.com/oa/oa/agent/policy"
	"github.com/oa/oa/agent/tool"
	"github.com/oa/oa/agent/toolbox/files"
	"github.com/oa/oa/agent/toolbox/search"
	"github.com/oa/oa/agent/undo"
	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/secrets"
	"github.com/oa/oa/internal/store"
	ms "github.com/oa/oa/internal/testkit/modelserver"
	"github.com/oa/oa/models/chat"
	"github.com/oa/oa/models/provider"
)

// patience ends a test that would otherwise hang.
const patience = time.Minute

// A world is a real agent, store, gate, journal and file tools in a project of
// their own, with a scripted server behind the real provider.
type world struct {
	t       testing.TB
	dir     string
	server  *ms.Server
	backend provider.Backend

	// These fields shape the turns that start after they are set.
	flags        map[string]string
	mode         policy.Mode
	canAsk       bool
	secrets      []string
	instructions string
	testCommand  string

	// session is the conversation that messages go to; the first message starts it.
	session string

	home    config.Home
	extra   []tool.Tool
	db      *store.DB
	history *history.Store
	files   *files.Files
	journal *undo.Journal
	agent   *agent.Agent
}

// newWorld speaks Ollama's API, unless the config names another.
func newWorld(t testing.TB, server ms.Config, steps ...ms.Step) *world {
	t.Helper()
	root, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	w := &world{
		t: t, dir: filepath.Join(root, "project"), home: config.Home{Dir: filepath.Join(root, "home")},
		server: ms.Run(t, server, steps...), backend: provider.OpenAI, flags: map[string]string{},
	}
	switch server.API {
	case ms.Both:
		w.backend = provider.Ollama
	case ms.LlamaCpp:
		w.backend = provider.LlamaCpp
	}
	must(t, errors.Join(os.Mkdir(w.dir, 0o700), os.Mkdir(w.home.Dir, 0o700)))
	w.open()
	t.Cleanup(w.shut)
	return w
}

// onBothAPIs runs a test against Ollama's API and the OpenAI-compatible one.
func onBothAPIs(t *testing.T, test func(*testing.T, ms.Config)) {
	t.Run("ollama", func(t *testing.T) { test(t, ms.Config{}) })
	t.Run("openai", func(t *testing.T) { test(t, ms.Config{API: ms.OpenAI}) })
}

func (w *world) open() {
	var err error
	w.db, err = store.Open(filepath.Join(w.home.Dir, "state.db"), history.Tables, undo.Tables)
	must(w.t, err)
	w.history, err = history.Open(w.db)
	must(w.t, err)
	w.files, w.journal = files.New(), undo.New(w.db, filepath.Join(w.home.Dir, "undo"))
	w.agent = agent.New(w.history, workspace{w}, workspace{w}, slices.Concat(w.files.Tools(), search.Tools(), w.extra)...)
}

func (w *world) shut() {
	w.agent.Close()
	w.journal.Release()
	must(w.t, w.db.Close())
}

// restart keeps only what is on disk, as a new daemon does.
func (w *world) restart() {
	w.shut()
	w.open()
}

// with adds tools, by way of a restart.
func (w *world) with(tools ...tool.Tool) *world {
	w.extra = append(w.extra, tools...)
	w.restart()
	return w
}

func (w *world) write(name, text string) {
	w.t.Helper()
	path := filepath.Join(w.dir, name)
	must(w.t, errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)))
}

// read returns "" for a file that is not there.
func (w *world) read(name string) string {
	text, _ := os.ReadFile(filepath.Join(w.dir, name))
	return string(text)
}

func (w *world) prepare(session string, planning bool) (*agent.Setup, error) {
	loader := config.NewLoader(config.NewSchema(agent.Settings()...), w.home)
	settings, err := loader.Load(config.Input{Flags: w.flags, Getenv: func(string) string { return "" }})
	if err != nil {
		return nil, err
	}
	rights := &policy.Rights{Origin: policy.Terminal, Mode: w.mode, Plan: planning, Project: w.dir, Sandbox: true}
	model := provider.New(provider.Endpoint{Backend: w.backend, URL: w.server.URL}, provider.Options{
		Model: w.server.Model, Backoff: time.Millisecond,
		DefaultWindow: func(facts provider.ModelFacts) int { return facts.Trained },
	})
	return &agent.Setup{
		Site: agent.Site{
			Env: &tool.Env{Session: session, Project: w.dir, Dir: w.dir}, Gate: &gate{rights},
			Redact: secrets.NewRedactor(w.secrets...).Redact, Secrets: w.secrets,
		},
		Model: lease{model}, Settings: settings, Instructions: w.instructions, CanAsk: w.canAsk, Close: func() {},
	}, nil
}

// submit sends a message to the world's conversation without waiting for the turn.
func (w *world) submit(m agent.Message) *follower {
	w.t.Helper()
	m.Session, m.Project, m.Origin, m.Prepare = w.session, w.dir, policy.Terminal, w.prepare
	feed, err := w.agent.Submit(m)
	must(w.t, err)
	w.session = feed.Session
	return &follower{t: w.t, feed: feed}
}

func (w *world) start(text string) *follower {
	w.t.Helper()
	return w.submit(agent.Message{Text: text})
}

// run carries a whole turn out. The empty text resumes.
func (w *world) run(text string) *follower {
	w.t.Helper()
	return w.start(text).finish()
}

// heard returns the newest message of a request, counted from 0.
func (w *world) heard(request int) string {
	w.t.Helper()
	requests := w.server.Requests()
	if request >= len(requests) {
		w.t.Fatalf("there are only %d requests", len(requests))
	}
	return requests[request].Last().Text
}

func (w *world) wantRequests(want int) {
	w.t.Helper()
	if got := len(w.server.Requests()); got != want {
		w.t.Errorf("%d requests, want %d", got, want)
	}
}

// wantGrowth checks that the requests from first on each begin with the one before, and alternate their roles.
func (w *world) wantGrowth(first int) {
	w.t.Helper()
	requests := w.server.Requests()[first:]
	for i := 1; i < len(requests); i++ {
		must(w.t, requests[i].Extends(requests[i-1]))
	}
	messages := requests[len(requests)-1].Messages
	for i := 1; i < len(messages); i++ {
		if role := messages[i].Role; role != "tool" && role == messages[i-1].Role {
			w.t.Errorf("messages %d and %d are both from the %s", i-1, i, role)
		}
	}
}

// A follower collects a turn's events.
type follower struct {
	t      testing.TB
	feed   *agent.Feed
	events []agent.Event
	taken  int
	done   agent.Event
}

// await returns the next event of a type.
func (f *follower) await(kind agent.EventType) agent.Event {
	f.t.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	for ; ; f.taken++ {
		if f.taken == len(f.events) {
			more, err := f.feed.Next(ctx)
			must(f.t, err)
			f.events = append(f.events, more...)
		}
		switch e := f.events[f.taken]; e.Type {
		case kind:
			f.taken++
			return e
		case agent.EventDone:
			f.t.Fatalf("the turn ended (%s %s) before a %s event", e.Status, e.Error, kind)
		}
	}
}

func (f *follower) finish() *follower {
	f.t.Helper()
	f.done = f.await(agent.EventDone)
	f.feed.Close()
	return f
}

func (f *follower) all(kind agent.EventType) []agent.Event {
	return slices.DeleteFunc(slices.Clone(f.events), func(e agent.Event) bool { return e.Type != kind })
}

// said joins the texts of the events of a type.
func (f *follower) said(kind agent.EventType) string {
	var text strings.Builder
	for _, e := range f.all(kind) {
		text.WriteString(e.Said())
	}
	return text.String()
}

func (f *follower) wantAnswer(want string) *follower {
	f.t.Helper()
	if f.done.Status != history.Complete || f.done.Said() != want {
		f.t.Fatalf("done: %s %q %s; want the answer %q", f.done.Status, f.done.Said(), f.done.Error, want)
	}
	return f
}

// wantEnd checks the status of a turn that did not complete, and a part of its error.
func (f *follower) wantEnd(status history.Status, why string) *follower {
	f.t.Helper()
	if f.done.Status != status || !strings.Contains(f.done.Error, why) {
		f.t.Fatalf("done: %s %q %s; want %s with %q", f.done.Status, f.done.Said(), f.done.Error, status, why)
	}
	return f
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantIn(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in %q", part, text)
		}
	}
}

type lease struct{ chat.Model }

func (lease) Identity() string { return "scripted" }
func (lease) Yield()           {}

// A gate keeps "always" answers for the length of a turn.
type gate struct{ *policy.Rights }

func (g *gate) Grant(rules []policy.Rule) error {
	g.Rights = g.WithGrants(rules...)
	return nil
}

type workspace struct{ *world }

func (w workspace) Track(ctx context.Context, env *tool.Env, step, label string, access tool.Access, run func()) ([]string, error) {
	return w.journal.Track(ctx, undo.Scope{Project: env.Project, Turn: step, Label: label}, access, run)
}

func (w workspace) Text(env *tool.Env, path string) (string, error) { return w.files.Text(env, path) }

func (workspace) Locate(ctx context.Context, env *tool.Env, name string) []string {
	return files.Locate(ctx, env, name)
}

func (w workspace) Files(context.Context, *tool.Env) (paths []string) {
	_ = filepath.WalkDir(w.dir, func(path string, entry os.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			paths = append(paths, path)
		}
		return err
	})
	return paths
}

func (w workspace) TestCommand(*tool.Env) string { return w.testCommand }

type probeArgs struct {
	Input string `json:"input,omitempty"`
}

// A probe is a tool that the test controls. It takes one argument, input, and notes each call.
type probe struct {
	tool.Tool
	mu     sync.Mutex
	inputs []string
}

func newProbe(name string, effect tool.Effect, run func(ctx context.Context, input string) (string, error)) *probe {
	p := &probe{}
	spec := tool.Spec{Name: name, Doc: "The " + name + " tool.", Effect: effect}
	p.Tool = tool.New(spec, func(ctx context.Context, _ *tool.Env, args probeArgs) (tool.Result, error) {
		p.mu.Lock()
		p.inputs = append(p.inputs, args.Input)
		p.mu.Unlock()
		output, err := run(ctx, args.Input)
		return tool.Result{Output: output}, err
	})
	return p
}

func (p *probe) call(input string) ms.Step { return ms.Call(p.Name, `{"input":"`+input+`"}`) }

// ran returns the inputs so far, in order.
func (p *probe) ran() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return strings.Join(p.inputs, " ")
}

type shellArgs struct {
	Command string `json:"command"`
}

func (a *shellArgs) Access(*tool.Env) (tool.Access, error) {
	return tool.Access{Command: a.Command}, nil
}

// fakeShell stands in for the shell tool. The journal sees what run changes in the project.
func fakeShell(run func(command string) (output string, ok bool)) tool.Tool {
	spec := tool.Spec{Name: "shell", Doc: "Run a command.", Group: tool.Core, Effect: tool.Command}
	return tool.New(spec, func(_ context.Context, _ *tool.Env, args shellArgs) (tool.Result, error) {
		output, ok := run(args.Command)
		return tool.Result{Output: output, Failed: !ok}, nil
	})
}

func readStep(path string) ms.Step { return ms.Call("file_read", `{"path":"`+path+`"}`) }

func writeStep(path, content string) ms.Step {
	return ms.Call("file_write", `{"path":"`+path+`","content":"`+content+`"}`)
}
