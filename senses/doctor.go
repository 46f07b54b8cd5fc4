package senses

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/oa/oa/internal/doctor"
	"github.com/oa/oa/internal/feature"
	"github.com/oa/oa/internal/proc"
	"github.com/oa/oa/senses/wire"
)

const repair = "run `oa setup " + featureName + "`"

// check finds fault only with what was installed, or named in a setting.
func check(ctx context.Context, c *feature.Caller) (findings []doctor.Finding) {
	children, err := proc.Open("")
	if err != nil {
		return []doctor.Finding{failure(err, repair)}
	}
	defer children.Close()
	s := setup{Caller: c, client: NewClient(children)}
	var found kit
	for _, p := range partsFor(Everything) {
		path, err := p.find(c)
		if err == nil {
			err = p.verify(ctx, &s, path)
		}
		switch {
		case err == nil:
			*p.field(&found) = path
			findings = append(findings, fine(p.name+": "+path))
		case errors.Is(err, errAbsent):
			findings = append(findings, fine(fmt.Sprintf("%s is %v; its first use installs it", p.name, err)))
		case isUsage(err):
			findings = append(findings, failure(err, "change the setting with `oa config set`"))
		default:
			findings = append(findings, failure(fmt.Errorf("%s is %w", p.name, err), repair))
		}
	}
	failed := slices.ContainsFunc(findings, func(f doctor.Finding) bool { return f.Level == doctor.Fail })
	if _, err := os.Stat(inCache(c)); err != nil && !failed {
		return []doctor.Finding{fine("not set up; `oa setup " + featureName + "` or its first use does that")}
	}
	if found.program == "" || found.Runtime == "" {
		return findings
	}
	if _, err := Call(ctx, s.client.link(c, found), wire.Load, found.Parts, nil); err != nil {
		return append(findings, failure(err, "choose another model in the settings, or delete the file that is named and "+repair))
	}
	return append(findings, fine("the runtime and the models load"))
}

func fine(detail string) doctor.Finding {
	return doctor.Finding{Name: featureName, Level: doctor.OK, Detail: detail}
}

func failure(err error, repair string) doctor.Finding {
	return doctor.Finding{Name: featureName, Level: doctor.Fail, Detail: err.Error(), Repair: repair}
}
