package page

import (
	"fmt"
	"strings"
	"testing"
)

func TestParseKeys(t *testing.T) {
	for text, want := range map[string]string{
		"enter": "Enter", "\n": "Enter", "Page Down": "PageDown", "arrow_up": "ArrowUp", " ": " ", "+": "+", "f5": "F5", "KeyA": "a", "ctrl-a": "Control+a", "Control + A": "Control+a",
		"ctrl+shift+k": "Control+Shift+K", "Control++": "Control++", "Tab, Tab esc": "Tab Tab Escape", "hello": "", "": "", "a+b": "", "ctrl+": "", "F13": "",
	} {
		chords, err := parseKeys(text)
		var got []string
		for _, c := range chords {
			var names []string
			for _, k := range c {
				names = append(names, k.name)
			}
			got = append(got, strings.Join(names, "+"))
		}
		if strings.Join(got, " ") != want || (err == nil) != (want != "") {
			t.Errorf("%q = %q, %v; want %q", text, got, err, want)
		}
	}
}

func TestValueFormats(t *testing.T) {
	for _, c := range [][3]string{
		{"date", "1st August 2030", "2030-08-01"}, {"date", "25/12/2030", "2030-12-25"}, {"date", "12/25/2030", "2030-12-25"}, {"date", "3.4.2030", "2030-04-03"},
		{"date", "3/4/2030", ""}, {"date", "2030-02-30", ""}, {"time", "9:05", "09:05"}, {"time", "12 am", "00:00"}, {"time", "10:00:30", "10:00:30"},
		{"datetime-local", "2030-01-02T03:04", "2030-01-02T03:04"}, {"datetime-local", "May 2, 2030 at 3 pm", "2030-05-02T15:00"}, {"month", "march 2030", "2030-03"},
		{"color", "#F80", "#ff8800"}, {"color", "navy", "#000080"}, {"color", "reddish", ""}, {"range", "40%", "40"}, {"range", "NaN", ""},
	} {
		if got := valueFormats[c[0]].read(c[1]); got != c[2] {
			t.Errorf("%s %q = %q, want %q", c[0], c[1], got, c[2])
		}
	}
}

func TestParseMotion(t *testing.T) {
	for text, want := range map[string]motion{
		"": {screens: 0.85}, "up 200px": {pixels: -200}, "-300": {pixels: -300}, "down 2": {screens: 1.7}, "to the top": {screens: -endless}, "left": {sideways: true, screens: -0.85},
	} {
		if got, err := parseMotion(text); got != want || err != nil {
			t.Errorf("%q = %+v, %v; want %+v", text, got, err, want)
		}
	}
	if _, err := parseMotion("the footer"); err == nil {
		t.Error("a target was taken for a motion")
	}
}

func TestAServersNameStaysInItsFolder(t *testing.T) {
	for name, want := range map[string]string{
		"../../x.sh": "x.sh", `..\a:b.txt`: "a_b.txt", ".bashrc": "bashrc", "..": "download", "/": "download", "a\nb": "a_b",
	} {
		if got := plainName(name); got != want {
			t.Errorf("%q = %q, want %q", name, got, want)
		}
	}
	if got := plainName(fmt.Sprintf("%0900d.pdf", 1)); len(got) > 200 || !strings.HasSuffix(got, ".pdf") {
		t.Errorf("a long name became %q", got)
	}
}
