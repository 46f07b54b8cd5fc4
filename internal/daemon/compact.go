package daemon

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/oa/oa/agent"
	"github.com/oa/oa/agent/compact"
	"github.com/oa/oa/agent/history"
	"github.com/oa/oa/agent/policy"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/suggest"
	"github.com/oa/oa/models/queue"
)

func (d *daemon) compactCommands() []command {
	return []command{
		{name: "compact", usage: "[" + strings.Join(compactModes(), " | ") + "]", doc: "Make room in the context window now.", run: d.compact},
		d.featureCommand(feature.Command{Name: "deep", Usage: "[on | off] [--local]", Run: setDeep,
			Doc: "Compact later, and keep twice the recent messages and tool output; alone, switch it."}),
	}
}

func compactModes() (names []string) {
	for _, mode := range compact.Modes {
		names = append(names, string(mode))
	}
	return names
}

func (d *daemon) compact(ctx context.Context, o order, args string) (response, error) {
	mode := compact.Default
	if args != "" {
		mode = compact.Mode(strings.ToLower(args))
	}
	if !slices.Contains(compact.Modes, mode) {
		return response{}, feature.Usagef("/compact has no mode %q%s; its modes are %s", args, suggest.Hint(args, compactModes()), strings.Join(compactModes(), ", "))
	}
	session, err := d.meantSession(o, isRunning)
	if err != nil {
		return response{}, err
	}
	report, err := d.agent.Compact(ctx, session.ID, mode, func() (*agent.Setup, error) { return d.prepareCompaction(ctx, o, session) })
	return response{text: report}, err
}

// prepareCompaction is prepareTurn for work that is no task, so no companion follows it.
func (d *daemon) prepareCompaction(ctx context.Context, o order, session history.Session) (*agent.Setup, error) {
	c := o.caller
	if session.Project != c.Project.Root && !originOf(session).Lesser() {
		if err := c.Locate(d.loader, session.Project, o.Flags); err != nil {
			return nil, err
		}
	}
	c.Session, c.Project.Dir = session.ID, cmp.Or(session.Folder, c.Project.Dir)
	setup, g := &agent.Setup{Settings: c.Settings}, grant{session: session.ID, origin: policy.Terminal}
	closeLease := func() {}
	// With no model to be had, the digest serves.
	if lease, err := d.models.Open(ctx, c, queue.Owner); err == nil {
		setup.Model, g.key, closeLease = lease, lease.Key(), lease.Close
	}
	at, err := d.openSite(c, g)
	if err != nil {
		closeLease()
		return nil, err
	}
	setup.Site, setup.Close = at.Site, func() {
		closeLease()
		at.close()
	}
	return setup, nil
}

func setDeep(_ context.Context, c *feature.Caller, text string) (string, error) {
	args, err := feature.ParseArgs(text)
	if err != nil {
		return "", err
	}
	deep := !agent.Deep.Get(c.Settings)
	switch word := strings.ToLower(strings.Join(args.Words, " ")); word {
	case "on", "off":
		deep = word == "on"
	case "":
	default:
		return "", feature.Usagef("/deep takes on or off, not %q", word)
	}
	if err := c.Schema.Set(c.Target(args.Local), agent.Deep.Name(), strconv.FormatBool(deep)); err != nil {
		return "", err
	}
	done := "Deep mode is off from the next task on."
	if deep {
		done = "Deep mode is on from the next task on: compaction waits for 85% of the window, and twice the recent messages and tool output are kept."
	}
	return c.Report(agent.Deep.Name(), args.Local, done), nil
}

func (d *daemon) gaugeWindow(c *feature.Caller, vitals *agent.Vitals) {
	vitals.Deep = agent.Deep.Get(c.Settings)
	if c.Session != "" {
		var err error
		vitals.Fill, err = d.agent.Fill(c.Session)
		logError(err)
	}
}
