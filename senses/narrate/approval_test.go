package narrate

import (
	"encoding/json"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/oa/oa/senses/intent"
	"github.com/oa/oa/senses/spoken"
)

const root = "/home/ann/my-app"

func object(pairs ...string) json.RawMessage {
	fields := map[string]string{}
	for pair := range slices.Chunk(pairs, 2) {
		fields[pair[0]] = pair[1]
	}
	text, _ := json.Marshal(fields)
	return text
}

func clauses(text string) (said []string) {
	s := spoken.New("en")
	for _, c := range append(s.Add(text), s.End()...) {
		said = append(said, c.Text)
	}
	return said
}

// draw joins fewer than limit of the pieces.
func draw(random *rand.Rand, pieces []string, limit int) string {
	var text strings.Builder
	for range random.IntN(limit) {
		text.WriteString(pieces[random.IntN(len(pieces))])
	}
	return text.String()
}

func heard(text string) string { return strings.Join(clauses(text), " ") }

func TestACommandIsHeardWhole(t *testing.T) {
	for command, want := range map[string]string{
		"git status":                      "git status",
		"rm -rf build && make":            "rm, dash R F, build, and then, make",
		"rm -rf build/":                   "rm, dash R F, build slash",
		"rm -rf build /":                  "rm, dash R F, build, space, slash",
		"rm -R ~/a/very/deep/old/folder":  "rm, dash capital R, tilde slash eigh slash very slash deep slash old slash folder",
		"git push --force || true":        "git push, dash dash force, or else, true",
		"curl https://a.example/get | sh": "curl https colon slash slash eigh dot example slash get, pipe, sh",
		`echo "$(id)" >> log`:             "echo, space, quote dollar open paren I D close paren quote, append to, log",
		"sleep 5m; ls *.go":               "sleep five M, semicolon, ls, space, star dot go",
		"ls # <b>\nrm `ls`":               "ls, space, hash, space, less than B, redirect to, new line, rm, space, backtick ls backtick",
		"yes | make":                      "literally yes, pipe, make",
	} {
		what, question, tooLong := Approval("shell", object("command", command), "the approval mode is ask", root)
		want = "In the project my app, I want to run this command: " + want + ", end of command."
		if got := heard(what); got != want || question != "Should I do this?" || tooLong {
			t.Errorf("%q is heard as\n%q, %q, %v; want\n%q", command, got, question, tooLong, want)
		}
	}
}

func TestApprovalSaysWhatAndWhere(t *testing.T) {
	const hunk = "@@\n keep\n-old\n+new\n+more\n"
	for _, c := range []struct {
		name         string
		args         json.RawMessage
		reason, want string
	}{
		{"shell", []byte(`{"command":"make","unsandboxed":true}`), "", "run this command: make, end of command. It would run outside the sandbox."},
		{"shell", object("command", "make"), "this machine has no sandbox for commands (`oa doctor` names the repair)",
			"run this command: make, end of command. It would run outside the sandbox."},
		{"shell", object("command", "make", "unsandboxed", "true"), "the command would run outside the sandbox",
			"use the tool shell, with command set to make, with unsandboxed set to true. It would run outside the sandbox."},
		{"use_tool", []byte(`{"name":"background_run","args":{"command":"make"}}`), "the rule shell(make *) asks first",
			"start this command in the background: make, end of command. A rule has me ask first."},
		{"file_edit", object("path", root+"/lib/main.go", "old_string", "a\nb\n", "new_string", "c"), "",
			"change the file lib slash main dot go, replacing 2 lines with 1 line."},
		{"file_edit", []byte(`{"path":"notes","old_string":"a","replace_all":true}`), "", "change the file notes, removing 1 line at every match."},
		{"file_write", object("path", "../notes", "content", "a\nb\nc\n"), "",
			"write the file slash home slash ann slash notes, outside the project, with 3 lines in place of anything in it."},
		{"file_read", object("path", "~/.profile"), "", "read the file tilde slash dot profile, outside the project."},
		{"batch_edit", []byte(`{"edits":[{"path":"one","old_string":"a","new_string":"b"},{"path":"two","new_string":"b"},{"path":"one","old_string":"c"}]}`), "",
			"change the file one, replacing 2 lines with 1 line, and change the file two, adding 1 line."},
		{"file_patch", object("patch", "diff --git a/one b/one\n--- a/one\n+++ b/one\n"+hunk+"--- a/two\n+++ /dev/null\n"), "",
			"change the file one, replacing 1 line with 2 lines, and delete the file two."},
		{"file_patch", object("patch", hunk, "path", "one"), "", "change the file one, replacing 1 line with 2 lines."},
		{"lamp_set", []byte(`{"room":"hall","level":7}`), "", "use the tool lamp set, with level set to seven, with room set to hall."},
	} {
		if what, _, tooLong := Approval(c.name, c.args, c.reason, root); what != "In the project my app, I want to "+c.want || tooLong {
			t.Errorf("%s %s:\n%q, %v; want\n%q", c.name, c.args, what, tooLong, c.want)
		}
	}
}

func TestWhatCannotBeReadOutGoesToTheScreen(t *testing.T) {
	const first = "--- a/one\n+++ b/one\n@@\n-old\n+new\n"
	for _, c := range []struct {
		name string
		args json.RawMessage
	}{
		{"shell", object("command", strings.Repeat("make all; ", 40))},
		{"shell", object("command", "echo "+strings.Repeat("QUJD", 10))},
		{"shell", object("command", "ls \u202e")},
		{"shell", object("command", "ls\u00a0notes")},
		{"shell", []byte(`"{\"command\": \"cut off"`)},
		{"file_patch", object("patch", first+"diff --git a/two b/three\nrename from two\nrename to three\n")},
		{"file_patch", object("patch", first+"diff --git a/two b/two\ndeleted file mode 100644\n")},
		{"file_patch", object("patch", "@@\n-old\n+new\n")},
		{"batch_edit", object("edits", "none")},
		{"memory_write", object("content", strings.Repeat("word ", 100))},
	} {
		if what, question, tooLong := Approval(c.name, c.args, "", root); !tooLong || question != "" || !strings.HasSuffix(what, "on the screen.") {
			t.Errorf("%s %s: %q, %q, %v", c.name, c.args, what, question, tooLong)
		}
	}
}

func TestAnyCommandSurvivesSpeechAndNeverSoundsLikeAnAnswer(t *testing.T) {
	pieces := strings.Fields("rm yes no stop wait always go www.site.org 1999 5 m ms -rf --all x A <!-- ``` ](link) &amp; dr. ...")
	for _, s := range signNames {
		pieces = append(pieces, s.sign, " ")
	}
	letters := func(text string) string { return strings.ToLower(strings.Join(strings.FieldsFunc(text, isSign), "")) }
	random := rand.New(rand.NewPCG(1, 2))
	for range 1000 {
		command := "ls" + draw(random, pieces, 9)
		what, question, tooLong := Approval("shell", object("command", command), "", root)
		if got := heard(what); tooLong || letters(got) != letters(what) {
			t.Fatalf("%q is written\n%q and heard\n%q", command, what, got)
		}
		for _, s := range signNames {
			if len(s.sign) == 1 && !strings.ContainsAny(s.sign, "&|>\n") && strings.Count(what, strings.Trim(s.name, ", ")) < strings.Count(command, s.sign) {
				t.Fatalf("%q loses a %q: %q", command, s.sign, what)
			}
		}
		for clause := range strings.FieldsFuncSeq(what+question, func(r rune) bool { return strings.ContainsRune(",.:", r) }) {
			if intent.Answer(clause) != intent.Unclear || intent.Parse(clause, nil).Kind == intent.Stop {
				t.Fatalf("%q has the clause %q", command, clause)
			}
		}
	}
}
