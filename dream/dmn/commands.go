package dmn

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/oa/oa/dream/desk"
	"github.com/oa/oa/dream/proposal"
	"github.com/oa/oa/dream/shift"
	"github.com/oa/oa/internal/feature"
)

// Commands returns the slash commands. network is asked only when one runs, since clients list them too.
func Commands(network func() *Network) []feature.Command {
	return []feature.Command{{
		Name: "dmn", Usage: "[all]", Doc: "Show what blessed mode has chosen to do while idle, why, and the day's budget.",
		Run: func(_ context.Context, c *feature.Caller, args string) (string, error) {
			if args != "" && args != "status" && args != "all" {
				return "", feature.Usagef("use /dmn or /dmn all; `/bless` starts it, and `oa config set dmn.enabled false` switches it off")
			}
			return network().Status(c.Project.Root, args == "all")
		},
	}, {
		Name: "directive", Usage: directiveUsage, Doc: "Keep standing orders for blessed mode's idle time.",
		Run: func(ctx context.Context, c *feature.Caller, args string) (string, error) {
			return network().directive(ctx, c, args)
		},
	}}
}

// Status says in Markdown how the network stands, and lists a project's latest tasks, or all with their whole findings. It wakes nothing.
func (n *Network) Status(project string, all bool) (string, error) {
	settings, settingsErr := n.Desk.Settings(desk.Maker{})
	recent, recentErr := n.Shifts.List(shift.Filter{Kind: Kind, Since: n.Clock.Now().Add(-day)})
	spent, most, dailyErr := n.Shifts.Daily()
	w, wakingErr := n.waking(project)
	tasks, tasksErr := n.Tasks(project)
	if err := errors.Join(settingsErr, recentErr, dailyErr, wakingErr, tasksErr); err != nil {
		return "", err
	}
	last, _ := n.Shifts.Latest(Kind, project)
	lines := []string{"Default mode network: " + n.standingIn(project, enabled.Get(settings), last)}
	if w.Cycles > 0 {
		lines = append(lines, fmt.Sprintf("Cycles since %s: %d of %d.", w.News, w.Cycles, cyclesPerWaking))
	}
	if last.ID != 0 && last.State != shift.Running {
		lines = append(lines, plain(last.Headline(), 300)+".")
	}
	lines = append(lines, fmt.Sprintf("Last 24 hours: %d of %d cycles. All work that starts by itself: %s of %s tokens, $%.2f of $%.2f.",
		len(recent), dailyCycles.Get(settings), humanize.Comma(int64(spent.Tokens)), humanize.Comma(int64(most.Tokens)), spent.Money, most.Money))
	shown, length := 5, 400
	if all {
		shown, length = keptTasks, maxFinding
	}
	var chosen, pruned []string
	for _, t := range tasks {
		if t.State != Pruned && len(chosen) < shown {
			chosen = append(chosen, n.describe(t, length))
		} else if t.State == Pruned && (all || t.Shift == last.ID) {
			pruned = append(pruned, fmt.Sprintf("%s (%s, %d%%): %s", plain(t.Title, 72), plain(string(t.Category), 20), t.Confidence, plain(t.Result, 300)))
		}
	}
	return strings.TrimSpace(strings.Join(lines, "\n") + "\n" + listed("Tasks", chosen) + listed("Pruned", pruned)), nil
}

func (n *Network) standingIn(project string, on bool, last shift.Shift) string {
	n.mu.Lock()
	blessed, standing := n.project, n.standing
	n.mu.Unlock()
	switch {
	case last.State == shift.Running:
		return plain(last.Headline(), 300) + "."
	case !on:
		return offWords
	case !n.Blessing.Blessed():
		return "It runs only in blessed mode; `/bless` switches that on."
	case blessed == "":
		return "It waits for blessed mode's queue to be empty."
	case blessed != project:
		return "It works in " + blessed + ", where blessed mode was switched on; `/bless` brings it here."
	}
	return standing
}

// describe gives a change as it stands now, since the owner may have settled it.
func (n *Network) describe(t Task, length int) string {
	if change, err := n.Lucid.Get(t.Change); err == nil {
		t.Result = change.Line()
	}
	lines := []string{fmt.Sprintf("%s (%s, confidence %d%%, %s, %s)", plain(t.Title, 72), t.Category, t.Confidence, t.State, t.At.Local().Format("Mon 15:04"))}
	for _, e := range t.Evidence {
		lines = append(lines, "Evidence: "+plain(e.String(), 300))
	}
	if t.Result != "" {
		lines = append(lines, plain(t.Result, length))
	}
	return strings.Join(lines, "\n  - ")
}

func plain(text string, most int) string { return proposal.Plain(shift.OneLine(text, most)) }
