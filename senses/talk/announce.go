package talk

import (
	"slices"
	"time"

	"github.com/oa/oa/internal/feature"
)

const (
	// An announcement that found no pause for this long is left to the screen, as is one behind so many others.
	announcementLife  = 5 * time.Minute
	mostAnnouncements = 3
)

// An announcement is something to say that nobody has just asked for, such as a reminder.
type announcement struct {
	caller *feature.Caller
	text   string
	until  time.Time
}

// Announce says text in the next pause, even if answers are not spoken, and does not wait for that. The caller's voice and speaker
// are used while the microphone is off. The seat stays where it is, and the wake phrase is still needed afterwards.
func (t *Talk) Announce(c *feature.Caller, text string) {
	// The wall clock goes on while the computer sleeps.
	until := time.Now().Round(0).Add(announcementLife)
	t.do(func() {
		if t.dropStale(); len(t.announcements) < mostAnnouncements {
			t.announcements = append(t.announcements, announcement{c, text, until})
		}
	})
}

func (t *Talk) dropStale() {
	t.announcements = slices.DeleteFunc(t.announcements, func(a announcement) bool { return time.Now().After(a.until) })
}

// announceNext gives the mouth the oldest announcement, if nobody has the floor.
func (t *Talk) announceNext() {
	if t.dropStale(); len(t.announcements) == 0 || !t.floorIsFree() {
		return
	}
	next := t.announcements[0]
	u := &utterance{kind: remark, script: newScript(), announcer: next.caller}
	u.script.add(next.text, true)
	t.announcements, t.mouth.queue = t.announcements[1:], append(t.mouth.queue, u)
}

func (t *Talk) floorIsFree() bool {
	if m := &t.mouth; m.now != nil || len(m.queue) > 0 || m.held || m.paused {
		return false
	}
	// An "okay" that was meant for the announcement must not answer an approval.
	task := t.task()
	return t.mic == nil || t.mic.open && t.mic.speech.IsZero() && (task == nil || task.approval == nil)
}
