//go:build unix

package local

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/oa/oa/internal/doctor"
	"github.com/oa/oa/internal/ondisk"
	"github.com/oa/oa/models/catalog"
	"github.com/oa/oa/models/engine"
	"github.com/oa/oa/models/engine/gguf"
	"github.com/oa/oa/models/engine/gguf/gguftest"
)

const (
	lastResort = "smollm2:1.7b"
	smallest   = "qwen3.5:2b"
)

// offer puts the last source of a catalog entry on the mirror.
func (w *world) offer(name, data string) {
	entry, _ := catalog.Builtin().Lookup(name)
	source := entry.Sources[len(entry.Sources)-1]
	for _, file := range source.Files {
		content := []byte(`{"pre_tokenizer":{"type":"ByteLevel"}}`)
		if gguf.IsName(file) {
			content = gguftest.File("qwen35", data)
		} else if strings.HasSuffix(file, ".safetensors") {
			content = []byte("tensors")
		}
		w.files[source.Repo+"/"+file] = content
	}
}

func TestSetupFallsDownTheCatalog(t *testing.T) {
	w := newWorld(t)
	w.offer(smallest, "broken")
	w.offer(lastResort, "")
	m := w.setup("")
	if m.Name != lastResort || !m.Weak || !strings.Contains(m.Advice(), "`oa models pull qwen") {
		t.Errorf("got %+v, %q", m, m.Advice())
	}
	candidates := catalog.Builtin().Candidates(thisMachine())
	for _, passed := range candidates[:len(candidates)-1] {
		if !strings.Contains(w.out.String(), "Cannot get "+passed.Name) {
			t.Errorf("nothing is said of %s:\n%s", passed.Name, &w.out)
		}
	}
	weights := w.weights()
	if len(weights) != 1 {
		t.Fatalf("copies of weights: %q", weights)
	}
	if header, err := gguf.Read(weights[0]); err != nil || header.Text["tokenizer.ggml.pre"] != "gpt-2" {
		t.Errorf("the pre-tokenizer was not corrected: %v, %v", header.Text, err)
	}

	before := w.requests.Load()
	if again := w.setup(""); again.Name != m.Name || w.requests.Load() != before {
		t.Errorf("a second Setup gave %s and used the network", again.Name)
	}
	if finding := Check(w.Cache, w.Getenv)[2]; finding.Level != doctor.Warn || finding.Repair != m.Advice() {
		t.Errorf("Check: %+v", finding)
	}

	w.offer(smallest, "sound")
	w.setup(smallest)
	if best, err := Find(w.Cache, ""); err != nil || best.Name != smallest || best.Advice() != "" {
		t.Errorf("the best is %+v, %v", best, err)
	}
}

func TestANamedModelHasNoFallback(t *testing.T) {
	w := newWorld(t)
	w.engines("0.20.0", "")
	w.offer(lastResort, "")
	w.offer(smallest, "broken")
	w.offer("qwen3.8:27b", "sound")
	for name, want := range map[string]string{
		"qwen3.5:4b": "403", smallest: "unknown model architecture", "qwen3.8:27b": "needs Ollama 0.33.0", "qwen3.5:9": `did you mean "qwen3.5:9b"`,
		"./absent.gguf": "does not exist", t.TempDir(): "config.json", filepath.Join(w.env["PATH"], "ollama"): "not a GGUF",
	} {
		if _, err := Setup(t.Context(), w.Options, name); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Setup(%q) = %v, want %q", name, err, want)
		}
	}
	if list, err := List(w.Cache); err != nil || len(list) != 0 {
		t.Errorf("List = %v, %v", list, err)
	}
	if err := Remove(w.Cache, smallest); err != nil || len(w.weights()) != 0 {
		t.Errorf("Remove = %v, leaving %q", err, w.weights())
	}
}

func TestARefusalDownloadsNothing(t *testing.T) {
	w, no := newWorld(t), errors.New("pass --yes")
	w.offer(lastResort, "")
	var asked string
	w.Confirm = func(question string) error { asked = question; return no }
	for _, name := range []string{"", lastResort} {
		_, err := Setup(t.Context(), w.Options, name)
		if !errors.Is(err, no) || err.Error() != no.Error() || w.downloads.Load() != 0 || !strings.Contains(asked, " B)") {
			t.Errorf("Setup = %v after %q and %d downloads", err, asked, w.downloads.Load())
		}
	}
}

func TestTwoFirstStartsDownloadOnce(t *testing.T) {
	w := newWorld(t)
	w.offer(smallest, "sound")
	var starts sync.WaitGroup
	for range 2 {
		starts.Go(func() {
			if _, err := Setup(t.Context(), w.Options, smallest); err != nil {
				t.Error(err)
			}
		})
	}
	starts.Wait()
	if n := w.downloads.Load(); n != 1 {
		t.Errorf("%d downloads", n)
	}
}

func TestALostEngineCostsNoDownload(t *testing.T) {
	w := newWorld(t)
	w.offer(smallest, "sound")
	w.setup(smallest)
	w.must(os.Remove(filepath.Join(w.env["PATH"], "ollama")))
	if _, err := Find(w.Cache, smallest); !errors.Is(err, ErrNotInstalled) {
		t.Errorf("Find = %v", err)
	}
	if m := w.setup(""); m.Name != smallest || m.Engine != engine.LlamaCpp || w.downloads.Load() != 1 || len(w.weights()) != 1 {
		t.Errorf("got %+v after %d downloads, with %q", m, w.downloads.Load(), w.weights())
	}
}

func TestTheUsersOwnFile(t *testing.T) {
	w := newWorld(t)
	path := w.own("first")
	m := w.setup(path)
	if renderer, _ := os.ReadFile(filepath.Join(m.dir, storeDir, "renderer")); string(renderer) != "qwen3.5" || m.Parameters != 2.048e9 {
		t.Errorf("got %+v with the renderer %q", m, renderer)
	}
	if m.outdated(parse(path)) {
		t.Error("the import changed the user's file")
	}
	w.must(os.Rename(w.own("a newer version"), path))
	if newer := w.setup(path); newer.Size == m.Size || len(w.weights()) != 1 {
		t.Errorf("the change was missed: %+v, %q", newer, w.weights())
	}
	w.must(Remove(w.Cache, path))
	if _, err := Find(w.Cache, ""); !errors.Is(err, ErrNotInstalled) || !ondisk.Exists(path) || w.requests.Load() != 0 {
		t.Errorf("after Remove: %v; the user's file exists: %v", err, ondisk.Exists(path))
	}
}

func TestASplitModelRunsOnLlamaCpp(t *testing.T) {
	w := newWorld(t)
	for _, shard := range gguf.Shards("org/repo/m-00001-of-00002.gguf") {
		w.files[shard] = gguftest.File("llama", shard)
	}
	if m := w.setup("org/repo:m-00001-of-00002.gguf"); m.Engine != engine.LlamaCpp || m.Parameters != 4.096e9 || len(w.weights()) != 2 {
		t.Errorf("got %+v with %q", m, w.weights())
	}
}

func TestNames(t *testing.T) {
	for given, want := range map[string]string{
		"Qwen3.5:4B": "qwen3.5:4b", "HuggingFaceTB/SmolLM2-135M-Instruct": "smollm2:135m", "hf.co/org/repo:Q8_0": "org/repo:Q8_0",
		"https://huggingface.co/org/repo/blob/main/m.gguf": "org/repo:m.gguf", "sub/m.gguf": absolute("sub/m.gguf"),
	} {
		if got := parse(given).name; got != want || !Known(given) {
			t.Errorf("%q is taken for %q, want %q", given, got, want)
		}
	}
	if Known("llama3:8b") || Known("") {
		t.Error("a name from elsewhere is known")
	}
}
