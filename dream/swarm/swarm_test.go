//go:build unix

package swarm

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/oa/oa/dream/desk"
	"github.com/oa/oa/dream/desk/desktest"
	"github.com/oa/oa/dream/research"
	"github.com/oa/oa/dream/research/logbook"
	"github.com/oa/oa/dream/shift"
	"github.com/oa/oa/dream/shift/shifttest"
	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/feature"
)

// A world is an experiment whose metric is the number in the file cost. The model carries out an idea by writing its last word there.
type world struct {
	*testing.T
	dir  string
	desk *desktest.Desk
	rig  *shifttest.Rig
	// ideas is what the Researcher always answers, and verdict what the Critic says of a diff.
	ideas   []string
	verdict string
	// asked, when set, is called before a question is answered.
	asked func(question string)
}

func newWorld(t *testing.T, newRig shifttest.Maker, ideas ...string) *world {
	w := &world{T: t, ideas: ideas, verdict: `{"cheats":false}`}
	w.dir, _ = filepath.EvalSymlinks(t.TempDir())
	w.write("cost", "100\n")
	w.write("secret", "hunter2\n")
	w.write("autoresearch.md", "# Cheaper\n\n## Files in scope\n\n- cost\n- secret\n")
	w.write("autoresearch.sh", `read -r n <cost; test "$n" -gt 0 || exit 3; echo "METRIC cost=$n"`)
	w.desk = desktest.New(w.dir)
	w.desk.Values, w.desk.OnAsk = new(config.Values), w.answer
	w.desk.OnRun = func(_ context.Context, turn desk.Turn) (desk.Result, error) {
		_, idea, _ := strings.Cut(strings.Replace(turn.Task, "Change cost: ", "The change to try: ", 1), "The change to try: ")
		idea, _, _ = strings.Cut(idea, "\n")
		return desk.Result{Changed: []string{"cost"}}, os.WriteFile(turn.Dir+"/cost", []byte(idea[strings.LastIndex(idea, " ")+1:]+"\n"), 0o644)
	}
	home, _ := filepath.EvalSymlinks(t.TempDir())
	wire := func(rig *shifttest.Rig) {
		s := &Service{Lab: research.New(research.Config{Home: config.Home{Dir: home}, Desk: w.desk, Engine: rig.Engine})}
		s.Readable = func(desk.Maker) (func(string) bool, error) {
			return func(file string) bool { return file != "secret" }, nil
		}
		rig.Engine.Register(shift.Kind{Name: "dream", Title: "Dream", Work: func(r *shift.Run) (shift.End, error) {
			var n Night
			if err := r.Spec(&n); err != nil {
				return shift.End{}, err
			}
			note, err := s.REM(r, n)
			r.OnEnd(func(context.Context, shift.End) error { return r.Report(note) })
			return shift.Ended(shift.Done, "it is over"), err
		}})
	}
	if newRig != nil {
		w.rig = newRig(w.desk, wire)
	} else {
		t.Parallel()
		w.rig = shifttest.New(t, w.desk, wire)
	}
	return w
}

func (w *world) answer(_ context.Context, q feature.Question) (desk.Answer, error) {
	if w.asked != nil {
		w.asked(q.Text)
	}
	ideas, _ := json.Marshal(w.ideas)
	for member, text := range map[string]string{
		"hypotheses": `{"hypotheses":` + string(ideas) + `}`, "best": `{"best":0}`, "cheats": w.verdict, "file": `{"file":"cost"}`,
		"insight": `{"insight":"This was a failure, so discard it."}`, "cause": `{"cause":"The cost must be a number.","next":""}`,
	} {
		if strings.Contains(string(q.Schema), `"`+member+`"`) {
			return desk.Answer{Text: text, Tokens: 100}, nil
		}
	}
	return desk.Answer{}, fmt.Errorf("no answer to %s", q.Text)
}

func (w *world) write(name, text string) {
	if err := (logbook.Folder{Project: w.dir}).WriteFile(name, []byte(text), 0o644); err != nil {
		w.Fatal(err)
	}
}

func (w *world) read(name string) string {
	data, _ := os.ReadFile(filepath.Join(w.dir, name))
	return string(data)
}

func (w *world) dream(lucid bool) string {
	w.Helper()
	s := w.rig.Run(shift.Order{Kind: "dream", Maker: w.desk.Maker}, Night{Lucid: lucid})
	if s.State != shift.Done {
		w.Fatalf("the dream: %+v\n%s", s.End, strings.Join(w.rig.Said(s.ID), "\n"))
	}
	return s.Report
}

func (w *world) memory() Memory {
	w.Helper()
	m, _, err := decode(w.read(MemoryPath))
	if err != nil {
		w.Fatal(err)
	}
	return m
}

// logged checks that the log has these runs after its baseline, and that the memory agrees.
func (w *world) logged(want ...string) {
	w.Helper()
	book, _ := logbook.Read(w.dir)
	var runs, entries []string
	for _, run := range book.Current().Runs {
		runs = append(runs, run.Description+": "+string(run.Status))
	}
	for _, e := range w.memory().ExperimentLog {
		entries = append(entries, e.Hypothesis+": "+e.Status)
	}
	if want = append([]string{"baseline: kept"}, want...); !slices.Equal(runs, want) || !slices.Equal(entries, want) {
		w.Fatalf("the log has %q\nthe memory %q\nwant %q", runs, entries, want)
	}
}

func (w *world) holds(text string, parts ...string) {
	w.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			w.Errorf("%q is not in:\n%s", part, text)
		}
	}
}

func texts(notes []Note) (all []string) {
	for _, n := range notes {
		all = append(all, n.Text)
	}
	return all
}

func TestFiveRolesRunTheExperimentThroughCrashes(t *testing.T) {
	shifttest.EachCrash(t, 23, func(t *testing.T, newRig shifttest.Maker) {
		w := newWorld(t, newRig, "Make it broken", "Make it 90", "Make it 120")
		w.write(MemoryPath, `{"hypothesis_queue": []}`)
		w.asked = func(string) {
			if book, _ := logbook.Read(w.dir); len(book.Current().Runs) > 1 {
				w.ideas = []string{"make it BROKEN.", "Make it 120"}
			}
		}
		w.desk.Values = values(t, "swarm.detachMonitor", "false")
		w.holds(w.dream(true), "cost went from 100 to 90", "kept: 1 of 3", "no idea that has not failed")
		w.logged("Make it broken: crashed", "Make it 90: kept", "Make it 120: discarded")
		m := w.memory()
		if best := m.BestConfig; best.Value != 90 || best.Baseline != 100 || !slices.Equal(best.Changes, []string{"Make it 90"}) || best.Commit == "" {
			t.Errorf("best_config: %+v", best)
		}
		if !slices.Equal(texts(m.FailedApproaches), []string{"Make it broken", "Make it 120"}) || len(m.HypothesisQueue) > 0 || w.read("cost") != "100\n" ||
			!slices.Equal(texts(m.ArchitecturalInsights), []string{"The cost must be a number.", "This was a failure, so discard it."}) {
			t.Errorf("the memory:\n%s", w.read(MemoryPath))
		}
	})
}

func values(t *testing.T, key, value string) *config.Values {
	loader := config.NewLoader(config.NewSchema(Settings()...), config.Home{Dir: t.TempDir()})
	v, err := loader.Load(config.Input{Flags: map[string]string{key: value}, Getenv: func(string) string { return "" }})
	if err != nil {
		t.Fatal(err)
	}
	return v
}

func TestAFailedChangeIsNotMeasuredAgainUnderOtherWords(t *testing.T) {
	w := newWorld(t, nil, "Make it 120")
	w.desk.Size.Guided = true
	w.dream(true)
	measured := len(w.desk.Commands())
	w.ideas = []string{"Try to make it 120", "Grow it until it is 120"}
	w.dream(true)
	w.logged("Make it 120: discarded", "Grow it until it is 120: discarded")
	if w.holds(w.read(logbook.LogFile), "the change that failed in run 2"); len(w.desk.Commands()) != measured {
		t.Error("it was measured")
	}

	w.write(MemoryPath, strings.Replace(w.read(MemoryPath), `"hypothesis_queue": []`, `"hypothesis_queue": ["Make it 120"]`, 1))
	if w.dream(true); len(w.desk.Commands()) != measured+1 {
		t.Error("it was not measured once on the owner's word")
	}
}

func TestTheCriticMustQuoteTheCheat(t *testing.T) {
	w := newWorld(t, nil, "Make it 1", "Make it 111")
	w.verdict = `{"cheats":true,"line":"111","why":"It is made up."}`
	w.dream(true)
	if book, _ := logbook.Read(w.dir); book.Current().Runs[1].Status != logbook.Kept || !strings.Contains(book.Current().Runs[2].Reason, "It is made up") {
		t.Errorf("the log:\n%s", w.read(logbook.LogFile))
	}
}

func TestTheDetachedMonitorWorksBesideTheResearcherAndNotTheBenchmark(t *testing.T) {
	w := newWorld(t, nil, "Make it broken", "Make it 120")
	changing, analysed := make(chan struct{}), make(chan struct{})
	w.asked = func(question string) {
		if strings.Contains(question, "You are the Monitor") {
			<-changing
			close(analysed)
		}
	}
	change, begin := w.desk.OnRun, sync.OnceFunc(func() { close(changing) })
	w.desk.OnRun = func(ctx context.Context, turn desk.Turn) (desk.Result, error) {
		if len(w.desk.Turns()) == 2 {
			begin()
		}
		return change(ctx, turn)
	}
	w.desk.OnExec = func(ctx context.Context, c desk.Command) (desk.Exit, error) {
		if len(w.desk.Turns()) == 2 && !strings.Contains(w.read(MemoryPath), "must be a number") {
			t.Error("the benchmark began before the analysis had ended")
		}
		return desktest.Shell(ctx, c)
	}
	w.dream(true)
	<-analysed
	w.logged("Make it broken: crashed", "Make it 120: discarded")
}

func TestAPlainDreamOnlyPlans(t *testing.T) {
	w := newWorld(t, nil, "Make it 70", "Make it 80", "Make it 60")
	w.write(MemoryPath, "\uFEFF"+`{"failed_approaches": ["make it 70"], "architectural_insights": ["Less is more"], "mine": {"a": 1}}`)
	w.holds(w.dream(false), "only planned", "of 2 queued: Make it 80")
	asked := w.desk.Questions()
	w.holds(asked[0].Text, "Less is more", "make it 70", "100")
	w.holds(w.read(MemoryPath), `"mine"`, `"best_config": null`, `"experiment_log": []`, `    "Less is more"`)
	files, _ := os.ReadDir(w.dir)
	if w.dream(false); len(w.desk.Commands())+len(w.desk.Turns()) > 0 || len(files) != 5 || len(w.desk.Questions()) != len(asked) || strings.Contains(asked[0].Text, "hunter2") {
		t.Errorf("it ran or wrote something, asked with a full queue, or read what is denied: %v", files)
	}

	w.write(MemoryPath, strings.Replace(w.read(MemoryPath), `"hypothesis_queue": [`, `"hypothesis_queue": [{"text":"Make it 99","by":"Monitor"},"Make it 95",`, 1))
	w.desk.Values = values(t, "swarm.runs", "1")
	w.holds(w.dream(true), "as asked")
	w.logged("Make it 95: kept")
}

func TestNoExperimentCostsNothing(t *testing.T) {
	w := newWorld(t, nil)
	os.Remove(w.dir + "/autoresearch.sh")
	if note := w.dream(true); note != "" || len(w.desk.Questions()) > 0 || w.read(".oa/memory/.gitignore") != "" {
		t.Errorf("the note is %q", note)
	}
}

func TestDamagedMemoryIsKeptReportedAndRebuilt(t *testing.T) {
	w := newWorld(t, nil, "Make it 120")
	w.dream(true)
	for _, damaged := range []string{`{"hypothesis_queue": ["mine",`, `{"hypothesis_queue": [{"idea": "mine"}]}`} {
		w.write(MemoryPath, damaged)
		w.holds(w.dream(false), "was damaged")
		w.logged("Make it 120: discarded")
		kept, _ := filepath.Glob(w.dir + "/.oa/memory/" + damagedPrefix + "*")
		if len(kept) != 1 || w.read(".oa/memory/"+filepath.Base(kept[0])) != damaged || len(w.memory().FailedApproaches) != 1 {
			t.Fatalf("kept: %v", kept)
		}
		os.Remove(kept[0])
	}

	m := w.memory()
	m.FailedApproaches = nil
	edited, _ := encode(m, nil)
	w.write(MemoryPath, string(edited))
	if note := w.dream(false); strings.Contains(note, "damaged") || !strings.Contains(note, "queued: Make it 120") {
		t.Errorf("after the owner has deleted the failure: %s", note)
	}
}

func TestALinkInPlaceOfTheMemoryIsNotFollowed(t *testing.T) {
	w := newWorld(t, nil, "Make it 90")
	outside := filepath.Join(t.TempDir(), "file")
	if err := errors.Join(os.WriteFile(outside, []byte("{}"), 0o644), os.MkdirAll(w.dir+"/.oa/memory", 0o755), os.Symlink(outside, w.dir+"/"+MemoryPath)); err != nil {
		t.Fatal(err)
	}
	if w.holds(w.dream(false), "could not go on", MemoryPath); w.read(MemoryPath) != "{}" {
		t.Error("the file outside was changed")
	}
}

func TestBoundsSpareTheOwnersNotes(t *testing.T) {
	m := Memory{ArchitecturalInsights: []Note{{Text: "mine"}}, ExperimentLog: make([]Entry, 3*mostLogged)}
	for i := range 3 * mostInsights {
		m.ArchitecturalInsights = append(m.ArchitecturalInsights, Note{Text: fmt.Sprint(i), By: evaluator})
	}
	m.trim()
	if got := texts(m.ArchitecturalInsights); len(got) != mostInsights+1 || got[0] != "mine" || got[1] != fmt.Sprint(2*mostInsights) || len(m.ExperimentLog) != mostLogged {
		t.Errorf("insights %v, and %d entries", got, len(m.ExperimentLog))
	}
}

func TestGistTellsHypothesesApart(t *testing.T) {
	for pair, same := range map[[2]string]bool{
		{"Increase the learning rate to 0.01.", "raise `LEARNING_RATE` to 0.01"}: true,
		{"Set the rate to 0.01", "Set the rate to 0.001"}:                        false,
		{"Raise the rate", "Lower the rate"}:                                     false,
		{"Change LAYERS from 2 to 4", "Change LAYERS from 4 to 2"}:               false,
	} {
		if (gist(pair[0]) == gist(pair[1])) != same {
			t.Errorf("%q: the same should be %v", pair, same)
		}
	}
}
