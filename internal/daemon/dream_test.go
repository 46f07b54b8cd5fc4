package daemon

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/oa/oa/agent"
	"github.com/oa/oa/dream/desk"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/testkit/modelserver"
	chats "github.com/oa/oa/telegram/desk"
)

func (o *office) night() dreamDesk { return dreamDesk{o.daemon} }

func (o *office) put(path, text string) {
	o.Helper()
	o.must(errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)))
}

func textOf(path ...string) string {
	data, _ := os.ReadFile(filepath.Join(path...))
	return string(data)
}

func (o *office) dreamPlace(m desk.Maker) desk.Place {
	return desk.Place{Maker: m, Origin: desk.Dream, Writable: filepath.Join(o.place.Dir, ".oa", "dreams")}
}

func (o *office) lucidPlace(m desk.Maker) desk.Place {
	tree := filepath.Join(o.home.Dir, "worktrees", "tree")
	o.must(os.MkdirAll(tree, 0o700))
	return desk.Place{Maker: m, Origin: desk.Lucid, Dir: tree, Writable: tree}
}

// turnAt has the model make the calls in one reply, and returns their results.
func (o *office) turnAt(p desk.Place, calls ...modelserver.Step) (results []string) {
	o.Helper()
	o.keys++
	o.queue(modelserver.Calls(calls...))
	result, err := o.night().Run(o.Context(), desk.Turn{Place: p, Key: fmt.Sprint("turn", o.keys), Source: "dream-1", Label: "dream", Task: "look around"})
	o.must(err)
	o.next(chats.Ended)
	events, err := o.agent.Events(result.Session, false)
	o.must(err)
	for _, e := range events {
		if e.Type == agent.EventToolResult {
			results = append(results, *e.Output)
		}
	}
	if len(results) != len(calls) {
		o.Fatalf("%d calls have the results %q", len(calls), results)
	}
	return results
}

func readStep(path string) modelserver.Step {
	return modelserver.Call("file_read", fmt.Sprintf(`{"path":%q}`, path))
}

func TestUnattendedWorkIsRefusedWhatWouldAsk(t *testing.T) {
	o := newOffice(t, modelserver.Config{})
	o.rules("ask = [\"file_read(asked.txt)\"]\ndeny = [\"file_read(private/**)\"]\n")
	p := o.lucidPlace(o.maker("approval", "ask"))
	for _, dir := range []string{o.place.Dir, p.Dir} {
		o.put(filepath.Join(dir, "asked.txt"), "hush")
		o.put(filepath.Join(dir, "private", "key"), "hush")
	}
	results := o.turnAt(p, readStep("asked.txt"), readStep("private/key"), readStep(filepath.Join(o.place.Dir, "private", "key")),
		writeStep(filepath.Join(o.place.Dir, "theirs")), writeStep("mine"))
	o.holds(results[0], "cannot ask")
	o.holds(results[1]+results[2], "Refused")
	if o.lacks(strings.Join(results, "\n"), "hush"); o.written("theirs") || textOf(p.Dir, "mine") == "" {
		t.Errorf("the results are %q", results)
	}

	readonly := o.lucidPlace(o.maker("approval", "readonly"))
	o.holds(o.turnAt(readonly, writeStep("other"))[0], "readonly")
	o.fails(o.night().MayRun(readonly), "readonly")
}

func TestALinkedFolderOfDreamsOpensNothing(t *testing.T) {
	o := newOffice(t, modelserver.Config{})
	p := o.dreamPlace(o.maker())
	o.must(errors.Join(os.Mkdir(filepath.Dir(p.Writable), 0o700), os.Symlink(o.place.Dir, p.Writable)))
	o.fails(o.night().MayRun(p), "may not write")
	o.fails(o.night().MayRun(desk.Place{Maker: p.Maker, Origin: desk.Lucid, Writable: o.place.Dir}), "may not write")
}

func TestGuidedModelEditsInAWorktree(t *testing.T) {
	o := newOffice(t, modelserver.Config{}, "OA_TOOL_CALLS=guided")
	p := o.lucidPlace(o.maker())
	for _, dir := range []string{o.place.Dir, p.Dir} {
		o.put(filepath.Join(dir, "hello.py"), "print('helo')\n")
	}
	model, err := o.night().Model(t.Context(), p.Maker)
	o.must(err)
	o.queue(modelserver.Say("```python\nprint('hello')\n```"))
	result, err := o.night().Run(t.Context(), desk.Turn{Place: p, Task: "Fix the spelling in hello.py."})
	if o.must(err); !model.Guided || textOf(p.Dir, "hello.py") != "print('hello')\n" || textOf(o.place.Dir, "hello.py") != "print('helo')\n" {
		t.Errorf("%+v gave %+v and left %q", model, result, textOf(p.Dir, "hello.py"))
	}
}

func TestCommandOfUnattendedWork(t *testing.T) {
	o := newOffice(t, modelserver.Config{})
	o.needsSandbox()
	p := o.lucidPlace(o.maker())
	var stdout strings.Builder
	exit, err := o.night().Exec(t.Context(), desk.Command{
		Place: p, Text: `cat; echo " $EXTRA"; echo aside >&2; touch made; touch "$THEIRS"; printf '%s' "$OA_TOKEN"; exit 7`,
		Stdin: []byte("fed"), Env: []string{"EXTRA=more", "THEIRS=" + filepath.Join(o.place.Dir, "theirs")}, Stdout: &stdout,
	})
	o.must(err)
	// The two streams are separate pipes, so they may interleave.
	o.holds(exit.Output, "fed", " more", "aside")
	if _, err := os.Stat(filepath.Join(p.Dir, "made")); err != nil || o.written("theirs") || exit.Status != 7 || stdout.String() != "fed more\n[redacted]" {
		t.Errorf("it gave %+v and the stream %q", exit, &stdout)
	}
	if exit, err := o.night().Exec(t.Context(), desk.Command{Place: p, Text: "sleep 600", Timeout: time.Millisecond}); err != nil || exit.Status != desk.TimedOut {
		t.Errorf("out of time: %+v, %v", exit, err)
	}
	_, err = o.night().Exec(t.Context(), desk.Command{Place: o.dreamPlace(p.Maker), Text: "true"})
	o.fails(err, "refused")
}

func TestF22DreamsMemoryIsAttributedAndCanBeTakenBack(t *testing.T) {
	o := newOffice(t, modelserver.Config{})
	notes, m := filepath.Join(o.place.Dir, ".oa", "memory"), o.maker()
	owners := map[string]string{"port.md": "---\r\ntags: db\r\n---\r\nThe port is 5433.\r\n", "db.md": "The database has port 5433.\n", "today.md": "Call Ana.\n"}
	for name, text := range owners {
		o.put(filepath.Join(notes, name), text)
	}
	o.put(filepath.Join(o.home.Dir, "memory", "editor.md"), "Helix.\n")
	o.must(o.night().Merge(m, []string{"port", "db"}, desk.Fact{Topic: "port", Text: "The database's port is 5433."}, "dream-1"))
	memory := func(tool, args string) modelserver.Step { return modelserver.Call("memory_"+tool, args) }
	results := o.turnAt(o.dreamPlace(m),
		memory("write", `{"topic":"today","content":"A guess."}`), memory("write", `{"topic":"again","content":"A guess."}`),
		memory("forget", `{"topic":"today"}`), memory("forget", `{"topic":"port"}`), memory("forget", `{"topic":"editor"}`),
		memory("write", `{"topic":"editor","content":"Vim.","scope":"owner"}`), memory("write", `{"topic":"editor","content":"Nano."}`))
	o.holds(results[2]+results[3], "today is the owner's note", "port is the owner's note")
	if textOf(notes, "today.md") != owners["today.md"] || textOf(o.home.Dir, "memory", "editor.md") != "Helix.\n" {
		t.Fatalf("the owner's notes have changed: %q", results)
	}
	listed, err := o.typed("", "/memory")
	o.must(err)
	o.holds(listed.Text, "today-2 (by dream-1)", "port (by dream-1)", "today: Call Ana.")
	o.lacks(listed.Text, "again", "db:")

	// What the owner has changed since is theirs.
	o.put(filepath.Join(notes, "editor.md"), "Kakoune.\n")
	o.restart()
	_, err = o.typed("", "/memory undo dream-1")
	o.must(err)
	owners["editor.md"] = "Kakoune.\n"
	facts, err := o.night().Facts(m)
	if o.must(err); len(facts) != len(owners) || slices.ContainsFunc(facts, func(f desk.Fact) bool { return f.Source != "" }) {
		t.Errorf("the facts are %+v", facts)
	}
	for name, text := range owners {
		if now := textOf(notes, name); now != text {
			t.Errorf("%s is %q", name, now)
		}
	}
}

func TestTalksAreTheOwnersOwn(t *testing.T) {
	o := newOffice(t, modelserver.Config{})
	m := o.maker()
	o.turnAt(o.dreamPlace(m), readStep("missing"))
	if last := o.night().LastActive(); !last.IsZero() {
		t.Errorf("a dream counts as the owner's act at %v", last)
	}
	o.queue(modelserver.Say("It is in main.go."))
	_, err := o.typed("", "where is the parser")
	o.must(err)
	o.next(chats.Ended)
	talks, err := o.night().Talks(m, time.Time{})
	if o.must(err); len(talks) != 1 || o.night().LastActive().IsZero() {
		t.Fatalf("the talks are %+v", talks)
	}
	o.holds(talks[0].Summary, "where is the parser", "It is in main.go.")
	if later, _ := o.night().Talks(m, talks[0].Last); len(later) > 0 {
		t.Errorf("after the mark: %+v", later)
	}
}

func TestAPersonGoesBeforeUnattendedWork(t *testing.T) {
	for name, work := range map[string]func(*office, desk.Maker) (string, error){
		"turn": func(o *office, m desk.Maker) (string, error) {
			result, err := o.night().Run(o.Context(), desk.Turn{Place: o.dreamPlace(m), Task: "look around"})
			return result.Answer, err
		},
		"question": func(o *office, m desk.Maker) (string, error) {
			answer, err := o.night().Ask(o.Context(), m, feature.Question{System: "Be brief.", Text: "look around"})
			return answer.Text, err
		},
	} {
		t.Run(name, func(t *testing.T) {
			o := newOffice(t, modelserver.Config{API: modelserver.LlamaCpp})
			// The first request ends only if it is cancelled.
			o.queue(modelserver.Say("Half a thought").ThenHang(), modelserver.Say("Hello."), modelserver.Say("A whole thought."))
			m, answer := o.maker(), make(chan string, 1)
			go func() {
				text, err := work(o, m)
				answer <- fmt.Sprint(text, " ", err)
			}()
			o.awaitRequests(1)
			_, err := o.typed("", "are you there")
			o.must(err)
			if got := <-answer; got != "A whole thought. <nil>" {
				t.Errorf("the work gave %q", got)
			}
			requests := o.model.Requests()
			if o.holds(string(requests[1].Body), "are you there"); len(requests) != 3 || string(requests[2].Body) != string(requests[0].Body) {
				t.Errorf("%d requests, and the last is %s", len(requests), o.lastRequest().Body)
			}
		})
	}
}

func TestGPURunUnloadsTheModelAndAPersonIsStillAnswered(t *testing.T) {
	o := newOffice(t, modelserver.Config{}, "OA_MODEL=scripted")
	o.needsSandbox()
	o.models.HasGPU = func() bool { return true }
	p := o.lucidPlace(o.maker())
	ran := make(chan error, 1)
	go func() {
		_, err := o.night().Exec(t.Context(), desk.Command{Place: p, Text: "until [ -e enough ]; do sleep 0.02; done", GPU: true})
		ran <- err
	}()
	o.awaitRequests(1)
	o.holds(string(o.lastRequest().Body), `"keep_alive":0`)

	asked, question := make(chan error, 1), feature.Question{System: "Be brief.", Text: "a side question"}
	go func() {
		_, err := o.night().Ask(context.WithoutCancel(t.Context()), p.Maker, question)
		asked <- err
	}()
	_, err := o.typed("", "are you there")
	o.must(err)
	o.next(chats.Ended)
	if o.holds(string(o.lastRequest().Body), "are you there", `"keep_alive":5,`); len(o.model.Requests()) != 2 {
		t.Error("background work has loaded the model during the run")
	}
	o.put(filepath.Join(p.Dir, "enough"), "")
	o.must(errors.Join(<-ran, <-asked))
	o.holds(string(o.lastRequest().Body), question.Text)
}

func TestCutDetach(t *testing.T) {
	for args, want := range map[string]string{
		"--detach": "", "deep --detach why": "deep why", `"a task" --detach`: `"a task"`, "what's slow --detach": "what's slow",
		`"add a --detach flag"`: "", `--completion='x --detach y'`: "", `"say \" --detach x"`: "", "--detached": "",
		"“docker run --detach x”": "", "‘a --detach b’": "", "“a task” --detach": "“a task”",
	} {
		rest, found := cutDetach(args)
		if kept := want == "" && args != "--detach"; kept && (found || rest != args) || !kept && (!found || rest != want) {
			t.Errorf("%s leaves %q, %t", args, rest, found)
		}
	}
}
