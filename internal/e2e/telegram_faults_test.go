//go:build linux

package e2e

import (
	"testing"

	"github.com/oa/oa/internal/testkit/modelserver"
	"github.com/oa/oa/telegram/telegramtest"
)

func TestTelegramNamesARivalAndAWebhook(t *testing.T) {
	b, _ := newParrotBridge(t)
	conflict := telegramtest.Fault{Status: 409, Description: "Conflict: terminated by other getUpdates request"}
	lift := b.tg.Inject(telegramtest.Match{Method: "getUpdates", Times: telegramtest.Always}, conflict)
	b.tg.Rival("poll")
	b.awaitStatus("another program")
	lift()
	// The rival has left its own allowed_updates behind.
	b.settle()
	b.finish(b.admin.Says("w-alone"), "heard w-alone")

	b.tg.SetWebhook("https://example.com/hook")
	b.awaitStatus("webhook")
	b.holds(b.start("status").wait().stdout.String(), "/telegram delete-webhook")
	b.tg.Send(b.admin.Says("w-waited"))
	if b.oa("/telegram start"); b.tg.Webhook() == "" {
		t.Error("the webhook was deleted unasked")
	}
	b.oa("/telegram delete-webhook")
	b.sees(b.admin.ID, "heard w-waited")
}

func TestTelegramKeepsRepliesThroughARevokedToken(t *testing.T) {
	b, p := newParrotBridge(t)
	release := p.hold("w-before", modelserver.Say("heard w-before"))
	b.tg.Send(b.admin.Says("w-before"))
	b.awaitAsked("w-before", 1)
	renewed := b.tg.Revoke()
	release()
	b.awaitStatus("/telegram --key")
	b.holds(b.start("doctor").wait().stdout.String(), "/telegram --key")
	b.awaitStatus("1 reply to send")

	b.tg.Send(b.admin.Says("w-meanwhile"))
	b.oa("/telegram --key " + renewed)
	b.sees(b.admin.ID, "heard w-meanwhile")
	b.shows(b.admin.ID, "heard w-before", "heard w-meanwhile")
	b.recalls("w-meanwhile", "w-before")
	b.keptSecret(renewed)
}

func TestTelegramGivesUpOnABlockedBotAndAGoneTopic(t *testing.T) {
	b, p := newParrotBridge(t, "telegram.allow", "everyone")
	forum := telegramtest.Forum(-1001, "Forum")
	blocked, gone := p.hold("w-blocked", modelserver.Say("For Bob.")), p.hold("w-gone", modelserver.Say("For the topic."))
	deleted := p.hold("w-deleted", modelserver.Say("For the deleted message."))
	sent := b.tg.SendTogether(bob.Says("w-blocked"), b.mention(eve, forum, "w-gone").Topic(20), b.mention(eve, forum, "w-deleted").Topic(30))
	b.awaitRequests(3)
	b.tg.Block(bob, bob.Chat())
	b.tg.DeleteTopic(forum, 20)
	b.tg.Delete(sent[2])
	blocked()
	b.awaitStatus("blocked")
	gone()
	deleted()
	b.awaitIdle()
	// What was meant for one topic goes to no other.
	b.shows(forum.ID, "For the deleted message.")

	b.tg.Unblock(bob, bob.Chat())
	b.ask(bob.Says("w-back"), "heard w-back")
	if sends := b.to(bob.ID, "sendMessage"); len(sends) > 2 {
		t.Errorf("a refused reply was tried again: %v", sends)
	}
}

func TestTelegramFollowsAMigratedGroup(t *testing.T) {
	b, p := newParrotBridge(t, "telegram.allow", "-5,-6")
	// The bot learns of one from the service messages, and of the other by writing to it.
	told, untold := telegramtest.Group(-5, "Told"), telegramtest.Group(-6, "Untold")
	b.ask(b.mention(bob, told, "w-old"), "heard w-old")
	supergroup := b.tg.Migrate(told, -1005)
	b.tg.Announce(bob, told, supergroup)
	b.ask(b.mention(bob, supergroup, "w-new"), "heard w-new")
	b.recalls("w-new", "w-old")

	release := p.hold("w-during", modelserver.Say("heard w-during"))
	b.tg.Send(b.mention(eve, untold, "w-during"))
	b.awaitAsked("w-during", 1)
	supergroup = b.tg.Migrate(untold, -1006)
	release()
	b.sees(supergroup.ID, "heard w-during")
	b.must(b.shutdown())
	b.revive()
	b.ask(b.mention(eve, supergroup, "w-after"), "heard w-after")
	b.recalls("w-after", "w-during")
}

func TestTelegramRecoversFromADeadConnection(t *testing.T) {
	b, _ := newParrotBridge(t)
	b.finish(b.admin.Says("w-before"), "heard w-before")
	b.must(b.shutdown())
	lift := b.tg.Inject(telegramtest.Match{Times: telegramtest.Always}, telegramtest.Fault{CutBefore: true})
	b.awaitStatus("keeps trying")
	b.tg.Send(b.admin.Says("w-offline"))
	b.tg.Inject(telegramtest.Match{Method: "getUpdates"}, telegramtest.Fault{CutAfter: true})
	b.tg.Inject(telegramtest.Match{Method: "getUpdates"}, telegramtest.Fault{Status: 502})
	// Typing that never gets an answer must not keep the reply back.
	b.tg.Inject(telegramtest.Match{Method: "sendChatAction", Times: telegramtest.Always}, telegramtest.Hang())
	lift()
	b.oa("/telegram start")
	b.sees(b.admin.ID, "heard w-offline")
	b.awaitIdle()
	b.awaitStatus("Telegram is on as")

	// After a quiet week, Telegram's ids begin anywhere.
	b.tg.Renumber(7)
	b.ask(b.admin.Says("w-renumbered"), "heard w-renumbered")
	b.shows(b.admin.ID, "heard w-before", "heard w-offline", "heard w-renumbered")
}
