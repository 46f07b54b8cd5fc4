//go:build linux

package e2e

import (
	"fmt"
	"io"
	"os"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"
)

// A terminal is a client on a real pseudo-terminal. Its stdout holds the whole screen.
type terminal struct {
	*client
	keys  *os.File
	asked int
}

func (w *world) onTerminal(args ...string) *terminal {
	keys, err := os.OpenFile("/dev/ptmx", os.O_RDWR|syscall.O_NOCTTY, 0)
	if err != nil {
		w.Skip("no pseudo-terminal:", err)
	}
	w.Cleanup(func() { keys.Close() })
	w.must(unix.IoctlSetPointerInt(int(keys.Fd()), unix.TIOCSPTLCK, 0))
	number, err := unix.IoctlGetInt(int(keys.Fd()), unix.TIOCGPTN)
	w.must(err)
	screen, err := os.OpenFile(fmt.Sprint("/dev/pts/", number), os.O_RDWR|syscall.O_NOCTTY, 0)
	w.must(err)
	defer screen.Close()
	c := w.command(program, args...)
	c.cmd.Stdin, c.cmd.Stdout, c.cmd.Stderr, c.cmd.SysProcAttr.Setctty = screen, screen, screen, true
	go func() { _, _ = io.Copy(&c.stdout, keys) }()
	return &terminal{client: c.start(), keys: keys}
}

// question waits for the next one.
func (t *terminal) question() *terminal {
	t.w.Helper()
	t.asked++
	t.w.await(fmt.Sprint("question ", t.asked), func() bool {
		return strings.Count(t.stdout.String(), "[N]o")+strings.Count(t.stdout.String(), "[y/N]") >= t.asked
	})
	return t
}

func (t *terminal) answer(line string) *terminal {
	t.w.Helper()
	_, err := t.question().keys.WriteString(line + "\n")
	t.w.must(err)
	return t
}

func TestApprovalsOnATerminal(t *testing.T) {
	w := newWorld(t)
	w.setenv("OA_TRUST_PROJECT=", "OA_APPROVAL=ask")
	w.model.queue(shell("touch once"), shell("touch refused"), shell("mkdir -p always"))
	term := w.onTerminal("have a go").answer("y").answer("y").answer("n").answer("a")
	term.shows(lastWord).exits(0)
	w.holds(term.stdout.String(), "Trust "+w.project, "command: touch once", "in "+w.project)
	w.holds(string(w.model.last().Body), "the user said no")
	if !w.exists("once") || w.exists("refused") || !w.exists("always") {
		t.Fatalf("the answers were not followed:\n%s", &term.stdout)
	}

	// Only "always" outlives the task, and it is kept out of the project.
	w.model.queue(shell("touch once"), shell("mkdir -p always"))
	if results := w.task("again"); results[0].ok || !results[1].ok || w.exists(".oa") {
		t.Errorf("with no terminal: %+v", results)
	}
	_, rule, _ := strings.Cut(w.oa("/approvals"), "Always allowed here: ")
	w.oa("/approvals forget " + rule)
	if w.model.queue(shell("mkdir -p always")); w.task("again")[0].ok {
		t.Errorf("%s is not forgotten", rule)
	}
}

func TestQuestionThatTimedOutDoesNotTakeTheNextAnswer(t *testing.T) {
	w := newWorld(t)
	w.setenv("OA_APPROVAL=ask", "OA_APPROVAL_TIMEOUT=3s")
	w.model.queue(shell("touch first"), shell("touch second"))
	w.onTerminal("have a go").question().answer("y").exits(0)
	if w.exists("first") || !w.exists("second") {
		t.Errorf("first ran: %t, second ran: %t", w.exists("first"), w.exists("second"))
	}
	w.holds(string(w.model.last().Body), "gave no answer")
}

func TestPlanIsApprovedOnATerminal(t *testing.T) {
	w := newWorld(t)
	term := w.onTerminal("/plan", "add a greeting")
	term.shows("Carry this plan out?")
	w.model.queue(call("file_write", "path", "hello.txt", "content", "hello"))
	term.answer("y").exits(0)
	w.holds(w.read("hello.txt"), "hello")
}

func TestF26RulesCoverWholeCommands(t *testing.T) {
	w := newWorld(t)
	w.setenv("OA_APPROVAL=ask")
	w.write(".oa/permissions.toml", `allow = ["shell(echo build *)", "shell(echo lint *)"]`)
	w.write("photos/cat.jpg", "cat")
	w.model.queue(shell("echo build && echo lint"), shell("echo build && rm -r photos"))
	term := w.onTerminal("build it").answer("")
	term.shows(lastWord).exits(0)
	_, question, _ := strings.Cut(term.stdout.String(), "Approve shell?")
	w.holds(question, "rm -r photos")
	w.holds(string(w.model.last().Body), `build\nlint`, "Refused, and not run")
	if !w.exists("photos/cat.jpg") {
		t.Error("the photos are gone")
	}
}

func TestQuestionShowsTheDiffAndTakesAMessage(t *testing.T) {
	w := newWorld(t)
	w.setenv("OA_APPROVAL=ask")
	w.write("a.txt", "above\nold\n")
	w.model.queue(call("file_edit", "path", "a.txt", "old_string", "old", "new_string", "new"))
	term := w.onTerminal("go on").answer("No, use Make instead")
	term.shows(lastWord).exits(0)
	w.holds(term.stdout.String(), "@@ -1,2 +1,2 @@", " above", "-old", "+new")
	w.holds(string(w.model.last().Body), "do what it says instead", "No, use Make instead")
}
