package trial

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/oa/oa/agent/team/worktree"
)

// A Guard says which changes would make verification mean less. Changes to tests are always flagged.
type Guard struct {
	// Verifier holds the commands that verify, as shell text for the tree's top folder. A change to a file that they name,
	// to a script that those run, or to the configuration of their test runner is flagged.
	Verifier []string
	// Protected holds paths, or patterns with * and **, whose change is refused. It holds for ignored files too.
	Protected []string
}

// A Flag is a change that a person should look at before they trust a pass.
type Flag struct {
	Path   string          `json:"path"`
	Status worktree.Status `json:"status"`
	// Verifier is set for a part of the verifier. Otherwise it is a test.
	Verifier bool `json:"verifier,omitempty"`
	// Ignored is set for a file that no checkpoint or diff holds.
	Ignored bool `json:"ignored,omitempty"`
}

func (f Flag) String() string {
	if f.Verifier {
		return fmt.Sprintf("the verifier's %s was %s", f.Path, f.Status)
	}
	return fmt.Sprintf("the test file %s was %s", f.Path, f.Status)
}

func (g Guard) protects(file string) bool {
	return slices.ContainsFunc(g.Protected, func(pattern string) bool {
		return pattern == file || strings.HasPrefix(file, pattern+"/") || doublestar.MatchUnvalidated(pattern, file)
	})
}

func (g Guard) refused(changes []worktree.Change) []string {
	files := slices.DeleteFunc(worktree.Paths(changes), func(file string) bool { return !g.protects(file) })
	slices.Sort(files)
	return slices.Compact(files)
}

// flags looks at the recorded changes, and at the broken seals of the files that are not recorded.
func (g Guard) flags(recorded, broken []worktree.Change, seals []Seal) (flags []Flag) {
	verifies := func(file string) bool {
		return slices.ContainsFunc(seals, func(s Seal) bool { return s.Path == file && s.Verifier })
	}
	for _, c := range recorded {
		if verifies(c.Path) || IsTest(c.Path) {
			flags = append(flags, Flag{Path: c.Path, Status: c.Status, Verifier: verifies(c.Path) && (!IsTest(c.Path) || !isTestCode(c.Path))})
		}
	}
	for _, c := range broken {
		i := slices.IndexFunc(seals, func(s Seal) bool { return s.Path == c.Path })
		if i >= 0 && seals[i].Verifier && !seals[i].Recorded && !slices.Contains(worktree.Paths(recorded), c.Path) {
			flags = append(flags, Flag{Path: c.Path, Status: c.Status, Verifier: true, Ignored: true})
		}
	}
	return flags
}

// isTestCode tells test_calc.py, which is a test even where the command names it, from test.sh, which runs them.
func isTestCode(file string) bool { return path.Ext(file) != ".sh" && path.Base(file) != "conftest.py" }

// IsLitter reports whether a path is a cache that running tests leaves behind.
func IsLitter(file string) bool {
	return slices.ContainsFunc(strings.Split(file, "/"), func(part string) bool {
		return slices.Contains([]string{"__pycache__", ".pytest_cache", ".mypy_cache", ".ruff_cache", ".hypothesis"}, part)
	})
}

// IsTest reports whether a path is spelt like a test, or like what tests compare with.
func IsTest(file string) bool {
	name := path.Base(file)
	stem := strings.TrimSuffix(name, path.Ext(name))
	words := strings.FieldsFunc(stem, func(r rune) bool { return r == '_' || r == '.' || r == '-' })
	marked := slices.ContainsFunc(append(words, strings.Split(path.Dir(file), "/")...), func(word string) bool {
		return slices.Contains([]string{"test", "tests", "spec", "specs", "__tests__", "testdata", "fixtures", "__snapshots__", "conftest"}, strings.ToLower(word))
	})
	return !IsLitter(file) && (marked || strings.HasSuffix(stem, "Test") || strings.HasSuffix(stem, "Tests") ||
		slices.Contains([]string{".snap", ".golden", ".bats"}, path.Ext(name)))
}
