package live

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/oa/oa/telegram/desk"
)

// A Turn collects the events of one turn for the admin: the newest steps, and below them the reply that is being written.
// It shows calls and notices, which no lesser rank may see. The zero Turn is ready, and may join a turn that has begun.
// It is not safe for concurrent use.
type Turn struct {
	// answers are replies that were complete when another message came.
	answers []string
	folded  tally
	steps   []step
	reply   []byte
	// steered is set from a later message until it is answered, and paused between a request's end and the next word.
	told, steered, paused bool
	// warnings are the notices that came after the last word of the reply. They may correct it, so they stay.
	warnings []string
	// retry says why the reply is being written anew, until that begins.
	retry  string
	ending *desk.Fate
}

// A step is a call, or else a line of Markdown: a notice, or the start of what the model said before a call.
type step struct {
	call *call
	line string
}

const (
	// stepsWhileRunning and stepsAtEnd are how many lines stand above the reply.
	stepsWhileRunning, stepsAtEnd = 8, 5
	asideLength, noticeLength     = 160, 240
	mostWarnings                  = 6
)

// Add takes the turn's next event, and reports whether Text may have changed.
func (t *Turn) Add(e desk.Event) (changed bool) {
	switch e.Step {
	case desk.Began:
		changed, t.ending = t.ending != nil, nil
		return changed
	case desk.Told:
		// The first message is the task, unless the turn was joined late.
		t.steered, t.told = t.told || len(t.reply) > 0 || len(t.steps) > 0, true
		return false
	case desk.Spent:
		t.paused = true
		return false
	case desk.Wrote:
		t.write(e.Text)
	case desk.Retried:
		t.reply, t.retry = nil, "↻ "+Prose(cmp.Or(e.Text, "Trying again."), noticeLength)
	case desk.Noted:
		t.note(e.Text)
	case desk.Called:
		t.begin(e)
	case desk.Returned:
		t.finish(e)
	case desk.Asked:
		t.ask(e)
	case desk.Settled:
		if c := t.find(func(c *call) bool { return c.state == waiting && c.approval == e.ID }); c != nil {
			c.state = running
		}
	case desk.Ended:
		t.ending = &desk.Fate{State: e.State, Error: e.Error, Answers: slices.Clone(t.answers)}
		if e.Text != "" && !slices.Contains(t.answers, strings.TrimSpace(e.Text)) {
			t.ending.Answers = append(t.ending.Answers, e.Text)
		}
	default:
		return false
	}
	t.steps = fold(t.steps, &t.folded, stepsWhileRunning)
	return true
}

// write adds to the reply. A new request goes on with an answer that was cut off, unless a message has come since.
func (t *Turn) write(piece string) {
	if t.steered && t.paused {
		if said := t.takeReply(); said != "" {
			t.answers = append(t.answers, said)
		}
		t.steered = false
	}
	t.listWarnings()
	t.reply, t.retry, t.paused = append(t.reply, piece...), "", false
}

func (t *Turn) takeReply() string {
	said := strings.TrimSpace(string(t.reply))
	t.reply = nil
	return said
}

func (t *Turn) note(text string) {
	line := "ℹ️ " + Prose(text, noticeLength)
	if strings.TrimSpace(text) != "" && !slices.Contains(t.warnings, line) {
		t.warnings = append(t.warnings, line)
		t.warnings = t.warnings[max(len(t.warnings)-mostWarnings, 0):]
	}
}

// listWarnings makes steps of the notices that the work has passed.
func (t *Turn) listWarnings() {
	for _, line := range t.warnings {
		t.steps = append(t.steps, step{line: line})
	}
	t.warnings = nil
}

// closingTool hands in the answer, which is shown as such.
const closingTool = "task_complete"

func (t *Turn) begin(e desk.Event) {
	if e.Name == closingTool {
		return
	}
	if said := t.takeReply(); said != "" {
		t.steps = append(t.steps, step{line: "💬 " + Prose(said, asideLength)})
	}
	t.listWarnings()
	t.steps, t.retry = append(t.steps, step{call: newCall(e)}), ""
}

func (t *Turn) finish(e desk.Event) {
	if c := t.find(func(c *call) bool { return c.open() && c.id == e.ID }); c != nil {
		c.finish(e)
	} else if e.Name == closingTool && len(t.reply) > 0 {
		// Its summary follows, and must not run on from the words before the call.
		t.reply = append(t.reply, "\n\n"...)
	}
}

// ask marks the call that an approval is about. They share no ID, and the arguments may have been repaired.
func (t *Turn) ask(e desk.Event) {
	asked := newCall(e)
	c := t.find(func(c *call) bool { return c.approval == e.ID })
	if c == nil {
		c = t.find(func(c *call) bool { return c.open() && c.name == asked.name && c.gist == asked.gist })
	}
	if c == nil {
		c = t.find(func(c *call) bool { return c.open() && c.name == asked.name })
	}
	if c != nil && c.open() {
		c.state, c.approval = waiting, e.ID
	}
}

func (t *Turn) find(match func(*call) bool) *call {
	for _, s := range t.steps {
		if s.call != nil && match(s.call) {
			return s.call
		}
	}
	return nil
}

// fold counts and removes the oldest steps beyond most. A call that is still open stays, since its result will come.
func fold(steps []step, folded *tally, most int) []step {
	over := len(steps) - most
	return slices.DeleteFunc(steps, func(s step) bool {
		if over <= 0 || s.call != nil && s.call.open() {
			return false
		}
		if over--; s.call != nil {
			folded.add(s.call)
		}
		return true
	})
}

// Text returns the Markdown to show now, which is "" until there is something. After the Ended event it is the Final text.
func (t *Turn) Text() string {
	if t.ending != nil {
		return t.Final(*t.ending)
	}
	list, steps := []string{t.folded.line()}, t.steps
	if later := len(steps) - stepsWhileRunning; later > 1 {
		// A round of many calls, none of which has returned.
		steps = append(slices.Clone(steps[:stepsWhileRunning]), step{line: fmt.Sprintf("… and %d more calls", later)})
	}
	for _, s := range steps {
		list = append(list, s.String())
	}
	return paragraphs(slices.Concat([]string{lines(list)}, t.answers, []string{string(t.reply), lines(append([]string{t.retry}, t.warnings...))}))
}

// Final returns the text that stays: the last calls, the answers, and what must be said about them.
// For a turn that completed with no call, that is just the Ending.
func (t *Turn) Final(fate desk.Fate) string {
	folded := t.folded
	var steps []step
	for _, s := range t.steps {
		if s.call != nil {
			c := *s.call
			if c.open() {
				c.state = abandoned
			}
			steps = append(steps, step{call: &c})
		}
	}
	if len(steps)+folded.calls == 0 && fate.State == desk.Complete {
		return Ending(fate)
	}
	steps = fold(steps, &folded, stepsAtEnd)
	list := []string{folded.line()}
	for _, s := range steps {
		list = append(list, s.String())
	}
	said := answers(fate)
	if part := strings.TrimSpace(string(t.reply)); fate.State != desk.Complete && !slices.ContainsFunc(said, func(answer string) bool { return strings.Contains(answer, part) }) {
		// What the admin was reading does not vanish when the turn is cut short.
		said = append(said, part)
	}
	return paragraphs(slices.Concat([]string{lines(list)}, said, []string{lines(t.warnings), verdict(fate.State, fate.Error)}))
}

func (s step) String() string {
	if s.call != nil {
		return s.call.line()
	}
	return s.line
}

// lines joins with Markdown's hard line break. A quote would set them apart better, but can hold no code,
// and outside code Telegram makes links of addresses and commands of paths.
func lines(list []string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(list), func(line string) bool { return line == "" }), "  \n")
}
