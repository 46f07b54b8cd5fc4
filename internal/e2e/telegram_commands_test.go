//go:build linux

package e2e

import (
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/oa/oa/internal/testkit/modelserver"
	"github.com/oa/oa/telegram/telegramtest"
)

func TestTelegramSlashCommandsWorkAsInTheTerminal(t *testing.T) {
	b, _ := newParrotBridge(t, "telegram.allow", "everyone")
	inMenu := func(chat int64, name string) bool {
		return slices.ContainsFunc(b.tg.Menu(chat), func(c telegramtest.Command) bool { return c.Name == name })
	}
	b.until("the menus", func() bool { return inMenu(b.admin.ID, "task_type") && inMenu(bob.ID, "help") })
	if !inMenu(b.admin.ID, "model") || inMenu(bob.ID, "model") {
		t.Errorf("the admin's menu is %v, and the public's %v", b.tg.Menu(b.admin.ID), b.tg.Menu(bob.ID))
	}

	b.ask(b.admin.Says("/help"), "/project")
	b.ask(b.admin.Says("/config set maxTurns 7"), "7")
	b.holds(b.oa("config", "get", "maxTurns"), "7")
	picker := b.offered(b.tg.Send(b.admin.Says("/task_type")), "")
	b.holds(b.tg.Transcript(b.admin.ID), "/task_type", "/model", "/telegram")
	other := b.offered(b.tg.Send(b.admin.Says("/task-type@oa_test_bot")), "")
	if len(slices.Concat(picker.Buttons...)) < 2 || other.Buttons[1][0].Label != picker.Buttons[1][0].Label {
		t.Errorf("the two spellings give %s and %s", picker, other)
	}
	b.ask(b.admin.Says("/modl"), "/model")

	b.ask(bob.Says("/config set maxTurns 9"), "/help")
	b.ask(b.admin.Says("/config@oa_test_bot set maxTurns 9").In(telegramtest.Group(-5, "Club")), "/help")
	if len(b.model.Requests()) > 0 {
		t.Error("a command reached the model")
	}
	// Another's words are no command, and neither is a path.
	b.finish(b.admin.Says("/config set maxTurns 9 w-forward").ForwardedFrom(eve), "heard w-forward")
	b.ask(b.admin.Says("/usr/bin is full w-path"), "heard w-path")
	b.holds(b.oa("config", "get", "maxTurns"), "7")
}

func TestTelegramNewStopAndThePickerOfConversations(t *testing.T) {
	b, p := newParrotBridge(t)
	b.finish(b.admin.Says("w-first"), "heard w-first")
	b.tg.SendTogether(b.admin.Says("/new"), b.admin.Says("w-second"))
	b.sees(b.admin.ID, "heard w-second")
	b.recalls("w-second")
	b.awaitIdle()

	b.press(b.admin, b.offered(b.tg.Send(b.admin.Says("/sessions")), "w-first"), "w-first")
	p.on("w-endless", modelserver.Say("It begins ").ThenHang())
	b.ask(b.admin.Says("w-endless"), "It begins")
	b.recalls("w-endless", "w-first")
	b.tg.Send(b.admin.Says("/stop"))
	b.sees(b.admin.ID, "Stopped")
	b.ask(b.admin.Says("w-next"), "w-next")
}

func TestTelegramChangesItsProject(t *testing.T) {
	b, p := newParrotBridge(t)
	garden := b.root + "/garden"
	b.write(garden+"/plan.txt", "plant the tulips")
	b.must(os.Mkdir(b.root+"/untrusted", 0o755))
	trust := b.command(program, "trust")
	trust.cmd.Dir = garden
	trust.start().exits(0)

	b.ask(b.admin.Says("/project "+b.root+"/untrusted"), "No trusted project")
	b.press(b.admin, b.offered(b.tg.Send(b.admin.Says("/project")), "garden"), "garden")
	b.sees(b.admin.ID, "now works in "+garden)
	b.must(b.shutdown())
	b.revive()
	p.on("w-plan", call("file_read", "path", "plan.txt"))
	b.ask(b.admin.Says("w-plan"), "heard w-plan")
	b.holds(b.model.last().Last().Text, "plant the tulips")
}

func TestTelegramFollowsAndSteersATaskAtTheDesk(t *testing.T) {
	b, p := newParrotBridge(t)
	b.write("notes.txt", "notes")
	release := p.hold("w-desk", call("file_read", "path", "notes.txt"))
	task := b.start("--json", "w-desk")
	b.awaitAsked("w-desk", 1)
	b.ask(b.admin.Says("/follow"), "Following")
	b.tg.Send(b.admin.Says("w-phone"))
	task.shows("w-phone")
	release()
	b.holds(b.sees(b.admin.ID, "heard w-desk w-phone").Text, "file_read")
	b.holds(task.exits(0).done().Said(), "heard w-desk w-phone")
	b.awaitIdle()

	b.ask(b.admin.Says("/follow off"), "its own conversation")
	b.finish(b.admin.Says("w-own"), "heard w-own")
	b.recalls("w-own")
	if chat := b.tg.Transcript(b.admin.ID); strings.Count(chat, "heard w-desk") != 1 {
		t.Errorf("want the answer once in:\n%s", chat)
	}
}

func TestTelegramConfirmsAnOldOrder(t *testing.T) {
	b, _ := newParrotBridge(t, "telegram.allow", "everyone")
	wanted := b.offered(b.tg.Send(b.admin.Says("w-wanted").Aged(11*time.Minute)), "Run it")
	unwanted := b.offered(b.tg.Send(b.admin.Says("w-unwanted").Aged(5*time.Hour)), "Run it")
	b.offered(b.tg.Send(b.admin.Says("/config set maxTurns 7").Aged(time.Hour)), "Run it")
	b.ask(bob.Says("w-public").Aged(time.Hour), "heard w-public")
	b.finish(b.admin.Says("w-recent").Aged(8*time.Minute), "heard w-recent")
	b.neverAsked("w-wanted", "w-unwanted")

	b.press(b.admin, unwanted, "Drop it")
	b.press(b.admin, unwanted, "Run it")
	b.press(b.admin, wanted, "Run it")
	b.press(b.admin, wanted, "Run it")
	b.sees(b.admin.ID, "heard w-wanted")
	b.awaitIdle()
	b.neverAsked("w-unwanted")
	if len(b.asked("w-wanted")) != 1 || strings.TrimSpace(b.oa("config", "get", "maxTurns")) == "7" {
		t.Errorf("an old order ran unasked or twice:\n%s", b.tg.Transcript(b.admin.ID))
	}
}

func TestTelegramIsFitForAPhone(t *testing.T) {
	b, p := newParrotBridge(t)
	b.ask(b.admin.Says("/status"), "telegram.commands")
	b.lacks(b.tg.Transcript(b.admin.ID), "at work", "`")

	p.on("w-touch", call("shell", "command", "touch made"))
	card := b.offered(b.tg.Send(b.admin.Says("w-touch")), "Once")
	b.lacks(card.Text, "telegram-admin-dm")
	b.ask(b.admin.Says("yes"), "Press Once")
	b.press(b.admin, card, "Once")
	b.sees(b.admin.ID, "heard w-touch")
	b.awaitIdle()

	b.press(b.admin, b.offered(b.tg.Send(b.admin.Says("/plan tidy the shed")), "Approve"), "Cancel")
	b.sees(b.admin.ID, "is dropped")

	b.write(".env", "DB=hunter2")
	b.press(b.admin, b.offered(b.tg.Send(b.admin.Says("/get .env")), "Cancel"), "Cancel")
	b.sees(b.admin.ID, "→ Cancel")
	b.awaitIdle()

	b.must(b.shutdown())
	b.tg.Send(b.admin.Says("/telegram stop").Aged(time.Minute))
	b.holds(b.oa("/telegram"), "Telegram is on")
	b.ask(b.admin.Says("w-back"), "w-back")
}
