//go:build linux

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/oa/oa/internal/api"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/testkit/modelserver"
	"github.com/oa/oa/telegram/telegramtest"
)

func (w *world) serviceNamed(name string) feature.Status {
	w.Helper()
	services := decode[api.Status](w, w.oa("status", "--json")).Services
	at := slices.IndexFunc(services, func(s feature.Status) bool { return s.Name == name })
	if at < 0 {
		w.Fatalf("there is no %s in %+v", name, services)
	}
	return services[at]
}

// awaitLogged reads the file itself, so that no request rouses the daemon.
func (w *world) awaitLogged(text string, times int) {
	w.Helper()
	w.await(fmt.Sprintf("%q in the log", text), func() bool { return strings.Count(w.read(w.home+"/daemon.log"), text) >= times })
}

// replace saves a file as editors do.
func (w *world) replace(path, text string) {
	w.write(path+".swp", text)
	w.must(os.Rename(path+".swp", path))
}

func TestAFailingPartIsRestartedAndShownInTheStatus(t *testing.T) {
	w := newWorld(t)
	w.write(w.home+"/daemon.json/in the way", "")
	w.oa("serve", "--background")
	w.await("restarts", func() bool { return w.serviceNamed("daemon").Restarts >= 3 })
	if s := w.serviceNamed("daemon"); s.Healthy || !strings.Contains(s.LastError, "daemon.json") || s.LastErrorAt.IsZero() {
		t.Errorf("the service is %+v", s)
	}
	w.holds(w.oa("status"), "record", "NOT OK", "restarts; last error at ")
	w.holds(w.oa("hello"), lastWord)
	if log := w.oa("logs"); strings.Count(log, `"record" failed`) != 1 {
		t.Errorf("the log is:\n%s", log)
	}
	w.must(os.RemoveAll(w.home + "/daemon.json"))
	w.await("the part to work again", func() bool { return w.read(w.home+"/daemon.json") != "" })
}

func TestShutdownAndStatusSayWhatIsDown(t *testing.T) {
	b := newBridge(t)
	b.oa("tool", "scheduler", `{"action":"create","task":"say hello","schedule":"daily"}`)
	b.holds(b.start("shutdown").exits(0).stderr.String(), "the Telegram bot", "1 job", "oa serve --background")
	b.holds(b.start("status").exits(1).stdout.String(), "not running", "the Telegram bot", "1 job", "oa serve --background", "`oa shutdown` was run")

	b.holds(b.start("serve", "--background").exits(0).stderr.String(), "It stays for the Telegram bot")
	b.await("the record", func() bool {
		record := b.read(b.home + "/daemon.json")
		return strings.Contains(record, "1 job") && !strings.Contains(record, "stopped")
	})
	b.kill(b.daemon())
	if down := decode[api.Status](b.world, b.start("status", "--json").exits(1).stdout.String()); len(down.Waiting) != 2 || !strings.Contains(down.Stopped.Reason, "crashed") {
		t.Errorf("after a kill, the status is %+v", down)
	}
	b.oa("/telegram stop")
	b.holds(b.oa("logs"), "did not stop in order")
	if said := b.start("shutdown").exits(0).stderr.String(); strings.Contains(said, "Telegram") {
		t.Errorf("with Telegram off, shutdown says %q", said)
	}
}

func TestLogsFollowThroughRotationAndRestarts(t *testing.T) {
	w := newWorld(t)
	path := w.home + "/daemon.log"
	w.write(path+".old", "2020/01/02 03:04:05 from an earlier release\n")
	w.write(path, strings.Repeat("2020-01-03 03:04:05.000 +00:00 filler of 64 bytes ..............\n", 1<<14-2))
	follower := w.start("logs", "--follow", "-n", "1")
	w.await("the last line", func() bool { return follower.stdout.String() != "" })
	if w.daemon() != 0 {
		t.Error("oa logs started the daemon")
	}
	for range 2 {
		w.oa("hello")
		w.oa("shutdown")
	}
	w.await("the second stop", func() bool { return strings.Count(follower.stdout.String(), "oa stops: `oa shutdown`") == 2 })
	_, followed, _ := strings.Cut(follower.stdout.String(), "\n")
	if recent := w.oa("logs", "--since", "1h"); followed != recent || strings.Count(recent, "is serving") != 2 || !w.exists(path+".1") {
		t.Errorf("followed:\n%s\nthe last hour:\n%s", followed, recent)
	}
	w.must(follower.cmd.Process.Signal(syscall.SIGINT))
	follower.exits(130)
	if all := w.oa("logs", "-n", "all"); !strings.HasPrefix(all, "2020/01/02") || strings.Count(w.oa("logs"), "\n") != 50 {
		t.Errorf("the log begins %.80q", all)
	}
	w.holds(w.start("logs", "--since", "soon").exits(2).stderr.String(), "--since takes")
	w.holds(w.start("logs", "-n", "-3").exits(2).stderr.String(), "--lines takes")
}

func TestTheLogHasEachDaemonsCrashOnceAndNoKey(t *testing.T) {
	w := newWorld(t)
	const key = "sk-logged-0123456789"
	path := w.home + "/daemon.log"
	w.write(w.home+"/secrets.json", `{"keys":{"`+nowhere+`":"`+key+`"}}`)
	for i, start := range []func(){
		func() { w.oa("serve", "--background") },
		func() { w.start("serve").shows("is serving") },
	} {
		w.write(w.home+"/config.json", `{}`)
		start()
		// The file that the daemon began with fills up, and its next line goes to a new one.
		w.write(path, strings.Repeat("\n", 1<<20))
		w.replace(w.home+"/config.json", `{"linger": "`+key+`"}`)
		w.awaitLogged("linger", 1)
		pid := w.daemon()
		w.must(syscall.Kill(pid, syscall.SIGQUIT))
		w.await("the crash", func() bool { return !alive(pid) })
		log := w.read(path)
		if strings.Count(log, "cli.Main(") != 1 || strings.Contains(log, key) || !strings.Contains(log, "[redacted]") {
			t.Errorf("daemon %d left:\n%.2000s", i, log)
		}
		w.must(os.Remove(path))
	}
	w.holds(w.start("serve").exits(2).stderr.String(), "config.json:1")
	w.holds(w.oa("logs"), "oa cannot serve", "config.json:1")
}

func TestAnEditByHandAppliesWithNoClient(t *testing.T) {
	w := newWorld(t)
	// The settings are a link into a folder of dotfiles.
	target := w.user + "/dotfiles/oa.json"
	w.write(target, `{"maxTurns": 7}`)
	w.must(os.Mkdir(w.home, 0o700))
	w.must(os.Symlink(target, filepath.Join(w.home, "config.json")))
	w.oa("serve", "--background")
	pid := w.daemon()

	w.replace(target, `{"maxTurns": 7,, "mod"`)
	w.awaitLogged("last good settings", 1)
	if s := w.serviceNamed("settings"); s.Healthy || !strings.Contains(s.Detail, "config.json:1") {
		t.Errorf("with a broken file, the service is %+v", s)
	}
	w.holds(w.oa("/config maxTurns"), `"7"`)
	w.write(target, `{"maxTurns": 8}`)
	w.awaitLogged("changed maxTurns", 1)
	if s := w.serviceNamed("settings"); !s.Healthy || s.LastError == "" {
		t.Errorf("after the repair, the service is %+v", s)
	}

	w.replace(target, `{"linger": "0s"}`)
	w.await("the daemon to linger out", func() bool { return !alive(pid) })
	w.holds(w.oa("logs"), "oa stops: it had nothing to do")
}

func TestBrokenKeysKeepTheBotAndRemovedOnesEndIt(t *testing.T) {
	b := newBridge(t)
	path := b.home + "/secrets.json"
	b.replace(path, "{broken")
	b.awaitLogged("secrets.json is damaged", 1)
	b.holds(b.serviceNamed("settings").Detail, "secrets.json")
	b.holds(b.oa("hello"), lastWord)
	if s := b.serviceNamed("telegram"); !s.Healthy || b.read(path) != "{broken" {
		t.Errorf("the bridge is %+v, and the file %q", s, b.read(path))
	}
	b.replace(path, "{}")
	b.await("the bridge to hang up", func() bool { return !b.serviceNamed("telegram").Healthy })
}

func TestAChangedSandboxCountsOnceNoTaskRuns(t *testing.T) {
	w := newWorld(t)
	gate := make(chan struct{})
	w.model.queue(modelserver.Say("Done.").When(gate))
	task := w.start("hello")
	w.awaitRequests(1)
	before := w.serviceNamed("sandbox").State
	if before == "none" {
		close(gate)
		t.Skip("no sandbox works here")
	}
	w.oa("config", "set", "sandbox", "none")
	if now := w.serviceNamed("sandbox").State; now != before {
		t.Errorf("under a running task, the sandbox became %s", now)
	}
	close(gate)
	task.exits(0)
	w.await("the change", func() bool { return w.serviceNamed("sandbox").State == "none" })
	w.model.queue(shell("touch made"))
	if w.task("make it"); w.exists("made") {
		t.Error("a command ran unconfined and unasked")
	}
	w.oa("/config unset sandbox")
	w.await("the change back", func() bool { return w.serviceNamed("sandbox").State == before })
}

func TestTheBotTakesAnotherAdminFromAnEditByHand(t *testing.T) {
	b := newBridge(t)
	bob := telegramtest.Person(2002, "bob")
	b.tg.Join(bob.Chat())
	b.replace(b.home+"/config.json", fmt.Sprintf(`{"telegram": {"admin": %d}, "maxTurns": 77}`, bob.ID))
	b.awaitLogged("telegram.admin", 1)
	b.ask(bob.Says("/config maxTurns"), "77")
}
