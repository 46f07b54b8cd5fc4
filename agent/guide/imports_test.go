package guide

import "testing"

func TestForgottenPythonImportsAreAdded(t *testing.T) {
	for text, want := range map[string]string{
		"print(math.pi, sys.argv)":                   "import math\nimport sys\n\nprint(math.pi, sys.argv)",
		"#!/usr/bin/python\nimport re\nsys.exit()":   "#!/usr/bin/python\nimport sys\nimport re\nsys.exit()",
		`print(f"{sys.argv}")`:                       "import sys\n\n" + `print(f"{sys.argv}")`,
		"import os.path\nos.path.exists('a')":        "",
		"import sys, os\nos.getcwd()":                "",
		"def f(json):\n    return json.get('a')":     "",
		"open('data.json.gz')  # see os.path":        "",
		"from random import random\nrandom.__name__": "",
	} {
		if want == "" {
			want = text
		}
		if got := withPythonImports(text); got != want {
			t.Errorf("%q became %q, want %q", text, got, want)
		}
	}
}

func TestGoImportsFollowTheText(t *testing.T) {
	const body = "\nfunc main() {\n\tlog := other.New()\n\tlog.Print(strings.ToUpper(os.Args[1]))\n}\n"
	got := withGoImports("package main\n\nimport \"fmt\"\nimport \"example.com/other\"\n" + body)
	if want := "package main\n\nimport (\n\t\"example.com/other\"\n\t\"os\"\n\t\"strings\"\n)\n" + body; got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}
