package outbox

import (
	"context"
	"fmt"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/oa/oa/telegram/botapi"
	"github.com/oa/oa/telegram/telegramtest"
)

func numbered(to botapi.Place, n int) (letters []Letter, texts []string) {
	for i := range n {
		texts = append(texts, fmt.Sprint("n", i))
		letters = append(letters, Letter{To: to, Text: texts[i]})
	}
	return letters, texts
}

func TestThePublishedRatesOfAChat(t *testing.T) {
	for to, perMinute := range map[botapi.Place]int{toBob: 62, toClub: 20} {
		inRig(t, func(t *testing.T, r *rig) {
			letters, texts := numbered(to, 70)
			r.deliver(letters...)
			r.shows(to.Chat, texts...)
			sent := r.telegram.Requests()
			if second, minute := busiest(sent, time.Second), busiest(sent, time.Minute); second != 3 || minute != perMinute {
				t.Errorf("chat %d got %d in a second and %d in a minute", to.Chat, second, minute)
			}
		})
	}
}

func TestTheAdminDoesNotWaitForTheOverallRate(t *testing.T) {
	inRig(t, func(t *testing.T, r *rig) {
		var letters []Letter
		for id := range int64(100) {
			r.telegram.Join(telegramtest.Person(2000+id, "someone").Chat())
			letters = append(letters, Letter{To: botapi.Place{Chat: 2000 + id}, Text: "hello"})
		}
		r.post(letters...)
		r.post(Letter{To: toAnn, Text: "first"})
		r.shows(ann.ID, "first")
		r.flush()
		r.wantRequests(sendMessage, 101)
		if n := busiest(r.telegram.Requests(), time.Second); n > 30 {
			t.Errorf("%d requests in a second", n)
		}
	})
}

func TestASilentChatHoldsUpNoOther(t *testing.T) {
	inRig(t, func(_ *testing.T, r *rig) {
		r.telegram.Inject(telegramtest.Match{Chat: bob.ID}, telegramtest.Hang())
		r.post(Letter{To: toBob, Text: "slow"}, Letter{To: toClub, Text: "quick"})
		r.shows(club.ID, "quick")
		r.flush()
		r.shows(bob.ID, "slow")
	})
}

func TestTypingGoesAtOnceAndEveryFourSecondsUntilTheLastStop(t *testing.T) {
	inRig(t, func(t *testing.T, r *rig) {
		r.telegram.Inject(telegramtest.Match{Method: chatAction, Skip: 1}, telegramtest.Fault{Status: 500})
		start, at := time.Now(), botapi.Place{Chat: forum.ID, Topic: 5}
		first, second := r.Typing(at), r.Typing(at)
		pass(5 * time.Second)
		first()
		first()
		pass(5 * time.Second)
		second()
		pass(time.Minute)
		var times []time.Duration
		for _, request := range r.telegram.Requests() {
			if request.Topic == at.Topic {
				times = append(times, request.Arrived.Sub(start))
			}
		}
		if !slices.Equal(times, []time.Duration{0, 4 * time.Second, 8 * time.Second}) {
			t.Errorf("actions at %v", times)
		}
		if r.lanes[forum.ID].running {
			t.Error("an idle chat keeps its goroutine")
		}
	})
}

func TestTypingThatIsNeverAnsweredStarvesNoLetter(t *testing.T) {
	inRig(t, func(_ *testing.T, r *rig) {
		r.telegram.Inject(telegramtest.Match{Method: chatAction, Times: telegramtest.Always}, telegramtest.Hang())
		for _, topic := range []int64{0, 5, 6} {
			defer r.Typing(botapi.Place{Chat: forum.ID, Topic: topic})()
		}
		synctest.Wait()
		r.post(Letter{To: botapi.Place{Chat: forum.ID}, Text: "answer"})
		pass(typingPatience)
		r.shows(forum.ID, "answer")
	})
}

func TestEditsStayASecondApartOnASlowLineAndAcrossACrash(t *testing.T) {
	inRig(t, func(t *testing.T, r *rig) {
		r.telegram.Inject(telegramtest.Match{Method: editMessage}, telegramtest.Fault{Before: func(context.Context) { time.Sleep(900 * time.Millisecond) }})
		for i := range 4 {
			r.deliver(Letter{To: toAnn, Key: "k", Text: fmt.Sprint("n", i)})
			if i == 2 {
				r.crash()
			}
		}
		r.wantRequests(editMessage, 3)
		edits := r.telegram.Requests(editMessage)
		for i, edit := range edits[1:] {
			if gap := edit.Arrived.Sub(edits[i].Answered); gap < time.Second {
				t.Errorf("edit %d came %s after the one before", i+1, gap)
			}
		}
	})
}
