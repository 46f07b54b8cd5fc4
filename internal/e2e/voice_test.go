//go:build linux

package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/senses/sensestest"
)

// buildSenses puts oa-senses beside the program.
var buildSenses = sync.OnceValue(func() error {
	cmd := exec.Command("go", "build", "-buildvcs=false", "-ldflags=-w", "-o", filepath.Dir(program), "./cmd/oa-senses")
	cmd.Dir, cmd.Env = repository, append(os.Environ(), "CGO_ENABLED=1")
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("build oa-senses: %w: %s", err, out)
	}
	return nil
})

// newVoiceWorld is a world with the real runtime and models, or skips the test where those are not installed.
func newVoiceWorld(t *testing.T) *world {
	t.Helper()
	if !strings.Contains(t.Name(), "Voice") {
		t.Fatal(`.ci/voice finds this test only if its name has "Voice" in it`)
	}
	sensestest.Parts(t)
	w := newWorld(t)
	installed, err := config.FindHome(os.Getenv)
	w.must(err)
	w.must(buildSenses())
	w.must(os.CopyFS(w.cache+"/voice/found", os.DirFS(installed.Cache+"/voice/found")))
	w.must(os.Symlink(installed.Cache+"/voice/models", w.cache+"/voice/models"))
	return w
}

// steadyVoice returns the path of the default voice without its random variation, so that a text always sounds the same.
func (w *world) steadyVoice() string {
	path, installed := w.root+"/steady.onnx", sensestest.Parts(w.T).Voice
	if !w.exists(path) {
		w.must(os.Symlink(installed, path))
		w.write(path+".json", regexp.MustCompile(`("noise_\w+": *)[\d.]+`).ReplaceAllString(w.read(installed+".json"), "${1}0"))
	}
	return path
}
