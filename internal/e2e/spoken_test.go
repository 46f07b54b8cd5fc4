//go:build linux

package e2e

import (
	"strings"
	"testing"

	"github.com/oa/oa/internal/api"
	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/testkit/modelserver"
)

// spoken sends a text as a terminal does on a spoken "send".
func (w *world) spoken(text string) error { return w.spokenTo("", text) }

func (w *world) spokenTo(session, text string) error {
	client, err := api.OwnerClient(config.Home{Dir: w.home})
	w.must(err)
	_, err = client.Say(w.Context(), api.Submit{Place: api.Place{Dir: w.project, Environ: w.environ}, Session: session, Text: text, Spoken: true})
	return err
}

func TestSpeechCannotWidenRights(t *testing.T) {
	w := newWorld(t)
	w.oa("/approvals ask")
	before := w.read(w.home + "/config.json")
	widening := []string{
		"/approvals auto", "/approvals --local auto", "/config approval auto", "/config set --local approval auto", "/config unset approval",
		"/config sharedFolders /", "/config toolPolicies.blockedTools.shell []", "/config backendUrl " + nowhere, "/endpoint " + nowhere,
		"/config unset voice", "/config unset toolPolicies", "/voice /tmp/a.onnx", "/listen someone/whisper",
	}
	for _, command := range widening {
		if err := w.spoken(command); err == nil || !strings.Contains(err.Error(), "a voice cannot") {
			t.Errorf("%s gave %v", command, err)
		}
	}
	if after := w.read(w.home + "/config.json"); after != before || w.exists(".oa/settings.json") {
		t.Errorf("the settings are now %s", after)
	}
	for _, command := range []string{"/config approval", "/config style concise", "/approvals readonly", "/endpoint"} {
		w.must(w.spoken(command))
	}

	w.oa("/approvals auto --local")
	if w.spoken("/approvals auto") == nil {
		t.Error("a voice gave every project the mode of this one")
	}

	w.oa("/config voice.approve true")
	w.must(w.spoken("/approvals auto"))
	for _, command := range []string{"/config voice.approve false", `/config voice {"approve":false}`} {
		if w.spoken(command) == nil || !strings.Contains(w.oa("config", "get", "voice.approve"), "true") {
			t.Errorf("a voice could give %s", command)
		}
	}
}

func TestSpeechThatSteersATaskBringsItsOwnLimits(t *testing.T) {
	w := newWorld(t)
	w.oa("config", "set", "toolPolicies.blockedTools.file_write", "voice")
	steered := make(chan struct{})
	w.model.queue(call("file_write", "path", "typed", "content", "1"), modelserver.Say("One moment.").When(steered),
		call("file_write", "path", "spoken", "content", "2"))
	task := w.start("Write a file.")
	w.awaitRequests(2)
	w.must(w.spokenTo(w.sessions()[0].ID, "And another."))
	close(steered)
	if task.wait(); !w.exists("typed") || w.exists("spoken") {
		t.Errorf("the typed file exists: %v; the spoken one: %v", w.exists("typed"), w.exists("spoken"))
	}
}
