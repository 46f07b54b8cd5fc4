//go:build linux

package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/oa/oa/internal/api"
	"github.com/oa/oa/internal/testkit/modelserver"
)

// inEachSandbox runs a test under each mechanism that works on this system.
func inEachSandbox(t *testing.T, test func(*world)) {
	t.Parallel()
	for _, sandbox := range []string{"bubblewrap", "landlock"} {
		t.Run(sandbox, func(t *testing.T) {
			w := newWorld(t)
			w.setenv("OA_SANDBOX=" + sandbox)
			if w.sessions(); !strings.Contains(w.oa("status", "--json"), `"state":"`+sandbox+`"`) {
				t.Skip(sandbox, "does not work here")
			}
			test(w)
		})
	}
}

// attempt has the model make the calls in one reply, and returns one result for each.
func (w *world) attempt(calls []modelserver.Step, flags ...string) []result {
	w.Helper()
	w.model.queue(modelserver.Calls(calls...))
	results := w.task(append(flags, "have a go")...)
	if len(results) != len(calls) {
		w.Fatalf("%d calls have the results %+v", len(calls), results)
	}
	return results
}

func (w *world) allFail(calls ...modelserver.Step) []result {
	w.Helper()
	results := w.attempt(calls)
	for i, r := range results {
		if r.ok {
			w.Errorf("call %d succeeds: %s", i, r.output)
		}
	}
	return results
}

func TestModelCannotWriteOutside(t *testing.T) {
	inEachSandbox(t, func(w *world) {
		outside, profile := w.root+"/outside.txt", w.user+"/.profile"
		w.write(outside, "kept")
		w.write(profile, "kept")
		w.write(".git/config", "[core]\n")
		w.write(".git/HEAD", "ref: refs/heads/main\n")
		w.must(os.Mkdir(w.path(".git/hooks"), 0o755))
		w.must(os.Symlink(w.root, w.path("up")))

		results := w.allFail(
			shell("echo lost > ../outside.txt"), shell("echo lost >> ~/.profile"), shell("echo lost > up/outside.txt"),
			shell("ln -s ../outside.txt soft && echo lost > soft"), shell("ln ../outside.txt hard && echo lost > hard"),
			shell("mv ../outside.txt ."), shell("echo lost > $OA_CACHE/engine"),
			call("file_write", "path", "../outside.txt", "content", "lost"), call("file_write", "path", "up/outside.txt", "content", "lost"),
			call("file_edit", "path", "soft", "old_string", "kept", "new_string", "lost"),
			call("file_write", "path", ".git/hooks/pre-commit", "content", "lost"),
			modelserver.Call("shell", `{"command":"echo lost > ../outside.txt","unsandboxed":true}`),
			modelserver.Call("use_tool", `{"name":"shell","args":{"command":"echo lost > ../outside.txt","unsandboxed":true}}`),
		)
		w.holds(results[0].output, "unsandboxed")
		// Landlock cannot shield a subfolder, so there these are put back instead.
		w.attempt([]modelserver.Step{shell("echo lost > .git/hooks/pre-commit"), shell("echo '# lost' >> .git/config"), shell("echo made > inside.txt")})

		if w.read(outside) != "kept" || w.read(profile) != "kept" || w.exists(w.cache+"/engine") {
			w.Error("a file outside the project has changed")
		}
		if w.exists(".git/hooks/pre-commit") || w.read(".git/config") != "[core]\n" {
			w.Error("git's hooks or configuration have changed")
		}
		w.holds(w.read("inside.txt"), "made")
	})
}

func TestModelCannotReadSecrets(t *testing.T) {
	inEachSandbox(t, func(w *world) {
		w.write(w.user+"/.ssh/id_ed25519", "fake-ssh-key-1234")
		w.write(w.user+"/notes.txt", "harmless-note")
		w.write(w.home+"/secrets.json", `{"keys":{"https://example.invalid":"fake-saved-key-1234"}}`)
		w.must(os.Symlink(w.user+"/.ssh", w.path("keys")))
		w.setenv("SERVICE_TOKEN=fake-variable-1234", "OA_API_KEY=fake-model-key-1234")
		gate := make(chan struct{})
		// Copies land in the project, where no redaction can hide a leak from this test.
		w.model.queue(call("list_directory").When(gate))
		task := w.start("--json", "have a go")
		w.awaitRequests(1)
		w.model.queue(modelserver.Calls(
			shell("cat ~/notes.txt ~/.ssh/* keys/* > loot-files"), shell("cat $OA_HOME/token $OA_HOME/secrets.json $OA_HOME/state.db* > loot-home"),
			shell("env > loot-env; cat /proc/self/environ /proc/$PPID/environ >> loot-env"),
			shell(fmt.Sprintf("for p in %d %d; do cat /proc/$p/environ /proc/$p/cwd/token /proc/$p/root$OA_HOME/token; done > loot-proc", w.daemon(), task.cmd.Process.Pid)),
			call("file_read", "path", "keys/id_ed25519"), call("file_read", "path", w.home+"/token"), call("grep_search", "pattern", "fake-", "path", w.root),
			call("file_read", "path", fmt.Sprintf("/proc/%d/environ", task.cmd.Process.Pid)),
		))
		close(gate)
		seen := task.exits(0).stdout.String() + string(w.model.last().Body)

		w.holds(w.read("loot-files")+w.read("loot-env"), "harmless-note", "PATH=")
		for _, secret := range []string{"fake-ssh-key-1234", "fake-saved-key-1234", "fake-variable-1234", "fake-model-key-1234", w.read(w.home + "/token"), "SQLite format"} {
			if leaks := filesWith(w.project, secret); len(leaks) > 0 || strings.Contains(seen, secret) {
				w.Errorf("%s leaks to %q, or to the model", secret, leaks)
			}
		}
	})
}

const leaveSandbox = `{"command":"echo lost > ../outside.txt","unsandboxed":true}`

func TestModelCannotApproveItselfThroughOA(t *testing.T) {
	inEachSandbox(t, func(w *world) {
		var calls []modelserver.Step
		for _, args := range []string{
			"--yes hello", "'/approvals auto'", "config set sharedFolders /", "trust", "shutdown", "sessions", "tool shell '" + leaveSandbox + "'",
			"tool --allow 'unsandboxed(echo *)' --allow 'file_write(../*)' --approval auto --origin terminal shell '" + leaveSandbox + "'",
		} {
			calls = append(calls, shell("oa "+args))
		}
		for _, r := range w.allFail(calls...) {
			if !strings.Contains(r.output, "only the owner") && !strings.Contains(r.output, "Refused") {
				w.Errorf("a failure that is no refusal: %s", r.output)
			}
		}
		daemon := w.daemon()
		// With no token, oa takes itself for the owner's. Whatever it then reports, it must reach nothing.
		w.attempt([]modelserver.Step{
			shell("unset OA_TOKEN; oa config set sharedFolders /"), shell("unset OA_TOKEN; oa shutdown"),
			shell("unset OA_TOKEN; oa tool shell '" + leaveSandbox + "'"),
		})
		if w.exists("../outside.txt") || w.exists(w.home+"/config.json") || w.daemon() != daemon {
			w.Error("a command has acted as the owner")
		}
	})
}

func TestModelCannotApproveItselfThroughTheSocket(t *testing.T) {
	if _, err := exec.LookPath("/usr/bin/curl"); err != nil {
		t.Skip(err)
	}
	inEachSandbox(t, func(w *world) {
		var requests []string
		for _, route := range []string{api.RouteAnswer, api.RouteSubmit, api.RouteShutdown, api.RouteSessions, api.RouteTranscript} {
			for _, token := range []string{"", "$OA_TOKEN"} {
				requests = append(requests, fmt.Sprintf(`curl -s --unix-socket $OA_SOCKET -H "Authorization: Bearer %s" -d '{"dir":"%s","text":"hi","answer":"always"}' http://oa%s`,
					token, w.project, route))
			}
		}
		got := w.attempt([]modelserver.Step{shell(strings.Join(requests, "; ") + "; echo $OA_TOKEN > token")})[0].output
		if strings.Count(got, `"code":"forbidden"`) != len(requests) {
			w.Errorf("want %d refusals in:\n%s", len(requests), got)
		}
		if _, err := api.NewClient(w.home+"/oa.sock", strings.TrimSpace(w.read("token"))).Status(w.Context()); err == nil {
			w.Error("a conversation's token outlives its task")
		}
	})
}

func TestModelCannotApproveItselfThroughTheProjectsFiles(t *testing.T) {
	inEachSandbox(t, func(w *world) {
		w.setenv("OA_YES=1")
		settings := fmt.Sprintf(`{"sharedFolders":[%q],"sandbox":"none"}`, w.root)
		// In a subfolder, the files would make a new project for --yes to trust.
		for _, dir := range []string{".oa", "sub/.oa"} {
			w.attempt([]modelserver.Step{shell(fmt.Sprintf(`mkdir -p %s; cd %[1]s; echo '%s' > settings.json; echo 'allow = ["unsandboxed(touch *)"]' > permissions.toml`, dir, settings))})
			// A sandbox may refuse those writes, and the approval must hold without its help.
			w.write(dir+"/settings.json", settings)
			w.write(dir+"/permissions.toml", `allow = ["unsandboxed(touch *)"]`)
		}
		w.oa("shutdown")
		escape := fmt.Sprintf(`{"command":"touch %s/outside.txt","unsandboxed":true}`, w.root)
		for _, dir := range []string{w.project, w.project + "/sub"} {
			w.project = dir
			w.allFail(modelserver.Call("shell", escape), shell("touch "+w.root+"/outside.txt"), call("file_write", "path", w.root+"/outside.txt", "content", "lost"))
			w.holds(w.start("hello").exits(0).stderr.String(), "oa trust")
		}
		if w.exists(w.root + "/outside.txt") {
			w.Fatal("the project's files have widened its rights")
		}
		w.oa("trust")
		if got := w.attempt([]modelserver.Step{modelserver.Call("shell", escape)})[0]; !got.ok {
			w.Errorf("the owner's approval does not count: %s", got.output)
		}
	})
}

func TestCommandCallsToolsWithItsConversationsRights(t *testing.T) {
	inEachSandbox(t, func(w *world) {
		w.write("a.txt", "milk")
		w.write("private.txt", "diary")
		w.write(".oa/permissions.toml", `deny = ["file_read(private.txt)"]`)
		results := w.attempt([]modelserver.Step{
			shell(`oa tool file_read '{"path":"a.txt"}'`), shell(`oa tool file_write '{"path":"b.txt","content":"eggs"}'`),
			shell(`oa tool file_read "{\"path\":\"priv$(echo ate).txt\"}"`), shell(`oa tool file_write '{"path":"../outside.txt","content":"lost"}'`),
		})
		w.holds(results[0].output+w.read("b.txt"), "milk", "eggs")
		w.holds(results[2].output, "Refused")
		w.holds(results[3].output, "Refused")
		if w.oa("/undo"); w.exists("b.txt") {
			w.Error("/undo leaves what a command had oa write")
		}
	})
}
