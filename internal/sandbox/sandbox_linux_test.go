package sandbox

import (
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/oa/oa/internal/doctor"
	"github.com/oa/oa/internal/envlist"
	"github.com/oa/oa/internal/ondisk"
	"github.com/oa/oa/internal/proc"
)

func TestMain(m *testing.M) {
	proc.Main()
	Main()
	if len(os.Args) == 4 && os.Args[1] == "-dial" {
		if _, err := net.Dial(os.Args[2], os.Args[3]); err != nil {
			fmt.Println(err)
			os.Exit(1)
		}
		return
	}
	if len(os.Args) == 3 && os.Args[1] == "-own" {
		cmd := exec.Command("/bin/sh", "-c", "trap '' TERM; (setsid sleep 600 &); echo up; sleep 600")
		cmd.Dir, cmd.Env, cmd.Stdout = "/", os.Environ(), os.Stdout
		must(must(New(must(proc.Open("")), Options{Prefer: Kind(os.Args[2])})).Start(cmd, Policy{})).Finish()
		return
	}
	os.Exit(m.Run())
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// A world is a made-up home with a project, secrets and oa's own folders.
type world struct {
	testing.TB
	box                 *Sandbox
	base, home, project string
	environ             []string
	policy              Policy
}

func newWorld(t testing.TB, kind Kind) *world {
	// A short name leaves room for socket paths.
	base := resolve(must(os.MkdirTemp("", "box")))
	t.Cleanup(func() { _ = os.RemoveAll(base) })
	w := &world{TB: t, base: base, home: base + "/home", project: base + "/home/project"}
	for _, name := range []string{".ssh/id", ".netrc", ".open-agents/secrets.json", "notes", "project/file", ".cache/oa/engine", "bin/go", "../temp/x"} {
		w.write(filepath.Join(w.home, name), "content of "+name)
	}
	w.environ = []string{"HOME=" + w.home, "PATH=" + w.home + "/bin:/usr/bin:/bin", "SELF=" + must(os.Executable()),
		"GIT_CONFIG_NOSYSTEM=1", "GIT_AUTHOR_NAME=a", "GIT_COMMITTER_NAME=a", "EMAIL=a@example.com"}
	w.policy = Policy{Write: []string{w.project}, Temp: base + "/temp", Caches: true,
		Hidden: append(Credentials(envlist.Getter(w.environ)), w.home+"/.open-agents")}
	procs := must(proc.Open(""))
	t.Cleanup(procs.Close)
	w.box = must(New(procs, Options{Prefer: kind, Socket: w.home + "/.open-agents/sock", Protected: []string{w.home + "/.cache/oa"}}))
	if w.box.Kind() != kind {
		t.Skip(w.box.Check()[0].Detail)
	}
	return w
}

func eachKind(t *testing.T, test func(*world)) {
	for _, kind := range []Kind{Bubblewrap, Landlock} {
		t.Run(string(kind), func(t *testing.T) { test(newWorld(t, kind)) })
	}
}

func (w *world) write(path, content string) {
	must(0, os.MkdirAll(filepath.Dir(path), 0o755))
	must(0, os.WriteFile(path, []byte(content), 0o755))
}

func (w *world) command(script string) *exec.Cmd {
	cmd := exec.Command("/bin/sh", "-ec", script)
	cmd.Dir, cmd.Env = w.project, w.environ
	return cmd
}

func (w *world) run(script string) (string, Outcome) {
	cmd, output := w.command(script), &proc.Tail{}
	cmd.Stdout, cmd.Stderr = output, output
	outcome := must(w.box.Start(cmd, w.policy)).Finish()
	return output.String(), outcome
}

// asOwner runs script outside the sandbox.
func (w *world) asOwner(script string) {
	w.Helper()
	if output, err := w.command(script).CombinedOutput(); err != nil {
		w.Fatalf("%s: %v: %s", script, err, output)
	}
}

func (w *world) allows(scripts ...string) {
	w.Helper()
	for _, script := range scripts {
		if output, outcome := w.run(script); outcome.Err != nil || len(outcome.Reverted) > 0 {
			w.Errorf("%s: %+v: %s", script, outcome, output)
		}
	}
}

func (w *world) denies(scripts ...string) {
	w.Helper()
	for _, script := range scripts {
		if output, outcome := w.run(script); outcome.Err == nil {
			w.Errorf("%s succeeded: %s", script, output)
		}
	}
}

func (w *world) listen(network, address string) string {
	listener := must(net.Listen(network, address))
	w.Cleanup(func() { _ = listener.Close() })
	return fmt.Sprintf(`"$SELF" -dial %s %s`, network, listener.Addr())
}

func TestFiles(t *testing.T) {
	eachKind(t, func(w *world) {
		w.allows("mkdir d; echo x > d/a; mv d/a b; rm file", "cat ~/notes /etc/passwd; ls ~ / > /dev/null",
			`echo x > "$TMPDIR/kept"`, `cat "$TMPDIR/kept"`, "touch ~/.cache/go-build/x ~/go/pkg/mod/x")
		w.denies("echo x >> ~/notes", "touch ~/new", "rm ~/notes", "touch ~/bin/new", "echo x > ~/.cache/oa/engine",
			"cat ~/.ssh/id", "cat ~/.netrc", "cat ~/.open-agents/secrets.json", "touch ~/.ssh/new",
			"ln -s ~/.ssh/id link; cat link", "ln ~/.ssh/id hard; cat hard", "mknod node c 1 3",
			fmt.Sprintf("cat /proc/%d/environ", os.Getpid()))
	})
}

func TestProjectInsideTheHiddenHome(t *testing.T) {
	eachKind(t, func(w *world) {
		w.project = w.home + "/.open-agents/workspace"
		w.write(w.project+"/file", "x")
		w.policy.Write = []string{w.project}
		w.allows("cat file > copy")
		w.denies("cat ../secrets.json", "touch ../new")
	})
}

func TestSecretInsideAWritableFolder(t *testing.T) {
	eachKind(t, func(w *world) {
		w.write(w.project+"/deep/secret/key", "x")
		w.policy.Hidden = append(w.policy.Hidden, w.project+"/deep/secret")
		w.allows("echo x >> file")
		w.denies("cat deep/secret/key", "mv deep moved")
	})
}

func TestCacheVariablesOpenNothingElse(t *testing.T) {
	eachKind(t, func(w *world) {
		must(0, os.Symlink(w.home+"/.ssh", w.home+"/link"))
		w.environ = append(w.environ, "GOCACHE="+w.base+"/elsewhere", "GOMODCACHE="+w.home+"/bin", "PIP_CACHE_DIR="+w.home,
			"UV_CACHE_DIR="+w.home+"/.cache", "CCACHE_DIR="+w.home+"/link")
		w.allows(`touch "$GOCACHE/x"`)
		w.denies("touch ~/bin/x", "touch ~/x", "touch ~/.cache/oa/x", "cat ~/.ssh/id")
	})
}

func TestSocketsAndSignals(t *testing.T) {
	eachKind(t, func(w *world) {
		tcp, daemon := w.listen("tcp", "127.0.0.1:0"), w.listen("unix", w.home+"/.open-agents/sock")
		w.allows(tcp, daemon, w.listen("unix", w.project+"/dev.sock"))
		if w.box.Kind() == Bubblewrap || landlockABI() >= abiSocketPaths {
			w.denies(w.listen("unix", w.home+"/agent.sock"), w.listen("unix", w.home+"/.open-agents/other"))
		}
		if landlockABI() >= abiScopes {
			w.denies(w.listen("unix", "@"+w.base), fmt.Sprintf("kill -0 %d", os.Getpid()))
		}
		w.policy.Offline = true
		w.allows(daemon)
		w.denies(tcp)
	})
}

func TestMountsCannotBeUndone(t *testing.T) {
	w := newWorld(t, Bubblewrap)
	w.denies("umount ~/.ssh; cat ~/.ssh/id", "unshare -Urm sh -ec 'umount ~/.ssh; cat ~/.ssh/id'")
	w.allows(`test -z "$(find /dev -type b)"`, "echo x > /tmp/private")
	if !ondisk.Exists(w.policy.Temp + "/private") {
		t.Error("/tmp is not the private folder")
	}
}

func TestNpmKeepsItsRegistryAndLosesItsToken(t *testing.T) {
	w := newWorld(t, Bubblewrap)
	w.write(w.home+"/.npmrc", "registry=https://a.example/\n//a.example/:_authToken=fake\n@b:registry=https://u:fake@b.example/\n")
	if output, _ := w.run("cat ~/.npmrc"); output != "registry=https://a.example/" {
		t.Errorf("read %q", output)
	}
}

func TestStragglersAreReported(t *testing.T) {
	eachKind(t, func(w *world) {
		for script, want := range map[string]bool{"setsid sleep 600 &": true, "true & wait": false} {
			if _, outcome := w.run(script); outcome.Stragglers != want || outcome.Err != nil {
				w.Errorf("%s: %+v", script, outcome)
			}
		}
	})
}

func TestF27CommandsDieWithKilledOwner(t *testing.T) {
	eachKind(t, func(w *world) {
		owner := exec.Command(must(os.Executable()), "-own", string(w.box.Kind()))
		output := must(owner.StdoutPipe()).(*os.File)
		must(0, owner.Start())
		defer func() { _ = owner.Wait() }()
		_ = output.SetDeadline(time.Now().Add(time.Minute))
		_, started := io.ReadFull(output, make([]byte, len("up\n")))
		_ = owner.Process.Kill()
		// The pipe ends when the last process that holds it is gone.
		if _, ended := io.ReadAll(output); started != nil || ended != nil {
			w.Errorf("start: %v, end: %v", started, ended)
		}
	})
}

func TestPreference(t *testing.T) {
	if _, err := New(nil, Options{Prefer: "jail"}); err == nil || !strings.Contains(err.Error(), "bubblewrap") {
		t.Errorf("unknown kind: %v", err)
	}
	box := must(New(nil, Options{Prefer: None}))
	if _, err := box.Start(exec.Command("true"), Policy{}); err == nil {
		t.Error("a command started with no sandbox")
	}
	if finding := box.Check()[0]; finding.Level != doctor.Warn || finding.Repair == "" {
		t.Errorf("finding = %+v", finding)
	}
}

func TestCredentialsFollowVariables(t *testing.T) {
	paths := Credentials(envlist.Getter([]string{"HOME=/h", "XDG_CONFIG_HOME=/c", "KUBECONFIG=/k/a:/k/b", "HISTFILE=/dev/null", "GNUPGHOME=/h"}))
	for path, want := range map[string]bool{"/h/.ssh": true, "/c/gh": true, "/h/.config/gh": true, "/k/b": true, "/dev/null": false, "/h": false} {
		if slices.Contains(paths, path) != want {
			t.Errorf("%s listed: %v", path, !want)
		}
	}
	if got := Services(envlist.Getter([]string{"DBUS_SESSION_BUS_ADDRESS=unix:path=/b,guid=1", "DOCKER_HOST=tcp://x", "TMUX=/t,1,0"})); !slices.Equal(got, []string{"/b", "/t"}) {
		t.Errorf("services = %v", got)
	}
}
