package vision

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/oa/oa/agent/tool"
	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/picture"
	"github.com/oa/oa/internal/sight"
	"github.com/oa/oa/internal/testkit/modelserver"
	"github.com/oa/oa/models/chat"
	"github.com/oa/oa/models/provider"
)

// A world is a Service whose chat models and reader are the test's own.
type world struct {
	*testing.T
	*Service
	home    config.Home
	dir     string
	flags   map[string]string
	environ []string

	// own is the conversation's model, if that sees, and installed the one of oa's engine.
	own, installed *modelserver.Server
	discover       []string
	installErr     error
	installs, held int

	lines   []sight.Line
	readErr error
	// cloud stands where Moondream's would.
	cloud *fakeMoondream
}

func newWorld(t *testing.T) *world {
	w := &world{T: t, home: config.Home{Dir: t.TempDir(), Cache: t.TempDir()}, cloud: newMoondream(t, "")}
	var err error
	w.dir, err = filepath.EvalSymlinks(t.TempDir())
	w.must(err)
	w.flags = map[string]string{cloudURL.Name(): w.cloud.URL + "/v1"}
	w.Service = &Service{Models: w, Reader: func() sight.Reader { return w }, callerOf: func(context.Context) *feature.Caller { return w.caller() }}
	t.Cleanup(func() {
		if w.held != 0 {
			t.Errorf("%d leases were left open", w.held)
		}
	})
	return w
}

func (w *world) must(err error) {
	if w.Helper(); err != nil {
		w.Fatal(err)
	}
}

func (w *world) fails(err error, want string) {
	if w.Helper(); err == nil || !strings.Contains(err.Error(), want) {
		w.Errorf("got the error %v, want one with %q", err, want)
	}
}

func (w *world) caller() *feature.Caller {
	c := &feature.Caller{Home: w.home, Environ: w.environ}
	w.must(c.Locate(config.NewLoader(config.NewSchema(settings()...), w.home), w.dir, w.flags))
	return c
}

func (w *world) Find(_ context.Context, _ *feature.Caller, server, name string) (Seer, error) {
	found := w.own
	if name != "" {
		found = w.installed
	}
	if found == nil || server != "" {
		return Seer{}, sight.ErrNoModel
	}
	model := provider.New(provider.Endpoint{URL: found.URL}, provider.Options{Model: found.Model})
	return Seer{Name: found.Model, Title: found.Model, Open: func() Lease { w.held++; return lease{model, w} }}, nil
}

type lease struct {
	chat.Model
	w *world
}

func (l lease) Close() { l.w.held-- }

func (w *world) Installed(*feature.Caller) string {
	if w.installed == nil {
		return ""
	}
	return w.installed.Model
}

func (w *world) Install(context.Context, *feature.Caller, feature.Console) (string, error) {
	w.installs++
	return "new-model", w.installErr
}

func (w *world) Discoverable(*feature.Caller) []string { return w.discover }

func (w *world) Read(context.Context, *feature.Caller, image.Image) ([]sight.Line, error) {
	return w.lines, w.readErr
}

func (w *world) Embed(context.Context, *feature.Caller, []string) ([][]float32, error) {
	return nil, errors.New("not installed")
}

// model makes the conversation's model one of a name that says each reply in turn.
func (w *world) model(name string, replies ...string) {
	var steps []modelserver.Step
	for _, reply := range replies {
		steps = append(steps, modelserver.Say(reply))
	}
	w.own = modelserver.Run(w, modelserver.Config{API: modelserver.OpenAI, Model: name, Script: modelserver.Steps(steps...)})
}

func (w *world) save(img image.Image) {
	data, err := picture.PNG(img)
	w.must(err)
	w.must(os.WriteFile(filepath.Join(w.dir, "a.png"), data, 0o644))
}

func (w *world) call(name, args string, sees bool) (tool.Result, error) {
	for _, t := range w.tools() {
		if t.Name == name {
			call, err := t.Prepare(&tool.Env{Project: w.dir, Dir: w.dir, Sees: sees}, args)
			w.must(err)
			if want := filepath.Join(w.dir, "a.png"); len(call.Access.Reads) != 1 || call.Access.Reads[0] != want {
				w.Errorf("the gate is shown %q", call.Access.Reads)
			}
			return call.Run(w.Context())
		}
	}
	panic(name)
}

// screen returns a white picture with a red square round each point.
func screen(bounds image.Rectangle, targets ...image.Point) *image.RGBA {
	img := image.NewRGBA(bounds)
	draw.Draw(img, bounds, image.White, image.Point{}, draw.Src)
	for _, at := range targets {
		draw.Draw(img, image.Rectangle{at, at}.Inset(-12), image.NewUniform(color.RGBA{R: 255, A: 255}), image.Point{}, draw.Src)
	}
	return img
}

// redIn looks at a picture as it was sent. It returns its size and the box round all that is red.
func redIn(t *testing.T, dataURL string) (size image.Point, red image.Rectangle) {
	_, encoded, _ := strings.Cut(dataURL, ";base64,")
	data, _ := base64.StdEncoding.DecodeString(encoded)
	decoded, _, err := image.Decode(bytes.NewReader(data))
	if err != nil {
		t.Errorf("the picture that was sent: %v", err)
		return size, red
	}
	img := picture.RGBA(decoded)
	size = img.Bounds().Size()
	for i := 0; i < len(img.Pix); i += 4 {
		if x, y := i/4%size.X, i/4/size.X; img.Pix[i+1] < 128 {
			red = red.Union(image.Rect(x, y, x+1, y+1))
		}
	}
	return size, red
}

type moondreamCall struct {
	moondreamRequest
	route, key string
}

// A fakeMoondream answers as Moondream does about the red in a picture, once its faults are used up.
type fakeMoondream struct {
	*httptest.Server
	mu     sync.Mutex
	calls  []moondreamCall
	faults []http.HandlerFunc
}

const stationHealth = `{"status":"ok","server":"moondream-station"}`

func newMoondream(t *testing.T, health string, faults ...http.HandlerFunc) *fakeMoondream {
	m := &fakeMoondream{faults: faults}
	routes := http.NewServeMux()
	if health != "" {
		routes.HandleFunc("GET /health", answering(http.StatusOK, health))
	}
	routes.HandleFunc("POST /v1/{route}", func(w http.ResponseWriter, r *http.Request) {
		call := moondreamCall{route: r.PathValue("route"), key: r.Header.Get("X-Moondream-Auth")}
		if err := json.NewDecoder(r.Body).Decode(&call.moondreamRequest); err != nil || !strings.HasPrefix(call.Image, "data:image/jpeg;base64,") {
			t.Errorf("a bad request: %v, %.40s", err, call.Image)
		}
		m.mu.Lock()
		m.calls = append(m.calls, call)
		n := len(m.calls)
		m.mu.Unlock()
		if n <= len(m.faults) {
			m.faults[n-1](w, r)
			return
		}
		size, red := redIn(t, call.Image)
		left, top := float64(red.Min.X)/float64(size.X), float64(red.Min.Y)/float64(size.Y)
		right, bottom := float64(red.Max.X)/float64(size.X), float64(red.Max.Y)/float64(size.Y)
		answer := map[bool]string{false: "Yes.", true: "No."}[red.Empty()]
		switch call.route {
		case "caption":
			fmt.Fprintf(w, `{"caption":" A red square."}`)
		case "query":
			fmt.Fprintf(w, `{"answer":%q}`, answer)
		case "detect":
			fmt.Fprintf(w, `{"objects":[{"x_min":%f,"y_min":%f,"x_max":%f,"y_max":%f}]}`, left, top, right, bottom)
		case "point":
			fmt.Fprintf(w, `{"points":[{"x":%f,"y":%f}]}`, (left+right)/2, (top+bottom)/2)
		}
	})
	m.Server = httptest.NewServer(routes)
	t.Cleanup(m.Close)
	return m
}

func (m *fakeMoondream) seen() []moondreamCall {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.calls
}

func answering(status int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		_, _ = w.Write([]byte(body))
	}
}
