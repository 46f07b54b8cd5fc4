package chats

import (
	"slices"
	"time"

	"github.com/oa/oa/telegram/desk"
)

// A message can bring oa down each time, say by a file that takes all memory, and nothing tells that from a kill from outside.
// So every job counts the crashes that it was under way in. From suspicion on it waits longer each time, which gives the others
// their turn and a run of kills nothing to hit, and it runs apart from other suspects, who are thereby cleared.
const (
	suspicion  = 2
	crashLimit = 8
	firstPause = 250 * time.Millisecond
	// trial is how long a suspect has to run before others need no longer keep away from it.
	trial = 30 * time.Second
)

const gaveUp = "⚠️ I gave this message up: oa went down each time that it worked on it."

func (j *job) suspect() bool { return j.Crashes >= suspicion }

func (j *job) takeOff() { j.Flying, j.flown, j.Active = true, time.Now(), time.Now() }

// noteActivity keeps Active up to date for the admin's turn, which is not taken up unasked after a long downtime.
func (e *engine) noteActivity(t *turn) {
	if t.rank == desk.Admin && len(t.jobs) > 0 && time.Since(t.jobs[0].Active) > time.Minute {
		t.jobs[0].Active = time.Now()
		e.save(nil, t.jobs[0])
	}
}

// countCrash is for a job that was just loaded. Its record need not be written: the next load would count the same.
func (j *job) countCrash(now time.Time) {
	if j.Flying {
		j.Flying = false
		j.Crashes++
	}
	if j.suspect() && j.Crashes < crashLimit {
		j.notBefore = now.Add(firstPause << (j.Crashes - suspicion))
	}
}

// land records that the work on a chat's jobs ends with no crash.
func (e *engine) land(ch *chat) {
	flying := slices.DeleteFunc(ch.allJobs(), func(j *job) bool { return !j.Flying })
	for _, j := range flying {
		j.Flying, j.Active = false, time.Now()
	}
	if len(flying) > 0 {
		_ = survive(func() error { e.save(nil, flying...); return nil })
	}
}

func (e *engine) onTrial(j *job) bool {
	return j.suspect() && j.Flying && !e.reached(j.flown.Add(trial))
}

// mayFly keeps a suspect of the public waiting while one of another chat is on trial.
func (e *engine) mayFly(j *job) bool {
	if !j.suspect() || j.Rank != desk.Public {
		return true
	}
	for _, ch := range e.chats {
		if ch != j.chat && slices.ContainsFunc(ch.allJobs(), e.onTrial) {
			return false
		}
	}
	return true
}

// giveUp ends a turn that oa never survives. Its conversation holds the cause, so the chat begins a new one.
// Of several messages any may be the cause, so each gets a last try alone.
func (e *engine) giveUp(t *turn, fate desk.Fate, taken, rest []*job) {
	ch := t.chat
	e.enterSession(ch, t.session, "")
	open := unanswered(fate, taken)
	if len(open) > 1 {
		for _, j := range open {
			j.Crashes = crashLimit - suspicion
		}
		e.putBack(t, fate, taken, rest, "")
		return
	}
	letters := append(t.answersSoFar(fate, taken), open[0].pointing(gaveUp+" The next one begins a new conversation."))
	t.release(taken, rest)
	e.post(ch, slices.Concat(taken, rest), letters...)
}
