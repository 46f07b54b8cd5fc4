package daemon

import (
	"maps"
	"slices"
	"strings"

	"github.com/oa/oa/agent/history"
	"github.com/oa/oa/agent/policy"
	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/models"
)

const serverKey = "backendUrl"

var (
	// modelKeys say where a task's requests go. They mean nothing on another server.
	modelKeys = []string{serverKey, "backend", "model", "contextTokens", "toolCalls"}
	// keptKeys are the settings whose flag or variable stays with a task that is taken up again.
	keptKeys = slices.Concat(modelKeys, []string{"maxTurns", "maxTime", "keepGoing",
		policy.Approval.Name(), policy.BlockedTools.Name(), policy.ContextAllowlist.Name()})
)

// itemOf takes a key that is known to exist.
func itemOf(v *config.Values, key string) config.Item {
	item, _ := v.Lookup(key)
	return item
}

// overrideOf returns the caller's value for a key, in a form that holds no API key.
func overrideOf(c *feature.Caller, saved *config.Values, key string) history.Override {
	return history.Override{
		Value:    models.Portable(c, key, itemOf(c.Settings, key).Value),
		Variable: models.Portable(c, key, c.Getenv(config.VariableName(key))),
		Saved:    models.Portable(c, key, itemOf(saved, key).Value),
	}
}

func overridesOf(c *feature.Caller) (history.Overrides, error) {
	saved, err := c.Saved()
	if err != nil {
		return nil, err
	}
	overrides := history.Overrides{}
	for _, key := range keptKeys {
		if itemOf(c.Settings, key).Source.Layer >= config.FromVariable {
			overrides[key] = overrideOf(c, saved, key)
		}
	}
	return overrides, nil
}

// restoreOverrides gives the caller the flags that a conversation's last task had, except where
// the user has chosen otherwise since. dir is where the caller was located. The notice names what differs for it.
func (d *daemon) restoreOverrides(o order, session, dir string) (notice string, err error) {
	c := o.caller
	kept, err := d.history.Overrides(session)
	if err != nil || len(kept) == 0 {
		return "", err
	}
	saved, err := c.Saved()
	if err != nil {
		return "", err
	}
	flags, moved := map[string]string{}, false
	var named []string
	for _, key := range keptKeys {
		then, had := kept[key]
		now := overrideOf(c, saved, key)
		_, flagged := o.Flags[key]
		replaced := flagged || now.Variable != "" && now.Variable != then.Variable
		switch key {
		case policy.Approval.Name():
			// A grant is for one run, and a looser mode that was saved elsewhere is not meant for this task.
			replaced = replaced || strictness(policy.Mode(then.Value)) <= strictness(policy.Mode(now.Value))
		case policy.BlockedTools.Name(), policy.ContextAllowlist.Name():
		case serverKey:
			moved = had && (replaced || now.Saved != then.Saved) && now.Value != then.Value || !had && replaced && now.Value != now.Saved
			fallthrough
		default:
			replaced = replaced || now.Saved != then.Saved || moved && slices.Contains(modelKeys, key)
		}
		if !had || replaced {
			continue
		}
		if flags[key] = then.Value; then.Value != now.Value {
			named = append(named, key+" "+then.Value)
		}
	}
	if len(named) == 0 {
		return "", nil
	}
	maps.Copy(flags, o.Flags)
	return "The task keeps its settings: " + strings.Join(named, ", ") + ". A flag gives it others.", c.Locate(d.loader, dir, flags)
}

// changeOverrides edits what a conversation's task would be taken up with.
func (d *daemon) changeOverrides(session string, change func(history.Overrides)) {
	kept, err := d.history.Overrides(session)
	if err == nil {
		change(kept)
		err = d.history.SetOverrides(session, kept)
	}
	logError(err)
}

// forgetOverrides lets a command's choice count for the conversation that is named, else for the one that /resume would start again.
func (d *daemon) forgetOverrides(o order, keys ...string) {
	d.unseat(o, keys)
	o.attached = false
	session, err := d.meantSession(o, anySession)
	if err != nil || o.Session == "" && isRunning(session) {
		return
	}
	d.changeOverrides(session.ID, func(kept history.Overrides) {
		maps.DeleteFunc(kept, func(key string, _ history.Override) bool { return slices.Contains(keys, key) })
	})
}

// keysChosenBy returns the settings that a feature's command chooses with these arguments.
func keysChosenBy(name, text string) []string {
	switch args, _ := feature.ParseArgs(text, "auth", "name"); {
	case len(args.Words) == 1 && name == "model":
		return []string{"model"}
	case len(args.Words) == 1 && name == "endpoint":
		return modelKeys
	}
	return nil
}

// steer applies a stricter mode to a conversation's running task, and names the flags that come too late for it.
func (d *daemon) steer(o order, session string) (notices []string) {
	g, c := d.gates.of(session), o.caller
	if g == nil {
		return nil
	}
	if o.Spoken {
		g.spokenTo.Store(true)
	}
	if o.party != nil {
		g.party.CompareAndSwap(nil, o.party)
	}
	mode := policy.Approval.Get(c.Settings)
	if policy.Approval.Source(c.Settings).Layer >= config.FromVariable && strictness(mode) > strictness(g.mode()) {
		g.floor.Store(&mode)
		d.changeOverrides(session, func(kept history.Overrides) {
			kept[policy.Approval.Name()] = history.Override{Value: string(mode), Variable: c.Getenv(config.VariableName(policy.Approval.Name()))}
		})
		notices = append(notices, "The running task's approval mode is now "+string(mode)+".")
	}
	if o.party != nil {
		// Its flags are the seat's, which the sender has not given.
		return notices
	}
	var late []string
	for _, key := range slices.Sorted(maps.Keys(o.Flags)) {
		inForce := itemOf(g.caller.Settings, key).Value
		if key == policy.Approval.Name() {
			inForce = string(g.mode())
		}
		if given := itemOf(c.Settings, key); given.Value != inForce {
			late = append(late, given.Source.Name)
		}
	}
	if c.APIKey != "" && c.APIKey != g.caller.APIKey {
		late = append(late, "--api-key")
	}
	if slices.ContainsFunc(o.Allow, func(rule string) bool { return !slices.Contains(g.allowedAs, rule) }) {
		late = append(late, "--allow")
	}
	if len(late) > 0 {
		notices = append(notices, "The task is already running, so it goes on without "+strings.Join(late, ", ")+
			". To apply that, end it with `oa /stop`, then give the flags to `oa /resume`.")
	}
	return notices
}
