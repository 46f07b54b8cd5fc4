package files

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/oa/oa/agent/toolbox/textfile"
)

func TestF19EveryPartOfAFileIsInReach(t *testing.T) {
	p, _ := newProject(t)
	text := strings.Repeat("a line\n", 400) + strings.Repeat("é😀x", 900) + "\n\nlast"
	p.put("f", text)
	var got strings.Builder
	for next := (args{"path": "f"}); ; {
		result := p.ok("file_read", next)
		data := result.Data.(ReadData)
		if got.WriteString(data.Content); data.NextOffset == 0 {
			break
		}
		if !strings.Contains(result.Output, fmt.Sprint("offset=", data.NextOffset)) {
			t.Fatalf("the cut is not told: %q", result.Output)
		}
		next = args{"path": "f", "offset": data.NextOffset, "column": data.NextColumn}
	}
	if got.String() != text {
		t.Errorf("the pages join to %q", got.String())
	}
}

func TestF19HugeFileIsStreamed(t *testing.T) {
	p, _ := newProject(t)
	line := strings.Repeat("x", 1<<14) + "\r\n"
	count := textfile.MaxSize / len(line) * 11 / 10
	p.put("f", strings.Repeat(line, count)+"end\r\n")
	if out := p.ok("file_read", args{"path": "f", "offset": count + 1}).Output; !strings.HasPrefix(out, "end\n[Lines") {
		t.Errorf("output = %q", out)
	}
	p.refused("file_write", args{"path": "f", "content": "x"}, "too large")
}

func TestRead(t *testing.T) {
	p, _ := newProject(t)
	p.put("d/f", "\xef\xbb\xbfa\r\nb\r\nc")
	p.put("d/empty", "")
	p.put("image", "\x89PNG\x00\x00\x01")
	for want, a := range map[string]args{
		"a\nb\nc": {"path": "d/f"},
		"b\n[Lines 2-2 of 3. For more, call file_read with offset=3]": {"path": "d/f", "offset": 2, "limit": 1},
		"[The file is empty]": {"path": "d/empty"},
	} {
		if got := p.ok("file_read", a).Output; got != want {
			t.Errorf("file_read(%v) = %q, want %q", a, got, want)
		}
	}
	p.refused("file_read", args{"path": "d/f", "offset": 4}, "has 3 lines")
	p.refused("file_read", args{"path": "d"}, "holds:\nempty\nf")
	p.refused("file_read", args{"path": "."}, "holds:\nd/\nimage")
	p.refused("file_read", args{"path": "image"}, "binary")
	p.refused("file_write", args{"path": "d", "content": "x"}, "folder")
	p.refused("file_write", args{"path": "image/x", "content": "x"}, "image")
}

func TestWrongPathIsAnsweredWithTheRealOne(t *testing.T) {
	p, _ := newProject(t)
	for _, name := range []string{"conf/config.ini", "src/a.py", "test/a.py", "secret/key.pem"} {
		p.put(name, "x")
	}
	p.env.Hidden = []string{p.path("secret")}
	outside := tempDir(t)
	invented := func(path string) string { return filepath.Join(outside, "none", path) }
	p.refused("file_read", args{"path": "config.ini"}, `did you mean "conf/config.ini"?`)
	p.refused("file_edit", replace("confg.ini", "x", "y"), `did you mean "conf/config.ini"?`)
	p.refused("file_read", args{"path": "key.pem"}, `the project has "conf", "src", "test"`)
	for path, want := range map[string]string{
		"user/config.ini": `"conf/config.ini"`, "to/project/src/a.py": `"src/a.py"`, "a.py": `"src/a.py" or "test/a.py"`,
		"user/src/new.py": `"src/new.py"`, "user/new.txt": `"new.txt"`, "workspace/lib/new.py": `"lib/new.py"`,
	} {
		if _, err := p.prepare("file_write", args{"path": invented(path), "content": "x"}); err == nil || !strings.HasSuffix(err.Error(), "path "+want) {
			t.Errorf("%s: %v; want %s", path, err, want)
		}
	}
	genuine := filepath.Join(outside, "config.ini")
	if call, err := p.prepare("file_write", args{"path": genuine, "content": "x"}); err != nil || !slices.Equal(call.Access.Writes, []string{genuine}) {
		t.Errorf("an outside path = %+v, %v", call, err)
	}
	p.ok("file_write", args{"path": genuine, "content": "x"})

	for name, want := range map[string][]string{
		"src/a.py": {p.path("src/a.py")}, "a.py": {p.path("src/a.py"), p.path("test/a.py")}, "/x/test/a.py": {p.path("test/a.py")},
		"Config.ini": {p.path("conf/config.ini")}, "secret/key.pem": nil, "src": nil, "": nil,
	} {
		if got := Locate(t.Context(), p.env, name); !slices.Equal(got, want) {
			t.Errorf("Locate(%q) = %q, want %q", name, got, want)
		}
	}
}

func BenchmarkReadOneKilobyte(b *testing.B) {
	p, _ := newProject(b)
	p.env.Limit = 4000
	p.put("f", strings.Repeat("fifteen letters\n", 64))
	for b.Loop() {
		if _, err := p.call("file_read", args{"path": "f"}); err != nil {
			b.Fatal(err)
		}
	}
}

func TestReadOfACommandsTemporaryFileNamesShell(t *testing.T) {
	p, _ := newProject(t)
	for _, name := range []string{"/tmp/oa-absent-out.txt", "/tmp/oa-absent/out.txt", "$TMPDIR/out.txt"} {
		if _, err := p.prepare("file_read", args{"path": name}); err == nil || !strings.Contains(err.Error(), `shell: cat "`+name) {
			t.Errorf("%s: %v", name, err)
		}
	}
}
