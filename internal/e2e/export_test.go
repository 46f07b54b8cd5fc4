//go:build linux

package e2e

import (
	"os"
	"strings"
	"testing"

	"github.com/oa/oa/agent/history"
	"github.com/oa/oa/internal/testkit/modelserver"
)

func TestReplayPrintsWhatTheRunsPrinted(t *testing.T) {
	w := newWorld(t)
	w.setenv("TZ=Asia/Kolkata")
	w.model.queue(
		modelserver.Say("Void").ThenDrop(),
		call("file_write", "path", "a.html", "content", "<b>日本語 & \u2028</b>\n").WithReasoning("Hm."),
		shell(`printf '\377\033[31m'; exit 1`), call("background_run", "command", w.sleeper()), modelserver.Say("It is <written>."),
		modelserver.Say("Half ```go\n").ThenHang(),
	)
	printed := w.oa("--json", "write")
	interrupted := w.start("--json", "--continue", "more").shows("Ha")
	w.must(interrupted.cmd.Process.Signal(os.Interrupt))
	printed += interrupted.exits(130).stdout.String()
	w.oa("shutdown")

	w.oa("export", "--out", "log.jsonl")
	w.holds(w.start("export", "--out", "log.jsonl").exits(2).stderr.String(), "is there already")
	markdown := w.oa("export")
	if w.holds(markdown, "```diff\n", "+<b>日本語", "**shell** (failed)", "**Not finished** (stopped)"); strings.Contains(markdown, "Void") {
		t.Errorf("the export holds a failed attempt:\n%s", markdown)
	}
	w.write("windows.jsonl", "\uFEFF"+strings.ReplaceAll(w.read("log.jsonl"), "\n", "\r\n"))
	w.write("cut.jsonl", printed[:len(printed)-9])

	replay := func(args ...string) *client {
		c := w.command(program, append([]string{"replay"}, args...)...)
		c.cmd.Env = []string{"OA_HOME=" + w.root + "/none", "OA_MAX_TURNS=nonsense"}
		return c.start()
	}
	for _, log := range []string{"log.jsonl", "windows.jsonl"} {
		if got := replay(log, "--json").exits(0).stdout.String(); got != printed {
			t.Errorf("%s replays as\n%s\nbut the runs printed\n%s", log, got, printed)
		}
	}
	w.holds(replay("log.jsonl").exits(0).stdout.String(), "It is <written>.")
	w.holds(replay("cut.jsonl", "--json").exits(2).stderr.String(), "cut.jsonl:", "cut off")
	if w.exists(w.root + "/none") {
		t.Error("a replay made a home")
	}
}

func TestAnExportShowsTheCallThatACrashCutShort(t *testing.T) {
	w := newWorld(t)
	w.model.queue(shell("echo x > made.txt; "+w.sleeper()), modelserver.Say("It is there."))
	task := w.start("--json", "deploy")
	w.await("the command", func() bool { return w.exists("made.txt") })
	w.crash(task, history.Continue)
	w.oa("/resume")
	exported := w.oa("export")
	for _, part := range []string{"echo x > made.txt", "Outcome unknown", "**Not finished**", "It is there."} {
		if strings.Count(exported, part) != 1 {
			t.Errorf("the export does not hold %q once:\n%s", part, exported)
		}
	}
}
