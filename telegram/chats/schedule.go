package chats

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/oa/oa/telegram/desk"
)

// advance does all that is due, and sets the alarm for what will be.
func (e *engine) advance() {
	for e.stirred && e.ctx.Err() == nil {
		e.stirred, e.full, e.due = false, false, time.Time{}
		chats := e.byTurn()
		for _, ch := range chats {
			e.settleDoubts(ch)
			e.runCommands(ch)
			e.replay(ch)
			for _, t := range ch.turns {
				e.tend(t)
			}
		}
		for _, ch := range chats {
			e.runTasks(ch)
		}
	}
	e.showTyping()
	for name, ch := range e.chats {
		for _, t := range ch.turns {
			e.panics(func() { e.show(t) })
		}
		if len(ch.queue)+len(ch.turns) == 0 && ch.Follows == "" {
			delete(e.chats, name)
		}
	}
	if e.alarm.Stop(); !e.due.IsZero() {
		e.alarm.Reset(max(time.Until(e.due), time.Nanosecond))
	}
	e.publish("")
}

// byTurn lists the chats in the order in which they get a free place: the admin's, and then by their oldest job.
func (e *engine) byTurn() []*chat {
	oldest := make(map[*chat]int64, len(e.chats))
	for _, ch := range e.chats {
		oldest[ch] = math.MaxInt64
		for _, j := range ch.allJobs() {
			oldest[ch] = min(oldest[ch], j.seq)
		}
		if ch.admin {
			oldest[ch] = 0
		}
	}
	return slices.SortedFunc(maps.Values(e.chats), func(a, b *chat) int {
		return cmp.Or(cmp.Compare(oldest[a], oldest[b]), cmp.Compare(a.name, b.name))
	})
}

// hasRoom reports whether the limit on chats lets a job be worked on.
func (e *engine) hasRoom(j *job) bool {
	if j.Rank != desk.Public || j.chat.takesPlace() {
		return true
	}
	if e.full {
		return false
	}
	taken := 0
	for _, ch := range e.chats {
		if ch.takesPlace() {
			taken++
		}
	}
	// Reading the settings for each waiting chat at each event would be a third of a busy daemon's work.
	if time.Since(e.placesRead) > time.Second {
		e.places, e.placesRead = maxChats.Get(e.Settings()), time.Now()
	}
	e.full = taken >= e.places
	return !e.full
}

func (ch *chat) takesPlace() bool {
	return slices.ContainsFunc(ch.turns, func(t *turn) bool { return t.rank == desk.Public && !t.cut }) ||
		slices.ContainsFunc(ch.queue, func(j *job) bool { return j.Rank == desk.Public && (j.activity != idle || j.message != nil) })
}

// What is sent together, such as /new and a task, must run in that order. But nothing waits long for a slow command,
// and for a file that is being read only a command that would send that order to the wrong project or conversation.
const (
	commandPatience = 2 * time.Second
	taskPatience    = 10 * time.Second
)

// inOrder reports whether a job has waited enough for the earlier ones of its rank.
func (e *engine) inOrder(j *job) bool {
	if j.movesChat() {
		// A task that has had to be put off may be stuck in the very conversation that the command leaves.
		if first := j.chat.head(j.Rank); first != nil && first.seq < j.seq && first.notBefore.IsZero() {
			return false
		}
	}
	patience, behindMedia := commandPatience, false
	if j.isTask() {
		patience = taskPatience
	}
	for _, earlier := range j.chat.queue {
		if earlier == j {
			break
		}
		if earlier.Rank != j.Rank {
			continue
		}
		if behindMedia = behindMedia || earlier.hasMedia(); behindMedia && earlier.isTask() {
			continue
		}
		if earlier.movesChat() && earlier.stage == waiting || !e.reached(earlier.since.Add(patience)) {
			return false
		}
	}
	return true
}

func (e *engine) putOff(j *job, pause time.Duration) { j.notBefore = e.later(pause) }

func (e *engine) publish(trouble string) {
	status := Status{Trouble: trouble}
	for _, ch := range e.chats {
		if ch.working() {
			status.Working++
		}
		if ch.onlyAsks() {
			status.Asking++
		}
		for _, j := range ch.queue {
			if j.activity == idle {
				status.Waiting++
			}
		}
	}
	if trouble != "" {
		status.Working = max(status.Working, 1)
	}
	e.owner.report(status, e.loaded)
}
