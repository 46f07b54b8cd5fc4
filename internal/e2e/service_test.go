//go:build linux

package e2e

import (
	"os"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/oa/oa/desktop/session/bustest"
	"github.com/oa/oa/internal/awake"
	"github.com/oa/oa/internal/testkit/logind"
	"github.com/oa/oa/internal/testkit/modelserver"
)

const fakeCrontab = `case $1 in
-l) cat "$HOME/crontab" 2>/dev/null || { echo "no crontab for you" >&2; exit 1; } ;;
-) cat >"$HOME/crontab" ;;
esac`

// fakeSystemctl runs the unit's command once for each start, and notes its process and how it ended.
const fakeSystemctl = `active() { [ -e "$HOME/active" ]; }
case $2 in
is-enabled) echo enabled ;;
is-active) active && echo active ;;
start)
	active && exit
	: >"$HOME/active"
	command=$(sed -n 's/^ExecStart=//p' "$HOME"/.config/systemd/user/oa*.service)
	(sh -c 'echo $$ >"$HOME/pid"; exec '"$command"; echo $? >"$HOME/exit"; rm "$HOME/active") >/dev/null 2>&1 &
	;;
esac`

// withManagers hides the machine's own.
func (w *world) withManagers(systemctl string) {
	for name, script := range map[string]string{"systemctl": systemctl, "crontab": fakeCrontab, "loginctl": "echo Linger=no"} {
		// Written by another process, since a file that this one has open while it forks cannot be run.
		w.command("sh", "-c", `mkdir -p "${1%/*}" && printf '#!/bin/sh\n%s\n' "$2" >"$1" && chmod +x "$1"`, "sh", w.root+"/managers/"+name, script).start().exits(0)
	}
	w.setenv("PATH="+w.root+"/managers:/usr/bin:/bin", "DBUS_SYSTEM_BUS_ADDRESS=unix:path="+w.root+"/no-bus")
	// The stand-in writes its last note after the daemon has gone.
	w.Cleanup(func() {
		w.must(w.shutdown())
		w.unitExit()
	})
}

func (w *world) awaitSupervised() (pid int) {
	w.Helper()
	w.await("the service's daemon", func() bool {
		pid = w.daemon()
		return w.read(w.user+"/pid") == strconv.Itoa(pid)+"\n"
	})
	return pid
}

func (w *world) unitExit() string {
	w.await("the unit's end", func() bool { return !w.exists(w.user + "/active") })
	return strings.TrimSpace(w.read(w.user + "/exit"))
}

func TestServiceFromCronRevivesACrashButNotAShutdown(t *testing.T) {
	w := newWorld(t)
	w.withManagers("exit 1")
	w.setenv("OA_API_KEY=sk-not-for-the-crontab")
	w.start("service", "status").exits(1)
	w.oa("/remind in 3h stretch")
	w.holds(w.oa("doctor"), "nothing starts oa after a reboot or a crash, which would stop 1 reminder", "Repair: run `oa service install`")

	w.holds(w.oa("service", "install"), "your crontab starts oa at boot")
	table := w.read(w.user + "/crontab")
	if strings.Contains(table+w.read(w.home+"/service.json"), "sk-not") || strings.Contains(table, program) {
		t.Errorf("the entry holds the key or a temporary path:\n%s", table)
	}
	cron := func(when string) {
		_, command, _ := strings.Cut(table, when)
		command, _, _ = strings.Cut(command, "\n")
		w.command("env", "-i", "HOME="+w.user, "GORACE=atexit_sleep_ms=0", "/bin/sh", "-c", command).start().exits(0)
	}
	first := w.daemon()
	if cron("* * * * *"); w.daemon() != first {
		t.Error("the minute's look disturbed the daemon")
	}
	w.kill(first)
	w.await("the daemon's revival", func() bool {
		cron("* * * * *")
		return w.daemon() != 0
	})
	w.oa("shutdown")
	if cron("* * * * *"); w.daemon() != 0 {
		t.Error("the shutdown was undone")
	}
	w.holds(w.oa("doctor"), "oa is not running, which has stopped 1 reminder")
	if cron("@reboot"); w.daemon() == 0 {
		t.Error("no daemon after a boot")
	}
	if w.oa("service", "uninstall"); w.read(w.user+"/crontab") != "" {
		t.Error("the lines are left")
	}
}

func TestServiceTakesOverAndStaysInCharge(t *testing.T) {
	w := newWorld(t)
	w.withManagers(fakeSystemctl)
	w.oa("/remind in 3h stretch")
	gate := make(chan struct{})
	w.model.queue(modelserver.Say("Finished in peace.").When(gate))
	task := w.start("hello")
	w.awaitRequests(1)
	w.holds(w.start("service", "install").exits(0).stderr.String(), "takes over")
	close(gate)
	w.holds(task.exits(0).stdout.String(), "Finished in peace.")
	w.awaitSupervised()
	w.holds(w.oa("doctor"), "only while you are logged in", "oa service install --boot")

	if w.oa("shutdown"); w.unitExit() != "0" {
		t.Error("a shutdown looks like a failure, which the manager would restart")
	}
	w.write(w.home+"/config.json", "{")
	if w.holds(w.start("/agenda").exits(2).stderr.String(), "config.json"); w.unitExit() != "78" {
		t.Error("broken settings would be restarted for ever")
	}
	w.must(os.Remove(w.home + "/config.json"))
	w.oa("/agenda")
	w.awaitSupervised()
}

func TestServiceKeepsItsProcessThroughAHandOver(t *testing.T) {
	w := newWorld(t)
	w.withManagers(fakeSystemctl)
	w.oa("service", "install")
	w.oa("/remind in 3h stretch")
	pid := w.awaitSupervised()
	newer, tomorrow := w.root+"/oa", time.Now().Add(24*time.Hour)
	w.command("cp", program, newer).start().exits(0)
	w.must(os.Chtimes(newer, tomorrow, tomorrow))
	gate := make(chan struct{})
	w.model.queue(modelserver.Say("Done.").When(gate))
	task := w.start("hello")
	w.awaitRequests(1)
	w.holds(w.command(newer, "/agenda").start().exits(0).stderr.String(), "will be replaced")
	close(gate)
	task.exits(0)
	w.await("the newer oa in the manager's process", func() bool {
		running, _ := os.Readlink("/proc/" + strconv.Itoa(pid) + "/exe")
		return running == newer && w.daemon() == pid
	})
}

func TestServiceKeepsTheMachineAwakeForTelegram(t *testing.T) {
	if !awake.OnMains(t.Context()) {
		t.Skip("this machine is on battery")
	}
	b := newBridge(t)
	bus := bustest.Start(t)
	manager := logind.Serve(t, bus.Own(logind.Name), "sleep")
	b.setenv("DBUS_SYSTEM_BUS_ADDRESS=" + bus.Address)
	b.oa("shutdown")
	b.oa("serve", "--background")
	b.holds(b.start("doctor").wait().stdout.String(), "nothing keeps it awake", "oa config set keepAwake true")
	keepAwake := func() {
		b.oa("config", "set", "keepAwake", "true")
		b.await("the hold", func() bool { return strings.Contains(b.oa("status"), "the machine is kept awake") })
		if !manager.Held() {
			t.Fatal("logind has no inhibitor")
		}
	}
	keepAwake()
	b.oa("config", "set", "keepAwake", "false")
	manager.AwaitRelease()
	keepAwake()
	b.kill(b.daemon())
	manager.AwaitRelease()
}
