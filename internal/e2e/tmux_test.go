//go:build linux

package e2e

import (
	"fmt"
	"os/exec"
	"strconv"
	"strings"
	"time"
)

// A pane is oa's terminal UI in a real tmux, on a socket of its own. A shell stays behind when oa exits.
type pane struct {
	*world
	socket string
}

const shellPrompt = "shell>"

func (w *world) inTmux(width, height int, args ...string) *pane {
	w.Helper()
	if _, err := exec.LookPath("tmux"); err != nil {
		w.Skip("tmux is not installed")
	}
	p := &pane{world: w, socket: fmt.Sprintf("%s/tmux-%d", w.root, time.Now().UnixNano())}
	p.tmux("new-session", "-d", "-x", strconv.Itoa(width), "-y", strconv.Itoa(height), "-c", w.project, "env PS1='"+shellPrompt+" ' bash --norc")
	// The server is gone already if the test has closed the window.
	w.Cleanup(func() { _ = p.command("kill-server").Run() })
	return p.sees(shellPrompt).run(args...)
}

func (p *pane) run(args ...string) *pane {
	p.Helper()
	return p.types("clear; oa " + strings.Join(args, " ")).press("Enter").sees("Cost")
}

func (p *pane) command(args ...string) *exec.Cmd {
	cmd := exec.Command("tmux", append([]string{"-u", "-S", p.socket, "-f", "/dev/null"}, args...)...)
	cmd.Env = append([]string{"LANG=C.UTF-8"}, p.environ...)
	return cmd
}

func (p *pane) tmux(args ...string) string {
	p.Helper()
	out, err := p.command(args...).CombinedOutput()
	if err != nil {
		p.Fatalf("tmux %q: %v: %s", args, err, out)
	}
	return string(out)
}

func (p *pane) screen() string { return p.tmux("capture-pane", "-p") }

func (p *pane) format(format string) string {
	return strings.TrimSpace(p.tmux("display-message", "-p", format))
}

func (p *pane) press(keys ...string) *pane {
	p.Helper()
	p.tmux(append([]string{"send-keys"}, keys...)...)
	return p
}

func (p *pane) types(text string) *pane { return p.press("-l", "--", text) }

func (p *pane) sends(text string) *pane { return p.types(text).press("Enter") }

func (p *pane) pastes(text string) *pane {
	p.Helper()
	p.tmux("set-buffer", "--", text, ";", "paste-buffer", "-p", "-d")
	return p
}

func (p *pane) until(what string, met func(screen string) bool) *pane {
	p.Helper()
	for deadline := time.Now().Add(patience); !met(p.screen()); time.Sleep(25 * time.Millisecond) {
		if time.Now().After(deadline) {
			p.Fatalf("gave up waiting for %s:\n%s", what, p.screen())
		}
	}
	return p
}

func (p *pane) sees(parts ...string) *pane {
	p.Helper()
	for _, part := range parts {
		p.until(strconv.Quote(part), func(screen string) bool { return strings.Contains(screen, part) })
	}
	return p
}

func (p *pane) loses(text string) *pane {
	p.Helper()
	return p.until("the end of "+strconv.Quote(text), func(screen string) bool { return !strings.Contains(screen, text) })
}

// rests waits until no task is running and the editor is empty.
func (p *pane) rests() *pane { return p.sees("Give a task").loses("Esc stops") }

// chooses answers a card, once that takes keys.
func (p *pane) chooses(number string) *pane {
	p.Helper()
	return p.sees("❯ 1.").press(number)
}

// isRestored waits for the shell, and checks that the terminal is as it was.
func (p *pane) isRestored() *pane {
	p.Helper()
	p.loses("Cost").sees(shellPrompt)
	if modes := p.format("#{alternate_on} #{mouse_any_flag} #{cursor_flag}"); modes != "0 0 1" {
		p.Errorf("alternate screen, mouse and cursor are %s", modes)
	}
	return p
}

// pid is that of the oa which the shell is running.
func (p *pane) pid() int {
	shell := p.format("#{pane_pid}")
	pid, err := strconv.Atoi(strings.TrimSpace(p.read("/proc/" + shell + "/task/" + shell + "/children")))
	if err != nil {
		p.Skip("this kernel does not list a process's children")
	}
	return pid
}
