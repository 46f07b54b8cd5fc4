package daemon

import "github.com/oa/oa/internal/feature"

// addUpkeep adds the daemon's own parts to those of the features.
func (d *daemon) addUpkeep(record *recorder) {
	for _, p := range d.parts {
		if p.Reconfigure != nil {
			d.onSettings(p.Reconfigure)
		}
	}
	d.life.beforeWork = d.toolbox.TakeUpSandbox
	d.parts = append(d.parts, named("settings", d.owner.parts()), named("awake", d.awakeParts()),
		named("daemon", feature.Parts{Services: []feature.Service{{Name: "linger", Serve: d.life.Serve}, {Name: "record", Serve: record.serve}}}))
}
