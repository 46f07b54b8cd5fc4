// Package shell holds the tools that run programs: shell, the background
// tasks, code_sandbox, git_info and diagnostics. Every call returns by its time
// limit with the output so far, and leaves no process behind but a task.
package shell

import (
	"fmt"
	"sync"

	"github.com/oa/oa/agent/tool"
	"github.com/oa/oa/internal/proc"
	"github.com/oa/oa/internal/sandbox"
)

// A Toolbox runs the commands of all conversations.
type Toolbox struct {
	// TaskEnded, if set before first use, is called when a background task has ended.
	TaskEnded func()

	procs   *proc.Manager
	box     *sandbox.Sandbox
	scratch scratch

	mu sync.Mutex
	// tasks is in order of start.
	tasks    []*task
	lastTask int
}

// New returns a Toolbox that keeps temporary folders in scratchDir, which no
// other Toolbox may use. It clears what an earlier one left there.
func New(procs *proc.Manager, box *sandbox.Sandbox, scratchDir string) (*Toolbox, error) {
	s, err := openScratch(scratchDir)
	if err != nil {
		return nil, fmt.Errorf("prepare the commands' temporary folder: %w", err)
	}
	return &Toolbox{procs: procs, box: box, scratch: s}, nil
}

// Tools returns the tools.
func (b *Toolbox) Tools() []tool.Tool {
	code := func(name string, effect tool.Effect, doc, keywords string) tool.Spec {
		return tool.Spec{Name: name, Doc: doc, Keywords: keywords, Group: tool.Code, Effect: effect}
	}
	return []tool.Tool{
		tool.New(tool.Spec{Name: "shell", Doc: shellDoc(), Keywords: "bash terminal execute command test build install",
			Group: tool.Core, Effect: tool.Command, Permits: true}, b.shell),
		tool.New(code("background_run", tool.Command, "Start a command that keeps running, such as a server.",
			"daemon watch long async process job"), b.backgroundRun),
		tool.New(code("task_status", tool.None, "Show background tasks.", "list running jobs processes"), b.taskStatus),
		tool.New(code("task_output", tool.None, "Read a background task's new output.", "log wait poll job"), b.taskOutput),
		tool.New(code("task_stop", tool.None, "Stop a background task.", "kill cancel end job process"), b.taskStop),
		tool.New(code("code_sandbox", tool.Command, "Run a snippet with no project and no network.",
			"python javascript typescript bash calculate evaluate script"), b.codeSandbox),
		tool.New(code("git_info", tool.Read, "Read git state.", "status diff log show branches blame history commit changes"), b.gitInfo),
		tool.New(code("diagnostics", tool.Command, "List compiler and linter findings.", "lint check errors vet types syntax"), b.diagnostics),
	}
}

// Busy reports whether a background task is running.
func (b *Toolbox) Busy() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.count((*task).running) > 0
}

// RunningTasks returns the commands of a conversation's tasks that have not ended.
func (b *Toolbox) RunningTasks(session string) (commands []string) {
	for _, t := range b.tasksOf(session) {
		if t.running() {
			commands = append(commands, t.command)
		}
	}
	return commands
}

// StopTasks ends a conversation's running tasks and returns their commands.
// Their logs and its temporary folder stay.
func (b *Toolbox) StopTasks(session string) (stopped []string) {
	var stops sync.WaitGroup
	for _, t := range b.tasksOf(session) {
		if t.running() {
			stopped = append(stopped, t.command)
			stops.Go(t.stop)
		}
	}
	stops.Wait()
	return stopped
}

// Forget stops a conversation's tasks and removes its temporary folder.
func (b *Toolbox) Forget(session string) {
	b.dropTasks(func(t *task) bool { return t.session == session })
	removeTree(b.scratch.sessionDir(session))
}

// Close does the same for every conversation.
func (b *Toolbox) Close() {
	b.dropTasks(func(*task) bool { return true })
	b.scratch.clear()
}
