//go:build unix

package senses

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/fstest"
	"time"

	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/doctor"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/ondisk"
	"github.com/oa/oa/internal/project"
)

// A machine has fake programs on its PATH, a hub of its own, and this test program as its oa-senses.
type machine struct {
	*testing.T
	*setup
	bin       string
	questions []string
	requests  atomic.Int32
	// lacks is a repository that the hub refuses, and spoils a file that it sends wrong.
	lacks, spoils string
}

func newMachine(t *testing.T, variables ...string) *machine {
	m := &machine{T: t, bin: t.TempDir()}
	server := httptest.NewServer(http.HandlerFunc(m.serveHub))
	t.Cleanup(server.Close)
	c := &feature.Caller{Home: config.Home{Dir: t.TempDir(), Cache: t.TempDir()}, Dir: t.TempDir()}
	c.Environ = append([]string{"PATH=" + m.bin, "HF_ENDPOINT=" + server.URL}, variables...)
	var err error
	c.Settings, err = config.NewLoader(config.NewSchema(append(settings(), project.SharedFolders)...), c.Home).Load(config.Input{Getenv: c.Getenv})
	m.must(err)
	link := fakeLink(t)
	m.setup = &setup{c, feature.Console{Out: io.Discard, Confirm: func(q string) error { m.questions = append(m.questions, q); return nil }}, link.client}
	from, _ := findOrigin()
	m.must(errors.Join(os.MkdirAll(filepath.Dir(from.program(c)), 0o755), os.Symlink(link.program, from.program(c))))
	m.script("ffmpeg", "")
	m.script("pip3", `for word; do dir=$last last=$word; done; /bin/mkdir -p "$dir/lib"; cd "$dir/lib"; : >libonnxruntime.so.1.24.2; : >silero_vad.onnx`)
	return m
}

func (m *machine) must(err error) {
	if m.Helper(); err != nil {
		m.Fatal(err)
	}
}

func (m *machine) script(name, text string) {
	m.must(os.WriteFile(filepath.Join(m.bin, name), []byte("#!/bin/sh\n"+text), 0o755))
}

func (m *machine) serveHub(w http.ResponseWriter, r *http.Request) {
	m.requests.Add(1)
	name := path.Base(r.URL.Path)
	has := []string{"model.safetensors", "config.json", "vocab.json", "added_tokens.json", "model.onnx",
		"inference.onnx", "inference.yml", "model_quantized.onnx", "vocab.txt"}
	if m.lacks != "" && strings.Contains(r.URL.Path, m.lacks) || !slices.Contains(has, name) {
		http.NotFound(w, r)
		return
	}
	content := "the content of " + name
	w.Header().Set("ETag", fmt.Sprintf(`"%x"`, sha256.Sum256([]byte(content))))
	if name == m.spoils {
		content = strings.ToUpper(content)
	}
	http.ServeContent(w, r, name, time.Time{}, strings.NewReader(content))
}

func (m *machine) ensure() (Link, error) {
	return m.client.Ensure(m.Context(), m.Caller, m.console, Transcribing)
}

func (m *machine) failures() (details string) {
	for _, f := range check(m.Context(), m.Caller) {
		if f.Level != doctor.OK {
			details += f.Detail + "; " + f.Repair + "\n"
		}
	}
	return details
}

func TestFirstUseAsksOnceForWhatItsJobNeeds(t *testing.T) {
	m := newMachine(t, "OA_VOICE_MODEL=someone/tuned")
	link, err := m.ensure()
	m.must(err)
	asked := m.requests.Load()
	_, err = m.ensure()
	m.must(err)
	if len(m.questions) != 1 || !strings.Contains(m.questions[0], "Whisper someone/tuned") || !strings.Contains(m.questions[0], " B)") ||
		strings.Contains(m.questions[0], "espeak") || strings.Contains(m.questions[0], "ffmpeg") {
		t.Errorf("asked %q", m.questions)
	}
	if m.requests.Load() != asked || !ondisk.IsFile(link.Parts.Whisper+"/vocab.json") || !ondisk.IsFile(link.Parts.Runtime) || link.Parts.Voice != "" {
		t.Errorf("%d more requests, and the parts %+v", m.requests.Load()-asked, link.Parts)
	}
	if failures := m.failures(); failures != "" {
		t.Errorf("speaking was never installed, and the doctor says:\n%s", failures)
	}
}

func TestNothingIsFetchedWithoutConsent(t *testing.T) {
	m := newMachine(t)
	m.console.Unanswered, m.console.Confirm = true, errors.New
	if _, err := m.ensure(); err == nil || !strings.Contains(err.Error(), "295 MB") || m.requests.Load() > 0 {
		t.Errorf("got %v after %d requests", err, m.requests.Load())
	}
}

func TestAWrongDownloadIsNeverUsed(t *testing.T) {
	for name, spoil := range map[string]func(*machine){
		"hub":     func(m *machine) { m.spoils = "model.safetensors" },
		"package": func(m *machine) { m.lacks = "silero" },
	} {
		m := newMachine(t)
		spoil(m)
		if _, err := m.ensure(); err == nil || !strings.Contains(err.Error(), "hash") {
			t.Errorf("%s: got %v", name, err)
		}
		if _, err := m.client.Link(m.Caller, Transcribing); err == nil {
			t.Errorf("%s: the set-up counts as done", name)
		}
	}
}

func TestTheDoctorFindsDamageAndTheSetUpMendsIt(t *testing.T) {
	m := newMachine(t)
	link, err := m.ensure()
	m.must(err)
	m.must(os.WriteFile(link.Parts.Whisper+"/config.json", []byte("THE CONTENT OF config.json"), 0o644))
	m.must(os.Remove(link.Parts.Runtime))
	failures := m.failures()
	for _, want := range []string{"config.json does not match", "ONNX Runtime is no longer at", "oa setup voice"} {
		if !strings.Contains(failures, want) {
			t.Errorf("%q is missing from:\n%s", want, failures)
		}
	}
	m.must(m.install(t.Context(), Transcribing))
	if failures := m.failures(); failures != "" {
		t.Errorf("after the set-up:\n%s", failures)
	}
}

func TestALaterPathCannotReplaceFFmpeg(t *testing.T) {
	m := newMachine(t)
	_, err := m.ensure()
	m.must(err)
	installed := m.bin
	m.bin = t.TempDir()
	m.script("ffmpeg", "")
	m.Environ = append(m.Environ, "PATH="+m.bin)
	if link, err := m.client.Link(m.Caller, Transcribing); err != nil || filepath.Dir(link.Parts.FFmpeg) != installed {
		t.Errorf("got %s, %v", link.Parts.FFmpeg, err)
	}
}

func TestAFolderOfOnesOwnIsNotDownloaded(t *testing.T) {
	m := newMachine(t, "OA_VOICE_MODEL=./tuned")
	if _, err := m.ensure(); !isUsage(err) || !strings.Contains(err.Error(), "tuned/config.json") {
		t.Errorf("a missing folder gives %v", err)
	}
	m.must(writeCached(m.Dir+"/tuned/config.json", nil))
	if link, err := m.ensure(); err != nil || link.Parts.Whisper != m.Dir+"/tuned" || strings.Contains(m.questions[0], "Whisper") {
		t.Errorf("got %s, %v after %q", link.Parts.Whisper, err, m.questions)
	}
}

func TestAnOldRuntimeIsTurnedDown(t *testing.T) {
	for name, usable := range map[string]bool{"libonnxruntime.so.1.21.0": false, "libonnxruntime.so.1.100.0": true, "libonnxruntime.1.24.1.dylib": true} {
		if err := onnxRuntime().Check(t.Context(), "/lib/"+name); usable != (err == nil) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestOnlyAChangeToTheProgramCallsForANewBuild(t *testing.T) {
	checkout := fstest.MapFS{"go.mod": {}, "cmd/oa-senses/main.go": {}, "senses/vad/vad.go": {}}
	before, _ := fingerprint(checkout)
	checkout["senses/vad/vad_test.go"], checkout["README.md"] = &fstest.MapFile{}, &fstest.MapFile{}
	same, _ := fingerprint(checkout)
	checkout["senses/vad/vad.go"].Data = []byte("package vad")
	if after, err := fingerprint(checkout); err != nil || same != before || after == before {
		t.Errorf("%s, %s, %s, %v", before, same, after, err)
	}
}

func TestAProgramThatATaskCouldHavePlantedNeverRuns(t *testing.T) {
	root, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	m := newMachine(t, "GOCACHE="+root+"/cache")
	m.Project.Root = root + "/project"
	m.must(writeCached(m.Home.ConfigFile(), []byte(`{"sharedFolders":["../shared"]}`)))
	m.Settings, err = config.NewLoader(config.NewSchema(append(settings(), project.SharedFolders)...), m.Home).Load(config.Input{Getenv: m.Getenv})
	m.must(err)
	installed, search := m.bin, m.bin
	m.script("ffmpeg", "helper; exit 0")
	for _, dir := range []string{"project/.venv/bin", "shared/bin", "cache/bin"} {
		m.bin = filepath.Join(root, dir)
		m.must(os.MkdirAll(m.bin, 0o755))
		for _, name := range []string{"ffmpeg", "pip3", "helper"} {
			m.script(name, "echo $0 >>"+root+"/ran")
		}
		search = m.bin + ":" + search
	}
	m.Environ = append(m.Environ, "PATH="+search)
	t.Setenv("PATH", search)
	link, err := m.ensure()
	ran, _ := os.ReadFile(root + "/ran")
	if err != nil || len(ran) > 0 || filepath.Dir(link.Parts.FFmpeg) != installed || !slices.Contains(link.environ, "PATH="+installed) {
		t.Errorf("got %s, %v; ran %q; oa-senses has %q", link.Parts.FFmpeg, err, ran, link.environ)
	}
}
