package hub

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
)

func digest(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }

// mirror serves org/repo as the hub does, through a redirect to storage with tags of its own. It lists one file a page.
func mirror(t *testing.T, files map[string]string, listed ...string) (env map[string]string, downloads *atomic.Int32) {
	downloads = new(atomic.Int32)
	mux := http.NewServeMux()
	mux.HandleFunc("/org/repo/resolve/main/{name...}", func(w http.ResponseWriter, r *http.Request) {
		text, ok := files[r.PathValue("name")]
		if !ok {
			http.NotFound(w, r)
			return
		}
		w.Header().Set("X-Linked-Etag", `"`+digest(text)+`"`)
		w.Header().Set("X-Linked-Size", fmt.Sprint(len(text)))
		http.Redirect(w, r, "/storage/"+r.PathValue("name"), http.StatusFound)
	})
	mux.HandleFunc("/storage/{name...}", func(w http.ResponseWriter, r *http.Request) {
		downloads.Add(1)
		w.Header().Set("ETag", digest("not the file's hash"))
		fmt.Fprint(w, files[r.PathValue("name")])
	})
	mux.HandleFunc("/org/gated/", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("X-Error-Code", "GatedRepo")
		w.WriteHeader(http.StatusUnauthorized)
	})
	if listed != nil {
		mux.HandleFunc("/api/models/org/repo/tree/main", func(w http.ResponseWriter, r *http.Request) {
			cursor := r.FormValue("cursor")
			if len(cursor)+1 < len(listed) {
				w.Header().Set("Link", fmt.Sprintf(`<http://%s%s?cursor=%sx>; rel="next"`, r.Host, r.URL.Path, cursor))
			}
			fmt.Fprintf(w, `[{"type":"file","path":%q}]`, listed[len(cursor)])
		})
	}
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	return map[string]string{"HF_ENDPOINT": server.URL + "/"}, downloads
}

func client(env map[string]string) *Client { return New(func(name string) string { return env[name] }) }

func names(files []File) string {
	var list []string
	for _, f := range files {
		list = append(list, f.Name)
	}
	return strings.Join(list, " ")
}

func TestSelectChoosesAGGUF(t *testing.T) {
	listed := []string{"mmproj-F16.gguf", "m-BF16.gguf", "m-F16.gguf", "m.Q4_K_M.gguf", "Q8/m-Q8_0-00001-of-00002.gguf", "Q8/m-Q8_0-00002-of-00002.gguf"}
	files := map[string]string{}
	for _, name := range listed {
		files[name] = name
	}
	env, _ := mirror(t, files, listed...)
	for choice, want := range map[string]string{"": listed[3], "f16": listed[2], listed[1]: listed[1], "Q8_0": listed[4] + " " + listed[5]} {
		if got, err := client(env).Select(t.Context(), "org/repo", choice); err != nil || names(got) != want {
			t.Errorf("choice %q gives %q, %v", choice, names(got), err)
		}
	}
	if _, err := client(env).Select(t.Context(), "org/repo", "Q2_K"); err == nil || !strings.Contains(err.Error(), listed[3]) {
		t.Errorf("the error does not list the choices: %v", err)
	}
}

func TestShardedSafetensorsFromAMirrorThatCannotList(t *testing.T) {
	content := map[string]string{
		"config.json": "{}", "tokenizer.json": "{ }", "a.safetensors": "first", "b.safetensors": "second",
		"model.safetensors.index.json": `{"weight_map":{"x":"b.safetensors","y":"a.safetensors","z":"a.safetensors"}}`,
	}
	env, _ := mirror(t, content)
	c, dir := client(env), t.TempDir()
	files, err := c.Select(t.Context(), "org/repo", "")
	if err != nil || !strings.HasPrefix(names(files), "a.safetensors b.safetensors config.json") {
		t.Fatalf("Select = %q, %v", names(files), err)
	}
	if err := c.Fetch(t.Context(), files, dir, nil); err != nil || c.Remaining(files, dir) != 0 {
		t.Fatal(err)
	}
	for name, want := range content {
		if got, _ := os.ReadFile(filepath.Join(dir, name)); string(got) != want {
			t.Errorf("%s = %q", name, got)
		}
	}
}

func TestTheUsersCacheIsReusedAndLeftAlone(t *testing.T) {
	for _, c := range []struct {
		held, offline string
		downloads     int32
	}{{"weights", "", 0}, {"weights", "1", 0}, {"damaged", "", 1}} {
		env, downloads := mirror(t, map[string]string{"m.gguf": "weights"})
		env["HF_HOME"], env["HF_HUB_OFFLINE"] = t.TempDir(), c.offline
		repo := filepath.Join(env["HF_HOME"], "hub", "models--org--repo")
		held := filepath.Join(repo, "snapshots", "abc", "m.gguf")
		for path, text := range map[string]string{held: c.held, filepath.Join(repo, "refs", "main"): "abc"} {
			if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o644)); err != nil {
				t.Fatal(err)
			}
		}
		dir := t.TempDir()
		files, err := client(env).Select(t.Context(), "org/repo", "")
		if err := errors.Join(err, client(env).Fetch(t.Context(), files, dir, nil)); err != nil {
			t.Fatal(err)
		}
		got, _ := os.ReadFile(files[0].Path(dir))
		after, _ := os.ReadFile(held)
		if string(got) != "weights" || string(after) != c.held || downloads.Load() != c.downloads {
			t.Errorf("%+v: got %q after %d downloads; the user's copy is %q", c, got, downloads.Load(), after)
		}
	}
}

func TestRefusalsNameTheRepair(t *testing.T) {
	env, _ := mirror(t, map[string]string{"m.gguf": "weights"})
	if _, err := client(env).Stat(t.Context(), "org/gated", "m.gguf"); !errors.Is(err, ErrUnavailable) || !strings.Contains(err.Error(), "HF_TOKEN") {
		t.Errorf("gated: %v", err)
	}
	if _, err := client(env).Stat(t.Context(), "org/repo", "../m.gguf"); err == nil {
		t.Error("a name outside the repository was accepted")
	}
	env["HF_HUB_OFFLINE"] = "1"
	if _, err := client(env).Stat(t.Context(), "org/repo", "m.gguf"); !errors.Is(err, ErrUnavailable) || !strings.Contains(err.Error(), "HF_HUB_OFFLINE") {
		t.Errorf("offline: %v", err)
	}
}
