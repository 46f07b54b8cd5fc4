//go:build linux

package e2e

import (
	"strings"
	"syscall"
	"testing"

	"github.com/oa/oa/senses/sensestest/soundserver"
)

func TestVoiceOnTheScreen(t *testing.T) {
	w := newVoiceWorld(t)
	server := soundserver.New(t)
	w.setenv(append(server.Environ(), "OA_VOICE_LANGUAGE=en")...)
	request := w.utter(0, "Please write a short story.")

	seat := w.inTmux(80, 24, "--voice").sees("● REC auto", "speech goes here").loses("opening")
	other := w.inTmux(80, 24).sees("speech goes to ")
	w.must(server.Play(t.Context(), soundserver.Microphone, request))
	screen := seat.sees(lastWord).loses("┃").screen()
	if !strings.HasPrefix(seat.format("#{pane_title}"), "● REC") || strings.Count(screen, "short") != 1 {
		t.Errorf("under the title %q:\n%s", seat.format("#{pane_title}"), screen)
	}
	other.sends("/exit").isRestored().sees("The microphone is still on")

	seat.sends("/listen confirm").sees("● REC confirm").loses("♪").types("typed")
	w.must(server.Play(t.Context(), soundserver.Microphone, request))
	seat.sees("❯ typed Please write")
	if screen := seat.press("C-c", "C-c").isRestored().sees("oa --session").screen(); strings.Contains(screen, "still on") {
		t.Errorf("the microphone outlived the terminal that switched it on:\n%s", screen)
	}
}

func TestVoiceWithNoScreen(t *testing.T) {
	w := newVoiceWorld(t)
	server := soundserver.New(t)
	w.setenv(append(server.Environ(), "OA_VOICE_LANGUAGE=en", "OA_VOICE=1")...)
	request := w.utter(0, "Please write a short story.")

	c := w.start().shows("● REC")
	w.must(server.Play(t.Context(), soundserver.Microphone, request))
	c.shows(lastWord)
	// A slash command stays one, whatever the variable says.
	w.oa("/help")
	w.oa("shutdown")
	if w.holds(c.exits(0).stderr.String(), "› ", "short", "The microphone is off."); c.stdout.String() != lastWord+"\n" {
		t.Errorf("stdout is %q", &c.stdout)
	}

	c = w.start("--json", "say hello").shows(`"type":"done"`)
	w.must(c.cmd.Process.Signal(syscall.SIGTERM))
	w.holds(c.exits(130).stdout.String(), `"mode":"auto"`, lastWord)

	w.setenv("OA_VOICE_OUTPUT=nowhere")
	w.holds(w.start().exits(1).stderr.String(), `no speaker named "nowhere"`)
}
