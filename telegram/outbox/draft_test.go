package outbox

import (
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/oa/oa/telegram/botapi"
	"github.com/oa/oa/telegram/telegramtest"
)

// stream drafts a text word by word, ten a second.
func (r *rig) stream(letter Letter) {
	all := strings.Fields(letter.Text)
	for i := range all {
		letter.Text = strings.Join(all[:i+1], " ")
		r.Draft(letter)
		pass(100 * time.Millisecond)
	}
}

func TestARateLimitInMidStreamLeavesOneWholeAnswer(t *testing.T) {
	for _, restart := range []bool{false, true} {
		inRig(t, func(t *testing.T, r *rig) {
			r.telegram.Inject(telegramtest.Match{Method: editMessage, Skip: 3}, telegramtest.Flood(20))
			answer := Letter{To: toAnn, Key: "turn", Text: words("a", 100)}
			defer r.Typing(toAnn)()
			r.stream(answer)
			r.post(answer, Letter{To: toBob, Text: "not held up"})
			r.shows(bob.ID, "not held up")
			if restart {
				r.crash()
				defer r.Typing(toAnn)()
			}
			if status := r.Status(); status.Waiting != 1 || !strings.Contains(status.Delay, "rate limit holds chat 1001 for 14s") {
				t.Errorf("status = %+v", status)
			}
			r.flush()
			r.showsWords(ann.ID, 1, answer.Text)
			r.wantRequests(editMessage, 5)
			for _, request := range r.telegram.Requests() {
				if request.Early {
					t.Errorf("sent during the wait: %v", request)
				}
			}
		})
	}
}

func TestDraftsCoalesceToOneEditASecond(t *testing.T) {
	inRig(t, func(t *testing.T, r *rig) {
		answer := Letter{To: toAnn, Key: "turn", Text: words("a", 95)}
		r.stream(answer)
		pass(time.Second)
		r.showsWords(ann.ID, 1, answer.Text)
		r.deliver(answer)
		r.wantRequests(editMessage, 10)
		if n := busiest(r.telegram.Requests(editMessage), time.Second); n != 1 {
			t.Errorf("%d edits in a second", n)
		}
	})
}

func TestADraftGrowsIntoMoreMessagesAndTheSpareOnesGo(t *testing.T) {
	inRig(t, func(_ *testing.T, r *rig) {
		for i, n := range []int{300, 600, 1000} {
			r.draft(Letter{To: toAnn, Key: "turn", Text: words("a", n)})
			r.showsWords(ann.ID, i+1, words("a", n))
		}
		r.crash()
		r.deliver(Letter{To: toAnn, Key: "turn", Text: "In short: yes."})
		r.shows(ann.ID, "In short: yes.")
	})
}

func TestADraftWhoseBeginningKeepsChangingShowsItsEnd(t *testing.T) {
	inRig(t, func(t *testing.T, r *rig) {
		for i := range 50 {
			r.Draft(Letter{To: toAnn, Key: "turn", Text: fmt.Sprintf("%02d %s end", i, words("a", 600))})
			pass(100 * time.Millisecond)
		}
		if _, ok := r.telegram.Find(ann.ID, " end"); !ok {
			t.Error("the second part never came")
		}
	})
}

func TestADraftKeepsItsPlaceAmongLetters(t *testing.T) {
	inRig(t, func(_ *testing.T, r *rig) {
		r.telegram.Inject(telegramtest.Match{Method: sendMessage}, telegramtest.Flood(5))
		r.post(Letter{To: toAnn, Text: "one"}, Letter{To: toAnn, Text: "two"}, Letter{To: toAnn, Text: "three"})
		r.Draft(Letter{To: toAnn, Key: "turn", Text: "draft"})
		r.deliver(Letter{To: toAnn, Text: "card"})
		r.shows(ann.ID, "one", "two", "three", "draft", "card")
	})
}

func TestAFailingDraftHoldsUpNoLetter(t *testing.T) {
	inRig(t, func(_ *testing.T, r *rig) {
		r.draft(Letter{To: toAnn, Key: "turn", Text: "a"})
		lift := r.telegram.Inject(telegramtest.Match{Method: editMessage, Times: telegramtest.Always}, telegramtest.Fault{Status: 500})
		r.draft(Letter{To: toAnn, Key: "turn", Text: "a b"})
		r.post(Letter{To: toAnn, Text: "card"})
		r.shows(ann.ID, "a", "card")
		lift()
		pass(time.Minute)
		r.shows(ann.ID, "a b", "card")
	})
}

func TestDraftsInAGroupTakeTurnsAndLeaveRoomForLetters(t *testing.T) {
	inRig(t, func(t *testing.T, r *rig) {
		for i := range 300 {
			for _, topic := range []int64{5, 6} {
				r.Draft(Letter{To: botapi.Place{Chat: forum.ID, Topic: topic}, Key: "turn", Text: fmt.Sprint("n", i)})
			}
			pass(100 * time.Millisecond)
		}
		r.post(Letter{To: botapi.Place{Chat: forum.ID}, Text: "at once"})
		posts := r.telegram.Posts(forum.ID)
		if len(posts) != 3 || posts[0].Edits != 5 || posts[1].Edits != 5 || posts[0].Topic != 5 || posts[1].Topic != 6 {
			t.Errorf("the forum shows %#v", posts)
		}
	})
}

func TestADraftThatWasNeverShownLeavesNoTrace(t *testing.T) {
	inRig(t, func(_ *testing.T, r *rig) {
		r.telegram.Inject(telegramtest.Match{Method: chatAction}, telegramtest.Flood(5))
		stop := r.Typing(toAnn)
		synctest.Wait()
		r.Draft(Letter{To: toAnn, Key: "turn", Text: "half"})
		r.Draft(Letter{To: toAnn, Text: "no key"})
		stop()
		r.deliver(Letter{To: toAnn, Key: "turn", Text: "whole"})
		pass(time.Minute)
		r.shows(ann.ID, "whole")
		r.wantRequests(sendMessage, 1)
		r.wantRequests(editMessage, 0)
	})
}

func TestAnEditWhoseAnswerWasLostIsUndone(t *testing.T) {
	inRig(t, func(_ *testing.T, r *rig) {
		r.draft(Letter{To: toAnn, Key: "turn", Text: "answer"})
		r.telegram.Inject(telegramtest.Match{Method: editMessage}, telegramtest.Fault{CutAfter: true})
		r.Draft(Letter{To: toAnn, Key: "turn", Text: "answer, and working"})
		synctest.Wait()
		r.crash()
		r.deliver(Letter{To: toAnn, Key: "turn", Text: "answer"})
		r.shows(ann.ID, "answer")
	})
}

func TestArrivals(t *testing.T) {
	user := func(r *rig) { r.Heard(toAnn, r.telegram.Send(ann.Says("and?")).ID) }
	bot := func(r *rig) { r.deliver(Letter{To: toAnn, Text: "card"}) }
	elsewhere := func(r *rig) { r.Heard(toBob, 1000) }
	for name, c := range map[string]struct {
		arrive    Arrival
		meanwhile func(*rig)
		moved     bool
	}{
		"in place":           {InPlace, user, false},
		"below, undisturbed": {Below, elsewhere, false},
		"below the user":     {Below, user, true},
		"below the bot":      {Below, bot, true},
		"anew":               {Anew, elsewhere, true},
	} {
		t.Run(name, func(t *testing.T) {
			inRig(t, func(t *testing.T, r *rig) {
				r.draft(Letter{To: toAnn, Key: "turn", Text: "working"})
				draft := r.telegram.Posts(ann.ID)[0]
				c.meanwhile(r)
				r.telegram.Inject(telegramtest.Match{Method: "deleteMessage"}, telegramtest.Hang())
				r.post(Letter{To: toAnn, Key: "turn", Text: "done", Arrive: c.arrive})
				r.crash()
				r.flush()
				final, _ := r.telegram.Find(ann.ID, "done")
				shown := strings.Join(r.texts(ann.ID), " ")
				if (final.ID != draft.ID) != c.moved || strings.Count(shown, "done") != 1 || strings.Contains(shown, "working") {
					t.Errorf("want moved %t, and the chat shows:\n%s", c.moved, r.telegram.Transcript(ann.ID))
				}
			})
		})
	}
}
