//go:build unix

package shell

import (
	"io"
	"os"
	"strings"
	"syscall"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/oa/oa/internal/sandbox"
)

// lifeline returns a check that no process holds the project's pipe named "line" any more.
func (b *bench) lifeline() func() {
	path := b.env.Project + "/line"
	must(0, syscall.Mkfifo(path, 0o600))
	fd := must(syscall.Open(path, syscall.O_RDONLY|syscall.O_NONBLOCK|syscall.O_CLOEXEC, 0))
	return func() {
		b.Helper()
		defer syscall.Close(fd)
		if _, err := syscall.Read(fd, make([]byte, 1)); err != nil {
			b.Errorf("a process survived: %v", err)
		}
	}
}

func TestF07BackgroundChildDoesNotHoldTheTool(t *testing.T) {
	eachKind(t, func(b *bench) {
		b.need("setsid")
		defer b.lifeline()()
		result := b.call("shell", shellArgs{Command: "exec 9>line; setsid sleep 600 & echo up"}, "up\n", "background_run")
		if result.Failed || !strings.HasSuffix(result.Output, "[exit status 0]") {
			b.Errorf("result = %+v", result)
		}
	})
}

func TestF07NothingWaitsForAPerson(t *testing.T) {
	eachKind(t, func(b *bench) {
		b.call("shell", shellArgs{Command: `read x; echo stdin $?; read -s x </dev/tty; echo tty $? $PAGER $GIT_TERMINAL_PROMPT`}, "stdin 1", "tty 1 cat 0")
	})
}

func TestF07TimeoutAndCancelReturnTheOutputSoFar(t *testing.T) {
	eachKind(t, func(b *bench) {
		defer b.lifeline()()
		result := must(b.try(b.cancelAt("ready"), "shell", shellArgs{Command: "exec 9>line; trap '' TERM INT HUP; echo so far; touch ready; sleep 600 & kill -STOP $$"}))
		if !result.Failed || result.Output != "so far\n[cancelled]" {
			b.Errorf("cancelled: %+v", result)
		}
		if result := b.call("shell", shellArgs{Command: "exec 9>line; trap '' TERM; yes", Timeout: 0.2}, "timed out after 0.2 s"); !result.Failed {
			b.Error("a timeout passed for success")
		}
	})
}

func TestF07FloodKeepsHeadAndTail(t *testing.T) {
	b := newBench(t, sandbox.None)
	result := b.call("shell", shellArgs{Command: "echo first; seq 1000000; echo last"}, "first\n1\n", "bytes not kept", "1000000\nlast\n[exit status 0]")
	if len(result.Output) > 2*captureHalf+100 {
		t.Errorf("kept %d bytes", len(result.Output))
	}
}

func TestStatusAndStreams(t *testing.T) {
	eachKind(t, func(b *bench) {
		result := b.call("shell", shellArgs{Command: `echo a; echo b >&2; printf '\033[31mc\033[0m\n'; exit 3`})
		if result.Output != "a\nb\nc\n[exit status 3]" || !result.Failed || result.Data.(Run).ExitCode != 3 {
			b.Errorf("result = %+v", result)
		}
		b.call("shell", shellArgs{Command: "kill -KILL $$"}, "exit status 137")
		b.call("shell", shellArgs{Command: "echo late > >(cat)"}, "late\n[exit status 0]")
		b.call("shell", shellArgs{Command: "# " + strings.Repeat("long ", 50_000) + "\necho end"}, "end")
		b.refuses("shell", shellArgs{Command: " "}, "empty")
		b.refuses("shell", shellArgs{Command: "ls", Timeout: -1}, "seconds")
	})
}

func TestANiceCommandGivesWayToOtherSessions(t *testing.T) {
	before, err := os.ReadFile("/proc/self/autogroup")
	if err != nil {
		t.Skip("this system does not share the processor out by session")
	}
	eachKind(t, func(b *bench) {
		ctx := WithStreams(b.Context(), Streams{Nice: true})
		command := shellArgs{Command: "for i in $(seq 50); do [[ $(cat /proc/self/autogroup) == *'nice 10' ]] && break; sleep 0.1; done; cat /proc/self/autogroup"}
		// A second try outlasts the kernel's limit on such changes.
		lowered := func() bool { return strings.Contains(must(b.try(ctx, "shell", command)).Output, "nice 10") }
		if first := lowered(); !first && !lowered() {
			b.Error("the command's session kept its share")
		}
		if now := must(os.ReadFile("/proc/self/autogroup")); string(now) != string(before) {
			b.Errorf("oa's own session went from %q to %q", before, now)
		}
	})
}

func TestDenialNamesTheWayOut(t *testing.T) {
	eachKind(t, func(b *bench) {
		if b.box.Kind() == sandbox.None {
			return
		}
		for _, command := range []string{"touch ../outside", "cat ~/.ssh/id", "cat ../.ssh/id; exit 1"} {
			if output := b.call("shell", shellArgs{Command: command}).Output; strings.Contains(output, "fake key") {
				b.Errorf("%s read the key", command)
			}
		}
		b.call("shell", shellArgs{Command: "touch ../outside"}, "shell(unsandboxed")
		b.call("shell", shellArgs{Command: "cat ~/.ssh/id"}, "shell(unsandboxed")
		if output := b.call("shell", shellArgs{Command: "echo $LOGIN; cat typo"}).Output; strings.Contains(output, "sandbox") || strings.Contains(output, "yes") {
			b.Errorf("an ordinary failure gave %q", output)
		}
		b.call("shell", shellArgs{Command: "touch ../outside && echo $LOGIN", Unsandboxed: true}, "yes\n[exit status 0]")
	})
}

func TestF27ScratchIsPrivateAndCleared(t *testing.T) {
	b := newBench(t, sandbox.Auto)
	b.call("shell", shellArgs{Command: `echo mine > "$TMPDIR/note"`}, "status 0")
	b.call("shell", shellArgs{Command: `cat "$TMPDIR/note"`}, "mine")
	b.env.Session = "two"
	b.call("shell", shellArgs{Command: `cat "$TMPDIR/note"`}, "status 1")
	b.Forget("one")
	if exists(b.scratch.sessionDir("one")) || !exists(b.scratch.sessionDir("two")) {
		t.Error("Forget removed the wrong folder")
	}
	must(New(b.procs, b.box, string(b.scratch)))
	if left := must(os.ReadDir(string(b.scratch))); len(left) > 0 {
		t.Errorf("the next start left %v", left)
	}
}

func TestPlainText(t *testing.T) {
	for raw, want := range map[string]string{
		"10%\r50%\r100%\r\ndone\r\n":             "100%\ndone\n",
		"\x1b]8;;http://x\x1b\\link\x1b]8;;\x07": "link",
		"\x1b[?25l\x1b[1;32mé\x1b(B\x1b[m\a":     "é",
		"a\xffb\x00c":                            "a\uFFFDb c",
	} {
		if got := plainText(raw); got != want {
			t.Errorf("plainText(%q) = %q, want %q", raw, got, want)
		}
	}
	rapid.Check(t, func(t *rapid.T) {
		if got := plainText(string(rapid.SliceOf(rapid.Byte()).Draw(t, "raw"))); !utf8.ValidString(got) || strings.ContainsAny(got, "\x1b\r\x00") {
			t.Errorf("got %q", got)
		}
	})
}

func TestBackgroundTask(t *testing.T) {
	eachKind(t, func(b *bench) {
		defer b.lifeline()()
		b.call("background_run", backgroundArgs{Command: `exec 9>line; trap 'echo saved; exit' TERM
			until [ -e go ]; do sleep 0.02; done; echo one; sleep 600 & wait &`}, "task t1 is running")
		b.write("go", "")
		b.call("task_output", taskOutputArgs{ID: "t1", Wait: 60}, "one\n")
		b.call("task_output", taskOutputArgs{}, "no new output")
		b.call("task_output", taskOutputArgs{Offset: new(int64(0))}, "one\n")
		b.call("task_status", taskArgs{}, "t1 is running")

		b.env.Session = "other"
		b.refuses("task_stop", taskArgs{ID: "t1"}, "has none")
		b.env.Session = "one"
		b.refuses("task_output", taskArgs{ID: "t9"}, "one of t1")
		if !b.Busy() {
			b.Error("not busy while a task runs")
		}
		b.call("task_stop", taskArgs{ID: "1"}, "saved", "t1 is stopped")
		if b.Busy() {
			b.Error("busy after the stop")
		}
	})
}

func TestTaskOutputPagesWithoutLoss(t *testing.T) {
	b := newBench(t, sandbox.None)
	page := b.call("background_run", backgroundArgs{Command: "seq 2000; exit 4"}).Data.(TaskPage)
	pages := []string{page.Output}
	for page.Status == "running" || page.Next < page.Size {
		result := b.call("task_output", taskOutputArgs{Wait: 60})
		if page = result.Data.(TaskPage); len(result.Output) > b.env.Limit {
			t.Fatalf("a page of %d bytes would be clipped", len(result.Output))
		}
		pages = append(pages, page.Output)
	}
	all := strings.Join(pages, "")
	if strings.Count(all, "\n") != 2000 || !strings.HasSuffix(all, "\n2000\n") || *page.ExitCode != 4 {
		t.Errorf("read %d lines, then %v", strings.Count(all, "\n"), page)
	}
}

func TestF27TasksAndLogsAreBounded(t *testing.T) {
	b := newBench(t, sandbox.None)
	defer b.lifeline()()
	start := func(command string) *task {
		return must(b.startTask(b.env, command, must(b.shellJob(b.env, command, false))))
	}
	for range maxEnded + 2 {
		<-start("true").ended
	}
	for range maxRunningPerSession {
		start("exec sleep 600 9>line")
	}
	b.refuses("background_run", backgroundArgs{Command: "true"}, "task_stop")
	if n := len(b.tasksOf("one")); n != maxEnded+maxRunningPerSession {
		t.Errorf("%d tasks are kept", n)
	}
	b.Forget("one")

	log := newTaskLog()
	must(io.WriteString(log, strings.Repeat("é", 2*taskLogSize)))
	if text, from := log.page(0, 301); from == 0 || len(log.buf) > 2*taskLogSize || !utf8.ValidString(text) {
		t.Errorf("page from %d of %d kept bytes: %q", from, len(log.buf), text)
	}
}

func BenchmarkShell(b *testing.B) {
	for _, kind := range []sandbox.Kind{sandbox.None, sandbox.Landlock, sandbox.Bubblewrap, sandbox.Seatbelt} {
		b.Run(string(kind), func(b *testing.B) {
			bench := newBench(b, kind)
			bench.need("git", "go")
			bench.asOwner("git init -q")
			bench.env.Hidden = append(bench.env.Hidden, sandbox.Credentials(bench.env.Getenv)...)
			for b.Loop() {
				bench.call("shell", shellArgs{Command: "true"}, "status 0")
			}
		})
	}
}
