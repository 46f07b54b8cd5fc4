package rewrite

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

const calc = "def add(a, b):\n    return a - b\n\n\ndef mul(a, b):\n    return a * b\n"

const totals = "def total(xs):\n    print(xs)\n    return sum(xs)\n\n\ndef report(xs):\n    print(total(xs))\n"

const server = "host = localhost\nport = 8080\nworkers = 4\ndebug = false\n"

// merged applies a block to the best excerpt, by way of the edit that a tool would get.
func merged(t interface{ Fatalf(string, ...any) }, text, task, block string) (string, error) {
	excerpts := Choose(text, NewQuery(task))
	if len(excerpts) == 0 {
		t.Fatalf("no excerpt for %q", task)
	}
	edit, err := excerpts[0].Merge(block)
	if err != nil {
		return "", err
	}
	if n := strings.Count(text, edit.Old); n != 1 {
		t.Fatalf("old text %q occurs %d times", edit.Old, n)
	}
	return strings.Replace(text, edit.Old, edit.New, 1), nil
}

func TestMergeMakesOnlyTheChangeAskedFor(t *testing.T) {
	fixed := strings.Replace(calc, "a - b", "a + b", 1)
	for name, c := range map[string]struct{ text, task, block, want string }{
		"whole file":         {calc, "fix add", fixed, fixed},
		"the function alone": {calc, "fix add", "def add(a, b):\n    return a + b\n", fixed},
		"an elision":         {calc, "fix add", "def add(a, b):\n    return a + b\n\n# ... rest of the file\n", fixed},
		"unasked extras":     {calc, "add subtracts; fix it", fixed + "\n\ndef div(a, b):\n    return a / b\n\nprint(add(1, 2))\n", fixed},
		"another function altered": {
			calc, "add returns the wrong result", strings.Replace(fixed, "def mul(", "def multiply(", 1), fixed,
		},
		"one line alone":   {server, "change the port to 9090", "port = 9090\n", strings.Replace(server, "8080", "9090", 1)},
		"no final newline": {"a = 1\nb = 2", "set b to 3", "a = 1\nb = 3\n", "a = 1\nb = 3"},
		"a dropped comment": {
			"a = 1\n# keep me\nb = 2\n", "set b to 3", "a = 1\nb = 3\n", "a = 1\n# keep me\nb = 3\n",
		},
		"spaces for tabs": {
			"func F() int {\n\tx := 1\n\treturn x\n}\n", "F should return x + 1",
			"func F() int {\n    x := 1\n    return x + 1\n}\n", "func F() int {\n\tx := 1\n\treturn x + 1\n}\n",
		},
		"a removal that goes too far": {server, "remove the workers line", "host = localhost\nport = 8080\n", "host = localhost\nport = 8080\ndebug = false\n"},
		"an addition alone":           {"eggs\nbread\n", "add milk", "milk\n", "eggs\nbread\nmilk\n"},
		"all is no order to spread": {
			"debug = false\nroot = false\n", "change debug from false to true. Leave all other settings alone.",
			"debug = true\nroot = false\n", "debug = true\nroot = false\n",
		},
		"a removal in one function":    {totals, "remove the print call from total", "def total(xs):\n    return sum(xs)\n", strings.Replace(totals, "    print(xs)\n", "", 1)},
		"a label that reads as a verb": {"Open\nDelete\nQuit\n", "change Delete to Trash", "Open\nTrash\nQuit\n", "Open\nTrash\nQuit\n"},
		"a rename in one function": {
			totals, "rename xs in total to items", "def total(items):\n    print(xs)\n    return sum(items)\n",
			strings.Replace(totals, "xs", "items", 3),
		},
		"a one-line file": {"red\n", "change it to blue", "blue\n", "blue\n"},
	} {
		if got, err := merged(t, c.text, c.task, c.block); err != nil || got != c.want {
			t.Errorf("%s: got %q, %v; want %q", name, got, err, c.want)
		}
	}
}

func TestMergeRefusesTextThatDropsUnrelatedLines(t *testing.T) {
	for name, block := range map[string]string{
		"from the middle": "host = localhost\nport = 9090\ndebug = false\n",
		"all of them":     "Sure, I did that.\n",
		"an empty block":  "",
	} {
		if got, err := merged(t, server, "change the port to 9090", block); err == nil || !strings.Contains(err.Error(), "drops lines") {
			t.Errorf("%s: got %q, %v; want a refusal", name, got, err)
		}
	}
}

func TestAnExcuseDeletesNothing(t *testing.T) {
	for _, block := range []string{"I cannot do that\n", ""} {
		if got, err := merged(t, totals, "remove the print call from total", block); err == nil {
			t.Errorf("%q gives %q", block, got)
		}
	}
}

func TestMergeRefusesTextThatChangesNothing(t *testing.T) {
	if _, err := merged(t, calc, "fix add", calc); !errors.Is(err, ErrUnchanged) {
		t.Errorf("got %v, want ErrUnchanged", err)
	}
}

func TestRenameReachesLinesThatTheModelNeverSaw(t *testing.T) {
	text := longModule("") + "\n\nprint(scale_7(1), scale_70)\n"
	got, err := merged(t, text, "Rename scale_7 to septuple", "def septuple(x):\n    return x * 7\n")
	if want := strings.ReplaceAll(text, "scale_7(", "septuple("); err != nil || got != want {
		t.Errorf("got %v and\n%s", err, got)
	}
}

// Whatever lines a model leaves out or repeats, an edit that is accepted keeps every line that the task is not about.
func TestNoUnrelatedLineIsEverLost(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		words := []string{"alpha", "bravo", "charlie", "delta", "echo", "foxtrot", "golf", "hotel"}
		target := rapid.IntRange(0, len(words)-1).Draw(t, "target")
		var text, block strings.Builder
		for i, word := range words {
			fmt.Fprintf(&text, "%s = %d\n", word, i)
			if i == target {
				fmt.Fprintf(&block, "%s = 99\n", word)
			} else {
				block.WriteString(strings.Repeat(fmt.Sprintf("%s = %d\n", word, i), rapid.IntRange(0, 2).Draw(t, word)))
			}
		}
		got, err := merged(t, text.String(), "set "+words[target]+" to 99", block.String())
		if want := strings.Replace(text.String(), fmt.Sprintf("= %d", target), "= 99", 1); err == nil && got != want {
			t.Fatalf("got\n%swant\n%s", got, want)
		}
	})
}

func TestBrokenBlamesOnlyTheEdit(t *testing.T) {
	if Broken("a.json", `{"a":1}`, `{"a":1,}`) == nil || Broken("a.go", "package a\n", "package a\nfunc {") == nil {
		t.Error("a new syntax error passes")
	}
	if err := Broken("a.json", `{"a":1,}`, `{"a":2,}`); err != nil {
		t.Errorf("an old syntax error is blamed on the edit: %v", err)
	}
	for _, c := range []struct {
		name, before, after string
		broken              bool
	}{
		{"a.yml", "", "Here is the file.\n", true},
		{"a.yaml", "port: 1\n", "I changed the port.\n", true},
		{"a.yaml", "port: 1\n", "- 2\n", false},
		{"a.yaml", "# Ports\nport: 1\n", "# Ports\n", false},
		{"a.yaml", "one\n", "two\n", false},
		{"a.TSV", "", "a\tb\n1,2\n", true},
		{"a.tsv", "", "a\tb\n5\" nail\t1,2\n", false},
	} {
		if err := Broken(c.name, c.before, c.after); (err != nil) != c.broken {
			t.Errorf("%+v: %v", c, err)
		}
	}
}

func TestBlocks(t *testing.T) {
	for reply, want := range map[string]string{
		"Here:\n```python\nx = 1\n```\nDone.":          "x = 1\n",
		"```markdown\n# A\n```sh\nls\n```\nEnd\n```\n": "# A\n```sh\nls\n```\nEnd\n",
		"```\ncut off in the":                          "",
		"inline ```x``` only":                          "",
	} {
		var got strings.Builder
		for _, block := range Blocks(reply) {
			got.WriteString(block.Text)
		}
		if got.String() != want {
			t.Errorf("Blocks(%q) = %q, want %q", reply, &got, want)
		}
	}
}

func TestRemovalsOfferOnlyWholeThingsThatTheTaskNames(t *testing.T) {
	text := longModule("")
	removals := Choose(text, NewQuery("Remove the function scale_20"))[0].Removals()
	want := strings.Replace(text, "def scale_20(x):\n    return x * 20\n\n\n", "", 1)
	if len(removals) != 1 || removals["def scale_20(x):"].Result != want {
		t.Errorf("got %d removals, and not the right one", len(removals))
	}
	if removals := Choose(text, NewQuery("Remove the parameter x of scale_20"))[0].Removals(); len(removals) != 0 {
		t.Errorf("a part of a line gives %d removals", len(removals))
	}
}
