package guide

import (
	"slices"

	"github.com/oa/oa/agent/task"
	"github.com/oa/oa/agent/tool"
)

// timeArgs has the arguments of every time tool that a guide calls.
type timeArgs struct {
	Action  string `json:"action,omitempty"`
	Task    string `json:"task,omitempty"`
	Message string `json:"message,omitempty"`
	Due     string `json:"due,omitempty"`
	ID      string `json:"id,omitempty"`
}

// keepTime obeys an order about reminders or jobs. The tools get the user's own words and find the time in them,
// which a weak model would get wrong, and their reply is the answer, since it says what was understood.
func (g *guide) keepTime(request string) (answer string, handled bool, err error) {
	order, settled := task.ToKeepTime(request)
	if !settled {
		if !task.OnTime(request) || g.order.AboutFiles {
			return "", false, nil
		}
		return g.chooseOnTime()
	}
	args := timeArgs{Action: order.Action, Message: order.Text, Due: order.Until, ID: order.Which}
	switch {
	case order.Tool == "scheduler":
		args.Task, args.Message = order.Text, ""
	case order.Action == "set" && order.Until == "":
		args.Due, args.Message = order.Text, ""
	}
	result, err := g.insist(order.Tool, encode(args), "I will use "+order.Tool+".")
	if err != nil {
		return "", true, g.failure(err)
	}
	return result.Output, true, nil
}

// chooseOnTime is choose for a request that only may be about reminders or jobs.
func (g *guide) chooseOnTime() (answer string, handled bool, err error) {
	// A guess must not leave a job behind that runs for ever, so the scheduler is not offered, and a question changes nothing.
	found := slices.DeleteFunc(g.Tools("agenda reminder"), func(t *tool.Tool) bool {
		return t.Name != "agenda" && (t.Name != "reminder" || g.order.Asks)
	})
	if len(found) == 0 || !task.SpeaksOfReminders(g.text) {
		return "", false, nil
	}
	options := []option{{inWords, g.answer}}
	for _, t := range found {
		options = slices.Insert(options, 0, g.toolOption(t))
	}
	answer, err = g.pick(options)
	return answer, true, err
}
