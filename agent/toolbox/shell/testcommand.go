package shell

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/oa/oa/agent/tool"
)

// TestCommand returns the command that most likely runs the project's tests
// from the working folder, or "" if nothing points to one. It runs nothing.
func TestCommand(env *tool.Env) string {
	for dir := env.Dir; tool.Within(env.Project, dir); dir = filepath.Dir(dir) {
		command := testCommandIn(env, dir)
		if command != "" && dir != env.Dir {
			return quoteWords("cd", env.Display(dir)) + " && " + command
		}
		if command != "" || dir == env.Project {
			return command
		}
	}
	return ""
}

func testCommandIn(env *tool.Env, dir string) string {
	switch {
	case exists(dir, "go.mod"):
		return "go test ./..."
	case exists(dir, "Cargo.toml"):
		return "cargo test"
	case hasTestScript(dir):
		return packageManager(dir) + " test"
	}
	if command := pythonTestCommand(env, dir); command != "" {
		return command
	}
	if strings.Contains("\n"+readSmall(dir, "Makefile"), "\ntest:") {
		return "make test"
	}
	if tests := namesIn(dir, "test.js", "test.mjs", "test_*.js", "*.test.js", "*.test.mjs", "*_test.js"); len(tests) == 1 {
		return quoteWords("node", tests[0])
	} else if len(tests) > 1 {
		return quoteWords(append([]string{"node", "--test"}, tests...)...)
	}
	if scripts := namesIn(dir, "test.sh", "run_tests.sh", "test_*.sh"); len(scripts) == 1 {
		return quoteWords("bash", scripts[0])
	}
	return ""
}

func hasTestScript(dir string) bool {
	var manifest struct{ Scripts struct{ Test string } }
	return json.Unmarshal([]byte(readSmall(dir, "package.json")), &manifest) == nil &&
		manifest.Scripts.Test != "" && !strings.Contains(manifest.Scripts.Test, "no test specified")
}

func packageManager(dir string) string {
	switch {
	case exists(dir, "pnpm-lock.yaml"):
		return "pnpm"
	case exists(dir, "yarn.lock"):
		return "yarn"
	}
	return "npm"
}

func pythonTestCommand(env *tool.Env, dir string) string {
	folder, tests := "", []string(nil)
	for _, folder = range []string{".", "tests", "test"} {
		if tests = namesIn(filepath.Join(dir, folder), "test_*.py", "*_test.py", "test.py", "tests.py"); len(tests) > 0 {
			break
		}
	}
	python, dirs := pythonName(searchPath(env.Environ)), searchPath(env.Environ)
	pytest := "pytest -q"
	if exists(dir, ".venv", "bin", "python") {
		python, dirs = ".venv/bin/python", []string{filepath.Join(dir, ".venv", "bin")}
		pytest = python + " -m pytest -q"
	} else if folder != "." {
		// Run this way, the tests can import the modules beside their folder.
		pytest = python + " -m pytest -q"
	}
	if len(tests) == 0 {
		if exists(dir, "pytest.ini") || exists(dir, "conftest.py") || strings.Contains(readSmall(dir, "pyproject.toml"), "[tool.pytest") {
			return pytest
		}
		return ""
	}

	source := "\n" + readSmall(dir, folder, tests[0])
	usesUnittest := strings.Contains(source, "TestCase")
	hasCases := strings.Contains(source, "\ndef test") || strings.Contains(source, "\nclass Test")
	// pytest finds the other two names only when it is given them.
	if tests[0] == "test.py" || tests[0] == "tests.py" {
		pytest += " " + filepath.ToSlash(filepath.Join(folder, tests[0]))
	}
	switch {
	case (usesUnittest || hasCases) && lookPath(dirs, "pytest") != "":
		return pytest
	case usesUnittest:
		return quoteWords(python, "-m", "unittest", "discover", "-s", folder, "-p", "*test*.py")
	case len(tests) == 1 && (!hasCases || strings.Contains(source, "__main__")):
		// Run as a script, a file of bare test functions would pass without running one.
		return quoteWords(python, filepath.ToSlash(filepath.Join(folder, tests[0])))
	}
	return ""
}

// namesIn lists the files of dir that match one of the patterns.
func namesIn(dir string, patterns ...string) []string {
	entries, _ := os.ReadDir(dir)
	var names []string
	for _, entry := range entries {
		if !entry.IsDir() && slices.ContainsFunc(patterns, func(pattern string) bool {
			matched, _ := filepath.Match(pattern, entry.Name())
			return matched
		}) {
			names = append(names, entry.Name())
		}
	}
	return names
}

// readSmall returns a plain file's text, or "" for anything else.
func readSmall(path ...string) string {
	const limit = 1 << 20
	if info, err := os.Stat(filepath.Join(path...)); err != nil || !info.Mode().IsRegular() || info.Size() > limit {
		return ""
	}
	data, _ := os.ReadFile(filepath.Join(path...))
	return string(data)
}
