package walk

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func write(t testing.TB, root string, files map[string]string) {
	t.Helper()
	for name, text := range files {
		path := filepath.Join(root, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o644)); err != nil {
			t.Fatal(err)
		}
	}
}

func list(t *testing.T, root, home string, opts Options) []string {
	t.Helper()
	opts.Getenv = func(name string) string { return map[string]string{"HOME": home}[name] }
	entries, err := Files(t.Context(), root, opts)
	if err != nil {
		t.Fatal(err)
	}
	var paths []string
	for _, entry := range entries {
		paths = append(paths, entry.Path)
	}
	return paths
}

func git(t *testing.T, dir, home string, args ...string) string {
	t.Helper()
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is not installed")
	}
	cmd := exec.Command("git", args...)
	cmd.Dir, cmd.Env = dir, []string{"HOME=" + home, "GIT_CONFIG_NOSYSTEM=1", "PATH=" + os.Getenv("PATH")}
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("git %v: %v", args, err)
	}
	return string(out)
}

func gitList(t *testing.T, dir, home string) []string {
	t.Helper()
	out := git(t, dir, home, "-c", "core.ignoreCase=false", "ls-files", "-coz", "--exclude-standard")
	return strings.FieldsFunc(out, func(r rune) bool { return r == 0 })
}

func TestAgreesWithGitOnRandomRules(t *testing.T) {
	root, home := t.TempDir(), t.TempDir()
	git(t, root, home, "init", "-q")
	for _, dir := range []string{"", "a/", "a/b/", "a/b/a/", "a.b/", "build/", "doc/build/"} {
		for _, name := range []string{"x.log", "y.go", "x1", "#n", "!n", "s p", "t ", "{x,y}", "[z]", "b.c", "é.go"} {
			write(t, root, map[string]string{dir + name: ""})
		}
	}
	write(t, home, map[string]string{".gitconfig": "[user]\nname = n\n[Core]\n\texcludesFile = \"~/my ignore\" # mine\n"})
	patterns := []string{"*.log", "*", "*/", "/*", "a", "a/", "/a", "a/b", "a/*", "a/**", "a/**/", "**/a", "a/**/x1", "**/b/**", "**",
		"build/", "/build", "b*", "x?", "x[0-9]", "x[[:digit:]]", "[!x]*", `\#n`, "#n", `\!n`, "s p  ", `t\ `, "t ", "{x,y}", "{x,y}*",
		`\[z]`, "*[]]", "[", "*.go", "*/*.go", "x**g", "b/", "/y.go", "**/*.c", "/", "", `x1\`, "*/b/", "x1/", "é*"}
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	for range 150 {
		rules := map[string]string{}
		for _, file := range []string{".gitignore", "a/.gitignore", "a/b/.gitignore", ".git/info/exclude", "global"} {
			text := []string{pick("", "\ufeff")}
			for range random.IntN(4) {
				text = append(text, pick("", "", "!"), pick(patterns...), pick("\n", "\r\n"))
			}
			rules[file] = strings.Join(text, "")
		}
		write(t, root, rules)
		write(t, home, map[string]string{"my ignore": rules["global"]})
		for _, dir := range []string{root, filepath.Join(root, "a", "b")} {
			want := gitList(t, dir, home)
			if len(want) == 0 && dir != root {
				continue // An ignored root is listed here, and not by git.
			}
			if got := list(t, dir, home, Options{}); !slices.Equal(got, want) {
				t.Fatalf("in %s with %q\n got %q\nwant %q", dir, rules, got, want)
			}
		}
	}
}

func TestWorktreeUsesItsRepositorysExcludes(t *testing.T) {
	root, home := t.TempDir(), t.TempDir()
	git(t, root, home, "init", "-q", "main")
	main := filepath.Join(root, "main")
	git(t, main, home, "-c", "user.name=n", "-c", "user.email=n@example.com", "commit", "-q", "--allow-empty", "-m", "m")
	git(t, main, home, "worktree", "add", "-q", "../side")
	write(t, root, map[string]string{"main/.git/info/exclude": "*.tmp", "side/a.tmp": "", "side/a.bak": "", "side/a": ""})
	write(t, home, map[string]string{".config/git/ignore": "*.bak"})
	if got := list(t, filepath.Join(root, "side"), home, Options{}); !slices.Equal(got, []string{"a"}) {
		t.Errorf("got %q", got)
	}
}

func TestOptionsWithNoRepository(t *testing.T) {
	root, outside := t.TempDir(), t.TempDir()
	write(t, outside, map[string]string{"secret": ""})
	write(t, root, map[string]string{".gitignore": "*.o\nout/", "src/a.c": "", "src/a.o": "", "out/b.o": "", "in/.git/HEAD": "", "in/c.o": ""})
	if err := os.Symlink(outside, filepath.Join(root, "link")); err != nil {
		t.Skip(err)
	}
	for _, c := range []struct {
		name, dir string
		opts      Options
		want      string
	}{
		{"plain", "", Options{}, ".gitignore in/c.o link src/a.c"},
		{"skip", "", Options{Skip: []string{filepath.Join(root, "in"), root, filepath.Dir(root)}}, ".gitignore link src/a.c"},
		{"folders", "", Options{Dirs: true, Stat: true}, ".gitignore in in/c.o link src src/a.c"},
		{"ignored too", "", Options{NoIgnore: true}, ".gitignore in/c.o link out/b.o src/a.c src/a.o"},
		{"subfolder", "src", Options{Top: root}, "a.c"},
		{"ignored root", "out", Options{Top: root}, "b.o"},
	} {
		if got := strings.Join(list(t, filepath.Join(root, c.dir), "", c.opts), " "); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestFailures(t *testing.T) {
	if _, err := Files(t.Context(), filepath.Join(t.TempDir(), "none"), Options{}); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("missing root: %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Files(ctx, t.TempDir(), Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelled walk: %v", err)
	}
}

func BenchmarkTenThousandFiles(b *testing.B) {
	root := b.TempDir()
	files := map[string]string{}
	for i := range 10_000 {
		files[fmt.Sprintf("pkg%d/sub%d/file%d.go", i/500, i/20, i)] = ""
	}
	for i := range 20 {
		files[".gitignore"] += fmt.Sprintf("*.x%d\nname%[1]d/\n/top%[1]d/**\n", i)
	}
	write(b, root, files)
	for _, stat := range []bool{false, true} {
		b.Run(fmt.Sprint("stat=", stat), func(b *testing.B) {
			for b.Loop() {
				if entries, err := Files(b.Context(), root, Options{Stat: stat}); len(entries) != 10_001 {
					b.Fatal(len(entries), err)
				}
			}
		})
	}
}

func TestEnoughLeavesOutFolders(t *testing.T) {
	root := t.TempDir()
	write(t, root, map[string]string{"a": "", "d/b": "", "d/e/c": ""})
	got := list(t, root, t.TempDir(), Options{Enough: func(found int) bool { return found >= 3 }})
	if want := []string{"a", "d/b"}; !slices.Equal(got, want) {
		t.Errorf("listed %v, want %v", got, want)
	}
}
