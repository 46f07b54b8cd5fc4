package outbox

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/oa/oa/telegram/botapi"
	"github.com/oa/oa/telegram/telegramtest"
)

func TestAnOutageIsWaitedOut(t *testing.T) {
	inRig(t, func(t *testing.T, r *rig) {
		lift, start := r.outage(), time.Now()
		r.post(Letter{To: toAnn, Text: "one"}, Letter{To: toAnn, Text: "two"})
		pass(time.Hour)
		if n := len(r.telegram.Requests()); n > 130 {
			t.Errorf("%d tries in an hour", n)
		}
		if status := r.Status(); status.Waiting != 2 || !status.Oldest.Equal(start) || !strings.Contains(status.Delay, "502") {
			t.Errorf("status = %+v", status)
		}
		lift()
		r.Heard(toAnn, 1)
		pass(time.Second)
		r.shows(ann.ID, "one", "two")
		if status := r.Status(); status != (Status{}) {
			t.Errorf("status afterwards = %+v", status)
		}
	})
}

func TestARevokedTokenKeepsTheLetters(t *testing.T) {
	inRig(t, func(t *testing.T, r *rig) {
		r.token = r.telegram.Revoke()
		r.post(Letter{To: toAnn, Text: "kept"})
		pass(time.Hour)
		if status := r.Status(); status.Waiting != 1 || !strings.Contains(status.Delay, "/telegram --key") {
			t.Errorf("status = %+v", status)
		}
		r.crash()
		r.shows(ann.ID, "kept")
		r.wantRefused()
	})
}

func TestNotModifiedIsSuccess(t *testing.T) {
	inRig(t, func(_ *testing.T, r *rig) {
		r.draft(Letter{To: toAnn, Key: "k", Text: "a"})
		r.telegram.Inject(telegramtest.Match{Method: editMessage}, telegramtest.Fault{CutAfter: true})
		r.deliver(Letter{To: toAnn, Key: "k", Text: "b"})
		r.shows(ann.ID, "b")
		r.wantRequests(editMessage, 2)
		r.wantRequests(sendMessage, 1)
		r.wantRefused()
	})
}

func TestAnEditOfADeletedPartSendsItAndTheRestAnew(t *testing.T) {
	inRig(t, func(_ *testing.T, r *rig) {
		r.draft(Letter{To: toAnn, Key: "k", Text: words("a", 600)})
		r.telegram.Delete(r.telegram.Posts(ann.ID)[0])
		r.deliver(Letter{To: toAnn, Key: "k", Text: words("b", 600)})
		r.showsWords(ann.ID, 2, words("b", 600))
	})
}

func TestAMessageThatCannotBeEditedIsReplaced(t *testing.T) {
	inRig(t, func(t *testing.T, r *rig) {
		r.draft(Letter{To: toAnn, Key: "k", Text: "a"})
		r.refuse(editMessage, telegramtest.Always, "message can't be edited")
		r.deliver(Letter{To: toAnn, Key: "k", Text: "**b**"})
		r.shows(ann.ID, "b")
		if !r.telegram.Posts(ann.ID)[0].HTML {
			t.Error("the new message lost its formatting")
		}
	})
}

func TestRefusedMarkupGoesAsPlainTextAlsoInAStream(t *testing.T) {
	inRig(t, func(t *testing.T, r *rig) {
		r.telegram.Intercept(func(request telegramtest.Request) telegramtest.Fault {
			if strings.Contains(request.Params.String("text"), "<b>") {
				return telegramtest.Fault{Status: 400, Description: "Bad Request: can't parse entities: Unsupported start tag"}
			}
			return telegramtest.Fault{}
		})
		r.stream(Letter{To: toAnn, Key: "k", Text: "so **bold** " + words("a", 50)})
		if _, ok := r.telegram.Find(ann.ID, "a0000030"); !ok {
			t.Errorf("the draft is stuck at %q", r.texts(ann.ID))
		}
		r.deliver(Letter{To: toAnn, Key: "k", Text: "**1** < 2", Buttons: yesOrNo}, Letter{To: toAnn, Text: "**3**"})
		r.shows(ann.ID, "1 < 2", "3")
		if post := r.telegram.Posts(ann.ID)[0]; len(post.Buttons) == 0 {
			t.Error("the fallback lost its buttons")
		}
	})
}

func TestTooLongSplitsFurther(t *testing.T) {
	inRig(t, func(_ *testing.T, r *rig) {
		r.telegram.Intercept(func(request telegramtest.Request) telegramtest.Fault {
			if text := request.Params.String("text"); len(text) > 1100 && strings.Contains(text, "b") {
				return telegramtest.Fault{Status: 400, Description: "Bad Request: message is too long"}
			}
			return telegramtest.Fault{}
		})
		text := words("a", 500) + words("b", 200)
		r.deliver(Letter{To: toAnn, Text: text})
		r.showsWords(ann.ID, 7, text)
	})
}

func TestAPartThatIsRefusedInEveryFormIsSkippedAndReported(t *testing.T) {
	for _, reason := range []string{"SOMETHING_NEW", "message is too long", "can't parse entities", "message to be replied not found"} {
		inRig(t, func(t *testing.T, r *rig) {
			r.telegram.Intercept(func(request telegramtest.Request) telegramtest.Fault {
				if request.Params.String("text") == "bad" {
					return telegramtest.Fault{Status: 400, Description: "Bad Request: " + reason}
				}
				return telegramtest.Fault{}
			})
			r.deliver(Letter{To: toAnn, Text: "bad", ReplyTo: 1}, Letter{To: toAnn, Text: "good"})
			r.shows(ann.ID, "good")
			if status := r.Status(); status.Undelivered != 1 || !strings.Contains(status.LastError, reason) || !slices.Equal(r.refusedText, []string{"bad"}) {
				t.Errorf("status = %+v, and the hook heard of %q", status, r.refusedText)
			}
		})
	}
}

func TestAnUnreachablePlaceIsGivenUpAndNothingGoesElsewhere(t *testing.T) {
	for _, c := range []struct {
		to     botapi.Place
		close  func(*telegramtest.Server)
		kind   error
		repair string
	}{
		{toBob, func(s *telegramtest.Server) { s.Block(bob, bob.Chat()) }, botapi.ErrBlocked, "unblock"},
		{toClub, func(s *telegramtest.Server) { s.Block(bob, club) }, botapi.ErrKicked, "add it again"},
		{botapi.Place{Chat: forum.ID, Topic: 5}, func(s *telegramtest.Server) { s.DeleteTopic(forum, 5) }, botapi.ErrTopicGone, "reopen"},
		{botapi.Place{Chat: 404}, func(*telegramtest.Server) {}, botapi.ErrChatGone, "check the id"},
	} {
		inRig(t, func(t *testing.T, r *rig) {
			c.close(r.telegram)
			stop := r.Typing(c.to)
			r.stream(Letter{To: c.to, Key: "k", Text: words("a", 200)})
			stop()
			r.deliver(Letter{To: c.to, Key: "k", Text: words("a", 600)})
			r.shows(c.to.Chat)
			r.wantRefused(c.kind)
			if requests := r.telegram.Requests(); len(requests) > 3 {
				t.Errorf("%d requests for %v", len(requests), c.kind)
			}
			if status := r.Status(); status.Undelivered != 1 || !strings.Contains(status.LastError, c.repair) {
				t.Errorf("status = %+v", status)
			}
		})
	}
}

func TestAUserWhoUnblocksIsServedAtOnce(t *testing.T) {
	inRig(t, func(_ *testing.T, r *rig) {
		r.telegram.Block(bob, bob.Chat())
		r.deliver(Letter{To: toBob, Text: "lost"})
		r.telegram.Unblock(bob, bob.Chat())
		r.Heard(toBob, r.telegram.Send(bob.Says("back")).ID)
		defer r.Typing(toBob)()
		r.Draft(Letter{To: toBob, Key: "k", Text: "welcome"})
		pass(0)
		r.shows(bob.ID, "welcome")
		r.wantRequests(chatAction, 1)
	})
}

func TestLettersFollowAGroupThatMigrates(t *testing.T) {
	const supergroup = -1000000000050
	for _, announced := range []bool{false, true} {
		inRig(t, func(t *testing.T, r *rig) {
			question := r.telegram.Send(bob.Says("?").In(club))
			r.draft(Letter{To: toClub, Key: "k", Text: "working"})
			r.telegram.Inject(telegramtest.Match{Method: editMessage}, telegramtest.Flood(5))
			r.post(Letter{To: toClub, Key: "k", Text: "one"}, Letter{To: toClub, Text: "two", ReplyTo: question.ID})
			r.Draft(Letter{To: toClub, Key: "next", Text: "three"})
			defer r.Typing(toClub)()
			moved := r.telegram.Migrate(club, supergroup)
			for range 3 {
				// These take the ids that the question and the draft had in the old chat.
				r.telegram.Send(bob.Says("unrelated").In(moved))
			}
			want := [][2]int64{{club.ID, supergroup}}
			if announced {
				want = nil
				if err := errors.Join(r.Migrate(club.ID, supergroup), r.Migrate(club.ID, supergroup)); err != nil {
					t.Fatal(err)
				}
			}
			pass(time.Minute)
			r.deliver(Letter{To: toClub, Text: "four", ReplyTo: question.ID})
			r.shows(supergroup, "one", "two", "three", "four")
			for _, post := range r.telegram.Posts(supergroup) {
				if post.ReplyTo != 0 {
					t.Errorf("%q quotes a stranger's message", post.Text)
				}
			}
			if actions := r.telegram.Requests(chatAction); actions[len(actions)-1].Chat != supergroup {
				t.Errorf("typing did not follow: %v", actions)
			}
			if !slices.Equal(r.migrations, want) {
				t.Errorf("the hook heard %v, want %v", r.migrations, want)
			}
			if r.Migrate(supergroup, club.ID) == nil {
				t.Error("a circle of migrations is accepted")
			}
		})
	}
}
