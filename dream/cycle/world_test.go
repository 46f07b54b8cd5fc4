package cycle

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/oa/oa/dream/desk"
	"github.com/oa/oa/dream/desk/desktest"
	"github.com/oa/oa/dream/lucid"
	"github.com/oa/oa/dream/proposal"
	"github.com/oa/oa/dream/report"
	"github.com/oa/oa/dream/shift"
	"github.com/oa/oa/dream/shift/shifttest"
	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/project"
	"github.com/oa/oa/scheduler/alarm/alarmtest"
)

const (
	stats = "def mean(values):\n    total = sum(values)\n    return total / len(values)\n\n\ndef last(values):\n    return values[len(values)]\n"
	index = proposal.Folder + "/" + proposal.IndexFile
)

// A world is a project with a fault, and a model that finds it.
type world struct {
	*testing.T
	*Service
	dir   string
	desk  *desktest.Desk
	rig   *shifttest.Rig
	clock *alarmtest.Clock
	// answers has the model's reply to each prompt. It finds nothing outside stats.py.
	answers map[string]string
}

func newWorld(t *testing.T, newRig shifttest.Maker) *world {
	t.Helper()
	w := &world{T: t, clock: alarmtest.New(time.Now()), answers: map[string]string{
		"analyse":    `{"findings":[{"quote":"return total / len(values)","line":40,"problem":"mean divides by zero for an empty list of values."}]}`,
		"pragmatist": `{"change":"Raise ValueError at the top of mean when nothing is given.","title":"Refuse an empty list in mean"}`,
		"prune":      `{"holds":true}`, "memory": `{"verdict":"same"}`,
	}}
	w.dir, _ = filepath.EvalSymlinks(t.TempDir())
	w.write("stats.py", stats)
	w.desk = desktest.New(w.dir)
	w.desk.Values = new(config.Values)
	w.desk.OnAsk = func(_ context.Context, q feature.Question) (desk.Answer, error) {
		for name, answer := range w.answers {
			if q.System == prompt(name) && (name != "analyse" || strings.Contains(q.Text, "File stats.py")) {
				return desk.Answer{Text: answer, Tokens: 100}, nil
			}
		}
		return desk.Answer{Text: "{}", Tokens: 100}, nil
	}
	home := config.Home{Dir: t.TempDir()}
	wire := func(r *shifttest.Rig) {
		changes := lucid.New(lucid.Config{DB: r.DB, Home: home, Desk: w.desk, Engine: r.Engine, Detect: func(desk.Maker, string) string { return "grep -q ValueError stats.py" }})
		book := proposal.NewBook(r.DB)
		var err error
		w.Service, err = New(Config{
			DB: r.DB, Desk: w.desk, Shifts: r.Engine, Lucid: changes, Proposals: book, Clock: w.clock,
			Reports: &report.Reporter{Shifts: r.Engine, Proposals: book, Lucid: changes},
		})
		w.must(err)
	}
	if newRig != nil {
		w.rig = newRig(w.desk, wire, Tables, proposal.Tables, lucid.Tables)
	} else {
		w.rig = shifttest.New(t, w.desk, wire, Tables, proposal.Tables, lucid.Tables)
	}
	return w
}

func (w *world) must(err error) {
	if w.Helper(); err != nil {
		w.Fatal(err)
	}
}

func (w *world) write(name, text string) {
	w.must(os.MkdirAll(filepath.Dir(filepath.Join(w.dir, name)), 0o755))
	w.must(os.WriteFile(filepath.Join(w.dir, name), []byte(text), 0o644))
}

func (w *world) read(name string) string {
	text, _ := os.ReadFile(filepath.Join(w.dir, name))
	return string(text)
}

func (w *world) holds(text string, parts ...string) {
	w.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			w.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

func (w *world) try(line string) (string, error) {
	caller := &feature.Caller{Project: project.Project{Root: w.dir, Dir: w.dir}, Settings: w.settings(), Environ: []string{"TZ=UTC"}}
	return w.command(w.Context(), caller, line)
}

func (w *world) settings() *config.Values {
	values, err := config.NewLoader(config.NewSchema(Settings()...), config.Home{Dir: w.TempDir()}).Load(config.Input{})
	w.must(err)
	return values
}

func (w *world) run(line string) string {
	w.Helper()
	text, err := w.try(line)
	w.must(err)
	return text
}

// dream returns the progress and the report of the work that a command starts.
func (w *world) dream(line string) string {
	w.Helper()
	w.run(line)
	started, err := w.Shifts.List(shift.Filter{Limit: 1})
	w.must(err)
	ended := w.rig.Wait(started[0].ID)
	return strings.Join(w.rig.Said(ended.ID), "\n") + "\n" + ended.Report
}

func (w *world) wantProposals(count int) []proposal.Proposal {
	w.Helper()
	all, err := w.Proposals.List(w.dir)
	if w.must(err); len(all) != count {
		w.Fatalf("want %d proposals, have %+v", count, all)
	}
	return all
}

func (w *world) wantDreams(count int) {
	w.Helper()
	all, err := w.Shifts.List(shift.Filter{Kind: Kind})
	if w.must(err); len(all) != count {
		w.Fatalf("at %s, want %d dreams, have %d: %s", w.clock.Now(), count, len(all), w.run("status"))
	}
}

// remember takes each topic and then its text.
func (w *world) remember(source string, pairs ...string) {
	for i := 0; i < len(pairs); i += 2 {
		w.must(w.desk.Remember(w.desk.Maker, desk.Fact{Topic: pairs[i], Text: pairs[i+1], Changed: time.Unix(int64(i+1), 0)}, source))
	}
}

func (w *world) facts() map[string]string {
	facts, _ := w.desk.Facts(w.desk.Maker)
	texts := map[string]string{}
	for _, f := range facts {
		texts[f.Topic] = f.Text
	}
	return texts
}

// shown is all that the model has been sent.
func (w *world) shown() (text string) {
	for _, q := range w.desk.Questions() {
		text += q.Text
	}
	for _, turn := range w.desk.Turns() {
		text += turn.Input
	}
	return text
}
