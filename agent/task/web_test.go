package task_test

import (
	"slices"
	"testing"

	"github.com/oa/oa/agent/task"
)

func TestWebWording(t *testing.T) {
	for request, want := range map[string]struct {
		onWeb           bool
		address, search string
	}{
		"Summarise https://a.test/x_(y).":             {true, "https://a.test/x_(y)", ""},
		"What is on example.org?":                     {true, "example.org", ""},
		"Read the docs (https://a.test/d), briefly":   {true, "https://a.test/d", ""},
		"Please search the web for go iterators.":     {true, "", "go iterators"},
		"look up the height of Everest online":        {true, "", "the height of Everest"},
		"Check the form in the browser":               {true, "", ""},
		"google why the sky is blue":                  {true, "", "why the sky is blue"},
		"Google login is broken since the upgrade":    {true, "", ""},
		"Google Drive sync: add retries":              {true, "", ""},
		"Find all users who are online":               {true, "", ""},
		"Search for TODO in main.go":                  {},
		"Set the contact to me@example.com":           {},
		task.WithInput("Fix this", "https://a.test/"): {},
	} {
		address := append(task.Addresses(request), "")[0]
		if task.OnWeb(request) != want.onWeb || address != want.address || task.WebSearch(request) != want.search {
			t.Errorf("%q: %v, %q, %q", request, task.OnWeb(request), address, task.WebSearch(request))
		}
	}
}

func TestVisitSpellsOutItsSteps(t *testing.T) {
	address, moves := task.Visit(`Go to http://localhost:3000/login, type "ana" into the name field and click Sign in.`)
	if want := []task.Move{{Verb: "type", Object: "ana", Into: "the name field"}, {Verb: "click", Object: "Sign in"}}; address != "http://localhost:3000/login" || !slices.Equal(moves, want) {
		t.Errorf("%q, %+v", address, moves)
	}
	if _, moves := task.Visit("Open https://a.test and tell me what it says"); moves != nil {
		t.Errorf("a question has the steps %+v", moves)
	}
}
