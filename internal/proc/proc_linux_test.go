package proc

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

// launcher leaves a plain child, one in a new session, and a double fork with
// an empty environment, and prints their ids.
const launcher = `sleep 600 & a=$!; setsid sleep 600 & b=$!
c=$(env -i setsid sh -c 'sleep 600 >/dev/null & echo $!'); echo $$ $a $b $c`

func TestMain(m *testing.M) {
	Main()
	if script := os.Getenv("PROC_TEST_OWNER"); script != "" {
		own(script)
	}
	os.Exit(m.Run())
}

// own plays the daemon: it waits for a line, starts script and stays.
func own(script string) {
	m, err := Open(os.Getenv("PROC_TEST_LEDGER"))
	_, _ = fmt.Scanln()
	cmd := exec.Command("sh", "-c", script)
	cmd.Stdout = os.Stdout
	switch {
	case err != nil:
	case os.Getenv("PROC_TEST_DETACH") != "":
		err = Detach(cmd)
	default:
		_, err = m.Start(cmd)
	}
	if err != nil {
		fmt.Println(err)
	}
	time.Sleep(time.Minute)
	os.Exit(1)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func open(t *testing.T, dir string) *Manager {
	m := must(Open(dir))
	t.Cleanup(m.Close)
	return m
}

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(20 * time.Second); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("never happened: %s", what)
		}
	}
}

// living finds the processes whose ids line lists, and ends them after the test.
func living(t *testing.T, line string) []process {
	t.Helper()
	var found []process
	for word := range strings.FieldsSeq(line) {
		var pid int
		_, _ = fmt.Sscan(word, &pid)
		p, ok := lookup(pid)
		if !ok {
			t.Fatalf("%q of %q is no living process", word, line)
		}
		found = append(found, p)
	}
	t.Cleanup(func() { signalAll(found, syscall.SIGKILL) })
	return found
}

func allGone(family []process) bool {
	for _, p := range family {
		if alive(p.pid, p.started) {
			return false
		}
	}
	return true
}

// startOwner runs program as a daemon with one child. between runs before that child starts.
func startOwner(t *testing.T, program, script string, between func(), env ...string) (*exec.Cmd, []process) {
	t.Helper()
	owner := exec.Command(program)
	owner.Env = append(append(os.Environ(), "PROC_TEST_OWNER="+script), env...)
	in, out := must(owner.StdinPipe()), must(owner.StdoutPipe())
	if err := owner.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = owner.Process.Kill(); _ = owner.Wait() })
	between()
	_ = in.Close()
	return owner, living(t, must(bufio.NewReader(out).ReadString('\n')))
}

func startScript(t *testing.T, m *Manager, cmd *exec.Cmd) (*Child, []process) {
	t.Helper()
	out := &Tail{}
	cmd.Stdout = out
	child := must(m.Start(cmd))
	eventually(t, "output", func() bool { return out.String() != "" })
	return child, living(t, out.String())
}

func TestF27DescendantsDieWithKilledOwner(t *testing.T) {
	owner, family := startOwner(t, must(os.Executable()), launcher+"; wait", func() {})
	_ = owner.Process.Kill()
	eventually(t, "the family's end", func() bool { return allGone(family) })
}

func TestF27NextOpenEndsSurvivors(t *testing.T) {
	dir := t.TempDir()
	owner, family := startOwner(t, must(os.Executable()), `setsid sleep 600 & echo $PPID $!; wait`, func() {}, "PROC_TEST_LEDGER="+dir)
	eventually(t, "a ledger entry", func() bool {
		files := must(filepath.Glob(dir + "/*"))
		return len(files) == 1 && must(os.Stat(files[0])).Size() > 0
	})
	open(t, dir)
	if allGone(family[1:]) {
		t.Fatal("Open ended the child of a living owner")
	}

	// Neither owner nor keeper gets to see the other die.
	_ = owner.Process.Signal(syscall.SIGSTOP)
	_, _ = syscall.Wait4(owner.Process.Pid, nil, syscall.WUNTRACED, nil)
	family[0].signal(syscall.SIGKILL)
	eventually(t, "the keeper's end", func() bool { return allGone(family[:1]) })
	_ = owner.Process.Kill()
	_ = owner.Wait()
	if allGone(family[1:]) {
		t.Fatal("nothing survived, so the ledger is not tested")
	}
	open(t, dir)
	if !allGone(family) || len(must(os.ReadDir(dir))) != 0 {
		t.Error("Open left a survivor or its entry")
	}
}

func TestF27ReusedIDIsNeverSignalled(t *testing.T) {
	dir := t.TempDir()
	_, found := startScript(t, open(t, ""), exec.Command("sh", "-c", "echo $$; exec sleep 600"))
	p := found[0]
	for name, e := range map[string]entry{
		"earlier": {Boot: bootID(), Program: identity{p.pid, p.started - 1}, Mark: "x"},
		"reboot":  {Boot: "another", Program: identity{p.pid, p.started}, Mark: "x"},
	} {
		must(0, os.WriteFile(filepath.Join(dir, name+entrySuffix), must(json.Marshal(e)), 0o600))
	}
	must(0, os.WriteFile(filepath.Join(dir, "torn"+entrySuffix), []byte(`{"bo`), 0o600))
	open(t, dir)
	if allGone(found) || len(must(os.ReadDir(dir))) != 0 {
		t.Error("Open killed a stranger or kept a stale entry")
	}
}

func TestF27NothingBuildsUp(t *testing.T) {
	dir := t.TempDir()
	m := open(t, dir)
	run := func() {
		must(0, must(m.Start(exec.Command("true"))).Wait())
		must(0, must(m.StartContained(exec.Command("true"), nil)).Wait())
		_, _ = m.Start(exec.Command(dir + "/missing"))
	}
	run()
	before := len(must(os.ReadDir("/proc/self/fd")))
	for range 10 {
		run()
	}
	if after := len(must(os.ReadDir("/proc/self/fd"))); after > before {
		t.Errorf("descriptors grew from %d to %d", before, after)
	}
	if pid, _ := syscall.Wait4(-1, nil, syscall.WNOHANG, nil); pid > 0 || len(must(os.ReadDir(dir))) != 0 {
		t.Error("a zombie or a ledger entry is left")
	}
}

func TestStartWorksAfterTheBinaryIsReplaced(t *testing.T) {
	program := filepath.Join(t.TempDir(), "oa")
	must(0, os.WriteFile(program, must(os.ReadFile(must(os.Executable()))), 0o700))
	_, family := startOwner(t, program, "echo $$; exec sleep 600", func() {
		must(0, os.Remove(program))
		must(0, os.WriteFile(program, []byte("#!/bin/sh\nexit 1\n"), 0o700))
	})
	if len(family) != 1 {
		t.Errorf("started %v", family)
	}
}

func TestDetachOutlivesItsStarter(t *testing.T) {
	owner, family := startOwner(t, must(os.Executable()), "echo $$; exec sleep 600", func() {}, "PROC_TEST_DETACH=1")
	_ = owner.Process.Kill()
	_ = owner.Wait()
	if allGone(family) || family[0].group != family[0].pid {
		t.Errorf("detached process is gone or shares a group: %+v", family)
	}
}

func TestEveryEndTakesTheDescendants(t *testing.T) {
	ends := map[string]func(*Manager, *Child, context.CancelFunc, *os.File){
		"exit":   func(_ *Manager, _ *Child, _ context.CancelFunc, in *os.File) { _ = in.Close() },
		"stop":   func(_ *Manager, c *Child, _ context.CancelFunc, _ *os.File) { c.Stop(50 * time.Millisecond) },
		"cancel": func(_ *Manager, _ *Child, cancel context.CancelFunc, _ *os.File) { cancel() },
		"close":  func(m *Manager, _ *Child, _ context.CancelFunc, _ *os.File) { m.Close() },
	}
	for name, end := range ends {
		t.Run(name, func(t *testing.T) {
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			r, w, _ := os.Pipe()
			defer r.Close()
			defer w.Close()
			deaf := "trap '' TERM; "
			if name == "close" {
				deaf = ""
			}
			cmd := exec.CommandContext(ctx, "sh", "-c", deaf+launcher+"; read x")
			cmd.Stdin = r
			m := open(t, "")
			child, family := startScript(t, m, cmd)
			end(m, child, cancel, w)
			if child.Wait() == nil || !allGone(family) || name == "exit" && !child.LeftStragglers() {
				t.Errorf("error %v, all gone %v, stragglers %v", child.Wait(), allGone(family), child.LeftStragglers())
			}
		})
	}
}

func TestStopLetsAServerBehindALauncherFinish(t *testing.T) {
	saved := filepath.Join(t.TempDir(), "saved")
	server := `trap 'sleep 0.6; touch "$0"; exit' TERM; echo $$; while :; do sleep 0.05; done`
	child, _ := startScript(t, open(t, ""), exec.Command("sh", "-c", `sh -c "$0" "$1"; :`, server, saved))
	child.Stop(20 * time.Second)
	if _, err := os.Stat(saved); err != nil {
		t.Error(err)
	}
}

func TestFailuresAreReportedAsTheyHappened(t *testing.T) {
	m := open(t, "")
	for script, want := range map[string]string{"exit 3": "exit status 3", "kill -ILL $$": "signal: illegal instruction"} {
		if err := must(m.Start(exec.Command("sh", "-c", "ulimit -c 0; "+script))).Wait(); err == nil || err.Error() != want {
			t.Errorf("%s: got %v, want %s", script, err, want)
		}
	}
	if _, err := m.Start(exec.Command("/no/such/program")); !errors.Is(err, fs.ErrNotExist) || !strings.Contains(err.Error(), "/no/such/program") {
		t.Errorf("missing program: %v", err)
	}
	m.Close()
	if _, err := m.Start(exec.Command("true")); !errors.Is(err, ErrClosed) {
		t.Errorf("start after Close: %v", err)
	}
}
