package hear

import (
	"strings"
	"testing"
)

func TestEnding(t *testing.T) {
	for want, texts := range map[ending][]string{
		request: {"Run the tests.", "Okay, now open main.go.", "What time is it?", "What is it for?", "Turn it on.", "Yes", "No, thanks.",
			"Please stop.", "It fails. Fix it.", "I'd like a summary.", "Tell me what it is.", "Use plan A.", `Say "hello."`},
		statement: {"The build is broken.", "Fix it. The build is broken.", "Opening hours vary.", "That works!"},
		unfinished: {"Run the", "Run the.", "Run the tests", "Run the tests and...", "Run the tests,", "Can you send it to?", "Open.",
			"Tell me.", "Could you?", "It fails because.", "So.", "Um...", "Add a file called.", "Open the file -", "?"},
	} {
		for _, text := range texts {
			if got := endingOf(text, "en"); got != want {
				t.Errorf("%q ends as %d, want %d", text, got, want)
			}
		}
	}
	for text, want := range map[string]ending{"Mach das Licht an.": statement, "Wie spät ist es?": request, "几点了？": request, "好的。": statement, "Und dann": unfinished} {
		if got := endingOf(text, "other"); got != want {
			t.Errorf("%q ends as %d, want %d", text, got, want)
		}
	}
}

func TestHold(t *testing.T) {
	for text, want := range map[string]string{
		"Open the... hold on.":         "Open the",
		"It fails. Hold on a second.":  "It fails.",
		"Um, hold on, let me think...": "",
		"Tell him to hold on.":         "Tell him to hold on.",
		"Hold on to that file.":        "Hold on to that file.",
		"Set the delay to one second.": "Set the delay to one second.",
	} {
		if got, found := cutHold(text, ""); got != want || found != (text != want) {
			t.Errorf("cutHold(%q) = %q, %v; want %q", text, got, found, want)
		}
	}
}

func TestPhrase(t *testing.T) {
	const no = "(no)"
	for _, c := range []struct{ phrase, text, want string }{
		{"Jarvis", "Jervis, what's new?", "what's new?"},
		{"Jarvis", "Hey, Jar Vis!", ""},
		{"Jarvis", "Jarvis. Jarvis. Stop.", "Stop."},
		{"Jarvis", "Jarvis, a test.", "a test."},
		{"Jarvis", "Travis, stop.", no},
		{"Jarvis", "Jarvis's voice is odd.", no},
		{"computer", "Computers are slow.", no},
		{"computer", "The computer is slow.", no},
		{"hey computer", "Computer, stop.", no},
		{"hey computer", "Hey, computer - stop.", "stop."},
		{"oa", "O.A., stop.", "stop."},
		{"oa", "OK, stop.", no},
		{"Hélène", "Helene, ¿qué hora es?", "¿qué hora es?"},
		{"小助手", "小助手，几点了？", "几点了？"},
		{"", "Stop.", no},
	} {
		got, found := phrase(split(c.phrase)).cut(c.text)
		if !found {
			got = no
		}
		if got != c.want {
			t.Errorf("%q in %q leaves %q, want %q", c.phrase, c.text, got, c.want)
		}
	}
	for text, good := range map[string]bool{"": true, "oa": true, "?!": false, " ": false, strings.Repeat("open sesame ", 3): false} {
		if err := CheckWakePhrase(text); (err == nil) != good {
			t.Errorf("CheckWakePhrase(%q) = %v", text, err)
		}
	}
}
