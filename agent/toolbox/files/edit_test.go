package files

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"pgregory.net/rapid"
)

func TestF06EditKeepsEveryOtherByte(t *testing.T) {
	for _, c := range []struct{ name, before, old, replacement, after string }{
		{"mixed ends", "one\r\ntwo\nload 10%\rload 90%\r\nfour", "two", "2", "one\r\n2\nload 10%\rload 90%\r\nfour"},
		{"CRLF", "a\r\nb\r\nc\r\n", "a\nb", "x\ny\nz", "x\r\ny\r\nz\r\nc\r\n"},
		{"CRLF given", "a\r\nb\r\n", "a\r\nb", "x\r\ny", "x\r\ny\r\n"},
		{"CRLF given to LF", "a\nb\n", "a\r\nb", "x\r\ny", "x\ny\n"},
		{"starts at a line end", "a\r\nb\r\n", "\nb", "\nc\nb", "a\r\nc\r\nb\r\n"},
		{"mixed inside", "a\r\nb\nc\r\nd\n", "a\nb\nc\nd", "1\n2\nc\n4", "1\r\n2\nc\r\n4\n"},
		{"last line", "a\r\nb", "b", "b\nc", "a\r\nb\r\nc"},
		{"CR only", "a\rb\r", "a\nb", "a\nx\nb", "a\rx\rb\r"},
		{"BOM", "\xef\xbb\xbfa\n", "a", "b", "\xef\xbb\xbfb\n"},
		{"UTF-16", "\xff\xfea\x00\r\x00\n\x00", "a\n", "é\nb\n", "\xff\xfe\xe9\x00\r\x00\n\x00b\x00\r\x00\n\x00"},
		{"Latin-1", "caf\xe9 \x81\n", "café", "thé", "th\xe9 \x81\n"},
		{"invalid byte in the span", "é \xff a\n", "é \ufffd a", "é \ufffd b", "é \xff b\n"},
		{"final newline", "a\nb\n", "b\n", "c", "a\nc\n"},
		{"final newline on purpose", "a\nb\n", "b\n", "b", "a\nb"},
		{"no final newline", "a\nb", "b\n", "c\n", "a\nc"},
		{"last line removed", "a\nb", "b\n", "", "a"},
		{"unindented", "def f():\n    if x:\n        y\n", "if x:\n    y", "if x:\n    y\n    if z:\n        w\nv", "def f():\n    if x:\n        y\n        if z:\n            w\n    v\n"},
		{"spaces for tabs", "{\n\tif x {\n\t\ty\n\t}\n}\n", "  if x {\n    y\n  }", "  if x {\n    for {\n      y\n    }\n  }", "{\n\tif x {\n\t\tfor {\n\t\t\ty\n\t\t}\n\t}\n}\n"},
		{"first line unindented", "  a \n  b\n", "a\n  b", "x\n  b\n  c", "  x\n  b\n  c\n"},
		{"flattened", "if a:\n    b\nc\n", "if a:\nb\nc", "if a:\nB\nc", "if a:\n    B\nc\n"},
		{"kept lines stay", "a  =  1 \r\n\r\nb = 2\r\n", "a = 1\nb = 2", "a = 1\nb = 3", "a  =  1 \r\n\r\nb = 3\r\n"},
		{"blank lines round", "a\nb\n", "\n a\n\n", "\n x\n\n", "x\nb\n"},
		{"exact beats loose", "a  b\na b\n", "a b", "c", "a  b\nc\n"},
	} {
		t.Run(c.name, func(t *testing.T) {
			p, _ := newProject(t)
			p.put("f", c.before)
			p.ok("file_edit", replace("f", c.old, c.replacement))
			p.holds("f", c.after)
			p.lists("f")
		})
	}
}

func TestF06DiffIsTheDiffOnDisk(t *testing.T) {
	p, _ := newProject(t)
	p.put("f", "a\r\nb\nc")
	result := p.ok("file_edit", replace("f", "a", "x"))
	if want := "--- a/f\n+++ b/f\n@@ -1,3 +1,3 @@\n-a\r\n+x\r\n b\n c\n\\ No newline at end of file\n"; result.Diff != want {
		t.Errorf("diff = %q", result.Diff)
	}
	if result.Output != "Edited f at line 1 (+1 -1)." || len(result.Changed) != 1 || result.Changed[0] != p.path("f") {
		t.Errorf("result = %+v", result)
	}
	p.put("cr", "a\rb\r")
	if out := p.ok("file_edit", replace("cr", "b", "x")).Output; out != "Edited cr at line 2 (+1 -1)." {
		t.Errorf("output = %q", out)
	}
}

func TestF06EditRefusesToGuess(t *testing.T) {
	p, _ := newProject(t)
	const text = "aaa\nx = 1\r\ny\n\tx = 1\ny\ndef total(items):\n    return sum(items)\n"
	p.put("f", text)
	p.refused("file_edit", replace("f", "x = 1\ny", "z"), "2 places (lines 2, 4)")
	p.refused("file_edit", replace("f", "x  = 1", "z"), "2 places (lines 2, 4)")
	p.refused("file_edit", replace("f", "aa", "z"), "2 places")
	p.refused("file_edit", replace("f", "def total(item):\n  return sum(item)", "z"), "line 6:\ndef total(items):\n    return sum(items)")
	p.refused("file_edit", replace("f", "", "z"), "old_string is empty")
	if result, err := p.call("file_edit", replace("f", "aaa", "aaa")); err != nil || !result.Failed || result.Changed != nil {
		t.Errorf("an edit that changes nothing = %+v, %v", result, err)
	}
	p.holds("f", text)
	p.ok("file_edit", args{"path": "f", "old_string": "x = 1\n", "new_string": "", "replace_all": true})
	p.holds("f", "aaa\ny\n\ty\ndef total(items):\n    return sum(items)\n")

	p.put("latin", "caf\xe9\n")
	p.refused("file_edit", replace("latin", "café", "☕"), "Windows-1252")
	p.holds("latin", "caf\xe9\n")
}

func TestF06LooseEditStaysInItsLines(t *testing.T) {
	p, _ := newProject(t)
	rapid.Check(t, func(t *rapid.T) {
		lines := rapid.StringMatching(`([ \t]{0,2}[ab]{0,2}\r?\n){0,4}`)
		head, tail := lines.Draw(t, "head"), lines.Draw(t, "tail")
		p.put("f", head+rapid.StringMatching(`[ \t]{0,4}x  y ?\r?\n`).Draw(t, "span")+tail)
		p.ok("file_edit", replace("f", "x y", rapid.StringMatching(`( {0,4}[abc]\n){0,3}`).Draw(t, "new")))
		c, err := load(p.env, p.path("f"))
		p.must(err)
		if rest, ok := strings.CutPrefix(string(c.before), head); !ok || !strings.HasSuffix(rest, tail) || strings.Contains(rest, "x") {
			t.Fatalf("the file became %q", c.before)
		}
	})
}

func TestWholeTextCanBeEditedBack(t *testing.T) {
	p, f := newProject(t)
	p.put("f", "\xfe\xff\x00a\x00\r\x00\n\x00b\x00\r\x00\n")
	text, err := f.Text(p.env, "f")
	if err != nil || text != "a\nb\n" {
		t.Fatalf("Text = %q, %v", text, err)
	}
	p.ok("file_edit", replace("f", text, "a\nc\n"))
	p.ok("file_write", args{"path": "f", "content": "d\nc"})
	p.holds("f", "\xfe\xff\x00d\x00\r\x00\n\x00c\x00\r\x00\n")
	p.env.Hidden = []string{p.path("f")}
	if _, err := f.Text(p.env, "f"); err == nil {
		t.Error("Text reads a hidden file")
	}
}

func TestF28NoBlindOverwrite(t *testing.T) {
	p, f := newProject(t)
	write := args{"path": "f", "content": "mine\n"}
	p.put("f", "theirs\n"+strings.Repeat("more\n", 1000))
	p.refused("file_write", write, "It holds:\ntheirs\n")
	p.ok("file_write", write)
	p.ok("file_edit", replace("f", "mine", "ours"))
	p.ok("file_write", write)

	p.put("f", "mine\n  theirs\n")
	p.refused("file_write", write, "changed since you read it")
	p.refused("file_edit", replace("f", "mine\ntheirs", "x"), "changed since you read it")
	if out := p.ok("file_edit", replace("f", "mine", "x")).Output; !strings.Contains(out, "had changed") {
		t.Errorf("output = %q", out)
	}
	p.refused("file_write", write, "changed since you read it")
	p.holds("f", "x\n  theirs\n")
	p.ok("file_read", args{"path": "f"})
	p.ok("file_write", write)

	f.Forget("s")
	p.refused("file_write", args{"path": "f", "content": "other"}, "exists")
	p.env.Session = "tool:project"
	p.ok("file_write", args{"path": "f", "content": "other"})
	p.holds("f", "other\n")
}

func TestF28ConcurrentEditsAllLand(t *testing.T) {
	p, _ := newProject(t)
	p.put("f", "<0><1><2><3><4><5><6><7>")
	var edits sync.WaitGroup
	for i := range 8 {
		edits.Go(func() {
			if _, err := p.call("file_edit", replace("f", fmt.Sprintf("<%d>", i), fmt.Sprint(i))); err != nil {
				t.Error(err)
			}
		})
	}
	edits.Wait()
	p.holds("f", "01234567")
}

func TestF28LateFailurePutsEarlierFilesBack(t *testing.T) {
	p, _ := newProject(t)
	p.put("a", "a")
	p.put("b", "b")
	var changes []*change
	for _, name := range []string{"a", "new/deep/c", "b"} {
		c, err := load(p.env, p.path(name))
		p.must(err)
		c.after, c.exists = []byte("mine"), true
		changes = append(changes, c)
	}
	p.put("b", "theirs")
	if err := save(p.env, changes); err == nil || !strings.Contains(err.Error(), "another program") {
		t.Errorf("save = %v", err)
	}
	p.holds("a", "a")
	p.holds("b", "theirs")
	p.lists("a", "b")
}

func TestBatchIsAllOrNothing(t *testing.T) {
	p, _ := newProject(t)
	p.put("a", "1\n")
	edits := []args{replace("a", "1", "2"), replace("d/b", "", "new\n"), replace("./a", "2", "3")}
	p.refused("batch_edit", args{"edits": append(edits, replace("a", "9", "0"))}, "edit 4 of 4")
	p.lists("a")
	p.holds("a", "1\n")
	if call, err := p.prepare("batch_edit", args{"edits": edits}); err != nil || len(call.Access.Writes) != 2 {
		t.Fatalf("call = %+v, %v", call, err)
	}
	p.ok("batch_edit", args{"edits": edits})
	p.holds("a", "3\n")
	p.holds("d/b", "new\n")
}
