package daemon

import (
	"context"
	"slices"

	"github.com/dustin/go-humanize/english"

	"github.com/oa/oa/internal/autostart"
	"github.com/oa/oa/internal/awake"
	"github.com/oa/oa/internal/config"
	"github.com/oa/oa/internal/doctor"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/telegram"
)

// Crashed reports whether the last daemon of a home that none serves did not stop in order.
func Crashed(home config.Home) bool { return StatusWhenDown(home).Stopped.Reason == crashed }

// WasShutDown reports whether the owner stopped the home's last daemon.
func WasShutDown(home config.Home) bool { return lastRun(home).Stopped.Reason == shutDown }

// CheckService finds what would leave oa out of reach. A choice of the owner's is a warning only while something depends on it.
func CheckService(ctx context.Context, c *feature.Caller, running bool) []doctor.Finding {
	state := autostart.For(c.Home).State(ctx)
	waiting := english.WordSeries(StatusWhenDown(c.Home).Waiting, "and")
	var findings []doctor.Finding
	warn := func(detail, repair string) {
		findings = append(findings, doctor.Finding{Name: "service", Level: doctor.Warn, Detail: detail, Repair: repair})
	}
	for _, fault := range state.Faults {
		warn(fault.Detail, fault.Repair)
	}
	switch {
	case waiting == "":
	case !state.Installed:
		warn("nothing starts oa after a reboot or a crash, which would stop "+waiting, "run `oa service install`")
	case !state.Boot && state.Manager == autostart.Systemd:
		warn("oa runs only while you are logged in, so a logout or a reboot would stop "+waiting, "run `oa service install --boot`")
	}
	if waiting != "" && !running {
		warn("oa is not running, which has stopped "+waiting, "run `oa serve --background`")
	}
	if len(findings) == 0 {
		findings = append(findings, doctor.Finding{Name: "service", Level: doctor.OK, Detail: state.String()})
	}
	return append(findings, checkSleep(ctx, c)...)
}

func checkSleep(ctx context.Context, c *feature.Caller) []doctor.Finding {
	if c.Settings == nil {
		return nil
	}
	// The daemon sees no variable of this shell's.
	saved, err := c.Saved()
	needed := len(telegram.Waiting(c.Home)) > 0 || slices.Contains(StatusWhenDown(c.Home).Waiting, "blessed mode")
	if err != nil || !needed && !KeepAwake.Get(saved) {
		return nil
	}
	warn := func(detail, repair string) []doctor.Finding {
		return []doctor.Finding{{Name: "sleep", Level: doctor.Warn, Detail: detail, Repair: repair}}
	}
	if !KeepAwake.Get(saved) {
		return warn("oa cannot be reached while the machine sleeps, and nothing keeps it awake", "run `oa config set keepAwake true`")
	}
	repair := "turn off automatic suspend in the system's power settings"
	switch caveat, err := awake.Try(ctx); {
	case err != nil:
		return warn(err.Error(), repair)
	case caveat != "":
		return warn(caveat, "allow your user org.freedesktop.login1.inhibit-block-sleep in polkit, or "+repair)
	case needed && !awake.OnMains(ctx):
		return warn("the machine is on battery, so it may sleep, and oa cannot be reached then", "plug it in")
	}
	return []doctor.Finding{{Name: "sleep", Level: doctor.OK, Detail: "held off on mains power while Telegram or unattended work is on"}}
}
