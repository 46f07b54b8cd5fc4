package narrate

import (
	"encoding/json"
	"math/rand/v2"
	"strings"
	"testing"
)

func TestCallFollowsTheStyle(t *testing.T) {
	for _, c := range []struct {
		name string
		args json.RawMessage
		// want is for concise, balanced, verbose and pedagogical.
		want [4]string
	}{
		{"file_read", object("path", "/a/b/auth/login.go"),
			[4]string{"", "Reading `login.go`.", "Reading `login.go` in `auth`.", "Reading `login.go`, to see what is there."}},
		{"shell", object("command", "go test -race"), [4]string{"Running the tests.", "Running the tests.",
			"Running the tests with the command `go test -race`.", "Running the tests, to check that the code works."}},
		{"use_tool", []byte(`{"name":"grep_search","args":"{\"pattern\":\"getUser\",\"path\":\"lib\"}"}`),
			[4]string{"", "Searching for getUser.", "Searching for getUser in `lib`.", "Searching for getUser, to find where it matters."}},
		{"mcp__lamp_set", nil, [4]string{"Using mcp lamp set.", "Using mcp lamp set.", "Using mcp lamp set.", "Using mcp lamp set."}},
		{"task_complete", object("summary", "Done."), [4]string{}},
	} {
		for i, style := range []string{"concise", "balanced", "verbose", "pedagogical"} {
			if got := Call(Style{style}, c.name, c.args); got != c.want[i] {
				t.Errorf("%s, %s: %q, want %q", c.name, style, got, c.want[i])
			}
		}
	}
}

func TestCallGivesTheGist(t *testing.T) {
	shell := func(command string) string { return Call(Style{}, "shell", object("command", command)) }
	for _, c := range [][2]string{
		{shell("cd web && CI=1 npm run test -- --watch=false"), "Running the tests."},
		{shell("python3 -m pytest -q"), "Running the tests."},
		{shell("timeout 60 cargo build 2>&1 | tail"), "Running the build."},
		{shell("go vet ./..."), "Running the linter."},
		{shell("git status --short"), "Running git status."},
		{shell("/usr/bin/python3 tools/report.py"), "Running python3 report.py."},
		{shell("for f in *; do wc $f; done"), "Running a command."},
		{shell(""), "Running a command."},
		{Call(Style{}, "grep_search", object("pattern", `func \w+\(`)), "Searching the code."},
		{Call(Style{}, "file_edit", []byte(`{"path":`)), "Editing a file."},
		{Call(Style{}, "list_directory", object("path", ".")), "Listing the folder."},
		{Call(Style{}, "batch_edit", []byte(`{"edits":[{"path":"a"},{"path":"b"},{"path":"a"}]}`)), "Editing 2 files."},
		{Call(Style{}, "web_fetch", object("url", "https://ann:secret@www.example.org/a?b")), "Reading example.org."},
	} {
		if c[0] != c[1] {
			t.Errorf("%q, want %q", c[0], c[1])
		}
	}
}

func TestOnlyAFailedResultIsSaid(t *testing.T) {
	const missing = "there is no file notes.txt; list the folder first"
	for _, c := range [][2]string{
		{Result(Style{"verbose"}, "shell", true, "ok"), ""},
		{Result(Style{"verbose"}, "shell", false, "=== RUN TestA"), "The command failed."},
		{Result(Style{"concise"}, "file_read", false, missing), ""},
		{Result(Style{"concise"}, "file_edit", false, missing), "The change failed."},
		{Result(Style{"verbose"}, "file_read", false, missing), "That failed. There is no file notes.txt."},
	} {
		if c[0] != c[1] {
			t.Errorf("%q, want %q", c[0], c[1])
		}
	}
}

func TestFailure(t *testing.T) {
	for message, want := range map[string]string{
		"": "",
		"the task was stopped; `oa /resume` goes on with it":                                    "The task was stopped; say continue to go on with it.",
		"wait for it, or end it with `oa /stop`":                                                "Wait for it, or end it by saying stop.",
		"oa: there is no model. `oa /model` lists them":                                         "There is no model. Saying slash model lists them.",
		"the tests still fail; `oa /undo` takes back any change. They end with:\nFAIL":          "The tests still fail; saying undo takes back any change.",
		`the server answered 500: {"error":"boom"}`:                                             "The server answered 500.",
		"read the file, then run `oa trust`":                                                    "Read the file, then run `oa trust`.",
		"cannot open `/etc/hosts`":                                                              "Cannot open `/etc/hosts`.",
		"it went wrong in more ways than can be told in one go; " + strings.Repeat("very ", 50): "It went wrong in more ways than can be told in one go. " + onScreen,
	} {
		if got := Failure(message); got != want {
			t.Errorf("%q:\n%q, want\n%q", message, got, want)
		}
	}
}

func TestOutput(t *testing.T) {
	for text, want := range map[string]string{
		"\n":                                     "",
		"The task type is now code.\n":           "The task type is now code.",
		"Paused. `oa /resume` goes on.":          "Paused. Say continue to go on.",
		"The model is now qwen3:8b.":             "The model is now qwen3:8b.",
		"Began the conversation 3fa9c2d1.":       "Began the conversation.",
		"The style is concise.\n  length  1  ok": "The style is concise. " + onScreen,
		"NAME  SIZE\nbase  140 MB":               "It is on the screen.",
		"one\ntwo\n\nthree\nfour\nfive":          "One. Two. Three. Four. " + onScreen,
	} {
		if got := Output(text); got != want {
			t.Errorf("%q: %q, want %q", text, got, want)
		}
	}
}

func TestAnyTextGivesOneShortLine(t *testing.T) {
	pieces := []string{" ", " ", "\n", "`", "oa /", "resume", "word ", "run ", ".", ":", "|", "é", "\xff", "a1b2c3d4", "-m ", "npm ", "/", "--- ", "+++ "}
	random := rand.New(rand.NewPCG(3, 4))
	for range 1000 {
		text := draw(random, pieces, 1<<random.IntN(10))
		all := []string{Failure(text), Output(text), Result(Style{"verbose"}, "file_edit", false, text)}
		for _, name := range []string{"shell", "file_edit", "file_patch", "glob_find", text} {
			all = append(all, Call(Style{"verbose"}, name, object("command", text, "path", text, "patch", text, "pattern", text)))
		}
		for _, said := range all {
			if strings.Contains(said, "\n") || len(strings.Fields(said)) > longestOutput+len(strings.Fields(onScreen)) {
				t.Fatalf("%q gives %q", text, said)
			}
		}
	}
}
