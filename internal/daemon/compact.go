package daemon

import (
	"github.com/oa/oa/agent"
	"github.com/oa/oa/internal/feature"
)

func (*daemon) compactCommands() []command { return nil }

func (*daemon) gaugeWindow(*feature.Caller, *agent.Vitals) {}
