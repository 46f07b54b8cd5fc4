package api

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/oa/oa/agent"
	"github.com/oa/oa/agent/history"
	"github.com/oa/oa/agent/ledger"
	"github.com/oa/oa/dream/lucid"
	"github.com/oa/oa/dream/research/chart"
	"github.com/oa/oa/dream/shift"
	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/scheduler"
)

// RouteDashboard takes a DashboardQuery. Its answer is a stream of DashboardUpdate.
const RouteDashboard = "/v1/dashboard"

// A DashboardQuery attaches a page of `oa web`.
type DashboardQuery struct {
	Place
	// Project narrows all but the approvals, the agenda and the spend. With "" it is about every project.
	Project string `json:"project,omitempty"`
	// Session is a conversation whose events are wanted, from its beginning.
	Session string `json:"session,omitempty"`
}

// A DashboardUpdate has the dashboard if that has changed, which the first always does, and the conversation's next events.
type DashboardUpdate struct {
	Dashboard *Dashboard    `json:"dashboard,omitempty"`
	Events    []agent.Event `json:"events,omitempty"`
	// Closing marks the last of a daemon that was told to exit.
	Closing bool `json:"closing,omitempty"`
}

// A Dashboard is how things stand. Any text in it may be a model's or a stranger's.
type Dashboard struct {
	Projects    []string          `json:"projects"`
	Approvals   []Approval        `json:"approvals"`
	Changes     []Change          `json:"changes"`
	Proposals   []Proposal        `json:"proposals"`
	Reports     []Report          `json:"reports"`
	Work        []Work            `json:"work"`
	Experiments []Experiment      `json:"experiments"`
	Agenda      scheduler.Agenda  `json:"agenda"`
	Spend       Spend             `json:"spend"`
	Sessions    []history.Session `json:"sessions"`
	// Session is the one that the query names.
	Session history.Session `json:"session,omitzero"`
	// Problems say what could not be read.
	Problems []string `json:"problems"`
}

// An Approval is an open question, with the conversation that asks it.
type Approval struct {
	agent.Event
	Project string `json:"project"`
	Heading string `json:"heading"`
}

// A Change is a proposal that has been implemented.
type Change struct {
	lucid.Record
	Diff string `json:"diff,omitempty"`
	// Cut is set if Diff is only the beginning.
	Cut bool `json:"cut,omitempty"`
}

// A Proposal is an idea of a dream's that waits for the owner, and has not been implemented.
type Proposal struct {
	Project string `json:"project"`
	// Name is what commands call it.
	Name  string `json:"name"`
	Title string `json:"title"`
	Gist  string `json:"gist"`
	// Text is Markdown.
	Text string `json:"text"`
}

// A Report is that of a project's latest night.
type Report struct {
	Project string    `json:"project"`
	Ended   time.Time `json:"ended"`
	// Why says why it ended, and Text is all of it. Both are Markdown.
	Why  string `json:"why"`
	Text string `json:"text"`
}

// Work is a shift, with its report and, while it runs, its last lines.
type Work struct {
	shift.Shift
	Report string       `json:"report,omitempty"`
	Lines  []shift.Line `json:"lines,omitempty"`
}

// An Experiment is one of a project's.
type Experiment struct {
	chart.Experiment
	Project string `json:"project"`
	// Earlier is set if the project has a newer one.
	Earlier bool `json:"earlier,omitempty"`
}

// Spend is what the models have been used for.
type Spend struct {
	// Night is what the shifts of the last 24 hours have spent, Automatic the part that nobody asked for, and Allowed the bound on that.
	Night     shift.Spent `json:"night"`
	Automatic shift.Spent `json:"automatic"`
	Allowed   shift.Spent `json:"allowed"`
	// Cost and Models are of all time.
	Cost   string         `json:"cost"`
	Models []ledger.Total `json:"models"`
}

// Dashboard passes on updates until ctx ends or the daemon goes, which is ErrLost.
func (c *Client) Dashboard(ctx context.Context, query DashboardQuery, each func(DashboardUpdate)) error {
	response, err := post(ctx, c, RouteDashboard, query)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	for updates := json.NewDecoder(response.Body); ; {
		var update DashboardUpdate
		if updates.Decode(&update) != nil {
			return lost(ctx)
		}
		each(update)
	}
}

// LinkMark comes before the key in a link to the dashboard.
const LinkMark = "#key="

// LinksDir holds a page for each `oa web` whose link has not been used, which leads a browser to that link.
func LinksDir(home config.Home) string { return filepath.Join(home.Dir, "web") }

// LinkKeys returns the keys of those links, which no model may be shown.
func LinkKeys(home config.Home) (keys []string) {
	entries, _ := os.ReadDir(LinksDir(home))
	for _, entry := range entries {
		page, _ := os.ReadFile(filepath.Join(LinksDir(home), entry.Name()))
		if _, rest, found := strings.Cut(string(page), LinkMark); found {
			key, _, _ := strings.Cut(rest, `"`)
			keys = append(keys, key)
		}
	}
	return keys
}
