//go:build unix

package local

import (
	"errors"
	"io"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/oa/oa/internal/proc"
	"github.com/oa/oa/models/catalog"
	"github.com/oa/oa/models/engine"
	"github.com/oa/oa/models/engine/gguf/gguftest"
)

func (w *world) offerProjector(name, data string) {
	entry, _ := catalog.Builtin().Lookup(name)
	w.files[entry.Sources[0].Repo+"/"+entry.Sources[0].Projector] = gguftest.File("clip", data)
}

// commandLine starts the engine for m as the daemon would, and returns what it was started with.
func (w *world) commandLine(m Installed) string {
	children, err := proc.Open("")
	w.must(err)
	defer children.Close()
	server := NewServer(ServerOptions{Cache: w.Cache, Children: children, Getenv: w.Getenv})
	defer server.Close()
	running, release, err := server.Acquire(w.t.Context(), m, 0)
	w.must(err)
	defer release()
	req, err := http.NewRequestWithContext(w.t.Context(), http.MethodGet, running.URL, nil)
	w.must(err)
	resp, err := http.DefaultClient.Do(req)
	w.must(err)
	defer resp.Body.Close()
	line, err := io.ReadAll(resp.Body)
	w.must(err)
	return string(line)
}

func TestASeerIsAModelWithItsProjector(t *testing.T) {
	if len(catalog.Builtin().Seers(thisMachine())) == 0 {
		t.Skip("no vision model fits this machine's memory")
	}
	w := newWorld(t)
	w.offer(smallest, "sound")
	if _, err := SetupSeer(t.Context(), w.Options); err == nil || !strings.Contains(err.Error(), "403") || w.downloads.Load() > 0 {
		t.Errorf("with no projector to be had: %v, after %d downloads", err, w.downloads.Load())
	}
	w.offerProjector(smallest, "sound")
	m, err := SetupSeer(t.Context(), w.Options)
	w.must(err)
	if line := w.commandLine(m); m.Name != smallest || !m.Sees || !strings.Contains(line, "--mmproj "+m.dir+"/files/mmproj-F16.gguf") {
		t.Errorf("%+v runs as %s", m, line)
	}
	before := w.requests.Load()
	if _, err := SetupSeer(t.Context(), w.Options); err != nil || w.requests.Load() != before {
		t.Errorf("a second set-up used the network: %v", err)
	}
}

func TestAnInstalledModelGainsOnlyItsProjector(t *testing.T) {
	w := newWorld(t)
	w.offer(smallest, "sound")
	w.offerProjector(smallest, "broken")
	if m := w.setup(smallest); m.Sees || m.Engine != engine.Ollama || w.downloads.Load() != 1 {
		t.Fatalf("at first: %+v, after %d downloads", m, w.downloads.Load())
	}
	declining, onOllama, declined := w.Options, w.Options, errors.New("declined")
	declining.Confirm, onOllama.Engine = func(string) error { return declined }, "ollama"
	for i, options := range []Options{declining, onOllama, w.Options} {
		want := []string{"declined", "needs llama.cpp", "no model could be installed"}[i]
		if _, err := SetupSeer(t.Context(), options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
		if m, err := Find(w.Cache, smallest); err != nil || m.Sees || m.Engine != engine.Ollama {
			t.Fatalf("after %q the model is %+v, %v", want, m, err)
		}
	}

	if _, ok := FindSeer(w.Cache, ""); ok {
		t.Error("a projector that does not load counts as installed")
	}

	w.offerProjector(smallest, "a sound one")
	before := w.downloads.Load()
	seer, err := SetupSeer(t.Context(), w.Options)
	if err != nil || !seer.Sees || seer.Engine != engine.LlamaCpp || w.downloads.Load() != before+1 || len(w.weights()) != 2 {
		t.Errorf("got %+v, %v, with %q", seer, err, w.weights())
	}
	if m := w.setup(smallest); m.Sees || m.Engine != engine.Ollama {
		t.Errorf("conversations now have %+v", m)
	}

	w.Engine = "llamacpp"
	m := w.setup(smallest)
	if !m.Sees || len(w.weights()) != 2 {
		t.Errorf("on llama.cpp: %+v, with %q", m, w.weights())
	}
	w.must(os.Remove(m.record.projector(m.dir)))
	if m, err := Find(w.Cache, smallest); err != nil || m.Sees {
		t.Errorf("with its projector gone: %+v, %v", m, err)
	}
}
