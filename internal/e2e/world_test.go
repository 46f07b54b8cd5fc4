//go:build linux

package e2e

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/oa/oa/agent/history"
	"github.com/oa/oa/internal/api"
	"github.com/oa/oa/internal/testkit/modelserver"
)

// A machine is a user's folders and environment, with nothing of the one who runs the tests.
type machine struct {
	root, user, home, cache string
	environ                 []string
}

// nowhere is where downloads are sent: a loopback port that the tests hold and never listen on, so it refuses.
var nowhere = func() string {
	socket, err := syscall.Socket(syscall.AF_INET, syscall.SOCK_STREAM|syscall.SOCK_CLOEXEC, 0)
	err = errors.Join(err, syscall.Bind(socket, &syscall.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}}))
	bound, nameErr := syscall.Getsockname(socket)
	address, ok := bound.(*syscall.SockaddrInet4)
	if err = errors.Join(err, nameErr); err != nil || !ok {
		panic(fmt.Sprint("hold a loopback port: ", err))
	}
	return fmt.Sprint("http://127.0.0.1:", address.Port)
}()

func newMachine(parent string) (*machine, error) {
	root, err := os.MkdirTemp(parent, "oa-")
	if err == nil {
		root, err = filepath.EvalSymlinks(root)
	}
	if err != nil {
		return nil, err
	}
	m := &machine{root: root, user: root + "/user", home: root + "/home", cache: root + "/cache"}
	m.environ = []string{
		"HOME=" + m.user, "OA_HOME=" + m.home, "OA_CACHE=" + m.cache, "OA_DISCOVER=none", "HF_ENDPOINT=" + nowhere, "OA_ENGINE_URL=" + nowhere,
		"OA_SEARCH_URL=" + nowhere, "OA_TELEGRAM_API_URL=" + nowhere,
		"PATH=" + filepath.Dir(program) + ":/usr/local/bin:/usr/bin:/bin", "GORACE=atexit_sleep_ms=0 log_path=" + root + "/race",
		"GIT_CONFIG_NOSYSTEM=1", "GIT_AUTHOR_NAME=A", "GIT_AUTHOR_EMAIL=a@example.com", "GIT_COMMITTER_NAME=A", "GIT_COMMITTER_EMAIL=a@example.com",
	}
	return m, errors.Join(noteSources(), os.Mkdir(m.user, 0o700))
}

func (m *machine) shutdown() error {
	stop := exec.Command(program, "shutdown")
	stop.Env = append(slices.Clip(m.environ), "OA_HOME="+m.home)
	if out, err := stop.CombinedOutput(); err != nil {
		return fmt.Errorf("oa shutdown: %w: %s", err, out)
	}
	return nil
}

// close stops the daemon and removes the folders. It fails if the program crashed or raced.
func (m *machine) close() error {
	faults := []error{m.shutdown()}
	reports, _ := filepath.Glob(m.root + "/race.*")
	for _, path := range append(reports, m.home+"/daemon.log") {
		if text, _ := os.ReadFile(path); bytes.Contains(text, []byte("goroutine ")) {
			faults = append(faults, fmt.Errorf("%s:\n%s", path, text))
		}
	}
	return errors.Join(append(faults, os.RemoveAll(m.root))...)
}

// filesWith lists the files below dir that hold text.
func filesWith(dir, text string) (found []string) {
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			if data, _ := os.ReadFile(path); bytes.Contains(data, []byte(text)) {
				found = append(found, entry.Name())
			}
		}
		return nil
	})
	return found
}

// A world is a machine with a project that oa may trust, and a model.
type world struct {
	*testing.T
	*machine
	project string
	model   *model
}

func newWorld(t *testing.T) *world { return newWorldIn(t, "", modelserver.Config{}) }

func newWorldIn(t *testing.T, parent string, config modelserver.Config) *world {
	t.Helper()
	t.Parallel()
	w := &world{T: t}
	var err error
	w.machine, err = newMachine(parent)
	w.must(err)
	w.model, err = startModel(config)
	w.must(err)
	t.Cleanup(func() {
		defer w.model.Close()
		w.must(w.close())
	})
	w.project = w.root + "/project"
	w.must(os.Mkdir(w.project, 0o755))
	w.setenv("OA_BACKEND_URL="+w.model.URL, "OA_TRUST_PROJECT=1")
	return w
}

func (w *world) must(err error) {
	if w.Helper(); err != nil {
		w.Fatal(err)
	}
}

func (w *world) setenv(entries ...string) { w.environ = append(w.environ, entries...) }

func (w *world) path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(w.project, name)
}

func (w *world) write(name, text string) {
	w.Helper()
	w.must(errors.Join(os.MkdirAll(filepath.Dir(w.path(name)), 0o755), os.WriteFile(w.path(name), []byte(text), 0o644)))
}

// read returns "" for a missing file.
func (w *world) read(name string) string {
	data, _ := os.ReadFile(w.path(name))
	return string(data)
}

func (w *world) exists(name string) bool {
	_, err := os.Lstat(w.path(name))
	return err == nil
}

// holds fails the test unless text has every part.
func (w *world) holds(text string, parts ...string) {
	w.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			w.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

// patience bounds every wait. It is no target, only the end of a test that hangs.
const patience = time.Minute

func (w *world) await(what string, met func() bool) {
	w.Helper()
	for deadline := time.Now().Add(patience); !met(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			w.Fatalf("gave up waiting for %s", what)
		}
	}
}

func (w *world) awaitRequests(n int) {
	w.Helper()
	w.await(fmt.Sprint("request ", n), func() bool { return len(w.model.Requests()) >= n })
}

func decode[T any](w *world, text string) (value T) {
	w.Helper()
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		w.Fatalf("%v: %s", err, text)
	}
	return value
}

// daemon returns the daemon's process id, or 0.
func (w *world) daemon() int {
	return decode[api.Status](w, w.start("status", "--json").wait().stdout.String()).Pid
}

func (w *world) sessions() []history.Session {
	return decode[[]history.Session](w, w.oa("sessions", "--json"))
}

func (w *world) kill(pid int) {
	if w.Helper(); pid <= 0 {
		w.Fatal("no daemon is running")
	}
	w.must(syscall.Kill(pid, syscall.SIGKILL))
	w.await("the daemon's death", func() bool { return !alive(pid) })
}

// alive counts a zombie as dead, since a container's first process may never collect it.
func alive(pid int) bool {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	return err == nil && !bytes.Contains(stat, []byte(") Z "))
}

// sleeper returns a long command whose processes sleepers can tell from all others.
func (w *world) sleeper() string {
	return "sleep 600." + strings.TrimPrefix(filepath.Base(w.root), "oa-")
}

func (w *world) sleepers() (count int) {
	lines, _ := filepath.Glob("/proc/[0-9]*/cmdline")
	for _, path := range lines {
		if w.read(path) == strings.ReplaceAll(w.sleeper(), " ", "\x00")+"\x00" {
			count++
		}
	}
	return count
}
