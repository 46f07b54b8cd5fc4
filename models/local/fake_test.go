//go:build unix

package local

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/oa/oa/internal/proc"
	"github.com/oa/oa/models/engine/gguf/gguftest"
)

func TestMain(m *testing.M) {
	proc.Main()
	if len(os.Args) > 1 && os.Args[1] == "fake-engine" {
		fakeEngine(os.Args[2:])
	}
	os.Exit(m.Run())
}

// fakeEngine plays both engines. It keeps Ollama's store as Ollama does, and cannot load weights that say "broken".
func fakeEngine(args []string) {
	address, store, weights := os.Getenv("OLLAMA_HOST"), os.Getenv("OLLAMA_MODELS"), ""
	if at := slices.Index(args, "--port"); at >= 0 {
		address, weights = "127.0.0.1:"+args[at+1], args[slices.Index(args, "--model")+1]
	}
	projector := ""
	if at := slices.Index(args, "--mmproj"); at >= 0 {
		projector = args[at+1]
	}
	put := func(path string, data []byte) {
		_ = os.MkdirAll(filepath.Dir(filepath.Join(store, path)), 0o755)
		_ = os.WriteFile(filepath.Join(store, path), data, 0o644)
	}
	mux := http.NewServeMux()
	mux.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, args, os.Environ()) })
	mux.HandleFunc("/api/create", func(_ http.ResponseWriter, r *http.Request) {
		var request struct {
			Model, Quantize, Renderer string
			Files                     map[string]string
		}
		_ = json.NewDecoder(r.Body).Decode(&request)
		digest := "sha256:converted"
		for _, given := range request.Files {
			if request.Quantize == "" {
				digest = given
			}
		}
		if request.Quantize != "" {
			put("blobs/sha256-converted", gguftest.File("llama", request.Quantize))
		}
		weights = filepath.Join(store, "blobs", strings.ReplaceAll(digest, ":", "-"))
		_ = os.Chtimes(weights, time.Now(), time.Now())
		put("renderer", []byte(request.Renderer))
		put("manifests/host/library/"+strings.ReplaceAll(request.Model, ":", "/"),
			fmt.Appendf(nil, `{"layers":[{"mediaType":"application/vnd.ollama.image.model","digest":%q}]}`, digest))
	})
	mux.HandleFunc("/v1/chat/completions", func(w http.ResponseWriter, _ *http.Request) {
		if data, err := os.ReadFile(cmp.Or(projector, weights)); err != nil || strings.HasSuffix(string(data), "broken") {
			http.Error(w, `{"error":{"message":"unknown model architecture"}}`, http.StatusInternalServerError)
		}
	})
	fmt.Println(http.ListenAndServe(address, mux))
	os.Exit(1)
}

// A world is a machine with both engines, faked, and a mirror that cannot list.
type world struct {
	Options
	t         *testing.T
	env       map[string]string
	files     map[string][]byte
	out       lockedText
	requests  atomic.Int32
	downloads atomic.Int32
}

func newWorld(t *testing.T) *world {
	w := &world{t: t, files: map[string][]byte{}}
	mirror := httptest.NewServer(http.HandlerFunc(func(reply http.ResponseWriter, r *http.Request) {
		w.requests.Add(1)
		data, ok := w.files[strings.Replace(r.URL.Path[1:], "/resolve/main", "", 1)]
		if !ok {
			reply.WriteHeader(http.StatusForbidden)
			return
		}
		if r.Method == http.MethodGet {
			w.downloads.Add(1)
		}
		reply.Header().Set("ETag", fmt.Sprintf(`"%x"`, sha256.Sum256(data)))
		_, _ = reply.Write(data)
	}))
	t.Cleanup(mirror.Close)
	w.env = map[string]string{"PATH": t.TempDir(), "HF_ENDPOINT": mirror.URL, "HF_TOKEN": "hf_secret"}
	w.Options = Options{
		Cache: t.TempDir(), Getenv: func(name string) string { return w.env[name] }, ArchiveURL: mirror.URL,
		Confirm: func(string) error { return nil }, Out: &w.out,
	}
	w.engines("99.0.0", "")
	return w
}

// engines writes the fake programs, which run script before they serve.
func (w *world) engines(version, script string) {
	self, err := os.Executable()
	w.must(err)
	text := fmt.Sprintf("#!/bin/sh\ncase $1 in --version|--help) echo --jinja; echo 'client version is %s'; exit;; esac\n%s\nexec '%s' fake-engine \"$@\"\n", version, script, self)
	for _, name := range []string{"ollama", "llama-server"} {
		w.must(os.WriteFile(filepath.Join(w.env["PATH"], name), []byte(text), 0o755))
	}
}

func (w *world) setup(name string) Installed {
	w.t.Helper()
	m, err := Setup(w.t.Context(), w.Options, name)
	if err != nil {
		w.t.Fatalf("Setup(%q): %v\n%s", name, err, &w.out)
	}
	return m
}

// own writes a GGUF file of the user's.
func (w *world) own(data string) string {
	path := filepath.Join(w.t.TempDir(), "My Model.gguf")
	w.must(os.WriteFile(path, gguftest.File("qwen35", data), 0o644))
	return path
}

// weights lists the files in the cache that hold weights, of whatever kind.
func (w *world) weights() (paths []string) {
	_ = filepath.WalkDir(modelsDir(w.Cache), func(path string, _ fs.DirEntry, _ error) error {
		if data, _ := os.ReadFile(path); strings.HasPrefix(string(data), "GGUF") || string(data) == "tensors" {
			paths = append(paths, path)
		}
		return nil
	})
	return paths
}

func (w *world) must(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

type lockedText struct {
	sync.Mutex
	text strings.Builder
}

func (l *lockedText) Write(data []byte) (int, error) {
	l.Lock()
	defer l.Unlock()
	return l.text.Write(data)
}

func (l *lockedText) String() string { return l.text.String() }
