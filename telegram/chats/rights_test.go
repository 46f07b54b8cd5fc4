package chats

import (
	"slices"
	"testing"
	"time"

	"github.com/oa/oa/telegram/botapi"
)

func TestATurnEndsWithItsSendersRights(t *testing.T) {
	for name, c := range map[string]struct {
		user, chat int64
		settings   string
	}{
		"denied":                  {ann, ann, served + `, "deny": [201]`},
		"group closed":            {stranger, club, `"admin": 100`},
		"former admin in a group": {owner, club, `"admin": 201, "allow": [-1001]`},
		"no admin at all":         {owner, owner, ``},
	} {
		t.Run(name, func(t *testing.T) {
			inWorld(t, served, func(w *world) {
				w.send(says(c.user, c.chat, "@oa_bot hold search change"))
				w.configure(c.settings)
				w.release("hold")
				w.shows(c.chat)
				if state := w.history.turns[0].State; state != "stopped" || w.life.Busy() {
					t.Errorf("the turn is %s, and busy is %v", state, w.life.Busy())
				}
			})
		})
	}
}

func TestRightsAreCheckedAgainAfterASlowFile(t *testing.T) {
	inWorld(t, served, func(w *world) {
		w.send(dm(owner, "change", photo("slow", "")))
		w.configure(`"admin": 201`)
		w.release("slow")
		w.submitted()
	})
}

func TestAFormerAdminSeesNoApproval(t *testing.T) {
	inWorld(t, served, func(w *world) {
		w.atDesk("desk1", "hold ask")
		w.send(dm(owner, "/follow desk1"))
		w.configure(`"admin": 201`)
		w.release("hold")
		if !slices.Equal(w.life.watchers, []botapi.Place{{}}) {
			t.Errorf("watchers = %v", w.life.watchers)
		}
	})
}

func TestOneDeniedSenderCostsTheOthersNothing(t *testing.T) {
	inWorld(t, served, func(w *world) {
		w.send(says(ann, club, "@oa_bot hold"), says(bob, club, "@oa_bot mine"))
		w.configure(served + `, "deny": [201]`)
		w.crash()
		w.release("hold")
		w.shows(club, "re:hold", "re:mine")
	})
}

func TestUnreadableSettingsDropNothing(t *testing.T) {
	inWorld(t, served+`, "maxChats": 1`, func(w *world) {
		w.send(dm(ann, "hold"), dm(bob, "waits"))
		w.configure(`"admin": `)
		w.release("hold")
		w.pass(time.Minute)
		w.configure(served)
		w.pass(10 * time.Second)
		w.shows(ann, "re:hold")
		w.shows(bob, "re:waits")
	})
}

func TestAMessageWaitsThroughItsGroupsMigration(t *testing.T) {
	const super = -1002000
	inWorld(t, served+`, "maxChats": 1`, func(w *world) {
		w.send(dm(ann, "hold"), says(stranger, club, "@oa_bot waits"))
		// The store and the settings have moved, and the engine has yet to hear of it.
		e := w.life.engine.Swap(nil)
		w.must(w.life.Chats.Migrate(club, super))
		w.life.engine.Store(e)
		w.release("hold")
		w.submitted("hold", "waits")
	})
}

func TestAMemberCannotEndAnothersTurn(t *testing.T) {
	inWorld(t, served, func(w *world) {
		w.send(says(ann, club, "@oa_bot hold"))
		w.send(says(bob, club, "/stop@oa_bot"), says(bob, club, "/new@oa_bot"))
		w.release("hold")
		w.shows(club, "Nothing of yours", "someone else", "re:hold")
	})
}

func TestTheAdminsNewDoesNotWaitForThePublic(t *testing.T) {
	inWorld(t, served, func(w *world) {
		w.send(says(ann, club, "@oa_bot hold"))
		w.send(says(owner, club, "/new@oa_bot"))
		w.release("hold")
		w.shows(club, "new conversation", "hold")
		if again := w.history.messages()[1]; again.Session != "" {
			t.Errorf("the public's message went to %q", again.Session)
		}
	})
}

func TestAFormerAdminSeesNoMoreOfAnAnswerBeingWritten(t *testing.T) {
	inWorld(t, served, func(w *world) {
		w.send(dm(owner, "hold"))
		w.configure(`"admin": 201`)
		w.release("hold")
		if len(w.life.drafts) > 0 {
			t.Errorf("the drafts are %+v", w.life.drafts)
		}
	})
}
