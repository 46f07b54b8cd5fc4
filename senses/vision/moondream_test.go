package vision

import (
	"errors"
	"image"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/sight"
)

func square() image.Image { return screen(image.Rect(0, 0, 900, 500), image.Pt(700, 120)) }

func (w *world) ask() (string, error) { return w.Query(w.Context(), w.caller(), square(), "Red?") }

func TestAStationIsFoundAndAsked(t *testing.T) {
	w := newWorld(t)
	other, station := newMoondream(t, `{"status":"ok"}`), newMoondream(t, stationHealth)
	w.discover = []string{other.URL, strings.TrimPrefix(station.URL, "http://")}
	w.environ = []string{keyVariable + "=" + key}

	if caption, err := w.Caption(t.Context(), w.caller(), square()); caption != "A red square." {
		t.Errorf("caption: %q, %v", caption, err)
	}
	if answer, err := w.ask(); answer != "Yes." {
		t.Errorf("query: %q, %v", answer, err)
	}
	boxes, err := w.Detect(t.Context(), w.caller(), square(), "red")
	if want := image.Rect(688, 108, 712, 132); len(boxes) != 1 || !want.Inset(2).In(boxes[0]) || !boxes[0].In(want.Inset(-2)) {
		t.Errorf("detect: %v, %v", boxes, err)
	}
	spots, err := w.Point(t.Context(), w.caller(), square(), "red")
	if len(spots) != 1 || !spots[0].Sure || distance(spots[0], sight.Spot{X: 700, Y: 120}) > 2 {
		t.Errorf("point: %v, %v", spots, err)
	}

	calls := station.seen()
	if calls[1].Question != "Red?" || calls[2].Object != "red" || calls[0].Timeout < 31 {
		t.Errorf("the fields were %q, %q, %v", calls[1].Question, calls[2].Object, calls[0].Timeout)
	}
	if slices.ContainsFunc(calls, func(c moondreamCall) bool { return c.key != "" }) || len(other.seen())+len(w.cloud.seen()) > 0 {
		t.Error("the key or a picture went astray")
	}
}

// stationsEverywhere answers for any host, with no network.
type stationsEverywhere struct{}

func (stationsEverywhere) RoundTrip(r *http.Request) (*http.Response, error) {
	reply := httptest.NewRecorder()
	answering(http.StatusOK, stationHealth)(reply, r)
	return reply.Result(), nil
}

func TestOnlyAStationOnThisMachineIsFound(t *testing.T) {
	client := &http.Client{Transport: stationsEverywhere{}}
	if root := findStation(t.Context(), client, []string{"192.0.2.1:2020", "http://box.invalid:2020", "localhost:2020"}); root != "http://localhost:2020" {
		t.Errorf("it found %q", root)
	}
}

func TestAStationsFailures(t *testing.T) {
	busy := answering(200, `{"error":"Queue is full"}`)
	for want, faults := range map[string][]http.HandlerFunc{
		"ran out of time":            {answering(200, `{"error":"Request timeout","status":"timeout"}`)},
		"is busy":                    {busy, busy, busy, busy},
		"failed: out of memory":      {busy, answering(200, `{"error":"out of memory"}`)},
		"running no model":           {answering(503, `{"detail":"Inference service not running"}`)},
		"not answer as Moondream":    {answering(200, `{}`)},
		"check the setting":          {answering(200, `<html>`)},
		"empty answer":               {answering(200, `{"answer":" "}`)},
		"did not answer within 50ms": {func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }},
	} {
		t.Run(want, func(t *testing.T) {
			t.Parallel()
			w := newWorld(t)
			w.model("qwen3-vl", "I was not to be asked.")
			w.flags[serverURL.Name()] = newMoondream(t, "", faults...).URL + "/v1/"
			if strings.HasSuffix(want, "50ms") {
				w.flags[patience.Name()] = "50ms"
			}
			_, err := w.ask()
			w.fails(err, want)
		})
	}
}

func TestANamedServerThatIsDownHasNoFallback(t *testing.T) {
	w := newWorld(t)
	w.model("qwen3-vl", "I was not to be asked.")
	broken := newMoondream(t, "")
	broken.Config.Handler = http.HandlerFunc(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	w.flags[serverURL.Name()] = broken.URL
	_, err := w.ask()
	w.fails(err, "cannot reach the vision model")
}

const key = "eyJhbGciOi-7f3a9c"

func TestTheCloudIsUsedOnlyWhenSelected(t *testing.T) {
	w := newWorld(t)
	w.flags[serverURL.Name()] = cloudName
	_, err := w.ask()
	w.fails(err, keyVariable)

	w.flags[serverURL.Name()], w.environ = "", []string{keyVariable + "=" + key}
	_, err = w.ask()
	if need, ok := errors.AsType[*feature.NeedsSetup](err); !ok || need.Feature != "desktop" || !errors.Is(err, sight.ErrNoModel) || len(w.cloud.seen()) > 0 {
		t.Errorf("with a key alone: %v", err)
	}

	// The second caller has no client, and so no variables.
	for i, selection := range []string{cloudName, w.cloud.URL} {
		w.flags[serverURL.Name()] = selection
		_, err = w.ask()
		w.must(err)
		if call := w.cloud.seen()[i]; call.key != key || call.Timeout != 0 {
			t.Errorf("%s got the key %q and the timeout %v", selection, call.key, call.Timeout)
		}
		w.environ = nil
	}
	if redactor, err := w.caller().Redactor(); err != nil || strings.Contains(redactor.Redact(key), key) {
		t.Errorf("the kept key is not redacted: %v", err)
	}

	elsewhere := newMoondream(t, "")
	w.flags[cloudURL.Name()], w.flags[serverURL.Name()] = elsewhere.URL, cloudName
	_, err = w.ask()
	w.fails(err, "needs a key")
}

func TestTheKeyStaysOutOfRedirectsAndErrors(t *testing.T) {
	w := newWorld(t)
	elsewhere := newMoondream(t, "")
	cloud := newMoondream(t, "", http.RedirectHandler(elsewhere.URL+"/v1/query", http.StatusTemporaryRedirect).ServeHTTP,
		answering(400, `{"error":"bad: `+key+`"}`), answering(401, ""))
	w.flags[cloudURL.Name()], w.flags[serverURL.Name()], w.environ = cloud.URL, cloudName, []string{keyVariable + "=" + key}
	for _, want := range []string{"redirects", "bad: [redacted]", "refused the key"} {
		_, err := w.ask()
		w.fails(err, want)
	}
	if len(elsewhere.seen()) > 0 {
		t.Error("the redirect was followed")
	}
}
