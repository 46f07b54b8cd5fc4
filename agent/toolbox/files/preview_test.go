package files

import (
	"encoding/json"
	"strings"
	"testing"
)

func TestPreviewSaysAllAndChangesNothing(t *testing.T) {
	for _, c := range []struct {
		tool       string
		args       args
		says, diff string
	}{
		{"file_write", args{"path": "dir/new", "content": "x\n"}, "Creates dir/new (+1 -0).", "+x\n"},
		{"file_write", args{"path": "new", "content": "x\x00\x00\x01y"}, "Creates new.", ""},
		{"batch_edit", args{"edits": []args{replace("f", "a", "b"), replace("f", "b", "c")}}, "Changes the existing f (+1 -1).", "-a\n+c\n"},
		{"file_patch", args{"patch": "--- a/f\n+++ /dev/null\n@@ -1 +0,0 @@\n-a\n"}, "Deletes f.", "-a\n"},
		{"file_patch", args{"patch": "diff --git a/f b/f\nold mode 100644\nnew mode 100755\n"}, "Changes the existing f, and makes it executable.", ""},
	} {
		p, f := newProject(t)
		p.put("f", "a\n")
		raw, err := json.Marshal(c.args)
		p.must(err)
		for _, tool := range f.Tools() {
			if tool.Name != c.tool {
				continue
			}
			call, err := tool.Prepare(p.env, string(raw))
			p.must(err)
			got, err := call.Preview(t.Context())
			if err != nil || got.Output != c.says || !strings.HasSuffix(got.Diff, c.diff) || c.diff == "" && got.Diff != "" {
				t.Errorf("%s: %+v, %v", raw, got, err)
			}
		}
		p.holds("f", "a\n")
		if p.lists("f"); len(f.seen) > 0 {
			t.Errorf("%s made a file count as read", raw)
		}
	}
}
