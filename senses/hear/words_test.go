package hear

import (
	"os"
	"strings"
	"testing"
)

func TestEnding(t *testing.T) {
	for want, texts := range map[ending][]string{
		request: {"Run the tests.", "Okay, now open main.go.", "What time is it?", "What is it for?", "Turn it on.", "Yes", "No, thanks.",
			"Please stop.", "It fails. Fix it.", "I'd like a summary.", "Tell me what it is.", "Use plan A.", `Say "hello."`},
		statement: {"The build is broken.", "Fix it. The build is broken.", "Opening hours vary.", "That works!",
			"Spell K.", "Spell K, U,", "spell a", "Spell kilo uniform...", "Call it spell K U B E.", "Replace the loop.", "Reading the log helped.",
			"In the morning it worked.", "Yesterday the tests passed.", "Why?"},
		narration: {"I looked at the log of the nightly build.", "The one that we talked about last week?", "She sat down, sighed, put the book away."},
		unfinished: {"Run the", "Run the.", "Run the tests", "Run the tests and...", "Run the tests,", "Can you send it to?", "Open.",
			"Tell me.", "Could you?", "It fails because.", "So.", "Um...", "Add a file called.", "Open the file -", "?",
			"Yes,", "No...", "Switch to", "Switch to the", "Replace foo with", "Slash", "Slash plan add a", "Slash model,", "If it fails, open.", "Let me see.", "/hello"},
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

func TestASpokenOrderEndsTheTurnAtOnce(t *testing.T) {
	for order := range strings.SplitSeq("Stop|Wait|Pause|Continue|Undo|Send|Send it|Scratch that|Go to sleep|Wake up|Say that again|Stop listening|"+
		"Switch to billing|Replace get user with fetch user|Slash status|Slash model qwen|/new|/mode auto|Yes|No|Always|Yes, always|Nope|Allow it|"+
		"Don't|Deny|Okay, stop|No, stop|Yes please|Carry on|Sure", "|") {
		for _, text := range []string{order, order + ".", order + "!", strings.ToLower(order)} {
			for _, language := range []string{"en", "cy"} {
				if got := endingOf(text, language); got != request {
					t.Errorf("%q in %s ends as %d", text, language, got)
				}
			}
		}
	}
	for _, text := range []string{"Wait...", "Stop,", "Run tests."} {
		if got := endingOf(text, "nl"); got != request {
			t.Errorf("%q ends as %d", text, got)
		}
	}
}

func TestAFinishedRequestEndsTheTurnAtOnce(t *testing.T) {
	requests, err := os.ReadFile("testdata/requests.txt")
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(requests)) {
		if got := endingOf(strings.TrimSpace(line), "en"); got != request {
			t.Errorf("%q ends as %d", line, got)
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
