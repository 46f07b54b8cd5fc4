package compact

import (
	"slices"
	"sync"

	"github.com/oa/oa/agent/history"
)

// A state says what became of a task, in the words that the model is shown.
type state string

const (
	current  state = "current task"
	finished state = "finished"
	// answered is for a task that may or may not be over: its answer was a question or a plan, or was taken as one.
	answered state = "answered"
	stopped  state = "stopped by the user"
	broken   state = "broken off"
)

// A message is something that the user said, with what came of it.
type message struct {
	history.Entry
	// step is its place among the steps, and task the place of its task's first message among the messages.
	step, task int
	// answer is the reply that ended the work on it, if no other message came first.
	answer history.Entry
	// brokenBy says how that work was broken off, if it was.
	brokenBy history.Status
	// acted is set when that work changed something, and planned when its answer is a plan.
	acted, planned bool
	// state is that of its task.
	state state
	// constraints reads those of the text, once however many records are tried.
	constraints func() []constraint
	// pinned marks those messages of the current task that stay whatever they cost.
	pinned bool
}

func (m message) open() bool { return m.state == current }

func (m message) replied() bool { return m.answer.Kind == history.Reply }

// LastTask returns the entries of the task in hand, or of the one that ended last.
func LastTask(entries []history.Entry, endings history.Endings) []history.Entry {
	steps := history.Steps(entries)
	said := readMessages(steps, endings)
	if len(said) == 0 {
		return nil
	}
	return slices.Concat(steps[lastBegun(said).step:]...)
}

// lastBegun returns the first message of the last task.
func lastBegun(said []message) message { return said[said[len(said)-1].task] }

// readMessages finds the user's messages, and the tasks that they make up.
func readMessages(steps [][]history.Entry, endings history.Endings) []message {
	var said []message
	for i, step := range steps {
		if step[0].Kind == history.Said {
			read := sync.OnceValue(func() []constraint { return constraints(step[0].Text) })
			said = append(said, message{Entry: step[0], step: i, constraints: read})
		}
		if len(said) > 0 {
			said[len(said)-1].follow(step, endings[step[len(step)-1].ID])
		}
	}
	for i := 1; i < len(said); i++ {
		join(said[:i+1])
	}
	for end := len(said); end > 0; end = said[end-1].task {
		task := said[said[end-1].task:end]
		for i, state := 0, stateOf(said, end-1); i < len(task); i++ {
			task[i].state = state
		}
	}
	return said
}

// follow takes in the next step of the work on a message, and how a turn ended there if one did.
func (m *message) follow(step []history.Entry, ending history.Ending) {
	first := step[0]
	m.acted = m.acted || slices.ContainsFunc(step, func(e history.Entry) bool { return e.Acted })
	m.answer, m.planned = history.Entry{}, false
	switch {
	case ending.Broken():
		m.brokenBy = ending.Status
	case first.Interrupted():
		// It is no answer, and takes nothing up again.
	case first.Kind == history.Reply && len(first.Calls) == 0:
		m.answer, m.planned, m.brokenBy = first, ending.Planning, ""
	default:
		m.brokenBy = ""
	}
}

// join puts the last message in the task before it, or in a new one.
func join(said []message) {
	at := len(said) - 1
	m, before := &said[at], said[at-1]
	if m.task = at; !continues(before, m.Text) {
		return
	}
	begun := before.task
	// What is approved is the last draft of a plan, and the task is all that was said to get there.
	for before.planned && begun > 0 && said[begun-1].planned {
		begun = said[begun-1].task
	}
	m.task = before.task
	for i := begun; begun < before.task && i <= at; i++ {
		said[i].task = begun
	}
}

// continues reports whether a text belongs to the task of the message before it.
func continues(before message, text string) bool {
	switch {
	case !before.replied() && before.brokenBy == "":
		// It came in mid-work, and steers.
		return true
	case isAssent(text):
		return true
	case before.brokenBy == history.Stopped:
		return false
	case before.brokenBy != "":
		// Nobody has called the task off, so only another order replaces it.
		return leansBack(text) || !standsAlone(text)
	case !asksUser(before.answer.Text):
		return false
	}
	onlyAsked := !before.acted && len(before.answer.Text) <= questionBytes
	return leansBack(text) || (onlyAsked || within(text, replyTokens)) && !standsAlone(text)
}

// stateOf returns the state of the task whose last message is at a place.
func stateOf(said []message, at int) state {
	m, last := said[at], at == len(said)-1
	switch {
	case last && !m.replied():
		// Even after a stop, since the next request may be that of /resume.
		return current
	case m.brokenBy == history.Stopped:
		return stopped
	case m.brokenBy != "":
		return broken
	case m.planned, asksUser(m.answer.Text), !last && isFragment(said[at+1].Text):
		return answered
	}
	return finished
}

// pin marks the newest message of the current task and, if they fit the limit,
// the one that took it up after a break and its first. It returns the size so far plus theirs.
func pin(said []message, size, limit int) int {
	first := slices.IndexFunc(said, message.open)
	if first < 0 {
		return size
	}
	newest := len(said) - 1
	resumed := newest
	for resumed > first && (said[resumed-1].brokenBy == "" || isAssent(said[resumed].Text)) {
		resumed--
	}
	for _, at := range []int{newest, resumed, first} {
		cost := history.MeasureStep(said[at].Entry)
		if !said[at].pinned && (at == newest || size+cost <= limit) {
			said[at].pinned, size = true, size+cost
		}
	}
	return size
}

// agreed returns the replies that the user approved or answered in the current task. They are a part of what is asked.
func agreed(said []message) []history.Entry {
	var replies []history.Entry
	for i, m := range said {
		// A draft that was sent back is not agreed.
		if m.open() && m.replied() && continues(m, said[i+1].Text) {
			replies = append(replies, m.answer)
		}
	}
	return replies
}
