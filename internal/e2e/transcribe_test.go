//go:build linux

package e2e

import (
	"bytes"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/oa/oa/internal/api"
	"github.com/oa/oa/senses"
	"github.com/oa/oa/senses/sensestest"
)

const (
	sentence = "The meeting is tomorrow morning, in the kitchen."
	keyword  = "tomorrow morning"
)

// record makes a file of the sentence, with ffmpeg's arguments for it.
func (w *world) record(name, args string) string {
	w.Helper()
	parts := sensestest.Parts(w.T)
	w.command(parts.Espeak, "-v", "en-us", "-s", "140", "-w", w.root+"/said.wav", sentence).start().exits(0)
	w.command(parts.FFmpeg, append(strings.Fields("-v error -i "+w.root+"/said.wav "+args), w.path(name))...).start().exits(0)
	return w.path(name)
}

// hearing returns the process id of the oa-senses that has this world's environment, or 0.
func (w *world) hearing() int {
	programs, _ := filepath.Glob("/proc/[0-9]*/comm")
	for _, path := range programs {
		dir := filepath.Dir(path)
		if pid, _ := strconv.Atoi(filepath.Base(dir)); w.read(path) == "oa-senses\n" && strings.Contains(w.read(dir+"/environ"), w.home+"\x00") {
			return pid
		}
	}
	return 0
}

func TestVoiceTranscribesEachFileItCan(t *testing.T) {
	w := newVoiceWorld(t)
	w.record("late.opus", "-af adelay=40s -ac 2")
	w.record("silent.flac", "-af volume=0")
	whole := w.read(w.record("cut.mp3", "-af apad=pad_dur=8"))
	w.write("cut.mp3", whole[:len(whole)*2/3])
	w.write("empty.wav", "")
	c := w.start("transcribe", "--json", "empty.wav", "late.opus", "silent.flac", "cut.mp3").exits(1)
	w.holds(c.stderr.String(), "empty.wav: the file is empty", "silent.flac: the recording is silent", "cut.mp3: the file is cut off")
	lines := strings.Split(c.stdout.String(), "\n")
	late, silent, cut := decode[senses.Transcript](w, lines[1]), decode[senses.Transcript](w, lines[2]), decode[senses.Transcript](w, lines[3])
	w.holds(lines[0], `"file":"empty.wav","error"`)
	w.holds(late.Text, keyword)
	w.holds(cut.Text, keyword)
	if late.File != "late.opus" || late.Language != "en" || late.Seconds < 42 || late.Segments[0].Start < 39 || silent.Text != "" {
		t.Errorf("printed:\n%s", &c.stdout)
	}
	srt := w.oa("transcribe", "--format", "srt", "--language", "en", "late.opus")
	if !regexp.MustCompile(`^1\n00:00:(39|40),\d{3} --> 00:00:4\d,\d{3}\n\S.*\n\n`).MatchString(srt) {
		t.Errorf("the subtitles:\n%s", srt)
	}
	if w.daemon() != 0 || w.hearing() != 0 {
		t.Error("a process is left")
	}
	w.holds(w.start("doctor").wait().stdout.String(), "the runtime and the models load")
}

func TestVoiceChildsCrashCostsOneFileAndItDiesWithItsParent(t *testing.T) {
	w := newVoiceWorld(t)
	w.record("short.wav", "")
	w.record("long.flac", "-ar 8000 -af aloop=loop=300:size=100000")
	c := w.start("transcribe", "long.flac", "short.wav", "long.flac").shows(keyword)
	w.kill(w.hearing())
	c.shows("long.flac: oa-senses ended (signal: killed)")
	w.await("the third file", func() bool { return strings.Count(c.stdout.String(), "==> long.flac") == 2 })
	w.holds(strings.Split(c.stdout.String(), "==>")[2], "short.wav", keyword)
	child := w.hearing()
	w.kill(c.cmd.Process.Pid)
	w.await("the child's death", func() bool { return child != 0 && !alive(child) })
}

func TestVoiceToolsSaveOutOfGitsSight(t *testing.T) {
	w := newVoiceWorld(t)
	w.command("git", "init", "--quiet").start().exits(0)
	outside := w.record(w.user+"/note.m4a", "")
	server := httptest.NewServer(http.FileServer(http.Dir(w.user)))
	defer server.Close()
	for name, args := range map[string]string{
		"transcribe_file": `{"path":"` + outside + `"}`,
		"transcribe_url":  `{"url":"` + server.URL + `/note.m4a?signature=private"}`,
	} {
		result := decode[api.ToolResult](w, w.oa("tool", "--json", name, args))
		saved := decode[senses.SavedTranscript](w, string(result.Data)).Saved
		w.holds(result.Output, keyword, ".oa/transcripts/note-")
		w.holds(w.read(saved), "[0:00] ", keyword)
		w.holds(w.start("tool", "--origin", "telegram-public", name, args).exits(1).stdout.String(), "Refused")
	}
	left, _ := os.ReadDir(w.cache + "/voice/downloads")
	if status := w.command("git", "status", "--porcelain").start().exits(0).stdout.String(); status != "" || len(left) > 0 || filesWith(w.project, "private") != nil {
		t.Errorf("git shows %q, and the downloads are %v", status, left)
	}
	w.holds(w.oa("status"), "oa-senses is process")
}

func TestVoiceRecordingInAMessageReachesTheModel(t *testing.T) {
	w := newVoiceWorld(t)
	w.record("note.ogg", "")
	outside := w.record(w.user+"/note.wav", "")
	for _, style := range []string{"native", "guided"} {
		w.oa("--tool-calls", style, "Summarise @note.ogg.")
		if body := string(w.model.last().Body); !strings.Contains(body, keyword) || strings.Contains(body, "transcribe_") {
			t.Errorf("the %s model was sent %s", style, body)
		}
	}
	w.holds(w.start("Summarise @"+outside).exits(0).stderr.String(), "is not attached")
	if bytes.Contains(w.model.last().Body, []byte(keyword)) {
		t.Error("a recording outside the project was read unasked")
	}
	w.inTmux(100, 30).rests().types("When is it?").pastes(outside).sees("Recording note.wav").press("Enter").sees("transcribe_file").chooses("1").sees(lastWord)
	w.holds(string(w.model.last().Body), keyword)
}

func TestAMessageGoesOnWhenTheSetUpForItsRecordingFails(t *testing.T) {
	w := newWorld(t)
	w.write("note.wav", "RIFF")
	p := w.inTmux(120, 30).sends("Move @note.wav away").sees("Going on without that", lastWord)
	p.sends("/exit").isRestored().sends("clear; oa 'Copy @note.wav'; echo status $?").sees("Going on without that", "status 0")
}

func TestTranscribingOffersItsSetUpAndIsNoFaultUntilThen(t *testing.T) {
	w := newWorld(t)
	w.write("note.wav", "RIFF")
	w.holds(w.start("transcribe", "nowhere.wav").exits(1).stderr.String(), "nowhere.wav: there is no such file")
	w.holds(w.start("transcribe", "--format", "doc", "note.wav").exits(2).stderr.String(), "text, srt or vtt")
	w.holds(w.start("config", "set", "voice.model", "huge").exits(2).stderr.String(), "tiny, base")
	w.holds(w.start("doctor").wait().stdout.String(), "ok    voice        not set up")
	w.holds(w.start("Summarise @note.wav").exits(0).stderr.String(), "@note.wav is not attached", "oa setup voice")
	// The plan for a build looks for Go.
	goRoot, err := exec.Command("go", "env", "GOROOT").Output()
	w.must(err)
	w.setenv("GOROOT=" + strings.TrimSpace(string(goRoot)))
	for _, args := range [][]string{{"transcribe", "note.wav"}, {"tool", "transcribe_file", `{"path":"note.wav"}`}} {
		refusal := w.start(args...).exits(2).stderr.String()
		if w.holds(refusal, "Transcribing needs", "Whisper base", "295 MB", "--yes"); strings.Contains(refusal, "Piper") {
			t.Errorf("%s would install more than it needs:\n%s", args[0], refusal)
		}
	}
}
