package task

import (
	"slices"
	"strings"
	"testing"
)

func (t Task) cues() string {
	var set []string
	for _, cue := range []struct {
		name string
		on   bool
	}{{"changes", t.Changes}, {"creates", t.Creates}, {"asks", t.Asks}, {"runs", t.Runs}, {"tests", t.Tests}} {
		if cue.on {
			set = append(set, cue.name)
		}
	}
	return strings.Join(set, " ")
}

func TestReadTellsOrdersFromQuestions(t *testing.T) {
	for text, want := range map[string]string{
		"In config.ini change the port to 9090":             "changes",
		"In config.ini, set the port to 9090":               "changes",
		"calc.py has a bug. Fix it.":                        "changes",
		"Could you add a docstring to util.py?":             "changes",
		"Remove the debug print from app.js":                "changes",
		"Delete the line about bananas from shop.md":        "changes",
		"Rename x to count in loop.py":                      "changes",
		"Create notes.txt containing 'run the tests'":       "changes creates",
		"I need a file called greet.js":                     "changes creates",
		"Fix util.py and commit":                            "changes runs",
		"The tests fail. Fix the code.":                     "changes tests",
		"Delete old.txt":                                    "runs",
		"Rename a.txt to b.txt":                             "runs",
		"Run a.py and tell me what it prints":               "asks runs",
		"What does fix.py do?":                              "asks",
		"How do I get it to add a flag in main.go?":         "asks",
		"Explain how to change the port in config.ini":      "asks",
		"Don't change anything, and show me main.go":        "asks",
		"Fix add in calc.py without changing the tests":     "changes",
		"Explain how to create main.py. Keep it short.":     "asks",
		"Review main.go and fix what is wrong":              "changes asks",
		"Edit a.py to add a flag":                           "changes",
		"In test_login.py change the password":              "changes",
		"test_a.py fails":                                   "tests",
		WithInput("sum this up", "+ fix a.py\nthen run it"): "",
		"Write a haiku about rain":                          "",
		"Ändere in config.ini den Port":                     "",
	} {
		if got := Read(text).cues(); got != want {
			t.Errorf("%q reads as %q, want %q", text, got, want)
		}
	}
}

func TestNames(t *testing.T) {
	for text, want := range map[string][]string{
		"Fix src/app.ts, then README.md.":                    {"src/app.ts", "README.md"},
		"see `main.go:12` and (util.py)":                     {"main.go", "util.py"},
		`Create "my notes.txt" now`:                          {"my notes.txt"},
		"Add dist to .gitignore and a target to Makefile":    {".gitignore", "Makefile"},
		"Make .alert red":                                    nil,
		"Make a file called TODO":                            {"TODO"},
		"Use console.log, os.path, v1.2.3 and example.com":   nil,
		"Fetch https://example.com/a.json for all .py files": nil,
	} {
		if got := Names(text); !slices.Equal(got, want) {
			t.Errorf("Names(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestTargetsLeaveOutFilesThatAreOnlyMentioned(t *testing.T) {
	for text, want := range map[string]string{
		"Add build.log to .gitignore":                       ".gitignore",
		"Update README.md to mention main.py":               "README.md",
		"Create .gitignore ignoring a.log and b.log":        ".gitignore",
		"Create a.txt containing 1 and b.txt containing 2":  "a.txt b.txt",
		"Bump the version in setup.py and package.json":     "setup.py package.json",
		"Write a script that reads data.csv, called sum.py": "sum.py",
	} {
		order := Read(text)
		if got := strings.Join(order.Targets(order.Names), " "); got != want {
			t.Errorf("targets of %q = %q, want %q", text, got, want)
		}
	}
}

func TestOrders(t *testing.T) {
	for text, want := range map[string]string{
		"Create hello.py and update README.md":                   "Create hello.py|update README.md",
		"Write a helper in utils.py, and fix the bug in main.py": "Write a helper in utils.py|fix the bug in main.py",
		"In a.py change x and add y. Then in b.py remove z":      "In a.py change x and add y|in b.py remove z",
		"Fix a.py and add a comment to a.py":                     "Fix a.py and add a comment to a.py",
		"Create n.txt containing 'stop and fix it in b.py now'":  "Create n.txt containing 'stop and fix it in b.py now'",
	} {
		var orders []string
		for _, order := range Read(text).Orders() {
			orders = append(orders, order.Text)
		}
		if got := strings.Join(orders, "|"); got != want {
			t.Errorf("%q splits into %q", text, got)
		}
	}
}

func TestPlace(t *testing.T) {
	for text, want := range map[string]string{
		"Create a.txt in the docs folder":             "docs/a.txt",
		"Create a.txt inside a new folder called out": "out/a.txt",
		"Create a.txt in src/lib/":                    "src/lib/a.txt",
		"Create a.txt in the current directory":       "a.txt",
		"Create a.txt in this folder":                 "a.txt",
	} {
		if got := Read(text).Place("a.txt"); got != want {
			t.Errorf("%q puts it at %q, want %q", text, got, want)
		}
	}
}

func TestClaims(t *testing.T) {
	for reply, want := range map[string]bool{
		"I've updated config.ini.":                   true,
		"Done. Fixed it so that it does not crash.":  true,
		"The file has been created successfully!":    true,
		"out/summary.md is ready.":                   true,
		"The bug is gone.":                           true,
		"a.py returns 2 now.":                        true,
		"I could not update config.ini.":             false,
		"Nothing was changed.":                       false,
		"I changed nothing.":                         false,
		"If a.txt is updated, the cache is dropped.": false,
		"It prints:\n```\nI created a.txt\n```":      false,
		"The answer is 4.":                           false,
	} {
		if got := len(Claims(reply)) > 0; got != want {
			t.Errorf("%q claims a change: %v, want %v", reply, got, want)
		}
	}
}
