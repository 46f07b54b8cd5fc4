package cycle

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/oa/oa/dream/desk"
	"github.com/oa/oa/dream/proposal"
	"github.com/oa/oa/dream/shift"
	"github.com/oa/oa/dream/shift/shifttest"
	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/feature"
)

func TestACrashAtAnyStepLosesAndDoublesNothing(t *testing.T) {
	shifttest.EachCrash(t, 1, func(t *testing.T, newRig shifttest.Maker) {
		w := newWorld(t, newRig)
		w.remember("", "tests", "Run the tests with pytest.", "testing", "Run the tests with pytest")
		text := w.dream("")
		w.holds(text, "Light sleep", "Patterns", "Deep sleep", "Visionary", "Pragmatist", "Cross-Pollinator", "Synthesizer", "Merged 1 pair", "its cycle is complete")
		p := w.wantProposals(1)[0]
		w.holds(w.read(p.Source()), "# Refuse an empty list in mean", "`stats.py:3`: `return total / len(values)`")
		if rows := strings.Count(w.read(index), "P1 ["); rows != 1 || len(w.facts()) != 1 || len(w.desk.Notices()) != 1 || strings.Count(text, "Proposed P1") != 1 {
			t.Errorf("%d rows, the facts %v, %d notices, and:\n%s", rows, w.facts(), len(w.desk.Notices()), text)
		}
		if notice := w.desk.Notices()[0].Text; !strings.Contains(notice, "P1 Refuse") || !strings.Contains(w.read(proposal.Folder+"/REPORT.md"), "P1 Refuse") {
			t.Errorf("the notice is %q", notice)
		}
	})
}

func TestWhatDoesNotHoldIsPruned(t *testing.T) {
	for _, c := range []struct{ prompt, answer, want string }{
		{"analyse", `{"findings":[{"quote":"return total / count","line":3,"problem":"It divides by zero."}]}`, "cites a line that is not there"},
		{"analyse", `{"findings":[{"line":3,"problem":"It divides by zero."}]}`, "cites a line that is not there"},
		{"analyse", `{"findings":[{"quote":"total = sum(values)","problem":"It should be 'total' instead of 'total'."}]}`, "there already"},
		{"analyse", `{"findings":[{"quote":"total = sum(values)","problem":"A more descriptive name would help."}]}`, "matter of style"},
		{"pragmatist", `{"change":"Guard mean as util.py:12 does.","title":"Guard mean"}`, "util.py:12, which is not there"},
		{"pragmatist", `{"change":"Guard mean as stats.py:99 does.","title":"Guard mean"}`, "stats.py:99, which is not there"},
		{"pragmatist", `{"change":"remove TODO: support empty lists","title":"Support empty lists"}`, "only deletes a remark"},
		{"pragmatist", `{"change":"def mean(values):\n  total = sum(values)","title":"Total the values in mean"}`, "in the file already"},
		{"pragmatist", `{"change":"Fix it.","title":"Fix"}`, "says too little"},
		{"prune", "Let me see {so}.\n```json\n{\"reason\":\"Callers check.\",\"holds\":false}\n```", "second look: Callers check."},
	} {
		w := newWorld(t, nil)
		w.answers[c.prompt] = c.answer
		w.answers["visionary"] = `{"ideas":[{"file":"../stats.py","quote":"def mean(values):","problem":"There is no median.","change":"Add one.","title":"Median"}]}`
		w.holds(w.dream(""), c.want, "Nothing worth proposing")
		w.wantProposals(0)
	}
}

func TestNothingIsProposedTwice(t *testing.T) {
	w := newWorld(t, nil)
	w.dream("")
	w.holds(w.run("reject P1 callers never pass one"), "Rejected P1")
	w.must(os.RemoveAll(filepath.Join(w.dir, proposal.Folder)))

	w.write("stats.py", strings.Repeat("# moved down\n", 20)+stats)
	w.answers["pragmatist"] = `{"change":"Hand back None where there is no data.","title":"Survive missing data"}`
	w.holds(w.dream(""), "an earlier proposal is about the same line")
	w.holds(w.shown(), "callers never pass one")

	w.answers["analyse"] = `{"findings":[{"quote":"def mean(values):","problem":"With no values, mean throws an arithmetic exception."}]}`
	w.answers["prune"] = `{"holds":true,"repeats":1}`
	w.holds(w.dream(""), "it repeats P1, which is rejected")

	w.answers["prune"] = `{"holds":true}`
	w.answers["pragmatist"] = `{"change":"Have mean raise a ValueError if given nothing.","title":"Mean refuses empty lists"}`
	w.holds(w.dream(""), "it repeats P1, which is rejected")
	w.wantProposals(1)

	w.answers["analyse"] = `{"findings":[{"quote":"values[len(values)]","problem":"last reads one past the end of values."}]}`
	w.answers["pragmatist"] = `{"change":"Index with -1 instead.","title":"Fix the index in last"}`
	w.dream("")
	w.holds(w.read(index), "`rejected` P1", "`open` P2", "stats.py:27")
}

func TestASmallModelGetsShortQuestionsAboutNotes(t *testing.T) {
	w := newWorld(t, nil)
	w.must(os.Remove(filepath.Join(w.dir, "stats.py")))
	w.desk.Size = desk.Model{Window: 2048, Guided: true}
	w.write("trip.md", "# Trip\n\nSee [the tickets](tickets.md).\n")
	w.write("diary.md", strings.Repeat("Rain all day, and nothing else.\n", 500)+strings.Repeat("word ", 9000))
	w.answers["pragmatist"] = `{"change":"Write that page, or take the reference out.","title":"Mend the link"}`
	w.answers["answer"] = `{"answer":"They are missing."}`
	w.holds(w.dream("where are the tickets? --web"), "P1 Mend the link (`trip.md:3`)", "unchecked: They are missing.", "did not search the web")
	for _, q := range w.desk.Questions() {
		if tokens := len(q.System+q.Text)/3 + q.MaxTokens; tokens > 2048 {
			t.Errorf("a question needs about %d tokens", tokens)
		}
	}
	if len(w.desk.Turns()) > 0 {
		t.Error("it was given tools")
	}
}

func TestLogicIsReadBeforeAFilesHeader(t *testing.T) {
	w := newWorld(t, nil)
	w.desk.Size = desk.Model{Window: 4096, Guided: true}
	w.write("stats.py", strings.Repeat("import something_long\n", 40)+"\n"+strings.Repeat("# A remark of some length.\n", 5)+stats)
	w.dream("")
	first := w.desk.Questions()[0]
	if w.holds(string(first.Schema), "return total / len(values)"); strings.Contains(string(first.Schema), "remark") {
		t.Errorf("it may quote a comment: %s", first.Schema)
	}
}

func TestADeepDreamReadsOnUntilNothingIsLeft(t *testing.T) {
	w := newWorld(t, nil)
	for i := range 15 {
		w.write(fmt.Sprintf("part%d.py", i), fmt.Sprintf("size = %d\n", i))
	}
	var cycles []Cycle
	w.InREM = func(_ *shift.Run, c Cycle) (string, error) {
		cycles = append(cycles, c)
		return "The loss fell.", nil
	}
	w.holds(w.dream(`--until "in 2 hours" deep --web`), "everything has been read", "The loss fell.")
	for i := range 15 {
		w.holds(w.shown(), fmt.Sprintf("| size = %d\n", i))
	}
	if turn := w.desk.Turns()[0]; len(cycles) < 3 || cycles[0].Last || !cycles[len(cycles)-1].Last || turn.Origin != desk.Dream || turn.Writable != "" || !turn.Web {
		t.Errorf("the cycles are %+v, and the turn's place %+v", cycles, turn.Place)
	}
	w.wantProposals(1)
}

func TestTheReportHasTheExperimentsLatestResult(t *testing.T) {
	w := newWorld(t, nil)
	for i := range 40 {
		w.write(fmt.Sprintf("part%d.py", i), fmt.Sprintf("size = %d\n", i))
	}
	var latest string
	w.InREM = func(_ *shift.Run, c Cycle) (string, error) {
		if c.Last {
			return "", nil
		}
		latest = fmt.Sprintf("The best run is of cycle %d.", c.Number)
		return latest, nil
	}
	report := w.dream(`--until "in 2 hours" deep`)
	if w.holds(report, latest); strings.Count(report, "The best run") != 1 {
		t.Errorf("it shows outdated results:\n%s", report)
	}
}

func TestALucidDreamImplementsWhatTheOwnerEdited(t *testing.T) {
	w := newWorld(t, nil)
	w.desk.OnRun = func(_ context.Context, turn desk.Turn) (desk.Result, error) {
		if turn.Origin != desk.Lucid || !strings.Contains(turn.Task+turn.Input, "Say why, too.") {
			return desk.Result{}, nil
		}
		return desk.Result{Changed: []string{"file_write"}}, os.WriteFile(filepath.Join(turn.Dir, "stats.py"), []byte(stats+"# ValueError\n"), 0o644)
	}
	w.dream("")
	source := w.wantProposals(1)[0].Source()
	w.write(source, w.read(source)+"\nSay why, too.\n")
	w.holds(w.dream("lucid"), "## Branches", "is ready on oa/dream-1", "`grep -q ValueError stats.py` passed", "kept 1 of 1")
	if w.holds(w.run("review P1"), "+# ValueError"); w.read("stats.py") != stats {
		t.Error("the checkout has changed")
	}
	w.holds(w.dream("accept P1"), "Accepted change 1")
	w.holds(w.read("stats.py")+w.read(index)+w.run("report"), "# ValueError", "`accepted` P1", "was accepted")

	w.write("idea.md", "# Do nothing\n")
	asked := len(w.desk.Questions())
	if w.holds(w.dream("lucid --proposal idea.md"), "change 2 was tried and not kept"); len(w.desk.Questions()) != asked {
		t.Error("it dreamt as well")
	}
}

func TestAModelThatSaysNothingIsNotCalledSatisfied(t *testing.T) {
	w := newWorld(t, nil)
	w.desk.OnAsk = func(context.Context, feature.Question) (desk.Answer, error) {
		return desk.Answer{}, errors.New("bad key")
	}
	w.holds(w.dream(""), "failed", "bad key")
	w.desk.OnAsk = func(context.Context, feature.Question) (desk.Answer, error) { return desk.Answer{Text: "Hello!"}, nil }
	text := w.dream("")
	if w.holds(text, "for the first time", "3 could not be used"); strings.Contains(text, "Nothing worth") {
		t.Error(text)
	}
}

func TestStopAndTheBudgetEndTheNight(t *testing.T) {
	w := newWorld(t, nil)
	ended := w.rig.Run(shift.Order{Kind: Kind, Maker: w.desk.Maker, Budget: shift.Budget{Tokens: 150}}, spec{Deep: true})
	if w.holds(ended.Report, "Why it ended: Dream 1 reached a limit: its 150 tokens are spent", "200 tokens"); len(w.desk.Questions()) != 2 {
		t.Errorf("%d questions", len(w.desk.Questions()))
	}
	w.desk.OnAsk = func(ctx context.Context, _ feature.Question) (desk.Answer, error) {
		<-ctx.Done()
		return desk.Answer{}, ctx.Err()
	}
	_, err := w.Shifts.Start(shift.Order{Kind: Kind, Maker: w.desk.Maker, Automatic: true}, spec{})
	w.must(err)
	w.holds(w.run(""), "Dream 3 has started")
	if _, err := w.try("deep"); !errors.Is(err, shift.ErrRunning) {
		t.Errorf("a second dream: %v", err)
	}
	w.holds(w.run("stop")+w.run("stop"), "Dream 3 was stopped", "No dream is running")
	w.holds(w.read(proposal.Folder+"/REPORT.md"), "Why it ended: Dream 3 was stopped", "you asked for another dream", "Dream 1 reached a limit")
}

func TestASmallBudgetStillBringsAProposal(t *testing.T) {
	w := newWorld(t, nil)
	for i := range 8 {
		w.write(fmt.Sprintf("part%d.py", i), "size = 1\n")
	}
	ended := w.rig.Run(shift.Order{Kind: Kind, Maker: w.desk.Maker, Budget: shift.Budget{Tokens: 600}}, spec{})
	w.holds(ended.Report, "P1 Refuse", "its cycle is complete", "left some steps out", "7 passages still to read")
}

func TestTheLastOfTheDaysBudgetStillBringsAProposal(t *testing.T) {
	w := newWorld(t, nil)
	for i := range 8 {
		w.write(fmt.Sprintf("part%d.py", i), "size = 1\n")
	}
	values, err := config.NewLoader(config.NewSchema(shift.Settings()...), config.Home{Dir: t.TempDir()}).Load(config.Input{Flags: map[string]string{"unattended.dailyTokens": "600"}})
	w.must(err)
	w.desk.Values = values
	ended := w.rig.Run(shift.Order{Kind: Kind, Maker: w.desk.Maker, Automatic: true}, spec{})
	w.holds(ended.Report, "P1 Refuse", "its cycle is complete", "left some steps out")
}

func TestPrivateFilesAreNotRead(t *testing.T) {
	w := newWorld(t, nil)
	outside := filepath.Join(t.TempDir(), "outside.py")
	w.must(os.WriteFile(outside, []byte("hush = 1\n"), 0o600))
	if err := os.Symlink(outside, filepath.Join(w.dir, "link.py")); err != nil {
		t.Skip(err)
	}
	w.write(".gitignore", "ignored.py\n")
	for _, name := range []string{".env", "server.key", "ignored.py", "denied.py", "secrets.yaml", ".oa/dreams/old.md"} {
		w.write(name, "hush = 1 # FIXME: this is not to be seen\n")
	}
	w.Readable = func(desk.Maker) (func(string) bool, error) {
		return func(path string) bool { return path != "denied.py" }, nil
	}
	if w.dream(""); strings.Contains(w.shown(), "hush") || strings.Contains(w.shown(), "FIXME") {
		t.Error(w.shown())
	}
}

func TestF22MergingLosesNoFactAndCanBeUndone(t *testing.T) {
	w := newWorld(t, nil)
	w.remember("", "deploy", "Deploy on Friday after the tests pass.", "deploying", "Never deploy on Friday after the tests pass.",
		"staging", "The port is 8080.", "production", "The port is 8080.", "style", "Tabs, not spaces.", "editor", "She uses Vim.")
	w.remember("dream-9-notes", "guess", "Tabs, not spaces.")
	before := w.facts()
	w.holds(w.dream(""), "Merged 2 pairs", "/dream undo 1")
	after := w.facts()
	w.holds(after["deploy"], "Deploy on Friday", "Never deploy on Friday")
	if w.holds(after["staging"], "8080", "production"); len(after) != 5 || after["style"] != before["style"] {
		t.Errorf("the facts are %v", after)
	}
	w.holds(w.run("undo"), "Dream 1", "deploying")
	if w.dream(""); !maps.Equal(w.facts(), before) {
		t.Errorf("after the undo and another dream, the facts are %v", w.facts())
	}

	w.answers["memory"] = `{"verdict":"contradict"}`
	w.remember("", "backup", "Backups run nightly at 02:00.", "backups", "Backups run nightly at 04:00.")
	if w.holds(w.dream(""), "backup and backups may contradict"); len(w.facts()) != len(before)+2 {
		t.Errorf("the facts are %v", w.facts())
	}
}

func TestF22AMemoryThatIsEditedMeanwhileIsLeftAlone(t *testing.T) {
	w := newWorld(t, nil)
	w.remember("", "a", "Backups run nightly at two.", "b", "The backups are run nightly, at two.")
	w.desk.OnAsk = func(_ context.Context, q feature.Question) (desk.Answer, error) {
		if q.System != prompt("memory") {
			return desk.Answer{Text: "{}"}, nil
		}
		return desk.Answer{Text: `{"verdict":"same"}`}, w.desk.Merge(w.desk.Maker, []string{"b"}, desk.Fact{Topic: "b", Text: "Just typed."}, "")
	}
	if w.dream(""); w.facts()["b"] != "Just typed." || len(w.facts()) != 2 {
		t.Errorf("the facts are %v", w.facts())
	}
}

func TestTheScanFindsLeads(t *testing.T) {
	w := newWorld(t, nil)
	var copied strings.Builder
	for i := range 10 {
		fmt.Fprintf(&copied, "register(handler_number_%d, options)\n", i)
	}
	w.write("a.py", copied.String()+"try:\n    go()\nexcept:\n    pass\ntry:\n    go()\nexcept KeyError:\n    pass\n# FIXME: loses the last row\nname = 'TODO list of the week'\n")
	w.write("b.py", copied.String())
	w.write("notes/n.md", "[a](../a.py) [b](gone.md) [c](https://example.com/x.md) `[d](code.md)`\n- [ ] Pay by 2001-01-01\n- [x] Paid by 2001-01-01\n```\n[e](fenced.md)\n```\n")
	files, err := w.load(t.Context(), w.desk.Maker)
	w.must(err)
	leads, err := scan(w.dir, files, w.clock.Now())
	w.must(err)
	var found []string
	for _, l := range leads {
		found = append(found, fmt.Sprint(l.Evidence))
	}
	if want := []string{"[a.py:19]", "[a.py:13]", "[notes/n.md:1]", "[notes/n.md:2]", "[b.py:1 a.py:1]"}; !slices.Equal(found, want) {
		t.Errorf("found %v", found)
	}
}

func TestMistakesAreNamed(t *testing.T) {
	w := newWorld(t, nil)
	for line, want := range map[string]string{
		"stauts": "/dream status", "--untl 7": "--until", "--until": "needs a value", "--until never": "--until:", "--proposal a.md": "lucid --proposal",
		"lucid --proposal gone.md": "cannot be read", "review the whole parser": "in quotes", "accept": "no change is waiting", "reject P7": "no proposal",
		"undo 4": "no dream", "auto deep": "say when", "auto --idle soon": "45m", "auto whenever": "whenever",
	} {
		_, err := w.try(line)
		w.holds(fmt.Sprint(err), want)
	}
	w.wantDreams(0)
	w.holds(w.dream(`"deep copies: what's wrong?"`), "Dream 1 (deep copies: what's wrong?) is done: its cycle")
}
