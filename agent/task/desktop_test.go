package task_test

import (
	"fmt"
	"testing"

	"github.com/oa/oa/agent/task"
)

func TestMoves(t *testing.T) {
	for request, want := range map[string]string{
		`Open mousepad, type "Voilà, click it and save." and save it as notes/a.txt`: "[{open mousepad } {type Voilà, click it and save. } {save notes/a.txt }]",
		"open the calculator and click 7, then click on the plus button":             "[{open the calculator } {click 7 } {click the plus button }]",
		"type 'Ann Lee' into the Name field and press enter.":                        "[{type Ann Lee the Name field} {press enter }]",
		"Right click the second row":                                                 "[{right-click the second row }]",
		"click the File menu":                                                        "[{click the File menu }]",
		"open config.ini and change the port":                                        "[]",
		"open the logs":                                                              "[]",
		"Click handlers are slow":                                                    "[]",
		"press on with the refactor":                                                 "[]",
		`type "hello" into notes.txt`:                                                "[]",
		"open the readme":                                                            "[]",
		"open a pull request":                                                        "[]",
		"type check the project":                                                     "[]",
		"open mousepad and type a poem about rain":                                   "[]",
		"click Save and tell me what happens":                                        "[]",
		"save the list in todo.md":                                                   "[]",
	} {
		if got := fmt.Sprint(task.Moves(request)); got != want {
			t.Errorf("%s:\n got %s\nwant %s", request, got, want)
		}
	}
}

func TestRequestsAboutTheScreen(t *testing.T) {
	for request, want := range map[string]bool{
		"what is on my screen?": true, "take a screenshot": true, "close the settings dialog": true, "fill in the order form, then click Send": true,
		"add clipboard support": false, "fix the screenshot function": false, "fill in the TODOs": false, "drag and drop is broken": false,
		"center the button on the screen": false,
		"fix the click handler in app.js": false, "make it build on Windows": false, "why does the window function fail?": false,
	} {
		if task.OnDesktop(request) != want {
			t.Errorf("%s: want %v", request, want)
		}
	}
}
