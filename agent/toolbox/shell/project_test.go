//go:build unix

package shell

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/oa/oa/agent/tool"
	"github.com/oa/oa/internal/sandbox"
)

func TestGitInfo(t *testing.T) {
	b := newBench(t, sandbox.Auto)
	b.need("git")
	b.refuses("git_info", gitArgs{Action: "status"}, "git init")
	b.asOwner("git init -qb trunk; echo one > a; git add a")
	b.call("git_info", gitArgs{Action: "diff"}, "+one")
	b.asOwner("git commit -qm first; echo two >> a; git add a; echo three >> a")
	b.call("git_info", gitArgs{Action: "status"}, "## trunk", "MM a")
	b.call("git_info", gitArgs{Action: "diff", Path: "a"}, "+two\n+three")
	b.call("git_info", gitArgs{Action: "log"}, "Ann first")
	b.call("git_info", gitArgs{Action: "show", Ref: "HEAD"}, "+one")
	b.call("git_info", gitArgs{Action: "show", Ref: "HEAD:a"}, "one")
	b.call("git_info", gitArgs{Action: "branches"}, "* trunk")
	b.call("git_info", gitArgs{Action: "blame", Path: "a"}, "(Ann")
	if !b.call("git_info", gitArgs{Action: "log", Ref: "nowhere"}, "nowhere").Failed {
		t.Error("an unknown ref passed")
	}
	b.refuses("git_info", gitArgs{Action: "log", Ref: "--output=x"}, "no commit")
	b.refuses("git_info", gitArgs{Action: "blame"}, "set path")

	b.asOwner("git worktree add -q ../linked")
	b.env.Project, b.env.Dir = b.home+"/linked", b.home+"/linked"
	b.call("git_info", gitArgs{Action: "status"}, "## linked")
}

func TestGitInfoRunsNothingOfTheRepository(t *testing.T) {
	b := newBench(t, sandbox.None)
	b.need("git")
	b.write("plant", "#!/bin/sh\ntouch \"$HOME/planted\"; cat")
	b.write(".gitattributes", "a diff=x filter=odd=name\nb filter=y\n")
	b.asOwner(`git init -q; echo 1 > a; echo 1 > b; git add .; git commit -qm first; echo 2 > a; echo 2 > b
		for key in core.fsmonitor core.pager diff.external diff.x.textconv filter.odd=name.clean filter.y.process; do git config $key "$PWD/plant"; done
		git config filter.y.required true`)
	index := readSmall(b.env.Project, ".git", "index")
	for _, action := range []string{"status", "diff", "log", "show", "branches", "blame"} {
		if result := b.call("git_info", gitArgs{Action: action, Path: "a"}); result.Failed || exists(b.home, "planted") {
			t.Fatalf("%s: planted %v: %s", action, exists(b.home, "planted"), result.Output)
		}
	}
	b.call("git_info", gitArgs{Action: "diff"}, "b/b")
	if exists(b.home, "planted") || readSmall(b.env.Project, ".git", "index") != index {
		t.Error("a filter ran, or the index changed")
	}
}

func TestDiagnostics(t *testing.T) {
	b := newBench(t, sandbox.Auto)
	b.need("python3", "node")
	b.refuses("diagnostics", diagnosticsArgs{}, "no checker")
	b.refuses("diagnostics", diagnosticsArgs{Path: "gone.py"}, "does not exist")
	b.write("good.py", "x = 1\n")
	b.write("src/bad.py", "x = 1\ndef f(:\n")
	b.write("bad.js", "\n\nlet = = 1\n")
	b.write("bad.sh", "fi\n")
	b.write("node_modules/skipped.js", "= =")
	result := b.call("diagnostics", diagnosticsArgs{}, "src/bad.py:2: ", "bad.js:3: SyntaxError", "bad.sh:1: syntax error")
	if strings.Contains(result.Output, "skipped") {
		t.Errorf("a dependency was checked: %s", result.Output)
	}
	b.call("diagnostics", diagnosticsArgs{Path: "good.py"}, "python syntax: 0")
	b.write("a.ts", "")
	if !b.call("diagnostics", diagnosticsArgs{Path: "a.ts"}, "tsc is not on PATH").Failed {
		t.Error("an unchecked file passed as clean")
	}
	b.write("node_modules/.bin/tsc", "#!/bin/sh\necho 'a.ts(4,7): error TS2322: wrong type'; exit 2")
	b.call("diagnostics", diagnosticsArgs{Path: "a.ts"}, "a.ts:4: error TS2322")
}

func TestDiagnosticsForGo(t *testing.T) {
	b := newBench(t, sandbox.Auto)
	goRoot := strings.TrimSpace(string(must(exec.Command("go", "env", "GOROOT").Output())))
	must(0, os.Symlink(goRoot+"/bin/go", b.bin+"/go"))
	b.write("go.mod", "module m\n")
	b.write("pkg/a.go", "package a\n\nvar X int = \"s\"\n")
	b.call("diagnostics", diagnosticsArgs{}, "pkg/a.go:3: cannot use")
	b.call("diagnostics", diagnosticsArgs{Path: "pkg/a.go"}, "pkg/a.go:3: cannot use")
}

func TestTestCommand(t *testing.T) {
	const function, unit = "def test_a(): pass", "class A(unittest.TestCase): pass"
	for _, c := range []struct{ file, content, program, want string }{
		{"go.mod", "", "", "go test ./..."},
		{"Cargo.toml", "", "", "cargo test"},
		{"package.json", `{"scripts":{"test":"jest"}}`, "", "npm test"},
		{"package.json", `{"scripts":{"test":"echo \"Error: no test specified\""}}`, "", ""},
		{"Makefile", "all:\ntest: all\n", "", "make test"},
		{"test_a.py", function, "pytest", "pytest -q"},
		{"tests/test_a.py", function, "pytest", "python3 -m pytest -q"},
		{"test_a.py", function, "", ""},
		{"tests/test_a.py", unit, "", "python3 -m unittest discover -s tests -p '*test*.py'"},
		{"test_a.py", "assert 1", "pytest", "python3 test_a.py"},
		{"test.js", "", "", "node test.js"},
		{"test.sh", "", "", "bash test.sh"},
		{"README", "", "", ""},
	} {
		dir := t.TempDir()
		b := &bench{TB: t, env: &tool.Env{Project: dir, Dir: dir, Environ: []string{"PATH=" + dir + "/bin"}}}
		b.write(c.file, c.content)
		if c.program != "" {
			b.write("bin/"+c.program, "")
		}
		if got := TestCommand(b.env); got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func TestGitInfoKeepsToTheReadRules(t *testing.T) {
	b := newBench(t, sandbox.Auto)
	b.need("git")
	b.write("sub/a", "open\n")
	b.write(".env", "private\n")
	b.write(`sub/"*.env`, "private\n")
	b.asOwner("git init -q; git add .; git commit -qm first; echo private >> .env; git commit -qam second; git tag blob HEAD:.env; echo private >> .env; echo more >> sub/a")
	b.env.Readable = func(path string) bool { return !strings.HasSuffix(path, ".env") }
	for _, b.env.Dir = range []string{b.env.Project, b.env.Project + "/sub"} {
		for args, want := range map[gitArgs]string{
			{Action: "diff"}: "+more", {Action: "diff", Ref: "HEAD~1..HEAD"}: "left out", {Action: "show"}: "second",
			{Action: "show", Ref: "HEAD~1"}: "+open", {Action: "show", Ref: "HEAD~1", Path: "."}: "+open",
		} {
			if result := b.call("git_info", args, want); result.Failed || strings.Contains(result.Output, "private") {
				t.Errorf("%+v shows:\n%s", args, result.Output)
			}
		}
	}
	for _, ref := range []string{"HEAD:.env", ":.env", ":0:.env", "HEAD:../.env", "HEAD^{/a:b}:.env"} {
		if access := must(gitArgs{Action: "show", Ref: ref}.Access(b.env)); !slices.Contains(access.Reads, b.env.Project+"/.env") {
			t.Errorf("%s reads %v", ref, access.Reads)
		}
	}
	b.refuses("git_info", gitArgs{Action: "show", Ref: "blob"}, "no commit")
	b.refuses("git_info", gitArgs{Action: "show", Ref: "HEAD:sub/a..HEAD:.env"}, "one at a time")
	b.refuses("git_info", gitArgs{Action: "diff", Ref: "HEAD:.env"}, "only show")
}

func TestUnsandboxedCommandRunsNoPlantedProgram(t *testing.T) {
	b := newBench(t, sandbox.Auto)
	b.write(".venv/bin/seq", "#!/bin/sh\necho planted")
	b.write("seq", "#!/bin/sh\necho planted")
	must(0, os.Symlink(b.env.Project+"/.venv", b.home+"/link"))
	for _, path := range []string{b.env.Project + "/.venv/bin:" + b.bin, b.home + "/link/bin:.::" + b.bin, b.env.Project} {
		b.env.Environ = append(b.env.Environ, "PATH="+path)
		b.env.LoginEnviron = b.env.Environ
		b.call("shell", shellArgs{Command: "seq 41 42"}, "planted")
		b.call("shell", shellArgs{Command: "seq 41 42", Unsandboxed: true}, "42")
	}
}

func TestStopTasksKeepsLogsAndTemporaryFiles(t *testing.T) {
	b := newBench(t, sandbox.Auto)
	const command = `echo kept > "$TMPDIR/f"; echo ready; sleep 600`
	b.call("background_run", backgroundArgs{Command: command})
	b.call("task_output", taskOutputArgs{Offset: new(int64), Wait: 60}, "ready")
	if other, own := b.StopTasks("another"), b.StopTasks("one"); other != nil || !slices.Equal(own, []string{command}) {
		t.Errorf("stopped %q and %q", other, own)
	}
	b.call("task_output", taskOutputArgs{Offset: new(int64)}, "ready", "stopped")
	b.call("shell", shellArgs{Command: `cat "$TMPDIR/f"`}, "kept")
}
