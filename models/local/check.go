package local

import (
	"context"
	"fmt"

	"github.com/oa/oa/internal/doctor"
	"github.com/oa/oa/internal/download"
	"github.com/oa/oa/internal/install"
	"github.com/oa/oa/models/catalog"
	"github.com/oa/oa/models/engine"
)

// Check reports on the machine, the engine, the model and the disk, with no network. What is
// missing is a warning, not a failure: the owner may use a server of their own, or install on first use.
func Check(cache string, getenv func(string) string) []doctor.Finding {
	const repair = "run `oa setup model`"
	ctx := context.Background()
	suited := catalog.Builtin().Candidates(thisMachine())[0]
	findings := []doctor.Finding{{Name: "hardware", Level: doctor.OK, Detail: fmt.Sprintf("%s; suits %s", thisMachine(), suited.Name)}}

	m, missing := Find(cache, "")
	var e engine.Engine
	var err error
	if missing != nil {
		e, err = findEngine(ctx, install.Installer{Cache: cache, Getenv: getenv})
	} else if e, err = m.engine(cache); err == nil {
		err = e.Kind.Program("", "").Check(ctx, e.Path)
	}
	switch {
	case err == nil:
		findings = append(findings, doctor.Finding{Name: "engine", Level: doctor.OK, Detail: fmt.Sprintf("%s at %s", e.Kind, e.Path)})
	case missing == nil:
		findings = append(findings, doctor.Finding{Name: "engine", Level: doctor.Fail, Detail: err.Error(), Repair: "update or delete " + e.Path + ", then " + repair})
	default:
		findings = append(findings, doctor.Finding{Name: "engine", Level: doctor.Warn, Detail: err.Error(), Repair: repair})
	}

	model := doctor.Finding{Name: "local model", Level: doctor.OK, Detail: fmt.Sprintf("%s, %s, context of %d tokens", m.Name, download.Size(m.Size), m.Window)}
	if missing != nil {
		model.Level, model.Detail, model.Repair = doctor.Warn, "none is ready", repair
	} else if m.Weak {
		model.Level, model.Repair = doctor.Warn, m.Advice()
	}
	findings = append(findings, model)

	if free, err := download.FreeSpace(absolute(cache)); err == nil {
		disk := doctor.Finding{Name: "model cache", Level: doctor.OK, Detail: fmt.Sprintf("%s free in %s", download.Size(free), cache)}
		if missing != nil && free < suited.Weights {
			disk.Level, disk.Repair = doctor.Warn, fmt.Sprintf("%s needs %s: free some space, or set OA_CACHE", suited.Name, download.Size(suited.Weights))
		}
		findings = append(findings, disk)
	}
	return findings
}
