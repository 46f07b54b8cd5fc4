package agent

import (
	"errors"

	"github.com/oa/oa/agent/history"
	"github.com/oa/oa/agent/policy"
	"github.com/oa/oa/agent/tool"
)

// preview adds to a question what its call would do. It returns the error of a call that would fail, and so needs no question.
func (t *turn) preview(call *tool.Call, question *Event) (err error) {
	defer survive(&err)
	result, err := call.Preview(t.ctx)
	if err == nil && result.Failed {
		err = errors.New(result.Output)
	}
	switch {
	case t.ctx.Err() != nil:
		return refusal("the task was stopped")
	case err != nil && t.mayRead(call.Access.Writes):
		return tool.Teach(err)
	case err != nil:
		// Even the lack of a question would tell the model something of the file.
		result.Output = "This would fail, and the model would be told: " + history.Excerpt(t.Redact(err.Error()), 2*excerptBytes)
	}
	if question.Diff = t.Redact(result.Diff); result.Output != "" {
		question.Output = new(t.Redact(result.Output))
	}
	return nil
}

// mayRead reports whether file_read would show the model these files unasked.
func (t *turn) mayRead(paths []string) bool {
	read, err := t.agent.tools.Find("file_read")
	return err == nil && t.Gate.Check(read.Spec, tool.Access{Reads: paths}).Verdict == policy.Allow
}
