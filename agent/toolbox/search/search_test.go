package search

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestGrep(t *testing.T) {
	p := newProject(t, map[string]string{
		".gitignore": "out/\n", "out/x": "needle", "image": "\x00\x01needle", "secret/key": "needle",
		"a.go": "1\nneedle\r\n3\n4\n5\nf(x) Needle\n", "d/wide.txt": "\xff\xfen\x00e\x00e\x00d\x00l\x00e\x00",
		"long": strings.Repeat("é", 5000) + "pin" + strings.Repeat("y", maxLoaded),
	})
	p.env.Hidden = []string{p.path("secret")}
	outside := newProject(t, map[string]string{"f": "needle"})
	if err := os.Symlink(outside.path("f"), p.path("link")); err != nil {
		t.Log(err)
	}
	const literal = "\n[Searched as plain text, not as a regex]"
	p.says("grep_search", args{"pattern": "^needle$"}, "a.go:2:needle\nd/wide.txt:1:needle")
	p.says("grep_search", args{"pattern": "needle", "path": "out"}, "out/x:1:needle")
	p.says("grep_search", args{"pattern": "needle", "glob": "*.{txt,md}"}, "d/wide.txt:1:needle")
	p.says("grep_search", args{"pattern": "NEEDLE", "path": "a.go", "ignore_case": true, "context": 1},
		"a.go-1-1\na.go:2:needle\na.go-3-3\n--\na.go-5-5\na.go:6:f(x) Needle")
	p.says("grep_search", args{"pattern": "f("}, "a.go:6:f(x) Needle"+literal)
	p.says("grep_search", args{"pattern": "f(x)"}, "a.go:6:f(x) Needle"+literal)
	p.says("grep_search", args{"pattern": "pin"}, "long:1:[column 4961] …"+strings.Repeat("é", 40)+"pin"+strings.Repeat("y", 157)+"…")
	p.refused("grep_search", args{"pattern": "x", "path": "wide.txt"}, `did you mean "d/wide.txt"`)
	p.refused("grep_search", args{"pattern": "x", "path": "image"}, "not a text file")
	p.refused("grep_search", args{"pattern": "x", "glob": "["}, "not a valid glob")
}

func TestQuickTestNeverHidesAMatch(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		p, _ := compile(rapid.StringMatching(`([abAÉ.|*+?()]|\(\?i\)|\{0,2\}){1,8}`).Draw(t, "pattern"), rapid.Bool().Draw(t, "fold"))
		for _, line := range rapid.SliceOfN(rapid.StringMatching(`[abABéÉ]{0,6}`), 20, 20).Draw(t, "lines") {
			if p.MatchString(line) && !p.mayMatch(line) {
				t.Fatalf("%s matches %q, but its needles are %q", p, line, p.needles)
			}
		}
	})
}

func TestF19EveryResultIsInReach(t *testing.T) {
	files := map[string]string{}
	var names []string
	for i := range 150 {
		names = append(names, fmt.Sprintf("file%03d.go", i))
		files[names[i]] = "a\nfunc hit()\nb\nhit\n"
	}
	p := newProject(t, files)
	pages := func(name string, a args, read func(data any) (next int)) {
		for next := -1; next != 0; a["offset"] = next {
			result := p.ok(name, a)
			if next = read(result.Data); next > 0 && !strings.Contains(result.Output, fmt.Sprint("offset=", next)) {
				t.Fatalf("the cut is not told: %q", result.Output)
			}
		}
	}
	var hits []Match
	var found, listed []string
	pages("grep_search", args{"pattern": "hit", "context": 2}, func(data any) int {
		hits = append(hits, data.(GrepData).Matches...)
		return data.(GrepData).NextOffset
	})
	pages("glob_find", args{"pattern": "*.go"}, func(data any) int {
		found = append(found, data.(FindData).Paths...)
		return data.(FindData).NextOffset
	})
	pages("list_directory", args{}, func(data any) int {
		for _, entry := range data.(ListData).Entries {
			listed = append(listed, entry.Name)
		}
		return data.(ListData).NextOffset
	})
	if len(hits) != 300 || !slices.Equal(found, names) || !slices.Equal(listed, names) {
		t.Fatalf("%d hits; found %q; listed %q", len(hits), found, listed)
	}
	for i, hit := range hits {
		if hit.Path != names[i/2] || hit.Line != 2+i%2*2 {
			t.Fatalf("hit %d is %+v", i, hit)
		}
	}
	if out := p.ok("codebase_map", args{}).Output; !strings.Contains(out, "Too large to show in full") {
		t.Errorf("map = %q", out)
	}
}

func TestFindAndList(t *testing.T) {
	p := newProject(t, map[string]string{".gitignore": "out/", "a.py": "abc", "src/b.py": "", "src/deep/Config.py": "", "out/c.py": "", "secret/d.py": ""})
	p.env.Hidden = []string{p.path("secret")}
	for pattern, want := range map[string]string{
		"*.py": "a.py\nsrc/b.py\nsrc/deep/Config.py", "**/*.py": "a.py\nsrc/b.py\nsrc/deep/Config.py",
		"src/*.py": "src/b.py", p.path("src/*.py"): "src/b.py", "out/*": "out/c.py", "deep": "src/deep/", "src/b.py": "src/b.py",
		"config": "No name is exactly that. These contain it:\nsrc/deep/Config.py",
	} {
		p.says("glob_find", args{"pattern": pattern}, want)
	}
	if call, err := p.prepare("glob_find", args{"pattern": "../*"}); err != nil || call.Access.Reads[0] != p.path("..") {
		t.Errorf("the gate would see %+v, %v", call, err)
	}
	p.says("list_directory", args{}, ".gitignore (4 B)\na.py (3 B)\nout/\nsrc/")
	p.refused("list_directory", args{"path": "a.py"}, "file_read")
	p.refused("list_directory", args{"path": "deep"}, `did you mean "src/deep"`)
}

func TestNamesAreFoundAsTheyAreTyped(t *testing.T) {
	const decomposed = "cafe\u0301.txt"
	p := newProject(t, map[string]string{decomposed: "open", "app/[id].tsx": ""})
	p.says("glob_find", args{"pattern": "caf\u00e9*"}, decomposed)
	p.says("glob_find", args{"pattern": "**/[id].tsx"}, "app/[id].tsx")
	p.says("grep_search", args{"pattern": "open", "path": "caf\u00e9.txt"}, decomposed+":1:open")
}

func TestCodebaseMap(t *testing.T) {
	p := newProject(t, map[string]string{
		"go.mod": "", "notes.txt": "",
		"cmd/x/main.go": "package main\ntype T struct{}\nfunc (t T) Run() {}\nfunc main() {}\n",
		"lib/a.py":      "class A:\n    def inner(self): pass\nasync def b(): pass\n",
		"lib/b.ts":      "export default class B {}\nconst f = async () => 1\nconst n = 1\n",
		"lib/c.rs":      "pub(crate) async fn c() {}\nstruct S;\n",
		"lib/d.c":       "static char *d(int n) {\n  return e(n);\n}\nstruct p {\n",
		"lib/E.java":    "public final class E {\n",
	})
	p.says("codebase_map", args{}, `./ has 8 files
Languages: C 1, Go 1, Java 1, Python 1, Rust 1, TypeScript 1
Build: go.mod
Entry points: cmd/x/main.go
go.mod, notes.txt
cmd/x/
  main.go: T, Run, main
lib/
  E.java: E
  a.py: A, b
  b.ts: B, f
  c.rs: c, S
  d.c: d, p`)
}

func BenchmarkGrepTenThousandFiles(b *testing.B) {
	files := map[string]string{}
	for i := range 10_000 {
		files[fmt.Sprintf("pkg%d/sub%d/file%d.go", i/500, i/20, i)] = strings.Repeat("\tvalue := compute(input)\n", 160) + fmt.Sprintf("func Name%d()\n", i)
	}
	p := newProject(b, files)
	for b.Loop() {
		p.ok("grep_search", args{"pattern": `func \w+9999`})
	}
}
