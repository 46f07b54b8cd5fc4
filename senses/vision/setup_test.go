package vision

import (
	"errors"
	"strings"
	"testing"

	"github.com/oa/oa/internal/doctor"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/testkit/modelserver"
)

func TestSetUpInstallsOnlyWhatIsMissing(t *testing.T) {
	w := newWorld(t)
	expect := func(job, said string, installs int, level doctor.Level) {
		t.Helper()
		var out strings.Builder
		w.installs = 0
		if err := w.SetUp(t.Context(), w.caller(), feature.Console{Out: &out, Job: job}); err != nil {
			out.WriteString("error: " + err.Error())
		}
		if finding := w.Check(t.Context(), w.caller())[0]; !strings.HasPrefix(out.String(), said) || w.installs != installs || finding.Level != level {
			t.Errorf("after %d installs: %s\n%+v", w.installs, &out, finding)
		}
	}
	expect("", "The vision model is new-model", 1, doctor.Warn)
	expect("another job", "", 0, doctor.Warn)
	w.installErr = errors.New("403")
	expect("", "Going on without a vision model: 403", 1, doctor.Warn)
	expect(Job, "error: there is no vision model: 403", 1, doctor.Warn)

	w.installed = modelserver.Run(t, modelserver.Config{Model: "qwen3.5:2b"})
	expect("", "The vision model is qwen3.5:2b", 0, doctor.OK)
	w.discover = []string{newMoondream(t, stationHealth).URL}
	expect("", "The vision model is Moondream Station", 0, doctor.OK)
	w.model("cannot-point")
	expect("", "The vision model is cannot-point", 0, doctor.Warn)
	w.flags[serverURL.Name()] = cloudName
	expect("", "Going on without a vision model: vision.url selects", 0, doctor.Fail)
}
