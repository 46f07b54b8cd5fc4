package compact

import (
	"slices"

	"github.com/oa/oa/agent/history"
)

// A Plan says how far to compact. Its sizes are estimated tokens.
type Plan struct {
	Mode Mode
	// Threshold is the size at which the next compaction is due, and Limit the size that no request may pass.
	Threshold, Limit int
	// Gain is the least saving that is worth the engine's cache, while the request is within Limit.
	Gain int
	// Pressed makes room even in a request that is far below Threshold.
	Pressed bool
	// Recent is how many of the newest messages stay whole, as far as they fit. Deep doubles them and their room.
	Recent int
	Deep   bool
	// Plain is set for a model that copies any list or call that it is shown.
	Plain bool
	// Display shortens an absolute path.
	Display func(path string) string
	// Summarise, if set, returns a model's answer, or "" when the digest has to serve. An error ends the compaction.
	Summarise func(Query) (string, error)
}

// An Outcome says how far a compaction went.
type Outcome int

// The outcomes. After the first two, nothing has changed.
const (
	// Needless means that too little would be saved.
	Needless Outcome = iota
	// TooLarge means that what has to stay does not fit.
	TooLarge
	Elided
	Dropped
	Digested
	Summarised
)

const (
	// leastRoom holds the headings of a record and a line or two.
	leastRoom = 300
	// leastCap is the fewest bytes that a result is shrunk to.
	leastCap = 200
)

// A job is one compaction in the making.
type job struct {
	Plan
	conv  *history.Conversation
	old   history.Compaction
	steps [][]history.Entry
	said  []message
	// acts holds every call, and actsBefore how many of them come before each step.
	acts       []history.Act
	actsBefore []int
	// first is the first step that requests still hold, and cut the first that will stay whole.
	first, cut int
	// agreed holds the replies that are a part of the current task, and agreedRoom is set aside for them.
	agreed     []history.Entry
	agreedRoom int
	// fixed is the size of the prefix and of all that is pinned, and room what is shared out beyond them.
	fixed, room int
	// unseenTo is the id of the last step that the query for a summary has no room for, or 0.
	unseenTo int64
	// cap bounds the bytes of the results and attached files that stay, if it is set.
	cap int
	// bare leaves out the long arguments and the images of the steps that stay too.
	bare bool
}

// Run compacts a conversation.
func Run(c *history.Conversation, plan Plan) (Outcome, error) {
	endings, err := c.Endings()
	if err != nil || len(c.Entries()) == 0 {
		return Needless, err
	}
	j := &job{Plan: plan, conv: c, old: c.Compaction(), steps: history.Steps(c.Entries())}
	j.said, j.actsBefore = readMessages(j.steps, endings), []int{0}
	for _, step := range j.steps {
		j.acts = append(j.acts, history.Acts(step)...)
		j.actsBefore = append(j.actsBefore, len(j.acts))
	}
	j.fixed = pin(j.said, c.Prefix().Size().Tokens, plan.Limit-leastRoom)
	j.agreed = agreed(j.said)
	j.agreedRoom = min(history.MeasureStep(j.agreed...), max(plan.Limit-j.fixed, 0)/2)
	j.fixed += j.agreedRoom
	j.room = max(plan.Threshold-j.fixed, (plan.Limit-j.fixed)/2, leastRoom)
	for j.first < len(j.steps) && j.steps[j.first][0].ID <= j.old.DroppedTo {
		j.first++
	}
	before, free := c.Size().Tokens, j.room
	if plan.Pressed {
		free = min(free, before-j.fixed)
	}
	tail := j.chooseCut(free)

	// The cache is lost anyway, so an earlier record is brought up to date: its task may be finished by now.
	next, outcome := j.record(j.first, j.old.Summaries), Elided
	elided := j.size(next)
	if plan.Mode != Default || elided > min(j.fixed+tail+free*2/5, plan.Limit) {
		if digested := j.squeeze(); j.size(digested) < elided || elided > plan.Limit || plan.Mode != Default && j.size(digested) < before {
			next, outcome = digested, j.outcomeOf(digested)
		}
	}
	switch after := j.size(next); {
	case after > plan.Limit:
		return TooLarge, nil
	case before <= plan.Limit && before-after < max(plan.Gain, 1):
		return Needless, nil
	}
	if outcome == Digested && plan.Mode.AsksModel() && plan.Summarise != nil && j.coveredFrom() < j.cut {
		summary, err := plan.Summarise(j.query())
		if err != nil {
			return Needless, err
		}
		if told := j.dropped(summary); summary != "" && j.size(told) < min(plan.Limit, before) {
			next, outcome = told, Summarised
		}
	}
	return outcome, c.Compact(next)
}

func (j *job) size(c history.Compaction) int { return j.conv.SizeWith(c).Tokens }

func (j *job) outcomeOf(c history.Compaction) Outcome {
	switch {
	case c.DroppedTo == 0:
		return Elided
	case j.Mode == Aggressive:
		return Dropped
	}
	return Digested
}

// chooseCut finds the steps that stay whole, and returns their size. The newest
// reply always stays with all that follows it, since the model has yet to read that.
func (j *job) chooseCut(free int) (tail int) {
	recent, budget := j.Recent, free/5
	if j.Deep {
		recent, budget = 2*recent, 2*budget
	}
	if j.Mode == Aggressive || j.Mode == Prose {
		recent = 0
	}
	unread := true
	for j.cut = len(j.steps); j.cut > j.first; j.cut-- {
		step := j.steps[j.cut-1]
		size := history.MeasureStep(step...)
		if slices.ContainsFunc(j.said, func(m message) bool { return m.pinned && m.ID == step[0].ID }) {
			size = 0
		}
		if recent -= len(step); !unread && (recent < 0 || tail+size > budget) {
			break
		}
		tail += size
		answered := step[0].Kind == history.Said && j.cut > 1 && len(j.steps[j.cut-2]) == 1 && j.steps[j.cut-2][0].Kind == history.Reply
		unread = unread && step[0].Kind != history.Reply && !answered
	}
	return tail
}

// lastBefore returns the id of the last entry before a step, or 0.
func (j *job) lastBefore(step int) int64 {
	if step == 0 {
		return 0
	}
	entries := j.steps[step-1]
	return entries[len(entries)-1].ID
}

// elided is the compaction that only replaces old output by pointers.
func (j *job) elided() history.Compaction {
	next := j.old
	next.ElidedTo, next.Pictured = max(next.ElidedTo, j.lastBefore(j.cut)), 0
	for _, m := range j.said {
		if m.open() && len(m.Images) > 0 {
			next.Pictured = m.ID
		}
	}
	if j.cap > 0 {
		next.Cap, next.CappedTo = j.cap, j.lastBefore(len(j.steps))
	}
	if j.bare {
		next.ElidedTo, next.Pictured = j.lastBefore(len(j.steps)), 0
	}
	return next
}

// squeeze returns the compaction that drops the old steps. While that passes the
// limit it gives up more, what is least missed first.
func (j *job) squeeze() history.Compaction {
	const readableCap = 1500
	next := j.dropped("")
	for _, giveUp := range []func() bool{
		func() bool { return j.halveCap(readableCap) },
		func() bool { return j.halveRoom(j.Limit / 4) },
		func() bool { return j.halveCap(leastCap) },
		func() bool { return j.halveRoom(leastRoom) },
		j.halveAgreed, j.bareNewest, j.dropNewest, j.unpin,
	} {
		for j.size(next) > j.Limit && giveUp() {
			next = j.dropped("")
		}
	}
	return next
}

func (j *job) halveCap(least int) bool {
	longest := j.cap
	for _, e := range slices.Concat(j.steps[j.cut:]...) {
		if j.cap == 0 && e.Shrinks() {
			longest = max(longest, len(e.Text))
		}
	}
	if longest/2 < least {
		return false
	}
	j.cap = longest / 2
	return true
}

func (j *job) halveRoom(least int) bool {
	if j.room/2 < least {
		return false
	}
	j.room /= 2
	return true
}

func (j *job) halveAgreed() bool {
	j.agreedRoom /= 2
	return j.agreedRoom > 0
}

// bareNewest holds back while the newest step is the user's: to answer without their image would mislead.
func (j *job) bareNewest() bool {
	can := !j.bare && j.hasReplied()
	j.bare = j.bare || can
	return can
}

func (j *job) hasReplied() bool {
	return slices.ContainsFunc(j.steps[j.cut:], func(step []history.Entry) bool { return step[0].Kind == history.Reply })
}

// dropNewest leaves out the newest steps too, but never a question that a guided model is about to be asked.
func (j *job) dropNewest() bool {
	end := len(j.steps)
	if j.Plain && j.steps[end-1][0].Kind == history.Note {
		end--
	}
	can := j.cut < end
	j.cut = max(j.cut, end)
	return can
}

// unpin lets the oldest pinned message be shortened, unless it is the only one.
func (j *job) unpin() bool {
	at := slices.IndexFunc(j.said, func(m message) bool { return m.pinned })
	if at < 0 || at == len(j.said)-1 {
		return false
	}
	j.said[at].pinned = false
	return true
}

// dropped is the compaction that leaves out the steps before the cut. With no summary, a digest serves.
func (j *job) dropped(summary string) history.Compaction {
	return j.record(j.cut, j.summaries(summary))
}

// record is elided, with a record in the place of the steps before end.
func (j *job) record(end int, summaries []history.Summary) history.Compaction {
	next := j.elided()
	if next.DroppedTo = j.lastBefore(end); end > 0 {
		next.Preface, next.Kept = j.preface(next.DroppedTo)
		next.Account, next.Summaries, next.Bridge = j.account(end, summaries), summaries, j.bridge(end)
	}
	return next
}
