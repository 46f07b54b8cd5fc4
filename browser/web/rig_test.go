package web

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/oa/oa/agent/tool"
	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/netenv/nettest"
)

// A rig is the service on a network in memory, with a clock of its own. site.test and other.test are public, and nas.test is not.
type rig struct {
	*testing.T
	*http.ServeMux
	world  *nettest.World
	env    tool.Env
	caller feature.Caller
	tools  []tool.Tool
	// rendered is what Chrome makes of any page. Without it there is no Chrome.
	rendered string
	// routes is what it makes of a page with one of these fragments.
	routes    map[string]string
	chromeEnv *tool.Env

	mu       sync.Mutex
	requests []string
	times    []time.Time
}

func withRig(t *testing.T, test func(*rig)) {
	synctest.Test(t, func(t *testing.T) {
		r := &rig{T: t, ServeMux: http.NewServeMux(), env: tool.Env{Session: "s", Limit: 6000}}
		r.world = nettest.New(t, http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
			r.mu.Lock()
			r.requests, r.times = append(r.requests, request.Host+request.RequestURI), append(r.times, time.Now())
			r.mu.Unlock()
			r.ServeHTTP(w, request)
		}))
		r.world.Name("site.test", "203.0.113.1")
		r.world.Name("other.test", "203.0.113.2")
		r.world.Name("nas.test", "10.0.0.2")
		r.caller.Home.Dir = t.TempDir()
		r.setenv("OA_SEARCH_URL=http://site.test/html/")
		parts, err := (&Service{Chrome: r, Documents: r, Network: r.world.Network()}).start(feature.Host{
			CallerOf: func(context.Context) *feature.Caller { return &r.caller },
		})
		r.must(err)
		defer parts.Close()
		r.tools = parts.Tools
		test(r)
	})
}

func (r *rig) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *rig) setenv(entries ...string) {
	r.caller.Environ = append(r.caller.Environ, entries...)
	r.loadSettings(config.ProjectFile{})
}

func (r *rig) loadSettings(project config.ProjectFile) {
	var err error
	schema := config.NewSchema(new(Service).Feature().Settings...)
	r.caller.Settings, err = config.NewLoader(schema, r.caller.Home).Load(config.Input{Getenv: r.caller.Getenv, Project: project})
	r.must(err)
}

func (r *rig) Render(_ context.Context, _ *feature.Caller, env *tool.Env, address string) (string, string, error) {
	if r.chromeEnv = env; r.rendered == "" {
		return "", "", &feature.NeedsSetup{Feature: "browser", Cause: errors.New("there is no Chrome")}
	}
	_, fragment, _ := strings.Cut(address, "#")
	return cmp.Or(r.routes[fragment], r.rendered), address, nil
}

func (r *rig) Text(_ context.Context, _ *feature.Caller, name string, data []byte) (string, error) {
	return fmt.Sprintf("document %s of %d bytes", name, len(data)), nil
}

// serve answers with a status and a body, and with headers given as pairs of names and values.
func (r *rig) serve(pattern string, status int, body string, header ...string) {
	r.HandleFunc(pattern, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/html")
		for pair := range slices.Chunk(header, 2) {
			w.Header().Set(pair[0], pair[1])
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	})
}

// call runs a tool as the loop does, and checks what holds for every result.
func (r *rig) call(name, args string, values ...any) tool.Result {
	r.Helper()
	chosen := r.tools[slices.IndexFunc(r.tools, func(t tool.Tool) bool { return t.Name == name })]
	var result tool.Result
	call, err := chosen.Prepare(&r.env, fmt.Sprintf(args, values...))
	if err == nil {
		result, err = call.Run(r.Context())
	}
	if err != nil {
		result.Failed, result.Output = true, err.Error()
	}
	if len(result.Output) > r.env.Limit {
		r.Errorf("%d bytes are over the limit of %d: %.300s", len(result.Output), r.env.Limit, result.Output)
	}
	if _, err := json.Marshal(result.Data); err != nil || !result.Failed && name != "web_search" && result.Untrusted == "" {
		r.Errorf("the result is not marked, or has no data: %v", err)
	}
	return result
}

func (r *rig) fetch(address string) tool.Result {
	r.Helper()
	return r.call("web_fetch", `{"url":%q}`, address)
}

// gives checks that a call succeeded and says each part, or for one that begins with "!", does not.
func (r *rig) gives(result tool.Result, parts ...string) { r.Helper(); r.check(result, false, parts) }
func (r *rig) fails(result tool.Result, parts ...string) { r.Helper(); r.check(result, true, parts) }

func (r *rig) check(result tool.Result, failed bool, parts []string) {
	r.Helper()
	for _, part := range parts {
		if text, absent := strings.CutPrefix(part, "!"); strings.Contains(result.Output, text) == absent || result.Failed != failed {
			r.Errorf("want %q and failed = %t, got %t:\n%.1500s", part, failed, result.Failed, result.Output)
		}
	}
}

// asked returns the requests since it was last called.
func (r *rig) asked() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	all := strings.ReplaceAll(strings.Join(r.requests, " "), "site.test", "")
	r.requests = nil
	return all
}

func (r *rig) wasAsked(want string) {
	r.Helper()
	if got := r.asked(); got != want {
		r.Errorf("the requests were\n%s\nwant\n%s", got, want)
	}
}

func repeat(count int, format string) string {
	var all strings.Builder
	for i := range count {
		fmt.Fprintf(&all, format, i)
	}
	return all.String()
}
