//go:build linux

package e2e

import (
	"regexp"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/oa/oa/agent/history"
	"github.com/oa/oa/internal/api"
	"github.com/oa/oa/internal/testkit/modelserver"
	"github.com/oa/oa/senses/sensestest/soundserver"
)

// A parlour is a world with a sound server, in which a person speaks at the microphone and listens at the speaker.
type parlour struct {
	*world
	sound   *soundserver.Server
	speaker *soundserver.Recording
	// attended is how much of the speaker's sound has been listened to.
	attended int
}

// oneParlour keeps conversations from taking the processor from each other, since sound does not wait.
var oneParlour sync.Mutex

func newParlour(t *testing.T) *parlour {
	p := &parlour{world: newVoiceWorld(t)}
	oneParlour.Lock()
	t.Cleanup(oneParlour.Unlock)
	p.sound = soundserver.New(t)
	p.setenv(p.sound.Environ()...)
	p.setenv("OA_VOICE_LANGUAGE=en", "OA_VOICE_CUES=false", "OA_VOICE_NAME="+p.steadyVoice())
	var err error
	p.speaker, err = p.sound.Record(t.Context(), soundserver.Speaker)
	p.must(err)
	t.Cleanup(func() {
		p.must(p.shutdown())
		p.speaker.Stop()
	})
	return p
}

// echoes lets the microphone hear the speaker.
func (p *parlour) echoes() {
	// The server would move a recording along with its default source.
	p.speaker.Stop()
	p.must(p.sound.FeedBack())
	var err error
	p.speaker, err = p.sound.Record(p.Context(), soundserver.Speaker)
	p.must(err)
}

// converses switches the microphone on, and waits until the model has been warmed.
func (p *parlour) converses() {
	p.Helper()
	p.setenv("OA_VOICE_SPEAK=true")
	p.holds(p.oa("/listen auto"), "The microphone is on")
	p.awaitRequests(1)
}

func (p *parlour) says(text string) {
	p.Helper()
	p.must(p.sound.Play(p.Context(), soundserver.Microphone, p.utter(0, text)))
}

// sounds waits until the speaker has sounded for some seconds.
func (p *parlour) sounds(seconds int) {
	p.Helper()
	p.must(p.speaker.Until(p.Context(), func(all []float32) bool {
		start, end := soundserver.Sounding(all[p.attended:])
		return end-start > seconds*soundserver.Rate
	}))
}

// hears waits for the speaker to sound and fall silent, and returns its words since the last time, in lower case.
func (p *parlour) hears() string {
	p.Helper()
	const silence = 3 * soundserver.Rate
	var sound []float32
	p.must(p.speaker.Until(p.Context(), func(all []float32) bool {
		sound = all[p.attended:]
		_, end := soundserver.Sounding(sound)
		return end > 0 && len(sound)-end > silence
	}))
	p.attended += len(sound)
	p.writeSound(p.root+"/heard.wav", sound)
	return strings.ToLower(p.oa("transcribe", p.root+"/heard.wav"))
}

func (p *parlour) hearsUpTo(word string) (heard string) {
	for p.Helper(); !strings.Contains(heard, word); {
		heard += p.hears()
		p.Log(heard)
	}
	return heard
}

func (p *parlour) entries() []history.Entry {
	return decode[api.Transcript](p.world, p.oa("sessions", "--json", p.sessions()[0].ID)).Entries
}

func TestVoiceCarriesATaskOutWithNoKeystroke(t *testing.T) {
	p := newParlour(t)
	p.setenv("OA_APPROVAL=ask")
	screen := p.inTmux(100, 30, "--voice").sees("● REC")
	p.awaitRequests(1)
	p.model.queue(call("file_write", "path", "shopping.txt", "content", "milk\n"), modelserver.Say("The list is ready, and there is milk on it."))
	p.says("Please write a shopping list for me.")
	p.holds(p.hears(), "shopping", "do this")
	if screen.sees("shopping list"); p.exists("shopping.txt") {
		t.Fatal("the file was written before the approval")
	}
	p.says("Yes, go ahead.")
	p.holds(p.hears(), "list is ready", "milk")
	if sessions := p.sessions(); p.read("shopping.txt") != "milk\n" || len(sessions) != 1 || sessions[0].Origin != "voice" {
		t.Fatalf("the file holds %q after %+v: %+v", p.read("shopping.txt"), sessions, p.entries())
	}
	p.must(p.model.Requests()[2].Extends(p.model.Requests()[1]))

	p.says("Please undo the last change.")
	if heard := p.hears(); p.exists("shopping.txt") {
		t.Fatalf("the file is still there after %q; the model was last told %q", heard, p.model.last().Last().Text)
	}
	p.says("Stop listening.")
	screen.loses("● REC")
	if requests := len(p.model.Requests()); requests != 3 {
		t.Errorf("the model got %d requests, of which the orders should have caused none", requests)
	}
}

const recipe = "First, heat the oven until it is very hot. Second, sift the flour into a large bowl. Third, beat the eggs until they are pale and thick. " +
	"Fourth, melt the butter over a low flame. Fifth, fold everything together with a wooden spoon. Sixth, pour it into a round tin. " +
	"Seventh, bake it for half an hour. Last, let the cake cool by the window."

func TestVoiceF16AnInterruptedAnswerIsKeptAsFarAsItWasHeard(t *testing.T) {
	p := newParlour(t)
	p.converses()
	p.model.queue(modelserver.Say(recipe).ThenHang(), modelserver.Say("Two hundred degrees is about right."))
	question := p.utter(0, "What temperature does the oven need?")
	p.says("Please read me the recipe.")
	p.sounds(7)
	p.must(p.sound.Play(p.Context(), soundserver.Microphone, question))
	p.awaitRequests(3)
	if heard := p.hearsUpTo("degrees"); strings.Contains(heard, "window") {
		t.Errorf("the speaker played: %s", heard)
	}
	request := p.model.last()
	p.must(request.Extends(p.model.Requests()[1]))
	kept, cut := strings.CutSuffix(request.Messages[len(request.Messages)-2].Text, history.Unfinished)
	if !cut || !strings.HasPrefix(recipe, kept) || !strings.Contains(kept, "flour") || strings.Contains(kept, "tin.") {
		t.Errorf("the history keeps %q", kept)
	}
	if asked := request.Last().Text; !strings.HasPrefix(asked, "What temperature") {
		t.Errorf("the question arrived as %q", asked)
	}
}

func TestVoiceF14ItDoesNotHearAnAnswerThatBeganBeforeItListened(t *testing.T) {
	p := newParlour(t)
	p.echoes()
	p.setenv("OA_VOICE_SPEAK=true")
	p.model.queue(modelserver.Say(recipe))
	p.oa("Please read me the recipe.")
	p.sounds(3)
	p.holds(p.oa("--continue", "/listen auto"), "The microphone is on")
	p.holds(p.hearsUpTo("window"), "eggs", "butter", "spoon")
	if entries := p.entries(); entries[len(entries)-1].Text != recipe {
		t.Errorf("the history is %+v", entries)
	}
}

func TestVoiceLosesOnlyASentenceWhenItsChildIsKilled(t *testing.T) {
	p := newParlour(t)
	p.echoes()
	p.converses()
	p.model.queue(modelserver.Say(recipe))
	p.says("Please read me the recipe.")
	p.sounds(5)
	child, err := strconv.Atoi(regexp.MustCompile(`oa-senses is process (\d+)`).FindStringSubmatch(p.oa("status"))[1])
	p.must(err)
	p.must(syscall.Kill(child, syscall.SIGKILL))
	heard := p.hearsUpTo("window")
	// A clause may sound twice, since oa pauses for what may be a person and takes that clause up again.
	_, rest, _ := strings.Cut(heard, "oven")
	if p.holds(heard, "first", "oven", "eggs", "butter", "spoon"); strings.Contains(rest, "first") {
		t.Errorf("it began again: %s", heard)
	}
	if requests := len(p.model.Requests()); requests != 2 {
		t.Errorf("it took its own words for a request: %q", p.model.last().Last().Text)
	}
	p.says("What time is it in London?")
	p.awaitRequests(3)
	if entries := p.entries(); entries[len(entries)-3].Text != recipe && entries[len(entries)-2].Text != recipe {
		t.Errorf("the history is %+v", entries)
	}
}

func TestVoicePushToTalkSendsOnRelease(t *testing.T) {
	p := newParlour(t)
	p.holds(p.oa("/listen stop"), "off already")
	p.holds(p.oa("/listen toggle"), "The microphone is on", "toggle it again")
	p.holds(p.oa("status"), "the microphone is on")
	p.says("What time is it in London?")
	p.holds(p.oa("/listen toggle"), "The microphone is off.")
	p.awaitRequests(2)
	if p.holds(p.model.last().Last().Text, "time is it in London"); strings.Contains(p.oa("status"), "microphone") {
		t.Error("the microphone is still on")
	}
}

func TestVoiceIsChosenOnlyIfItWorks(t *testing.T) {
	p := newParlour(t)
	p.setenv("OA_VOICE_NAME=")
	p.write("broken.onnx", "no model")
	p.write("broken.onnx.json", "{}")
	for _, command := range []string{"/voice nobody", "/voice broken.onnx", "/voice xx_XX-none-low", "/listen huge", "/listen ./nowhere"} {
		if c := p.start(command).wait(); c.cmd.ProcessState.Success() || p.read(p.home+"/config.json") != "" {
			t.Errorf("%s gave %s%s and saved %s", command, &c.stdout, &c.stderr, p.read(p.home+"/config.json"))
		}
	}
	p.holds(p.oa("/voice list"), "en_US-ljspeech-medium", "installed")
	p.holds(p.oa("/voice ljspeech"), "en_US-ljspeech-medium")
	p.hears()
	p.model.queue(modelserver.Say("The weather will be dry tomorrow."))
	p.oa("A typed question.")
	p.holds(p.hears(), "weather")
	p.holds(p.oa("/voice"), "no longer spoken")
}

func TestVoiceCannotApproveLeavingTheSandbox(t *testing.T) {
	p := newParlour(t)
	p.converses()
	p.model.queue(modelserver.Call("shell", `{"command":"touch outside","unsandboxed":true}`))
	p.says("Please publish the new release.")
	p.holds(p.hears(), "sandbox")
	p.says("Yes, go ahead.")
	if p.holds(p.hears(), "cannot"); p.exists("outside") {
		t.Fatal("the command ran")
	}
	p.oa("/config voice.approve true")
	p.says("Yes, go ahead.")
	p.await("the command", func() bool { return p.exists("outside") })
}
