package chats

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/oa/oa/telegram/botapi"
	"github.com/oa/oa/telegram/desk"
)

func TestEachChatAndTopicHasALastingConversation(t *testing.T) {
	inWorld(t, served, func(w *world) {
		topic := func(m *botapi.Message) { m.InTopic, m.Thread = true, 7 }
		round := func() {
			for _, m := range []*botapi.Message{dm(owner, "a"), dm(ann, "b"), says(ann, club, "@oa_bot c"), says(owner, club, "@oa_bot d", topic)} {
				w.send(m)
			}
		}
		round()
		w.crash()
		round()
		want := []desk.Party{
			{Rank: desk.Admin, Chat: "b9a100t0", Label: "@user100", Session: "s1"},
			{Rank: desk.Public, Chat: "b9c201t0", Label: "@user201", Session: "s2"},
			{Rank: desk.Public, Chat: "b9cn1001t0", Label: "Club", Group: true, Session: "s3"},
			{Rank: desk.AdminInGroup, Chat: "b9cn1001t7", Label: "Club #7", Group: true, Session: "s4"},
		}
		for i, m := range w.history.messages()[4:] {
			if m.Party != want[i] {
				t.Errorf("party = %+v, want %+v", m.Party, want[i])
			}
		}
		if last := w.shown(club)[3]; last.To.Topic != 7 || last.ReplyTo != w.lastID {
			t.Errorf("the topic's answer is %+v", last)
		}
	})
}

func TestAFormerAdminKeepsNothing(t *testing.T) {
	inWorld(t, served, func(w *world) {
		w.send(dm(owner, "secret hold"))
		w.configure(`"admin": 201, "allow": [100]`)
		w.release("hold")
		w.send(dm(owner, "hello"))
		w.shows(owner, "re:hello")
		if taken := w.history.messages(); taken[1].Session != "" || taken[1].Chat == taken[0].Chat || taken[1].Rank != desk.Public {
			t.Errorf("they are now %+v", taken[1].Party)
		}
	})
}

func TestOnlyTheAdminsPrivateMessageGrows(t *testing.T) {
	inWorld(t, served, func(w *world) {
		w.send(dm(owner, "search hold"), dm(ann, "search hold"), says(owner, club, "@oa_bot search hold"))
		w.release("hold")
		final := w.shown(owner)[0]
		for _, draft := range w.life.drafts {
			if draft.To.Chat != owner || draft.Key != final.Key {
				t.Errorf("a draft is %+v, and the final message has the key %q", draft, final.Key)
			}
		}
		if len(w.life.drafts) < 2 || !strings.Contains(w.life.drafts[0].Text, "search") {
			t.Errorf("the drafts are %+v", w.life.drafts)
		}
		if got := slices.Concat(w.texts(ann), w.texts(club)); !slices.Equal(got, []string{"re:search hold", "re:search hold"}) {
			t.Errorf("the others got %q", got)
		}
	})
}

func TestAMessageSteersATurnOfItsOwnRank(t *testing.T) {
	inWorld(t, served, func(w *world) {
		first, second := says(ann, club, "@oa_bot hold"), says(bob, club, "@oa_bot and this")
		w.send(first)
		w.send(second)
		w.submitted("hold", "and this")
		w.release("hold")
		w.shows(club, "re:hold", "re:and this")
		if shown := w.shown(club); shown[0].ReplyTo != first.ID || shown[1].ReplyTo != second.ID || len(w.history.turns) != 1 {
			t.Errorf("%d turns gave %+v", len(w.history.turns), shown)
		}
		if speaker := w.history.messages()[1].Speaker; speaker != "User202" {
			t.Errorf("speaker = %q", speaker)
		}
	})
}

func TestThePublicWaitsForTheAdminsTurnInAGroup(t *testing.T) {
	inWorld(t, served, func(w *world) {
		w.send(says(owner, club, "@oa_bot hold"))
		w.send(says(ann, club, "@oa_bot me too"), says(bob, club, "/stop@oa_bot"), says(bob, club, "/new@oa_bot"))
		w.submitted("hold")
		w.release("hold")
		w.shows(club, "Nothing of yours", "someone else", "re:hold", "re:me too")
	})
}

func TestTheAdminPutsAPublicTurnAside(t *testing.T) {
	inWorld(t, served, func(w *world) {
		w.send(says(ann, club, "@oa_bot hold"))
		w.send(says(owner, club, "@oa_bot now"))
		w.shows(club, "own answer later.)\n\nnow")
		w.release("hold")
		w.shows(club, "now", "no_reply.)\n\nhold")
	})
}

func TestChatsWaitTheirTurnAndTheAdminDoesNot(t *testing.T) {
	inWorld(t, served+`, "maxChats": 1`, func(w *world) {
		w.send(dm(ann, "hold"), dm(cy, "second"), dm(bob, "third"))
		w.send(dm(owner, "private"), says(owner, club, "@oa_bot group"))
		w.shows(owner, "re:private")
		w.shows(club, "re:group")
		if status := w.life.Status(); status != (Status{Working: 1, Waiting: 2}) || !w.typing(bob) {
			t.Errorf("status = %+v, typing = %v", status, w.typing(bob))
		}
		w.release("hold")
		if taken := w.history.messages(); len(taken) != 5 || taken[3].Text != "second" || taken[4].Text != "third" {
			t.Errorf("the Desk took %+v", taken)
		}
	})
}

func TestAWaitingMessageOfSomeoneNoLongerServedIsDropped(t *testing.T) {
	inWorld(t, served+`, "maxChats": 1`, func(w *world) {
		w.send(dm(ann, "hold"), dm(bob, "waits"))
		w.configure(served + `, "deny": [202]`)
		w.release("hold")
		w.submitted("hold")
		if w.life.Busy() {
			t.Error("the message still waits")
		}
	})
}

func TestNoReplyIsSilenceInAGroup(t *testing.T) {
	inWorld(t, served, func(w *world) {
		w.send(says(ann, club, "@oa_bot quiet"), dm(bob, "quiet"))
		w.shows(club)
		w.shows(bob, "I have no answer")
	})
}

func TestATurnThatOverrunsItsTokensIsStopped(t *testing.T) {
	inWorld(t, served+`, "tokensPerDay": 1000, "maxChats": 1`, func(w *world) {
		w.send(dm(ann, "costly search hold"), says(ann, club, "@oa_bot waits"), dm(owner, "costly search"))
		w.send(dm(ann, "again"))
		w.shows(ann, "used up your share")
		w.shows(club)
		w.shows(owner, "re:costly search")
		if tasks := w.life.cfg.Desk.Tasks(); len(tasks) > 0 {
			t.Errorf("still running: %+v", tasks)
		}
	})
}

func TestAnApprovalHasItsWatcherAndNoTyping(t *testing.T) {
	inWorld(t, served, func(w *world) {
		w.send(dm(owner, "ask hold"))
		w.atDesk("desk1", "ask hold")
		w.pass(time.Second)
		if want := []botapi.Place{{Chat: owner}, {}}; !slices.Equal(w.life.watchers, want) || w.typing(owner) {
			t.Errorf("watchers = %v, want %v; typing = %v", w.life.watchers, want, w.typing(owner))
		}
	})
}

func TestAVoiceNoteIsShownAndAnsweredInKind(t *testing.T) {
	inWorld(t, served, func(w *world) {
		w.send(dm(owner, "", func(m *botapi.Message) { m.Voice = &botapi.File{ID: "/stop"} }))
		w.shows(owner, "🎤 /stop", "re:/stop", "voice RE:/STOP")
		if w.history.messages()[0].Command {
			t.Error("spoken words became a command")
		}
	})
}

func TestWhatCannotBeReadIsSaidWithNoModel(t *testing.T) {
	inWorld(t, served, func(w *world) {
		w.send(dm(owner, "", photo("broken", "")), dm(owner, ""))
		w.shows(owner, "damaged", "cannot read this kind")
		w.submitted()
	})
}

func TestFailuresAreToldAndTheChatGoesOn(t *testing.T) {
	inWorld(t, served, func(w *world) {
		noModel := errors.New("no model is set up")
		w.history.refusals = []error{desk.ErrBusy, desk.ErrClosing, errors.New("a hiccup"), noModel, errors.New("a hiccup")}
		w.send(dm(ann, "one"), dm(ann, "two"))
		w.pass(10 * time.Second)
		w.send(dm(ann, "fail"))
		w.send(dm(ann, "panic"), dm(ann, "", photo("panic", "")), dm(ann, "last"))
		w.shows(ann, "No model is set up", "re:two", "The model is away", "has a bug", "has a bug", "re:last")
	})
}

func TestAPanicOnTheEngineCostsOnlyItsMessage(t *testing.T) {
	inWorld(t, served, func(w *world) {
		w.send(dm(bob, "hold"))
		for _, text := range []string{"unprintable", "/project unprintable", "sound"} {
			w.send(dm(owner, text))
		}
		w.release("hold")
		w.crash()
		w.pass(time.Second)
		w.shows(owner, "has a bug", "has a bug", "re:sound")
		w.shows(bob, "re:hold")
	})
}

func TestAnAnsweredMessageIsNotPutBackForTheAdmin(t *testing.T) {
	inWorld(t, served, func(w *world) {
		w.send(says(ann, club, "@oa_bot hold"))
		// The stop falls between the answer and the end of its turn.
		w.history.mu.Lock()
		w.history.turns[0].Answers = []string{"the answer"}
		w.history.mu.Unlock()
		w.send(says(owner, club, "@oa_bot now"))
		w.release("hold")
		w.shows(club, "the answer", "now")
	})
}
