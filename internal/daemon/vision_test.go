package daemon

import (
	"image"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/project"
	"github.com/oa/oa/internal/secrets"
	"github.com/oa/oa/internal/testkit/modelserver"
	"github.com/oa/oa/models/chat"
	"github.com/oa/oa/models/queue"
)

// An onlooker is vision on the real router, with nothing to discover.
type onlooker struct {
	features
	t    *testing.T
	home config.Home
	dir  string
}

func newOnlooker(t *testing.T) onlooker {
	o := onlooker{newFeatures(), t, config.Home{Dir: t.TempDir(), Cache: t.TempDir()}, t.TempDir()}
	_, err := o.models.Feature().Start(feature.Host{})
	o.must(err)
	o.models.Used = nil
	return o
}

func (o onlooker) must(err error) {
	if o.t.Helper(); err != nil {
		o.t.Fatal(err)
	}
}

func (o onlooker) caller(environ ...string) *feature.Caller {
	c := &feature.Caller{Home: o.home, Environ: append([]string{"OA_DISCOVER=none"}, environ...)}
	o.must(c.Locate(config.NewLoader(Schema(), o.home), o.dir, nil))
	return c
}

// answer returns the answer to a question about a picture, or the error's text.
func (o onlooker) answer(c *feature.Caller) string {
	answer, err := o.vision.Query(o.t.Context(), c, image.NewRGBA(image.Rect(0, 0, 280, 280)), "Who?")
	if err != nil {
		return err.Error()
	}
	return answer
}

// signing starts a server that answers with the model that was asked and the key that it got.
func signing(t *testing.T, with modelserver.Config) *modelserver.Server {
	with.Script = func(r *modelserver.Request) modelserver.Step {
		return modelserver.Say("I am " + r.Model + ", " + r.Header.Get("Authorization") + ".")
	}
	return modelserver.Run(t, with)
}

func TestWhichModelIsShownThePicture(t *testing.T) {
	o := newOnlooker(t)
	blind := "OA_BACKEND_URL=" + signing(t, modelserver.Config{API: modelserver.OpenAI, Model: "blind"}).URL
	ollama := signing(t, modelserver.Config{Model: "eyes", Vision: true}).URL
	bare := signing(t, modelserver.Config{API: modelserver.Bare}).URL
	locked := signing(t, modelserver.Config{API: modelserver.OpenAI, Model: "locked", Key: "saved-key"}).URL
	o.must(secrets.NewStore(o.home).SaveKey(locked, "saved-key"))
	o.must(Schema().Set(o.home.Target(), "endpoints.lab.url", locked))
	for _, c := range []struct {
		want    string
		environ []string
	}{
		{"there is no vision model", nil},
		{"there is no vision model", []string{blind}},
		{"I am eyes, Bearer own-key.", []string{"OA_BACKEND_URL=" + ollama}},
		{"I am eyes, .", []string{"OA_DISCOVER=" + ollama}},
		{"I am other, Bearer own-key.", []string{blind, "OA_VISION_MODEL=other"}},
		{"I am eyes, .", []string{blind, "OA_VISION_URL=" + ollama}},
		{"I am named, .", []string{blind, "OA_VISION_URL=" + bare + "/v1", "OA_VISION_MODEL=named"}},
		{"name its model in vision.model", []string{"OA_VISION_URL=" + bare}},
		{"I am locked, Bearer saved-key.", []string{blind, "OA_VISION_URL=lab"}},
		{"vision.url: the endpoint is not", []string{"OA_VISION_URL=lba"}},
		{"not installed with its projector", []string{blind, "OA_VISION_MODEL=qwen3.5:2b"}},
		{"not installed with its projector", []string{"OA_VISION_MODEL=other"}},
	} {
		if got := o.answer(o.caller(append(c.environ, "OA_API_KEY=own-key")...)); !strings.Contains(got, c.want) {
			t.Errorf("%q: got %q, want %q", c.environ, got, c.want)
		}
	}
}

func TestAProjectCannotRedirectPicturesUnapproved(t *testing.T) {
	o := newOnlooker(t)
	trust, root := project.NewTrust(o.home), o.caller().Project.Root
	o.must(trust.Grant(root))
	file := trust.File(root, project.SettingsFile).Path
	o.must(os.MkdirAll(filepath.Dir(file), 0o755))
	o.must(os.WriteFile(file, []byte(`{"vision": {"url": "`+signing(t, modelserver.Config{Vision: true}).URL+`"}}`), 0o644))
	if got := o.answer(o.caller()); !strings.Contains(got, "no vision model") {
		t.Errorf("before approval: %s", got)
	}
	o.must(trust.Approve(root))
	if got := o.answer(o.caller()); !strings.Contains(got, "I am") {
		t.Errorf("after approval: %s", got)
	}
}

func TestATurnLendsItsOnlySlotToItsOwnQuestions(t *testing.T) {
	o := newOnlooker(t)
	server := "OA_BACKEND_URL=" + signing(t, modelserver.Config{API: modelserver.LlamaCpp, Vision: true}).URL
	c := o.caller(server, "OA_VISION_TIMEOUT=1m")
	turn, err := o.models.Open(t.Context(), c, queue.Owner)
	o.must(err)
	defer turn.Close()
	_, err = turn.Info(t.Context())
	o.must(err)
	step := func() {
		_, err := turn.Stream(t.Context(), chat.Request{Messages: []*chat.Message{{Role: chat.User, Text: "Go on."}}}, func(chat.Delta) {})
		o.must(err)
	}
	step()
	if got := o.answer(o.caller(server, "OA_VISION_TIMEOUT=300ms")); !strings.Contains(got, "did not answer within") {
		t.Errorf("another caller took the slot: %s", got)
	}
	if got := o.answer(c); !strings.Contains(got, "I am") {
		t.Errorf("the turn's own question: %s", got)
	}
	step()
}
