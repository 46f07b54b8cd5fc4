package chats

import (
	"strings"
	"testing"

	"github.com/oa/oa/telegram/botapi"
)

const openToAll = `"admin": 100, "allow": ["everyone"], "messagesPerMinute": 0, "maxChats": 1`

func TestACrowdFillsTheInboxOnlySoFar(t *testing.T) {
	inWorld(t, openToAll, func(w *world) {
		w.send(dm(ann, "hold"))
		var crowd []*botapi.Message
		for i := range int64(backlogJobs + 20) {
			crowd = append(crowd, dm(1000+i, "hello"))
		}
		w.deliver(crowd...)
		late := crowd[len(crowd)-1].From.ID
		w.send(dm(late, "again"), dm(owner, "mine"), says(owner, club, "@oa_bot here too"))
		w.shows(late, "too many messages")
		w.shows(owner, "re:mine")
		w.shows(club, "re:here too")
		typing := 0
		for _, m := range crowd {
			if w.typing(m.Chat.ID) {
				typing++
			}
		}
		if stored := w.count(`telegram_inbox WHERE job IS NOT NULL`); stored != backlogJobs || typing > typingChats {
			t.Errorf("%d messages are stored, and %d chats see typing", stored, typing)
		}
	})
}

func TestLongMessagesFillTheInboxSooner(t *testing.T) {
	inWorld(t, openToAll, func(w *world) {
		w.send(dm(ann, "hold"))
		for range 5 {
			var forwards []*botapi.Message
			for range 100 {
				forwards = append(forwards, dm(bob, strings.Repeat("語", 4096), forwarded))
			}
			w.deliver(forwards...)
		}
		if w.count(`(SELECT sum(octet_length(job)) AS size FROM telegram_inbox) WHERE size > 11 << 20`) > 0 {
			t.Error("the inbox has grown past its limit by more than a poll")
		}
		w.shows(bob, "too many messages")
	})
}
