//go:build linux

package e2e

import (
	"strings"
	"testing"
)

func TestVoiceResolvesTheProjectsNames(t *testing.T) {
	w := newVoiceWorld(t)
	w.setenv("OA_VOICE_LANGUAGE=en")
	w.write("user_table.go", "package main\n\nfunc findUserByName() {}\n\nfunc runTests() {}\n")
	w.writeSound("request.wav", w.utter(4, "Explain the find user by name function.", "Please run the tests."))
	if got := w.start("listen", "--input", "request.wav").exits(0).stdout.String(); !strings.Contains(got, " findUserByName ") || strings.Contains(got, "runTests") {
		t.Errorf("heard %q", got)
	}
	if got := w.start("listen", "--no-names", "--input", "request.wav").exits(0).stdout.String(); got == "" || strings.Contains(got, "findUserByName") {
		t.Errorf("with no names, heard %q", got)
	}
}
