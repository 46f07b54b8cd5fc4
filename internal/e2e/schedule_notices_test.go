//go:build linux

package e2e

import (
	"fmt"
	"net"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/oa/oa/desktop/session/bustest"
	"github.com/oa/oa/internal/notify/notifytest"
	"github.com/oa/oa/internal/testkit/modelserver"
	"github.com/oa/oa/telegram/telegramtest"
)

// quietly runs oa as a script does that wants no notices.
func (w *world) quietly(args ...string) string {
	w.Helper()
	c := w.command(program, args...)
	c.cmd.Stderr = nil
	return c.start().exits(0).stdout.String()
}

// owed returns what the next slash command prints on stderr.
func (w *world) owed() string {
	w.Helper()
	return w.start("/help").exits(0).stderr.String()
}

func (w *world) awaitDueReminder(message string) {
	w.Helper()
	w.await("the reminder to be due", func() bool {
		return strings.Contains(w.oa("tool", "reminder", `{"action":"list","state":"due"}`), message)
	})
}

func (w *world) withBubbles() *notifytest.Server {
	bus := bustest.Start(w.T)
	w.setenv("DBUS_SESSION_BUS_ADDRESS=" + bus.Address)
	return notifytest.Serve(w.T, bus.Own(notifytest.Name), "actions", "body-markup")
}

func (w *world) bubble(server *notifytest.Server, summary string) notifytest.Bubble {
	w.Helper()
	at := -1
	w.await("a notification of "+summary, func() bool {
		at = slices.IndexFunc(server.Bubbles(), func(b notifytest.Bubble) bool { return strings.Contains(b.Summary, summary) })
		return at >= 0
	})
	return server.Bubbles()[at]
}

func TestNoticeWaitsForTheOwnersNextCommand(t *testing.T) {
	w := newWorld(t)
	w.quietly("/remind in 1s water the \x1b[2Jferns")
	w.awaitDueReminder("ferns")
	w.model.queue(shell("oa /help; oa status"))
	if out := w.quietly("look around") + string(w.model.last().Body); strings.Contains(out, "ferns") {
		t.Errorf("a script or a command was given the notice: %s", out)
	}
	w.kill(w.daemon())

	c := w.start("--json", "/help").exits(0)
	c.events()
	w.holds(c.stderr.String(), "◆ Reminder", "water the", "ferns", "Done: oa /remind")
	if strings.Contains(c.stdout.String(), "ferns") || strings.Contains(c.stderr.String(), "\x1b") {
		t.Errorf("stdout: %s\nstderr: %q", &c.stdout, &c.stderr)
	}
	if again := w.owed(); strings.Contains(again, "◆ Reminder") {
		t.Errorf("it is shown twice: %s", again)
	}
}

func TestNoticeThatCouldNotBePrintedGoesOnWaiting(t *testing.T) {
	w := newWorld(t)
	w.quietly("/remind in 1s water the ferns")
	w.awaitDueReminder("ferns")
	unread, stderr, err := os.Pipe()
	w.must(err)
	defer stderr.Close()
	w.must(unread.Close())
	c := w.command(program, "/help")
	c.cmd.Stderr = stderr
	c.start().wait()
	w.holds(w.owed(), "Reminder: water the ferns")
}

func TestNoticeOfAJobArrivesOnTheScreenAndAtTheNextStart(t *testing.T) {
	w := newWorld(t)
	w.model.queue(modelserver.Say("Three new commits."), modelserver.Say("The disk is half full."))
	w.quietly("/schedule in 1s summarise the commits")
	w.await("the run's end", func() bool { return strings.Contains(w.quietly("/schedule history 1"), "Three new commits.") })
	w.kill(w.daemon())
	w.inTmux(100, 40).sees("◆", "Three new commits.").sends("/schedule in 1s check the disk").sees("The disk is half full.")
	if len(w.model.Requests()) != 2 {
		t.Errorf("the model had %d requests", len(w.model.Requests()))
	}
}

func TestNoticeOnTheScreenLeavesTypingAndTheAnswerAlone(t *testing.T) {
	w := newWorld(t)
	w.quietly("/remind in 1s feed the cat")
	w.awaitDueReminder("cat")
	w.model.queue(modelserver.Say("Halfway there").ThenHang())
	p := w.inTmux(100, 40).sees("◆ Reminder", "feed the cat", "Done: /remind").sends("begin").sees("Halfway there").types("half a th")
	p.tmux("new-window", "-d", "-t", ":9", "cat")
	p.tmux("select-window", "-t", ":9")
	w.quietly("/remind in 1s leave for the train --priority high")
	w.await("the bell", func() bool { return p.tmux("display-message", "-p", "-t", ":0", "#{window_bell_flag}") == "1\n" })
	p.tmux("select-window", "-t", ":0")
	p.types("ought").sees("leave for the train", "❯ half a thought", "Halfway there")
	if len(w.model.Requests()) != 1 {
		t.Errorf("the model had %d requests", len(w.model.Requests()))
	}
}

func TestDesktopNoticeStandsInForASuspendedTerminalOnce(t *testing.T) {
	w := newWorld(t)
	bubbles := w.withBubbles()
	p := w.inTmux(100, 40).sends("/remind in 1s first").sees("◆ Reminder: first")
	pid := p.pid()
	w.must(syscall.Kill(pid, syscall.SIGSTOP))
	w.quietly("/remind in 1s second --context <b>R&D</b> **now**")
	w.holds(w.bubble(bubbles, "second").Body, "&lt;b&gt;R&amp;D&lt;/b&gt; now")
	w.must(syscall.Kill(pid, syscall.SIGKILL))
	w.must(w.shutdown())

	w.quietly("/remind in 1s third --priority critical")
	third := w.bubble(bubbles, "third")
	if second := slices.DeleteFunc(bubbles.Bubbles(), func(b notifytest.Bubble) bool { return !strings.Contains(b.Summary, "second") }); len(second) != 1 || third.Urgency != 2 {
		t.Errorf("%+v", bubbles.Bubbles())
	}
	w.holds(w.owed(), "Reminder: second", "third")
}

func TestDesktopButtonCompletesAReminder(t *testing.T) {
	w := newWorld(t)
	bubbles := w.withBubbles()
	w.quietly("/remind in 1s stretch")
	bubbles.Press(w.bubble(bubbles, "stretch"), "Done")
	w.await("the reminder to be done", func() bool {
		return strings.Contains(w.oa("tool", "reminder", `{"action":"list","state":"done"}`), "stretch")
	})
	if owed := w.owed(); strings.Contains(owed, "stretch") {
		t.Errorf("it still waits: %s", owed)
	}
}

func TestDesktopShowsAJobsResult(t *testing.T) {
	w := newWorld(t)
	bubbles := w.withBubbles()
	w.model.queue(modelserver.Say("Three **new** commits."))
	w.quietly("/schedule in 1s summarise the commits --name digest")
	w.holds(w.bubble(bubbles, "digest").Body, "Three new commits.")
}

func TestDesktopThatStartsAfterTheDaemonIsTriedAgain(t *testing.T) {
	w := newWorld(t)
	bus := bustest.Start(t)
	w.setenv("DBUS_SESSION_BUS_ADDRESS=" + bus.Address)
	w.quietly("/remind in 1s early bird")
	w.await("the log to say why", func() bool { return strings.Contains(w.read(w.home+"/daemon.log"), "no notification server answers") })
	w.bubble(notifytest.Serve(t, bus.Own(notifytest.Name)), "early bird")
}

func TestDesktopIsNotFlooded(t *testing.T) {
	w := newWorld(t)
	bubbles := w.withBubbles()
	for i := range 12 {
		w.quietly(fmt.Sprintf("/remind in 1s chore-%d", i))
	}
	w.bubble(bubbles, "more for you")
	w.awaitDueReminder("chore-11")
	if owed := w.owed(); strings.Count(owed, "◆ Reminder") != 12 || len(bubbles.Bubbles()) > 9 {
		t.Errorf("%d notifications, and then:\n%s", len(bubbles.Bubbles()), owed)
	}
}

func TestNoticeIsNotHeldUpByABusThatHangs(t *testing.T) {
	w := newWorld(t)
	silent, err := net.Listen("unix", w.root+"/bus")
	w.must(err)
	defer silent.Close()
	w.setenv("DBUS_SESSION_BUS_ADDRESS=unix:path=" + w.root + "/bus")
	b := addTelegram(w).switchOn()
	w.quietly("/remind in 1s the kettle --priority high")
	b.sees(b.admin.ID, "the kettle")
}

func TestNoticeGoesBackToItsTelegramChatOnce(t *testing.T) {
	b := newBridge(t).set("telegram.quietHours", "00:01-00:00")
	reminder := b.offered(b.tg.Send(b.admin.Says("/remind in 1s call the vet")), "Done")
	b.holds(reminder.Text, "Reminder: call the vet")
	b.holds(b.press(telegramtest.Person(2002, "bob"), reminder, "Done").Text, "Only the bot's admin")
	b.press(b.admin, reminder, "Done")
	b.closes(reminder, "Done")
	b.await("the reminder to be done", func() bool {
		return strings.Contains(b.oa("tool", "reminder", `{"action":"list","state":"done"}`), "vet")
	})

	b.set("telegram.quietHours", "off")
	b.model.queue(modelserver.Say("Three **new** commits."))
	b.ask(b.admin.Says("/schedule in 1s summarise the commits"), "Three new commits.")

	b.ask(b.admin.Says("/remind in 2s walk the dog"), "dog")
	due := time.Now().Add(2 * time.Second)
	b.must(b.shutdown())
	b.await("it to fall due while no daemon runs", func() bool { return time.Now().After(due) })
	atStart := b.owed()
	b.sees(b.admin.ID, "Reminder: walk the dog")
	if n := strings.Count(b.tg.Transcript(b.admin.ID), "Three"); n != 1 || strings.Contains(atStart, "Three") || strings.Contains(atStart, "◆ Reminder") {
		t.Errorf("the chat has the result %d times, and the terminal:\n%s", n, atStart)
	}
}

func TestNoticeTakesAnotherWayWhenItsChatIsClosed(t *testing.T) {
	b := newBridge(t)
	b.ask(b.admin.Says("/remind in 1h the private matter"), "private matter")
	b.ask(b.admin.Says("/remind in 1h the other matter"), "other matter")
	successor := telegramtest.Person(3003, "cy")
	b.tg.Join(successor.Chat())
	b.quietly(fmt.Sprint("/telegram --admin ", successor.ID))
	b.quietly("/remind snooze 1 1s")
	b.sees(successor.ID, "Reminder: the private matter")

	b.quietly("/telegram stop")
	b.quietly("/remind snooze 2 1s")
	b.await("the notice on a terminal", func() bool { return strings.Contains(b.owed(), "Reminder: the other matter") })
	if transcript := b.tg.Transcript(b.admin.ID); strings.Contains(transcript, "Reminder: the") {
		t.Errorf("the former admin has read:\n%s", transcript)
	}
}

func TestNoticeWaysAreTheOwnersChoice(t *testing.T) {
	b := newBridge(t)
	b.holds(b.start("config", "set", "notices.ways", "terminal,pigeon").exits(2).stderr.String(), `"pigeon"`, "telegram")
	b.quietly("/remind in 1s pay the rent")
	b.awaitDueReminder("rent")
	if strings.Contains(b.tg.Transcript(b.admin.ID), "rent") {
		t.Error("what was asked for in a terminal went to the phone")
	}
	b.set("notices.ways", "telegram")
	b.sees(b.admin.ID, "pay the rent")
}

func TestVoiceSpeaksAReminderAndDoesNotHearIt(t *testing.T) {
	p := newParlour(t)
	p.echoes()
	p.converses()
	p.model.queue(call("reminder", "action", "set", "message", "Open the kitchen window.", "due", "in 8 seconds"), modelserver.Say("Very well."))
	p.says("Please remind me about the window.")
	p.holds(p.hearsUpTo("kitchen"), "reminder", "window")
	p.holds(p.owed(), "Open the kitchen window")
	if entries := p.entries(); entries[len(entries)-1].Text != "Very well." {
		t.Errorf("the history is %+v", entries)
	}
}

func TestVoiceSpeaksAJobsResult(t *testing.T) {
	p := newParlour(t)
	p.converses()
	p.model.queue(call("scheduler", "task", "look at the weather", "schedule", "in 8 seconds"), modelserver.Say("Very well."),
		modelserver.Say("It will rain in the garden."))
	p.says("Please look at the weather in a moment.")
	p.holds(p.hearsUpTo("garden"), "rain")
}
