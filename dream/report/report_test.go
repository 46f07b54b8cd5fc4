package report

import (
	"encoding/json"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/oa/oa/dream/desk/desktest"
	"github.com/oa/oa/dream/lucid"
	"github.com/oa/oa/dream/proposal"
	"github.com/oa/oa/dream/shift"
	"github.com/oa/oa/dream/shift/shifttest"
	"github.com/oa/oa/internal/config"
)

func TestABusyNightFitsOnAPage(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		type script struct {
			Outcome Outcome
			End     shift.End
		}
		d := desktest.New(t.TempDir())
		d.Values = new(config.Values)
		rig := shifttest.New(t, d, func(r *shifttest.Rig) {
			for _, title := range []string{"Loop", "Experiment", "Thought"} {
				r.Engine.Register(shift.Kind{Name: title, Title: title, Work: func(r *shift.Run) (shift.End, error) {
					var s script
					if err := r.Spec(&s); err != nil {
						return s.End, err
					}
					time.Sleep(time.Minute)
					return s.End, r.Publish(s.Outcome)
				}})
			}
		}, proposal.Tables, lucid.Tables)
		run := func(kind string, o Outcome, state shift.State, reason string) shift.Shift {
			return rig.Run(shift.Order{Kind: kind, Maker: d.Maker}, script{o, shift.End{State: state, Reason: reason}})
		}
		reporter := &Reporter{Shifts: rig.Engine, Proposals: proposal.NewBook(rig.DB), Lucid: lucid.New(lucid.Config{DB: rig.DB, Engine: rig.Engine})}

		old := run("Loop", Outcome{Summary: "Yesterday's work"}, shift.Done, "it passed")
		if _, err := reporter.Proposals.Add("old", d.Maker.Project, old.ID, proposal.Idea{Title: "Yesterday's idea"}); err != nil {
			t.Fatal(err)
		}
		time.Sleep(15 * time.Hour)
		run("Loop", Outcome{Branch: "oa/parser", Flags: []string{"parser_test.go"}}, shift.Done, "it passed")
		run("Thought", Outcome{}, shift.Failed, "no key ![x](http://example.com)")
		for range 40 {
			run("Thought", Outcome{}, shift.Done, "it rested")
		}
		page, err := reporter.Write(run("Experiment", Outcome{Summary: "12% faster"}, shift.Limit, "it was to run until 07:00"))
		for _, want := range []string{
			"Why it ended: Experiment 44 reached a limit: it was to run until 07:00.", "12% faster.", "`oa/parser`", "Look closely: parser_test.go",
			"Thought 3 failed", "Thought: 38 more, of which 0 failed", "Spent: 43m", "1 still waits",
		} {
			if !strings.Contains(page, want) {
				t.Errorf("%q is missing", want)
			}
		}
		if t.Failed() || err != nil || strings.Contains(page, "Yesterday") || strings.Contains(page, "](") || strings.Count(page, "\n") > 30 {
			t.Errorf("%v:\n%s", err, page)
		}
	})
}

func TestALongAnswerIsShownToItsEnd(t *testing.T) {
	answer := strings.Repeat("Each row is parsed twice. ", 30) + "So cache the parser."
	progress, err := json.Marshal(Outcome{Notes: []string{answer}})
	if text := describe(shift.Shift{Data: progress}); err != nil || !strings.Contains(text, answer) {
		t.Errorf("%v: %s", err, text)
	}
}
