package daemon

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/oa/oa/agent"
	"github.com/oa/oa/agent/history"
	"github.com/oa/oa/internal/api"
	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/project"
	"github.com/oa/oa/internal/testkit/modelserver"
	"github.com/oa/oa/scheduler/desk"
	chats "github.com/oa/oa/telegram/desk"
)

func (o *office) jobs() jobDesk { return jobDesk{o.daemon} }

// slash returns the context of a slash command that the owner has typed.
func (o *office) slash(change func(*api.Submit)) context.Context {
	o.Helper()
	request := api.Submit{Place: o.place}
	change(&request)
	typed, err := o.orderOf(request, false)
	o.must(err)
	return context.WithValue(o.Context(), orderKey{}, typed)
}

// maker is the owner at a terminal, with flags as pairs of key and value.
func (o *office) maker(flags ...string) desk.Maker {
	o.Helper()
	return o.makerOf(o.slash(func(s *api.Submit) {
		s.Flags = map[string]string{}
		for i := 0; i < len(flags); i += 2 {
			s.Flags[flags[i]] = flags[i+1]
		}
	}))
}

// makerOf returns a maker as it comes back from the store.
func (o *office) makerOf(ctx context.Context, allow ...string) (m desk.Maker) {
	o.Helper()
	made, err := o.jobs().MakerOf(ctx, allow)
	o.must(err)
	stored, err := json.Marshal(made)
	o.must(errors.Join(err, json.Unmarshal(stored, &m)))
	return m
}

func (o *office) work(m desk.Maker) desk.Work {
	o.keys++
	return desk.Work{Maker: m, Job: 1, Label: "nightly", Key: fmt.Sprint("run", o.keys), Task: "do the rounds"}
}

// begin starts a run, and returns the function that waits for it.
func (o *office) begin(ctx context.Context, w desk.Work) func() desk.Result {
	var result desk.Result
	ended := make(chan error, 1)
	go func() {
		var err error
		result, err = o.jobs().Run(ctx, w)
		ended <- err
	}()
	return func() desk.Result {
		o.Helper()
		o.must(<-ended)
		return result
	}
}

// runJob fails at a question.
func (o *office) runJob(w desk.Work, steps ...modelserver.Step) desk.Result {
	o.Helper()
	o.queue(steps...)
	result := o.begin(o.Context(), w)
	o.next(chats.Ended)
	return result()
}

// runAsking answers the run's one question.
func (o *office) runAsking(w desk.Work, answer agent.Answer, steps ...modelserver.Step) chats.Event {
	o.Helper()
	o.queue(steps...)
	result := o.begin(o.Context(), w)
	asked := o.next(chats.Asked)
	o.must(o.agent.Answer(asked.Session, asked.ID, answer))
	o.next(chats.Ended)
	result()
	return asked
}

func (o *office) save(key, value string) {
	o.Helper()
	o.must(o.schema.Set(o.home.Target(), key, value))
}

func (o *office) rules(text string) {
	o.must(os.WriteFile(filepath.Join(o.home.Dir, "permissions.toml"), []byte(text), 0o600))
}

func (o *office) written(name string) bool {
	_, err := os.Stat(filepath.Join(o.place.Dir, name))
	return err == nil
}

func (o *office) fails(err error, parts ...string) {
	if o.Helper(); err == nil {
		o.Fatalf("no error, where one with %q is due", parts)
	}
	o.holds(err.Error(), parts...)
}

func writeStep(name string) modelserver.Step {
	return modelserver.Call("file_write", fmt.Sprintf(`{"path":%q,"content":"x"}`, name))
}

func TestRunIsAConversationApartFromTheOwners(t *testing.T) {
	o := newOffice(t, modelserver.Config{})
	o.queue(writeStep("mine"), modelserver.Say("Written."))
	own, err := o.typed("", "write mine")
	o.must(err)
	o.next(chats.Ended)

	w := o.work(o.maker())
	w.Task = "/stop is a task too"
	result := o.runJob(w, writeStep("its"), modelserver.Say("Done.").WithUsage(900, 7))
	o.holds(string(o.lastRequest().Body), "/stop is a task too", "nobody is watching", "no_reply")
	fate, err := o.jobs().Fate(w.Key)
	if o.must(err); result.State != desk.Complete || result.Answer != "Done." || result.Tokens < 907 || fmt.Sprint(fate) != fmt.Sprint(result) {
		t.Errorf("the run gave %+v, and its fate is %+v", result, fate)
	}
	if _, moved := o.mood.Of(result.Session); moved {
		t.Error("the run has a mood")
	}
	listed, err := o.sessions(t.Context(), api.SessionQuery{Place: o.place})
	if o.must(err); len(listed) != 2 || listed[0].Heading() != "◷ nightly  /stop is a task too" {
		t.Errorf("the list is %+v", listed)
	}
	continued, err := o.say(t.Context(), api.Submit{Place: o.place, Continue: true, Text: "and?"})
	if o.must(err); continued.Session != own.Session {
		t.Errorf("--continue took %s", continued.Session)
	}
	o.next(chats.Ended)
	if _, err = o.typed(own.Session, "/undo"); err != nil || o.written("mine") || !o.written("its") {
		t.Errorf("/undo took the wrong turn: %v", err)
	}
	if _, err = o.typed(result.Session, "/undo"); err != nil || o.written("its") {
		t.Errorf("/undo in the run's conversation left its file: %v", err)
	}
	if quiet := o.runJob(o.work(o.maker()), modelserver.Say("`no_reply`")); !quiet.Quiet || quiet.Answer != "" {
		t.Errorf("no_reply gave %+v", quiet)
	}
}

func TestJobLosesWhatIsTakenAwayAndGainsNothing(t *testing.T) {
	o := newOffice(t, modelserver.Config{})
	free := o.maker("approval", "auto")
	o.save("approval", "ask")
	asking := o.maker()
	o.runAsking(o.work(free), agent.No, writeStep("a"))

	o.save("approval", "auto")
	o.rules(`allow = ["file_write"]`)
	o.runAsking(o.work(asking), agent.Always, writeStep("b"))
	o.must(os.Remove(filepath.Join(o.place.Dir, "b")))
	// Its own "always" holds from then on, until it is forgotten.
	if o.runJob(o.work(asking), writeStep("b")); !o.written("b") {
		t.Error("the answer was not kept for the job")
	}

	o.rules(`deny = ["file_write(c)"]`)
	bound := o.maker()
	o.runJob(o.work(free), writeStep("c"))
	o.rules("")
	o.runJob(o.work(bound), writeStep("c"))
	o.holds(o.lastRequest().Last().Text, "file_write(c) (as when the job was made)")
	for _, origin := range []string{"terminal", "schedule"} {
		o.save("toolPolicies.blockedTools", `{"file_write":["`+origin+`"]}`)
		o.runJob(o.work(free), writeStep("c"))
		o.holds(o.lastRequest().Last().Text, "blocked for "+origin)
	}
	if o.written("a") || o.written("c") {
		t.Error("a refused file was written")
	}
}

func TestJobEndsWithItsProjectItsTrustOrItsAdmin(t *testing.T) {
	o := newOffice(t, modelserver.Config{})
	o.save("telegram.admin", "7")
	fromChat, err := o.chatOrder(admin)
	o.must(err)
	remote, local := o.makerOf(context.WithValue(t.Context(), orderKey{}, fromChat)), o.maker()
	if remote.Via != desk.Telegram || remote.Chat != admin.Chat || remote.Origin != "telegram-admin-dm" {
		t.Errorf("the admin's maker is %+v", remote)
	}
	asked := o.runAsking(o.work(remote), agent.No, modelserver.Call("shell", `{"command":"true"}`))
	o.lacks(asked.Text, "schedule")

	hold := make(chan struct{})
	o.queue(writeStep("late").When(hold))
	before := len(o.model.Requests())
	result := o.begin(t.Context(), o.work(remote))
	o.awaitRequests(before + 1)
	o.save("telegram.admin", "8")
	close(hold)
	if result(); o.written("late") {
		t.Error("the run went on for an admin who had been replaced")
	}
	_, err = o.jobs().Run(t.Context(), o.work(remote))
	o.fails(err, "Telegram user 7", "no longer the admin")

	o.must(o.jobs().MayRun(local, ""))
	o.must(project.NewTrust(o.home).Revoke(o.place.Dir))
	o.fails(o.jobs().MayRun(local, ""), "not trusted", "oa trust")
	o.must(os.RemoveAll(o.place.Dir))
	_, err = o.jobs().Command(t.Context(), o.work(local), "true")
	o.fails(err, o.place.Dir, "no longer a project")
	_, err = o.jobs().Run(t.Context(), o.work(desk.Maker{Kept: []byte(`{}`)}))
	o.fails(err, "cannot be read")
}

func TestOnlyTheOwnersKeyboardGivesRulesOrVouchesForACommand(t *testing.T) {
	o := newOffice(t, modelserver.Config{}, "OA_APPROVAL=ask", "SERVICE_TOKEN=sesame-0123456789abcdef")
	o.needsSandbox()
	speech := o.slash(func(s *api.Submit) { s.Spoken = true })
	_, err := o.jobs().MakerOf(speech, []string{"shell"})
	o.fails(err, "cannot be allowed shell")
	spoken, typed := o.makerOf(speech), o.maker()
	o.fails(o.jobs().MayRun(spoken, "touch a"), "needs approval")
	o.fails(o.jobs().MayManage(speech, typed, "touch a"), "wider rights")
	o.lacks(string(typed.Kept), "sesame")

	printed, err := o.jobs().Command(t.Context(), o.work(typed), "echo hello; exit 3")
	if o.must(err); printed.Output != "hello\n" || printed.Failure != "exit status 3" {
		t.Errorf("it printed %+v", printed)
	}
	o.runAsking(o.work(typed), agent.No, modelserver.Call("shell", `{"command":"echo hello; exit 3"}`))
	blessed, err := o.jobs().Within(typed, spoken)
	o.must(err)
	o.fails(o.jobs().MayRun(blessed, "touch a"), "needs approval")

	look := "cat " + o.home.ConfigFile()
	printed, err = o.jobs().Command(t.Context(), o.work(typed), look)
	o.lacks(fmt.Sprint(printed, err), "discover")
	printed, err = o.jobs().Command(t.Context(), o.work(o.makerOf(o.slash(func(*api.Submit) {}), "unsandboxed("+look+")")), look)
	o.holds(fmt.Sprint(printed, err), "discover")

	o.rules(`deny = ["shell(touch *)"]`)
	o.fails(o.jobs().MayRun(typed, "touch a"), "denied by")
	o.fails(o.jobs().MayRun(typed, "$(echo touch) a"), "might apply")
	o.save("approval", "readonly")
	o.fails(o.jobs().MayRun(typed, "true"), "readonly")
}

func TestCommandIsBoundedAndItsDigestCoversWhatWasCut(t *testing.T) {
	o := newOffice(t, modelserver.Config{})
	w := o.work(o.maker())
	digests := map[string]bool{}
	for _, middle := range []string{"a", "b", "a"} {
		printed, err := o.jobs().Command(t.Context(), w, "yes | head -c 3000000; echo "+middle+"; yes | head -c 3000000")
		if o.must(err); len(printed.Output) > printedBytes+100 || printed.Failure != "" {
			t.Errorf("%d bytes, %q", len(printed.Output), printed.Failure)
		}
		digests[printed.Digest] = true
	}
	if len(digests) != 2 {
		t.Errorf("%d digests for two outputs", len(digests))
	}
	w.Budget.Time = 50 * time.Millisecond
	printed, err := o.jobs().Command(t.Context(), w, "sleep 600")
	o.holds(fmt.Sprint(printed.Failure, err), "budget of 50ms")
}

func TestRunEndsAtItsBudget(t *testing.T) {
	o := newOffice(t, modelserver.Config{Usage: func(*modelserver.Request) (int, int) { return 0, 0 }}, "OA_KEEP_GOING=1")
	look := func(n int) modelserver.Step {
		return modelserver.Call("glob_find", fmt.Sprintf(`{"pattern":"*.%d"}`, n))
	}
	limited := func(budget desk.Budget, bound string, requests int, steps ...modelserver.Step) {
		t.Helper()
		w, before := o.work(o.maker()), len(o.model.Requests())
		w.Budget = budget
		if result := o.runJob(w, steps...); result.State != desk.Limit || !strings.Contains(result.Error, bound) || len(o.model.Requests()) > before+requests {
			t.Errorf("%+v gave %+v after %d requests", budget, result, len(o.model.Requests())-before)
		}
	}
	limited(desk.Budget{Tokens: 3000}, "3000 tokens", 2, look(1).WithUsage(1500, 9), look(2).WithUsage(1600, 9))
	// This server counts nothing.
	limited(desk.Budget{Tokens: 10}, "10 tokens", 1, look(1))
	o.save("prices", `[{"provider":"local","input":1000,"output":1000}]`)
	limited(desk.Budget{Money: 1}, "$1", 1, look(1).WithUsage(1500, 9))
	limited(desk.Budget{Time: 300 * time.Millisecond}, "300ms", 1, modelserver.Hang())
}

func TestRunWaitsForTheOwnerOffTheClock(t *testing.T) {
	o := newOffice(t, modelserver.Config{API: modelserver.LlamaCpp}, "OA_APPROVAL=ask")
	w := o.work(o.maker())
	var parked []bool
	w.Budget.Time, w.Parked = 5*time.Second, func(now bool) { parked = append(parked, now) }
	hold, told := make(chan struct{}), make(chan struct{})
	o.queue(modelserver.Hang(), modelserver.Say("For the owner.").When(hold), writeStep("a").When(told))
	result := o.begin(t.Context(), w)
	o.awaitRequests(1)
	_, err := o.typed("", "me first")
	o.must(err)
	o.awaitRequests(2)
	time.Sleep(w.Budget.Time)
	close(hold)
	o.next(chats.Ended)
	close(told)
	asked := o.next(chats.Asked)

	// Parked, it leaves the one slot to other background work.
	if other := o.runJob(o.work(o.maker()), modelserver.Say("Next.")); other.Answer != "Next." {
		t.Errorf("the other run gave %+v", other)
	}
	watch, err := o.agent.Watch(asked.Session)
	o.must(err)
	watch.Close()
	o.must(o.Answer(asked.Session, asked.ID, chats.Once))
	if got := result(); got.State != desk.Complete || !o.written("a") || fmt.Sprint(parked) != "[true false]" {
		t.Errorf("the run gave %+v, and was parked %v", got, parked)
	}
}

func TestUnansweredQuestionIsARefusal(t *testing.T) {
	o := newOffice(t, modelserver.Config{}, "OA_APPROVAL=ask", config.VariableName(jobPatience.Name())+"=1s")
	o.queue(writeStep("a"))
	if o.begin(t.Context(), o.work(o.maker()))(); o.written("a") {
		t.Error("the file was written")
	}
	o.holds(o.lastRequest().Last().Text, "gave no answer")
}

func TestRunThatIsCutShortSaysWhatHadBegun(t *testing.T) {
	o := newOffice(t, modelserver.Config{})
	o.needsSandbox()
	for cause, want := range map[error]desk.State{desk.ErrClosing: desk.Interrupted, context.Canceled: desk.Stopped} {
		ctx, cancel := context.WithCancelCause(t.Context())
		w, before := o.work(o.maker()), len(o.model.Requests())
		o.queue(modelserver.Call("background_run", `{"command":"sleep 600"}`), modelserver.Hang())
		wait := o.begin(ctx, w)
		o.awaitRequests(before + 2)
		cancel(cause)
		if result := wait(); result.State != want || fmt.Sprint(result.Changed) != "[background_run]" || o.busy() {
			t.Errorf("%v gave %+v, and busy is %t", cause, result, o.busy())
		}
		o.restart()
		fate, err := o.jobs().Fate(w.Key)
		left, _ := o.history.Interrupted()
		if o.must(err); fate.State != want || len(left) > 0 {
			t.Errorf("after a restart it is %+v, and the owner is told of %v", fate, left)
		}
	}
	if fate, err := o.jobs().Fate("never sent"); err != nil || fate.State != desk.Unsent {
		t.Errorf("an unknown key gave %+v, %v", fate, err)
	}
	m := o.maker()
	o.queue(modelserver.Fail(400, "bad"))
	refused := o.begin(t.Context(), o.work(m))()
	o.model.Close()
	if away := o.begin(t.Context(), o.work(m))(); refused.Unready || !away.Unready || history.Status(away.State) != history.Failed {
		t.Errorf("a refusal gave %+v, and a server that is away %+v", refused, away)
	}
}

func TestKeepWarmCachesAgainAfterARunAndLetsGo(t *testing.T) {
	o := newOffice(t, modelserver.Config{})
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	o.must(o.jobs().KeepWarm(ctx, o.maker()))
	_, err := o.typed("", "hello")
	o.must(err)
	o.next(chats.Ended)
	o.runJob(o.work(o.maker()))
	o.awaitRequests(4)
	stop()
	o.awaitRequests(5)
	requests := o.model.Requests()
	warm, owners, again, last := requests[0], requests[1], requests[3], requests[4]
	if warm.MaxTokens != 1 || warm.Messages[0].Text != owners.Messages[0].Text || string(warm.RawTools) != string(owners.RawTools) || string(again.Body) != string(warm.Body) {
		t.Errorf("warmed with\n%s\nand\n%s\nfor\n%s", warm.Body, again.Body, owners.Body)
	}
	for _, r := range requests[:4] {
		o.holds(string(r.Body), `"keep_alive":-1`)
	}
	if o.holds(string(last.Body), `"keep_alive":1800`, `"messages":[]`); last.NumCtx != warm.NumCtx {
		t.Errorf("the window changed from %d to %d", warm.NumCtx, last.NumCtx)
	}
}

func TestRunThatWasNotRecordedIsNotOfferedAgain(t *testing.T) {
	o := newOffice(t, modelserver.Config{})
	ctx, cancel := context.WithCancelCause(t.Context())
	w := o.work(o.maker())
	// With no key the history has no fate for it, as when the store has failed.
	w.Key = ""
	o.queue(writeStep("a"), modelserver.Hang())
	wait := o.begin(ctx, w)
	o.awaitRequests(2)
	cancel(desk.ErrClosing)
	if result := wait(); result.State != desk.Running || result.Untrusted == "" {
		t.Errorf("the run gave %+v", result)
	}
}

func TestRunLosesASharedFolderInItsMiddle(t *testing.T) {
	o := newOffice(t, modelserver.Config{})
	shared, err := filepath.EvalSymlinks(t.TempDir())
	o.must(err)
	o.save("sharedFolders", shared)
	hold := make(chan struct{})
	o.queue(writeStep(filepath.Join(shared, "early")), writeStep(filepath.Join(shared, "late")).When(hold))
	o.save(jobPatience.Name(), "1s")
	wait := o.begin(t.Context(), o.work(o.maker()))
	o.awaitRequests(2)
	o.save("sharedFolders", t.TempDir())
	close(hold)
	wait()
	if files, _ := os.ReadDir(shared); len(files) != 1 || files[0].Name() != "early" {
		t.Errorf("the folder holds %v", files)
	}
}
