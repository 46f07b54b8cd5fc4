package shell

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/oa/oa/agent/tool"
)

const (
	// startupWait catches a command that fails at once, which saves the model a round.
	startupWait = 300 * time.Millisecond
	// quietTime without output ends a burst of it.
	quietTime = 300 * time.Millisecond

	defaultPage = 16 << 10
	minPage     = 256
	// noteRoom keeps a page and its notes within the limit at which the loop clips.
	noteRoom = 400
)

type backgroundArgs struct {
	Command     string `json:"command" alias:"cmd,script"`
	Unsandboxed bool   `json:"unsandboxed,omitempty" desc:"Only after a denial"`
}

// Access always names the network, since nothing could reach a server that has none.
func (a backgroundArgs) Access(env *tool.Env) (tool.Access, error) {
	access, err := shellArgs{Command: a.Command, Unsandboxed: a.Unsandboxed}.Access(env)
	access.Network = true
	return access, err
}

type taskArgs struct {
	ID string `json:"id,omitempty" alias:"task_id,task"`
}

type taskOutputArgs struct {
	ID     string  `json:"id,omitempty" alias:"task_id,task"`
	Offset *int64  `json:"offset,omitempty" desc:"Byte to start at"`
	Wait   float64 `json:"wait,omitempty" desc:"Seconds to wait for output" alias:"timeout"`
}

// A TaskPage is a piece of a task's output.
type TaskPage struct {
	TaskState
	Output string `json:"output"`
	// Next is the offset after Output, and Size that after all output so far.
	Next int64 `json:"next"`
	Size int64 `json:"size"`
}

// A TaskList is the Data of task_status.
type TaskList struct {
	Tasks []TaskState `json:"tasks"`
}

func (b *Toolbox) backgroundRun(ctx context.Context, env *tool.Env, args backgroundArgs) (tool.Result, error) {
	command := strings.TrimSpace(args.Command)
	// Models add a & out of habit, and the shell's exit would then end the task.
	if bare, ok := strings.CutSuffix(command, " &"); ok {
		command = bare
	}
	j, err := b.shellJob(env, command, args.Unsandboxed)
	if err != nil {
		return tool.Result{}, err
	}
	t, err := b.startTask(env, command, j)
	if err != nil {
		return tool.Result{}, err
	}
	select {
	case <-t.ended:
	case <-ctx.Done():
	case <-time.After(startupWait):
	}
	result := t.read(env, nil)
	if t.running() {
		result.Output = withNotes(result.Output, "Read it with task_output and end it with task_stop.")
	} else {
		result.Failed = t.run.failed()
	}
	return result, nil
}

func (b *Toolbox) taskStatus(_ context.Context, env *tool.Env, args taskArgs) (tool.Result, error) {
	tasks := b.tasksOf(env.Session)
	if args.ID != "" {
		t, err := b.findTask(env.Session, args.ID)
		if err != nil {
			return tool.Result{}, err
		}
		tasks = []*task{t}
	}
	list := TaskList{Tasks: []TaskState{}}
	var lines []string
	for _, t := range tasks {
		state := t.state()
		list.Tasks = append(list.Tasks, state)
		firstLine, _, _ := strings.Cut(t.command, "\n")
		lines = append(lines, fmt.Sprintf("%s (%g s): %.100s", state, state.Seconds, firstLine))
	}
	return tool.Result{Output: cmp.Or(strings.Join(lines, "\n"), "No background tasks."), Data: list}, nil
}

func (b *Toolbox) taskOutput(ctx context.Context, env *tool.Env, args taskOutputArgs) (tool.Result, error) {
	t, err := b.findTask(env.Session, args.ID)
	if err != nil {
		return tool.Result{}, err
	}
	if args.Wait < 0 || args.Offset != nil && *args.Offset < 0 {
		return tool.Result{}, errors.New("offset and wait cannot be negative; leave them out to read the new output")
	}
	if args.Wait > 0 {
		limit, _ := timeLimit(args.Wait)
		waiting, cancel := context.WithTimeout(ctx, limit)
		defer cancel()
		t.awaitOutput(waiting, args.Offset)
	}
	return t.read(env, args.Offset), nil
}

func (b *Toolbox) taskStop(_ context.Context, env *tool.Env, args taskArgs) (tool.Result, error) {
	t, err := b.findTask(env.Session, args.ID)
	if err != nil {
		return tool.Result{}, err
	}
	t.stop()
	return t.read(env, nil), nil
}

// awaitOutput returns when the task has ended, or has written something new and then paused.
func (t *task) awaitOutput(ctx context.Context, offset *int64) {
	t.mu.Lock()
	from := *cmp.Or(offset, &t.unread)
	t.mu.Unlock()
	for {
		var quiet <-chan time.Time
		if t.log.size() > from {
			quiet = time.After(quietTime)
		}
		select {
		case <-t.log.grew:
			continue
		case <-quiet:
		case <-t.ended:
		case <-ctx.Done():
		}
		return
	}
}

// read returns one page from offset, or from where the last read ended.
func (t *task) read(env *tool.Env, offset *int64) tool.Result {
	// The state comes first, so that a task shown as ended has no more output to come.
	page := TaskPage{TaskState: t.state()}
	t.mu.Lock()
	from := *cmp.Or(offset, &t.unread)
	raw, start := t.log.page(from, max(minPage, cmp.Or(env.Limit, defaultPage)-noteRoom))
	page.Output, page.Next, page.Size = plainText(raw), start+int64(len(raw)), t.log.size()
	t.unread = page.Next
	t.mu.Unlock()

	var notes []string
	if start > from {
		notes = append(notes, fmt.Sprintf("%d earlier bytes were not kept", start-from))
	}
	switch {
	case page.Next < page.Size:
		notes = append(notes, fmt.Sprintf("%d more bytes: call task_output again, or with offset=%d for the end",
			page.Size-page.Next, max(page.Next, page.Size-int64(len(raw)))))
	case page.Status != "running":
		run := t.run
		run.Output = page.Output
		notes = append(notes, explain(env, t.command, &run, t.policy)...)
	case raw == "":
		notes = append(notes, "no new output")
	}
	return tool.Result{Output: withNotes(page.Output, append(notes, page.String())...), Data: page, Untrusted: strangerIn(t.command)}
}
