package daemon

import (
	"cmp"
	"slices"

	"github.com/oa/oa/internal/awake"
	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/feature"
)

// KeepAwake is the setting that `oa service install --keep-awake` saves.
var KeepAwake = config.Bool("keepAwake", false, "Keep the machine from sleeping, on mains power, while Telegram, blessed mode or a running job needs it.").FileOnly()

func (d *daemon) unattended() bool {
	return slices.ContainsFunc(d.parts, func(p namedParts) bool { return p.Unattended != nil && p.Unattended() })
}

func (d *daemon) awakeParts() feature.Parts {
	keeper := awake.NewKeeper(func() bool { return KeepAwake.Get(d.settings()) && d.unattended() })
	d.onChange(keeper.Changed)
	d.onSettings(func(*config.Values) { keeper.Changed() })
	return feature.Parts{Serve: keeper.Serve, Status: func() feature.Status {
		if !KeepAwake.Get(d.settings()) {
			return feature.Status{Healthy: true, State: "off"}
		}
		phase, trouble := keeper.Phase()
		meaning := "the machine may sleep"
		if phase == awake.Holding {
			meaning = "the machine is kept awake"
		}
		return feature.Status{Healthy: phase != awake.Refused, State: string(phase), Detail: cmp.Or(trouble, meaning)}
	}}
}
