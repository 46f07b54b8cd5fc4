//go:build unix

package shell

import (
	"fmt"
	"net"
	"os"
	"strings"
	"testing"

	"github.com/oa/oa/internal/sandbox"
)

func TestSnippetLanguages(t *testing.T) {
	b := newBench(t, sandbox.Auto)
	b.need("python3", "node")
	for _, args := range []snippetArgs{
		{Language: "python", Code: "print(6 * 7)"},
		{Language: "bash", Code: "echo $((6 * 7)) > f; cat f"},
		{Language: "javascript", Code: `x = require("path").basename("/42"); console.log(x)`},
		{Language: "javascript", Code: "import fs from 'fs'\nconsole.log(await 42)"},
		{Language: "typescript", Code: `enum N { A = 42 } interface Box<T> { v: T } class C implements Box<N> { constructor(public v: N) {} }
			console.log((await Promise.resolve(new C(N.A))).v as number)`},
	} {
		b.call("code_sandbox", args, "42\n[exit status 0]")
	}
	b.call("code_sandbox", snippetArgs{Language: "typescript", Code: "type A = 1\n\nthrow new Error('x')"}, "main.ts:3", "status 1")
	b.refuses("code_sandbox", snippetArgs{Language: "typescript", Code: "\nlet a: = 1"}, "main.ts:2:")
	b.refuses("code_sandbox", snippetArgs{Language: "cobol", Code: "x"}, "python")
	if left := must(os.ReadDir(string(b.scratch))); len(left) > 0 {
		t.Errorf("left %v", left)
	}
}

func TestSnippetSeesNoProjectAndNoNetwork(t *testing.T) {
	eachKind(t, func(b *bench) {
		if b.box.Kind() == sandbox.None {
			b.refuses("code_sandbox", snippetArgs{Language: "bash", Code: "true"}, "install bubblewrap")
			return
		}
		b.write("file", "private")
		server := must(net.Listen("tcp", "127.0.0.1:0"))
		defer server.Close()
		connect := fmt.Sprintf("echo > /dev/tcp/127.0.0.1/%d", server.Addr().(*net.TCPAddr).Port)
		b.call("shell", shellArgs{Command: connect}, "status 0")
		for _, code := range []string{"cat ~/project/file", "touch ~/project/new", "cat ~/.ssh/id", connect} {
			b.call("code_sandbox", snippetArgs{Language: "bash", Code: code}, "status 1")
		}
		b.refuses("code_sandbox", snippetArgs{Language: "python", Code: "1"}, "python3 is not on PATH")
	})
}

// fakeDocker logs its arguments. Its container prints the code, or hangs if that says so.
const fakeDocker = `#!/bin/sh
echo "$@" >> "$HOME/calls"
case $1 in
image) exit 1 ;;
run) code=$(cat); echo "ran $code"; if [ "$code" = hang ]; then touch "$HOME/project/ready"; sleep 600; fi ;;
esac`

func TestSnippetInDocker(t *testing.T) {
	b := newBench(t, sandbox.None)
	b.write("../bin/docker", fakeDocker)
	b.call("code_sandbox", snippetArgs{Language: "python", Code: "print(1)"}, "ran print(1)\n[exit status 0]")
	if result := must(b.try(b.cancelAt("ready"), "code_sandbox", snippetArgs{Language: "python", Code: "hang"})); !result.Failed {
		t.Errorf("cancelled: %+v", result)
	}
	calls := readSmall(b.home, "calls")
	name := strings.Fields(calls[strings.LastIndex(calls, "--name"):])[1]
	for _, want := range []string{"pull --quiet python", "--network none", "timeout -s KILL 122 python3 main.py", "rm --force " + name + "\n"} {
		if !strings.Contains(calls, want) {
			t.Errorf("no %q in:\n%s", want, calls)
		}
	}

	b.write("../bin/docker", "#!/bin/sh\nexit 1")
	b.refuses("code_sandbox", snippetArgs{Language: "bash", Code: "true"}, "start Docker")
}

func TestDockerPlantedInTheProjectNeverRuns(t *testing.T) {
	b := newBench(t, sandbox.None)
	b.write("bin/docker", fakeDocker)
	b.env.Environ = append(b.env.Environ, "PATH="+b.env.Project+"/bin:"+b.bin)
	b.refuses("code_sandbox", snippetArgs{Language: "bash", Code: "true"}, "start Docker")
}
