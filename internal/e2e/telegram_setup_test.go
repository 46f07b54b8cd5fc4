//go:build linux

package e2e

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/oa/oa/internal/testkit/modelserver"
	"github.com/oa/oa/telegram/telegramtest"
)

func TestTelegramSetUp(t *testing.T) {
	b := addTelegram(newWorld(t))
	b.holds(b.oa("/telegram status"), "Telegram is off")
	b.holds(b.start("/telegram start").exits(2).stderr.String(), "--key")
	if requests := b.tg.Requests(); len(requests) > 0 {
		t.Errorf("a bridge that is off made %v", requests)
	}
	wrong := strings.Replace(b.tg.Token, "Test", "Typo", 1)
	said := b.start("/telegram --key " + wrong).wait().stderr.String()
	b.holds(said, "BotFather")
	b.holds(b.start("/telegram --admin @ann").exits(2).stderr.String(), "numeric")

	said += b.oa("/telegram --key "+b.tg.Token) + b.oa("/telegram --admin 1001")
	b.holds(b.oa("/telegram"), "Telegram is on as @"+b.tg.Bot.Username, b.project)
	b.finish(b.admin.Says("hello"), lastWord)
	for _, args := range [][]string{{"/telegram status"}, {"status"}, {"status", "--json"}, {"doctor"}, {"config", "list"}, {"/config"}, {"export"}} {
		run := b.start(args...).wait()
		said += run.stdout.String() + run.stderr.String()
	}
	b.lacks(said, "TestOnly-", "TypoOnly-")
	if info, err := os.Stat(b.home + "/secrets.json"); err != nil || info.Mode().Perm() != 0o600 || len(filesWith(b.root, "TypoOnly-")) > 0 {
		t.Errorf("secrets.json is %v, %v, and the wrong token is in %q", info, err, filesWith(b.root, "TypoOnly-"))
	}

	b.holds(b.oa("/telegram"), "Telegram is off")
	b.until("the poll to end", func() bool { return !b.tg.Polling() })
	waiting := b.tg.Send(b.admin.Says("sent while it was off"))
	b.must(b.shutdown())
	if b.holds(b.oa("/telegram status"), "Telegram is off"); b.tg.Unconfirmed() != 1 {
		t.Error("a bridge that is off took a message")
	}
	b.oa("/telegram start")
	b.after(waiting, "the answer", func(p telegramtest.Post) bool { return p.Text == lastWord })
}

func TestTelegramPairing(t *testing.T) {
	b := addTelegram(newWorld(t))
	b.oa("/telegram --key " + b.tg.Token)
	link := regexp.MustCompile(`https://t.me/oa_test_bot\?start=(\d+)`).FindStringSubmatch(b.oa("/telegram start"))
	if link == nil {
		t.Fatal("no link to pair by")
	}
	code := link[1]
	// Neither the first to write, nor a code in a group or a forward, makes an admin.
	b.tg.SendTogether(eve.Says("/start"), eve.Says("/start 1"+code), eve.Says(code).ForwardedFrom(b.admin), eve.Says(code).In(telegramtest.Group(-5, "Club")))
	b.settle()
	b.holds(b.oa("/telegram status"), "Admin: none")

	b.ask(b.admin.Says("/start "+code), "admin")
	b.tg.SendTogether(eve.Says("/start "+code), eve.Says("w-eve"))
	b.ask(b.admin.Says("w-ann"), lastWord)
	b.holds(b.oa("/telegram status"), "only the admin (user 1001)")
	b.neverAsked("w-eve")
	b.lacks(string(b.model.last().Body), code)
	b.until("the admin's menu", func() bool { return len(b.tg.Menu(b.admin.ID)) > len(b.tg.Menu(eve.ID)) })
}

func TestTelegramStaysOnAcrossRestartsAndIdlesForNothing(t *testing.T) {
	b, _ := newParrotBridge(t, "linger", "200ms")
	b.finish(b.admin.Says("w-before"), "heard w-before")
	b.must(b.shutdown())
	b.tg.Send(b.admin.Says("w-while"))

	// A service manager knows nothing of the shell in which the bridge was switched on.
	serve := b.command(program, "serve")
	serve.cmd.Dir = b.user
	serve.cmd.Env = slices.DeleteFunc(slices.Clone(b.environ), func(entry string) bool {
		return strings.HasPrefix(entry, "OA_BACKEND_URL=") || strings.HasPrefix(entry, "OA_TRUST_PROJECT=") || strings.HasSuffix(entry, b.tg.URL)
	})
	serve.start()
	b.sees(b.admin.ID, "heard w-while")
	b.recalls("w-while", "w-before")
	b.awaitIdle()
	b.must(b.shutdown())
	serve.exits(0)

	b.revive()
	b.settle()
	daemon, since := b.daemon(), time.Now()
	// Only time can show that nothing happens. This is many times the linger.
	time.Sleep(2 * time.Second)
	polls := slices.DeleteFunc(b.tg.Requests("getUpdates"), func(r telegramtest.Request) bool { return r.Arrived.Before(since) })
	if !alive(daemon) || len(polls) > 1 || len(b.model.Requests()) != 2 {
		t.Errorf("an idle daemon is alive: %v, after %d polls, and the model has had %d requests", alive(daemon), len(polls), len(b.model.Requests()))
	}
	b.shows(b.admin.ID, "heard w-before", "heard w-while")
}

func TestTelegramServesNoStranger(t *testing.T) {
	b, _ := newParrotBridge(t)
	club, channel := telegramtest.Supergroup(-1001, "Club"), telegramtest.Channel(-1002, "News")
	namesake := b.admin
	namesake.ID = 6666
	order := b.tg.Send(b.admin.Says("among ourselves").In(club))
	b.tg.SendTogether(
		eve.Says("w-private"), eve.Says("/telegram allow everyone"), eve.Says("/start"), namesake.Says("w-namesake"),
		eve.Says("w-forward").ForwardedFrom(b.admin), b.mention(eve, club, "w-group"), b.mention(eve, club, "w-quote").ReplyTo(order).Quoting("among"),
		b.mention(b.admin, club, "w-anonymous").Anonymously(), b.mention(b.admin, club, "w-aschannel").As(channel), b.mention(b.admin, channel, "w-channel"),
		eve.Says("w-file").With(telegramtest.Document("a.txt", "text/plain", []byte("text"))),
	)
	b.ask(b.admin.Says("w-admin"), "heard w-admin")
	for _, r := range b.tg.Requests("sendMessage", "sendChatAction", "getFile") {
		if r.Chat != b.admin.ID {
			t.Errorf("a stranger caused %s", r)
		}
	}
	if requests := b.model.Requests(); len(requests) != 1 {
		t.Errorf("the model had %d requests", len(requests))
	}
	b.holds(b.oa("/telegram status"), "only the admin", fmt.Sprint("user ", eve.ID))

	b.oa(fmt.Sprint("/telegram allow ", eve.ID))
	b.ask(eve.Says("w-welcome"), "heard w-welcome")
	b.recalls("w-welcome")
	b.oa(fmt.Sprint("/telegram deny ", eve.ID))
	b.tg.Send(eve.Says("w-denied"))
	b.ask(b.admin.Says("w-last"), "heard w-last")
	b.neverAsked("w-denied")
}

func TestTelegramKeepsTheTokenFromChatsAndTheModel(t *testing.T) {
	b, p := newParrotBridge(t, "telegram.commands", "auto", "telegram.allow", "everyone")
	p.on("w-look", shell("env; cat "+b.home+"/secrets.json"), modelserver.Say("It is "+b.tg.Token))
	b.finish(b.admin.Says("w-look"), "It is ")

	// A new conversation leaves behind what the model itself said.
	b.ask(b.admin.Says("/new"), "")
	for _, method := range []string{"getFile", telegramtest.Download} {
		b.tg.Inject(telegramtest.Match{Method: method, Times: telegramtest.Always}, telegramtest.Fault{Status: 400, Description: "Bad Request: /bot" + b.tg.Token})
	}
	b.finish(b.admin.Says("w-file").With(telegramtest.Document("a.txt", "text/plain", []byte("text"))), "heard w-file")

	pasted := b.tg.Send(b.admin.Says("/telegram --key " + b.tg.Token))
	b.until("the pasted token's deletion", func() bool {
		return !slices.ContainsFunc(b.tg.History(b.admin.ID), func(p telegramtest.Post) bool { return p.ID == pasted.ID })
	})
	b.ask(b.admin.Says("w-pasted is my token "+b.tg.Token), "heard w-pasted")
}
