package notify

import (
	"context"
	"encoding/xml"
	"errors"
	"io"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

var awkward = Note{Title: `-e "it's" $(date)`, Body: "</text> & `more` \\\"\nnext\x00 line \uFFFF", Urgency: Critical}.fitted()

func TestAppleScriptGetsTheWordsAsArguments(t *testing.T) {
	args, plain := appleScript(awkward).Args, appleScript(Note{Urgency: Critical}).Args
	script := len(args) - 2
	if !slices.Equal(args[script-1:], []string{"--", awkward.Title, awkward.Body}) || !slices.Equal(args[:script], plain[:script]) {
		t.Errorf("%q", args)
	}
}

func TestToastGetsTheWordsAsXMLInAVariable(t *testing.T) {
	cmd := toast(awkward)
	if !slices.Equal(cmd.Args, toast(Note{}).Args) || strings.Contains(toastScript, `"`) {
		t.Errorf("%q", cmd.Args)
	}
	var got struct {
		Scenario string   `xml:"scenario,attr"`
		Texts    []string `xml:"visual>binding>text"`
	}
	err := xml.Unmarshal([]byte(strings.TrimPrefix(cmd.Env[len(cmd.Env)-1], toastVariable+"=")), &got)
	if want := []string{awkward.Title, strings.ReplaceAll(awkward.Body, "\uFFFF", "\uFFFD")}; err != nil || got.Scenario != "reminder" || !slices.Equal(got.Texts, want) {
		t.Errorf("%+v, %v", got, err)
	}
}

func TestAFailedScriptIsQuoted(t *testing.T) {
	d := Desktop{Run: func(_ context.Context, cmd *exec.Cmd) error {
		_, _ = io.WriteString(cmd.Stderr, "not\nallowed")
		return errors.New("exit status 1")
	}}
	if err := d.run(t.Context(), appleScript(awkward)); err == nil || err.Error() != "osascript showed no notification (exit status 1): not allowed" {
		t.Error(err)
	}
}

func TestPlain(t *testing.T) {
	for markdown, want := range map[string]string{
		"# Report\n\n**3** new [commits](https://example.com) in `a_b`": "Report\n3 new commits in a_b",
		"- one\n- two\n\n```\nx < y\n```":                               "• one\n• two\nx < y",
		"R&amp;D \\* Vec<T> <https://example.com>\nnext":                "R&D * Vec<T> https://example.com\nnext",
		"": "",
	} {
		if got := Plain(markdown); got != want {
			t.Errorf("Plain(%q) = %q, want %q", markdown, got, want)
		}
	}
}
