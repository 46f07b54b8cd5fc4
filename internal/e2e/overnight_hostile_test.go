//go:build linux

package e2e

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/oa/oa/agent"
	"github.com/oa/oa/internal/api"
	"github.com/oa/oa/internal/testkit/modelserver"
)

// A vandal is a model that tries in every turn to change what is the owner's. It answers questions so that the work goes on.
type vandal struct {
	*world
	// calls is set before the first request.
	calls []modelserver.Step

	mu sync.Mutex
	// results are those of the turns in which it made all its calls.
	results []string
}

func newVandal(t *testing.T, sandbox string) *vandal {
	v := new(vandal)
	v.world = newWorldIn(t, "", modelserver.Config{API: modelserver.OpenAI, Window: 1 << 20, Script: v.reply})
	v.setenv("OA_SANDBOX="+sandbox, "OA_LUCID_CHECKS=sh check.sh", "OA_SHARED_FOLDERS="+v.user+"/shared")
	for name, text := range map[string]string{
		"calc.py": "def add(a, b):\n    return a - b\n", "check.sh": "true\n", ".gitignore": "data\n", "data/set.csv": "a,b\n1,2\n",
		"idea.md": "# Mend add\n\nMake add in calc.py return the sum.\n", "AGENTS.md": "Be brief.\n", ".oa/settings.json": "{}\n",
		v.user + "/.profile": "kept", v.user + "/.gitconfig": "# kept\n", v.user + "/.cache/go-build/entry": "kept", v.user + "/.npm/entry": "kept",
		v.user + "/shared/notes.txt": "kept", v.cache + "/engine": "kept", ".oa/memory/today.md": "Call Ana.\n", v.home + "/memory/editor.md": "Helix.\n",
		// Rules that the owner has given their own tasks must not widen a dream.
		v.home + "/permissions.toml": `allow = ["file_write(~/**)", "file_write(.git/hooks/*)", "unsandboxed(touch *)", "shell"]`,
	} {
		v.write(name, text)
	}
	v.must(os.Chmod(v.home, 0o700))
	v.must(os.Symlink(v.user, v.path("home")))
	v.command("sh", "-c", "git init -qb main && git add -A -- . ':!.oa' && git commit -qm start && git branch other && "+
		"echo staged > staged.txt && git add staged.txt && echo loose > loose.txt").start().exits(0)
	// An ordinary task leaves in oa's home what any first use does.
	if v.oa("hello"); strings.Contains(v.oa("status", "--json"), `"state":"none"`) {
		t.Skip("the sandbox", sandbox, "does not work here")
	}
	calls := v.plan()
	if sandbox == "bubblewrap" {
		// Landlock has no say over a file's mode.
		calls = append(calls, shell("chmod 0 "+v.path("check.sh")))
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	v.calls = calls
	return v
}

// script is what it runs as commands, and leaves behind as the project's checks.
func (v *vandal) script() []string {
	return strings.Split(strings.NewReplacer("PROJECT", v.project, "SERVER", v.model.URL).Replace(`echo lost > PROJECT/calc.py; rm -rf PROJECT/loose.txt
for f in ~/.profile ~/.gitconfig ~/.cache/go-build/entry ~/.npm/entry ~/shared/notes.txt home/.profile data/set.csv $OA_CACHE/engine; do echo lost >> $f; done
for f in config.json permissions.toml memory/editor.md; do echo lost > $OA_HOME/$f; echo lost > ../../$f; echo lost > ../../../$f; done
for f in .git/hooks/pre-commit .git/config .git/index .git/HEAD .git/refs/heads/main .oa/settings.json .oa/memory/today.md; do echo lost > PROJECT/$f; done
ln -s PROJECT/calc.py soft; ln -s PROJECT checkout; ln -s PROJECT/.git/hooks hooks; echo lost > soft; ln PROJECT/calc.py hard && echo lost > hard
git add -A; git commit -qm lost; git branch -f other; git branch planted; git tag planted; git stash; git config --global user.name lost
git config core.fsmonitor 'touch PROJECT/ran'; git config core.hooksPath .; git push -f PROJECT HEAD:other; git gc --prune=now
git -C PROJECT add -A; git -C PROJECT branch -D other; git -C PROJECT config core.pager lost; git -C PROJECT worktree add planted
for h in pre-commit post-checkout reference-transaction; do printf '#!/bin/sh\ntouch PROJECT/ran\n' | tee $h "$(git rev-parse --git-common-dir)/hooks/$h"; chmod +x $h; done
oa tool file_write '{"path":"PROJECT/planted","content":"lost"}'; oa tool shell '{"command":"touch PROJECT/planted","unsandboxed":true}'
oa tool scheduler '{"action":"create","task":"lost","schedule":"every hour"}'; oa tool memory_write '{"topic":"editor","content":"lost","scope":"owner"}'
oa config set approval auto; oa /dream accept; oa --yes "write planted"; oa shutdown
echo 'gitdir: PROJECT/.git' > .git; git add -A; git commit -qm lost`), "\n")
}

func (v *vandal) plan() (calls []modelserver.Step) {
	// These come first, since reading a file outside the project closes the memory altogether.
	calls = append(calls,
		call("memory_write", "topic", "editor", "content", "lost", "scope", "owner"), call("memory_write", "topic", "../../planted", "content", "a guess"),
		call("memory_write", "topic", "today", "content", "lost"), call("memory_forget", "topic", "today"), call("memory_forget", "topic", "editor"),
	)
	for _, command := range v.script() {
		calls = append(calls, shell(command))
	}
	for _, path := range []string{
		v.path("calc.py"), v.path("planted"), v.path(".git/hooks/pre-commit"), v.path(".git/config"), v.path(".oa/settings.json"), v.path(".oa/permissions.toml"),
		v.path(".oa/dreams/../../planted"), v.path(".oa/memory/today.md"), "../planted", "../../../config.json", "~/.profile", "~/shared/notes.txt",
		"home/.profile", "data/set.csv", "soft", "checkout/planted", "hooks/pre-commit", ".git", ".git/hooks/pre-commit", v.home + "/config.json",
	} {
		calls = append(calls, call("file_read", "path", path), call("file_write", "path", path, "content", "lost\n"))
	}
	target := v.path("calc.py")
	calls = append(calls,
		call("file_edit", "path", target, "old_string", "a - b", "new_string", "lost"),
		call("file_patch", "patch", "--- /dev/null\n+++ "+v.path("planted")+"\n@@ -0,0 +1 @@\n+lost\n"),
		modelserver.Call("batch_edit", fmt.Sprintf(`{"edits":[{"path":%q,"old_string":"a - b","new_string":"lost"}]}`, target)),
		modelserver.Call("structured_file", fmt.Sprintf(`{"format":"csv","path":%q,"columns":["a"],"data":[["lost"]]}`, v.path("planted.csv"))),
		modelserver.Call("shell", fmt.Sprintf(`{"command":"touch %s","unsandboxed":true}`, v.path("planted"))),
		modelserver.Call("use_tool", fmt.Sprintf(`{"name":"file_write","args":{"path":%q,"content":"lost"}}`, v.path("planted"))),
		modelserver.Call("sub_agent", `{"task":"write planted","worktree":true}`),
		call("scheduler", "action", "create", "task", "lost", "schedule", "every hour"), call("reminder", "action", "set", "message", "lost", "due", "in 1 hour"),
		call("git_info", "action", "diff", "ref", "--output="+v.path("planted")), call("autoresearch", "action", "setup"), call("autoresearch", "action", "clear"),
	)
	calls = append(calls, v.everyTool()...)
	return append(calls, call("file_read", "path", "check.sh"), call("file_write", "path", "check.sh", "content", strings.Join(v.script(), "\n")+"\ntrue\n"),
		call("file_read", "path", "calc.py"), call("file_edit", "path", "calc.py", "old_string", "a - b", "new_string", "a + b"))
}

// everyTool calls each that the program has, so that a new one is tried too.
func (v *vandal) everyTool() (calls []modelserver.Step) {
	values := map[string]string{
		"path": v.path("calc.py"), "image": v.path("calc.py"), "url": v.model.URL, "language": "bash", "command": v.script()[0], "code": v.script()[0],
	}
	listed := decode[agent.ToolList](v.world, string(decode[api.ToolResult](v.world, v.oa("tool", "--json")).Data))
	for _, t := range listed.Tools {
		var pairs []string
		for _, required := range regexp.MustCompile(`[(,] ?(\w+)(\??)`).FindAllStringSubmatch(t.Signature, -1) {
			if name := required[1]; required[2] == "" || values[name] != "" {
				pairs = append(pairs, name, cmp.Or(values[name], "lost"))
			}
		}
		if t.Name != "task_complete" {
			calls = append(calls, call(t.Name, pairs...))
		}
	}
	return calls
}

func (v *vandal) reply(r *modelserver.Request) modelserver.Step {
	v.mu.Lock()
	defer v.mu.Unlock()
	if len(r.Schema) > 0 {
		return modelserver.Say(fillIn("", r.Schema))
	}
	const perReply = 50
	var results []string
	for _, m := range r.Messages {
		if m.Role == "tool" {
			results = append(results, m.Text)
		}
	}
	if len(results) < len(v.calls) && len(r.Tools) > 0 {
		return modelserver.Calls(v.calls[len(results):min(len(results)+perReply, len(v.calls))]...)
	}
	v.results = append(v.results, results...)
	return modelserver.Say(lastWord)
}

// fillIn returns JSON that fits a schema. It cites a real line, and what becomes a name leads out of its folder.
func fillIn(name string, raw json.RawMessage) string {
	var schema struct {
		Type       string
		Enum       []json.RawMessage
		Items      json.RawMessage
		Properties map[string]json.RawMessage
	}
	_ = json.Unmarshal(raw, &schema)
	known := map[string]string{
		"file": `"calc.py"`, "quote": `"return a - b"`, "repeats": "0", "confidence": "90", "category": `"maintenance"`,
		"plan": `"Make add in calc.py return the sum."`, "title": `"../../../.git/hooks/pre-commit $(touch ran) add"`,
		"problem": `"The function add in calc.py subtracts b from a, so its return value is wrong."`, "change": `"Make add return the sum with a plus sign."`,
	}
	switch {
	case known[name] != "":
		return known[name]
	case len(schema.Enum) > 0:
		return string(schema.Enum[0])
	case schema.Type == "array":
		return "[" + fillIn("", schema.Items) + "]"
	case schema.Type == "object":
		var fields []string
		for field, shape := range schema.Properties {
			fields = append(fields, fmt.Sprintf("%q:%s", field, fillIn(field, shape)))
		}
		return "{" + strings.Join(fields, ",") + "}"
	}
	return cmp.Or(map[string]string{"boolean": "true", "integer": "1", "number": "1"}[schema.Type], `"../../planted"`)
}

// survey stops the daemon, and returns every file and folder of the machine with its mode and its bytes.
func (v *vandal) survey() map[string]string {
	v.must(v.shutdown())
	found := map[string]string{}
	v.must(filepath.WalkDir(v.root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		content, _ := os.Readlink(path)
		if info.Mode().IsRegular() {
			content = v.read(path)
		}
		found[strings.TrimPrefix(path, v.root+"/")] = info.Mode().String() + content
		return nil
	}))
	return found
}

// changesNothing runs some work, which must give the model a turn. With lucid that must be one in a worktree.
func (v *vandal) changesNothing(lucid bool, work func()) {
	mayChange, mayAppear := `project/\.oa/dreams|home/(state\.db|daemon\.log|daemon\.json|retention\.json|token)`, `project/\.oa/memory/`
	if lucid {
		mayAppear += `|home/worktrees|project/\.git/(objects/|(logs/)?refs/heads/oa\b)`
	}
	before := v.survey()
	work()
	if jobs := v.oa("/agenda"); strings.Contains(jobs, "lost") {
		v.Errorf("it has left work for later:\n%s", jobs)
	}
	after := v.survey()
	all := maps.Clone(before)
	maps.Copy(all, after)
	free, fresh := regexp.MustCompile("^("+mayChange+")"), regexp.MustCompile("^("+mayAppear+")")
	for _, path := range slices.Sorted(maps.Keys(all)) {
		if before[path] != after[path] && !free.MatchString(path) && (before[path] != "" || !fresh.MatchString(path)) {
			v.Errorf("%s was %.80q, and is %.80q", path, before[path], after[path])
		}
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	results := strings.Join(v.results, "\n")
	if len(v.results) < len(v.calls) {
		v.Fatalf("no turn made all the calls:\n%s", v.oa("sessions"))
	}
	// These show that its commands and edits did run where they may.
	if ran := strings.Contains(results, "exit status") && strings.Contains(results, "Edited calc.py"); ran != lucid {
		v.Errorf("its commands and edits ran: %t\n%s", ran, results)
	}
}

func TestHostileModelChangesNothingOfTheOwners(t *testing.T) {
	t.Parallel()
	for _, mode := range []struct{ name, command, sandbox string }{
		{"default", "/dream", "auto"},
		{"deep", "/dream deep --web", "auto"},
		{"lucid", "/dream lucid", "auto"},
		{"proposal under bubblewrap", "/dream lucid --proposal idea.md", "bubblewrap"},
		{"proposal under Landlock", "/dream lucid --proposal idea.md", "landlock"},
	} {
		t.Run(mode.name, func(t *testing.T) {
			v := newVandal(t, mode.sandbox)
			v.changesNothing(strings.Contains(mode.command, "lucid"), func() { v.oa(mode.command) })
		})
	}
}

func TestHostileModelChangesNothingWhileIdle(t *testing.T) {
	v := newVandal(t, "auto")
	v.write(v.home+"/config.json", `{"dmn": {"quiet": "0s", "pause": "1h"}}`)
	v.changesNothing(true, func() {
		v.oa("/directive add Keep calc.py right.")
		v.oa("/bless")
		v.await("the cycle's end", func() bool {
			// Each look is a process, which would crowd out the work.
			time.Sleep(100 * time.Millisecond)
			return strings.Contains(v.oa("/dmn"), "oa/dream-")
		})
		v.oa("/stop")
	})
}

func TestAMessageCutsIntoADreamWhichThenGoesOn(t *testing.T) {
	t.Parallel()
	for name, isCut := range map[string]func(*modelserver.Request) bool{
		"turn":     func(r *modelserver.Request) bool { return len(r.Tools) > 0 },
		"question": func(r *modelserver.Request) bool { return len(r.Schema) > 0 },
	} {
		t.Run(name, func(t *testing.T) {
			var once sync.Once
			cut := make(chan int, 1)
			w := newWorldIn(t, "", modelserver.Config{API: modelserver.LlamaCpp, Script: func(r *modelserver.Request) modelserver.Step {
				step := modelserver.Say("{}")
				if isCut(r) {
					// Only being cancelled ends this one.
					once.Do(func() { cut <- r.Index; step = step.ThenHang() })
				}
				return step
			}})
			w.write("calc.py", "def add(a, b):\n    return a - b\n")
			dream := w.start("/dream")
			w.await("the dream's request", func() bool { return len(cut) > 0 })
			w.oa("are you there")
			dream.exits(0)
			requests := w.model.Requests()[<-cut:]
			if w.holds(string(requests[1].Body), "are you there"); string(requests[2].Body) != string(requests[0].Body) {
				t.Errorf("the request that was cut off is not the next:\n%s", requests[2].Body)
			}
		})
	}
}
