//go:build linux

package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/oa/oa/agent/history"
	"github.com/oa/oa/internal/testkit/modelserver"
	"github.com/oa/oa/telegram/telegramtest"
)

func TestTelegramKeepsAConversationForEachChatAndTopic(t *testing.T) {
	b, _ := newParrotBridge(t, "telegram.allow", "everyone", "telegram.messagesPerMinute", "0")
	forum, club := telegramtest.Forum(-1001, "Forum"), telegramtest.Supergroup(-1002, "Club")
	chatter := b.tg.Send(eve.Says("chatter").In(club))
	places := map[string]func(text string) telegramtest.Draft{
		"admin":      b.admin.Says,
		"admintopic": func(text string) telegramtest.Draft { return b.admin.Says(text).Topic(40) },
		"bob":        bob.Says,
		"general":    func(text string) telegramtest.Draft { return b.mention(bob, forum, text) },
		"red":        func(text string) telegramtest.Draft { return b.mention(bob, forum, text).Topic(20) },
		"blue":       func(text string) telegramtest.Draft { return b.mention(bob, forum, text).Topic(30) },
		"thread":     func(text string) telegramtest.Draft { return b.mention(bob, club, text).ReplyTo(chatter) },
	}
	for round := 1; round <= 2; round++ {
		sent := map[string]telegramtest.Post{}
		for name, draft := range places {
			sent[name] = b.tg.Send(draft(fmt.Sprint("w-", name, round)))
		}
		for name, message := range sent {
			if answer := b.sees(message.Chat, fmt.Sprint("heard w-", name, round)); answer.Topic != message.Topic {
				t.Errorf("%s is answered by %s", message, answer)
			}
		}
		b.awaitIdle()
		b.must(b.shutdown())
		b.revive()
	}
	for name := range places {
		b.recalls("w-"+name+"2", "w-"+name+"1")
	}
	b.holds(b.oa("sessions"), "✈ @ann")
	b.holds(b.oa("sessions", "--all"), "✈ @bob")
}

func TestTelegramSteersOnlyFromTheSameRank(t *testing.T) {
	b, p := newParrotBridge(t, "telegram.allow", "everyone")
	b.write("notes.txt", "notes")
	club := telegramtest.Supergroup(-1001, "Club")
	steer := func(first, second telegramtest.Draft, word, steering string, step modelserver.Step) {
		release := p.hold(word, step)
		b.tg.Send(first)
		b.awaitAsked(word, 1)
		b.tg.Send(second)
		newest := decode[[]history.Session](b.world, b.oa("sessions", "--all", "--json"))[0]
		b.await("the message to reach its turn", func() bool { return strings.Contains(b.oa("export", newest.ID), steering) })
		release()
	}
	steer(b.admin.Says("w-task"), b.admin.Says("w-also"), "w-task", "w-also", call("file_read", "path", "notes.txt"))
	b.sees(b.admin.ID, "heard w-task w-also")
	steer(b.mention(bob, club, "w-bob"), b.mention(eve, club, "w-eve"), "w-bob", "w-eve", call("memory_search", "query", "tea"))
	b.sees(club.ID, "heard w-bob w-eve")

	release := p.hold("w-boss", call("memory_search", "query", "tea"))
	b.tg.Send(b.mention(b.admin, club, "w-boss"))
	b.awaitAsked("w-boss", 1)
	b.tg.Send(b.mention(eve, club, "w-heckle"))
	b.awaitStatus("1 message waiting")
	release()
	b.sees(club.ID, "heard w-heckle")
	b.shows(club.ID, "heard w-bob w-eve", "heard w-boss", "heard w-heckle")
	for _, r := range b.asked("w-boss") {
		b.lacks(string(r.Body), "w-heckle")
	}
}

func TestTelegramTheAdminWaitsForNobody(t *testing.T) {
	// The model has one slot, as a local one does.
	p := &parrot{tricks: map[string][]modelserver.Script{}}
	w := newWorldIn(t, "", modelserver.Config{API: modelserver.LlamaCpp, Slots: 1, Script: p.answer})
	b := addTelegram(w).set("telegram.allow", "everyone", "telegram.maxChats", "1").switchOn()
	club := telegramtest.Supergroup(-1001, "Club")
	gate := make(chan struct{})
	p.on("w-slow", slices.Repeat([]modelserver.Step{modelserver.Say("heard w-slow").When(gate)}, 9)...)
	b.tg.Send(b.mention(bob, club, "w-slow"))
	b.awaitAsked("w-slow", 1)
	b.tg.Send(eve.Says("w-queued"))
	b.awaitStatus("1 message waiting")

	b.ask(b.admin.Says("w-private"), "heard w-private")
	b.ask(b.mention(b.admin, telegramtest.Supergroup(-1002, "Family"), "w-family"), "heard w-family")
	b.neverAsked("w-queued")
	b.ask(b.mention(b.admin, club, "w-club"), "w-club")
	close(gate)
	b.sees(club.ID, "w-slow")
	b.sees(eve.ID, "heard w-queued")
}

func TestTelegramRunsChatsSideBySideUpToTheLimit(t *testing.T) {
	b, p := newParrotBridge(t, "telegram.allow", "everyone", "telegram.maxChats", "2")
	var releases []func()
	for i := range int64(3) {
		word := fmt.Sprint("w-", i)
		releases = append(releases, p.hold(word, modelserver.Say("heard "+word)))
		b.tg.Send(telegramtest.Person(2000+i, "user").Says(word))
	}
	b.awaitAsked("w-0", 1)
	b.awaitAsked("w-1", 1)
	b.awaitStatus("2 chats at work, 1 message waiting")
	b.neverAsked("w-2")
	releases[1]()
	releases[2]()
	b.sees(2002, "heard w-2")
	releases[0]()
	b.sees(2000, "heard w-0")
}

func TestTelegramAnswersInAGroupWhenAddressed(t *testing.T) {
	b, p := newParrotBridge(t, "telegram.allow", "-1001")
	club := telegramtest.Forum(-1001, "Club")
	b.tg.SendTogether(
		bob.Says("w-chatter").In(club), bob.Says("w-topic").In(club).Topic(20), b.admin.Says("w-aside").In(club),
		bob.Says("@oa_test_bot_fan w-other").In(club), bob.Says("/help@other_bot").In(club),
		b.mention(bob, club, "w-forward").ForwardedFrom(eve), bob.Says("w-private"), b.mention(bob, telegramtest.Group(-5, "Elsewhere"), "w-elsewhere"),
	)
	question := b.tg.Send(bob.Says("😀 w-mention, @OA_Test_Bot?").In(club))
	answer := b.sees(club.ID, "heard w-mention")
	if answer.ReplyTo != question.ID {
		t.Errorf("%s does not point at %s", answer, question)
	}
	b.tg.Edit(question, "@oa_test_bot w-edited")

	p.on("w-thanks", modelserver.Say("no_reply"))
	b.tg.Send(eve.Says("w-thanks").In(club).ReplyTo(answer))
	b.holds(string(b.awaitAsked("w-thanks", 1).Body), "no_reply")
	b.awaitIdle()

	p.on("w-boss", call("memory_search", "query", "tea"), modelserver.Say("Briefly so.").After(1200*time.Millisecond))
	b.ask(b.mention(b.admin, club, "w-boss"), "Briefly so.")
	b.shows(club.ID, "heard w-mention", "Briefly so.")
	b.neverAsked("w-chatter", "w-topic", "w-aside", "w-other", "w-forward", "w-private", "w-elsewhere", "w-edited")
	if edits := b.tg.Requests("editMessageText", "deleteMessage"); len(edits) > 0 {
		t.Errorf("a group saw an answer grow: %v", edits)
	}
}

func TestTelegramLimitsEachUserButTheAdmin(t *testing.T) {
	b, p := newParrotBridge(t, "telegram.allow", "everyone", "telegram.messagesPerMinute", "2", "telegram.tokensPerDay", "50000")
	b.tg.SendTogether(bob.Says("w-1"), bob.Says("w-2"), bob.Says("w-3"), bob.Says("w-4"))
	flooded := time.Now()
	b.sees(bob.ID, "w-2")
	b.sees(bob.ID, "too fast")

	costly := modelserver.Say("That was costly.").WithUsage(60_000, 10)
	p.on("w-costly", costly)
	b.ask(eve.Says("w-costly"), "That was costly.")
	b.sees(eve.ID, "share for today")
	b.must(b.shutdown())
	b.revive()

	p.on("w-dear", costly)
	// The rate goes by a message's date, so these fall in the flood's minute however long the restart took.
	age := time.Since(flooded)
	b.tg.SendTogether(eve.Says("w-broke"), bob.Says("w-5").Aged(age), b.mention(bob, telegramtest.Group(-5, "Club"), "w-6").Aged(age))
	b.finish(b.admin.Says("w-dear"), "That was costly.")
	b.tg.SendTogether(b.admin.Says("w-a"), b.admin.Says("w-b"), b.admin.Says("w-c"))
	b.sees(b.admin.ID, "w-c")
	b.neverAsked("w-3", "w-4", "w-5", "w-6", "w-broke")
	if chats := b.tg.Transcript(bob.ID) + b.tg.Transcript(eve.ID); strings.Count(chats, "too fast") != 1 || strings.Count(chats, "share for today") != 1 {
		t.Errorf("want each notice once in:\n%s", chats)
	}
}
