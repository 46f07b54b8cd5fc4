package task_test

import (
	"testing"

	"github.com/oa/oa/agent/task"
)

func TestToRemember(t *testing.T) {
	for request, want := range map[string]task.Memo{
		"Remember that the port is 5433.":                               {Fact: "the port is 5433."},
		"please remember: my cat is Biscuit":                            {Fact: "my cat is Biscuit", Personal: true},
		"Can you remember that I use tabs?":                             {Fact: "I use tabs", Personal: true},
		"Remember that we ship on Fridays. Run make ship for that.":     {Fact: "we ship on Fridays. Run make ship for that."},
		"Remember that ports are even. Then set the port in app.ini":    {Fact: "ports are even", Rest: "set the port in app.ini"},
		"Remember to run the linter before a commit":                    {Fact: "to run the linter before a commit"},
		"Remember to update README.md":                                  {},
		"Remember what I told you?":                                     {},
		"Do you remember the port?":                                     {},
		"Can you remember the port?":                                    {},
		"remember that":                                                 {},
		"Fix main.py, and remember that the tests have to keep working": {},
	} {
		if got, ok := task.ToRemember(request); got != want || ok != (want.Fact != "") {
			t.Errorf("%q: got %+v, %t; want %+v", request, got, ok, want)
		}
	}
}

func TestToForget(t *testing.T) {
	for request, want := range map[string]string{
		"Forget that the port is 5433.":             "the port is 5433",
		"forget about it":                           "",
		"Forget about the tests, just fix main.py":  "",
		"Forget about the tests. Just fix main.py.": "",
	} {
		if got, _ := task.ToForget(request); got != want {
			t.Errorf("%q: got %q, want %q", request, got, want)
		}
	}
}
