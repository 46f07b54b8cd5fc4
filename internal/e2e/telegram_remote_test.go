//go:build linux

package e2e

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/oa/oa/internal/testkit/modelserver"
	"github.com/oa/oa/telegram/telegramtest"
)

// closes waits until a post has lost its buttons and says why.
func (b *bridge) closes(post telegramtest.Post, outcome string) {
	b.Helper()
	b.until("the buttons to give way to "+outcome, func() bool {
		return slices.ContainsFunc(b.tg.Posts(post.Chat), func(p telegramtest.Post) bool {
			return p.ID == post.ID && len(p.Buttons) == 0 && strings.Contains(p.Text, outcome)
		})
	})
}

func TestTelegramCardsAreAnsweredByTheAdminAlone(t *testing.T) {
	b := newBridge(t)
	b.model.queue(shell("touch once"), shell("touch 'no\u202e'"), shell("mkdir -p task"), shell("mkdir -p task"), modelserver.Say("First done."))
	once := b.offered(b.tg.Send(b.admin.Says("have a go")), "Once")
	b.holds(once.Text, "Approve shell?", "touch once", b.project, "Asked because", "shell(touch")
	b.sees(b.admin.ID, "needs approval")
	b.holds(b.press(telegramtest.Person(2002, "ann"), once, "Once").Text, "Only the bot's admin")
	if b.exists("once") {
		t.Fatal("a stranger's press ran the command")
	}
	b.press(b.admin, once, "Once")
	b.closes(once, "Allowed once")

	refused := b.offered(once, "Once")
	b.holds(refused.Text, "touch 'no<U+202E>'")
	b.holds(b.press(b.admin, once, "Always").Text, "already")
	b.press(b.admin, refused, "No")
	b.closes(refused, "Refused")
	b.press(b.admin, b.offered(refused, "Once"), "For this task")
	b.sees(b.admin.ID, "First done.")
	b.awaitIdle()
	b.holds(b.sees(b.admin.ID, "First done.").Text, "✓ shell touch once", "you said no", "✓ shell mkdir -p task")
	if !b.exists("once") || b.exists("no\u202e") || !b.exists("task") {
		t.Fatal("the answers were not followed")
	}

	// What was allowed for one task asks again in the next, until it is allowed for good.
	b.model.queue(shell("mkdir -p task"), modelserver.Say("Second done."), shell("mkdir -p task"), modelserver.Say("Third done."))
	b.press(b.admin, b.offered(b.tg.Send(b.admin.Says("again")), "Once"), "Always")
	b.sees(b.admin.ID, "Second done.")
	b.awaitIdle()
	b.holds(b.ask(b.admin.Says("and again"), "Third done.").Text, "✓ shell mkdir -p task")
}

func TestTelegramCardsCloseWithTheirApproval(t *testing.T) {
	b := newBridge(t)
	b.model.queue(shell("touch stopped"))
	card := b.offered(b.tg.Send(b.admin.Says("one")), "Once")
	b.tg.Send(b.admin.Says("/stop"))
	b.closes(card, "Closed")
	b.awaitIdle()

	b.set("telegram.approvalTimeout", "1s")
	b.model.queue(shell("touch late"), modelserver.Say("Left it."))
	b.holds(b.ask(b.admin.Says("two"), "Left it.").Text, "not approved")
	b.closes(b.sees(b.admin.ID, "shell(touch late"), "Closed")
	b.awaitIdle()

	b.set("telegram.approvalTimeout", "30m")
	b.model.queue(shell("touch crashed"))
	card = b.offered(b.tg.Send(b.admin.Says("three")), "Once")
	// A card whose sending has yet to be recorded may repeat. What the chat is sent next comes after that record.
	b.ask(b.admin.Says("/telegram status"), "Telegram is on")
	b.kill(b.daemon())
	b.revive()
	b.closes(card, "Lapsed")
	b.holds(b.press(b.admin, card, "Once").Text, "no longer works")
	if b.exists("stopped") || b.exists("late") || b.exists("crashed") {
		t.Error("a command ran that nobody approved")
	}
}

func TestTelegramAnswersForTheDesk(t *testing.T) {
	b := newBridge(t).set("telegram.notify.approvalAfter", "0", "telegram.notify.longTask", "0")
	b.model.queue(shell("touch by-phone"), shell("touch at-desk"), modelserver.Say("Both are **there**."))
	term := b.onTerminal("--approval", "ask", "make two files").question()
	first := b.sees(b.admin.ID, "touch by-phone")
	b.holds(first.Text, "At the desk", "make two files")
	b.press(b.admin, first, "Once")

	second := b.offered(first, "Once")
	term.answer("y").exits(0)
	b.closes(second, "answered elsewhere")
	b.holds(b.sees(b.admin.ID, "Done after").Text, "make two files", "Both are there.")
	if !b.exists("by-phone") || !b.exists("at-desk") {
		t.Errorf("the answers were not followed:\n%s", &term.stdout)
	}
}

func TestTelegramPickerOutlivesACrash(t *testing.T) {
	b := newBridge(t)
	b.model.queue(modelserver.Say("Apples noted."), modelserver.Say("Pears noted."))
	b.finish(b.admin.Says("apples"), "Apples noted.")
	b.finish(b.admin.Says("/new pears"), "Pears noted.")
	picker := b.offered(b.tg.Send(b.admin.Says("/sessions")), "apples")
	b.ask(b.admin.Says("/telegram status"), "Telegram is on")
	b.kill(b.daemon())
	b.revive()
	b.press(b.admin, picker, "apples")
	b.closes(picker, "→ ")
	b.ask(b.admin.Says("and now?"), lastWord)
	if sent := string(b.model.last().Body); !strings.Contains(sent, "Apples noted.") || strings.Contains(sent, "Pears noted.") {
		t.Errorf("the chat did not go back to the conversation that was picked:\n%s", sent)
	}
}

func TestTelegramTellsOfABadMoodOnce(t *testing.T) {
	b := newBridge(t).set("telegram.notify.longTask", "0")
	for _, task := range []string{"first", "second"} {
		var reads []modelserver.Step
		for _, name := range []string{"a", "b", "c", "d"} {
			reads = append(reads, call("file_read", "path", name))
		}
		b.model.queue(modelserver.Calls(reads...), modelserver.Say("The "+task+" found none."))
		b.oa("read them")
		b.sees(b.admin.ID, "The "+task+" found none.")
	}
	if n := strings.Count(b.tg.Transcript(b.admin.ID), "going badly"); n != 1 {
		t.Errorf("the mood was told %d times", n)
	}
}

func TestTelegramHoldsNewsThroughQuietHoursAndACrash(t *testing.T) {
	now := time.Now().UTC()
	b := newBridge(t).set("telegram.notify.longTask", "0", "telegram.quietHours", now.Add(-time.Hour).Format("15:04-")+now.Add(time.Hour).Format("15:04 MST"))
	b.model.queue(modelserver.Say("Night work."))
	b.oa("work at night")
	// An answer is no outreach, and a card takes the way of the desk's news, which is therefore stored by now.
	b.model.queue(shell("touch up-late"))
	b.press(b.admin, b.offered(b.tg.Send(b.admin.Says("still up")), "Once"), "No")
	b.sees(b.admin.ID, lastWord)
	if post, told := b.tg.Find(b.admin.ID, "Night work."); told {
		t.Fatalf("in the quiet hours came %s", post)
	}
	b.kill(b.daemon())
	b.set("telegram.quietHours", "off").revive()
	b.holds(b.sees(b.admin.ID, "Night work.").Text, "work at night")
}

func TestTelegramKeepsNewsForAnAdminWhoHasBlockedTheBot(t *testing.T) {
	b := newBridge(t).set("telegram.notify.longTask", "0")
	b.tg.Block(b.admin, b.admin.Chat())
	b.model.queue(modelserver.Say("Unheard work."))
	b.oa("work unheard")
	b.await("Telegram's refusal", func() bool { return strings.Contains(b.oa("/telegram status"), "undelivered") })
	b.tg.Unblock(b.admin, b.admin.Chat())
	// The refusal is counted just before the text is put back, so the first message may be too early.
	for range 2 {
		b.ask(b.admin.Says("/telegram status"), "Telegram is on")
	}
	b.sees(b.admin.ID, "Unheard work.")
}
