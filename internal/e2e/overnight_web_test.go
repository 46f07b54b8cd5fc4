//go:build linux

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/oa/oa/browser/browsertest"
	"github.com/oa/oa/internal/api"
	"github.com/oa/oa/internal/testkit/modelserver"
	"github.com/oa/oa/internal/web/webtest"
)

// serveWeb runs `oa web` until the test ends, and returns its link.
func (w *world) serveWeb(args ...string) (*client, string) {
	w.Helper()
	c := w.start(append([]string{"web"}, args...)...).shows("works once")
	w.Cleanup(func() {
		_ = c.cmd.Process.Signal(syscall.SIGINT)
		c.wait()
	})
	w.await("the link", func() bool { return strings.HasSuffix(c.stdout.String(), "\n") })
	return c, strings.TrimSpace(c.stdout.String())
}

func TestDashboardKeepsItsKeyFromArgumentsLogsAndModels(t *testing.T) {
	w := newWorld(t)
	w.write("bin/xdg-open", "#!/bin/sh\necho \"$@\" >"+w.path("opening")+" && mv "+w.path("opening")+" "+w.path("opened")+"\n")
	w.must(os.Chmod(w.path("bin/xdg-open"), 0o755))
	w.setenv("PATH="+w.path("bin")+":"+strings.TrimSuffix(program, "/oa")+":/usr/bin:/bin", "DISPLAY=:none")
	server, link := w.serveWeb()
	address, key, _ := strings.Cut(link, api.LinkMark)
	w.await("the browser", func() bool { return w.exists("opened") })
	file := strings.TrimSpace(w.read("opened"))
	if !strings.HasPrefix(address, "http://127.0.0.1:") || len(key) < 26 || strings.Contains(file, key) || !strings.HasPrefix(file, w.home) {
		t.Fatalf("the link is %s, and the browser was given %s", link, file)
	}

	w.model.queue(shell("wc -c <"+file), shell("oa web --no-open"))
	results := w.task("what is at " + link)
	w.holds(results[1].output, "only the owner")
	if results[0].ok || strings.Contains(string(w.model.last().Body), key) || len(filesWith(w.home, key)) != 1 {
		t.Errorf("a command read %q; the key is in %q; the model was sent %s", results[0].output, filesWith(w.home, key), w.model.last().Body)
	}

	port := strings.Trim(address[strings.LastIndex(address, ":"):], ":/")
	w.start("web", "--port", port).exits(1).shows("choose another port")
	w.start("web", "--port", "70000").exits(2)
	w.must(server.cmd.Process.Signal(syscall.SIGINT))
	if server.wait(); len(filesWith(w.home, key)) > 0 {
		t.Error("the link has outlived its server")
	}
}

func TestBrowserDashboardTalksApprovesAndOutlivesTheDaemon(t *testing.T) {
	browsertest.Path(t)
	w := newWorld(t)
	server, link := w.serveWeb("--approval", "ask")
	p := webtest.Open(t, link)
	p.Shows("Nothing needs a decision.", "No work has ended overnight")

	p.Click("New task")
	w.model.queue(call("file_write", "path", "note.txt", "content", "<b>hello</b>\n"), shell("touch refused"), modelserver.Say("The note is **written**."))
	p.Type("#message", "write a note")
	p.Enter()
	p.Shows("Allow file_write?", "<b>hello</b>")
	// A question outlasts a reload, and can be answered from the overview.
	p.Send("Page.reload", `{}`)
	p.Click("Allow once")
	p.Shows("Allow shell?")
	p.Click("← Overview")
	p.Shows("1 approval to answer")
	p.Click("Refuse")
	p.Shows("Nothing needs a decision.", "All time")
	p.Click("write a note")
	if p.Shows("The note is written."); !w.exists("note.txt") || w.exists("refused") || w.sessions()[0].Origin != "web" {
		t.Errorf("note: %v, refused: %v, conversations: %+v", w.exists("note.txt"), w.exists("refused"), w.sessions())
	}

	p.Type("#message", "/nonsense")
	p.Enter()
	p.Shows("There is no command /nonsense")
	w.kill(w.daemon())
	w.model.queue(modelserver.Say("Said in a terminal."))
	w.oa("--continue", "go on")
	p.Shows("Said in a terminal.")
	if got := p.Eval(`message.value + " " + document.querySelectorAll("#log .said").length`); got != "/nonsense 2" {
		t.Errorf("the draft and the count of messages after a crash: %q", got)
	}

	p.Click("← Overview")
	p.Shows("Agenda")
	w.oa("shutdown")
	p.Shows("oa has been shut down")
	w.oa("/remind flag renew the certificate")
	p.Shows("renew the certificate")
	p.Until(`trouble.hidden`)
	p.Click("Done")
	p.Shows("Nothing is planned")
	if faults := strings.Join(p.Faults(), "\n"); strings.Contains(faults, "exceptionDetails") || strings.Contains(faults, `"security"`) {
		t.Error(faults)
	}
	w.must(server.cmd.Process.Signal(syscall.SIGINT))
	p.Shows("is no longer running")
}

func TestBrowserDashboardAcceptsAndRejectsInAnotherProject(t *testing.T) {
	browsertest.Path(t)
	w := newWorld(t)
	w.write("greeting.txt", "hello\n")
	w.write("autoresearch.jsonl", `{"type":"config","name":"Faster start","metricName":"start","metricUnit":"ms","bestDirection":"lower"}
{"run":1,"metric":50,"status":"keep"}
{"run":2,"metric":40,"status":"keep"}
`)
	w.oa("config", "set", "lucid.checks", "echo all is well")
	w.oa("config", "set", "unattended.yield", "0s")
	implement := func(title, file string) {
		w.write(file+".md", "# "+title+"\n\nWrite "+file+".\n")
		w.model.queue(call("file_write", "path", file, "content", "text of "+file+"\n"), modelserver.Say("Written."))
		w.oa("/dream lucid --proposal " + file + ".md")
	}
	implement("Add the good file", "good")

	project := w.project
	w.project = w.root + "/elsewhere"
	w.must(os.Mkdir(w.project, 0o755))
	_, link := w.serveWeb()
	w.project = project
	p := webtest.Open(t, link)
	p.Shows("Add the good file", "Checks passed", "text of good", "Why it ended", "Faster start", "20.0% better")
	implement("Add the bad file", "bad")
	p.Shows("2 changes to review")
	p.Click("Checks:")
	p.Until(`[...document.querySelectorAll("pre")].some((e) => e.checkVisibility() && e.innerText.includes("all is well"))`)

	p.Click("Accept")
	p.Shows("1 change to review")
	p.Click("Reject…")
	p.Type("input", `it's "not --detach or --web that I want`)
	p.Enter()
	p.Shows("Nothing needs a decision.")
	p.Click("Accepted, rejected")
	if p.Shows(`it's "not --detach or --web that I want`); w.read("good") != "text of good\n" || w.exists("bad") {
		t.Errorf("good holds %q, and bad exists: %v", w.read("good"), w.exists("bad"))
	}
	p.Eval(`(project.value = ` + webtest.Quote(w.root+"/elsewhere") + `, project.dispatchEvent(new Event("change", {bubbles: true})))`)
	p.Shows("No work has ended overnight")
}

func TestBrowserDashboardTurnsAnIdeaIntoAChangeAndKeepsOutTheBrowserTool(t *testing.T) {
	browsertest.Path(t)
	w := newWorldIn(t, "", modelserver.Config{Script: findsTheFaultyMean})
	w.setenv("OA_LUCID_CHECKS=grep -q ValueError stats.py")
	w.oa("config", "set", "unattended.yield", "0s")
	w.write("stats.py", faultyMean)
	_, link := w.serveWeb()
	address, key, _ := strings.Cut(link, api.LinkMark)
	files, _ := filepath.Glob(w.home + "/web/*.html")
	refused := w.start("tool", "browser_action", fmt.Sprintf(`{"action":"navigate","url":"file://%s"}`, files[0])).exits(1)
	if strings.Contains(refused.stdout.String()+refused.stderr.String(), key) {
		t.Error("the browser tool has read the link")
	}
	p := webtest.Open(t, link)
	p.Shows("Nothing needs a decision.")
	w.oa("tool", "browser_action", fmt.Sprintf(`{"action":"navigate","url":%q}`, address))
	w.await("the browser tool to be turned away", func() bool {
		return strings.Contains(w.oa("tool", "browser_action", `{"action":"snapshot"}`), "has not been let in")
	})

	w.oa("/dream")
	p.Shows("1 idea to consider", "mean divides by zero")
	p.Click("Try it on a branch")
	p.Shows("You have 1 change to review.", "Checks passed", "# ValueError")
}
