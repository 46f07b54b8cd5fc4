package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/oa/oa/agent/policy"
	"github.com/oa/oa/internal/api"
	"github.com/oa/oa/internal/atomicfile"
	"github.com/oa/oa/internal/daemon"
	"github.com/oa/oa/internal/doctor"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/project"
	"github.com/oa/oa/internal/secrets"
	"github.com/oa/oa/internal/store"
)

func (a *app) doctorCommand() *cobra.Command {
	return &cobra.Command{Use: "doctor", Short: "Check the installation, and name the repair for each fault", Args: takes(0, 0), RunE: func(cmd *cobra.Command, _ []string) error {
		findings := a.examine(cmd.Context())
		if a.asJSON {
			_ = printJSON(a.stdout, findings)
		}
		for _, f := range findings {
			if !a.asJSON {
				fmt.Fprintln(a.stdout, printable(describeFinding(f)))
			}
		}
		if slices.ContainsFunc(findings, func(f doctor.Finding) bool { return f.Level == doctor.Fail }) {
			return exitStatus(exitFailed)
		}
		return nil
	}}
}

func describeFinding(f doctor.Finding) string {
	line := fmt.Sprintf("%-4s  %-12s %s", f.Level, f.Name, f.Detail)
	if f.Repair != "" {
		line += "\n" + strings.Repeat(" ", 19) + "Repair: " + f.Repair
	}
	return line
}

func verdict(name, fine string, err error, repair string) doctor.Finding {
	if err != nil {
		return doctor.Finding{Name: name, Level: doctor.Fail, Detail: err.Error(), Repair: repair}
	}
	return doctor.Finding{Name: name, Level: doctor.OK, Detail: fine}
}

func (a *app) examine(ctx context.Context) []doctor.Finding {
	c, settingsErr := a.caller()
	if c == nil {
		return []doctor.Finding{verdict("home", "", settingsErr, "set OA_HOME to a folder that you can write")}
	}
	_, secretsErr := secrets.NewStore(c.Home).Known(nil)
	findings := []doctor.Finding{
		verdict("home", c.Home.Dir, checkWritable(c.Home.Dir), "free some disk space, or set OA_HOME to a folder that you can write"),
		verdict("settings", "valid", settingsErr, "mend that line, or remove the key with `oa config unset KEY`"),
		verdict("secrets", "readable", secretsErr, "mend the file, or move it aside and save your keys again with /endpoint"),
		checkStore(daemon.StorePath(c.Home)), checkDaemon(ctx),
	}
	findings = slices.Concat(findings, daemon.CheckService(ctx, c, isServed(c.Home)), checkProject(c))
	for _, f := range daemon.Features() {
		if f.Check != nil && settingsErr == nil {
			findings = append(findings, f.Check(ctx, c)...)
		}
	}
	return findings
}

func checkWritable(dir string) error {
	probe := dir + string(os.PathSeparator) + "doctor.probe"
	defer os.Remove(probe)
	return atomicfile.Write(probe, make([]byte, 64<<10), 0o600)
}

func checkStore(path string) doctor.Finding {
	if _, err := os.Stat(path); errors.Is(err, os.ErrNotExist) {
		return verdict("store", "made on first use", nil, "")
	}
	db, err := store.Open(path)
	if err == nil {
		err = errors.Join(db.Check(), db.Close())
	}
	return verdict("store", path+" is whole", err, "run `oa shutdown`, then do as the message says")
}

func checkDaemon(ctx context.Context) doctor.Finding {
	_, status, err := running(ctx)
	if errors.Is(err, api.ErrNotRunning) {
		return verdict("daemon", "not running; any task starts it", nil, "")
	}
	return verdict("daemon", fmt.Sprintf("running as process %d", status.Pid), err, "run `oa shutdown`")
}

func checkProject(c *feature.Caller) []doctor.Finding {
	trust, root := project.NewTrust(c.Home), c.Project.Root
	trusted, err := trust.Trusted(root)
	findings := []doctor.Finding{verdict("project", root+" is trusted", err, "run `oa trust`")}
	if err == nil && !trusted {
		findings[0] = doctor.Finding{Name: "project", Level: doctor.Warn, Detail: root + " is not trusted yet", Repair: "run `oa trust`"}
	}
	rules := policy.LoadRules(c.Home, root, trust.File(root, project.PermissionsFile), nil)
	findings = append(findings, verdict("permissions", "valid", rules.Broken, "mend that line; until then no tool runs"))
	notices := rules.Notices
	if c.Settings != nil {
		notices = slices.Concat(notices, c.Settings.Notices)
	}
	for _, notice := range notices {
		findings = append(findings, doctor.Finding{Name: "project", Level: doctor.Warn, Detail: notice})
	}
	return findings
}
