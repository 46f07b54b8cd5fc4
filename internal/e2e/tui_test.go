//go:build linux

package e2e

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/oa/oa/agent/history"
	"github.com/oa/oa/internal/testkit/modelserver"
)

func TestTUIFirstStart(t *testing.T) {
	w := newWorld(t)
	w.setenv("OA_TRUST_PROJECT=")
	w.model.queue(call("file_write", "path", "hello.txt", "content", "hello\n"), modelserver.Say("It is written."))
	p := w.inTmux(60, 24).sends("write a greeting").sees("Trust this project?")
	p.chooses("2").sees("Nothing was sent", "❯ write a greeting")
	p.press("Enter").chooses("1").sees("It is written.").rests()
	w.holds(w.read("hello.txt"), "hello")
	screen := p.sees("In ", "Out ", "Ctx ", "SNR ", "Exp ", "Cost ", "scripted · auto").screen()
	if n := strings.Count(screen, "write a greeting"); n != 1 {
		t.Errorf("the message shows %d times:\n%s", n, screen)
	}

	p.sends("/exit").isRestored().sees("oa --session " + w.sessions()[0].ID)
	p.run("--continue").sees("It is written.").press("Up").sees("❯ write a greeting")
}

func TestTUIKeepsTheMessageWhenSetUpFails(t *testing.T) {
	w := newWorld(t)
	w.setenv("OA_BACKEND_URL=")
	p := w.inTmux(100, 24).sends("hello there").sees("no model could be installed", "❯ hello there")
	p.press("C-u").sends("/endpoint "+w.model.URL).sees("scripted").press("Up", "Up", "Enter").sees(lastWord)
}

func TestTUISteersAndStops(t *testing.T) {
	w := newWorld(t)
	gate := make(chan struct{})
	w.model.queue(shell("true").When(gate), modelserver.Say("Halfway there").ThenHang())
	p := w.inTmux(80, 24).sends("begin").sees("Type to steer", "Esc stops")
	w.awaitRequests(1)
	p.sends("use tabs").sees("Type to steer", "use tabs")
	close(gate)
	p.sees("Halfway there")
	w.holds(string(w.model.last().Body), "use tabs")

	// The first Esc is the menu's.
	p.types("/st").sees("/status").press("Escape").loses("/status").press("C-u").sees("Type to steer")
	p.press("Escape").rests()
	if sessions := w.sessions(); len(sessions) != 1 || sessions[0].Status != history.Stopped {
		t.Errorf("after Esc: %+v", sessions)
	}
	p.sends("/resume").sees(lastWord)
}

func TestTUIWorkOutlivesItsTerminal(t *testing.T) {
	w := newWorld(t)
	gate := make(chan struct{})
	w.model.queue(shell("touch finished").When(gate))
	first := w.inTmux(80, 24).sends("take your time")
	w.awaitRequests(1)
	first.sees("take your time", "Type to steer").press("C-c", "C-c").isRestored().sees("The task goes on")

	second := w.inTmux(80, 24).sees("take your time", "Type to steer")
	pid := second.pid()
	second.tmux("kill-server")
	w.await("the terminal's end", func() bool { return !alive(pid) })

	first.run().sees("take your time").sends("/pause").sees("will wait")
	close(gate)
	first.sees("Paused").sends("/resume").sees(lastWord)
	if !w.exists("finished") {
		t.Error("the task did not go on")
	}
}

func TestTUIApprovals(t *testing.T) {
	w := newWorld(t)
	gate := make(chan struct{})
	long := strings.Repeat("echo filler\n", 40) + "touch refused"
	w.model.queue(shell("touch once").When(gate), shell(long), shell("mkdir -p always"), shell("mkdir -p always"))
	p := w.inTmux(60, 24).sees("auto").press("BTab").sees("is now ask").sends("have a go").sees("Type to steer")

	// A message that was begun before the card came keeps the keys.
	p.types("step ").sees("❯ step")
	close(gate)
	p.sees("Approve shell?", "touch once", "Tab to answer").types("1").sees("❯ step 1", "Tab to answer")
	if w.exists("once") {
		t.Fatal("a typed key answered the card")
	}
	other := w.inTmux(80, 24).sees("Approve shell?")
	p.press("Tab").chooses("1").sees("PgDn").press("C-u")
	other.sees("PgDn")

	p.press("PgDn", "PgDn", "PgDn", "PgDn", "PgDn", "PgDn", "PgDn", "PgDn", "PgDn", "PgDn", "PgDn", "PgDn", "PgDn", "PgDn", "PgDn").sees("touch refused", "❯ 1.").press("Escape")
	other.sees("Always allow shell(mkdir").chooses("2")
	p.sees(lastWord).loses("Approve shell?")
	if !w.exists("once") || w.exists("refused") || !w.exists("always") {
		t.Errorf("the answers were not followed:\n%s", p.screen())
	}
	w.holds(w.oa("/approvals"), "is ask", "mkdir")
}

func TestTUIPlan(t *testing.T) {
	w := newWorld(t)
	p := w.inTmux(80, 24).sends("/plan add a greeting").sees("Carry this plan out?", "· plan")
	w.model.queue(call("file_write", "path", "hello.txt", "content", "hello"), modelserver.Say("Carried out."))
	p.chooses("1").sees("Carried out.").loses("· plan").loses("Carry this plan out?")
	w.holds(w.read("hello.txt"), "hello")
}

func TestTUISurvivesACrashAndRespectsAShutdown(t *testing.T) {
	w := newWorld(t)
	w.model.queue(modelserver.Say("First answer."), modelserver.Hang())
	p := w.inTmux(80, 30).sends("one").sees("First answer.").rests().sends("two")
	w.awaitRequests(2)
	w.kill(w.daemon())
	p.sees("stopped unexpectedly", "/retry").rests()
	if n := strings.Count(p.screen(), "First answer."); n != 1 {
		t.Errorf("the first answer shows %d times:\n%s", n, p.screen())
	}

	// A new terminal finds the interrupted task too.
	p.press("C-d").isRestored().run().sees("/retry").sends("/resume").sees(lastWord).rests()
	w.oa("shutdown")
	p.sees("was shut down").types("/status").sees("❯ /status")
	if w.daemon() != 0 {
		t.Fatal("the terminal started the daemon again")
	}
	p.press("Enter").sees(w.sessions()[0].ID)
	w.oa("shutdown")
	p.sends("/exit").isRestored()
	if w.daemon() != 0 {
		t.Error("/exit started the daemon")
	}
}

func TestTUIPickersAndOtherConversations(t *testing.T) {
	w := newWorld(t)
	w.model.queue(modelserver.Say("About apples."), modelserver.Say("About pears."), modelserver.Say("From elsewhere."))
	p := w.inTmux(80, 24).sends("apples").sees("About apples.").rests()
	p.sends("/new").loses("About apples.").sends("pears").sees("About pears.").rests()
	p.sends("/sess").sees("Type to filter").sends("appl").sees("About apples.").loses("pears")

	w.oa("plums")
	p.sees("plums")
	p.sends("/model").sees("this project only").types("scrip").sees("1/1").press("Tab").loses("Type to filter")
	w.await("the project's setting", func() bool { return strings.Contains(w.read(".oa/settings.json"), "scripted") })
}

func TestTUIShiftTabSavesWhereTheModeIsSet(t *testing.T) {
	w := newWorld(t)
	p := w.inTmux(80, 24).sends("/approvals ask --local").sees("─ ask ─")
	p.press("BTab").sees("readonly in this project").press("BTab").sees("auto in this project", "─ auto ─")
	w.holds(w.read(".oa/settings.json"), "auto")
	w.holds(w.oa("/config", "unset", "approval", "--local"), `"auto" (default)`)
}

func TestTUICompletesArgumentsAndHelps(t *testing.T) {
	w := newWorld(t)
	w.oa("/memory add deploy: on Fridays")
	p := w.inTmux(80, 24)
	for typed, want := range map[string]string{
		"/model scr": "/model scripted", "/config maxTu": "/config maxTurns", "/config approval r": "/config approval readonly",
		"/memory show d": "/memory show deploy", "/endpoint l": "/endpoint local", "/help comp": "/help compact",
	} {
		p.types(typed).press("Tab").sees("❯ " + want).press("C-u")
	}
	p.sends("/help compact").sees("/compact [default").sends("/clear").sees(`did you mean "/new"`).sends("/quit").sees(`did you mean "/exit"`)
}

func TestTUITellsHowTheLastTaskEnded(t *testing.T) {
	w := newWorld(t)
	w.write("a.txt", "apples")
	w.model.queue(modelserver.Hang())
	p := w.inTmux(100, 24).pastes("look at @a.txt now").press("Enter")
	w.awaitRequests(1)
	if strings.Contains(string(w.model.last().Body), "apples") {
		t.Error("a pasted mention attached its file")
	}
	p.sends("/exit").isRestored()
	w.oa("shutdown")
	p.run().sees("was stopped", "/sessions "+w.sessions()[0].ID).sends("/resume").sees(lastWord).rests()
	p.sends("/exit").isRestored().run().sees("now” finished")
}

func TestTUICtrlCEndsOnlyTheUsersEditor(t *testing.T) {
	w := newWorld(t)
	w.write("edit.sh", "echo editing; exec sleep 600")
	w.setenv("EDITOR=sh " + w.path("edit.sh"))
	p := w.inTmux(80, 24).types("a draft").press("C-g").sees("editing").press("C-c").sees("unchanged", "❯ a draft")
	p.press("Enter").sees(lastWord)
}

func TestTUIEditor(t *testing.T) {
	w := newWorldIn(t, "", modelserver.Config{Vision: true})
	w.write("docs/my notes.md", "the note's text")
	w.write("notes.log", "")
	w.write(".gitignore", "*.log")
	w.write("a dot.gif", "GIF89a\x01\x00\x01\x00")
	w.write("edit.sh", `echo " and more" >> "$1"`)
	w.setenv("EDITOR=sh " + w.path("edit.sh"))
	var long strings.Builder
	for i := range 200 {
		fmt.Fprintf(&long, "\tline %d\n", i)
	}

	p := w.inTmux(100, 24).types(`one\`).press("Enter").types("two").press("C-j").types("see @note").sees("docs/my notes.md")
	if strings.Contains(p.screen(), "notes.log") {
		t.Error("an ignored file is offered")
	}
	p.press("Tab").sees(`@"docs/my notes.md"`).pastes(long.String()).sees("[Pasted 200 lines")
	p.pastes(strings.ReplaceAll(w.path("a dot.gif"), " ", `\ `)).sees("[Image a dot.gif]")
	p.press("C-g").sees("and more", "[Image a dot.gif]").press("Enter").sees(lastWord)

	var sent strings.Builder
	images := 0
	for _, message := range w.model.last().Messages {
		sent.WriteString(message.Text)
		images += len(message.Images)
	}
	w.holds(sent.String(), "one\ntwo\nsee", long.String(), "and more", "the note's text")
	if images != 1 {
		t.Errorf("%d images were sent", images)
	}
}

func TestTUIKeepsKeysToItself(t *testing.T) {
	const key = "sk-typed-1234567890"
	w := newWorld(t)
	p := w.inTmux(100, 24).types("/endpoint " + nowhere + " --auth " + key).sees("--auth •••").press("Enter")
	// Nothing listens there, and ↑ brings a failed command back.
	p.sees("cannot reach").press("Up")
	p.until("the echo and the draft", func(screen string) bool { return strings.Count(screen, "--auth •••") == 2 })
	if strings.Contains(p.screen(), key) {
		t.Errorf("the key shows:\n%s", p.screen())
	}
	p.press("C-c", "C-c").isRestored()
	if files := filesWith(w.root, key); len(files) > 0 {
		t.Errorf("the key is in %v", files)
	}
}

func TestTUIDrawsNoCodesFromOutside(t *testing.T) {
	const codes = "\x1b]2;taken\a\x1b[?1049l\x1b[31m"
	w := newWorld(t)
	w.setenv("NO_COLOR=1", "OA_APPROVAL=ask")
	w.write("odd"+codes+".txt", "")
	w.model.queue(shell("touch 'x"+codes+"'"), modelserver.Say("Before "+codes+"after."))
	p := w.inTmux(60, 24)
	check := func() {
		t.Helper()
		colour := regexp.MustCompile(`\x1b\[(\d+;)*([349][0-8]|10[0-7])[;m]`)
		if state := p.format("#{alternate_on} #{pane_title}"); !strings.HasPrefix(state, "1 oa") || colour.MatchString(p.tmux("capture-pane", "-p", "-e")) {
			t.Errorf("the terminal's state is %q:\n%q", state, p.tmux("capture-pane", "-p", "-e"))
		}
	}
	p.pastes("go " + codes).types(" @odd").sees(".txt")
	check()
	p.press("C-w", "Enter").sees("❯ 1.")
	check()
	p.chooses("1").sees("after.")
	check()
}

func TestTUIResizesSuspendsAndRestores(t *testing.T) {
	w := newWorld(t)
	p := w.inTmux(120, 30).sends("hello").sees(lastWord).rests().types("a draft")
	for _, size := range [][2]string{{"2", "2"}, {"20", "5"}, {"60", "20"}} {
		p.tmux("resize-window", "-x", size[0], "-y", size[1])
	}
	p.sees("❯ a draft", lastWord, "In ", "Cost ").press("C-x").sees("Copied")
	w.holds(p.tmux("show-buffer"), lastWord)

	p.press("C-z").isRestored().sends("fg").sees("❯ a draft")
	w.must(syscall.Kill(p.pid(), syscall.SIGHUP))
	p.isRestored().run().press("Up").sees("❯ a draft")
	entries, _ := os.ReadDir(w.project)
	if len(entries) > 0 {
		t.Errorf("the terminal left %s in the project", entries[0].Name())
	}
}
