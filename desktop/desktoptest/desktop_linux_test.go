package desktoptest

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/oa/oa/internal/proc"
)

const ownerFlag = "-own-a-desktop"

func TestMain(m *testing.M) {
	proc.Main()
	if len(os.Args) > 1 && os.Args[1] == ownerFlag {
		d, err := Start(Options{})
		if err != nil {
			panic(err)
		}
		fmt.Println("home", d.Home)
		_ = syscall.Kill(os.Getpid(), syscall.SIGKILL)
	}
	m.Run()
}

// living lists the processes that have this HOME.
func living(home string) (found []string) {
	files, _ := filepath.Glob("/proc/[0-9]*/environ")
	for _, file := range files {
		if environ, _ := os.ReadFile(file); strings.Contains(string(environ), "HOME="+home+"\x00") {
			found = append(found, file)
		}
	}
	return found
}

func TestDesktopRunsAnAccessibleProgramAtItsScale(t *testing.T) {
	Check(t, MissingModules("gi"))
	d := New(t, Options{Scale: 2}, "xdotool")
	p := d.MustRun(t, Python, "-c", `import gi
gi.require_version("Gtk", "3.0")
from gi.repository import Gtk
window = Gtk.Window()
window.connect("focus-in-event", lambda *_: print("focused at scale", window.get_scale_factor()))
window.show()
Gtk.main()`)
	if scale := p.MustAwait(t, "focused at scale "); scale != "2" {
		t.Errorf("the scale is %s", scale)
	}
	if size := d.MustOutput(t, "xdotool", "getdisplaygeometry"); size != "2560 1600\n" {
		t.Errorf("the size is %s", size)
	}
	if strings.Contains(p.Errors(), "dbind") {
		t.Errorf("GTK found no accessibility bus: %s", p.Errors())
	}
	if len(living(d.Home)) == 0 {
		t.Fatal("no process is found while all run")
	}
	d.Close()
	if left := living(d.Home); left != nil {
		t.Errorf("left running: %v", left)
	}
}

func TestDesktopEndsWithItsKilledOwner(t *testing.T) {
	New(t, Options{}).Close()
	out, _ := exec.Command(os.Args[0], ownerFlag).CombinedOutput()
	home, started := strings.CutPrefix(strings.TrimSpace(string(out)), "home ")
	if !started {
		t.Fatalf("the owner said: %s", out)
	}
	defer os.RemoveAll(filepath.Dir(home))
	for deadline := time.Now().Add(patience); living(home) != nil; time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("left running: %v", living(home))
		}
	}
}
