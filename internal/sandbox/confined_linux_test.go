package sandbox

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

func TestAStoreThatACommandMadeOpensNothing(t *testing.T) {
	t.Parallel()
	base, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	setUp := exec.Command("sh", "-ec", `mkdir -p mine oa/p/trees/one oa/p/cache/store; cd oa/p; ln -s ../../../mine cache/cache
		echo "gitdir: $PWD/cache/store" >trees/one/.git; echo "worktree = $PWD/trees/one" >cache/store/config`)
	setUp.Dir = base
	if out, err := setUp.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	l := new(Sandbox).layOut(Policy{Write: []string{base + "/oa/p/trees/one"}, Hidden: []string{base + "/oa"}, Confined: true}, os.Environ())
	if l.governing(base+"/mine").Access == writable {
		t.Errorf("a folder outside the worktree can be written: %v", l.Rules)
	}
}
