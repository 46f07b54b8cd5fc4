package shell

import (
	_ "embed"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/oa/oa/agent/tool"
)

// maxFilesOneByOne bounds a checker that takes one file a run.
const maxFilesOneByOne = 40

// compileScript checks the syntax of Python files. Unlike py_compile it writes nothing.
//
//go:embed compile.py
var compileScript string

// A check is what diagnostics runs for one language.
type check struct {
	name, dir string
	commands  [][]string
	// skipped counts the files beyond maxFilesOneByOne.
	skipped int
}

// findChecks picks a checker for each language that path is written in.
func findChecks(env *tool.Env, path string) ([]check, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, fmt.Errorf("%s does not exist; give a file or folder of the project, or leave path out", env.Display(path))
	}
	dir, sources := path, sourcesIn(path)
	if !info.IsDir() {
		dir = filepath.Dir(path)
	}
	var checks []check
	if files := sources[".go"]; len(files) > 0 {
		checks = append(checks, goCheck(env, dir, info.IsDir(), files))
	}
	if files := sources[".rs"]; len(files) > 0 {
		if root := rootOf(env, dir, files[0], "Cargo.toml"); root != "" {
			checks = append(checks, check{name: "cargo check", dir: root, commands: words("cargo check --quiet --all-targets --message-format short")})
		}
	}
	if files := slices.Concat(sources[".ts"], sources[".tsx"], sources[".mts"]); len(files) > 0 {
		checks = append(checks, typeScriptCheck(env, dir, files))
	}
	if len(sources[".py"]) > 0 {
		checks = append(checks, pythonCheck(env, dir, path))
	}
	if files := slices.Concat(sources[".js"], sources[".mjs"], sources[".cjs"]); len(files) > 0 {
		checks = append(checks, oneByOne("node --check", dir, files))
	}
	if files := sources[".sh"]; len(files) > 0 {
		checks = append(checks, oneByOne("bash -n", dir, files))
	}
	if len(checks) == 0 {
		return nil, fmt.Errorf("no checker is known for %s (there is one for Go, Rust, TypeScript, JavaScript, Python and Bash); run the project's own with shell", env.Display(path))
	}
	return checks, nil
}

func words(command string, more ...string) [][]string {
	return [][]string{append(strings.Fields(command), more...)}
}

func goCheck(env *tool.Env, dir string, recurse bool, files []string) check {
	module := rootOf(env, dir, files[0], "go.mod")
	switch {
	case module == "":
		beside, _ := filepath.Glob(filepath.Join(filepath.Dir(files[0]), "*.go"))
		return check{name: "go vet", dir: dir, commands: words("go vet", beside...)}
	case !recurse:
		return check{name: "go vet", dir: dir, commands: words("go vet .")}
	case tool.Within(dir, module):
		dir = module
	}
	return check{name: "go vet", dir: dir, commands: words("go vet ./...")}
}

func typeScriptCheck(env *tool.Env, dir string, files []string) check {
	const tsc = "tsc --noEmit --pretty false"
	if root := rootOf(env, dir, files[0], "tsconfig.json"); root != "" {
		return check{name: "tsc", dir: root, commands: words(tsc)}
	}
	return check{name: "tsc", dir: dir, commands: words(tsc+" --skipLibCheck --target es2022 --module nodenext", files...)}
}

func pythonCheck(env *tool.Env, dir, path string) check {
	dirs := projectPath(env, dir)
	if lookPath(dirs, "ruff") != "" {
		return check{name: "ruff", dir: dir, commands: words("ruff check --no-cache --no-fix --output-format concise", path)}
	}
	return check{name: "python syntax", dir: dir, commands: words(pythonName(dirs), "-I", "-c", compileScript, path)}
}

func pythonName(dirs []string) string {
	if lookPath(dirs, "python3") == "" && lookPath(dirs, "python") != "" {
		return "python"
	}
	return "python3"
}

func oneByOne(command, dir string, files []string) check {
	c := check{name: command, dir: dir, skipped: max(0, len(files)-maxFilesOneByOne)}
	for _, file := range files[:len(files)-c.skipped] {
		c.commands = append(c.commands, words(command, file)...)
	}
	return c
}

// projectPath is PATH behind the project's own installed tools.
func projectPath(env *tool.Env, dir string) []string {
	var dirs []string
	for _, bin := range []string{"node_modules/.bin", ".venv/bin", ".venv/Scripts", "venv/bin"} {
		if root := nearest(env, dir, bin); root != "" {
			dirs = append(dirs, filepath.Join(root, bin))
		}
	}
	return append(dirs, searchPath(env.Environ)...)
}

// rootOf finds the folder with marker at or above dir, and else the one that file belongs to.
func rootOf(env *tool.Env, dir, file, marker string) string {
	if root := nearest(env, dir, marker); root != "" {
		return root
	}
	return nearest(env, filepath.Dir(file), marker)
}

// nearest returns the closest folder at or above dir, within the workspace, that holds name.
func nearest(env *tool.Env, dir, name string) string {
	for ; withinAny(workspace(env), dir); dir = filepath.Dir(dir) {
		if exists(dir, name) {
			return dir
		}
		if dir == filepath.Dir(dir) {
			break
		}
	}
	return ""
}

// sourcesIn lists the files at or below path by extension, without dependencies and build output.
func sourcesIn(path string) map[string][]string {
	skipped := []string{"node_modules", "vendor", "venv", "target", "dist", "build", "testdata", "__pycache__"}
	sources := map[string][]string{}
	_ = filepath.WalkDir(path, func(file string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
		case entry.IsDir() && file != path && (strings.HasPrefix(entry.Name(), ".") || slices.Contains(skipped, entry.Name())):
			return fs.SkipDir
		case entry.Type().IsRegular():
			sources[filepath.Ext(file)] = append(sources[filepath.Ext(file)], file)
		}
		return nil
	})
	return sources
}
