//go:build cgo && linux

package sound

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/oa/oa/senses/sensestest/soundserver"
)

func eventually(t *testing.T, what string, reached func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !reached(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("it never came about that", what)
		}
	}
}

func cancellers(s *soundserver.Server, want int) func() bool {
	return func() bool { n, err := s.Cancellers(); return err == nil && n == want }
}

func TestTheCancellerFollowsItsDevicesAndGoes(t *testing.T) {
	s := server(t)
	_, err := s.Pactl("load-module", "module-switch-on-connect", "ignore_virtual=no")
	must(t, err)
	d, err := OpenDuplex(t.Context(), "microphone", "speaker", true, nil)
	must(t, err)
	defer d.Close()
	must(t, d.Uncancelled())
	if info, _ := s.Pactl("info"); strings.Contains(info, cancellerPrefix) {
		t.Errorf("it became a default:\n%s", info)
	}
	speaker, err := d.OpenSpeaker(22050)
	must(t, err)
	defer speaker.Close()
	play := func() {
		t.Helper()
		recording, err := s.Record(t.Context(), soundserver.Speaker)
		must(t, err)
		defer recording.Stop()
		speaker.Queue(tone(440, 22050, time.Second/2))
		must(t, speaker.Drain(t.Context()))
		must(t, recording.Until(t.Context(), func(samples []float32) bool { return cycles(samples) > 100 }))
	}
	replug := func() error {
		err := s.Unplug(soundserver.Microphone)
		eventually(t, "the microphone is away", d.Away)
		return errors.Join(err, s.Plug(soundserver.Microphone, 16000, 1))
	}
	for _, upset := range []func() error{s.Restart, replug} {
		before := d.circuit.Load()
		must(t, upset())
		eventually(t, "the canceller is back", func() bool {
			c := d.circuit.Load()
			return c != before && c.lack == nil && !c.stale.Load() && !d.Away() && cancellers(s, 1)()
		})
		play()
	}
	if must(t, d.Close()); !cancellers(s, 0)() {
		t.Error("the canceller stayed")
	}
	play()
}

func TestWhatTheComputerPlaysDoesNotStandInForALostMicrophone(t *testing.T) {
	for _, cancel := range []bool{true, false} {
		s := server(t)
		d, err := OpenDuplex(t.Context(), "", "", cancel, nil)
		must(t, err)
		must(t, s.Unplug(soundserver.Microphone))
		eventually(t, "the microphone is away", d.Away)
		if _, err := d.connect(); err == nil || !strings.Contains(err.Error(), "what the computer plays") {
			t.Errorf("connecting gave %v", err)
		}
		if _, err := OpenDuplex(t.Context(), "", "", cancel, nil); err == nil || !strings.Contains(err.Error(), "voice.microphone") {
			t.Errorf("opening another gave %v", err)
		}
		must(t, s.Plug(soundserver.Microphone, 16000, 1))
		_, err = s.Pactl("set-default-source", soundserver.Microphone+".monitor")
		must(t, err)
		eventually(t, "the microphone is back", func() bool { return !d.Away() })
		must(t, d.Close())
	}
}

func TestWithNoCancellerTheMicrophoneStillOpens(t *testing.T) {
	s := server(t)
	// The module refuses a speaker's own monitor.
	d, err := OpenDuplex(t.Context(), "speaker.monitor", "", true, nil)
	must(t, err)
	defer d.Close()
	if err := d.Uncancelled(); err == nil || !strings.Contains(err.Error(), "module-echo-cancel") {
		t.Errorf("the reason is %v", err)
	}
	hearTone(t, s, soundserver.Speaker, d.Microphone)
}

func TestOnlyTheCancellerOfTheDeadIsRemoved(t *testing.T) {
	const inChild = "OA_TEST_DUPLEX"
	if os.Getenv(inChild) != "" {
		_, err := OpenDuplex(t.Context(), "", "", true, nil)
		fmt.Println(err)
		_, _ = io.Copy(io.Discard, os.Stdin)
		return
	}
	s := server(t)
	cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.run="+t.Name())
	cmd.Env = append(os.Environ(), inChild+"=1")
	stdin, inErr := cmd.StdinPipe()
	stdout, outErr := cmd.StdoutPipe()
	must(t, errors.Join(inErr, outErr, cmd.Start()))
	defer stdin.Close()
	bufio.NewScanner(stdout).Scan()
	// No process has so high an id.
	_, err := s.Pactl("load-module", "module-echo-cancel", "source_name="+cancellerPrefix+"99999999-X.in")
	must(t, err)
	eventually(t, "there are two", cancellers(s, 2))

	d, err := OpenDuplex(t.Context(), "", "", true, nil)
	must(t, err)
	defer d.Close()
	if modules, _ := s.Pactl("list", "short", "modules"); strings.Contains(modules, "99999999") || !cancellers(s, 2)() {
		t.Errorf("want this one's and the child's:\n%s", modules)
	}
	must(t, cmd.Process.Kill())
	_ = cmd.Wait()
	eventually(t, "the child's is gone", cancellers(s, 1))
}
