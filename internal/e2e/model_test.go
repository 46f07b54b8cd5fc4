//go:build linux

package e2e

import (
	"encoding/json"
	"sync"

	"github.com/oa/oa/internal/testkit/modelserver"
)

// A model answers with the steps that a test has queued, and with lastWord when there are none.
type model struct {
	*modelserver.Server
	mu    sync.Mutex
	steps []modelserver.Step
}

const lastWord = "That is all."

func startModel(config modelserver.Config) (_ *model, err error) {
	m := new(model)
	if config.Script == nil {
		config.Script = m.next
	}
	m.Server, err = modelserver.Start(config)
	return m, err
}

func (m *model) queue(steps ...modelserver.Step) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.steps = append(m.steps, steps...)
}

func (m *model) next(*modelserver.Request) modelserver.Step {
	m.mu.Lock()
	defer m.mu.Unlock()
	if len(m.steps) == 0 {
		return modelserver.Say(lastWord)
	}
	step := m.steps[0]
	m.steps = m.steps[1:]
	return step
}

// last returns the newest request, or the zero one.
func (m *model) last() modelserver.Request {
	if requests := m.Requests(); len(requests) > 0 {
		return requests[len(requests)-1]
	}
	return modelserver.Request{}
}

// call returns a call whose arguments are pairs of name and text.
func call(tool string, pairs ...string) modelserver.Step {
	args := map[string]string{}
	for i := 0; i < len(pairs); i += 2 {
		args[pairs[i]] = pairs[i+1]
	}
	encoded, _ := json.Marshal(args)
	return modelserver.Call(tool, string(encoded))
}

func shell(command string) modelserver.Step { return call("shell", "command", command) }
