package intent

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestSwap(t *testing.T) {
	for _, c := range []struct{ line, old, with, want, found string }{
		{"The cat saw a Cat.", "cat", "dog", "The cat saw a dog.", "Cat"},
		{"Call getUser now", "get user", "load", "Call load now", "getUser"},
		{"Call get user now", "get_user", "load", "Call load now", "get user"},
		{"Open main.go, then test", "main dot go", "app.go", "Open app.go, then test", "main.go"},
		{"Read .env first", "env", ".envrc", "Read .envrc first", "env"},
		{"Use 2 tabs", "two", "four", "Use four tabs", "2"},
		{"Run cube control apply", "cube controls", "kubectl", "Run kubectl apply", "cube control"},
		{"The parser and the parsers", "parser", "lexer", "The lexer and the parsers", "parser"},
		{"See \uFFFC the über file", "Über", "top", "See \uFFFC the top file", "über"},
		{"Concatenate them", "cat", "dog", "", ""},
		{"The car", "cat", "dog", "", ""},
		{"Fix the text", "the tabs", "spaces", "", ""},
		{"get \uFFFC user", "get user", "load", "", ""},
		{"The cat", "...", "dog", "", ""},
	} {
		got, found, ok := Swap(c.line, c.old, c.with)
		if ok != (c.want != "") || found != c.found || ok && got != c.want || !ok && got != c.line {
			t.Errorf("%q in %q: %q, %q, %v", c.old, c.line, got, found, ok)
		}
	}
}

func TestSwapChangesOnlyWhatItFound(t *testing.T) {
	pieces := []string{" ", " ", attachment, ".", "get", "User", "user", "é", "İ", "'", "two"}
	random := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		line, old := draw(random, pieces, 12), draw(random, pieces, 3)
		got, found, ok := Swap(line, old, "X")
		if ok && (strings.Replace(got, "X", found, 1) != line || strings.Contains(found, attachment)) || !ok && got != line {
			t.Fatalf("%q in %q: %q, %q", old, line, got, found)
		}
	}
}

func TestProject(t *testing.T) {
	roots := []string{"/src/open-agents", "/src/my-app", "/src/my_app2", "/src/work/api", "/src/home/api", "/src/tabs", "/src/cat", "/"}
	for said, want := range map[string][]int{
		"Open Agents": {0}, "the OpenAgent project": {0}, "open dash agents": {0}, "my app": {1}, "my app two": {2}, "my app too": {2},
		"API": {3, 4}, "A.P.I.": {3, 4}, "work API": {3}, "api in home": {4},
		"tabs instead of spaces": nil, "my app three": nil, "car": nil, "the project": nil, "": nil,
	} {
		var folders []string
		for _, i := range want {
			folders = append(folders, roots[i])
		}
		if got := Project(said, roots); !slices.Equal(got, folders) {
			t.Errorf("%q: %q, want %q", said, got, folders)
		}
	}
}
