package files

import (
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestPatchAsModelsWriteIt(t *testing.T) {
	const header = "--- a/f\n+++ b/f\n"
	for _, c := range []struct{ name, before, patch, after string }{
		{"wrong numbers", "a\r\nb\r\nc\r\n", header + "@@ -40,9 +7,1 @@\n a\n-b\n+x\n+y\n", "a\r\nx\r\ny\r\nc\r\n"},
		{"fenced, no numbers", "a\n\nb\n", "Here:\n```diff\n--- f\n+++ f\n@@ ... @@\n a\n\n-b\n+c\n\n```\nDone.", "a\n\nc\n"},
		{"no header", "a\n", "@@\n-a\n+b", "b\n"},
		{"backup and dates", "a\n", "--- f.orig\t2020-01-01\n+++ f\t2020-01-02\n@@ -1 +1 @@\n-a\n+b\n", "b\n"},
		{"out of order", "a\nb\nc\n", header + "@@\n-c\n+3\n@@\n-a\n+1\n", "1\nb\n3\n"},
		{"number chooses", "a\na\na\n", header + "@@ -2 +2 @@\n-a\n+b\n", "a\nb\na\n"},
		{"no context", "a\nb\n", header + "@@ -1,0 +2 @@\n+x\n", "a\nx\nb\n"},
		{"unmarked context", "if a:\n    b\n", header + "@@\n    b\n+    c\n", "if a:\n    b\n    c\n"},
		{"space after marks", "if a:\n    b\n", header + "@@\n if a:\n-     b\n+     c\n", "if a:\n    c\n"},
		{"SQL comment", "-- x\nb\n", header + "@@\n--- x\n+++ y\n b\n", "++ y\nb\n"},
		{"unended", "a", header + "@@\n a\n+b\n", "a\nb"},
		{"ends the line", "a", header + "@@\n-a\n\\ No newline at end of file\n+a\n", "a\n"},
	} {
		t.Run(c.name, func(t *testing.T) {
			p, _ := newProject(t)
			p.put("f", c.before)
			p.ok("file_patch", args{"patch": c.patch, "path": "f"})
			p.holds("f", c.after)
		})
	}
}

func TestPatchOverSeveralFiles(t *testing.T) {
	p, _ := newProject(t)
	p.put("gone", "x\n")
	p.put("old name", "a\na\n")
	const patch = "--- /dev/null\n+++ b/d/new\n@@ -0,0 +1,9 @@\n+1\n\n+2\n" +
		"diff --git a/gone b/gone\ndeleted file mode 100644\n--- a/gone\n+++ /dev/null\n@@ -1 +0,0 @@\n-x\n" +
		"diff --git a/old name b/new name\nrename from old name\nrename to new name\n--- a/old name\t\n+++ b/new name\t\n"
	p.refused("file_patch", args{"patch": patch + "@@ -9 +9 @@\n-a\n+b\n"}, "2 places")
	p.refused("file_patch", args{"patch": patch + "@@\n-zzz\n+b\n"}, "hunk 1 in old name was not found")
	p.refused("file_patch", args{"patch": patch + "@@\n a\nbare\n+b\n"}, "outside a hunk")
	p.refused("file_patch", args{"patch": patch + "@@\n-a\n a\n@@\n-a\n-a\n"}, "overlap")
	p.refused("file_patch", args{"patch": "--- /dev/null\n+++ b/gone\n@@\n+y\n"}, "exists")
	p.refused("file_patch", args{"patch": "--- a/old name\n+++ /dev/null\n@@ -1 +0,0 @@\n-a\n"}, "holds more")
	p.refused("file_patch", args{"patch": "please fix it"}, "not a unified diff")
	p.lists("gone", "old name")

	good := args{"patch": patch + "@@\n a\n-a\n+b\n"}
	if call, err := p.prepare("file_patch", good); err != nil || len(call.Access.Writes) != 4 {
		t.Fatalf("call = %+v, %v", call, err)
	}
	p.ok("file_patch", good)
	p.lists("d", "new name")
	p.holds("d/new", "1\n\n2\n")
	p.holds("new name", "a\nb\n")
}

func TestReportedDiffApplies(t *testing.T) {
	p, _ := newProject(t)
	texts := rapid.StringMatching(`((a|b| a|-- c|\+\+ c|)\n){0,20}b?`)
	rapid.Check(t, func(t *rapid.T) {
		before, after := texts.Draw(t, "before"), texts.Draw(t, "after")
		p.put("f", before)
		c, err := load(p.env, p.path("f"))
		p.must(err)
		c.after = []byte(after)
		_, diff := c.describe()
		if diff == "" || strings.Contains(diff, "--- c\n+++ c\n@@") {
			return
		}
		p.env.Session = before
		if _, err := p.call("file_patch", args{"patch": diff}); err != nil {
			t.Fatalf("%v\n%s", err, diff)
		}
		if c, _ = load(p.env, p.path("f")); string(c.before) != after {
			t.Fatalf("got %q from\n%s", c.before, diff)
		}
	})
}
