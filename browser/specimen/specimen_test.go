package specimen

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
)

func start(t *testing.T) *Server {
	t.Helper()
	s, err := Start()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Close)
	return s
}

func TestEveryCaseHasItsPage(t *testing.T) {
	s, names := start(t), map[string]bool{}
	for _, c := range Cases() {
		response, err := http.Get(s.Begin(c)[0].URL)
		if err != nil {
			t.Fatal(err)
		}
		html, err := io.ReadAll(response.Body)
		response.Body.Close()
		if err != nil || response.StatusCode != http.StatusOK || names[c.Name] {
			t.Errorf("%s: %s, %v, named twice: %t\n%.200s", c.Name, response.Status, err, names[c.Name], html)
		}
		if names[c.Name] = true; c.Name == "catalogue" && len(html) < 300_000 {
			t.Errorf("the large page has only %d bytes", len(html))
		}
	}
}

func TestJudge(t *testing.T) {
	const saved = `{"key":"save","touched":true,"value":"clicked"}`
	save, done := click("Save", "save"), Reply{OK: true, Output: "Saved"}
	for _, test := range []struct {
		name    string
		step    Step
		reply   Reply
		reports string
		fault   string
	}{
		{"a real click", save.says("Saved"), done, saved, ""},
		{"a made-up click", save, Reply{}, `{"key":"save","touched":true}`, "never had"},
		{"another control too", save, done, `{"key":"delete","touched":true}` + saved, "wrong element"},
		{"two clicks", save, done, saved + saved, "twice"},
		{"a value that did not last", tick("Stay", "stay"), Reply{}, `{"key":"stay","value":"on"}{"key":"stay","value":"off"}`, `has stay = "off"`},
		{"an untold message", save.says("Invalid"), done, saved, "lacks"},
		{"a missing file", save.saves(func([]byte) bool { return true }), Reply{OK: true, Folder: t.TempDir()}, saved, "no file"},
		{"a refusal", refuse(Click, "Save", ""), Reply{}, "", ""},
		{"a refusal after the act", refuse(Click, "Save", ""), Reply{}, saved, "wrong element"},
		{"no refusal", refuse(Click, "Save", ""), done, "", "not refused"},
	} {
		t.Run(test.name, func(t *testing.T) {
			s := start(t)
			s.Begin(Case{})
			for visit, reports := range []string{`{"key":"of an earlier case","touched":true}`, test.reports} {
				response, err := http.Post(fmt.Sprint(s.URL, "/witness?visit=", visit), "text/plain", strings.NewReader(reports))
				if err != nil {
					t.Fatal(err)
				}
				response.Body.Close()
			}
			fault := s.Judge(test.step, test.reply).Fault
			if (fault == nil) != (test.fault == "") || fault != nil && !strings.Contains(fault.Error(), test.fault) {
				t.Errorf("fault = %v, want %q", fault, test.fault)
			}
		})
	}
}
