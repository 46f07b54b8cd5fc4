//go:build linux

package e2e

import (
	"context"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/oa/oa/internal/testkit/modelserver"
	"github.com/oa/oa/telegram/telegramtest"
)

// killOn kills the daemon at the next request that matches, before that has any effect.
func (b *bridge) killOn(match telegramtest.Match) (await func()) {
	daemon := b.daemon()
	b.tg.Inject(match, telegramtest.Fault{CutBefore: true, Before: func(context.Context) { _ = syscall.Kill(daemon, syscall.SIGKILL) }})
	return func() { b.await("the daemon's death", func() bool { return !alive(daemon) }) }
}

func TestTelegramF12ARestartDoesNotReplayItsCause(t *testing.T) {
	b, p := newParrotBridge(t, "telegram.commands", "auto")
	// Update 501 brings the daemon down while Telegram has yet to hear that it arrived, and 502 comes meanwhile.
	lift := b.tg.Inject(telegramtest.Match{Method: "getUpdates", Times: telegramtest.Always}, telegramtest.Hang())
	p.on("w-restart", shell("echo restarted >> ledger; "+b.sleeper()))
	order := b.tg.Send(b.admin.Says("w-restart"))
	b.await("the order to take effect", func() bool { return b.sleepers() > 0 })
	b.kill(b.daemon())
	b.tg.Send(b.admin.Says("w-meanwhile"))
	if order.Update != 501 || b.tg.Unconfirmed() != 2 {
		t.Fatalf("update %d was confirmed", order.Update)
	}
	lift()
	for range 3 {
		b.revive()
		b.sees(b.admin.ID, "w-meanwhile")
		b.awaitIdle()
		b.kill(b.daemon())
	}
	b.recalls("w-meanwhile", "w-restart")
	if chat := b.tg.Transcript(b.admin.ID); b.read("ledger") != "restarted\n" || strings.Count(chat, "interrupted") != 1 || strings.Count(chat, "heard") != 1 {
		t.Errorf("the ledger holds %q, and the chat:\n%s", b.read("ledger"), chat)
	}

	// The same goes for a command that ends the bridge itself.
	b.revive()
	b.settle()
	lift = b.tg.Inject(telegramtest.Match{Method: "getUpdates", Times: telegramtest.Always}, telegramtest.Hang())
	b.ask(b.admin.Says("/telegram stop"), "Telegram is off")
	lift()
	b.oa("/telegram start")
	b.ask(b.admin.Says("w-after"), "heard w-after")
	if chat := b.tg.Transcript(b.admin.ID); strings.Count(chat, "Telegram is off") != 1 {
		t.Errorf("the command ran again:\n%s", chat)
	}
}

func TestTelegramF12AnUpdateIsStoredBeforeItIsConfirmed(t *testing.T) {
	b, _ := newParrotBridge(t)
	daemon := b.daemon()
	// The poll that confirms the update takes effect, and is the last thing that the daemon does.
	b.tg.Inject(telegramtest.Match{Method: "getUpdates"}, telegramtest.Fault{Before: func(context.Context) { _ = syscall.Kill(daemon, syscall.SIGKILL) }})
	b.tg.Send(b.admin.Says("w-only"))
	b.await("the daemon's death", func() bool { return !alive(daemon) && b.tg.Unconfirmed() == 0 })
	b.revive()
	b.sees(b.admin.ID, "heard w-only")
}

func TestTelegramF12AMessageThatAlwaysCrashesIsGivenUp(t *testing.T) {
	b, p := newParrotBridge(t, "telegram.allow", "everyone")
	for range 100 {
		p.on("w-poison", modelserver.Hang())
	}
	b.tg.Send(eve.Says("w-poison"))
	for tries := 0; ; tries++ {
		var gaveUp bool
		b.await("another try", func() bool {
			_, gaveUp = b.tg.Find(eve.ID, "gave this message up")
			return gaveUp || len(b.asked("w-poison")) > tries
		})
		if gaveUp {
			break
		} else if tries == 10 {
			t.Fatal("the message is tried for ever")
		}
		b.kill(b.daemon())
		b.revive()
	}
	b.ask(eve.Says("w-sound"), "heard w-sound")
	b.shows(eve.ID, "gave this message up", "heard w-sound")
}

func TestTelegramRunsATurnThatChangedNothingAgain(t *testing.T) {
	b, p := newParrotBridge(t, "telegram.allow", "everyone")
	p.on("w-admin", b.readPages(1)[0], modelserver.Say("Half of the ").ThenHang())
	p.on("w-bob", modelserver.Hang())
	b.tg.SendTogether(b.admin.Says("w-admin"), bob.Says("w-bob"))
	p.on("w-admin", modelserver.Say("The whole answer."))
	b.sees(b.admin.ID, "Half of the")
	b.awaitAsked("w-bob", 1)
	b.kill(b.daemon())
	b.revive()
	b.sees(b.admin.ID, "The whole answer.")
	b.shows(bob.ID, "heard w-bob")
	b.awaitIdle()
	if chat := b.tg.Transcript(b.admin.ID); strings.Count(chat, "The whole answer.") != 1 || strings.Contains(chat, "interrupted") {
		t.Errorf("want one answer, and no question, in:\n%s", chat)
	}

	// What is on record as delivered is not sent again, and what is not, is.
	sends := len(b.tg.Requests("sendMessage"))
	dead := b.killOn(telegramtest.Match{Method: "sendMessage"})
	b.tg.Send(bob.Says("w-unsent"))
	dead()
	b.revive()
	b.shows(bob.ID, "heard w-bob", "heard w-unsent")
	b.awaitIdle()
	if now := b.tg.Requests("sendMessage"); len(now) != sends+2 || len(b.asked("w-unsent")) != 1 {
		t.Errorf("the reply took %v, and %d requests to the model", now[sends:], len(b.asked("w-unsent")))
	}
}

func TestTelegramOffersToContinueATurnThatChangedSomething(t *testing.T) {
	b, p := newParrotBridge(t, "telegram.commands", "auto")
	pay := shell("echo paid >> ledger; " + b.sleeper())
	// Not even a model that asks for it again gets the call run unchecked.
	p.on("w-pay", pay, pay)
	order := b.tg.Send(b.admin.Says("w-pay"))
	b.await("the payment", func() bool { return b.sleepers() > 0 })
	b.kill(b.daemon())
	b.revive()
	b.holds(b.offered(order, "Continue").Text, "interrupted", "shell")
	b.must(b.shutdown())
	b.revive()
	b.awaitIdle()
	offers := slices.DeleteFunc(b.tg.Posts(b.admin.ID), func(p telegramtest.Post) bool { return len(p.Buttons) == 0 })
	if len(offers) != 1 || len(b.model.Requests()) != 1 {
		t.Fatalf("%d requests to the model came before a press, in:\n%s", len(b.model.Requests()), b.tg.Transcript(b.admin.ID))
	}

	b.press(b.admin, offers[0], "Continue")
	b.sees(b.admin.ID, "heard w-pay")
	b.sentOnce("w-pay", "Outcome unknown")
	if ledger := b.read("ledger"); ledger != "paid\n" {
		t.Errorf("the ledger holds %q", ledger)
	}
}

// A model that finds half of its answer in the conversation goes on from there, so a chat must have seen that half.
func TestTelegramLosesNoHalfOfAnAnswerToAShutdown(t *testing.T) {
	b, p := newParrotBridge(t, "telegram.allow", "everyone")
	users := []telegramtest.User{bob, b.admin}
	for _, user := range users {
		word := "w-" + user.Username
		p.on(word, modelserver.Say("The first half, ").ThenHang())
		b.tg.Send(user.Says(word))
		b.awaitAsked(word, 1)
	}
	b.sees(b.admin.ID, "The first half")
	b.must(b.shutdown())
	b.revive()
	for _, user := range users {
		b.sees(user.ID, "heard")
		b.awaitIdle()
		again := slices.DeleteFunc(b.model.Requests()[2:], func(r modelserver.Request) bool { return !strings.Contains(string(r.Body), "w-"+user.Username) })
		chat := b.tg.Transcript(user.ID)
		if len(again) != 1 || strings.Contains(string(again[0].Body), "The first half") && !strings.Contains(chat, "The first half") {
			t.Errorf("after %d requests, the last ending with %q, the chat shows:\n%s", len(again), b.model.last().Last().Text, chat)
		}
	}
}
