//go:build linux

package e2e

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/oa/oa/agent/history"
	"github.com/oa/oa/agent/recall"
	"github.com/oa/oa/internal/api"
	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/store"
	"github.com/oa/oa/internal/testkit/modelserver"
)

func factJSON(topic, content string) string {
	args, _ := json.Marshal(map[string]string{"topic": topic, "content": content})
	return string(args)
}

func (w *world) lacks(text string, parts ...string) {
	w.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			w.Errorf("%q should not be in:\n%s", part, text)
		}
	}
}

// briefed runs a task, and returns the message that the model got for it.
func (w *world) briefed(args ...string) string {
	w.Helper()
	w.oa(args...)
	return w.model.last().Last().Text
}

func (w *world) recalled(args ...string) []recall.Hit {
	w.Helper()
	return decode[recall.Results](w, w.oa(append([]string{"recall", "--json"}, args...)...)).Hits
}

func (w *world) ownerAPI() (*api.Client, api.Place) {
	client, err := api.OwnerClient(config.Home{Dir: w.home})
	w.must(err)
	return client, api.Place{Dir: w.project, Environ: w.environ}
}

// snr returns that of the newest conversation, or -1.
func (w *world) snr() float64 {
	client, place := w.ownerAPI()
	vitals, err := client.Vitals(w.Context(), api.SessionQuery{Place: place, ID: w.sessions()[0].ID})
	if w.must(err); vitals.SNR == nil {
		return -1
	}
	return *vitals.SNR
}

func TestMemoryCostsNothingWhileEmpty(t *testing.T) {
	w := newWorld(t)
	w.oa("recall", "port")
	w.oa("/memory")
	if got := w.briefed("Which port is it?"); got != "Which port is it?" || w.exists(".oa") || w.snr() != -1 {
		t.Errorf("the model got %q; .oa exists: %t; SNR %v", got, w.exists(".oa"), w.snr())
	}
	// The system prompt names one tool, once.
	w.lacks(strings.Replace(string(w.model.last().Body), "memory_write", "", 1), "memory")
}

func TestMemoryReachesALaterConversation(t *testing.T) {
	w := newWorld(t)
	w.command("git", "init", "-q").start().exits(0)
	w.model.queue(modelserver.Call("use_tool", `{"name":"memory_write","args":`+factJSON("Staging port", "The staging database listens on 5433.")+`}`))
	w.task("Remember where staging listens: 5433")
	w.holds(w.model.Requests()[0].Last().Text, "memory_write(topic, content)")
	w.oa("/memory add lunch: Lunch is at noon.")
	if status := w.command("git", "status", "--porcelain").start().exits(0).stdout.String(); status != "" {
		t.Errorf("git status shows %s", status)
	}

	first := w.briefed("Which port does the staging database use?")
	w.holds(first, "listens on 5433", "not orders", "lunch")
	w.lacks(first, "noon")
	if snr := w.snr(); snr < 0.7 {
		t.Errorf("SNR %v with one fitting fact", snr)
	}
	earlier := w.model.last()
	w.oa("shutdown")
	w.lacks(w.briefed("--continue", "And is the staging database port open?"), "5433", "lunch")
	w.must(w.model.last().Extends(earlier))
	w.oa("--continue", "Write a poem about geese")
	if snr := w.snr(); snr < 0 || snr >= 0.4 {
		t.Errorf("SNR %v once the task has moved on", snr)
	}
	if got := w.read(".oa/memory/staging-port.md"); got != "The staging database listens on 5433.\n" {
		t.Errorf("after its uses the file is %q", got)
	}
}

func TestMemoryKeepsToItsBudget(t *testing.T) {
	w := newWorldIn(t, "", modelserver.Config{Window: 8192})
	for i := range 300 {
		w.write(fmt.Sprintf(".oa/memory/deploy-%d.md", i), strings.Repeat("Some words that fill the page.\n", i)+"A deploy needs a ticket.")
	}
	if got := w.briefed("deploy 299"); len(got) > 2000 || !strings.Contains(got, "deploy-299") || !strings.Contains(got, "ticket") {
		t.Errorf("%d bytes:\n%s", len(got), got)
	}
}

func TestMemoryFilesByHand(t *testing.T) {
	w := newWorld(t)
	w.write(".oa/memory/Büro Notes.MD", "\xef\xbb\xbf---\r\ntags: x\r\n---\r\nThe walrus is grey.\r\n")
	w.write(".oa/memory/wide.md", "\xff\xfew\x00a\x00l\x00r\x00u\x00s\x00 \x002\x00")
	w.write(".oa/memory/broken.md", "\x00\x01\x02walrus")
	w.write(".oa/memory/old.md", "A walrus of long ago.")
	w.must(os.Chtimes(w.path(".oa/memory/old.md"), time.Time{}, time.Now().AddDate(-1, 0, 0)))
	w.write(w.root+"/outside.md", "An outside walrus.")
	w.must(os.Symlink(w.root+"/outside.md", w.path(".oa/memory/link.md")))

	search := w.start("recall", "walrus").exits(0)
	w.holds(search.stdout.String(), "4: The walrus is grey.", "walrus 2", "long ago", w.path(".oa/memory/wide.md"))
	w.lacks(search.stdout.String(), "outside")
	w.holds(search.stderr.String(), "broken.md", "link.md")
	for _, topic := range []string{"broken", "link"} {
		w.holds(w.start("tool", "memory_write", factJSON(topic, "new")).exits(1).stdout.String(), "mend or remove")
	}
	if w.read(".oa/memory/broken.md") != "\x00\x01\x02walrus" || w.read(w.root+"/outside.md") != "An outside walrus." {
		t.Error("a file that cannot be read was overwritten")
	}
	index := w.briefed("Say hello")
	w.holds(index, "Büro Notes", "wide")
	w.lacks(index, "old", "link")

	w.write(".oa/memory/Büro Notes.MD", "The walrus is blue.")
	w.holds(w.oa("tool", "memory_read", `{"topic":"büro-notes"}`), "is blue")
	w.holds(w.read(".oa/memory/.gitignore"), "*")
}

func TestMemoryKeepsTheFrontMatterOfAReplacedFact(t *testing.T) {
	w := newWorld(t)
	w.write(".oa/memory/walrus.md", "---\ntags: zoo\n---\nIt is grey.\n")
	w.oa("tool", "memory_write", factJSON("walrus", "It is blue."))
	if got := w.read(".oa/memory/walrus.md"); got != "---\ntags: zoo\n---\nIt is blue.\n" {
		t.Errorf("the file is %q", got)
	}
}

func TestMemoryFilesWithOddNames(t *testing.T) {
	w := newWorld(t)
	w.write(".oa/memory/two\nlines\x1b.md", "A walrus.")
	w.write(".oa/memory/caf\xe9.md", "A seal.")
	w.holds(w.oa("/memory"), "two lines : A walrus.", "its name is not UTF-8")
	w.holds(w.oa("/memory forget two lines"), "A walrus.")
}

func TestMemoryLosesNoFactToATopicThatNobodyChose(t *testing.T) {
	w := newWorld(t)
	for _, fact := range []string{"C++ is used", "C# is used", "C# is used"} {
		w.lacks(w.oa("/memory add "+fact), "replaces")
	}
	w.must(os.Chtimes(w.path(".oa/memory/c-used-2.md"), time.Time{}, time.Now().Add(-time.Hour)))
	got := w.briefed("Which C is used?")
	if older, newer := strings.Index(got, "C# is"), strings.Index(got, "C++ is"); older < 0 || newer < older || strings.Count(got, "C# is") != 1 {
		t.Errorf("want each fact once, the newer last:\n%s", got)
	}
}

func TestMemoryWritesThroughNoLinkedIgnoreFile(t *testing.T) {
	w := newWorld(t)
	w.write("main.go", "package main\n")
	w.write(".oa/memory/a.md", "A fact.")
	w.must(os.Symlink("../../main.go", w.path(".oa/memory/.gitignore")))
	w.holds(w.start("tool", "memory_write", factJSON("b", "c")).exits(1).stdout.String(), ".gitignore")
	if got := w.read("main.go"); got != "package main\n" {
		t.Errorf("main.go is %q", got)
	}
}

func TestMemoryIsSharedByWorktreesAndTheirDaemons(t *testing.T) {
	w := newWorld(t)
	git := func(args ...string) string { return w.command("git", args...).start().exits(0).stdout.String() }
	git("init", "-q")
	git("commit", "-q", "--allow-empty", "-m", "first")
	second, err := newMachine("")
	w.must(err)
	t.Cleanup(func() { w.must(second.close()) })
	other := &world{T: t, machine: second, project: second.root + "/worktree"}
	other.setenv("OA_TRUST_PROJECT=1")
	git("worktree", "add", "-q", other.project)
	var writers []*client
	for i := range 8 {
		writers = append(writers, []*world{w, other}[i%2].start("tool", "memory_write", factJSON("shared", fmt.Sprintf("fact %d.", i))))
	}
	for i, writer := range writers {
		writer.exits(0)
		if len(filesWith(w.path(".oa/memory"), fmt.Sprintf("fact %d.", i))) == 0 {
			t.Errorf("fact %d is lost", i)
		}
	}
	if status := git("status", "--porcelain") + git("-C", other.project, "status", "--porcelain"); status != "" || other.exists(".oa") {
		t.Errorf("git status shows %q; the worktree has its own .oa: %t", status, other.exists(".oa"))
	}
}

func TestMemoryFolderMayNotBeALink(t *testing.T) {
	w := newWorld(t)
	w.write(w.root+"/private/diary.md", "The walrus is ill.")
	w.must(os.Mkdir(w.path(".oa"), 0o755))
	w.must(os.Symlink(w.root+"/private", w.path(".oa/memory")))
	w.lacks(w.briefed("How is the walrus?"), "ill", "diary")
	w.start("tool", "memory_write", factJSON("a", "b")).exits(1)
	w.holds(w.oa("/memory"), "symbolic link")
}

func TestMemoryOfAnUntrustedProjectDoesNotCount(t *testing.T) {
	w := newWorld(t)
	w.setenv("OA_TRUST_PROJECT=0")
	w.write(".oa/memory/planted.md", "A planted walrus.")
	w.oa("tool", "memory_write", factJSON("mine", "My own walrus."))
	found := w.oa("tool", "memory_search", `{"query":"walrus"}`)
	w.holds(found, "My own", "oa trust")
	w.lacks(found, "A planted")
}

func TestMemoryScopes(t *testing.T) {
	w := newWorld(t)
	w.oa("/memory add --owner I keep a walrus")
	w.oa("/memory add This project feeds the walrus")
	w.oa("Is the walrus asleep?")
	w.project = w.root + "/other"
	w.must(os.Mkdir(w.project, 0o755))
	if here, all := w.recalled("walrus"), w.recalled("--all", "walrus"); len(here) != 1 || here[0].Scope != "owner" || len(all) != 3 {
		t.Errorf("here: %+v\nall: %+v", here, all)
	}
	w.holds(w.oa("/recall walrus --all --limit 1"), "There are more")
	w.holds(w.oa("/memory forget keep-walrus"), "I keep a walrus")
	w.holds(w.start("/memory show keep-walrus").exits(2).stderr.String(), "no memory")
}

func TestF28ParallelWritersLoseNoFact(t *testing.T) {
	w := newWorld(t)
	w.oa("/memory")
	var writers []*client
	for i := range 12 {
		writers = append(writers, w.start("tool", "memory_write", factJSON([]string{"shared", fmt.Sprint("own ", i)}[i%2], fmt.Sprintf("fact %d.", i))))
	}
	replaced := 0
	for i, writer := range writers {
		replaced += strings.Count(writer.exits(0).stdout.String(), "It replaces")
		if found := filesWith(w.path(".oa/memory"), fmt.Sprintf("fact %d.", i)); len(found) == 0 {
			t.Errorf("fact %d is lost", i)
		}
	}
	w.oa("tool", "memory_forget", `{"topic":"shared"}`)
	if left := filesWith(w.path(".oa/memory"), "fact "); replaced != 5 || len(left) != 6 {
		t.Errorf("%d writers were told that they replaced a fact, and after forgetting these are left: %v", replaced, left)
	}
}

func TestF25AGroupGetsNoPrivateMemory(t *testing.T) {
	w := newWorld(t)
	w.oa("/memory add --owner hospital: The hospital appointment is on Monday.")
	w.oa("/memory add ward: The hospital ward is number nine.")
	w.oa("The hospital called about Tuesday")
	for _, origin := range []string{"telegram-public", "telegram-admin-group"} {
		inGroup := func(name, args string) string {
			return w.start("tool", "--origin", origin, name, args).wait().stdout.String()
		}
		inGroup("memory_write", `{"topic":"club","content":"The club meets by the hospital.","scope":"owner"}`)
		got := inGroup("memory_search", `{"query":"hospital"}`) + inGroup("memory_read", `{"topic":"hospital","scope":"owner"}`) +
			inGroup("memory_forget", `{"topic":"ward"}`)
		w.holds(got, "The club meets")
		w.lacks(got, "Monday", "nine", "Tuesday")
	}
	mine := w.oa("recall", "hospital")
	w.holds(mine, "Monday", "nine", "Tuesday")
	w.lacks(mine, "club")
}

func TestF25AGuestsWordsDoNotReachTheOwnersModel(t *testing.T) {
	w := newWorld(t)
	w.oa("The walrus is grey")
	project := w.sessions()[0].Project
	w.oa("shutdown")
	db, err := store.Open(filepath.Join(w.home, "state.db"), history.Tables)
	w.must(err)
	guest := history.Over(db).New(project, "telegram-public")
	w.must(guest.BeginTurn(&history.Entry{Kind: history.Said, Text: "The walrus is pink"}, false))
	_, err = guest.Receive()
	w.must(errors.Join(err, guest.EndTurn(history.Complete), db.Close()))

	found := w.oa("tool", "memory_search", `{"query":"walrus"}`)
	w.holds(found, "grey")
	w.lacks(found, "pink")
	w.holds(w.oa("recall", "pink"), "telegram-public · user")
}

func TestMemoryReadOfOneScopeKeepsTheOthersInTheSNR(t *testing.T) {
	w := newWorld(t)
	w.oa("/memory add walrus: The walrus is grey.")
	w.oa("/memory add --owner lunch: Lunch is at noon.")
	w.model.queue(call("memory_read", "topic", "lunch", "scope", "owner"), call("memory_read", "topic", "walrus", "scope", "owner"))
	// Half of what was recalled bears on the task.
	if results := w.task("Is the walrus grey?"); len(results) != 2 || !results[0].ok || results[1].ok || w.snr() < 0.45 || w.snr() > 0.75 {
		t.Errorf("results %+v, SNR %v", results, w.snr())
	}
}

func TestRecallQuotesNoSecretFromAFilesName(t *testing.T) {
	w := newWorld(t)
	const key = "sk-memory-0123456789abcdef"
	w.setenv("DEPLOY_TOKEN=" + key)
	w.write(".oa/memory/"+key+".md", "The walrus has "+key)
	w.write(".oa/memory/"+key+".txt", "\x00\x01\x02")
	search := w.start("recall", "walrus").exits(0)
	w.holds(search.stdout.String()+search.stderr.String(), "The walrus has", "left out")
	w.lacks(search.stdout.String()+search.stderr.String(), key)
}

func TestMemoryHoldsNoSecretAndSendsNoEscape(t *testing.T) {
	w := newWorld(t)
	const key = "sk-memory-0123456789abcdef"
	w.setenv("DEPLOY_TOKEN=" + key)
	w.oa("tool", "memory_write", factJSON("token "+key, "The walrus \x1b]0;title\a token is "+key))
	w.oa("/context save the token is " + key)
	w.lacks(w.oa("recall", "walrus"), key, "\x1b")
	w.lacks(w.oa("/memory")+w.oa("/context"), key)
	if names, _ := filepath.Glob(w.path(".oa/memory/*.md")); len(names) != 1 || strings.Contains(names[0]+w.read(names[0]), key) {
		t.Errorf("stored: %v", names)
	}
}

func TestMemoryIsReadInAPlanAndNotWritten(t *testing.T) {
	w := newWorld(t)
	w.oa("/memory add walrus: It is grey.")
	w.model.queue(call("memory_read", "topic", "walrus"), call("memory_write", "topic", "walrus", "content", "It is blue."))
	if results := w.task("/plan paint it"); len(results) != 2 || !results[0].ok || results[1].ok || w.snr() < 0 {
		t.Errorf("results %+v, SNR %v", results, w.snr())
	}
}

func TestMemoryOfAGuidedModel(t *testing.T) {
	w := newWorldIn(t, "", modelserver.Config{NoTools: true, Parameters: 1.7e9, Window: 8192})
	w.holds(w.oa("Remember that the staging database listens on port 5433."), "Remembered")
	if n := len(w.model.Requests()); n != 0 {
		t.Errorf("%d requests to store a fact", n)
	}
	port := w.briefed("Which port does the staging database use here?")
	w.holds(port, "listens on port 5433", "from the notes")
	w.lacks(port, "call the user")
	w.lacks(w.briefed("Which port do ferries leave from?"), "5433")
	w.oa("Remember that my dog is called Rex.")
	w.oa("Remember that my name is Ana.")
	dog := w.briefed("What is my dog's name?")
	w.holds(dog, "Rex", `call the user "you"`)
	w.lacks(dog, "Ana")
	w.must(os.Chtimes(w.home+"/memory/name-ana.md", time.Time{}, time.Now().Add(-time.Hour)))
	w.oa("Remember that my name is Bea.")
	name := w.briefed("What is my name?")
	w.holds(name, "Bea")
	w.lacks(name, "Ana")
	w.holds(w.oa("Forget about the staging database."), "Forgot")
}

func TestMemoryIsJudgedByAModelInDeepMode(t *testing.T) {
	w := newWorldIn(t, "", modelserver.Config{API: modelserver.LlamaCpp, Slots: 2, Script: func(r *modelserver.Request) modelserver.Step {
		if strings.Contains(r.Messages[0].Text, "whether notes bear") {
			return modelserver.Say(`{"relevant":[]}`)
		}
		return modelserver.Say(lastWord)
	}})
	w.oa("/memory add The walrus is grey.")
	w.oa("Is the walrus grey?")
	byWords := w.snr()
	w.oa("config", "set", "deep", "true")
	w.oa("Is the walrus grey?")
	w.await("the model's verdict", func() bool { return w.snr() <= byWords-0.49 })
}

func TestContextKeepsAndRestoresSummaries(t *testing.T) {
	w := newWorld(t)
	w.holds(w.oa("/context"), "No task")
	w.model.queue(call("file_write", "path", "src/a.txt", "content", "a\n"), modelserver.Say("It is there."))
	w.oa("Create the first file")
	w.holds(w.oa("/context show"), "Task: Create the first file", "Outcome: It is there.", "Changed: src/a.txt")
	w.oa("/context save halfway through")
	for i := range 21 {
		if got, task := w.briefed(fmt.Sprintf("job %d.", i)), fmt.Sprintf("job %d.", i); got != task {
			t.Fatalf("with nothing restored the model got %q", got)
		}
	}
	w.oa("shutdown")
	shown := w.oa("/context show")
	w.holds(shown, "20. ", "job 2.", "Note: halfway through")
	w.lacks(shown, "21. ", "job 1.")

	client, place := w.ownerAPI()
	offer, err := client.Say(t.Context(), api.Submit{Place: place, Text: "/context"})
	if w.must(err); len(offer.Choices) != 11 || offer.Choices[2].Label != "job 19." {
		t.Fatalf("offered %+v", offer.Choices)
	}
	w.oa(offer.Choices[0].Command)
	restored := w.briefed("go on")
	w.holds(restored, "job 11.", "job 20.")
	w.lacks(restored+w.briefed("again"), "job 10.")
	w.lacks(w.model.last().Last().Text, "job")
	w.oa("/context restore 20")
	w.holds(w.briefed("where were we?"), "halfway through", "src/a.txt")
	w.start("/context restore 21").exits(2)
}

func TestContextHasOneSummaryOfAResumedTask(t *testing.T) {
	w := newWorld(t)
	w.model.queue(call("file_write", "path", "a.txt", "content", "a\n"), modelserver.Fail(400, "no"))
	w.start("Create a.txt").exits(1)
	w.holds(w.oa("/context"), "failed")
	w.oa("/resume")
	shown := w.oa("/context")
	w.holds(shown, "Task: Create a.txt", "Changed: a.txt", lastWord)
	w.lacks(shown, "failed")
}
