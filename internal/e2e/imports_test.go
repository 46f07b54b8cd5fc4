package e2e

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const (
	repository = "../.."
	module     = "github.com/oa/oa/"
)

type listedPackage struct {
	ImportPath     string
	Standard       bool
	Deps, CgoFiles []string
}

// list returns the packages that pattern needs, with cgo on so that no file is left out.
func list(t *testing.T, pattern string) []listedPackage {
	t.Helper()
	cmd := exec.Command("go", "list", "-deps", "-json=ImportPath,Standard,Deps,CgoFiles", pattern)
	cmd.Dir, cmd.Env, cmd.Stderr = repository, append(os.Environ(), "CGO_ENABLED=1"), os.Stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatal(err)
	}
	var packages []listedPackage
	for in := json.NewDecoder(bytes.NewReader(out)); in.More(); {
		var p listedPackage
		if err := in.Decode(&p); err != nil {
			t.Fatal(err)
		}
		packages = append(packages, p)
	}
	return packages
}

func under(path string, folders ...string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool { return strings.HasPrefix(path+"/", folder+"/") })
}

// A layer may import its own part and the layers below it.
type layer int

const (
	leaf layer = iota
	capability
	wiring
)

func layerOf(path string) (layer, string) {
	switch {
	case under(path, "cmd", "internal/bench", "internal/cli", "internal/daemon", "internal/api", "internal/tui", "internal/web", "internal/e2e"):
		return wiring, ""
	case under(path, "internal", "assets", "models/chat", "models/hub", "models/engine/gguf", "agent/tool", "agent/exposure", "agent/toolbox/place",
		"agent/team/worktree", "scheduler/desk", "scheduler/alarm", "scheduler/when"):
		return leaf, ""
	}
	top, _, _ := strings.Cut(path, "/")
	return capability, top
}

func TestImportsPointOneWay(t *testing.T) {
	t.Parallel()
	checked := 0
	for _, p := range list(t, "./...") {
		from, ours := strings.CutPrefix(p.ImportPath, module)
		for _, dep := range p.Deps {
			to, alsoOurs := strings.CutPrefix(dep, module)
			if !ours || !alsoOurs {
				continue
			}
			checked++
			fromLayer, fromPart := layerOf(from)
			switch toLayer, toPart := layerOf(to); {
			case toLayer > fromLayer, toLayer == fromLayer && toPart != fromPart:
				t.Errorf("%s reaches %s; declare an interface, and connect the two in the daemon", from, to)
			case from == "agent" && under(to, "agent/toolbox"):
				t.Errorf("the loop reaches %s; the daemon gives it its tools", to)
			}
		}
	}
	if checked == 0 {
		t.Errorf("no package of %s imports another", module)
	}
}

func TestProgramHasNoCgoAndNoTestKit(t *testing.T) {
	t.Parallel()
	for _, p := range list(t, "./cmd/oa") {
		// Landlock reaches every thread through psx, which is pure Go when cgo is off.
		if len(p.CgoFiles) > 0 && !p.Standard && !strings.HasSuffix(p.ImportPath, "/libcap/psx") {
			t.Errorf("%s uses cgo, which belongs in a child process", p.ImportPath)
		}
		if under(p.ImportPath, module+"internal/testkit") {
			t.Errorf("oa links %s", p.ImportPath)
		}
	}
}
