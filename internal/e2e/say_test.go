//go:build linux

package e2e

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/oa/oa/senses/sensestest"
	"github.com/oa/oa/senses/sensestest/soundserver"
)

func TestVoiceSaysIntoAFile(t *testing.T) {
	w := newVoiceWorld(t)
	const text = "The **file** `main.go` took 250ms."
	w.holds(w.oa("say", "--json", "--out", "usual.wav", text), `"text":"The file main dot go took 250 milliseconds.","start":0,"end":34`, `"heard":34`)
	usual, fast := w.read("usual.wav"), w.oa("say", "--speed", "250", "--out", "-", text)
	if !strings.HasPrefix(usual, "RIFF") || len(usual) < 2*2*22050 || len(fast) < 22050 || len(fast) > len(usual)*4/5 {
		t.Errorf("the speech has %d bytes, and %d when it is fast", len(usual), len(fast))
	}

	w.write("bad.onnx", "no model")
	w.write("bad.onnx.json", w.read(sensestest.Parts(t).Voice+".json"))
	for _, c := range []struct {
		args        []string
		stdin, want string
		status      int
	}{
		{nil, "--- 🎉", "no words", 1},
		{nil, "\xff\xfeH\x00i\x00", "not text in UTF-8", 2},
		{[]string{"--speed", "1000"}, "Hi.", "from 50 to 300", 2},
		{[]string{"--voice", "none.onnx"}, "Hi.", "none.onnx, which is missing", 2},
		{[]string{"--voice", "bad.onnx"}, "Hi.", "bad.onnx is damaged", 1},
		{[]string{"--voice", "en_US-ljspeech-medium#ann"}, "Hi.", "has one speaker", 1},
		{[]string{"--out", "no/such.wav"}, "Hi.", "a folder that you can write to", 1},
	} {
		say := w.command(program, append([]string{"say", "--out", "usual.wav"}, c.args...)...)
		say.cmd.Stdin = strings.NewReader(c.stdin)
		w.holds(say.start().exits(c.status).stderr.String(), c.want)
	}
	if w.read("usual.wav") != usual {
		t.Error("a run that failed has changed the file")
	}
}

func TestVoiceSpeaksAStreamUntilInterrupted(t *testing.T) {
	w := newVoiceWorld(t)
	server := soundserver.New(t)
	w.setenv(server.Environ()...)
	w.must(server.Plug("headset", 44100, 2))
	w.holds(w.oa("say", "--devices"), "Virtual-headset", "microphone.monitor")
	w.holds(w.start("say", "--device", "attic", "Hi.").exits(1).stderr.String(), `no speaker named "attic"`, `"headset"`)
	recording, err := server.Record(t.Context(), "headset")
	w.must(err)
	defer recording.Stop()

	say := w.command(program, "say", "--json", "--device", "headset")
	text, err := say.cmd.StdinPipe()
	w.must(err)
	say.start()
	_, _ = io.WriteString(text, "Sure, he")
	w.must(recording.Until(t.Context(), func(samples []float32) bool {
		_, end := soundserver.Sounding(samples)
		return end > 0
	}))
	_, _ = io.WriteString(text, "re is"+strings.Repeat(" a very long answer", 10)+". ")
	w.must(say.shows(`"text":"here is`).cmd.Process.Signal(os.Interrupt))
	w.holds(say.exits(130).stdout.String(), `"type":"done","heard":5,`)
	if noise := say.stderr.String(); noise != "" {
		t.Errorf("stderr has: %s", noise)
	}

	say = w.start("say", "--json", "Sure, here is"+strings.Repeat(" a very long answer", 10)).shows(`"text":"here is`)
	for _, keeper := range w.childrenOf(say.cmd.Process.Pid) {
		for _, child := range w.childrenOf(keeper) {
			w.kill(child)
		}
	}
	w.holds(say.exits(1).stdout.String()+say.stderr.String(), `"type":"done","heard":5,`, "oa-senses ended")

	server.Kill()
	w.holds(w.start("say", "Hi.").exits(1).stderr.String(), "there is no speaker; plug one in")
}

func (w *world) childrenOf(pid int) (children []int) {
	lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", pid))
	for _, list := range lists {
		for child := range strings.FieldsSeq(w.read(list)) {
			children = append(children, decode[int](w, child))
		}
	}
	return children
}

func TestVoiceFromAnAddressOrTheCollection(t *testing.T) {
	w := newVoiceWorld(t)
	// The download must not go to the installed models.
	w.must(os.Remove(w.cache + "/voice/models"))
	voice := sensestest.Parts(t).Voice
	site := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		switch name := filepath.Base(r.URL.Path); {
		case strings.HasPrefix(name, "page"):
			_, _ = io.WriteString(out, "<html>")
		case name == "voices.json":
			_, _ = io.WriteString(out, `{"de_DE-a-low": {"language": {"name_english": "German", "country_english": "Germany"}, "speaker_id_map": {"x": 0, "y": 1}}}`)
		default:
			http.ServeFile(out, r, filepath.Join(filepath.Dir(voice), name))
		}
	}))
	defer site.Close()
	w.setenv("HF_ENDPOINT=" + site.URL)
	say := func(voice string, flags ...string) *client {
		return w.start(append([]string{"say", "--out", "hi.wav", "--voice", voice, "Hi."}, flags...)...)
	}
	address := site.URL + "/" + filepath.Base(voice) + "?download=true#0"
	w.holds(say(address).exits(2).stderr.String(), "pass --yes")
	w.holds(say(site.URL+"/page.onnx", "--yes").exits(1).stderr.String(), "page.onnx.json is not JSON")
	w.holds(say(site.URL+"/none.onnx", "--yes").exits(1).stderr.String(), "404")
	say(address, "--yes").exits(0)
	say("en_US-ljspeech-medium", "--yes").exits(0)
	w.holds(w.oa("say", "--voices", "german"), "de_DE-a-low  German (Germany)  2 speakers")

	site.Close()
	say(address).exits(0)
	w.setenv("HF_HUB_OFFLINE=1")
	listing := w.start("say", "--voices").exits(0)
	w.holds(listing.stdout.String()+listing.stderr.String(), "en_US-ljspeech-medium", "Only the installed voices")
}
