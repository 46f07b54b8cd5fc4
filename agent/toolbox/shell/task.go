package shell

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/oa/oa/agent/tool"
	"github.com/oa/oa/internal/sandbox"
)

const (
	maxRunningPerSession = 8
	maxRunning           = 32
	// maxEnded is how many ended tasks keep their logs, over all conversations.
	maxEnded  = 16
	taskGrace = 3 * time.Second
)

// A task is a command that outlives the call that started it.
type task struct {
	id, session, command string
	began                time.Time
	process              *sandbox.Process
	policy               *sandbox.Policy
	log                  *taskLog
	// ended is closed once run is filled in.
	ended chan struct{}
	run   Run

	mu      sync.Mutex
	stopped bool
	// unread is the offset in log at which task_output goes on.
	unread int64
}

// A TaskState describes a background task.
type TaskState struct {
	ID      string `json:"id"`
	Command string `json:"command"`
	// Status is running, exited or stopped. Only an exited task has an ExitCode.
	Status   string  `json:"status"`
	ExitCode *int    `json:"exit_code,omitempty"`
	Seconds  float64 `json:"seconds"`
}

func (s TaskState) String() string {
	if s.ExitCode != nil {
		return fmt.Sprintf("task %s exited with status %d", s.ID, *s.ExitCode)
	}
	return fmt.Sprintf("task %s is %s", s.ID, s.Status)
}

func (t *task) running() bool {
	select {
	case <-t.ended:
		return false
	default:
		return true
	}
}

func (t *task) state() TaskState {
	state := TaskState{ID: t.id, Command: t.command, Status: "running", Seconds: time.Since(t.began).Round(time.Second).Seconds()}
	if t.running() {
		return state
	}
	state.Status, state.Seconds = "stopped", t.run.Seconds
	if !t.run.Cancelled {
		state.Status, state.ExitCode = "exited", &t.run.ExitCode
	}
	return state
}

func (t *task) stop() {
	t.mu.Lock()
	t.stopped = true
	t.mu.Unlock()
	t.process.Stop(taskGrace)
	select {
	case <-t.ended:
	case <-time.After(taskGrace):
	}
}

func (b *Toolbox) startTask(env *tool.Env, command string, j job) (*task, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.count((*task).running) >= maxRunning ||
		b.count(func(t *task) bool { return t.running() && t.session == env.Session }) >= maxRunningPerSession {
		return nil, fmt.Errorf("too many background tasks are running (at most %d here, %d in all); end one with task_stop", maxRunningPerSession, maxRunning)
	}
	t := &task{session: env.Session, command: command, began: time.Now(), policy: j.policy, log: newTaskLog(), ended: make(chan struct{})}
	var err error
	if t.process, err = b.start(j, t.log); err != nil {
		return nil, err
	}
	b.lastTask++
	t.id = fmt.Sprintf("t%d", b.lastTask)
	b.tasks = append(b.tasks, t)
	go b.await(t)
	return t, nil
}

func (b *Toolbox) await(t *task) {
	t.run.record(t.process.Finish())
	t.run.Seconds = time.Since(t.began).Round(time.Second).Seconds()
	t.mu.Lock()
	t.run.Cancelled = t.stopped
	t.mu.Unlock()

	b.mu.Lock()
	ended := func(t *task) bool { return !t.running() }
	if b.count(ended) >= maxEnded {
		oldest := slices.IndexFunc(b.tasks, ended)
		b.tasks = slices.Delete(b.tasks, oldest, oldest+1)
	}
	close(t.ended)
	b.mu.Unlock()
	if b.TaskEnded != nil {
		b.TaskEnded()
	}
}

// count needs b.mu held.
func (b *Toolbox) count(match func(*task) bool) (n int) {
	for _, t := range b.tasks {
		if match(t) {
			n++
		}
	}
	return n
}

func (b *Toolbox) tasksOf(session string) []*task {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(b.tasks), func(t *task) bool { return t.session != session })
}

// findTask finds one of the conversation's own tasks. With no id that is its only one.
func (b *Toolbox) findTask(session, id string) (*task, error) {
	tasks := b.tasksOf(session)
	var ids []string
	for _, t := range tasks {
		if t.id == id || t.id == "t"+id || id == "" && len(tasks) == 1 {
			return t, nil
		}
		ids = append(ids, t.id)
	}
	if len(ids) == 0 {
		return nil, fmt.Errorf("no task %q: this conversation has none; start one with background_run", id)
	}
	return nil, fmt.Errorf("no task %q; set id to one of %s", id, strings.Join(ids, ", "))
}

func (b *Toolbox) dropTasks(match func(*task) bool) {
	var stops sync.WaitGroup
	b.mu.Lock()
	for _, t := range b.tasks {
		if match(t) {
			stops.Go(t.stop)
		}
	}
	b.tasks = slices.DeleteFunc(b.tasks, match)
	b.mu.Unlock()
	stops.Wait()
}
